"""Giving an artifact or manifest the BI files that it did not read, or read in another state."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import replace
from functools import cache
from operator import attrgetter

from lineage_gate.analysis import Memo
from lineage_gate.model import Definition, FilePart, InputError, Lineage, name_of
from lineage_gate.model.table_names import TABLE_KINDS, TableNames
from lineage_gate.project.bi.stored import folder_of, imported_folders, origins_in, untracked_folders
from lineage_gate.project.reconcile.alignment import with_definitions
from lineage_gate.workspace import Project, bi_tool_of


def with_same_bi(leader: Lineage, other: Lineage, memo: Memo) -> tuple[Lineage, Lineage]:
    """Each with the BI folders that only the other read. Of one that is not tracked, the leader's state counts."""
    if not any(map(_has_bi, (leader, other))):
        return leader, other
    fresh, stored = untracked_folders(leader), untracked_folders(other)
    # One checkout goes by two names where CI and a developer keep it in different places.
    stale = stored if fresh - stored else stored & fresh
    to_other = _unread(leader, other) | (fresh & stored)
    to_leader = _unread(other, leader) - stale
    return _adopting(leader, other, to_leader, set(), memo), _adopting(other, leader, to_other, stale, memo)


def with_imported_bi(old: Lineage, new: Lineage, named: Iterable[str], memo: Memo) -> Lineage:
    """The old side with the folders that the change imports, so that only what it does to the project breaks them."""
    if not (old.nodes and (folders := imported_folders(old, new, named))):
        return old
    return _adopting(old, replace(new, bi_folders=dict.fromkeys(folders, "tracked")), folders, set(), memo)


def with_given_bi(
    side: Lineage | list[Definition], bi: Project, dialect: str | None, memo: Memo
) -> Lineage | list[Definition]:
    """An artifact, or a manifest's definitions, with the BI files of a project that has nothing else."""
    from lineage_gate.readers.protocol import Reading
    from lineage_gate.readers.semantic import read_semantic

    for mount in bi.mounts:
        if any(bi_tool_of(mount.tree, path) == "Lightdash" for path in mount.bi_files()):
            cause = "holds Lightdash files, which can be read only with the dbt properties that define their fields"
            raise InputError(cause, path=mount.folder, remedy="Give --bi to `extract`, or read the project's files.")
    stored = list(side.definitions.values()) if isinstance(side, Lineage) else side
    declared = (own for own in stored if not (own.bi_tool or own.implicit))
    # Of other formats' cubes only the names matter. Their SQL would pass for the project's own.
    tables = [own if own.kind in TABLE_KINDS else Definition(own.kind, own.name) for own in declared]
    dialect = dialect or next((own.dialect for own in tables if own.kind == "model"), "")
    reading = read_semantic(bi, "" if dialect == "generic" else dialect, Reading(tables))
    read = {own.id: own for own in reversed(reading.entries) if isinstance(own, Definition) and own.bi_tool}
    if not isinstance(side, Lineage):
        return [*side, *read.values()]
    stale = _in_folders(side, untracked_folders(side))
    dropped = {own.id: replace(own, implicit=True) for own in stored if own.bi_tool and stale(own.path)}
    kept = {own.id for own in stored if own.bi_tool} - dropped.keys()
    side = with_definitions(side, dropped | {node: own for node, own in read.items() if node not in kept}, memo)
    return replace(
        side,
        diagnostics=(*reading.diagnostics, *(own for own in side.diagnostics if own.node or not stale(own.path))),
        leftovers=side.leftovers and {key: part for key, part in side.leftovers.items() if not stale(part.path)},
        bi_folders=None if side.bi_folders is None else {**side.bi_folders, **origins_in(bi)},
    )


def _has_bi(lineage: Lineage) -> bool:
    return (
        bool(lineage.bi_folders)
        or any(own.bi_tool for own in lineage.definitions.values())
        or any(own.code == "unread-file" for own in lineage.diagnostics)
    )


def _unread(source: Lineage, side: Lineage) -> set[str]:
    """The source's BI folders that the side did not read. `""` is the project's own."""
    folders = set(source.bi_folders or ())
    if side.bi_folders is None:
        return folders if source.bi_folders is None else {"", *folders}
    return folders - side.bi_folders.keys()


def _in_folders(lineage: Lineage, folders: Set[str]) -> Callable[[str], bool]:
    return cache(lambda path: folder_of(lineage, path) in folders)


def _adopting(side: Lineage, source: Lineage, folders: Set[str], stale: Set[str], memo: Memo) -> Lineage:
    """The side less what it read in its stale folders, and with what the source read in these."""
    if not (folders or stale):
        return side
    is_taken, is_stale = _in_folders(source, folders), _in_folders(side, stale)
    taken = {node: own for node, own in source.definitions.items() if own.bi_tool and is_taken(own.path)}
    files = _own_files(source, taken, is_taken)

    def is_outdated(path: str) -> bool:
        # A release that read no BI files took a Superset dataset's metrics for those of another format.
        return is_stale(path) or (side.bi_folders is None and path in files)

    outdated = {node for node, own in side.definitions.items() if not own.implicit and is_outdated(own.path)}
    parts = {node: replace(side.definitions[node], implicit=True) for node in outdated}
    held = {node for node, own in side.definitions.items() if not own.implicit} - outdated
    parts |= {own.id: own for own in _on_tables_of(side, source, taken) if own.id not in held}
    parts = {node: own for node, own in sorted(parts.items()) if not _is_same(own, side.definitions.get(node))}

    def is_about_taken(part: FilePart) -> bool:
        return part.path in files or not taken.keys().isdisjoint(part.reaches)

    leftovers = side.leftovers
    if leftovers is not None:
        leftovers = {key: part for key, part in leftovers.items() if not is_outdated(part.path)}
        leftovers = {key: part for key, part in (source.leftovers or {}).items() if is_about_taken(part)} | leftovers
    # These two kinds come from reading the files, and no analysis finds them again.
    brought = [
        own for own in source.diagnostics if own.path in files and (not own.node or own.code == "duplicate-name")
    ]
    side = with_definitions(side, parts, memo)
    kept = (own for own in side.diagnostics if own.node or not is_outdated(own.path))
    return replace(side, diagnostics=tuple(dict.fromkeys((*brought, *kept))), leftovers=leftovers)


def _is_same(one: Definition, other: Definition | None) -> bool:
    """Whether it is equal also in what a report shows. If all are, the side needs no second analysis."""
    shown = attrgetter("path", "line", "labels", "problems")
    return one == other and shown(one) == shown(other)


def _own_files(source: Lineage, taken: dict[str, Definition], is_taken: Callable[[str], bool]) -> set[str]:
    """The files that hold nothing but the BI tools' definitions. Lightdash's tables share theirs with dbt."""
    others = {own.path for own in source.definitions.values() if not own.bi_tool}
    paths = {own.path for own in taken.values() if (own.bi_tool, own.kind) != ("Lightdash", "cube")}
    paths |= {own.path for own in source.diagnostics if own.code == "unread-file"}
    for part in (source.leftovers or {}).values():
        if folder_of(source, part.path) or part.path.lower().endswith((".lkml", ".lookml")):
            paths.add(part.path)
    return set(filter(is_taken, paths - others))


def _on_tables_of(side: Lineage, source: Lineage, taken: dict[str, Definition]) -> Iterator[Definition]:
    """The definitions with their tables looked up in the side, so that a model which only it has is still read."""
    if not taken:
        return
    tables = TableNames(own for own in side.definitions.values() if own.kind in TABLE_KINDS and not own.implicit)
    unknown: dict[str, set[str]] = defaultdict(set)
    for edge in source.edges:
        if edge.target in taken and source.definitions[edge.source].implicit:
            unknown[edge.target].add(name_of(edge.source))
    for node, own in taken.items():
        relations = {
            name: table
            for name, table in own.relations.items()
            if table in side.nodes or table.partition(".")[0] not in TABLE_KINDS
        }
        names = sorted({*unknown[node], *own.relations} - relations.keys())
        relations |= {name: table for name in names if (table := tables.read_by_semantic_layer(name))}
        yield own if relations == own.relations else replace(own, relations=dict(sorted(relations.items())))
