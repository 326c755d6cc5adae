"""Walks over the edges of a lineage."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from lineage_gate.model.definition import Place
from lineage_gate.model.lineage import Edge, Lineage


class Graph:
    """The edges of one lineage, indexed by both ends."""

    def __init__(self, lineage: Lineage) -> None:
        self.lineage = lineage
        self._into: dict[str, list[Edge]] = defaultdict(list)
        self._out_of: dict[str, list[Edge]] = defaultdict(list)
        self._by_column: dict[str, dict[str | None, list[Edge]]] = {}
        for edge in lineage.edges:
            self._into[edge.target].append(edge)
            self._out_of[edge.source].append(edge)
        for node in lineage.nodes.values():
            # These are no lineage, as no data flows along them, but a change does.
            for column in node.merge_columns if node.settings else ():
                self._out_of[node.id].append(Edge(node.id, column, node.id, None, "grouped"))

    def edges_into(self, node: str) -> Sequence[Edge]:
        return self._into.get(node, ())

    def edges_out_of(self, node: str) -> Sequence[Edge]:
        return self._out_of.get(node, ())

    def parents(self, node: str) -> list[str]:
        return sorted({edge.source for edge in self.edges_into(node)} - {node})

    def children(self, node: str) -> list[str]:
        return sorted({edge.target for edge in self.edges_out_of(node)} - {node})

    def edges_from(self, place: Place) -> Iterator[Edge]:
        """The edges along which a change to this place travels."""
        if place.column is None:
            yield from self.edges_out_of(place.node)
            return
        if place.node not in self._by_column:
            index = self._by_column[place.node] = defaultdict(list)
            for edge in self.edges_out_of(place.node):
                index[edge.source_column].append(edge)
        yield from self._by_column[place.node].get(place.column, ())

    def impact(self, starts: Iterable[Place], stops_at: Callable[[Place], bool] | None = None) -> list[Place]:
        """Everything downstream: column by column along value edges, and a whole node from a row edge on."""
        origins = set(starts)
        seen = set(origins)
        queue = list(origins)
        while queue:
            for edge in self.edges_from(queue.pop()):
                place = Place(edge.target, edge.target_column)
                if place not in seen and not (stops_at and stops_at(place)):
                    seen.add(place)
                    queue.append(place)
        whole = {place.node for place in seen if place.column is None}
        reached = (place for place in seen - origins if place.column is None or place.node not in whole)
        return sorted(reached, key=lambda place: (place.node, place.column or ""))
