"""The lineage as the page's script reads it. assets/types.d.ts describes it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from lineage_gate.explore.page.addresses import Addresses, filled
from lineage_gate.explore.page.changes import ChangeMarks
from lineage_gate.explore.references import short_names
from lineage_gate.explore.steps import source_of, target_of
from lineage_gate.explore.trace.as_json import Json
from lineage_gate.explore.view import LineageView
from lineage_gate.model import Column, Diagnostic, Node, Place
from lineage_gate.model.table_names import TableNames
from lineage_gate.model.wording import readable


def lineage_data(view: LineageView, addresses: Addresses, marks: ChangeMarks) -> Json:
    lineage = view.lineage
    problems: dict[str, list[Diagnostic]] = defaultdict(list)
    for diagnostic in lineage.diagnostics:
        problems[diagnostic.node].append(diagnostic)
    kinds: dict[tuple[str, str | None], int] = {}
    edges: list[int] = []
    for edge in lineage.edges:
        if edge.source in lineage.nodes and edge not in marks.needless_edges:
            source, target = addresses.of(source_of(edge)), addresses.of(target_of(edge))
            if source != target:
                edges += (*source, *target, kinds.setdefault((edge.type, marks.edges.get(edge)), len(kinds)))

    def numbered(names: Iterable[tuple[object, str]]) -> list[tuple[object, int]]:
        return [(name, addresses.of_nodes[node]) for name, node in names]

    roots = {failure.check for failure in view.failures if failure.root_cause}
    return {
        "nodes": [_node(view, node, marks, problems[node.id]) for node in lineage.nodes.values()],
        "edgeKinds": list(kinds),
        "edges": edges,
        "shortNames": numbered((name, node.id) for name, node in short_names(lineage)),
        "tableNames": numbered(TableNames.of(lineage).spellings()),
        "checks": [
            {
                "at": addresses.of(check.place),
                "name": check.name,
                "status": check.status,
                "message": check.message,
                "root": check in roots,
            }
            for check in view.checks
        ],
    }


def _node(view: LineageView, node: Node, marks: ChangeMarks, problems: list[Diagnostic]) -> Json:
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
            _column(view, node, own, marks) | filled(problem=in_fields.get(own.name), path=paths.get(own.name))
            for own in node.columns
        ],
    } | filled(
        path=location.path,
        line=location.line,
        target=node.target,
        analysis=node.analysis != "complete" and node.analysis,
        problems=[readable(found.message) for found in problems if not found.member],
        biKind=view.tool_of(node.id) and view.kind_of(node),
        status=view.status(Place(node.id, None)),
        change=marks.of_place(Place(node.id, None)),
    )


def _column(view: LineageView, node: Node, column: Column, marks: ChangeMarks) -> Json:
    place = Place(node.id, column.name)
    old_expression = marks.old_expression(place)
    return {"name": column.name} | filled(
        expression=column.expression and readable(column.expression),
        oldExpression=old_expression and old_expression != column.expression and readable(old_expression),
        type=column.type,
        role=column.role,
        line=view.lineage.locations[node.id].columns.get(column.name),
        status=view.status(place),
        change=marks.of_place(place),
    )
