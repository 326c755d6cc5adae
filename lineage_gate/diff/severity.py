"""Giving a cause its impact, severity, edges and identity."""

from __future__ import annotations

from collections.abc import Callable, Collection

from lineage_gate.diff.bi.reach import still_reached, with_their_users
from lineage_gate.diff.cause import Cause
from lineage_gate.diff.edge_changes import edge_changes
from lineage_gate.diff.identity import Identities
from lineage_gate.diff.ledger import Ledger
from lineage_gate.diff.targets.marks import is_consumed, is_in_target, is_taken_out
from lineage_gate.model import ANY_NODE, EdgeChange, Finding, Place
from lineage_gate.model.rules import RULES


class Weigher:
    """Makes a finding of each cause. Its rule says when it is breaking, and the old side's graph who is reached."""

    def __init__(self, ledger: Ledger, causes: Collection[Cause]) -> None:
        self._ledger = ledger
        self._graph = ledger.old.graph
        self._identities = Identities(ledger)
        self._removals = {Place(cause.node, cause.column) for cause in causes if RULES[cause.rule].is_removal}

    def finding(self, cause: Cause) -> Finding:
        impact, is_breaking, note = self._reach(cause) if cause.may_break else ([], False, "")
        breaks = with_their_users(cause.breaks, self._ledger.new)
        if breaks:
            reached = {*impact, *breaks} - {Place(cause.node, cause.column)}
            impact = sorted(reached, key=lambda place: (place.node, place.column or ""))
            is_breaking = is_breaking or not all(is_taken_out(self._ledger.old, place) for place in breaks)
        notes = cause.notes if is_breaking or not note else (*cause.notes, note)
        return Finding(
            rule=cause.rule,
            severity="breaking" if is_breaking else "non-breaking",
            node=cause.node,
            column=cause.column,
            message=cause.message,
            path=cause.place[0],
            line=cause.place[1],
            edges=self._edges(cause) if RULES[cause.rule].has_edges else (),
            impact=tuple(impact),
            before=cause.before,
            after=cause.after,
            notes=notes,
            breaks=breaks,
            reaches=cause.reaches or (),
            digest=self._identities.of(cause),
            grade=(cause.grade or RULES[cause.rule].grade) if cause.may_break else None,
        )

    def _reach(self, cause: Cause) -> tuple[list[Place], bool, str]:
        """The cause's impact, whether that makes it breaking, and the note for when it does not."""
        old = self._ledger.old
        if cause.reaches is not None:
            starts = [place for node in cause.reaches if node in old for place in self._places(node, cause.columns)]
            below = [place for place in self._graph.impact(starts) if not old.is_idle(place)]
            is_felt = ANY_NODE in cause.reaches or any(map(self._is_in_target, starts))
            impact = sorted([*starts, *below], key=lambda place: (place.node, place.column or ""))
            return impact, is_felt or any(map(self._is_consumed, below)), "It reaches nothing that is consumed."
        start = self._start(cause)
        impact = self._impact(start, self._ledger.is_proven)
        is_excused = cause.rule == "model-unverified" and self._was_disabled(start)
        is_always = RULES[cause.rule].breaking == "always" and not is_excused
        is_breaking = is_always or self._is_felt(cause, start, impact)
        return impact, is_breaking, "" if is_breaking else self._why_unfelt(start, impact)

    def _why_unfelt(self, start: Place, impact: list[Place]) -> str:
        if any(is_taken_out(self._ledger.old, place) for place in impact):
            return "What it reaches is taken out under `targets`."
        if all(map(self._was_disabled, impact or [start])):
            return "It reaches only actions that were disabled."
        if self._ledger.old.is_read(start):
            return "Everything that read it is proven unchanged or gone."
        return "Nothing in this project reads it."

    def _impact(self, start: Place, stops_at: Callable[[Place], bool]) -> list[Place]:
        return still_reached([start], self._graph.impact([start], stops_at), self._ledger.old, self._ledger.new)

    def _places(self, node: str, columns: Collection[str]) -> set[Place]:
        """Those of the columns that the node has. With none, all of it."""
        own = filter(None, map(self._ledger.old.node(node).column, columns))
        return {Place(node, column.name) for column in own} or {Place(node, None)}

    def _start(self, cause: Cause) -> Place:
        """The cause's place as edges spell it: like the old side, and in lower case if that does not list it."""
        old = self._ledger.old
        column = old.node(cause.node).column(cause.column) if cause.node in old and cause.column else None
        return Place(cause.node, column.name if column else cause.column and cause.column.lower())

    def _is_felt(self, cause: Cause, start: Place, impact: list[Place]) -> bool:
        """Whether the change is in a target, or reaches something that is consumed."""
        if self._is_in_target(start) and not self._is_only_for_metrics(start):
            return True
        if RULES[cause.rule].is_removal:
            # What was removed on purpose further down has a finding of its own.
            impact = self._impact(start, lambda p: self._ledger.is_proven(p) or self._was_removed(p))
        return any(map(self._is_consumed, impact))

    def _is_consumed(self, place: Place) -> bool:
        return is_consumed(self._ledger.old, place, is_gone=self._ledger.is_gone(place))

    def _is_in_target(self, place: Place) -> bool:
        return is_in_target(self._ledger.old, place)

    def _is_only_for_metrics(self, place: Place) -> bool:
        """Whether it is one of dbt's measures. Its cube is a target, yet nobody can query it but through metrics."""
        members = self._ledger.old.members_named(place.node, place.column or "")
        is_internal = any(member.name == place.column and member.settings.get("internal") for member in members)
        return is_internal and any(self._graph.edges_from(place))

    def _was_disabled(self, place: Place) -> bool:
        return place.node in self._ledger.old and self._ledger.old.definition(place.node).is_disabled

    def _was_removed(self, place: Place) -> bool:
        return place in self._removals or Place(place.node, None) in self._removals

    def _edges(self, cause: Cause) -> tuple[EdgeChange, ...]:
        old, new = self._ledger.old, self._ledger.new
        columns: list[str | None] = [cause.column, *([cause.new_name] if cause.new_name else [])]
        if cause.column is None and cause.rule != "rows-changed":
            kept = cause.rule == "rerouted"
            names = [{c.name for c in side.node(cause.node).columns} for side in (old, new) if cause.node in side]
            columns += set.intersection(*names) if kept else set.union(*names)
        return edge_changes(old, new, cause.node, columns, value_changed=cause.rule == "column-changed")
