"""The findings as a report heads them: all that one edit to a macro or var causes stands under that edit."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace

from lineage_gate.model import Finding, Place, Verdict, name_of
from lineage_gate.model.finding import shared_grade
from lineage_gate.model.wording import counted, some_of
from lineage_gate.report.wording import by_urgency

_MOST_NODES = 5


def entries(verdict: Verdict) -> list[Finding]:
    """The findings by urgency. Those of one origin are one entry, if the check treats them alike."""
    groups: dict[Hashable, list[Finding]] = {}
    for position, own in enumerate(by_urgency(verdict)):
        standing = verdict.fails(own), own.severity, own.accepted, own.outdated
        groups.setdefault((own.origin, standing) if own.origin else position, []).append(own)
    return by_urgency(replace(verdict, diff=replace(verdict.diff, findings=tuple(map(_as_one, groups.values())))))


def effects_shown(finding: Finding) -> tuple[list[Finding], str]:
    """The few of its effects to list, from as many nodes as can be, and words for the others."""
    firsts = list({own.node: own for own in reversed(finding.effects)}.values())[::-1]
    chosen = {id(own): own for own in (*firsts[:_MOST_NODES], *finding.effects[: 2 * _MOST_NODES])}
    shown = sorted(list(chosen.values())[:_MOST_NODES], key=lambda own: (own.node, own.line))
    others = [name_of(own.node) for own in finding.effects if not any(own is one for one in shown)]
    rest = f"and {counted(len(others), 'more change')} in {some_of(sorted(set(others)), _MOST_NODES)}"
    return shown, rest if others else ""


def _as_one(group: Sequence[Finding]) -> Finding:
    first = group[0]
    if len(group) == 1:
        return first
    impact = {place for one in group for place in (Place(one.node, one.column), *one.impact)}
    examples = (replace(one.example, node=one.node) for one in group if one.example)
    return replace(
        first,
        example=first.example or next(examples, None),
        effects=tuple(effect for one in group for effect in one.effects),
        impact=tuple(impact - {Place(first.node, first.column)}),
        breaks=tuple(dict.fromkeys(place for one in group for place in one.breaks)),
        edges=tuple(edge for one in group for edge in one.edges),
        notes=tuple(dict.fromkeys(note for one in group for note in one.notes)),
        owners=tuple(sorted({name for one in group for name in one.owners})),
        grade=shared_grade({one.grade for one in group}),
    )
