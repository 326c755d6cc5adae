"""Declared types, as far as a comparison needs them."""

from __future__ import annotations

from functools import cache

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


def family_of(declared: str, dialect: str) -> str | None:
    """Comparing values of two families converts one of them, which can make distinct keys equal."""
    parsed = _parsed(declared, dialect)
    return family_of_kind(parsed.this.name) if parsed and isinstance(parsed.this, exp.DType) else None


def family_of_kind(kind: str) -> str | None:
    return next((family for family, kinds in _FAMILIES.items() if exp.DType.__members__.get(kind) in kinds), None)
