"""The ways in which a pair of sides can miss what BI files say. None of them may pass in silence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from lineage_gate.model import InputError, Lineage, LineageDiff
from lineage_gate.project.bi.stored import folder_of, tracked_part, untracked_folders
from lineage_gate.project.sides import OpenedSide
from lineage_gate.workspace import NothingToRead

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


def unread_by_artifact(label: str, old: Lineage, new: Lineage) -> Iterator[str]:
    """A caution if the repository has BI files whose old state the artifact does not hold."""
    folders = {folder_of(new, path) for path in {own.path for own in new.definitions.values() if own.bi_tool}}
    read = set() if old.bi_folders is None else {"", *old.bi_folders}
    if unread := folders - read - untracked_folders(new):
        place = min(unread) or "the project's folder"
        yield (
            f"{label} was written without the BI files in {place}, so edits to them cannot be seen. "
            "Write it again with `lineage-gate extract`, with the same `bi_paths` and --bi."
        )


def refuse_blind_edit(unseen: Sequence[str], diff: LineageDiff) -> None:
    """Refuses a change that takes a folder out of `bi_paths` which is not there to read, and does more than add."""
    if unseen and any(finding.rule not in _ADDITIONS for finding in diff.findings):
        cause = f"this change takes {unseen[0]} out of `bi_paths`, and edits what its BI files may read"
        raise InputError(
            cause, remedy="Check that folder out, name it with --bi, or take it out in a change of its own."
        )
