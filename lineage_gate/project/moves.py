"""Finding where a project lay before it was moved. Taken for a new one, it would pass whatever else changed."""

from __future__ import annotations

import posixpath
from contextlib import suppress

from lineage_gate.model import InputError
from lineage_gate.project.project_files import DBT_PROJECT, PROJECT_FILES, own_settings
from lineage_gate.workspace import GitTree, Project

_SQL = (".sql", ".sqlx")


def moved_from(before: Project, after: Project) -> str | None:
    """The folder that the project has moved from, if any. `before` is the old side at the project's new folder."""
    is_dbt = after.read_bytes(DBT_PROJECT) is not None
    marks = (DBT_PROJECT,) if is_dbt else own_settings(after) or PROJECT_FILES
    if not (isinstance(before.tree, GitTree) and isinstance(after.tree, GitTree)):
        return None
    if any(before.read_bytes(name) is not None for name in marks):
        return None
    has_mark, had_sql = any(after.read_bytes(name) is not None for name in marks), before.files(suffixes=_SQL)
    if had_sql and not has_mark:
        return None
    then = before.tree.paths()
    gone = then - after.tree.paths()
    marked = {posixpath.dirname(path) for path in then if has_mark and posixpath.basename(path) in marks}
    folders = {own for own in marked if any(posixpath.join(own, name) in gone for name in marks)}
    # Without a file that marks it, or with one that stays behind, only its SQL shows where it lay.
    if not (folders or had_sql):
        possible = marked if is_dbt else _sources_of_sql(after, gone)
        folders = {own for own in possible if _is_emptied(before.tree.files(own), gone)}
    if len(folders) < 2:
        return next(iter(folders), None)
    likeness = {own: _likeness(before.at(own), after) for own in sorted(folders)}
    best = [own for own in likeness if likeness[own] == max(likeness.values())]
    if best[1:]:
        cause = "the project has moved here from " + " or ".join(f"{own or '.'}/" for own in best)
        remedy = "Name the old side with its folder, as in `main:FOLDER`, or move one project at a time."
        raise InputError(cause, path=after.folder or ".", remedy=remedy)
    return best[0]


def _sources_of_sql(after: Project, gone: set[str]) -> set[str]:
    """The folders that have lost one of the project's SQL files: at the same path, else of the same name, else any."""
    paths = set(after.files(suffixes=_SQL))
    names = set(map(posixpath.basename, paths))
    lost = [path.split("/") for path in gone if posixpath.basename(path) in names]
    folders = {"/".join(parts[:at]) for parts in lost for at in range(len(parts)) if "/".join(parts[at:]) in paths}
    lost = lost or [path.split("/") for path in gone if paths and path.lower().endswith(_SQL)]
    return folders or ({posixpath.commonpath(["/".join(parts[:-1]) for parts in lost])} if lost else set())


def _is_emptied(paths: list[str], gone: set[str]) -> bool:
    """Whether most of the SQL is gone. A project that only gave some models to a new one has not moved."""
    sql = [path for path in paths if path.lower().endswith(_SQL)]
    return 2 * len(gone.intersection(sql)) > len(sql)


def _likeness(old: Project, new: Project) -> tuple[bool, int, bool, int]:
    """Ranks by dbt's name for the project, the paths that both have, the folder's name, and the equal files."""
    shared = set(old.files()) & set(new.files())
    return (
        _dbt_name(old) == _dbt_name(new),
        len(shared),
        posixpath.basename(old.folder) == posixpath.basename(new.folder),
        sum(old.read_bytes(path) == new.read_bytes(path) for path in shared),
    )


def _dbt_name(project: Project) -> object:
    with suppress(InputError):
        if isinstance(settings := project.read_yaml(DBT_PROJECT), dict):
            return settings.get("name")
    return None
