"""The statement that drops a table or view."""

from __future__ import annotations

from collections.abc import Sequence

from sqlglot import exp

from lineage_gate.sql.counting.names import SqlName
from lineage_gate.sql.syntax import traits
from lineage_gate.sql.syntax.dialects import load_dialect

_OBJECTS = {"view": "view", "materialized_view": "materialized view", "dynamic_table": "dynamic table"}
_PLACEHOLDER = "<target_schema>"


def drop_statement(parts: Sequence[SqlName], materialized: str, dialect: str, *, by_dbt: bool) -> str:
    """It has no CASCADE. dbt quotes a name, except where the warehouse would then keep it from upper case.

    >>> drop_statement([SqlName("marts"), SqlName("order")], "view", "postgres", by_dbt=True)
    'drop view if exists "marts"."order";'
    """
    always = by_dbt and dialect not in traits.FOLDS_TO_UPPER_CASE

    def spelled(name: SqlName) -> str:
        part = name.text
        # Left bare, the placeholder keeps the statement from running until it is filled in.
        if part.startswith(_PLACEHOLDER) and f"_{part.removeprefix(_PLACEHOLDER)}".isidentifier():
            return part
        return exp.to_identifier(part, quoted=always or name.quoted or None).sql(load_dialect(dialect))

    return f"drop {_OBJECTS.get(materialized, 'table')} if exists {'.'.join(map(spelled, parts))};"
