"""The types that a project's tables have, as they are declared or as the SQL upstream gives them."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass

from sqlglot import exp

from lineage_gate.sql.canonical.types import parsed_type
from lineage_gate.sql.grades.type_families import Families, families_of_declared
from lineage_gate.sql.grades.type_inference import SideTypes
from lineage_gate.sql.plan import Call, Query, Ref, Select, Source, Stored, Value
from lineage_gate.sql.syntax import traits


def duckdb_type(declared: str, dialect: str) -> str | None:
    """The type as DuckDB spells it.

    >>> duckdb_type("int64", "bigquery"), duckdb_type("numeric", "bigquery"), duckdb_type("array<string>", "bigquery")
    ('BIGINT', 'DECIMAL(28, 9)', 'TEXT[]')
    """
    parsed = parsed_type(declared, dialect)
    return _printed(parsed, dialect) if parsed else None


def _printed(kind: exp.DataType, dialect: str) -> str:
    if kind.this == exp.DType.DECIMAL and not kind.expressions and dialect not in traits.RUNS_UNTRANSLATED:
        scale = traits.BARE_DECIMAL_SCALE.get(dialect, 0)
        return f"DECIMAL(28, {12 if scale is None else scale})"
    return "DOUBLE" if kind.this == exp.DType.FLOAT and dialect in traits.FLOAT_IS_DOUBLE else kind.sql("duckdb")


@dataclass
class StoredTypes:
    """Those of one side. Both functions take a node and a column. `stated` gives a type in DuckDB's spelling."""

    dialect: str
    stated: Callable[[str, str], str | None]
    computed: Callable[[str, str], Value | None]

    def __post_init__(self) -> None:
        self._inference = SideTypes(self, self.dialect, {}, {})

    def exact(self, node: str, column: str) -> str | None:
        """The type of a column that is declared, cast, or handed on from such a one."""
        seen = set()
        while (node, column) not in seen and not self.stated(node, column):
            seen.add((node, column))
            value = self.computed(node, column)
            while isinstance(value, Ref):
                value = value.output.value
            if isinstance(value, Call) and isinstance(value.node, exp.Cast):
                return _printed(value.node.to, self.dialect)
            if isinstance(value, Stored):
                node, column = value.table, value.column
        return self.stated(node, column)

    def families(self, value: Value) -> Families:
        return self._inference.of(value)

    def element_families(self, array: Value) -> Families:
        return self._inference.of_elements(array)

    def value_of(self, node: str, column: str) -> Value | None:
        return None if self.stated(node, column) else self.computed(node, column)

    def stated_families(self, node: str, column: str) -> Families:
        return families_of_declared(self.stated(node, column), "duckdb")

    def identity(self, node: str, column: str) -> Hashable:
        return node, column.lower()


def result_key(query: Query) -> tuple[str, ...]:
    """The columns that the query's last GROUP BY or DISTINCT makes unique. Empty if there are none that it shows."""
    names = {output: output.name for output in query.outputs}
    while isinstance(query, Select) and not (query.grouping_sets or query.generators):
        if query.group:
            by_value = {_same(output.value): name for output, name in names.items()}
            key = [by_value.get(_same(value), "") for value in query.group]
            return tuple(key) if all(key) else ()
        if query.distinct and not query.distinct_on:
            return tuple(names.values()) if len(names) == len(query.all_outputs) else ()
        if not isinstance(query.source, Source):
            break
        names = {own.value.output: name for own, name in names.items() if isinstance(own.value, Ref)}
        query = query.source.query
    return ()


def _same(value: Value) -> Hashable:
    return (value.source, value.output) if isinstance(value, Ref) else value
