"""The git tags that `releases:` names, and what each of them published."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from lineage_gate.model import InputError
from lineage_gate.project.loading import Loader
from lineage_gate.project.options import DEFAULTS, Options
from lineage_gate.project.sides import commit_side
from lineage_gate.workspace import NothingToRead, Repository, find_repository


class ReleaseTag(NamedTuple):
    tag: str
    nodes: frozenset[str] = frozenset()
    problem: str | None = None
    """Why its lineage could not be read. Such a release may hold any node."""


class Releases:
    """The tags that match the globs. Each tag's commit is analysed once, when it is first needed."""

    def __init__(self, globs: Sequence[str] = (), options: Options = DEFAULTS) -> None:
        self._globs = globs
        self._options = replace(options, catalog=None)
        self._by_commit: dict[str, ReleaseTag] = {}

    def holding(self, nodes: Set[str]) -> Iterator[ReleaseTag]:
        """The releases that hold any of the nodes, newest first, each with just those."""
        if not (nodes and self._globs):
            return
        if not (repository := find_repository(self._options.project)):
            yield ReleaseTag(", ".join(self._globs), problem="the project is not in a git repository")
            return
        loader = Loader(self._options)
        for tag in repository.tags(self._globs):
            if not (commit := repository.commit(f"refs/tags/{tag}")):
                continue
            if commit not in self._by_commit:
                self._by_commit[commit] = self._read(loader, repository, commit, tag)
            release = self._by_commit[commit]
            if release.problem or release.nodes & nodes:
                yield ReleaseTag(tag, release.nodes & nodes, release.problem)

    def _read(self, loader: Loader, repository: Repository, commit: str, tag: str) -> ReleaseTag:
        try:
            side = commit_side(repository, commit, repository.folder_of(self._options.project), tag)
            return ReleaseTag(tag, frozenset(loader.read(side, without_checkout=lambda _: None).nodes))
        except NothingToRead:
            return ReleaseTag(tag)
        except InputError as error:
            return ReleaseTag(tag, problem=f"{error.path}: {error.cause}" if error.path else error.cause)
