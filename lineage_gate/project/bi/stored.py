"""The BI files in an artifact: which folder each came from, and the artifact apart from another repository's."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from lineage_gate.model import BiOrigin, Lineage
from lineage_gate.workspace import Project, path_below


def origins_in(project: Project) -> dict[str, BiOrigin]:
    """The BI folders whose files are not found in the project's own folder anyway."""
    origins: dict[str, BiOrigin] = {own: "tracked" for own in project.config.bi_paths if own.startswith(".")}
    origins |= {mount.folder: "untracked" for mount in project.mounts if mount.is_shared and not mount.is_own_copy}
    return dict(sorted(origins.items()))


def folder_of(lineage: Lineage, path: str) -> str:
    """The innermost of the lineage's BI folders that holds a file, or `""` for the project's own."""
    holding = [own for own in lineage.bi_folders or () if path_below(own, path) is not None]
    return max(holding, key=len, default="")


def untracked_folders(lineage: Lineage) -> set[str]:
    return {folder for folder, origin in (lineage.bi_folders or {}).items() if origin == "untracked"}


def imported_folders(old: Lineage, new: Lineage, named: Iterable[str] = ()) -> set[str]:
    """The new side's BI folders, and those named, that bring the first files of their tools. Their past is unknown."""
    folders = {*(new.bi_folders or ()), *named}
    if not folders or any(own.code == "unread-file" for own in old.diagnostics):
        return set()
    known = {own.bi_tool for own in old.definitions.values()}
    files = {(own.path, own.bi_tool) for own in new.definitions.values() if own.bi_tool}
    tools = {own: {tool for path, tool in files if path_below(own, path) is not None} for own in folders}
    return {folder for folder, own in tools.items() if own and known.isdisjoint(own)}


def tracked_part(lineage: Lineage) -> Lineage:
    """What the repository itself says: its definitions and targets, less all that is derived with untracked files."""
    untracked = untracked_folders(lineage)
    own = {node: one for node, one in lineage.definitions.items() if not one.implicit}
    nodes = [lineage.nodes[node] for node, one in own.items() if folder_of(lineage, one.path) not in untracked]
    parts = (lineage.leftovers or {}).items()
    return replace(
        lineage,
        nodes={node.id: replace(node, columns=tuple(c for c in node.columns if not c.inferred)) for node in nodes},
        edges=(),
        diagnostics=(),
        leftovers={key: part for key, part in parts if folder_of(lineage, part.path) not in untracked},
        bi_folders={folder: origin for folder, origin in (lineage.bi_folders or {}).items() if folder not in untracked},
        waivers=(),
    )
