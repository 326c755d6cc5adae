"""Making many small records at once. A project has hundreds of thousands, and their constructors are slow."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from typing import Any, TypeVar

_T = TypeVar("_T")


def from_rows(kind: type[_T], rows: Iterable[Iterable[Any]]) -> tuple[_T, ...]:
    """Named tuples, from all the values of each."""
    new: Callable[..., _T] = tuple.__new__
    return tuple(map(new, repeat(kind), rows))


def from_columns(kind: type[_T], columns: Sequence[Sequence[Any]]) -> tuple[_T, ...]:
    """Named tuples, or dataclasses with slots and no `__post_init__`, from all the values of each field."""
    if issubclass(kind, tuple):
        return from_rows(kind, zip(*columns, strict=True))
    records = tuple(map(object.__new__, repeat(kind, len(columns[0]))))
    for name, column in zip(vars(kind)["__slots__"], columns, strict=True):
        if len(column) != len(records):
            raise ValueError("the fields differ in length")
        deque(map(getattr(kind, name).__set__, records, column), maxlen=0)
    return records
