"""A trace as a Graphviz or Mermaid diagram, with the columns of each table in one box."""

from __future__ import annotations

from collections.abc import Iterator

from lineage_gate.explore.steps import source_of, target_of
from lineage_gate.explore.trace.walk import LineageTrace
from lineage_gate.model import ROW_TYPES, Node, Place
from lineage_gate.report import mermaid_label, safe_line
from lineage_gate.report.wording import shortened

_FILLS = {"source": "#d5f0ea", "seed": "#d5f0ea", "cube": "#e9e0fb", "metric": "#fdebc8", "exposure": "#fbdde8"}
_MODEL_FILL = "#dce7fd"
_LABEL_LIMIT = 200


def _boxes(trace: LineageTrace) -> Iterator[tuple[Node, str | None, dict[Place, str]]]:
    """Each node with the title of its frame and the labels of its places. A node drawn as one shape has no frame."""
    by_node: dict[str, list[Place]] = {}
    for place in trace.places:
        by_node.setdefault(place.node, []).append(place)
    for node_id, places in by_node.items():
        node = trace.view.lineage.nodes[node_id]
        # A cube or metric often has the name of the model under it.
        title = trace.view.name_of(Place(node_id, None))
        title = f"{trace.view.kind_of(node)} {title}" if node.kind in ("cube", "metric", "exposure") else title
        if node.kind == "metric" or places == [Place(node_id, None)]:
            yield node, None, dict.fromkeys(places, title)
        else:
            yield node, title, {place: place.column or "(all rows)" for place in places}


def _quoted(text: str) -> str:
    """The text as a Graphviz label. Graphviz reads backslash sequences and HTML entities even inside quotes."""
    escaped = safe_line(shortened(text, _LABEL_LIMIT)).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return f'"{escaped}"'


def trace_dot(trace: LineageTrace) -> str:
    ids = {place: f"n{index}" for index, place in enumerate(trace.places)}
    lines = [
        "digraph lineage {",
        '  graph [rankdir=LR, fontname="Helvetica", fontsize=11, style=rounded, color="#b6bdca"];',
        '  node [shape=box, style="rounded,filled", fontname="Helvetica", fontsize=11, color="#8b94a7"];',
        '  edge [fontname="Helvetica", fontsize=9, color="#5b6577"];',
    ]
    for index, (node, title, labels) in enumerate(_boxes(trace)):
        fill = f'fillcolor="{_FILLS.get(node.kind, _MODEL_FILL)}"'
        inner = [
            f"  {ids[place]} [label={_quoted(text)}, {fill}{', penwidth=2.5' * (place in trace.subject.places)}];"
            for place, text in labels.items()
        ]
        opening = [f"  subgraph cluster_{index} {{", f"    label={_quoted(title or '')};"]
        lines += inner if title is None else [*opening, *(f"  {line}" for line in inner), "  }"]
    for edge in trace.edges:
        dashes = ", style=dashed" if edge.type in ROW_TYPES else ""
        tooltip = f", tooltip={_quoted(expression)}" if (expression := trace.expression(edge)) else ""
        lines.append(f"  {ids[source_of(edge)]} -> {ids[target_of(edge)]} [label={edge.type}{dashes}{tooltip}];")
    return "\n".join([*lines, "}\n"])


def trace_mermaid(trace: LineageTrace) -> str:
    ids = {place: f"n{index}" for index, place in enumerate(trace.places)}
    lines = ["flowchart LR"]
    for index, (_, title, labels) in enumerate(_boxes(trace)):
        inner = [f'  {ids[place]}["{mermaid_label(text)}"]' for place, text in labels.items()]
        opening = f'  subgraph t{index}["{mermaid_label(title or "")}"]'
        lines += inner if title is None else [opening, *(f"  {line}" for line in inner), "  end"]
    for edge in trace.edges:
        arrow = "-.->" if edge.type in ROW_TYPES else "-->"
        lines.append(f'  {ids[source_of(edge)]} {arrow}|"{mermaid_label(edge.type)}"| {ids[target_of(edge)]}')
    lines += [f"  style {ids[place]} stroke-width:3px" for place in trace.subject.places if place in ids]
    return "\n".join(lines) + "\n"
