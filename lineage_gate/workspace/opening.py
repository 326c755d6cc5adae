"""Opening a project's folder in a directory, a commit or the index."""

from __future__ import annotations

from functools import cached_property
from itertools import accumulate
from pathlib import Path

from lineage_gate.workspace.config import Config
from lineage_gate.workspace.git import Repository, find_repository
from lineage_gate.workspace.git_trees import CheckoutTree, CommitTree, IndexTree
from lineage_gate.workspace.project import Project
from lineage_gate.workspace.tree import DirectoryTree, FileTree, MemoryTree


def open_directory(path: Path) -> Project:
    repository = find_repository(path)
    if repository is None or repository.ignores(repository.folder_of(path)):
        return _open(DirectoryTree(path), "", None)
    return _open(CheckoutTree(repository), repository.folder_of(path), repository)


def open_commit(repository: Repository, commit: str | None, folder: str) -> Project:
    """With no commit, as before the first one, the project has no files."""
    if commit is None:
        return _open(MemoryTree({}), folder, None)
    return _open(CommitTree(repository, commit), folder, repository)


def open_index(repository: Repository, folder: str) -> Project:
    return _open(IndexTree(repository), folder, repository)


def _open(tree: FileTree, folder: str, repository: Repository | None) -> Project:
    if repository is None:
        return Project(tree, "", Config()).at(folder)
    return Project(tree, "", Config(), _UntrackedTree(repository), repository.ignores).at(folder)


class _UntrackedTree(DirectoryTree):
    """The files on the disk that git does not track. A tracked one could be a committed link to a secret."""

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository.top)
        self._repository = repository

    @cached_property
    def _tracked(self) -> set[str]:
        return set(self._repository.git("ls-files", "-z").split("\0"))

    def files(self, folder: str, *, hidden: bool = False) -> list[str]:
        return [path for path in super().files(folder, hidden=hidden) if self._is_untracked(path)]

    def read(self, path: str) -> bytes | None:
        data = super().read(path)
        return data if data is not None and self._is_untracked(path) else None

    def _is_untracked(self, path: str) -> bool:
        return self._tracked.isdisjoint(accumulate(path.split("/"), "{}/{}".format))
