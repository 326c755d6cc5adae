"""What a diff finds, and what a policy makes of it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from lineage_gate.model.consequences.example import ExampleRows
from lineage_gate.model.consequences.tables import Consent, FalseChange, Refresh, TableDifference
from lineage_gate.model.definition import Definition, Member, Place
from lineage_gate.model.lineage import Edge, Lineage, name_of
from lineage_gate.model.wording import counted

Severity = Literal["breaking", "non-breaking"]
FailOn = Literal["breaking", "any", "none"]
Policy = Literal["strict", "team"]
Grade = Literal["structure", "unknown", "build", "grain", "fewer-rows", "more-rows", "nulls-filled", "values"]
"""What kind of change a finding is in its own node. The first that holds counts."""
_GRAVEST: tuple[Grade, ...] = ("structure", "unknown", "grain")


def shared_grade(grades: Collection[Grade | None]) -> Grade | None:
    """A grade that is true of several changes together. `build` and the proven ones must hold for each."""
    if len(set(grades)) == 1:
        return next(iter(grades))
    return next((grade for grade in _GRAVEST if grade in grades), "values")


class EdgeChange(NamedTuple):
    edge: Edge
    change: Literal["added", "removed", "changed"]


class FindingKey(NamedTuple):
    """What a waiver's entry names."""

    rule: str
    node: str
    column: str | None
    digest: str


@dataclass(frozen=True, slots=True)
class Finding:
    """One change, reported where it was made. What it only affects is in `impact`."""

    rule: str
    severity: Severity
    node: str
    column: str | None
    message: str
    path: str
    line: int
    edges: tuple[EdgeChange, ...] = ()
    impact: tuple[Place, ...] = ()
    before: str | None = None
    after: str | None = None
    """The smallest part of the SQL that differs, on each side."""
    notes: tuple[str, ...] = ()
    """Further sentences: a key that was assumed, a test that would settle the matter."""
    digest: str = ""
    """Identifies this one change, whatever its wording and line. Waivers match on it."""
    accepted: str | None = None
    """The reason given by the waiver that covers it, or who approved it."""
    parts: tuple[FindingKey, ...] = ()
    """For a finding that reports several changes as one, the key of each."""
    grade: Grade | None = None
    """None for a finding that cannot be breaking."""
    owners: tuple[str, ...] = ()
    """The names of those who own its node or something that it reaches."""
    because: str | None = field(default=None, compare=False)
    """Why it fails the check. None if it does not, or if no policy was applied."""
    outdated: str | None = None
    """The path of a waiver that was written for an earlier state of this change, and covers it no more."""
    origin: str = ""
    """The macro or var whose edit caused it in nodes that were not edited, such as `macro to_cents`."""
    effects: tuple[Finding, ...] = field(default=(), compare=False, repr=False)
    """With an origin, each change as it is in its own node."""
    breaks: tuple[Place, ...] = ()
    """The BI fields, charts and dashboards that can no longer run. Those that name what is missing come first."""
    example: ExampleRows | None = field(default=None, compare=False)
    """Only where examples were asked for, and one was found."""
    reaches: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """For an edit that belongs to no node: the nodes that it may change, as in `FilePart`."""

    @property
    def heading(self) -> str:
        """Its message, less the example that a list of its effects makes needless."""
        nodes = counted(len({own.node for own in self.effects}), self.node.partition(".")[0])
        changes = counted(len(self.effects), "change")
        return f"the edit to {self.origin} makes {changes} in {nodes}" if self.origin else self.message

    @property
    def changes(self) -> tuple[Finding, ...]:
        """Each change as it is in its own node: its effects if it has an origin, else itself."""
        return self.effects or (self,)

    @property
    def blocks(self) -> bool:
        return self.because is not None and self.accepted is None

    @property
    def key(self) -> FindingKey:
        return FindingKey(self.rule, self.node, self.column, self.digest)

    @property
    def keys(self) -> tuple[FindingKey, ...]:
        """The entries that `accept` writes for it. They do not depend on which changes are reported together."""
        return self.parts or (self.key,)

    def to_dict(self) -> dict[str, Any]:
        return {
            "rule": self.rule,
            "severity": self.severity,
            "node": self.node,
            "column": self.column,
            "message": self.message,
            "path": self.path,
            "line": self.line,
            "edges": [change.edge._asdict() | {"change": change.change} for change in self.edges],
            "impact": [place._asdict() for place in self.impact],
            "breaks": [place._asdict() for place in self.breaks],
            "before": self.before,
            "after": self.after,
            "notes": list(self.notes),
            "digest": self.digest,
            "accepted": self.accepted,
            "outdated": self.outdated,
            "grade": self.grade,
            "blocks": self.blocks,
            "because": self.because if self.blocks else None,
            "owners": list(self.owners),
            "example": self.example and self.example.to_dict(),
        }


class Sides(NamedTuple):
    old: Lineage
    new: Lineage


@dataclass(frozen=True, slots=True)
class LineageDiff:
    """The findings between two lineages, breaking ones first."""

    findings: tuple[Finding, ...]
    old: Lineage = field(repr=False, compare=False)
    new: Lineage = field(repr=False, compare=False)
    proven: tuple[str, ...] = ()
    """The targets downstream of a refactor across models whose rows and columns are proven unchanged."""
    aligned: tuple[Lineage, Lineage] | None = field(default=None, kw_only=True, repr=False, compare=False)
    """The two sides as they were compared: they differ only by edits, and not by generator, packages or config."""
    differences: Mapping[str, TableDifference] = field(default_factory=dict, repr=False, compare=False)
    """By id, each node of both sides in which anything may differ."""
    refreshes: tuple[Refresh, ...] = field(default=(), compare=False)
    """The nodes that need a full refresh, parents first."""
    false_changes: tuple[FalseChange, ...] = field(default=(), compare=False)
    """The snapshots whose next run records a change that the data did not have. They must never be refreshed."""
    consents: tuple[Consent, ...] = field(default=(), compare=False, kw_only=True)
    refresh_selectors: tuple[str, ...] = field(default=(), compare=False)
    """The tool's selectors for the refreshes that its flag makes, and for the changed nodes that those read."""
    refresh_command: str = field(default="", compare=False)
    """The shell line that builds those, in the project's folder."""
    refresh_warnings: tuple[str, ...] = field(default=(), compare=False, kw_only=True)
    """What else that line may lose."""
    slices: tuple[Lineage, Lineage] | None = field(default=None, kw_only=True, repr=False, compare=False)
    """Set if only the nodes near the edit were analysed. `old`, `new` and `aligned` are then made on first use."""

    @property
    def near(self) -> Sides:
        """The two sides, or as much of them as holds all that the findings are in and reach."""
        return Sides(*(self.slices or (self.old, self.new)))

    @property
    def breaking(self) -> tuple[Finding, ...]:
        """The breaking findings that no waiver covers."""
        return tuple(f for f in self.findings if f.severity == "breaking" and f.accepted is None)

    def definition(self, node: str) -> Definition | None:
        """The node as the new side has it, or else the old one."""
        return self.near_definition(node) or self.new.definitions.get(node) or self.old.definitions.get(node)

    def near_definition(self, node: str) -> Definition | None:
        """As `definition`, but it starts no analysis. None for a node outside the slices."""
        old, new = self.near
        return new.definitions.get(node) or old.definitions.get(node)

    def is_bi(self, node: str) -> bool:
        return bool((definition := self._if_it_may_be_bi(node)) and definition.bi_tool)

    def name_of(self, node: str, column: str | None = None) -> str:
        """What people call the place. For a chart or dashboard that is its title."""
        definition = self._if_it_may_be_bi(node)
        return definition.title if definition and definition.bi_tool and not column else name_of(node, column)

    def _if_it_may_be_bi(self, node: str) -> Definition | None:
        return (self.definition if node.startswith(("cube.", "exposure.")) else self.near_definition)(node)

    def _members(self, node: str) -> Iterable[Member]:
        """Those of either side."""
        views = [side.definitions[node] for side in self.near if node in side.definitions]
        return {member.name: member for view in views for member in view.members}.values()

    def _in_bi_tools(self, finding: Finding) -> dict[str, Any]:
        """The fields and the titles of what the finding is in or reaches."""
        places = dict.fromkeys([Place(finding.node, finding.column), *finding.impact])
        nodes = [own for node in dict(places.keys()) if (own := self.near_definition(node)) and own.bi_tool]
        fields = [
            name_of(view.id, member.name)
            for view in nodes
            for member in self._members(view.id)
            if (view.id, member.name) in places or ((view.id, None) in places and not member.is_listed)
            if member.is_field
        ]
        charts = [own for own in nodes if own.kind == "exposure"]
        titles = [{"id": own.id, "label": own.title, "type": own.noun, "tool": own.bi_tool} for own in charts]
        return {"fields": fields, "charts": titles}

    def to_dict(self) -> dict[str, Any]:
        return {
            "findings": [finding.to_dict() | self._in_bi_tools(finding) for finding in self.findings],
            "summary": {
                "total": len(self.findings),
                "breaking": len(self.breaking),
                "blocking": sum(f.blocks for f in self.findings),
                "non_breaking": sum(f.severity != "breaking" and f.accepted is None for f in self.findings),
                "accepted": sum(f.accepted is not None for f in self.findings),
                "proven": list(self.proven),
            },
            "full_refresh": [own._asdict() | {"instead": own.instead or None} for own in self.refreshes],
            "false_changes": [own._asdict() for own in self.false_changes],
            "refresh_command": self.refresh_command or None,
        }


@dataclass(frozen=True, slots=True)
class Verdict:
    """A diff under a policy. With no `fail_on` there is no policy, as for the `diff` command."""

    diff: LineageDiff
    fail_on: FailOn | None
    policy: Policy = "strict"
    handles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The config's `owners`: the logins and teams that speak for each owner's name."""
    protect: tuple[str, ...] = ()

    def handles_of(self, owner: str) -> list[str]:
        """Letter case does not count in an owner's name."""
        found = (handle for name, own in self.handles.items() if name.lower() == owner.lower() for handle in own)
        return list(dict.fromkeys(found))

    def fails(self, finding: Finding) -> bool:
        if finding.accepted is not None:
            return False
        is_blocking = finding.severity == "breaking" and (self.policy == "strict" or finding.blocks)
        return self.fail_on == "any" or (self.fail_on == "breaking" and is_blocking)

    @property
    def failed(self) -> bool:
        return any(self.fails(finding) for finding in self.diff.findings)
