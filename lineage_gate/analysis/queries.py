"""What a query from outside the repository reads."""

from __future__ import annotations

from lineage_gate.analysis.names import open_shape
from lineage_gate.model import Definition, Lineage, Place, Sql
from lineage_gate.model.table_names import TableNames
from lineage_gate.sql import Table, summarise
from lineage_gate.sql.outside import read_outside


class QueryReader:
    """Outside queries qualify names with databases and schemas that the repository may not know."""

    def __init__(self, lineage: Lineage) -> None:
        self._lineage = lineage
        self._names = TableNames(lineage)

    def table(self, name: str) -> Table:
        if node := self._names.find(name):
            return Table(node, self._lineage.nodes[node].shape)
        return Table(f"outside.{name}", open_shape(f"outside.{name}"))

    def columns_read(self, sql: str, dialect: str) -> set[Place] | None:
        """None when the query cannot be analysed. A place with no column is a table's rows."""
        if (outside := read_outside(sql, dialect)) is None:
            return None
        nodes = self._lineage.nodes
        places: set[Place] = set()
        for table, name in outside.named:
            if (node := self._names.find(table)) and (column := nodes[node].column(name)):
                places |= {Place(node, None), Place(node, column.name)}
        summaries = [
            summarise(Definition("exposure", "query", dialect=dialect, sql=Sql(query)), self)
            for query in outside.queries
        ]
        places |= {
            Place(edge.source, edge.source_column) for one in summaries for edge in one.edges if edge.source in nodes
        }
        return places if places or all(summary.shape is not None for summary in summaries) else None
