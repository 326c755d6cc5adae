"""The repository's lineage with the posted dbt projects."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from lineage_gate.explore.server.own_project import (
    NOT_COMPILED,
    Baseline,
    OwnProject,
    declared,
    has_same_code,
    is_uncompiled,
)
from lineage_gate.explore.union import united
from lineage_gate.model import Definition, Diagnostic, Edge, Lineage, Node, Place
from lineage_gate.model.definition import BUILT_KINDS
from lineage_gate.model.table_names import warehouse_name

Analyse = Callable[[Sequence[Definition]], Lineage]

_OUTDATED = "It was edited, and the manifest has no compiled SQL for it, so this is its earlier SQL. Run `dbt compile`."


class Whereabouts(NamedTuple):
    """Where a node of a posted project went."""

    node: str | None
    """Its id in the served lineage. None if the repository has since deleted it."""
    is_used: bool
    """False if the repository's definition counts instead, or another project's."""


class Combined(NamedTuple):
    lineage: Lineage
    placements: Mapping[str, Mapping[str, Whereabouts]]
    """By project, and then by the node's id in that project."""


def with_earlier_sql(posted: Lineage, earlier: Lineage, analyse: Analyse, *, even_if_edited: bool) -> Lineage:
    """The posted project, in which each model that dbt did not compile has the SQL of the earlier post."""
    definitions = declared(posted)
    kept = {}
    for node, own in definitions.items():
        old = earlier.definitions.get(node)
        if not (is_uncompiled(own) and old and old.sql):
            continue
        is_edited = not has_same_code(own, old)
        if even_if_edited or not is_edited:
            relations = {name: parent for name, parent in old.relations.items() if parent in definitions}
            new_parents = (place for place in own.reads if is_edited and place.node not in relations.values())
            reads: list[Place] = [*(place for place in old.reads if place.node in definitions), *new_parents]
            kept[node] = replace(
                own,
                sql=old.sql,
                relations=relations,
                reads=tuple(dict.fromkeys(reads)),
                opaque=False,
                source_digest=old.source_digest,
                ingredients=old.ingredients,
                problems=(Diagnostic(NOT_COMPILED, node, _OUTDATED, own.path),) if is_edited else (),
            )
    return analyse(list((definitions | kept).values())) if kept else posted


def with_own_project(base: Lineage, name: str, posted: Lineage, baseline: Baseline, analyse: Analyse) -> Combined:
    """The repository with its own manifest. They are analysed together, since a star takes its parent's columns."""
    definitions, used = OwnProject(base, posted, baseline).definitions()
    new = analyse(list(definitions.values()))
    of_files = (found for found in base.diagnostics if found.node not in base.nodes)
    lineage = replace(
        base,
        nodes=new.nodes,
        edges=new.edges,
        diagnostics=(*of_files, *new.diagnostics),
        definitions=new.definitions,
        locations=new.locations,
    )
    placed = {node: Whereabouts(node if node in new.nodes else None, node in used) for node in posted.nodes}
    return Combined(lineage, {name: placed})


def with_other_projects(own: Combined, projects: Mapping[str, Lineage]) -> Combined:
    """Adds the projects. A name that is taken gets the project's as a prefix."""
    if not (projects or own.placements):
        return own
    lineage, placements = own.lineage, dict(own.placements)
    for name, project in projects.items():
        ids = {node.id: _free_id(node, lineage.nodes.get(node.id), name) for node in project.nodes.values()}
        # A manifest lists the models of a package or of an upstream project too, often with no SQL.
        stubs = {old for old, new in ids.items() if new in lineage.nodes and project.nodes[old].analysis == "opaque"}
        lineage = united(lineage, _renamed(project, {old: new for old, new in ids.items() if old not in stubs}))
        placements[name] = {old: Whereabouts(new, old not in stubs) for old, new in ids.items()}
    edges = tuple(edge for edge in lineage.edges if edge.source in lineage.nodes)
    return Combined(_linked(replace(lineage, edges=edges)), placements)


def _free_id(node: Node, rival: Node | None, project: str) -> str:
    if rival is None:
        return node.id
    shorter, longer = sorted((f".{warehouse_name(one).lower()}" for one in (node, rival)), key=len)
    is_same_table = (
        longer.endswith(shorter) if node.kind == "source" else node.kind in BUILT_KINDS and shorter == longer
    )
    return node.id if is_same_table else f"{node.kind}.{project}.{node.name}"


def _renamed(lineage: Lineage, ids: Mapping[str, str]) -> Lineage:
    """Only the nodes in `ids`, under their new ids, with the edges into them."""
    edges = (edge for edge in lineage.edges if edge.target in ids)
    return replace(
        lineage,
        nodes={new: replace(lineage.nodes[old], id=new, name=new.partition(".")[2]) for old, new in ids.items()},
        edges=tuple(edge._replace(source=ids.get(edge.source, edge.source), target=ids[edge.target]) for edge in edges),
        diagnostics=tuple(replace(one, node=ids[one.node]) for one in lineage.diagnostics if one.node in ids),
        definitions={new: lineage.definitions[old] for old, new in ids.items()},
        locations={new: lineage.locations[old] for old, new in ids.items()},
    )


def _linked(lineage: Lineage) -> Lineage:
    """Adds edges from one project's model to another's source, where both name the same table in full."""
    named = [(warehouse_name(node).lower(), node) for node in lineage.nodes.values() if node.relation]
    built = {name: node for name, node in named if node.kind != "source" and "." in name}
    edges = set(lineage.edges)
    for name, source in named:
        if source.kind == "source" and (model := built.get(name)):
            edges.add(Edge(model.id, None, source.id, None, "rows"))
            pairs = ((model.column(column.name), column) for column in source.columns)
            edges.update(Edge(model.id, own.name, source.id, read.name, "direct") for own, read in pairs if own)
    return replace(lineage, edges=tuple(sorted(edges, key=Edge.sort_key)))
