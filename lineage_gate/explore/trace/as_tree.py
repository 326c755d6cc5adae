"""A trace as a tree for the terminal."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from lineage_gate.explore.references import label
from lineage_gate.explore.steps import Way
from lineage_gate.explore.trace.walk import LineageTrace, far_end
from lineage_gate.explore.view import LineageView
from lineage_gate.model import ROW_TYPES, Edge, Place
from lineage_gate.model.wording import readable
from lineage_gate.report import safe_lines
from lineage_gate.report.wording import gaps_line, shortened

_EXPRESSION_LIMIT = 100
_UNCHANGED = ("direct", "renamed", "joined")
_STATUS_WORDS = {"fail": "tests fail", "warn": "tests warn", "pass": "tests pass"}


class _TreeItem(NamedTuple):
    place: Place
    edges: list[Edge]
    """Empty for the step from a column to its table's rows."""


def trace_tree(trace: LineageTrace) -> str:
    view, subject = trace.view, trace.subject
    lines = [subject.name if subject.domain else _heading(view, subject.places[0])]
    for way in trace.steps:
        shown: set[Place] = set()
        branches = [_TreeItem(place, []) for place in subject.places if place in trace.places]
        if not subject.domain:
            shown.add(subject.places[0])
            branches = _branches(trace, way, subject.places[0])
        lines += ["", way.capitalize(), *(list(_tree(trace, way, branches, shown)) or ["  nothing"])]
    if failures := view.failures_behind(subject.places):
        lines += ["", "Failing tests"]
        for check, root_cause in failures:
            verb = "warns" if check.status == "warn" else "fails"
            detail = f" ({shortened(check.message, 2 * _EXPRESSION_LIMIT)})" if check.message else ""
            lead = "likely root cause" if root_cause else "further down"
            lines.append(f"  {lead}: {check.name} {verb} on {label(check.place)}{detail}")
    if notes := list(_notes(trace)):
        lines += ["", *notes]
    return safe_lines(lines)


def _heading(view: LineageView, place: Place) -> str:
    node, location = view.lineage.nodes[place.node], view.lineage.locations[place.node]
    column = node.column(place.column) if place.column else None
    path, line = location.path, location.columns.get(place.column or "", location.line)
    if place.column and view.tool_of(node.id):
        path, line = view.lineage.definitions[node.id].place_of(place.column)
    expression = f" = {_one_line(column.expression)}" if column and column.expression else ""
    facts = [
        view.kind_of(node, place.column),
        *([f"{path}:{line}"] if path else []),
        *_status(view, place),
    ]
    return f"{view.name_of(place)}{expression}  ({', '.join(facts)})"


def _branches(trace: LineageTrace, way: Way, place: Place) -> list[_TreeItem]:
    grouped: dict[Place, list[Edge]] = {}
    for edge in trace.steps[way][place]:
        grouped.setdefault(far_end(edge, way), []).append(edge)
    if way == "upstream" and (table := trace.rows_behind(place)) and table in trace.steps[way]:
        grouped.setdefault(table, [])
    return [_TreeItem(*pair) for pair in grouped.items()]


def _tree(trace: LineageTrace, way: Way, top: list[_TreeItem], shown: set[Place]) -> Iterator[str]:
    stack = [("", branch, branch is top[-1]) for branch in reversed(top)]
    while stack:
        indent, branch, is_last = stack.pop()
        below = _branches(trace, way, branch.place)
        ending = " (see above)" if below and branch.place in shown else " …" if (way, branch.place) in trace.cut else ""
        yield f"{indent}{'└─' if is_last else '├─'} {_describe(trace, branch)}{ending}"
        if branch.place not in shown:
            shown.add(branch.place)
            stack += [(indent + ("   " if is_last else "│  "), one, one is below[-1]) for one in reversed(below)]


def _describe(trace: LineageTrace, branch: _TreeItem) -> str:
    node = trace.view.lineage.nodes[branch.place.node]
    name = trace.view.name_of(branch.place)
    if node.kind in ("metric", "exposure", "cube"):
        name = f"{trace.view.kind_of(node, branch.place.column)} {name}"
    facts = [f"written by {job}"] if (job := node.about.get("job")) else []
    if node.kind == "exposure":
        facts += [f"{key.replace('_', ' ')} {node.about[key]}" for key in ("owner", "last_used") if key in node.about]
    facts += _status(trace.view, branch.place)
    tail = f"  ({', '.join(facts)})" if facts else ""
    if not branch.edges:
        return (name if branch.place in trace.subject.places else f"the rows of {name}") + tail
    if branch.edges[0].target.startswith("exposure."):
        return f"{name}  [read]{tail}"
    types = ", ".join(dict.fromkeys(edge.type for edge in branch.edges))
    computed = [edge for edge in branch.edges if edge.type not in (*_UNCHANGED, *ROW_TYPES)]
    expression = trace.expression(computed[0]) if computed else None
    return f"{name}  [{types}{f': {_one_line(expression)}' if expression else ''}]{tail}"


def _status(view: LineageView, place: Place) -> list[str]:
    return [_STATUS_WORDS[status]] if (status := view.status(place)) else []


def _one_line(expression: str) -> str:
    return shortened(" ".join(readable(expression).split()), _EXPRESSION_LIMIT)


def _notes(trace: LineageTrace) -> Iterator[str]:
    view = trace.view
    if trace.cut:
        yield "The trace goes on at each `…`; raise --depth to see more."
    tables = {Place(place.node, None) for place in trace.steps.get("upstream", ()) if place.column is not None}
    hidden = (edge for table in tables if not table.node.startswith("metric.") for edge in view.steps.edges_into(table))
    if not trace.rows and any(edge.source_column for edge in hidden):
        yield "Filters, joins or grouping decide the rows on the way; --rows shows their columns."
    if gaps := gaps_line(sorted({view.name_of(Place(node, None)) for node in view.with_gaps(trace.places)})):
        yield gaps
