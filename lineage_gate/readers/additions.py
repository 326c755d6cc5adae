"""Nodes and edges that join a lineage when it is read. They never enter an artifact."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from lineage_gate.model import Column, Definition, Edge, Lineage, Location, Node, Place


class Additions:
    def __init__(self, lineage: Lineage) -> None:
        self._lineage = lineage
        self.nodes = dict(lineage.nodes)
        self.edges: set[Edge] = set()

    def column(self, node_id: str, name: str, type: str | None = None) -> str:
        """The node's own spelling of a column, which is added when the node does not list it."""
        node = self.nodes[node_id]
        if known := node.column(name):
            return known.name
        self.nodes[node_id] = replace(node, columns=(*node.columns, Column(name, type=type, inferred=True)))
        return name

    def describe(self, node_id: str, **about: str) -> None:
        node = self.nodes[node_id]
        self.nodes[node_id] = replace(node, about={**node.about, **about})

    def read(self, reader: str, places: Iterable[Place]) -> None:
        """Makes all of the reader depend on these columns, and on the rows of their tables."""
        for node, column in places:
            self.edges.add(Edge(node, None, reader, None, "rows"))
            if column is not None:
                self.edges.add(Edge(node, self.column(node, column), reader, None, "direct"))

    def lineage(self) -> Lineage:
        old = self._lineage
        added: list[Node] = [node for node in self.nodes.values() if node.id not in old.nodes]
        return replace(
            old,
            nodes=dict(sorted(self.nodes.items())),
            edges=tuple(sorted({*old.edges, *self.edges}, key=Edge.sort_key)) if self.edges else old.edges,
            definitions={**old.definitions, **{node.id: Definition(node.kind, node.name) for node in added}},
            locations={**old.locations, **{node.id: Location("", 1, {}) for node in added}},
        )
