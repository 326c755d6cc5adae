"""Who sees a change, and what they see of it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from lineage_gate.changelog import phrases
from lineage_gate.model import REMAINDER, Definition, Finding, Graph, LineageDiff, Place
from lineage_gate.model.rules import RULES
from lineage_gate.model.wording import field_groups

Section = Literal["Metrics", "Dashboards", "Views", "Tables", "Elsewhere"]
ADDITIONS = ("node-added", "column-added")
_UNALTERED = ("direct", "renamed")


class Sight(NamedTuple):
    """What one reader of a metric, dashboard or table sees. `predicate` and `cause` are Markdown."""

    node: str
    parts: tuple[str, ...]
    """Its columns or fields, or the titles of its charts. Empty for all of it."""
    predicate: str
    cause: str = ""


def origins(finding: Finding) -> list[Place]:
    """The places that were themselves changed."""
    keys = (key for own in finding.changes for key in own.keys)
    return list(dict.fromkeys(Place(key.node, key.column) for key in keys))


class Audience:
    def __init__(self, diff: LineageDiff) -> None:
        self.diff = diff
        self._old, self._new = Graph(diff.old), Graph(diff.new)
        self._boards: dict[str, set[str]] = defaultdict(set)
        for board in (*diff.old.definitions.values(), *diff.new.definitions.values()):
            if board.bi_tool and board.noun == "dashboard":
                for node in dict(board.reads):
                    if node.startswith("exposure."):
                        self._boards[node].add(board.id)

    def section(self, node: str) -> Section:
        kind = definition.kind if (definition := self.diff.definition(node)) else None
        names: dict[str | None, Section] = {"metric": "Metrics", "exposure": "Dashboards", "cube": "Views"}
        return names.get(kind, "Tables") if kind else "Elsewhere"

    def sights(self, finding: Finding) -> list[Sight]:
        """Empty for what changes nothing that is consumed."""
        if finding.severity != "breaking":
            is_told = finding.rule == "node-removed" or (
                finding.rule == "settings-changed" and self._is_chart(finding.node)
            )
            return list(self._own(finding)) if is_told else []
        found = [sight for own in finding.changes for sight in (*self._own(own), *self._below(own))]
        if found or (RULES[finding.rule].is_removal and self._recalculated.intersection(dict(finding.impact))):
            return found
        # No breaking change goes untold for want of a known reader.
        return [Sight(finding.node, tuple(filter(None, [finding.column])), phrases.predicate(finding))]

    def additions(self, finding: Finding) -> Iterator[Sight]:
        if finding.rule not in ADDITIONS:
            return
        places = origins(finding)
        if finding.column:
            # A column that stars hand on has a finding only where it starts.
            places += [own for own in self._new.impact(places) if own.column and self._gained(*own)]
        yield from self._seen(filter(self._is_consumed, places), "is new")

    def readers_of(self, node: str) -> list[str]:
        """The metrics and dashboards that still depend on it."""
        reached = self._new.impact([Place(node, None)])
        seen = self._seen([place for place in reached if place.node.startswith(("metric.", "exposure."))], "")
        return [sight.node for sight in seen]

    def _own(self, finding: Finding) -> Iterator[Sight]:
        is_chart_edit = finding.rule == "settings-changed" and self._is_chart(finding.node)
        predicate = "was edited" if is_chart_edit else phrases.predicate(finding)
        # A finding also stands for the BI fields that went with it, whose own rule may be another.
        places = [Place(key.node, key.column) for key in finding.keys if key.rule == finding.rule]
        return self._seen(filter(self._is_consumed, places), predicate)

    def _below(self, finding: Finding) -> Iterator[Sight]:
        if finding.grade == "build" or finding.rule == "contract-weakened":
            return
        own = set(origins(finding))
        reached = [place for place in finding.impact if place not in own and place.node in self.diff.new.nodes]
        reached = list(filter(self._is_consumed, reached))
        cause = phrases.cause(finding, self._known_as(finding.node))
        broken = set(finding.breaks)
        yield from self._seen([place for place in reached if place in broken], "can no longer be shown", cause)
        reached = [place for place in reached if place not in broken]
        if RULES[finding.rule].is_removal:
            yield from self._below_removal(finding, reached, cause)
            return
        copies = self._copies(own) if finding.rule in ("column-changed", "type-changed") else set()
        yield from self._seen([place for place in reached if place in copies], phrases.predicate(finding))
        verb = "may fail to update" if finding.rule == "broken-reference" else "may show other values"
        yield from self._seen([place for place in reached if place not in copies], verb, cause)

    def _below_removal(self, finding: Finding, reached: Sequence[Place], cause: str) -> Iterator[Sight]:
        lost = [place for place in reached if self._is_lost(place)]
        renamed = [own for own in lost if finding.rule == "column-renamed" and self._gained(own.node, finding.after)]
        yield from self._seen(renamed, phrases.predicate(finding))
        yield from self._seen([place for place in lost if place not in renamed], "is gone")
        tables = {place.node for place in (*origins(finding), *lost)}
        readers = [place for place in reached if self._reads_whole(place.node, tables)]
        yield from self._seen(readers, "may have lost data", cause)
        if finding.rule == "node-removed":
            # A reader that was rewritten has a finding of its own. One that follows a model's latest version has none.
            told = {place.node for place in (*lost, *readers)} | self._recalculated
            others = [own for own in reached if own.node not in told and own.node in self.diff.differences]
            yield from self._seen(others, "may show other values", cause)

    @cached_property
    def _recalculated(self) -> set[str]:
        edits = (own for own in self.diff.breaking if not RULES[own.rule].is_removal)
        return {place.node for own in edits for place in (*origins(own), *own.impact)}

    def _gained(self, node: str, column: str | None) -> bool:
        difference = self.diff.differences.get(node)
        return bool(difference and (column or "").lower() in difference.added)

    def _copies(self, places: Iterable[Place]) -> set[Place]:
        """The columns that only hand these on, so that what is true of these is true of them."""
        found, pending = set(), list(places)
        while pending:
            for edge in self._old.edges_from(pending.pop()):
                place = Place(edge.target, edge.target_column)
                if edge.type in _UNALTERED and place.column and place not in found:
                    found.add(place)
                    pending.append(place)
        return found

    def _seen(self, places: Iterable[Place], predicate: str, cause: str = "") -> Iterator[Sight]:
        """One for each node. A chart is a part of each dashboard that shows it."""
        parts: dict[str, list[str | None]] = defaultdict(list)
        for node, column in places:
            if (definition := self.diff.definition(node)) and (boards := self._boards.get(node)):
                for board in sorted(boards):
                    parts[board].append(definition.title)
            else:
                parts[node].append(None if node.startswith(("metric.", "exposure.")) else column)
        for node, names in parts.items():
            named = [name for name in dict.fromkeys(names) if name]
            # A dashboard is reached as a whole whenever one of its charts is.
            is_whole = None in names and not node.startswith("exposure.")
            yield Sight(node, () if is_whole else self._shortest(node, named), predicate, cause)

    def _shortest(self, node: str, names: list[str]) -> tuple[str, ...]:
        """One field stands for all the timeframes of a date."""
        view = self.diff.definition(node)
        if not (view and view.bi_tool and view.members):
            return tuple("other columns" if name == REMAINDER else name for name in names)
        lines = {member.name: member.line for member in view.members}
        return tuple(group[0] for group in field_groups({name: lines.get(name, 0) for name in names}))

    def _is_consumed(self, place: Place) -> bool:
        definition = self.diff.definition(place.node)
        if not definition or definition.implicit or definition.is_semantic_model:
            return False
        if definition.kind == "cube":
            member = next((own for own in definition.members if own.name == place.column), None)
            is_plumbing = member and (member.is_listed or not member.is_field)
            return not (is_plumbing or (not member and ":" in (place.column or "")))
        nodes = (side.nodes.get(place.node) for side in (self.diff.old, self.diff.new))
        return definition.kind == "exposure" or any(node and node.is_target_at(place.column) for node in nodes)

    def _is_chart(self, node: str) -> bool:
        return node.startswith("exposure.") and self.diff.is_bi(node)

    def _is_lost(self, place: Place) -> bool:
        difference = self.diff.differences.get(place.node)
        return bool(difference and (place.column or "").lower() in difference.removed)

    def _reads_whole(self, node: str, tables: set[str]) -> bool:
        """Whether it is an exposure that names one of the tables, and not the columns that it uses."""
        reads = self.diff.new.definitions[node].reads
        return node.startswith("exposure.") and not self._is_chart(node) and any(own.node in tables for own in reads)

    def _known_as(self, node: str) -> str:
        definition: Definition | None = self.diff.definition(node)
        if not definition:
            return ""
        return phrases.title(definition) if self._is_consumed(Place(node, None)) else phrases.subject_matter(definition)
