"""The ways in which a pair of sides can miss what BI files say. None of them may pass in silence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from lineage_gate.model import InputError, Lineage, LineageDiff
from lineage_gate.project.bi.stored import folder_of, imported_folders, tracked_part, untracked_folders
from lineage_gate.project.sides import OpenedSide
from lineage_gate.workspace import ForeignTree, NothingToRead, path_below

_ADDITIONS = ("node-added", "column-added")


def refuse_bare_bi(side: OpenedSide, lineage: Lineage, project: Path) -> None:
    """Another repository's BI files make no project: over the wrong folder, every change would pass."""
    if not (side.files and side.files.mounts):
        return
    remedy = "Name the project's folder instead."
    if side.holder and all(own.implicit or own.bi_tool for own in lineage.definitions.values()):
        raise InputError("holds no SQL", path=str(project), remedy=remedy)
    if not (side.holder or tracked_part(lineage).nodes or side.files.files(suffixes=(".sql",))):
        raise NothingToRead("holds no SQL", path=str(side.directory or side.label), remedy=remedy)


def unread_by_artifact(label: str, artifact: Lineage, other: Lineage) -> Iterator[str]:
    """A caution if the repository has BI files whose state the artifact does not hold."""
    folders = {folder_of(other, path) for path in {own.path for own in other.definitions.values() if own.bi_tool}}
    read = set() if artifact.bi_folders is None else {"", *artifact.bi_folders}
    if unread := folders - read - untracked_folders(other):
        place = min(unread) or "the project's folder"
        yield (
            f"{label} was written without the BI files in {place}, so edits to them cannot be seen. "
            "Write it again with `lineage-gate extract`, with the same `bi_paths` and --bi."
        )


def imported_faults(old: Lineage, new: Lineage, named: Sequence[str]) -> Iterator[str]:
    """A caution if the old side lacks BI files that have broken references, since those then fail nothing."""
    folders = imported_folders(old, new, named) - untracked_folders(new)
    broken = (own for own in new.diagnostics if own.broken and own.node and new.definitions[own.node].bi_tool)
    if any(not old.nodes or any(path_below(one, own.path) is not None for one in folders) for own in broken):
        yield (
            "BI files that the old side lacks have broken references, which may be older than this change. "
            "`lineage-gate doctor` lists them."
        )


def unreviewed_checkout(side: OpenedSide, here: Path) -> Iterator[str]:
    """A caution if the command runs in a checkout of BI files that serves both sides."""
    if not (side.files and side.files.mounts) or side.holder:
        return
    here = here.resolve()
    tops = (own.tree.top for own in side.files.mounts if isinstance(own.tree, ForeignTree) and own.project is None)
    if any(here.is_relative_to(top) and (top / ".git").exists() for top in tops):
        yield (
            "This repository's BI files serve both sides, so edits to them are NOT checked. "
            "To check them, give `--bi .`, and no side that is a file or directory."
        )


def refuse_blind_edit(unseen: Sequence[str], diff: LineageDiff) -> None:
    """Refuses a change that takes a folder out of `bi_paths` which is not there to read, and does more than add."""
    if unseen and any(finding.rule not in _ADDITIONS for finding in diff.findings):
        cause = f"this change takes {unseen[0]} out of `bi_paths`, and edits what its BI files may read"
        raise InputError(
            cause, remedy="Check that folder out, name it with --bi, or take it out in a change of its own."
        )
