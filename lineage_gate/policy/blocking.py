"""Why a breaking finding blocks, under each policy."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from lineage_gate.model import Finding, Graph, LineageDiff, Place, Policy, name_of
from lineage_gate.policy.protection import Protection

_SIDE_EFFECTS = ("grain", "fewer-rows", "more-rows", "nulls-filled", "values")


class Blocking:
    def __init__(self, diff: LineageDiff, policy: Policy, protection: Protection) -> None:
        self._policy = policy
        self._protection = protection
        self._diff = diff

    def reason(self, finding: Finding) -> str | None:
        """A phrase that follows "blocks because". None if the breaking finding is only a warning."""
        if self._policy == "strict":
            return "every breaking change blocks under the strict policy"
        if finding.grade == "structure":
            return "it breaks the structure that readers rely on"
        return next(self._protections(finding), None) or self._side_effect(finding)

    def _protections(self, finding: Finding) -> Iterator[str]:
        for place in (Place(finding.node, finding.column), *finding.impact):
            verb = "is in" if place.node == finding.node else "reaches"
            yield from (f"it {verb} {own.words}" for own in self._protection.at(place))

    def _side_effect(self, finding: Finding) -> str | None:
        if finding.grade not in _SIDE_EFFECTS or not self._additions:
            return None
        # The addition that is named is the likeliest cause: in this node, in what it reads, or in what reads it.
        near = (finding.node, *self._graph.parents(finding.node), *(place.node for place in finding.impact))
        node = next(own for own in chain(near, self._additions) if own in self._additions)
        what = "values" if finding.column else "rows"
        return f"existing {what} change in a change that adds {name_of(node, self._additions[node])}: a side effect?"

    @cached_property
    def _additions(self) -> dict[str, str | None]:
        """The first added column of each node. Documenting one of a source whose columns are unknown adds none."""
        found: dict[str, str | None] = {}
        for own in self._diff.findings:
            nodes = (side.nodes.get(own.node) for side in self._diff.near)
            if own.rule == "column-added" and not any(node and node.open_tables == (node.id,) for node in nodes):
                found.setdefault(own.node, own.column)
        return found

    @cached_property
    def _graph(self) -> Graph:
        return Graph(self._diff.near.new)
