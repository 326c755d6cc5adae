"""A check from the BI repository: its revisions are the sides, and the project on the disk serves both."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from lineage_gate.model import InputError
from lineage_gate.project.bi.folders import NO_BI_FILE, BiFolders
from lineage_gate.project.options import Options
from lineage_gate.project.sides import OpenedSide, Spec, open_project
from lineage_gate.workspace import BiMount, Project, Repository, find_repository


@dataclass(frozen=True)
class BiReview:
    repository: Repository
    folders: Sequence[Path]
    """Those of `--bi` that the repository tracks."""
    options: Options

    @property
    def home(self) -> Path:
        """The repository's root, which holds its waivers."""
        return Path(os.path.relpath(self.repository.top))

    def laid_over(self, side: OpenedSide) -> OpenedSide:
        """The project with one revision's BI files. Those go by their paths in their repository, wherever it lies."""
        assert side.project
        top, home = self.repository.top, self.options.project.resolve()
        holds = self.repository.folder_of(home) if home.is_relative_to(top) else None
        place = Path(os.path.relpath(top, home)).as_posix() if top.is_relative_to(self._project.top or home) else None
        inner = map(self.repository.folder_of, self.folders)
        mounts = [BiMount(side.project.tree, ".", own, False, place, holds) for own in inner]
        return replace(side, project=self._project.with_bi(self._project.config.bi_paths, mounts), holder=side.project)

    def refuse_empty(self, sides: Sequence[OpenedSide]) -> None:
        """Refuses a folder in which no side has a BI file."""
        mounts = [[own for own in side.project.mounts if not own.is_shared] for side in sides if side.project]
        for folder, *own in zip(self.folders, *mounts, strict=True):
            if not any(any(mount.bi_files()) for mount in own):
                raise InputError(NO_BI_FILE, path=str(folder), remedy="Give --bi the folder of the BI files.")

    @cached_property
    def _project(self) -> Project:
        """Less its `bi_paths`, which name this very repository, or ones that the change cannot touch."""
        project = open_project(self.options.project)
        project = project.with_config(replace(project.config, bi_paths=()))
        side = OpenedSide(str(self.options.project), project, directory=self.options.project)
        others = [path for path in self.options.bi if path not in self.folders]
        return BiFolders([side], others).applied_to(side).project or project


def bi_review(options: Options, *sides: Spec | OpenedSide | None) -> BiReview | None:
    """The review, if the repository that the command runs in tracks a folder of `--bi` and not the project."""
    if not (options.bi and all(map(_may_be_revision, sides)) and (repository := find_repository(options.reviewed))):
        return None
    folders = [path for path in options.bi if _tracks(repository, path)]
    if not folders or options.project.resolve() == repository.top or _tracks(repository, options.project):
        return None
    return BiReview(repository, folders, options)


def _may_be_revision(side: Spec | OpenedSide | None) -> bool:
    if isinstance(side, OpenedSide):
        return side.may_be_empty
    return side is None or (isinstance(side, str) and ":" not in side and not os.access(side, os.F_OK))


def _tracks(repository: Repository, path: Path) -> bool:
    """Whether it has files in the folder. A submodule's are not its own."""
    folder = path.resolve()
    return folder.is_relative_to(repository.top) and any(
        own != folder and own.is_relative_to(folder) for own in repository.tracked(folder)
    )
