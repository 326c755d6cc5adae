"""Which folder to explore, where the one at hand is no project.

A check must see every edit, so it reads all that lies in such a folder. A page or a trace of several projects and their
test fixtures, taken for one, only misleads.
"""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from lineage_gate.model import InputError
from lineage_gate.model.wording import counted, some_of
from lineage_gate.project.moves import dbt_name
from lineage_gate.project.project_files import NOT_THE_USERS, PROJECT_FILES, defines_beside, is_project
from lineage_gate.project.sides import open_project
from lineage_gate.readers.frameworks.homes import homes_in, is_for_tests
from lineage_gate.workspace import Project, bi_files_in

_DEFINING = (".sql", ".sqlx", ".yml", ".yaml", ".lkml")


def folder_to_explore(start: Path, tell: Callable[[str], None]) -> Path:
    """The only project below `start`, or `start` if it is a project or has SQL, semantic or BI files of its own.

    It refuses a folder that holds nothing but several projects. Tests and examples count only where there is no other.
    """
    if is_project(start):
        return start
    files = open_project(start)
    homes = {home.folder for home in homes_in(files)}
    folders = [] if "" in homes else _outermost(homes | _marked_folders(files))
    if not folders:
        return start
    choices = [own for own in folders if not is_for_tests(own)] or folders
    names = [(start / own).as_posix() for own in choices]
    held = f"{counted(len(names), 'project')} ({some_of(names, 5)})"
    remedy = f"`--project {shlex.quote(names[0])}`"
    # Only SQLMesh and Dataform projects keep their settings when they are read from above.
    if _has_files_of_its_own(files, folders) or (folders[1:] and homes.issuperset(folders)):
        tell(f"Reading the whole folder, which holds {held}. To read a project alone, add {remedy}.")
        return start
    if names[1:]:
        whole = f"`--project {shlex.quote(start.as_posix())}` reads all of it as one."
        raise InputError(f"the folder is no project, but holds {held}", remedy=f"Choose one, as in {remedy}. {whole}")
    tell(f"Reading the project in {names[0]}.")
    return start / choices[0]


def _marked_folders(files: Project) -> set[str]:
    paths = files.files(suffixes=tuple(f"/{name}" for name in PROJECT_FILES))
    return {posixpath.dirname(path) for path in paths if NOT_THE_USERS.isdisjoint(path.split("/"))}


def _outermost(folders: set[str]) -> list[str]:
    """Those that lie in no other, the nearest first."""
    kept = (own for own in folders if folders.isdisjoint(map(str, PurePosixPath(own).parents)))
    return sorted(kept, key=lambda own: (own.count("/"), own))


def _has_files_of_its_own(files: Project, folders: list[str]) -> bool:
    rest = files.without(path for path in files.files() if is_for_tests(posixpath.dirname(path)))
    if defines_beside(rest, *folders):
        return True
    inside = tuple(f"{own}/" for own in folders)
    paths = (posixpath.relpath(f"/{path}", f"/{files.folder}") for path, _ in bi_files_in(files.tree, files.folder))
    return any(not (path.startswith(inside) or is_for_tests(posixpath.dirname(path))) for path in paths)


def may_be_state_of(folder: Path, project: Path) -> bool:
    """Whether the folder could be an earlier or later copy of the project. False only where it plainly is not."""
    here, there = project.resolve(), folder.resolve()
    is_inside = there.is_relative_to(here)
    if there == here or (is_inside and is_project(folder) and not is_project(project)):
        return False
    old, new = open_project(folder), open_project(project)
    before, after = (set(own.files(suffixes=_DEFINING)) - set(PROJECT_FILES) for own in (old, new))
    if dbt_name(old) and dbt_name(new):
        return dbt_name(old) == dbt_name(new) or 2 * len(before & after) > min(len(before), len(after))
    if before & after:
        return True
    is_part = is_inside and any(path.startswith(f"{there.relative_to(here).as_posix()}/") for path in after)
    return bool(after) and not (is_part or is_project(folder))
