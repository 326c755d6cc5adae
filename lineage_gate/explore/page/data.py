"""What the page's script reads. assets/types.d.ts describes it."""

from __future__ import annotations

from collections import defaultdict

from lineage_gate.explore.steps import source_of, target_of
from lineage_gate.explore.trace.as_json import Json
from lineage_gate.explore.view import LineageView
from lineage_gate.model import Column, Diagnostic, Edge, Finding, Lineage, LineageDiff, Node, Place
from lineage_gate.model.wording import readable
from lineage_gate.report.bi import hits
from lineage_gate.report.wording import width


def page_data(view: LineageView, diff: LineageDiff | None) -> Json:
    lineage = view.lineage
    changes = _Changes(diff)
    problems: dict[str, list[Diagnostic]] = defaultdict(list)
    for diagnostic in lineage.diagnostics:
        problems[diagnostic.node].append(diagnostic)
    numbers = {node: index for index, node in enumerate(lineage.nodes)}
    # A metric is drawn as one thing, so its only column stands for the node.
    columns = {
        Place(node.id, column.name): index
        for node in lineage.nodes.values()
        for index, column in enumerate(node.columns)
        if node.kind != "metric"
    }

    def spot(node: str, column: str | None) -> tuple[int, int]:
        return numbers[node], columns.get(Place(node, column), -1)

    kinds: dict[tuple[str, str | None], int] = {}
    edges: list[int] = []
    for edge in lineage.edges:
        if edge.source in numbers and spot(*source_of(edge)) != spot(*target_of(edge)):
            kind = kinds.setdefault((edge.type, changes.edges.get(edge)), len(kinds))
            edges += (*spot(edge.source, edge.source_column), *spot(edge.target, edge.target_column), kind)
    roots = {failure.check for failure in view.failures if failure.root_cause}
    return {
        "nodes": [_node(view, node, changes, problems[node.id]) for node in lineage.nodes.values()],
        "edgeKinds": list(kinds),
        "edges": edges,
        "checks": [
            {
                "at": spot(*check.place),
                "name": check.name,
                "status": check.status,
                "message": check.message,
                "root": check in roots,
            }
            for check in view.checks
        ],
        "findings": diff
        and [
            _finding(one, diff) | {"at": spot(one.node, one.column) if one.node in numbers else None}
            for one in sorted(diff.findings, key=lambda one: (one.severity == "breaking", width(one)), reverse=True)
        ],
    }


def _filled(**values: object) -> Json:
    return {key: value for key, value in values.items() if value}


def _node(view: LineageView, node: Node, changes: _Changes, problems: list[Diagnostic]) -> Json:
    location = view.lineage.locations[node.id]
    in_fields = {found.member: readable(found.message) for found in problems if found.member}
    definition = view.lineage.definitions.get(node.id)
    paths = {member.name: member.path for member in definition.members} if definition else {}
    return {
        "id": node.id,
        "kind": node.kind,
        "name": node.name,
        "about": dict(node.about),
        "columns": [
            _column(view, node, own, changes) | _filled(problem=in_fields.get(own.name), path=paths.get(own.name))
            for own in node.columns
        ],
    } | _filled(
        path=location.path,
        line=location.line,
        target=node.target,
        analysis=node.analysis != "complete" and node.analysis,
        problems=[readable(found.message) for found in problems if not found.member],
        biKind=view.tool_of(node.id) and view.kind_of(node),
        status=view.status(Place(node.id, None)),
        change=changes.of_place(Place(node.id, None)),
    )


def _column(view: LineageView, node: Node, column: Column, changes: _Changes) -> Json:
    place = Place(node.id, column.name)
    return {"name": column.name} | _filled(
        expression=column.expression and readable(column.expression),
        type=column.type,
        role=column.role,
        line=view.lineage.locations[node.id].columns.get(column.name),
        status=view.status(place),
        change=changes.of_place(place),
    )


def _finding(finding: Finding, diff: LineageDiff) -> Json:
    return {"rule": finding.rule, "severity": finding.severity, "message": finding.message} | _filled(
        path=finding.path,
        line=finding.line,
        before=finding.before,
        after=finding.after,
        notes=finding.notes,
        hits=[hit.line() for hit in hits(finding, diff)],
        grade=finding.severity == "breaking" and finding.grade,
    )


class _Changes:
    """How a diff colours each thing: added, removed, breaking, changed, or affected by a change upstream."""

    def __init__(self, diff: LineageDiff | None) -> None:
        self._places: dict[Place, str] = {}
        self.edges: dict[Edge, str] = {}
        self._wholly_affected: set[str] = set()
        if diff is None:
            return
        # Each mark overwrites the weaker ones before it.
        for finding in diff.findings:
            for place in finding.impact:
                self._mark(place, "affected")
            self._wholly_affected |= {place.node for place in finding.impact if place.column is None}
        for finding in sorted(diff.findings, key=lambda finding: finding.severity == "breaking"):
            self._mark(Place(finding.node, finding.column), "breaking" if finding.severity == "breaking" else "changed")
            self.edges.update(dict(finding.edges))
        self._mark_unmatched(diff.new, diff.old, "added")
        self._mark_unmatched(diff.old, diff.new, "removed")
        outside = {
            node for node, location in diff.old.locations.items() if node not in diff.new.nodes and not location.path
        }
        self.edges = {edge: change for edge, change in self.edges.items() if edge.target not in outside}

    def _mark_unmatched(self, side: Lineage, other: Lineage, change: str) -> None:
        """Marks the edges, columns and nodes that `side` has and `other` lacks."""
        self.edges.update(dict.fromkeys(set(side.edges) - set(other.edges), change))
        for node in side.nodes.values():
            twin = other.nodes.get(node.id)
            kept = {column.name for column in twin.columns} if twin else set()
            for column in node.columns:
                if column.name not in kept and not (twin and column.inferred):
                    self._places[Place(node.id, column.name)] = change
            # A consumer from a query log has no path. It exists on the old side only, which is no removal.
            if twin is None and side.locations[node.id].path:
                self._places[Place(node.id, None)] = change

    def _mark(self, place: Place, change: str) -> None:
        self._places[place] = self._places[Place(place.node, None)] = change

    def of_place(self, place: Place) -> str | None:
        return self._places.get(place) or ("affected" if place.node in self._wholly_affected else None)
