"""Everything downstream of a column or table, grouped the way people ask about it."""

from __future__ import annotations

from collections.abc import Iterator

from lineage_gate.explore.references import Subject
from lineage_gate.explore.trace.as_json import Json, subject_json
from lineage_gate.explore.view import LineageView
from lineage_gate.model import Node, Place, last_day, name_of
from lineage_gate.model.wording import counted, some_of
from lineage_gate.project.releases import Releases
from lineage_gate.report import safe_lines
from lineage_gate.report.wording import gaps_line

_GROUPS = ("models", "measures", "dimensions", "metrics", "releases", "consumers")
_NAMED_COLUMNS = 8


def impact_json(view: LineageView, subject: Subject, releases: Releases) -> Json:
    nodes = view.lineage.nodes
    reached = view.steps.graph.impact(subject.places)
    columns: dict[str, list[str | None]] = {}
    for place in reached:
        columns.setdefault(place.node, []).append(place.column)
    groups: dict[str, list[Json]] = {group: [] for group in _GROUPS}
    for node_id, names in columns.items():
        for group, entry in _entries(view, nodes[node_id], names, [*subject.places, *reached]):
            groups[group].append(entry)
    affected = {place.node for place in (*subject.places, *reached)}
    published = {node for node in affected if nodes[node].kind == "metric" or nodes[node].target}
    for release in releases.holding(published):
        groups["releases"].append({"name": release.tag, "holds": sorted(release.nodes), "problem": release.problem})
    owners = {entry["owner"] for group in groups.values() for entry in group if entry.get("owner")}
    gaps = [view.name_of(Place(node, None)) for node in view.with_gaps([*subject.places, *reached])]
    # What a BI file that cannot be read uses is not known.
    gaps += sorted({found.path for found in view.lineage.diagnostics if found.code == "unread-file"})
    return {"root": subject_json(view, subject), **groups, "owners": sorted(owners), "not_fully_analysed": gaps}


def _entries(
    view: LineageView, node: Node, names: list[str | None], changed: list[Place]
) -> Iterator[tuple[str, Json]]:
    entry: Json = {"id": node.id, "name": node.name, "owner": node.about.get("owner")}
    if node.kind == "metric":
        yield "metrics", entry
    elif node.kind == "cube":
        definition = view.lineage.definitions.get(node.id)
        internal = {own.name for own in definition.members if not own.is_field} if definition else set()
        for column in node.columns:
            if column.role != "join" and column.name not in internal and (None in names or column.name in names):
                group = "measures" if column.role == "measure" else "dimensions"
                yield group, entry | {"name": f"{node.name}.{column.name}"}
    elif node.kind == "exposure":
        entry |= {"label": node.about.get("label") or node.name, "tool": view.tool_of(node.id) or None}
        entry |= {key: node.about.get(key) for key in ("type", "url", "last_used")}
        # A user's last query of these columns matters here, not their last query of anything.
        if node.uses:
            last = last_day(node.uses_of(changed))
            entry["last_used"] = last.isoformat() if last else None
        yield "consumers", entry
    else:
        yield "models", entry | {"columns": None if None in names else names, "job": node.about.get("job")}


def impact_text(impact: Json, subject: Subject) -> str:
    groups = {group: impact[group] for group in _GROUPS if impact[group]}
    counts = [
        counted(number, group.removesuffix("s"))
        for group, entries in groups.items()
        if (number := sum(not entry.get("problem") for entry in entries))
    ]
    lines = [
        f"A change to {impact['root'].get('label') or subject.name} reaches {', '.join(counts) or 'nothing else'}."
    ]
    for group, entries in groups.items():
        rows = [(entry["label"] if entry.get("tool") else entry["name"], "; ".join(_facts(entry))) for entry in entries]
        width = min(max(len(name) for name, _ in rows), 48)
        lines += ["", group.capitalize()]
        lines += [f"  {name:<{width}}  {facts}".rstrip() for name, facts in rows]
    if impact["owners"]:
        lines += ["", f"Owners: {', '.join(impact['owners'])}"]
    if gaps := gaps_line(impact["not_fully_analysed"]):
        lines += ["", gaps]
    return safe_lines(lines)


def _facts(entry: Json) -> Iterator[str]:
    if "columns" in entry:
        yield some_of(entry["columns"], _NAMED_COLUMNS) if entry["columns"] else "all columns"
    if entry.get("holds"):
        yield some_of([name_of(node) for node in entry["holds"]], 4)
    wording = {
        "type": "{}",
        "tool": "in {}",
        "job": "written by {}",
        "owner": "owner {}",
        "last_used": "last used {}",
        "url": "{}",
        "problem": "not checked: {}",
    }
    yield from (words.format(entry[key]) for key, words in wording.items() if entry.get(key))
