"""Places as numbers, which keep the page small."""

from __future__ import annotations

from collections.abc import Iterable

from lineage_gate.explore.trace.as_json import Json
from lineage_gate.model import Lineage, Place

Address = tuple[int, int]
"""A node's index and a column's, which is -1 for all of the node."""


class Addresses:
    def __init__(self, lineage: Lineage) -> None:
        self.of_nodes = {node: index for index, node in enumerate(lineage.nodes)}
        # A metric is drawn as one thing, so its only column stands for the node.
        self._columns = {
            Place(node.id, column.name): index
            for node in lineage.nodes.values()
            for index, column in enumerate(node.columns)
            if node.kind != "metric"
        }
        self._in_any_case = {in_lower_case(place): index for place, index in self._columns.items()}

    def of(self, place: Place) -> Address:
        column = self._columns[place] if place in self._columns else self._in_any_case.get(in_lower_case(place), -1)
        return self.of_nodes[place.node], column

    def of_known(self, places: Iterable[Place]) -> list[Address]:
        """Those of the places whose nodes are in the lineage, each once."""
        return list(dict.fromkeys(self.of(place) for place in places if place.node in self.of_nodes))


def in_lower_case(place: Place) -> Place:
    """A finding spells a column as the old side does, and the page as the new one does."""
    return Place(place.node, place.column and place.column.lower())


def filled(**values: object) -> Json:
    """Only the values that say something."""
    return {key: value for key, value in values.items() if value}
