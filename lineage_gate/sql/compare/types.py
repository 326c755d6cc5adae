"""Declared types, as far as a comparison needs them."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from sqlglot import exp
from sqlglot.errors import SqlglotError

from lineage_gate.sql.dialects import load_dialect

_FAMILIES = {
    "text": exp.DataType.TEXT_TYPES,
    "number": exp.DataType.NUMERIC_TYPES - exp.DataType.FLOAT_TYPES,
    "float": exp.DataType.FLOAT_TYPES,
    "date": {exp.DType.DATE},
    "time": exp.DataType.TEMPORAL_TYPES,
    "boolean": {exp.DType.BOOLEAN},
}
# The parser reads each of these as another type, which it is not.
_DISTINCT_SPELLINGS = {"tsql": ("real",), "fabric": ("real",), "mysql": ("real",)}


class Type(NamedTuple):
    """Comparing values of two families converts one of them, which can make distinct keys equal."""

    family: str
    exact: str = ""


@cache
def _parsed(declared: str, dialect: str) -> exp.DataType | None:
    try:
        return exp.DataType.build(declared, dialect=load_dialect(dialect))
    except (SqlglotError, ValueError, RecursionError):
        return None


def normal_type(declared: str, dialect: str) -> str:
    """Equal for two spellings of one type, such as `int` and `INTEGER`."""
    written = "".join(declared.lower().split())
    parsed = _parsed(declared, dialect)
    if parsed is None or written in _DISTINCT_SPELLINGS.get(dialect, ()):
        return written
    is_text = parsed.this in {exp.DType.TEXT, exp.DType.VARCHAR} and not parsed.expressions
    return "text" if is_text and dialect in {"", "duckdb", "postgres", "snowflake"} else parsed.sql().lower()


def declared_type(declared: str, dialect: str) -> Type | None:
    parsed = _parsed(declared, dialect)
    is_known = parsed is not None and isinstance(parsed.this, exp.DType)
    return type_of_kind(parsed.this.name, normal_type(declared, dialect)) if parsed and is_known else None


def type_of_kind(kind: str, exact: str) -> Type | None:
    member = exp.DType.__members__.get(kind)
    return next((Type(family, exact) for family, kinds in _FAMILIES.items() if member in kinds), None)
