"""Checks that the loader makes as it builds. Each raises `TypeError`; the schema then words the message."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Set
from typing import Any, TypeVar, get_args, get_type_hints

from lineage_gate.model import Member

_T = TypeVar("_T")
_Values = TypeVar("_Values", bound=Iterable[Any])
TEXT_OR_NONE: Set[type] = {str, type(None)}
ROLES = get_args(get_type_hints(Member)["role"])


def expect(kind: type[_T], value: Any) -> _T:
    if type(value) is not kind:
        raise TypeError(f"expected {kind.__name__}")
    return value


def expect_all(kinds: Set[type], values: _Values) -> _Values:
    if not kinds >= set(map(type, values)):
        raise TypeError("a value of another type")
    return values


def text_or_none(value: Any) -> str | None:
    return None if value is None else expect(str, value)


def one_of(choices: Collection[str | None], value: Any) -> Any:
    if value not in choices:
        raise TypeError("not one of the choices")
    return value


def texts(value: Any) -> tuple[str, ...]:
    return tuple(expect_all({str}, expect(list, value)))


def mapping_of(kind: type[_T], value: Any) -> dict[str, _T]:
    mapping: dict[str, _T] = expect(dict, value)
    expect_all({kind}, mapping.values())
    return mapping


def in_order(value: Any) -> Any:
    """A JSON value with the keys of each mapping sorted."""
    if isinstance(value, Mapping):
        return {str(key): in_order(value[key]) for key in sorted(value, key=str)}
    return [in_order(item) for item in value] if isinstance(value, list | tuple) else value


def present(**values: Any) -> dict[str, Any]:
    """The values that are not null, false or empty."""
    return {key: value for key, value in values.items() if value}
