"""Walks over the edges of a lineage."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from lineage_gate.model.definition import Place
from lineage_gate.model.lineage import Edge, Lineage
from lineage_gate.model.slicing.lineage_slice import surroundings_of


class Graph:
    """The edges of one lineage, indexed by both ends. A diff looks at few nodes, so most is indexed on demand.

    In a slice, the edges into any other node are fetched, and a node whose readers are asked for is wanted.
    """

    def __init__(self, lineage: Lineage) -> None:
        self.lineage = lineage
        self._outside = surroundings_of(lineage)
        self._into: dict[str, list[Edge]] = defaultdict(list)
        for target, edges in groupby(lineage.edges, attrgetter("target")):
            self._into[target] += edges
        self._sources = {target: set(map(attrgetter("source"), edges)) for target, edges in self._into.items()}
        self._targets: dict[str, list[str]] = defaultdict(list)
        for target, sources in self._sources.items():
            for source in sources:
                self._targets[source].append(target)
        self._by_source: dict[str, dict[str, list[Edge]]] = {}
        self._out_of: dict[str, list[Edge]] = {}
        self._by_column: dict[str, dict[str | None, list[Edge]]] = {}

    def edges_into(self, node: str) -> Sequence[Edge]:
        if self._outside and node not in self.lineage.nodes:
            return alone.edges if (alone := self._outside.lineage_of(node)) else ()
        return self._into.get(node, ())

    def _readers(self, node: str) -> Sequence[str]:
        if self._outside and node not in self.lineage.nodes and self._outside.definition_of(node):
            self._outside.want(node)
            return ()
        return self._targets.get(node, ())

    def edges_out_of(self, node: str) -> Sequence[Edge]:
        if node not in self._out_of:
            edges = [edge for target in self._readers(node) for edge in self._between(node, target)]
            if (own := self.lineage.nodes.get(node)) and own.settings:
                # No data flows along these, but a change to a merge column changes which rows the node keeps.
                edges += [Edge(node, column, node, None, "grouped") for column in own.merge_columns]
            self._out_of[node] = [*edges, *self._batch_filters(node)]
        return self._out_of[node]

    def _batch_filters(self, node: str) -> Iterator[Edge]:
        """dbt filters a microbatch's input by its event time, though the SQL does not show that."""
        for target in self._readers(node):
            build = self.lineage.definitions[target].build if target in self.lineage.definitions else None
            if build and (name := build.event_times.get(node)):
                column = self.lineage.nodes[node].column(name)
                yield Edge(node, column.name if column else name, target, None, "filtered")

    def _between(self, source: str, target: str) -> list[Edge]:
        if target not in self._by_source:
            index = defaultdict(list)
            for edge in self._into[target]:
                index[edge.source].append(edge)
            self._by_source[target] = index
        return self._by_source[target][source]

    def parents(self, node: str) -> list[str]:
        if node not in self._sources:
            self._sources[node] = {edge.source for edge in self.edges_into(node)}
        return sorted(self._sources[node] - {node})

    def children(self, node: str) -> list[str]:
        return sorted(set(self._readers(node)) - {node})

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
