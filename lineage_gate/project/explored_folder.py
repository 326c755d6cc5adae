"""Which folder to explore, where the one at hand is no project.

A check must see every edit, so it reads all that lies in such a folder. A page or a trace that takes a project and its
test fixtures for one only misleads.
"""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Callable
from pathlib import Path

from lineage_gate.model import InputError
from lineage_gate.model.wording import counted, some_of
from lineage_gate.project.project_files import NOT_THE_USERS, PROJECT_FILES, defining_files, is_project, outermost
from lineage_gate.project.sides import open_project
from lineage_gate.readers.frameworks.homes import homes_in, is_for_tests
from lineage_gate.workspace import Project, bi_files_in


def folder_to_explore(start: Path, tell: Callable[[str], None]) -> Path:
    """The project below `start`, if nothing but tests and examples lies beside it. Otherwise `start`.

    It refuses a folder that holds only tests and examples, with several projects among them.
    """
    if is_project(start):
        return start
    files = open_project(start)
    homes = {home.folder for home in homes_in(files)}
    folders = [] if "" in homes else sorted(outermost(homes | _marked_folders(files)), key=_nearest_first)
    if not folders:
        return start
    real = [own for own in folders if not is_for_tests(f"{start.resolve().name}/{own}")]
    names = [(start / own).as_posix() for own in real or folders]
    held = f"{counted(len(names), 'project')} ({some_of(names, 5)})"
    remedy = f"`--project {shlex.quote(names[0])}`"
    if not _has_files_of_its_own(files, folders):
        if len(real) == 1:
            tell(f"Reading the project in {names[0]}.")
            return start / real[0]
        if not real and folders[1:]:
            whole = f"`--project {shlex.quote(start.as_posix())}` reads all of it as one."
            cause = f"the folder is no project, but holds {held}"
            raise InputError(cause, remedy=f"Choose one, as in {remedy}. {whole}")
    tell(f"Reading the whole folder, which holds {held}. To read a project alone, with its own settings, add {remedy}.")
    return start


def _marked_folders(files: Project) -> set[str]:
    paths = files.files(suffixes=tuple(f"/{name}" for name in PROJECT_FILES))
    return {posixpath.dirname(path) for path in paths if NOT_THE_USERS.isdisjoint(path.split("/"))}


def _nearest_first(folder: str) -> tuple[int, str]:
    return folder.count("/"), folder


def _has_files_of_its_own(files: Project, folders: list[str]) -> bool:
    if any(defining_files(_without_tests(files), *folders)):
        return True
    inside = tuple(f"{own}/" for own in folders)
    paths = (posixpath.relpath(f"/{path}", f"/{files.folder}") for path, _ in bi_files_in(files.tree, files.folder))
    return any(not (path.startswith(inside) or is_for_tests(posixpath.dirname(path))) for path in paths)


def _without_tests(files: Project) -> Project:
    return files.without(path for path in files.files() if is_for_tests(posixpath.dirname(path)))


def may_be_state_of(folder: Path, project: Path) -> bool:
    """Whether the folder could be an earlier or later copy of the project, in which every file may have moved.

    It cannot if it is the project or a part of it, or if the project has nothing to compare.
    """
    here, there = project.resolve(), folder.resolve()
    if there == here:
        return False
    files, theirs = open_project(project), set(defining_files(open_project(folder)))
    ours = set(files.files())
    if ours & theirs:
        return True
    if there.is_relative_to(here) and any((there.relative_to(here) / path).as_posix() in ours for path in theirs):
        return False
    return is_project(project) or any(defining_files(_without_tests(files)))
