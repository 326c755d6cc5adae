"""The form in which a column's old and new values can stand in one column, and be grouped."""

from __future__ import annotations

from sqlglot import exp

from lineage_gate.sql.grades.type_families import ARRAY, GEOGRAPHY, JSON, NUMBER, STRUCT, TEXT, Families, type_change
from lineage_gate.sql.syntax import traits
from lineage_gate.sql.syntax.dialects import load_dialect

_COMPOUND = ARRAY | GEOGRAPHY | JSON | STRUCT


def comparable_form(old: Families, new: Families, dialect: str) -> str:
    """SQL in which `{}` stands for the column, given the types that it may have in each build.

    >>> comparable_form(NUMBER, NUMBER, "postgres"), comparable_form(NUMBER, TEXT, "duckdb")
    ('{}', 'CAST({} AS TEXT)')
    >>> comparable_form(ARRAY, ARRAY, "bigquery")
    'TO_JSON_STRING({})'
    """
    is_number_on_one_side = (
        old != new and (old | new) - NUMBER and any(own & NUMBER and not own & TEXT for own in (old, new))
    )
    if is_number_on_one_side and dialect in traits.NUMBER_OR_OTHER_FORMS:
        return traits.NUMBER_OR_OTHER_FORMS[dialect]
    if dialect in traits.UNION_NEVER_ROUNDS or type_change(old, new):
        return _as_text(dialect)
    if old & new & _COMPOUND and dialect in traits.GROUPABLE_FORMS:
        return traits.GROUPABLE_FORMS[dialect]
    if old == new == GEOGRAPHY and dialect in traits.GEOGRAPHY_AS_TEXT:
        return traits.GEOGRAPHY_AS_TEXT[dialect]
    # As text, 1 and 1.0 would differ.
    may_be_retyped = old != new and not (old & NUMBER and new & NUMBER)
    return _as_text(dialect) if may_be_retyped or (old == TEXT and dialect in traits.TEXT_IGNORES_CASE) else "{}"


def _as_text(dialect: str) -> str:
    usual = exp.cast(exp.Var(this="{}"), exp.DType.TEXT).sql(load_dialect(dialect))
    return traits.TEXT_IGNORES_CASE.get(dialect) or traits.TEXT_FORMS.get(dialect, usual)
