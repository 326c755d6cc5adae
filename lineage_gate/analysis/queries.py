"""What a query from outside the repository reads."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

from lineage_gate.analysis.node_catalog import open_shape
from lineage_gate.model import Definition, Lineage, Place, Sql, digest
from lineage_gate.model.table_names import TableNames
from lineage_gate.runtime import Overrun, on_deep_stack, task
from lineage_gate.sql import FoundTable, summarise
from lineage_gate.sql.logged_statements import names_in_logged, read_logged, without_constants


class QueryReader:
    """Traces outside queries to the project's columns. They may add databases and schemas to table names."""

    def __init__(self, lineage: Lineage) -> None:
        self._lineage = lineage
        self._names = TableNames.of(lineage)
        self._by_query: dict[str, frozenset[Place] | None] = {}
        self._distinct: dict[frozenset[Place], frozenset[Place]] = {}

    @on_deep_stack
    def columns_read(self, sql: str, dialect: str, schema: str = "") -> frozenset[Place] | None:
        """The places that a query reads, or None if it cannot be analysed. A place with no column is a table's rows."""
        # Most of a log is a few queries that come again with other constants.
        key = digest(dialect, schema, without_constants(sql, dialect))
        if key not in self._by_query:
            places = None
            # The end of the task frees the syntax trees.
            with suppress(Overrun), task("a logged query", key):
                places = self._traced(sql, dialect, schema)
            self._by_query[key] = places and self._distinct.setdefault(places, places)
        return self._by_query[key]

    def _traced(self, sql: str, dialect: str, schema: str) -> frozenset[Place] | None:
        if (reads := read_logged(sql, dialect)) is None:
            return None
        catalog, nodes = _QueryCatalog(self._lineage, self._names, schema), self._lineage.nodes
        places: set[Place] = set()
        for table, name in reads.named:
            if (node := catalog.node(table)) and (column := nodes[node].column(name)):
                places |= {Place(node, None), Place(node, column.name)}
        definitions = (Definition("exposure", "query", dialect=dialect, sql=Sql(query)) for query in reads.queries)
        summaries = [summarise(definition, catalog) for definition in definitions]
        edges = (edge for summary in summaries for edge in summary.edges)
        places |= {Place(edge.source, edge.source_column) for edge in edges if edge.source in nodes}
        return frozenset(places) if places or all(summary.shape is not None for summary in summaries) else None

    def columns_named(self, sql: str, dialect: str, schema: str = "") -> set[Place]:
        """For a query that cannot be analysed: each column that it names, of each table that it names."""
        catalog, names = _QueryCatalog(self._lineage, self._names, schema), names_in_logged(sql, dialect)
        places = set()
        for node in filter(None, map(catalog.node, names.tables)):
            columns = (column.name for column in self._lineage.nodes[node].columns)
            read = [name for name in columns if names.has_star or name.lower() in names.words]
            places |= {Place(node, name) for name in (None, *read)}
        return places


@dataclass(frozen=True, slots=True)
class _QueryCatalog:
    """The tables as one query sees them. A bare name is looked for in its session's schema first."""

    lineage: Lineage
    names: TableNames
    schema: str

    def node(self, name: str) -> str | None:
        in_schema = self.names.find(f"{self.schema}.{name}") if self.schema and "." not in name else None
        return in_schema or self.names.find(name)

    def table(self, name: str) -> FoundTable:
        if node := self.node(name):
            return FoundTable(node, self.lineage.nodes[node].shape)
        return FoundTable(f"outside.{name}", open_shape(f"outside.{name}"))
