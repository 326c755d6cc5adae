"""Saying who owns what a finding changes, who was seen to read it, and when."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from datetime import date

from lineage_gate.diff.side import DiffSide
from lineage_gate.model import Finding, Node, Place, Use, last_day
from lineage_gate.model.wording import counted, some_of

_NAMED_IN_A_NOTE = 5


def with_owners(finding: Finding, old: DiffSide) -> Finding:
    """Adds the owners as the old side has them, so that a change cannot choose who must agree to it."""
    nodes = {finding.node, *(place.node for place in finding.impact)}
    names = {old.node(node).about.get("owner", "") for node in nodes if node in old}
    return replace(finding, owners=tuple(sorted(names - {""})))


def with_last_uses(finding: Finding, old: DiffSide) -> Finding:
    """Adds a note on the users and one on the jobs in a breaking finding's impact, and lists them last in it.

    Other findings leave them out.
    """
    observed = [node for place in finding.impact if place.node in old and (node := old.node(place.node)).uses]
    if not observed:
        return finding
    changed: dict[str, list[Place]] = defaultdict(list)
    for place in (Place(finding.node, finding.column), *finding.impact):
        changed[place.node].append(place)
    reached = {
        node.id: node.uses_of(place for parent in old.graph.parents(node.id) for place in changed.get(parent, ()))
        for node in observed
    }
    impact, notes = [place for place in finding.impact if place.node not in reached], list(finding.notes)
    users = [node for node in observed if node.uses[0].queries is not None]
    jobs = [node for node in observed if node.uses[0].queries is None and node.uses[0].last]
    for verb, group in (("Queried", users), ("Read", jobs)):
        if group and finding.severity == "breaking":
            impact += [Place(node.id, None) for node in group]
            group.sort(key=lambda node: last_day(reached[node.id]) or date.min, reverse=True)
            names = [_who_and_when(node, reached[node.id]) for node in group]
            notes.append(f"{verb} by {some_of(names, _NAMED_IN_A_NOTE)}.")
    return replace(finding, impact=tuple(impact), notes=tuple(notes))


def _who_and_when(node: Node, uses: list[Use]) -> str:
    counts = [use.queries for use in uses if use.queries is not None]
    facts = [counted(sum(counts), "query", "queries")] if counts else []
    if last := last_day(uses):
        facts.append(f"last on {last}")
    return f"{node.about['label'] if counts else node.name} ({', '.join(facts)})"
