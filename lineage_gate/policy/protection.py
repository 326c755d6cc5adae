"""What is protected among the places that a finding is in or reaches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from lineage_gate.model import Finding, Graph, Lineage, LineageDiff, Patterns, Place, name_of


class Protected(NamedTuple):
    id: str
    """A node's id, followed by the column where only that is protected."""
    words: str
    """What it is, and why it is protected."""
    is_singled_out: bool = True
    """False for a metric as such: all of them are protected, without anyone's say."""


class Protection:
    def __init__(self, diff: LineageDiff, protect: Sequence[str]) -> None:
        self._old, self._new = diff.near
        self._patterns = Patterns(protect)

    def at(self, place: Place) -> Iterator[Protected]:
        """The place, once for each reason that the old side gives to protect it."""
        # An artifact of an earlier release has no tags, and does not say what is public.
        for side in (self._old, self._new) if self._old.leftovers is None else (self._old,):
            yield from self._on(side, place)

    def reached_by(self, finding: Finding) -> set[str]:
        """The ids of all that is protected in the finding's way, with what reads it only on the new side."""
        places = [Place(finding.node, finding.column), *finding.impact]
        before, after = (set(graph.impact(places)) for graph in self._graphs)
        found = [own for place in places for own in self.at(place)]
        return {own.id for own in (*found, *(own for place in after - before for own in self._on(self._new, place)))}

    @cached_property
    def _graphs(self) -> tuple[Graph, Graph]:
        return Graph(self._old), Graph(self._new)

    def _on(self, side: Lineage, place: Place) -> Iterator[Protected]:
        if not (definition := side.definitions.get(place.node)):
            return
        name = f"{definition.noun} {definition.title}"
        if definition.kind == "metric":
            yield Protected(place.node, name, is_singled_out=False)
        if definition.protection:
            yield Protected(place.node, f"{name}, which {definition.protection}")
        columns = [place.column] if place.column else [None, *(own.name for own in side.nodes[place.node].columns)]
        as_stated = side.as_formerly_named(definition)
        for column in columns:
            if pattern := self._patterns.picking(as_stated, column):
                own = place.node if self._patterns.picking(as_stated) else f"{place.node}.{column}"
                picked = (
                    name
                    if definition.kind == "metric" or definition.title != definition.name
                    else name_of(place.node, column)
                )
                yield Protected(own, f"{picked}, which `protect` matches with `{pattern}`")
