"""A branch's commits that touch the project, each compared with its first parent."""

from __future__ import annotations

import gc
import posixpath
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from lineage_gate.consumers.openlineage import configured_files
from lineage_gate.model import InputError, LineageDiff
from lineage_gate.project.bi.folders import BiFolders
from lineage_gate.project.bi.review import bi_review
from lineage_gate.project.loading import LoadedSide, Loader
from lineage_gate.project.moves import moved_from
from lineage_gate.project.options import Options
from lineage_gate.project.side_pair import SidePair
from lineage_gate.project.sides import OpenedSide, commit_side, open_project
from lineage_gate.workspace import Commit, Config, GitTree, NothingToRead, Project, Repository, require_repository

_UNSHALLOW = "Run `git fetch --unshallow`. In CI, fetch the whole history (`fetch-depth: 0`)."


class BranchHistory:
    """Walks back from the tip. One commit's old side is the new side of the next, so each is read once."""

    def __init__(self, branch: str | None, options: Options) -> None:
        self._options = options
        self._loader = _KeepingLoader(options)
        self._review = review = bi_review(options, branch)
        self._repository = repository = review.repository if review else _repository_of(options)
        self.branch, self._tip = _tip_of(repository, branch)
        self._folder = "" if review else repository.folder_of(options.project)
        on_disk = open_project(options.project).config if options.project.is_dir() else Config()
        self.config = on_disk if on_disk.path or review else self._side(self._tip)[1].config
        """Today's config: the one on the disk, else the one at the tip."""
        self._bi_paths = [posixpath.join(self._folder, own) for own in self.config.bi_paths]
        self._newer_config = self.config
        self.end = f"No earlier commit of {self.branch} touches the project."
        """Why the walk ended, once it has."""
        self.is_cut_off = False
        """Whether it ended for want of history."""
        self._revision: str | None = self._tip

    def comparisons(self, since: str | None = None) -> Iterator[tuple[Commit, LineageDiff | InputError]]:
        """Each commit after `since`, latest first, with what it changed or why it cannot be checked."""
        with suppress(InputError):
            if not self._review:
                tip = self._open(self._tip, self.config)[0]
                self._loader.load(BiFolders([tip], self._options.bi).applied_to(tip))
        while commit := self.next_commit(since):
            read = self._loader.kept.get(_label(self._revision))
            if commit.parent and not self._repository.commit(f"{commit.id}^"):
                self.end = f"This shallow clone lacks the parent of {_label(commit.id)}. {_UNSHALLOW}"
                self.is_cut_off = True
                return
            self._loader.kept = {_label(commit.id): read} if read else {}
            self._revision = commit.parent
            try:
                yield commit, self._compare(commit)
            except NothingToRead:
                return
            except InputError as error:
                yield commit, error
            # A worker runs with the collector off, and the parser's trees are cycles.
            gc.collect()

    def next_commit(self, since: str | None = None) -> Commit | None:
        """The one that the walk would come to next."""
        if not self._revision:
            return None
        paths = self._paths_of(self._loader.kept.get(_label(self._revision)))
        commit = self._repository.last_commit(self._revision, paths)
        return None if commit and since and self._repository.is_ancestor(commit.id, since) else commit

    def _compare(self, commit: Commit) -> LineageDiff:
        if self._review:
            old, new = (self._side(own)[0] for own in (commit.parent, commit.id))
            return SidePair(old, new, self._options, loader=self._loader).diff(whole=True)
        new, after = self._open(commit.id, self._newer_config)
        old, before = self._open(commit.parent, after.config)
        if (folder := moved_from(before, after)) is not None:
            self._folder = folder
            old, before = self._open(commit.parent, after.config)
        self._newer_config = before.config
        diff = SidePair(old, new, self._options, loader=self._loader).diff(whole=True)
        if diff.old.nodes or not after.config.path or after.read_bytes(after.config.path) is not None:
            return diff
        # The project's first commit does not break a later config's consumers by lacking what they read.
        return replace(diff, findings=tuple(own for own in diff.findings if own.path != after.config.path))

    def _open(self, commit: str | None, newer: Config) -> tuple[OpenedSide, Project]:
        """The project at a commit, under today's `protect`. A later config or dialect stands in for a missing one."""
        side, project = self._side(commit)
        if (own := project.config).path:
            project = project.with_config(
                replace(own, dialect=own.dialect or newer.dialect, protect=self.config.protect)
            )
        else:
            project = _without_absent_events(project.with_config(newer))
        # Today's BI folders count throughout: a checkout that an old config names may be long gone.
        folders = tuple(
            own if posixpath.isabs(own) else posixpath.relpath(own, self._folder or ".") for own in self._bi_paths
        )
        project = project.with_config(replace(project.config, bi_paths=folders))
        return replace(side, project=project), project

    def _side(self, commit: str | None) -> tuple[OpenedSide, Project]:
        side = commit_side(self._repository, commit, self._folder, _label(commit))
        assert side.project
        return side, side.project

    def _paths_of(self, side: LoadedSide | None) -> list[str]:
        """The project's folder, and what was read outside it: shared macros, semantic files, the targets of links."""
        if self._review:
            return _outermost(map(self._repository.folder_of, self._review.folders))
        tree = side.files.tree if side and side.files else None
        return _outermost([self._folder, *(tree.consulted if isinstance(tree, GitTree) else ())])


class _KeepingLoader(Loader):
    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.kept: dict[str, LoadedSide] = {}
        """The sides that need not be read again, by label."""

    def load(self, side: OpenedSide) -> LoadedSide:
        if side.label not in self.kept:
            if side.project and isinstance(side.project.tree, GitTree):
                # The search for a moved project looks everywhere.
                side.project.tree.consulted.clear()
            self.kept[side.label] = super().load(side)
        return self.kept[side.label]


def _without_absent_events(project: Project) -> Project:
    """The project, less the `openlineage` files that a later config names and that it does not have yet."""
    try:
        configured_files(project)
    except InputError:
        return project.with_config(replace(project.config, openlineage=()))
    return project


def _repository_of(options: Options) -> Repository:
    try:
        return require_repository(options.project)
    except InputError as error:
        raise InputError(f"there is no history to replay: {error}", remedy="Run this in a git repository.") from error


def _tip_of(repository: Repository, branch: str | None) -> tuple[str, str]:
    """The branch's name and its last commit."""
    if branch is not None:
        repository.refuse_ambiguous(branch)
        if not (tip := repository.commit(branch)):
            raise repository.unknown_revision(branch)
        return branch, tip
    if not ((name := repository.default_branch()) and (tip := repository.default_tip())):
        raise InputError("cannot tell which branch is the default one", remedy="Name it: `lineage-gate replay main`.")
    return name, tip


def _label(commit: str | None) -> str:
    return commit[:10] if commit else "the repository before its first commit"


def _outermost(paths: Iterable[str]) -> list[str]:
    """The paths that lie in no other.

    >>> _outermost(["dbt", "dbt/models/a.sql", "macros", "dbt_shared"])
    ['dbt', 'dbt_shared', 'macros']
    """
    every = set(map(PurePosixPath, paths))
    return sorted(str(path) for path in every if every.isdisjoint(path.parents))
