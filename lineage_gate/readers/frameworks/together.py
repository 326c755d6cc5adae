"""Reading each project in the folder with its own reader, and the files beside them with dbt's or the plain one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module

from lineage_gate.model import Deferred, Definition, FilePart
from lineage_gate.readers.declared import with_declared
from lineage_gate.readers.frameworks.homes import Home, homes_in, is_sqlmesh_model
from lineage_gate.readers.frameworks.linking import Tenant, linked
from lineage_gate.readers.frameworks.protocol import FrameworkReader
from lineage_gate.readers.frameworks.settings_files import missing_parts, missing_settings
from lineage_gate.readers.protocol import Account, ProjectReader, Reading, Survey
from lineage_gate.workspace import Project

# The order in which they keep an id and count as a table's builder. A dbt project's semantic layers name its ids.
_DBT, _FRAMEWORK, _PLAIN, _FIXTURE = range(4)


def _reader(home: Home) -> FrameworkReader:
    reader: FrameworkReader = import_module(f"{__package__}.{home.framework.lower()}").READER
    return reader


def dialect_of(home: Home) -> str | None:
    """The dialect that the project's own settings name."""
    return _reader(home).dialect(home)


def common_dialect(project: Project) -> str | None:
    """That of the SQL and the semantic layers beside the projects. A nested project does not speak for other SQL."""
    homes = homes_in(project)
    rest, reader = _beside(project, homes)
    speaking = [home for home in homes if not home.folder] if _sql_files(rest) else homes
    return reader.dialect(rest) or next(filter(None, map(dialect_of, speaking)), None)


def read_together(project: Project, dialect: str, declared: Sequence[Definition]) -> Reading:
    homes = homes_in(project)
    is_stated = project.config.dialect is not None
    readings = [_reader(home).read(home, dialect if is_stated else dialect_of(home) or dialect) for home in homes]
    for own in dict.fromkeys(map(_reader, homes)):
        _link(own, [reading for reading, home in zip(readings, homes, strict=True) if _reader(home) is own])
    tenants = list(map(_tenant, homes, readings))
    rest, reader = _beside(project, homes)
    beside = reader.read(rest, dialect, ())
    beside.accounts = [partial(_within, rest, account) for account in beside.accounts]
    is_plain = type(beside) is Reading
    whole = linked([*tenants, Tenant(beside, "sql", (_PLAIN if is_plain else _DBT,), is_plain)])
    whole.entries = with_declared(whole.entries, declared)
    whole.diagnostics = [*whole.diagnostics, *missing_settings(homes)]
    whole.accounts = [*whole.accounts, partial(missing_parts, homes)]
    # dbt's semantic layers ask more of its reading than the entries.
    vars(beside).update(vars(whole))
    return beside


def _link(reader: FrameworkReader, readings: Sequence[Reading]) -> None:
    """Projects that define the same model are never loaded together, so each of those reads only its own."""
    reader.link(readings)
    built = [{entry.id for entry in own.entries if not entry.id.startswith("source.")} for own in readings]
    shared = {node for node, count in Counter(node for nodes in built for node in nodes).items() if count > 1}
    if apart := [own for own, nodes in zip(readings, built, strict=True) if nodes & shared]:
        for group in ([own for own in readings if own not in apart], *([own] for own in apart)):
            reader.link(group)


def _tenant(home: Home, reading: Reading) -> Tenant:
    label = (home.folder or home.framework).lower().replace(".", "_")
    depth = home.folder.count("/") + bool(home.folder)
    return Tenant(_with_folder(reading, home.folder), label, (_FIXTURE if home.is_for_tests else _FRAMEWORK, depth))


def _with_folder(reading: Reading, folder: str) -> Reading:
    """Each node and each part of a file notes its project's folder."""

    def placed(own: Definition) -> Definition:
        return replace(own, framework_folder=folder)

    def deferred(own: Deferred) -> Deferred:
        return Deferred(own.id, lambda neighbours: (built := own.build(neighbours)) and placed(built))

    def parts(account: Account, survey: Survey) -> Iterable[FilePart]:
        return (replace(own, framework_folder=folder) if own.subject else own for own in account(survey))

    accounts: list[Account] = [partial(parts, own) for own in reading.accounts]
    entries = (deferred(own) if isinstance(own, Deferred) else placed(own) for own in reading.entries)
    return replace(reading, entries=list(entries), accounts=accounts) if folder else reading


def _beside(project: Project, homes: Sequence[Home]) -> tuple[Project, ProjectReader]:
    """The files that are no framework's, and their reader."""
    from lineage_gate.readers import dbt, plain
    from lineage_gate.readers.dbt.project.packages import files_in_dbts_paths

    owned = {path for home in homes for path in _sql_files(project, home.folder) if _reader(home).owns(home, path)}
    if not dbt.READER.recognises(rest := project.without(owned)):
        return rest, plain.READER
    # dbt would take their seeds, Python models and YAML for its own. In a folder such as `macros`, both tools read.
    theirs = {path for home in homes for folder in home.own_folders for path in project.files(folder)}
    theirs |= owned
    shared = {path for path in theirs & files_in_dbts_paths(project) if not is_sqlmesh_model(project, path)}
    return project.without(theirs - shared), dbt.READER


def _sql_files(project: Project, folder: str = "") -> list[str]:
    from lineage_gate.readers.plain.files import SUFFIXES

    return project.files(folder, SUFFIXES)


def _within(project: Project, account: Account, survey: Survey) -> Iterable[FilePart]:
    return account(replace(survey, project=project))
