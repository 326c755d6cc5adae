"""One reader for each kind of input. Each yields definitions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from lineage_gate.model import Deferred, Definition, Diagnostic
from lineage_gate.workspace import NothingToRead, Project


@dataclass(frozen=True, slots=True)
class Reading:
    entries: list[Definition | Deferred]
    dialect: str
    packages: Mapping[str, str] = field(default_factory=dict)
    diagnostics: tuple[Diagnostic, ...] = ()
    """Those that belong to no node."""
    disabled: Mapping[str, str] = field(default_factory=dict)
    """The source digests, by path, of the models that the settings switch off."""


def _read_plain(project: Project, dialect: str, declared: Sequence[Definition]) -> list[Definition]:
    from lineage_gate.readers.plain import read_plain

    return read_plain(project, dialect, declared)


def _has_sql_files(project: Project) -> bool:
    from lineage_gate.readers.plain import SUFFIXES

    return bool(project.files(suffixes=SUFFIXES))


def read_project(project: Project, dialect: str | None = None) -> Reading:
    """The dialect is the given one, else the config's, else that of a dbt profile, else the generic one."""
    # Imported here, so that the readers of logs and events do not pay for sqlglot and Jinja.
    from lineage_gate.readers.dbt import is_dbt_project, profile_dialect, read_dbt
    from lineage_gate.readers.declared import declared_tables, with_declared
    from lineage_gate.readers.semantic import read_semantic
    from lineage_gate.sql import GENERIC, check_dialect

    config = project.config
    is_dbt = is_dbt_project(project)
    if dialect is not None:
        dialect = check_dialect(dialect)
    elif config.dialect is not None:
        dialect = check_dialect(config.dialect, path=config.path, line=config.lines.get("dialect"))
    else:
        dialect = (profile_dialect(project) if is_dbt else None) or GENERIC

    declared = declared_tables(config, dialect)
    dbt = read_dbt(project, dialect) if is_dbt else None
    tables = with_declared(dbt.entries, declared) if dbt else _read_plain(project, dialect, declared)
    entries = [*tables, *read_semantic(project, dialect, dbt, tables)]
    has_logic = any(not entry.id.startswith(("source.", "exposure.")) for entry in entries)
    if not has_logic and not _has_sql_files(project):
        raise NothingToRead("holds no SQL", path=project.folder or ".", remedy="Name the project's folder instead.")
    if dbt is None:
        return Reading(entries, dialect)
    return Reading(entries, dialect, dbt.packages, tuple(dbt.diagnostics), dbt.disabled)
