"""One reader for each kind of input. Each yields definitions."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from importlib import import_module

from lineage_gate.model import Deferred, Definition
from lineage_gate.readers.declared import declared_tables
from lineage_gate.readers.frameworks.homes import homes_in
from lineage_gate.readers.protocol import ProjectReader, Reading
from lineage_gate.workspace import NothingToRead, Project

PROJECT_READERS = ("lineage_gate.readers.frameworks", "lineage_gate.readers.dbt", "lineage_gate.readers.plain")
"""The first that recognises a project reads it, and those after it are never imported. The last takes any project."""


def read_project(project: Project, dialect: str | None = None) -> Reading:
    """The project's tables, then the semantic layers and consumers on top of them."""
    return ProjectFiles(project, dialect).whole()


class ProjectFiles:
    """A project whose nodes are rendered only when they are asked for, where its reader allows that."""

    def __init__(self, project: Project, dialect: str | None) -> None:
        readers = (import_module(module).READER for module in PROJECT_READERS)
        reader: ProjectReader = next(reader for reader in readers if reader.recognises(project))
        self.project, self._dialect = project, _dialect(project, reader, dialect)
        self._tables = reader.read(project, self._dialect, declared_tables(project.config, self._dialect))

    def whole(self) -> Reading:
        tables = self._tables.entries
        return replace(self._reading, entries=[*tables, *self._reading.entries])

    def indexed(self, earlier: ProjectFiles | None) -> Reading:
        """A reading with an index of all its nodes, and no entries. `earlier` is the old side, once it is indexed."""
        index = self._tables.indexed(earlier._tables if earlier else None)
        index.add_entries(self._reading.entries)
        return replace(self._reading, entries=(), index=index)

    def hold(self) -> None:
        """Keeps in memory each file that `whole` will read."""
        for project in {self.project, *self._tables.projects}:
            project.hold()

    @cached_property
    def _reading(self) -> Reading:
        """Its entries are only those of the semantic layers and consumers."""
        # Imported here, so that the readers of logs and events do not pay for sqlglot and Jinja.
        from lineage_gate.readers.semantic import read_semantic

        project, tables = self.project, self._tables
        semantic = read_semantic(project, self._dialect, tables)
        nodes = (*tables.ids(), *(entry.id for entry in semantic.entries))
        has_logic = any(not node.startswith(("source.", "exposure.")) for node in nodes)
        has_logic = has_logic or any(map(_is_bi, semantic.entries))
        if not (has_logic or semantic.diagnostics or _has_sql_files(project) or homes_in(project)):
            raise NothingToRead("holds no SQL", path=project.folder or ".", remedy="Name the project's folder instead.")
        diagnostics, accounts = [*tables.diagnostics, *semantic.diagnostics], [*tables.accounts, *semantic.accounts]
        return Reading(semantic.entries, tables.packages, diagnostics, tables.disabled, accounts, tables.loads)


def _is_bi(entry: Definition | Deferred) -> bool:
    return isinstance(entry, Definition) and bool(entry.bi_tool)


def _dialect(project: Project, reader: ProjectReader, given: str | None) -> str:
    """The given dialect, else the config's, else the one that the project's files name, else the generic one."""
    from lineage_gate.readers.semantic.bi.dialect import bi_dialect
    from lineage_gate.sql import GENERIC, check_dialect

    config = project.config
    if given is not None:
        return check_dialect(given)
    if config.dialect is not None:
        return check_dialect(config.dialect, path=config.path, line=config.lines.get("dialect"))
    return reader.dialect(project) or (None if _has_sql_files(project) else bi_dialect(project)) or GENERIC


def _has_sql_files(project: Project) -> bool:
    from lineage_gate.readers.plain.files import SUFFIXES

    return bool(project.files(suffixes=SUFFIXES))
