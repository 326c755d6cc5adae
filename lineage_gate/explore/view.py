"""A lineage with what is added when it is read: outside jobs, usage and test results."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from lineage_gate.consumers.additions import with_consumers
from lineage_gate.consumers.jobs import with_events
from lineage_gate.consumers.openlineage import Event
from lineage_gate.consumers.quality import Check, asserted_checks
from lineage_gate.explore.references import References, label
from lineage_gate.explore.steps import Steps
from lineage_gate.model import Lineage, Node, Place

_WORST_FIRST = ("fail", "warn", "pass")


class FailingCheck(NamedTuple):
    check: Check
    root_cause: bool
    """Whether no test that is as bad lies upstream of it. A warning yields to a failure downstream too."""


class Overlays(NamedTuple):
    """What the files from outside the repository add to a lineage."""

    events: Sequence[Event] = ()
    namespace: str | None = None
    users: Sequence[Node] = ()
    checks: Sequence[Check] = ()


class LineageView:
    def __init__(self, lineage: Lineage, overlays: Overlays | None = None) -> None:
        events, namespace, users, checks = overlays or Overlays()
        self.lineage = with_consumers(with_events(lineage, events, namespace), users)
        self.steps = Steps(self.lineage)
        checks = (*checks, *asserted_checks(lineage, events, namespace))
        self.checks = [self._placed(check) for check in checks if check.place.node in self.lineage.nodes]

    def _placed(self, check: Check) -> Check:
        """The test with its place in the lineage. A test of a column that is not listed counts for the table."""
        column = self.lineage.nodes[check.place.node].column(check.place.column or "")
        return check._replace(place=Place(check.place.node, column.name if column else None))

    def tool_of(self, node: str) -> str:
        """The BI tool that defines the node, if any."""
        return self.lineage.definitions[node].bi_tool if node in self.lineage.definitions else ""

    def name_of(self, place: Place) -> str:
        """What people call the place. For a chart or dashboard that is its title."""
        is_titled = self.tool_of(place.node) and not place.column
        return self.lineage.definitions[place.node].title if is_titled else label(place)

    def kind_of(self, node: Node, column: str | None = None) -> str:
        """Such as `model`, `cube`, `Looker field` or `Looker dashboard`."""
        if not (tool := self.tool_of(node.id)):
            return node.kind
        return f"{tool} {'field' if column else self.lineage.definitions[node.id].noun}"

    def with_gaps(self, places: Iterable[Place]) -> list[str]:
        """The places' nodes that are not fully analysed. A gap in another field of a BI view does not count."""
        wanted = set(places)
        nodes = {place.node for place in wanted if self.lineage.nodes[place.node].analysis != "complete"}
        gaps = (gap for gap in self.lineage.diagnostics if gap.node in nodes)
        telling = {gap.node for gap in gaps if not gap.member or (gap.node, gap.member) in wanted}
        return sorted(node for node in nodes if node in telling or not self.tool_of(node))

    @cached_property
    def references(self) -> References:
        return References(self.lineage)

    @cached_property
    def _statuses(self) -> dict[Place, str]:
        found: dict[Place, set[str]] = defaultdict(set)
        for check in self.checks:
            found[check.place].add(check.status)
            found[Place(check.place.node, None)].add(check.status)
        return {place: min(statuses, key=_WORST_FIRST.index) for place, statuses in found.items()}

    def status(self, place: Place) -> str | None:
        """The worst result of a column's tests, or of all tests of a table. None when it has no test."""
        return self._statuses.get(place)

    @cached_property
    def failures(self) -> list[FailingCheck]:
        """Every test that fails or warns, the likely root causes first."""
        failing = [check for check in self.checks if check.status != "pass"]
        places = {check.place for check in failing}
        behind = {place: self.steps.everything_behind([place]) & places for place in places}
        # Tests of one table, or of tables in a cycle, do not explain each other.
        before = {
            place: {other for other in behind[place] if other.node != place.node and place not in behind[other]}
            for place in places
        }
        failed = {check.place for check in failing if check.status == "fail"}
        before_failed = {other for place in failed for other in before[place]}

        def is_root_cause(check: Check) -> bool:
            if check.status == "fail":
                return before[check.place].isdisjoint(failed)
            return not before[check.place] and check.place not in before_failed

        failures = [FailingCheck(check, is_root_cause(check)) for check in failing]
        return sorted(failures, key=lambda one: (not one.root_cause, one.check.status, one.check.name))

    def failures_behind(self, places: Iterable[Place]) -> list[FailingCheck]:
        if not self.failures:
            return []
        behind = self.steps.everything_behind(places)
        return [failure for failure in self.failures if failure.check.place in behind]
