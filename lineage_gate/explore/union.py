"""Several lineages as one: both sides of a diff, or the projects that a server holds."""

from __future__ import annotations

from dataclasses import replace

from lineage_gate.model import Edge, Lineage


def united(first: Lineage, second: Lineage) -> Lineage:
    """Every node, column and edge of both. Where they describe the same thing, the second counts."""
    nodes = {**first.nodes, **second.nodes}
    for shared in first.nodes.keys() & second.nodes.keys():
        names = {column.name for column in nodes[shared].columns}
        more = (column for column in first.nodes[shared].columns if column.name not in names)
        nodes[shared] = replace(nodes[shared], columns=(*nodes[shared].columns, *more))
    return replace(
        second,
        nodes=dict(sorted(nodes.items())),
        edges=tuple(sorted({*first.edges, *second.edges}, key=Edge.sort_key)),
        diagnostics=(*(one for one in first.diagnostics if one.node not in second.nodes), *second.diagnostics),
        definitions={**first.definitions, **second.definitions},
        locations={**first.locations, **second.locations},
    )
