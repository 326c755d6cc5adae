"""A trace as JSON, in the one shape that the command line and the HTTP API share."""

from __future__ import annotations

from collections import Counter, deque
from typing import Any

from lineage_gate.consumers.clock import timestamp
from lineage_gate.explore.references import Subject, label
from lineage_gate.explore.steps import source_of, target_of
from lineage_gate.explore.trace.walk import LineageTrace
from lineage_gate.explore.view import LineageView
from lineage_gate.model import Place

Json = dict[str, Any]


def trace_json(trace: LineageTrace) -> Json:
    view = trace.view
    places = {place: place_json(view, place) for place in trace.places}
    document: Json = {
        "root": subject_json(view, trace.subject),
        "nodes": list(places.values()),
        "edges": [
            {
                "source": places[source_of(edge)],
                "target": places[target_of(edge)],
                "edge_type": edge.type,
                "transformation": trace.expression(edge),
            }
            for edge in trace.edges
        ],
        "computed_at": timestamp(),
        "depth": max(trace.places.values()),
        "truncated": bool(trace.cut),
    }
    if document["root"]["artifact_type"] in ("metric", "cube_measure"):
        document |= _summary(trace)
    if view.checks:
        document["quality"] = _quality(trace)
    return document


def subject_json(view: LineageView, subject: Subject) -> Json:
    if name := subject.domain:
        return {"artifact_id": f"domain.{name}", "artifact_type": "domain", "artifact_name": name, "column_name": None}
    return place_json(view, subject.places[0])


def place_json(view: LineageView, place: Place) -> Json:
    node = view.lineage.nodes[place.node]
    kind: str = node.kind
    if place.column is not None and kind != "metric":
        column = node.column(place.column)
        kind += f"_{(column and column.role) or 'column'}"
    found = {"artifact_id": node.id, "artifact_type": kind, "artifact_name": node.name, "column_name": place.column}
    return found | {"label": view.name_of(place)} if kind == "exposure" and view.tool_of(node.id) else found


def _summary(trace: LineageTrace) -> Json:
    """A metric's sources, with the shortest path from each, since the number of paths can grow exponentially."""
    upstream = trace.steps.get("upstream", {})
    paths = {place: [label(place)] for place in trace.subject.places}
    queue = deque(paths)
    while queue:
        place = queue.popleft()
        for source in (*map(source_of, upstream.get(place, ())), trace.rows_behind(place)):
            if source in upstream and source not in paths:
                paths[source] = [label(source), *paths[place]]
                queue.append(source)
    ends = [place for place in paths if _is_source(trace, place)]
    by_column = {place.node for place in ends if place.column is not None}
    sources = sorted((place for place in ends if place.column is not None or place.node not in by_column), key=label)
    return {
        "sources": [label(place) for place in sources],
        "path": [" → ".join(paths[place]) for place in sources],
        "edge_summary": dict(sorted(Counter(edge.type for edge in trace.edges).items())),
    }


def _is_source(trace: LineageTrace, place: Place) -> bool:
    if place in trace.subject.places:
        return False
    # A source stays one when an outside job is known to load it.
    return place.node.startswith(("source.", "seed.")) or not trace.view.steps.upstream(place, rows=trace.rows)


def _quality(trace: LineageTrace) -> Json:
    view = trace.view
    return {
        "statuses": [
            place_json(view, place) | {"status": status} for place in trace.places if (status := view.status(place))
        ],
        "failing": [
            place_json(view, check.place)
            | {"test": check.name, "status": check.status, "message": check.message, "root_cause": root_cause}
            for check, root_cause in view.failures_behind(trace.subject.places)
        ],
    }
