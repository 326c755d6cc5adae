"""The files that mark a project's folder, and the one that a server keeps there."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from lineage_gate.model import InputError
from lineage_gate.readers.frameworks.homes import LAYOUTS, SETTINGS_FILES, homes_in
from lineage_gate.workspace import CONFIG_NAMES, Project, bi_files_in, find_repository, open_commit, open_directory

DBT_PROJECT = "dbt_project.yml"
SERVER_DATABASE = Path(".lineage-gate", "posted.db")
PROJECT_FILES = (DBT_PROJECT, *CONFIG_NAMES)
NOT_THE_USERS = frozenset({"dbt_packages", "dbt_modules", "target", "site-packages", "node_modules"})
_SQL = (".sql", ".sqlx")
_SEMANTIC_KEY = re.compile(r"^[ \t]*(?:cubes|views|metrics|semantic_models?|datasets|base_table):", re.MULTILINE)


def project_around(start: Path) -> Path | None:
    """The nearest folder, from this one up to its repository's root, that holds one of `PROJECT_FILES`.

    With none, it is the nearest SQLMesh or Dataform project, which a config further up would read as well.
    """
    folders = []
    for folder in (start, *start.parents):
        if _has_project_file(folder):
            return folder
        folders.append(folder)
        if (folder / ".git").exists():
            break
    return next(filter(_is_a_home, folders), None)


def is_project(folder: Path) -> bool:
    """Whether this very folder holds one of `PROJECT_FILES`, or the settings of SQLMesh or Dataform."""
    return _has_project_file(folder) or _is_a_home(folder)


def outermost(folders: set[str]) -> set[str]:
    """The folders that lie in no other of them."""
    return {own for own in folders if folders.isdisjoint(map(str, PurePosixPath(own).parents))}


def _has_project_file(folder: Path) -> bool:
    return any((folder / name).is_file() for name in PROJECT_FILES)


def _is_a_home(folder: Path) -> bool:
    # Listing a folder's files is dear, and one far up may be a user's whole home.
    layouts = (own for own in LAYOUTS.values() if (folder / own.folders[0]).is_dir())
    if not any((folder / name).is_file() for own in layouts for name in own.settings_files):
        return False
    with suppress(InputError):
        return bool(own_settings(open_directory(folder)))
    return False


def own_settings(project: Project) -> tuple[str, ...]:
    """The settings files of the SQLMesh or Dataform project in this very folder, if there is one."""
    if not any(project.read_bytes(name) is not None for name in SETTINGS_FILES):
        return ()
    return tuple(path for home in homes_in(project) if not home.folder for path in home.settings_paths)


def only_home(project: Project) -> str | None:
    """The folder of a SQLMesh or Dataform project, if nothing else in the folder is to be read."""
    folders = {home.folder for home in homes_in(project) if home.settings_paths}
    if len(folders) != 1 or not (folder := folders.pop()) or _defines_beside(project, folder):
        return None
    inside = posixpath.join(project.folder, folder, "")
    return folder if all(path.startswith(inside) for path, _ in bi_files_in(project.tree, project.folder)) else None


def configs_below(project: Project) -> list[str]:
    """The configs of the SQLMesh and Dataform projects further down, which do not count when read from here."""
    paths = project.files(suffixes=tuple(f"/{name}" for name in CONFIG_NAMES))
    folders = {home.folder for home in homes_in(project) if not home.is_for_tests} if paths else ()
    return [path for path in paths if posixpath.dirname(path) in folders]


def project_below(start: Path, base: str | None = None) -> Path | None:
    """The project further down a checkout, if it holds all the SQL and semantic definitions, and did at the base.

    Read from above, a dbt project would lack its settings, vars, macros and seeds, and an edit to those would pass.
    Any other would lack its config and waivers.
    """
    repository = find_repository(start)
    if repository is None or project_around(start.resolve()):
        return None
    # Most checkouts have no nested project, and asking git is cheaper than listing their files.
    marks = (f"*/{name}" for name in (DBT_PROJECT, *SETTINGS_FILES))
    if not repository.ask("ls-files", "--cached", "--others", "--exclude-standard", "--", *marks):
        return None
    with suppress(InputError):
        now = open_directory(start)
        folder = _topmost_dbt_project(now) or only_home(now)
        if not folder or _defines_beside(now, folder):
            return None
        with suppress(InputError):
            base = base or repository.default_base()
        # The project may have lain elsewhere at the base, or in this very folder.
        then = open_commit(repository, base, repository.folder_of(start))
        was_here = then.read_bytes(DBT_PROJECT) is not None or own_settings(then)
        former = _topmost_dbt_project(then) or only_home(then) or folder
        if was_here or not (then.config.path or _defines_beside(then, former)):
            return start / folder
    return None


def _topmost_dbt_project(project: Project) -> str | None:
    return min(map(posixpath.dirname, project.files(suffixes=(f"/{DBT_PROJECT}",))), key=len, default=None)


def _defines_beside(project: Project, folder: str) -> bool:
    return any(defining_files(project, folder))


def defining_files(project: Project, *left_out: str) -> Iterator[str]:
    """The SQL files and semantic YAML, but for those in the folders that are left out."""
    inside = tuple(f"{folder}/" for folder in left_out)
    paths = (path for path in project.files(suffixes=(*_SQL, ".yml", ".yaml")) if not path.startswith(inside))
    return (own for own in paths if own.lower().endswith(_SQL) or _SEMANTIC_KEY.search(project.read_text(own) or ""))
