"""What a query from outside the repository reads."""

from __future__ import annotations

from collections import defaultdict

from lineage_gate.analysis.names import open_shape
from lineage_gate.model import Definition, Lineage, Place, Sql
from lineage_gate.sql import Table, summarise


class QueryReader:
    """Outside queries qualify names with databases and schemas that the repository may not know."""

    def __init__(self, lineage: Lineage) -> None:
        self._lineage = lineage
        self._by_name: dict[str, set[str]] = defaultdict(set)
        for node, definition in lineage.definitions.items():
            if definition.kind in {"source", "seed", "snapshot", "model"}:
                for name in (*definition.aliases, definition.name, definition.about.get("relation", "")):
                    self._by_name[name.lower()].add(node)
        self._by_tail: dict[str, set[str]] = defaultdict(set)
        for name, nodes in self._by_name.items():
            for tail in _tails(name):
                self._by_tail[tail] |= nodes

    def table(self, name: str) -> Table:
        for tail in _tails(name):
            for index in (self._by_name, self._by_tail):
                if len(nodes := index.get(tail, set())) == 1:
                    node = next(iter(nodes))
                    return Table(node, self._lineage.nodes[node].shape)
        return Table(f"outside.{name}", open_shape(f"outside.{name}"))

    def columns_read(self, sql: str, dialect: str) -> set[Place] | None:
        """None when the query cannot be analysed. A place with no column is a table's rows."""
        summary = summarise(Definition("exposure", "query", dialect=dialect, sql=Sql(sql)), self)
        if summary.shape is None:
            return None
        return {Place(edge.source, edge.source_column) for edge in summary.edges if edge.source in self._lineage.nodes}


def _tails(name: str) -> list[str]:
    parts = name.split(".")
    return [".".join(parts[start:]) for start in range(len(parts))]
