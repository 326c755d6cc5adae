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

    def of(self, place: Place) -> Address:
        return self.of_nodes[place.node], self._columns.get(place, -1)

    def of_known(self, places: Iterable[Place]) -> list[Address]:
        """Those of the places whose nodes are in the lineage, each once."""
        return list(dict.fromkeys(self.of(place) for place in places if place.node in self.of_nodes))


def filled(**values: object) -> Json:
    """Only the values that say something."""
    return {key: value for key, value in values.items() if value}
