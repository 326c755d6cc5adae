"""The commits between two sides, each with what it changed and why."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from types import MappingProxyType
from typing import NamedTuple

from lineage_gate.changelog.reasons import Explained, Reasons, history_options
from lineage_gate.commands.judging import waivers_of
from lineage_gate.model import InputError, LineageDiff
from lineage_gate.model.wording import counted
from lineage_gate.project.history import BranchHistory
from lineage_gate.project.side_pair import SidePair
from lineage_gate.project.sides import OpenedSide
from lineage_gate.runtime.progress import counting
from lineage_gate.workspace import Commit, CommitTree, GitTree, Repository

_MERGE = re.compile(r"Merge (?:pull request|branch|remote-tracking branch) ")


class ReadCommit(NamedTuple):
    """One commit. With no date, the edits that are not committed."""

    date: str
    subject: str
    changes: Sequence[Explained]
    unread_paths: frozenset[str] = frozenset()
    """The files that it edits, if it could not be compared."""
    former_ids: Mapping[str, str] = MappingProxyType({})
    """Of the nodes that it renames, by their new ids."""


@dataclass(slots=True)
class Timeline:
    changes: Sequence[Explained]
    """Those between the two ends, each with the reason of a waiver for all of it."""
    steps: list[ReadCommit] = field(default_factory=list)
    """The earliest first."""
    gaps: list[str] = field(default_factory=list)
    """Sentences for the reader on why dates are missing."""
    notices: list[str] = field(default_factory=list)


def read_timeline(sides: SidePair, diff: LineageDiff, limit: int) -> Timeline:
    start, end = _position(sides.old, may_be_checkout=False), _position(sides.new, may_be_checkout=True)
    reasons = Reasons(sides, waivers_of(sides))
    if not (start and end and start.repository.top == end.repository.top):
        gap = "There are no dates, since the two sides are not commits of one repository."
        return Timeline(reasons.for_whole_range(diff), gaps=[gap])
    repository = end.repository
    reasons.add_committed(repository, start.commit, end.commit)
    timeline = Timeline(reasons.for_whole_range(diff))
    if end.is_edited:
        timeline.steps.append(_uncommitted(sides, end.commit, reasons))
    history = BranchHistory(end.commit, history_options(sides))
    compared = islice(history.comparisons(since=start.commit), limit)
    read = 0
    for commit, outcome in counting("Reading commits", compared, limit, is_whole_job=True):
        read += 1
        subject = _subject(repository, commit)
        if isinstance(outcome, InputError):
            timeline.notices.append(f"Commit {commit.id[:10]} cannot be read: {outcome}")
            step = ReadCommit(commit.date, subject, (), _edited_paths(repository, commit, sides.prefix))
        else:
            step = ReadCommit(
                commit.date, subject, reasons.for_commit(outcome, commit), former_ids=outcome.old.former_ids
            )
        timeline.steps.append(step)
    timeline.steps.reverse()
    if timeline.notices:
        unread = counted(len(timeline.notices), "commit")
        timeline.gaps.append(f"{unread} could not be read. Changes made there are listed, and dated by their files.")
    if history.is_cut_off:
        timeline.gaps.append("The history is incomplete, so some changes may have no date or reason.")
        timeline.notices.append(history.end)
    elif not repository.is_ancestor(start.commit, end.commit):
        timeline.gaps.append("The new side does not descend from the old one, so some changes may have no date.")
    elif read == limit and history.next_commit(since=start.commit):
        timeline.gaps.append(f"Changes before the last {counted(limit, 'commit')} have no date.")
        timeline.notices.append("The range has more commits than were read. Raise --commits to date every change.")
    return timeline


class _PlaceInHistory(NamedTuple):
    repository: Repository
    commit: str
    is_edited: bool


def _position(side: OpenedSide, *, may_be_checkout: bool) -> _PlaceInHistory | None:
    """The commit that a side is, or that its checkout starts from."""
    if not ((files := side.reviewed) and isinstance(tree := files.tree, GitTree)):
        return None
    if not (may_be_checkout or isinstance(tree, CommitTree)):
        return None
    exact = tree.commit_of(files.folder)
    commit = exact or tree.repository.commit("HEAD")
    return _PlaceInHistory(tree.repository, commit, not exact) if commit else None


def _uncommitted(sides: SidePair, head: str, reasons: Reasons) -> ReadCommit:
    try:
        diff = SidePair(head, None, history_options(sides)).diff(whole=True)
        return ReadCommit("", "", reasons.for_commit(diff, None), former_ids=diff.old.former_ids)
    except InputError:
        return ReadCommit("", "", ())


def _subject(repository: Repository, commit: Commit) -> str:
    """For a merge, the title of its pull request, which GitHub and GitLab put first in the body."""
    if not _MERGE.match(commit.subject):
        return commit.subject
    body = repository.git("rev-list", "-1", "--encoding=UTF-8", "--format=%b", commit.id).split("\n")[1:]
    return body[0] if body and body[0].strip() and not body[0].startswith("#") else commit.subject


def _edited_paths(repository: Repository, commit: Commit, folder: str) -> frozenset[str]:
    ends = (commit.parent, commit.id) if commit.parent else ("--root", commit.id)
    paths = repository.git("diff-tree", "-r", "-z", "--name-only", *ends).split("\0")
    return frozenset(posixpath.relpath(f"/{path}", f"/{folder}") for path in paths if path)
