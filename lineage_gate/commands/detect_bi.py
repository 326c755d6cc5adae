"""What `init` finds out about BI files: which tools' there are, and the folders to list under `bi_paths`."""

from __future__ import annotations

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lineage_gate.project.bi.folders import BiFolders
from lineage_gate.project.sides import OpenedSide
from lineage_gate.workspace import ForeignTree, GitTree, Project, bi_files_in, path_below

_NOT_IN_USE = frozenset({"dbt_packages", "dbt_modules", "target", "tests", "fixtures", "testdata"})
_LIGHTDASH_META = re.compile(r"^ +meta:\s*\n +(?:dimension|additional_dimensions|metrics|joins):", re.MULTILINE)


class FoundBi(NamedTuple):
    folder: str
    """From the project, whose own is `.`."""
    tools: Counter[str]
    """How many files each tool has there."""
    is_submodule: bool = False
    is_untracked: bool = False


def find_bi(project: Project, given: Sequence[Path] = ()) -> list[FoundBi]:
    """The project's folder if it has BI files, the given folders, and the repository's others that have some."""
    side = OpenedSide("the working tree", project.with_bi((), ()), directory=Path())
    named = BiFolders([side], [*given, *_checkouts_in(project)]).applied_to(side).project or project
    found: dict[str, Counter[str]] = {folder: Counter() for folder in named.config.bi_paths}
    for mount in named.mounts:
        found[mount.folder].update(tool for _, tool in bi_files_in(mount.tree, mount.inner))
    mounted = {mount.folder for mount in named.mounts}
    files = [(path, tool) for path, tool in _in_repository(project) if not any(_holds(own, path) for own in mounted)]
    folders = {*found, *(_top_folder(path) for path, _ in files)}
    for path, tool in files:
        holding = (own for own in folders if own != "." and _holds(own, path))
        found.setdefault(min(holding, key=len) if path.startswith("../") else ".", Counter())[tool] += 1
    pins = project.tree.pins() if isinstance(project.tree, GitTree) else {}
    submodules = [posixpath.relpath(pin, project.folder or ".") for pin in pins]
    return [
        FoundBi(folder, tools, is_submodule, folder in mounted and not is_submodule)
        for folder, tools in sorted(found.items())
        if tools
        for is_submodule in [folder != "." and any(_holds(own, folder) or _holds(folder, own) for own in submodules)]
    ]


def _checkouts_in(project: Project) -> Iterator[Path]:
    """The submodules, and the other repositories at the root or in the project's folder, that hold BI files."""
    if not (isinstance(project.tree, GitTree) and (top := project.top)):
        return
    home = top / project.folder
    nested = (mark.parent for folder in (top, home) for mark in folder.glob("[!.]*/.git"))
    for folder in sorted({*nested, *(top / pin for pin in project.tree.pins())}):
        is_other = folder.is_symlink() or home.is_relative_to(folder) or (folder / "dbt_project.yml").exists()
        if not is_other and _NOT_IN_USE.isdisjoint(folder.relative_to(top).parts):
            paths = (path for path, _ in bi_files_in(ForeignTree(folder), ""))
            if any(_NOT_IN_USE.isdisjoint(path.split("/")) for path in paths):
                yield folder


def _in_repository(project: Project) -> Iterator[tuple[str, str]]:
    """The BI files by their paths from the project, less samples and those of another dbt project."""
    marks = (path for path in project.tree.files("") if posixpath.basename(path) == "dbt_project.yml")
    others = [own for own in map(posixpath.dirname, marks) if not _holds(own or ".", project.folder or ".")]
    tools = dict(bi_files_in(project.tree, ""))
    for path in project.files(suffixes=(".yml", ".yaml")):
        if _LIGHTDASH_META.search(project.read_text(path) or ""):
            tools.setdefault(posixpath.join(project.folder, path), "Lightdash")
    for path, tool in tools.items():
        own = Path(os.path.relpath(path, project.folder or ".")).as_posix()
        if _NOT_IN_USE.isdisjoint(own.split("/")) and not any(_holds(folder, path) for folder in others):
            yield own, tool


def _holds(folder: str, path: str) -> bool:
    return path_below(folder, path) is not None


def _top_folder(path: str) -> str:
    """The widest folder that holds the file and not the project, so that files which are added later count too.

    >>> [_top_folder(own) for own in ("../looker/views/a.lkml", "../../a.lkml", "views/a.lkml")]
    ['../looker', '../..', '.']
    """
    steps = path.split("/")[:-1]
    return "/".join(steps[: steps.count("..") + 1]) if ".." in steps else "."
