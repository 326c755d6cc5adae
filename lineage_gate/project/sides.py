"""Finding what a side of a comparison names: a file, a directory, a revision or the index."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from lineage_gate.artifact import REMEDY
from lineage_gate.consumers.clock import now
from lineage_gate.model import InputError, Lineage
from lineage_gate.workspace import (
    CommitTree,
    Config,
    GitTree,
    NoMergeBase,
    NothingToRead,
    Project,
    Repository,
    find_repository,
    open_commit,
    open_directory,
    open_index,
    read_file,
    require_repository,
)

Spec = str | os.PathLike[str]
"""A side as users write it. A path object is never taken for a revision."""


class MissingAtRevision(InputError):
    """A side of the form `REV:path` names something that the revision does not have."""


@dataclass(frozen=True, slots=True)
class OpenedSide:
    """A side that has been found, and is yet to be read."""

    label: str
    project: Project | None = None
    """The files to analyse. With a `document`, only the config that was committed beside it."""
    document: bytes | Lineage | None = None
    """The bytes of an artifact or a dbt manifest, or a lineage that is in memory already."""
    directory: Path | None = None
    """Where the project lies, when it is read from the disk."""
    may_be_empty: bool = False
    """True for what git holds, which may predate the project or follow its removal. An empty folder is a mistake."""
    holder: Project | None = None
    """In a check from the BI repository: that repository's files."""

    @property
    def reviewed(self) -> Project | None:
        """The files under review, which hold the waivers."""
        return self.holder or self.project

    @property
    def files(self) -> Project | None:
        """The project, unless the lineage comes from a document."""
        return self.project if self.document is None else None

    def time(self) -> datetime:
        """When it was committed, so that a result can be repeated. For a side with no commit, now."""
        files = self.reviewed
        if files and isinstance(tree := files.tree, GitTree) and (commit := tree.commit_of(files.folder)):
            return tree.repository.time_of(commit)
        return now()


@contextmanager
def errors_in(label: str, directory: Path | None = None) -> Iterator[None]:
    """Makes an error about a project's file say which side's file it is."""
    try:
        yield
    except NothingToRead as error:
        error.path = label if directory is None else str(directory)
        raise
    except InputError as error:
        if error.path and directory is None:
            error.cause = f"in {label}, {error.cause}"
        elif error.path and directory is not None:
            error.path = os.path.normpath(directory / error.path)
        raise


def open_project(folder: Path) -> Project:
    """A project as it is on the disk, with its config."""
    if not folder.is_dir():
        cause = "is not a folder" if folder.exists() else "no such folder"
        raise InputError(cause, path=str(folder), remedy="Name the folder that holds the project.")
    with errors_in(str(folder), folder):
        return open_directory(folder)


def load_config(project: Path) -> Config:
    return open_project(project).config


def open_side(spec: Spec | OpenedSide, project: Path) -> OpenedSide:
    if isinstance(spec, OpenedSide):
        return spec
    text, path = os.fspath(spec), Path(spec)
    if not text:
        raise InputError("the name of a side is empty", remedy="Name a file, a directory or a git revision.")
    if not os.access(path, os.F_OK):
        if isinstance(spec, str) and not (path.is_absolute() or text.startswith(".") or _names_json(text)):
            return _revision_side(text, project)
        remedy = f"Check the path. {REMEDY.replace(' again', '')}" if _names_json(text) else "Check the path."
        raise InputError("no such file or directory", path=text, remedy=remedy)
    if isinstance(spec, str) and not path.is_absolute():
        _refuse_ambiguous(text, project)
    if not path.is_dir():
        if text.lower().endswith(".sql"):
            remedy = "Name the folder that holds it."
            raise InputError("is one SQL file, and a side is a whole project", path=text, remedy=remedy)
        return OpenedSide(text, document=read_file(path, text))
    return OpenedSide(text, open_project(path), directory=path)


def working_side(project: Path) -> OpenedSide:
    return OpenedSide("the working tree", open_project(project), directory=project, may_be_empty=True)


def index_side(project: Path) -> OpenedSide:
    repository = _repository(project, "--staged")
    with errors_in("the index"):
        return OpenedSide("the index", open_index(repository, repository.folder_of(project)), may_be_empty=True)


def base_side(project: Path, *, staged: bool) -> OpenedSide:
    """The old side when none is named: HEAD for the index, else the merge base with the default branch."""
    repository = _repository(project, "")
    merged = _base_being_merged(repository) if staged else None
    commit = merged or (repository.commit("HEAD") if staged else repository.default_base())
    if commit is None:
        label = "the repository before its first commit"
    else:
        label = (
            "HEAD" if staged and not merged else f"{commit[:10]} (the merge base with {repository.default_branch()})"
        )
    return commit_side(repository, commit, repository.folder_of(project), label)


def branch_base(project: Path, spec: Spec | OpenedSide | None, notices: list[str]) -> OpenedSide:
    """Where HEAD left the revision that `spec` names, else the default branch. A side of another kind stays as it is.

    If there is no such commit it is HEAD, since a hook that cannot run would stop every commit.
    """
    repository = _repository(project, "")
    if spec is None:
        try:
            return base_side(project, staged=False)
        except NoMergeBase as error:
            cause = error.cause
    else:
        side = open_side(spec, project)
        if not (side.may_be_empty and isinstance(spec, str)):
            return side
        if commit := repository.merge_base(spec):
            label = f"{commit[:10]} (the merge base with {spec})"
            return commit_side(repository, commit, repository.folder_of(project), label)
        cause = f"git finds no commit where HEAD left {spec}"
    notices.append(f"Comparing with HEAD, for want of a merge base: {cause}.")
    return base_side(project, staged=True)


def _base_being_merged(repository: Repository) -> str | None:
    """The default branch's commit that a merge under way brings in. Against HEAD, its edits would count as ours."""
    with suppress(InputError):
        if repository.operation == "merge" and (base := repository.default_base()):
            return None if repository.is_ancestor(base, "HEAD") else base
    return None


def commit_side(repository: Repository, commit: str | None, folder: str, label: str) -> OpenedSide:
    with errors_in(label):
        return OpenedSide(label, open_commit(repository, commit, folder), may_be_empty=True)


def _names_json(text: str) -> bool:
    return text.lower().endswith(".json") and ":" not in text


def _refuse_ambiguous(text: str, project: Path) -> None:
    """Refuses a name that is both a path and a revision: a pull request could commit a file named like its base."""
    revision = text.partition(":")[0]
    if text.startswith(".") or _names_json(text) or not (repository := find_repository(project)):
        return
    if repository.commit(revision):
        full = repository.ask("rev-parse", "--symbolic-full-name", revision) or f"{revision}^0"
        kind = "directory" if Path(text).is_dir() else "file"
        remedy = f"Write `./{text}` for the {kind} or `{full}{text.removeprefix(revision)}` for the revision."
        raise InputError(f"is both a {kind} and a git revision", path=text, remedy=remedy)


def _repository(project: Path, wanted: str) -> Repository:
    try:
        repository = require_repository(project)
    except InputError as error:
        remedy = "Run this in a git repository, or name two artifacts or directories: `lineage-gate check OLD NEW`."
        start = "no such file or directory, and git" if wanted and wanted != "--staged" else "git"
        raise InputError(f"{start} has no revisions to read: {error}", path=wanted, remedy=remedy) from error
    if repository.ignores(folder := repository.folder_of(project)):
        remedy = "Name two artifacts or directories: `lineage-gate check OLD NEW`."
        raise InputError("is ignored by git, so no revision holds it", path=folder, remedy=remedy)
    return repository


def _revision_side(text: str, project: Path) -> OpenedSide:
    repository = _repository(project, text)
    folder = repository.folder_of(project)
    revision, _, path = text.partition(":")
    repository.refuse_ambiguous(revision)
    if commit := repository.commit(text) if ":" not in text else None:
        return commit_side(repository, commit, folder, text)
    if not (path and (commit := repository.commit(revision))):
        raise repository.unknown_revision(revision if path else text)
    # As in git, the path starts at the repository's root unless it starts with a dot.
    start = Path.cwd() if path.startswith(("./", "../")) else repository.top
    path = posixpath.normpath(Path(os.path.relpath(start / path, repository.top)).as_posix())
    tree = CommitTree(repository, commit)
    if (document := tree.read(path)) is not None:
        return OpenedSide(text, commit_side(repository, commit, folder, revision).project, document)
    if not tree.files(path):
        remedy = "The path after the colon starts at the repository's root, and must be committed there."
        raise MissingAtRevision(f"is not in revision {revision}", path=path, remedy=remedy)
    with errors_in(text):
        return OpenedSide(text, open_commit(repository, commit, "" if path == "." else path))
