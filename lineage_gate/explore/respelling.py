"""A column whose name changes only in letter case is one column, on both sides of a diff."""

from __future__ import annotations

from dataclasses import replace

from lineage_gate.model import Edge, Lineage


def respelled(old: Lineage, new: Lineage) -> Lineage:
    """The old side, with its nodes and edges spelling each such column as the new side does."""
    names: dict[tuple[str, str | None], str] = {}
    for node in old.nodes.keys() & new.nodes.keys():
        before, after = ({column.name for column in side.nodes[node].columns} for side in (old, new))
        come = {name.lower(): name for name in sorted(after - before)}
        names |= {(node, name): come[name.lower()] for name in before - after if name.lower() in come}
    if not names:
        return old
    nodes = dict(old.nodes)
    for node in dict(names.keys()):
        columns = (own._replace(name=names.get((node, own.name), own.name)) for own in nodes[node].columns)
        nodes[node] = replace(nodes[node], columns=tuple(columns))
    edges = (
        Edge(source, names.get((source, read), read), target, names.get((target, written), written), kind)
        for source, read, target, written, kind in old.edges
    )
    return replace(old, nodes=nodes, edges=tuple(sorted(edges, key=Edge.sort_key)))
