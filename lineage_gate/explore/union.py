"""Several lineages as one: both sides of a diff, or the projects that a server holds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from lineage_gate.model import Edge, Lineage, Node
from lineage_gate.model.table_names import warehouse_name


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


def with_projects(base: Lineage, projects: Mapping[str, Lineage]) -> Lineage:
    """A posted project replaces the nodes of its own package. A name that another project has gets its prefix."""
    kept = {node.id: node.id for node in base.nodes.values() if node.about.get("package") not in projects}
    posted = {node for project in projects.values() for node in project.nodes}
    lineage = _renamed(base, kept, posted) if len(kept) < len(base.nodes) else base
    for name, project in sorted(projects.items()):
        ids = {node.id: _free_id(node, lineage.nodes.get(node.id), name) for node in project.nodes.values()}
        lineage = united(lineage, _renamed(project, ids, set()))
    return _linked(lineage) if projects else lineage


def _free_id(node: Node, rival: Node | None, project: str) -> str:
    if rival is None or (node.kind == "source" and warehouse_name(node) == warehouse_name(rival)):
        return node.id
    is_same = rival.about.get("package") in (None, node.about.get("package"))
    return node.id if is_same else f"{node.kind}.{project}.{node.name}"


def _renamed(lineage: Lineage, ids: Mapping[str, str], coming: set[str]) -> Lineage:
    """Only the nodes in `ids`, under their new ids. They keep their edges from the nodes that are `coming`."""
    edges = (edge for edge in lineage.edges if edge.target in ids and (edge.source in ids or edge.source in coming))
    return replace(
        lineage,
        nodes={new: replace(lineage.nodes[old], id=new, name=new.partition(".")[2]) for old, new in ids.items()},
        edges=tuple(edge._replace(source=ids.get(edge.source, edge.source), target=ids[edge.target]) for edge in edges),
        diagnostics=tuple(replace(one, node=ids[one.node]) for one in lineage.diagnostics if one.node in ids),
        definitions={new: lineage.definitions[old] for old, new in ids.items()},
        locations={new: lineage.locations[old] for old, new in ids.items()},
    )


def _linked(lineage: Lineage) -> Lineage:
    """One project's source is another's model when both name the same table in full."""
    named = [(warehouse_name(node).lower(), node) for node in lineage.nodes.values() if "relation" in node.about]
    built = {name: node for name, node in named if node.kind != "source" and "." in name}
    edges = set(lineage.edges)
    for name, source in named:
        if source.kind == "source" and (model := built.get(name)):
            edges.add(Edge(model.id, None, source.id, None, "rows"))
            pairs = ((model.column(column.name), column) for column in source.columns)
            edges.update(Edge(model.id, own.name, source.id, read.name, "direct") for own, read in pairs if own)
    return replace(lineage, edges=tuple(sorted(edges, key=Edge.sort_key)))
