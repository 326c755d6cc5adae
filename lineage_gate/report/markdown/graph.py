"""A small Mermaid graph of the way from the changed nodes to what they reach."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from lineage_gate.model import Finding, LineageDiff, Place
from lineage_gate.model.wording import counted
from lineage_gate.report.escape import mermaid_label
from lineage_gate.report.markdown.inline import fenced
from lineage_gate.report.reach import reached_by, together
from lineage_gate.report.wording import shortened

_CAUSES = 6
_CONSUMERS = 6
_NODES = 16
_ARROWS = 24
_COLUMNS = 3
_NAME_WIDTH = 48


def graph_of(findings: Sequence[Finding], diff: LineageDiff) -> str:
    """The Mermaid block, or empty text. If no finding reaches anything, it shows the columns that they read."""
    spreading = [finding for finding in findings if finding.impact]
    columns = _affected_columns(spreading) or _columns_with_inputs(findings)
    children = _children(columns, diff)
    # An edit to a macro is one finding, and starts in every model that calls it.
    starts = sorted(columns.keys() - {child for nodes in children.values() for child in nodes})
    causes = list(dict.fromkeys([*(finding.node for finding in spreading), *starts]))[:_CAUSES]
    changed = {*(starts if spreading else ()), *(finding.node for finding in findings)}
    came_from = _search(causes, children)
    ranked = [one.node for one in reached_by(together(spreading), diff) if one.node in came_from] if spreading else []
    chosen = _choose(causes, came_from, ranked)
    if not (arrows := list(_arrows(chosen, came_from, children))):
        return ""
    lines = ["flowchart LR", *(f"  {short}{_box(node, columns[node], diff)}" for node, short in chosen.items())]
    lines += [f"  {arrow}" for arrow in list(dict.fromkeys(arrows))[:_ARROWS]]
    lines.append("  classDef changed stroke:#cf222e,stroke-width:3px")
    lines.append(f"  class {','.join(short for node, short in chosen.items() if node in changed)} changed")
    caption = "A red border marks a change."
    if left_out := len(columns) - len(chosen):
        caption += f" The graph leaves out {counted(left_out, 'affected node' if spreading else 'node')}."
    if any("-.->" in arrow for arrow in arrows):
        caption += " A dotted arrow passes through some of them."
    return f"{fenced('mermaid', lines)}\n\n<sub>{caption}</sub>"


def _affected_columns(findings: Sequence[Finding]) -> dict[str, set[str | None]]:
    columns: dict[str, set[str | None]] = defaultdict(set)
    for finding in findings:
        for node, column in (Place(finding.node, finding.column), *finding.impact):
            columns[node].add(column)
    return dict(columns)


def _columns_with_inputs(findings: Sequence[Finding]) -> dict[str, set[str | None]]:
    columns = _affected_columns(findings)
    for edge, _ in (change for finding in findings for change in finding.edges):
        if edge.source_column is not None:
            columns.setdefault(edge.source, set()).add(edge.source_column)
    return columns


def _children(columns: Mapping[str, set[str | None]], diff: LineageDiff) -> dict[str, list[str]]:
    """The links between affected nodes that carry a change. A removal's links are on the old side only."""
    children: dict[str, set[str]] = defaultdict(set)
    for edge in (*diff.near.old.edges, *diff.near.new.edges):
        linked = edge.source != edge.target and edge.source in columns and edge.target in columns
        if linked and not columns[edge.source].isdisjoint((None, "*", edge.source_column)):
            children[edge.source].add(edge.target)
    return {node: sorted(targets) for node, targets in children.items()}


def _search(causes: Sequence[str], children: Mapping[str, list[str]]) -> dict[str, str | None]:
    """Every node below the causes, nearest first, with the node before it on a shortest way there."""
    came_from: dict[str, str | None] = dict.fromkeys(causes)
    queue = list(causes)
    for node in queue:
        for child in children.get(node, ()):
            if child not in came_from:
                came_from[child] = node
                queue.append(child)
    return came_from


def _ancestors(node: str, came_from: Mapping[str, str | None]) -> Iterator[str]:
    while (parent := came_from[node]) is not None:
        yield (node := parent)


def _choose(causes: Sequence[str], came_from: Mapping[str, str | None], ranked: Sequence[str]) -> dict[str, str]:
    """Generated ids for the causes, the metrics and exposures, the ways to those, and then whatever is nearest."""
    kinds = [[node for node in ranked if node.startswith(kind)] for kind in ("metric.", "exposure.")]
    consumers = [node for nodes in kinds for node in nodes[: _CONSUMERS // 2]]
    ways = [step for node in consumers for step in reversed(list(_ancestors(node, came_from)))]
    wanted = set(list(dict.fromkeys([*causes, *consumers, *ways, *kinds[0], *kinds[1], *came_from]))[:_NODES])
    return {node: f"n{number}" for number, node in enumerate(node for node in came_from if node in wanted)}


def _arrows(
    chosen: Mapping[str, str], came_from: Mapping[str, str | None], children: Mapping[str, list[str]]
) -> Iterator[str]:
    """The arrows, starting with one into each node, so that cutting the list short leaves no node unconnected."""
    for node, short in chosen.items():
        if nearest := next((ancestor for ancestor in _ancestors(node, came_from) if ancestor in chosen), None):
            yield f"{chosen[nearest]} {'-->' if nearest == came_from[node] else '-.->'} {short}"
    for node, short in chosen.items():
        yield from (f"{short} --> {chosen[child]}" for child in children.get(node, ()) if child in chosen)


def _box(node: str, columns: set[str | None], diff: LineageDiff) -> str:
    kind = node.partition(".")[0]
    name = _label(diff.name_of(node))
    if kind in ("metric", "exposure"):
        if (content := diff.near_definition(node)) and content.bi_tool:
            kind = _label(content.noun)
        return f'(["{kind}<br/><b>{name}</b>"])'
    names = ["every column"] if None in columns else sorted(filter(None, columns))
    if len(names) > _COLUMNS:
        names[_COLUMNS - 1 :] = [f"and {len(names) - _COLUMNS + 1} more"]
    title = f"<b>{name}</b>" if kind == "model" else f"{kind} <b>{name}</b>"
    return f'["{"<br/>".join([title, *map(_label, names)])}"]'


def _label(name: str) -> str:
    return mermaid_label(shortened(name, _NAME_WIDTH))
