"""What `init` finds out about a repository: where its project is, and production's target and dialect."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from lineage_gate.commands.production import own_targets
from lineage_gate.model import InputError
from lineage_gate.project.project_files import DBT_PROJECT, NOT_THE_USERS, only_home, outermost, project_around
from lineage_gate.readers.dbt.project.detection import profile_name
from lineage_gate.readers.dbt.project.profiles import (
    IN_PROCESS,
    ProfileTarget,
    names_production,
    production_choices,
    targets_in,
)
from lineage_gate.readers.frameworks.homes import homes_in
from lineage_gate.readers.frameworks.together import dialect_of
from lineage_gate.sql import known_dialect
from lineage_gate.workspace import Project, bi_files_in, decode, load_yaml, open_directory

_DEPENDENCY_FILES = ("requirements*.txt", "requirements*.in", "pyproject.toml", "Pipfile", "environment.y*ml")
_ADAPTER = re.compile(r"#.*|\bdbt[-_]([a-z]+)", re.IGNORECASE)


def find_project(start: Path, top: Path) -> Path:
    """The project around the folder or the only one below it, else the folder if it holds SQL or BI files."""
    project = open_directory(start)
    files = project.files()
    if (around := project_around(start)) and around.is_relative_to(top):
        return around
    own = [path for path in files if NOT_THE_USERS.isdisjoint(path.split("/"))]
    dbt_folders = {posixpath.dirname(path) or "." for path in own if posixpath.basename(path) == DBT_PROJECT}
    found = sorted(outermost(dbt_folders))
    if len(found) > 1:
        cause = f"holds several dbt projects: {', '.join(found)}"
        raise InputError(cause, path=str(start), remedy="Choose one with --project.")
    if found:
        return start / found[0]
    if homes_in(project):
        return start / (only_home(project) or "")
    has_bi = any(bi_files_in(project.tree, project.folder))
    if not (any(path.lower().endswith(".sql") for path in own) or has_bi):
        raise InputError("holds no project and no SQL", path=str(start), remedy="Name the folder with --project.")
    return start


def homes_beside(project: Path, start: Path) -> tuple[Path, ...]:
    """The SQLMesh and Dataform projects in `start` that a project further down leaves out."""
    homes = () if start.is_relative_to(project) else homes_in(open_directory(start))
    folders = (start / own.folder for own in homes if not own.is_for_tests)
    return tuple(own for own in folders if not own.is_relative_to(project))


class FoundFramework(NamedTuple):
    """A SQLMesh or Dataform project."""

    name: str
    folder: str
    dialect: str | None


def find_frameworks(project: Project) -> tuple[FoundFramework, ...]:
    return tuple(FoundFramework(own.framework, own.folder, dialect_of(own)) for own in homes_in(project))


@dataclass(frozen=True, slots=True)
class Production:
    """What is known of the warehouse that builds the tables which people read."""

    dialect: str | None = None
    source: Path | None = None
    """The file that shows the dialect."""
    target: str | None = None
    doubt: str = ""
    """A sentence that names the choices, where the files do not settle it."""


def find_production(folder: Path, top: Path, project: Project, target: str | None, dialect: str | None) -> Production:
    """Production's target and dialect. Either may be given, where the user knows it."""
    targets = [*(own._replace(path=str(folder / own.path)) for own in own_targets(project)), *_outside(project, top)]
    if target and targets and all(own.name != target for own in targets):
        remedy = f"Choose one of {_listed(targets)}."
        raise InputError(f"no profile has the target `{target}`", remedy=remedy)
    named = sorted((own for own in targets if own.name == target), key=lambda own: not own.is_own)
    fitting = [own for own in targets if not dialect or own.dialect in (None, dialect)]
    choices, doubt = named[:1] or production_choices(fitting), ""
    if choices[1:]:
        doubt = f"Production may be {_listed(choices, ' or ')}."
    elif choices and not target and names_production(choices[0], targets):
        target, others = choices[0].name, [own for own in targets if own.name != choices[0].name]
        if not choices[0].is_named_production:
            doubt = f"No target is named for production, so {choices[0]} was chosen over {_listed(others)}."
    elif targets and not (choices or dialect):
        doubt = f"No target looks like production: there is only {_listed(targets)}."
    if dialect:
        return Production(dialect, None, target, doubt)
    is_known = bool(named) or any(own.is_named_production for own in choices)
    likely = _likely_dialects(choices or targets, _dependencies(folder, top), is_production=is_known)
    if len(likely) != 1:
        return Production(None, None, target, doubt or (f"It may be {' or '.join(sorted(likely))}." if likely else ""))
    [(dialect, source)] = likely.items()
    return Production(dialect, source, target, doubt)


def _listed(targets: Sequence[ProfileTarget], separator: str = ", ") -> str:
    return separator.join(dict.fromkeys(map(str, targets)))


def _likely_dialects(
    targets: Sequence[ProfileTarget], installed: Mapping[str, Path], *, is_production: bool
) -> Mapping[str, Path]:
    """Each with the file that shows it. Unless the targets are known to be production, a warehouse wins over DuckDB."""
    of_targets = {own.dialect: Path(own.path) for own in reversed(targets) if own.dialect}
    if is_production and of_targets:
        return of_targets
    warehouses = ({key: own[key] for key in own if key not in IN_PROCESS} for own in (of_targets, installed))
    return next(filter(None, warehouses), of_targets or installed)


def _outside(project: Project, top: Path) -> Iterator[ProfileTarget]:
    """The project's targets in the files that other projects share."""
    with suppress(InputError):
        if name := profile_name(project):
            folders = (top, top / ".dbt", Path(os.environ.get("DBT_PROFILES_DIR") or top), Path.home() / ".dbt")
            for file in (folder / "profiles.yml" for folder in folders):
                yield from targets_in(_document(file), str(file), name, project.config.env)


def _dependencies(project: Path, top: Path) -> dict[str, Path]:
    """The dialect of each dbt adapter that the project, or else the repository, installs."""
    for folder in (project, top):
        files = [file for pattern in _DEPENDENCY_FILES for file in sorted(folder.glob(pattern))]
        adapters = [(known_dialect(name), file) for file in files for name in _ADAPTER.findall(_text(file))]
        if dialects := {dialect: file for dialect, file in reversed(adapters) if dialect}:
            return dialects
    return {}


def _document(file: Path) -> Any:
    """The file's YAML, or None. An error is not reported, because its message could quote a password."""
    try:
        return load_yaml(_text(file), file.name)
    except InputError:
        return None


def _text(file: Path) -> str:
    try:
        return decode(file.read_bytes())
    except OSError:
        return ""
