"""How a diff marks the nodes, columns and edges of the page."""

from __future__ import annotations

from collections.abc import Iterator

from lineage_gate.explore.page.addresses import in_lower_case
from lineage_gate.explore.respelling import respelled
from lineage_gate.model import Edge, Lineage, LineageDiff, Place, Verdict
from lineage_gate.report.wording import standing

_WEAKEST_FIRST = {"non-breaking": "changed", "accepted": "accepted", "warning": "warning", "breaking": "breaking"}


class ChangeMarks:
    """Each thing is added, removed, affected by a change upstream, or marked by the gravest of its own findings."""

    def __init__(self, verdict: Verdict | None) -> None:
        self._places: dict[Place, str] = {}
        self._wholly_affected: set[str] = set()
        self._old: Lineage | None = None
        self.edges: dict[Edge, str] = {}
        self.needless_edges: set[Edge] = set()
        """The old side's edges that the new one lacks through no edit, as when another version wrote the old one."""
        if verdict:
            self._old = verdict.diff.old
            self._mark_findings(verdict)
            self._mark_sides(verdict.diff)

    def _mark_findings(self, verdict: Verdict) -> None:
        """Each mark overwrites the weaker ones before it."""
        findings = verdict.diff.findings
        for place in {place for finding in findings for place in finding.impact}:
            self._mark(place, "affected")
            self._wholly_affected.update([] if place.column else [place.node])
        for wanted, mark in _WEAKEST_FIRST.items():
            for finding in (own for own in findings if standing(verdict, own) == wanted):
                for key in (key for own in finding.changes for key in own.keys):
                    self._mark(Place(key.node, key.column), mark)
                self.edges.update((edge, change) for edge, change in finding.edges if change == "changed")

    def _mark_sides(self, diff: LineageDiff) -> None:
        """Something came or went if it did so both as the sides are stated and as they were compared."""
        stated, old, new = (respelled(side, diff.new) for side in (diff.old, *(diff.aligned or (diff.old, diff.new))))
        kept = old.nodes.keys() & new.nodes.keys()
        # What one side could not analyse is not known to have come or gone.
        unknown = {node for node in kept if _is_opaque(old, node) != _is_opaque(new, node)}
        for change, side, others in (("added", new, (old, stated)), ("removed", old, (new, diff.new))):
            edges = set(side.edges).difference(*(own.edges for own in others))
            self.edges.update((edge, change) for edge in edges if not (edge.target in unknown and edge.source in kept))
            for place in map(in_lower_case, set.intersection(*(set(_unmatched(side, other)) for other in others))):
                # Green must not hide that something new breaks what was there.
                is_harmful = change == "added" and self._places.get(place) in ("breaking", "warning")
                if not (is_harmful or place.node in unknown):
                    self._places[place] = change
        # Consumers from outside the repository are on the stated old side alone.
        unexplained = set(stated.edges).difference(diff.new.edges, self.edges)
        self.needless_edges = {edge for edge in unexplained if edge.target in old.nodes and edge.target not in unknown}

    def _mark(self, place: Place, change: str) -> None:
        self._places[in_lower_case(place)] = self._places[Place(place.node, None)] = change

    def of_place(self, place: Place) -> str | None:
        return self._places.get(in_lower_case(place)) or ("affected" if place.node in self._wholly_affected else None)

    def old_expression(self, place: Place) -> str | None:
        """That of a column which has a finding of its own."""
        if not (self._old and place.column and self.of_place(place) in _WEAKEST_FIRST.values()):
            return None
        node = self._old.nodes.get(place.node)
        column = node.column(place.column) if node else None
        return column.expression if column else None


def _is_opaque(side: Lineage, node: str) -> bool:
    return side.nodes[node].analysis == "opaque"


def _unmatched(side: Lineage, other: Lineage) -> Iterator[Place]:
    """The nodes and columns that `side` has and `other` lacks."""
    for node in side.nodes.values():
        if not (twin := other.nodes.get(node.id)):
            yield Place(node.id, None)
        kept = {column.name for column in twin.columns} if twin else set()
        # A column that is known only because something read it is still there when nothing does.
        listed = (column for column in node.columns if not (twin and column.inferred))
        yield from (Place(node.id, column.name) for column in listed if column.name not in kept)
