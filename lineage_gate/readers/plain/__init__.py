"""A folder of plain SQL: bare queries, DDL, migrations, scripts and procedures."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from lineage_gate.model import Definition, FilePart
from lineage_gate.readers.plain.definitions import DefinitionBuilder
from lineage_gate.readers.plain.files import SUFFIXES, fragments_among, read_files
from lineage_gate.readers.plain.history import History
from lineage_gate.readers.plain.routines import in_force
from lineage_gate.readers.plain.steps import read_units
from lineage_gate.readers.protocol import ProjectReader, Reading, Survey
from lineage_gate.readers.semantic.bi.superset import included_files
from lineage_gate.runtime import UNREPEATABLE_CODES, codec_for, key_of
from lineage_gate.workspace import Project


class _Scripts(NamedTuple):
    definitions: tuple[Definition, ...]
    parts: tuple[FilePart, ...]
    loads: tuple[tuple[str, str], ...]


def read_plain(project: Project, dialect: str, declared: Sequence[Definition]) -> Reading:
    """The definitions in the project's SQL files, with the `declared` tables that none of them defines."""
    values = {**project.config.env, **project.config.vars}
    files = list(read_files(project))
    fragments = fragments_among(files, included_files(project)) if files else set()
    files = [file for file in files if file.path not in fragments]
    # Any file may affect any table, so the cache key covers them all.
    contents = (part for file in files for part in (file.path, file.text))
    key, codec = key_of("plain", repr((dialect, values, declared)), *contents), codec_for(_Scripts)
    if (known := project.cache.find(key, codec)) is None:
        units = in_force([unit for file in files for unit in read_units(file, values, dialect)])
        for rank, unit in enumerate(units):
            unit.rank = rank
        builder = DefinitionBuilder(units, History(units, declared, dialect), dialect)
        definitions, ledger = tuple(builder.definitions()), builder.ledger()
        known = _Scripts(definitions, tuple(ledger.parts()), tuple(ledger.loads()))
        may_differ_next_time = any(
            found.code in UNREPEATABLE_CODES for own in known.definitions for found in own.problems
        )
        project.cache.keep(key, None if may_differ_next_time else codec, known)
    account = partial(_parts, {file.path for file in files} | fragments, known.parts)
    return Reading(known.definitions, accounts=[account], loads=known.loads)


def _parts(read: set[str], statements: Sequence[FilePart], survey: Survey) -> Iterator[FilePart]:
    for path in survey.project.files(suffixes=SUFFIXES):
        yield FilePart(path, "compared") if path in read else FilePart(path, "harmless", "it undoes a migration")
    yield from statements


READER = ProjectReader(recognises=lambda _: True, read=read_plain)
