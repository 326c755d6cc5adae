"""Families of types, such as text or date. What is known of a value is the set of families that it may be of."""

from __future__ import annotations

from sqlglot import exp

from lineage_gate.sql.canonical.types import normal_type, parsed_type, type_parts
from lineage_gate.sql.syntax import traits

Families = frozenset[str]

TEXT, INTEGER, FRACTION = Families({"text"}), Families({"integer"}), Families({"fractional number"})
BOOLEAN, BINARY, JSON = Families({"boolean"}), Families({"binary"}), Families({"JSON"})
DATE, TIME, INTERVAL = Families({"date"}), Families({"time"}), Families({"interval"})
TIMESTAMP = Families({"timestamp", "datetime"})
ARRAY, STRUCT, GEOGRAPHY = Families({"array"}), Families({"struct"}), Families({"geography"})
NUMBER = INTEGER | FRACTION
MOMENT = DATE | TIMESTAMP
UNKNOWN = TEXT | NUMBER | BOOLEAN | BINARY | JSON | MOMENT | TIME | INTERVAL | ARRAY | STRUCT | GEOGRAPHY

_DECIMALS = {kind for kind in exp.DType if "DECIMAL" in kind.name}
_BY_KIND = {
    **dict.fromkeys(exp.DataType.TEMPORAL_TYPES, TIMESTAMP),
    **dict.fromkeys((exp.DType.DATE, exp.DType.DATE32), DATE),
    **dict.fromkeys((exp.DType.TIME, exp.DType.TIMETZ), TIME),
    **dict.fromkeys(exp.DataType.TEXT_TYPES, TEXT),
    **dict.fromkeys(exp.DataType.INTEGER_TYPES - {exp.DType.BIT}, INTEGER),
    **dict.fromkeys(exp.DataType.FLOAT_TYPES, FRACTION),
    **dict.fromkeys(_DECIMALS, NUMBER),
    **dict.fromkeys((exp.DType.BINARY, exp.DType.VARBINARY, exp.DType.BLOB), BINARY),
    **dict.fromkeys((exp.DType.JSON, exp.DType.JSONB, exp.DType.VARIANT, exp.DType.SUPER), JSON),
    **dict.fromkeys((exp.DType.ARRAY, exp.DType.LIST), ARRAY),
    **dict.fromkeys((exp.DType.STRUCT, exp.DType.MAP), STRUCT),
    **dict.fromkeys((exp.DType.GEOGRAPHY, exp.DType.GEOMETRY), GEOGRAPHY),
    exp.DType.BOOLEAN: BOOLEAN,
    exp.DType.INTERVAL: INTERVAL,
}
_OF_SEEDS = {"integer": INTEGER, "double": FRACTION, "date": DATE, "timestamp": TIMESTAMP}
_OF_SEEDS |= {"boolean": BOOLEAN, "text": TEXT}
_NAMES = {NUMBER: "number", NUMBER | INTERVAL: "number", TIMESTAMP: "timestamp", BOOLEAN | INTEGER: "boolean"}
_NAMES |= {TIMESTAMP | TIME: "timestamp", MOMENT: "date or timestamp", MOMENT | TIME | INTERVAL: "date or time"}
_NAMES |= {ARRAY | JSON: "array", ARRAY | JSON | STRUCT: "array", STRUCT | JSON: "struct", TEXT | BINARY: "text"}
_NAMES |= {TEXT | ARRAY | BINARY | JSON | STRUCT: "text", NUMBER | MOMENT | TIME | INTERVAL: "number or date"}


def families_of_kind(kind: object, dialect: str) -> Families:
    """Of one of sqlglot's kinds of type."""
    if kind == exp.DType.BOOLEAN and dialect in traits.TESTS_GIVE_INTEGERS:
        return BOOLEAN | INTEGER
    if dialect in traits.DATETIME_DIFFERS_FROM_TIMESTAMP and kind in {exp.DType.DATETIME, exp.DType.TIMESTAMPTZ}:
        return Families({"datetime" if kind == exp.DType.DATETIME else "timestamp"})
    return _BY_KIND.get(kind, UNKNOWN) if isinstance(kind, exp.DType) else UNKNOWN


def families_of_type(written: exp.Expr, dialect: str) -> Families:
    kind = written.this
    if kind == exp.DType.TIMESTAMP and dialect in traits.DATETIME_DIFFERS_FROM_TIMESTAMP:
        # That is how the parser reads DATETIME there.
        kind = exp.DType.DATETIME
    if isinstance(kind, exp.DType) and kind in _DECIMALS:
        sizes = [size.name for size in written.expressions]
        scale = sizes[1:] != [] and sizes[1] != "0" if sizes else traits.BARE_DECIMAL_SCALE.get(dialect, 0) != 0
        return FRACTION if scale else NUMBER
    return families_of_kind(kind, dialect) if isinstance(kind, exp.DType) else UNKNOWN


def families_of_declared(declared: str | None, dialect: str) -> Families:
    parsed = parsed_type(declared, dialect) if declared else None
    return families_of_type(parsed, dialect) if parsed else UNKNOWN


def families_of_seed(inferred: str) -> Families:
    """Of one of `Build.inferred_types`."""
    return _OF_SEEDS.get(inferred, UNKNOWN)


def widened(families: Families) -> Families:
    """With those that mix with them in one expression."""
    return families.union(*(wide for wide in (NUMBER, MOMENT) if families & wide))


def type_change(old: Families, new: Families, *, is_cast: bool = False) -> tuple[str, str] | None:
    """Names for the two types, if they are certain to differ.

    Readers take any number alike, so that an integer differs from a fraction only where a cast says so.

    >>> type_change(TEXT, NUMBER), type_change(TEXT, UNKNOWN), type_change(INTEGER, FRACTION)
    (('text', 'number'), None, None)
    """
    if old & new or (old & NUMBER and new & NUMBER and not is_cast):
        return None
    return _name(old), _name(new)


def have_other_types(old: str, new: str, dialect: str) -> bool:
    """Whether two written types are certain to differ, other than in the length of a text, which dbt widens."""
    one, other = families_of_declared(old, dialect), families_of_declared(new, dialect)
    if one == other == INTEGER:
        return dialect not in traits.HAS_ONE_INTEGER_TYPE and normal_type(old, dialect) != normal_type(new, dialect)
    sizes = [type_parts(written, dialect)[1] for written in (old, new)]
    is_resized = one | other <= NUMBER and len(sizes[0]) == len(sizes[1]) == 2 and sizes[0] != sizes[1]
    return is_resized or one.isdisjoint(other)


def _name(families: Families) -> str:
    return _NAMES.get(families) or " or ".join(sorted(families))
