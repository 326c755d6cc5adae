"""Adding outside consumers and datasets to a lineage. They never enter an artifact."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from lineage_gate.model import Column, Definition, Edge, Lineage, Location, Node, Place


def with_consumers(lineage: Lineage, consumers: Sequence[Node], *, list_columns: bool = True) -> Lineage:
    """The lineage with each consumer as an exposure that reads what its `uses` name, like one in the config.

    `list_columns` also adds to a table the columns that it does not list and that a consumer names.
    """
    if not consumers:
        return lineage
    additions = Additions(lineage)
    for consumer in consumers:
        additions.nodes[consumer.id] = consumer
        additions.read(consumer.id, {p for use in consumer.uses for p in use.places if p.node in lineage.nodes})
    if not list_columns:
        additions.nodes |= lineage.nodes
    return additions.lineage(list_columns=list_columns)


class Additions:
    """Collects nodes, columns and edges, and gives the lineage with them."""

    def __init__(self, lineage: Lineage) -> None:
        self._lineage = lineage
        self.nodes = dict(lineage.nodes)
        """Their columns are as they were. `columns` has the additions too."""
        self.edges: set[Edge] = set()
        self._added: dict[str, dict[str, Column]] = defaultdict(dict)
        """The new columns of each node, by lower-case name."""
        self._expressions: dict[str, dict[str, str]] = defaultdict(dict)

    def columns(self, node_id: str) -> list[Column]:
        return [*self.nodes[node_id].columns, *self._added.get(node_id, {}).values()]

    def column(self, node_id: str, name: str, type: str | None = None) -> str:
        """The node's own spelling of a column, which is added when the node does not list it."""
        if known := self.nodes[node_id].column(name):
            return known.name
        return self._added[node_id].setdefault(name.lower(), Column(name, type=type, inferred=True)).name

    def explain(self, node_id: str, column: str, expression: str) -> None:
        """Gives a column this expression, unless it has one."""
        self._expressions[node_id].setdefault(column, expression)

    def describe(self, node_id: str, **about: str) -> None:
        node = self.nodes[node_id]
        self.nodes[node_id] = replace(node, about={**node.about, **about})

    def read(self, reader: str, places: Iterable[Place]) -> None:
        """Makes all of the reader depend on these columns, and on the rows of their tables."""
        for node, column in places:
            self.edges.add(Edge(node, None, reader, None, "rows"))
            if column is not None:
                self.edges.add(Edge(node, self.column(node, column), reader, None, "direct"))

    def _completed(self, node_id: str) -> Node:
        given = self._expressions.get(node_id, {})
        columns = (
            own._replace(expression=own.expression or given.get(own.name, own.expression))
            for own in self.columns(node_id)
        )
        return replace(self.nodes[node_id], columns=tuple(columns))

    def lineage(self, *, list_columns: bool = True) -> Lineage:
        """Without `list_columns`, the tables that it had keep their columns."""
        old = self._lineage
        completed = {
            node: self._completed(node)
            for node in {*self._added, *self._expressions}
            if list_columns or node not in old.nodes
        }
        added = [node for node in self.nodes.values() if node.id not in old.nodes]
        definitions = {node.id: Definition(node.kind, node.name, implicit=True) for node in added}
        return replace(
            old,
            nodes=dict(sorted((self.nodes | completed).items())),
            edges=tuple(sorted({*old.edges, *self.edges}, key=Edge.sort_key)) if self.edges else old.edges,
            definitions={**old.definitions, **definitions},
            locations={**old.locations, **{node.id: Location("", 1, {}) for node in added}},
        )
