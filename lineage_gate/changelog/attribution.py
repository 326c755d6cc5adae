"""Which commits made each change that stands, and what was changed and then changed back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lineage_gate.changelog.audience import ADDITIONS, origins
from lineage_gate.changelog.timeline import ReadCommit, Timeline
from lineage_gate.model import Finding, LineageDiff, Place


class Occasion(NamedTuple):
    """When and why something changed."""

    date: str | None
    """Empty if it is not committed. None if it is not known."""
    why: str
    is_reason: bool
    """Whether `why` is a waiver's reason, and not only a commit's subject."""


class DatedChange(NamedTuple):
    finding: Finding
    occasions: tuple[Occasion, ...]


class Undone(NamedTuple):
    finding: Finding
    since: str
    until: str


class _CommitFinding(NamedTuple):
    step: int
    finding: Finding
    reason: str | None


class _LastNames:
    """Gives a place the name that it has at the end of the range, so that a rename does not cut its history in two."""

    def __init__(self, steps: Sequence[ReadCommit]) -> None:
        self._nodes: dict[str, str] = {}
        self._columns: dict[Place, Place] = {}
        for step in reversed(steps):
            self._nodes |= {former: self._nodes.get(node, node) for node, former in step.former_ids.items()}
            renames = [own.finding for own in step.changes if own.finding.rule == "column-renamed"]
            self._columns |= {
                self._in_last_node(place): self(Place(place.node, own.after))
                for own in renames
                for place in origins(own)
                if place.column == own.column
            }

    def __call__(self, place: Place) -> Place:
        place = self._in_last_node(place)
        return self._columns.get(place, place)

    def _in_last_node(self, place: Place) -> Place:
        return Place(self._nodes.get(place.node, place.node), place.column and place.column.lower())


class Attribution:
    def __init__(self, diff: LineageDiff, timeline: Timeline) -> None:
        self._diff, self._timeline = diff, timeline
        self._last_name = _LastNames(timeline.steps)
        self._at: dict[Place, list[_CommitFinding]] = defaultdict(list)
        self._in: dict[str, list[_CommitFinding]] = defaultdict(list)
        self._breaking: list[_CommitFinding] = []
        for number, step in enumerate(timeline.steps):
            for own in step.changes:
                event = _CommitFinding(number, own.finding, own.reason)
                places = dict.fromkeys(map(self._last_name, origins(own.finding)))
                for place in places:
                    self._at[place].append(event)
                if own.finding.severity == "breaking":
                    self._breaking.append(event)
                    for node in dict(places.keys()):
                        self._in[node].append(event)

    def changes(self) -> Iterator[DatedChange]:
        for own in self._timeline.changes:
            reasons: dict[int, str | None] = {}
            for event in sorted(self._events(own.finding), key=lambda event: event.step):
                reasons[event.step] = reasons.get(event.step) or event.reason or own.reason
            steps = ((self._timeline.steps[number], reason) for number, reason in reasons.items())
            occasions = [Occasion(step.date, reason or step.subject, bool(reason)) for step, reason in steps]
            yield DatedChange(own.finding, tuple(dict.fromkeys(occasions)) or (Occasion(None, own.reason or "", True),))

    def undone(self) -> Iterator[Undone]:
        """The changes of which nothing is left. For a while, their readers saw other figures."""
        for place, events in self._at.items():
            first = next((own for own in events if own.finding.severity == "breaking"), None)
            is_back = first and first.step < events[-1].step and self._is_as_before(place, events)
            if first and is_back and first.finding.grade not in ("unknown", "build"):
                yield Undone(first.finding, *(self._timeline.steps[own.step].date for own in (first, events[-1])))

    def _is_as_before(self, place: Place, events: Sequence[_CommitFinding]) -> bool:
        nodes = [side.nodes.get(place.node) for side in (self._diff.old, self._diff.new)]
        if not all(node and (not place.column or node.column(place.column)) for node in nodes):
            return False
        difference = self._diff.differences.get(place.node)
        # Another change, to the rows or further up, may stand beside the one that was taken back.
        return not (difference and (difference.rows or place.column in difference.changed) and _less_reverts(events))

    def _events(self, finding: Finding) -> list[_CommitFinding]:
        """The commits' findings that make up this one. Where they lie elsewhere, those that reach its place."""
        places = list(map(self._last_name, origins(finding)))
        is_addition = finding.rule in ADDITIONS
        here = [own for place in places for own in self._at.get(place, ())]
        alike = [own for own in here if own.finding.rule == finding.rule]
        last = max(alike, key=lambda own: own.step, default=None)
        if last and (is_addition or finding.rule == "node-removed" or last.finding.digest == finding.digest):
            return [last]
        unread = self._unread(finding)
        if is_addition:
            # A column or table that came by a rename has a finding under its earlier name.
            renames = (own for own in self._in.get(places[0].node, ()) if own.finding.after == finding.column)
            return unread or [own for own in renames if finding.column]
        in_node = [own for node in dict(places) for own in self._in.get(node, ())]
        doubtful = [own for own in in_node if own.finding.grade == "unknown"]
        edits = _less_reverts(alike) or [own for own in here if own.finding.grade]
        return [*edits, *doubtful, *unread] or in_node or self._reaching(places)

    def _unread(self, finding: Finding) -> list[_CommitFinding]:
        steps = enumerate(self._timeline.steps)
        return [_CommitFinding(number, finding, None) for number, step in steps if finding.path in step.unread_paths]

    def _reaching(self, places: Sequence[Place]) -> list[_CommitFinding]:
        wanted = {*places, *(Place(node, None) for node, _ in places)}
        return [own for own in self._breaking if not wanted.isdisjoint(map(self._last_name, own.finding.impact))]


def _less_reverts(events: Sequence[_CommitFinding]) -> list[_CommitFinding]:
    """Without each pair of which the second takes back the first."""
    kept: list[_CommitFinding] = []
    for event in events:
        now = event.finding
        was = kept[-1].finding if kept and kept[-1].step < event.step else None
        is_same_place = was and (was.node, was.column) == (now.node, now.column)
        if was and is_same_place and (now.before or now.after) and (was.before, was.after) == (now.after, now.before):
            kept.pop()
        else:
            kept.append(event)
    return kept
