"""Revising a verdict for a pull request: under the strict policy, and with its owners' approvals."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from lineage_gate.model import Finding, Place, Verdict, reachable
from lineage_gate.policy import Protection

_BECAUSE = "the pull request is held to the strict policy"


def held_to_strict(verdict: Verdict) -> Verdict:
    """Every breaking finding blocks. One that did already keeps its reason."""
    findings = tuple(
        replace(finding, because=finding.because or _BECAUSE) if finding.severity == "breaking" else finding
        for finding in verdict.diff.findings
    )
    return replace(verdict, diff=replace(verdict.diff, findings=findings), policy="strict")


def with_approvals(verdict: Verdict, approvers: Mapping[str, Sequence[str]]) -> Verdict:
    """Accepts each failing finding that all its owners approved, and notes why approval cannot lift another.

    `approvers` has the handles that approved for each owner's name.
    """
    obstacles = _Obstacles(verdict)

    def decided(finding: Finding) -> Finding:
        if obstacle := next(obstacles.of(finding), None):
            return replace(finding, notes=(f"No review can lift this block: {obstacle}.", *finding.notes))
        if all(owner in approvers for owner in finding.owners):
            return replace(finding, accepted=who_approved({owner: approvers[owner] for owner in finding.owners}))
        return finding

    findings = tuple(decided(own) if verdict.fails(own) else own for own in verdict.diff.findings)
    return replace(verdict, diff=replace(verdict.diff, findings=findings))


def who_approved(approvers: Mapping[str, Sequence[str]]) -> str:
    return f"Approved {'; '.join(f'for {owner} by {_spelled(handles)}' for owner, handles in approvers.items())}."


def _spelled(handles: Sequence[str]) -> str:
    return ", ".join(f"`{handle}`" for handle in handles)


class _Obstacles:
    """The reasons why a finding's owners cannot lift its block."""

    def __init__(self, verdict: Verdict) -> None:
        self._verdict = verdict
        self._protection = Protection(verdict.diff, verdict.protect)
        self._owned = {node.id for node in verdict.diff.near.old.nodes.values() if node.about.get("owner")}
        self._parents: dict[str, set[str]] = defaultdict(set)
        for edge in verdict.diff.near.old.edges:
            self._parents[edge.target].add(edge.source)

    def of(self, finding: Finding) -> Iterator[str]:
        if not finding.owners:
            yield "nobody owns what it reaches"
        for owner in finding.owners:
            if not self._verdict.handles_of(owner):
                yield f"the config's `owners` has no login or team for {owner}"
        places = (Place(finding.node, finding.column), *finding.impact)
        spoken_for = self._spoken_for({place.node for place in places})
        for place in places:
            if place.node not in spoken_for:
                # Few metrics have an owner. If those held a block, approval would lift next to none.
                singled_out = (own for own in self._protection.at(place) if own.is_singled_out)
                yield from (f"no owner speaks for {own.words}" for own in singled_out)

    def _spoken_for(self, reached: set[str]) -> set[str]:
        """The nodes that have an owner, and those through which the change gets to one."""
        return set(reachable(reached & self._owned, lambda node: self._parents[node] & reached))
