"""A folder of plain SQL: bare queries, DDL, migrations, scripts and procedures."""

from __future__ import annotations

from collections.abc import Sequence

from lineage_gate.model import Definition
from lineage_gate.readers.plain.definitions import Builder
from lineage_gate.readers.plain.files import SUFFIXES, read_files
from lineage_gate.readers.plain.history import History
from lineage_gate.readers.plain.routines import in_force
from lineage_gate.readers.plain.steps import read_units
from lineage_gate.workspace import Project

__all__ = ["SUFFIXES", "read_plain"]


def read_plain(project: Project, dialect: str, declared: Sequence[Definition]) -> list[Definition]:
    """The definitions in the project's SQL files, with the `declared` tables that none of them defines."""
    values = {**project.config.env, **project.config.vars}
    units = in_force([unit for file in read_files(project) for unit in read_units(file, values, dialect)])
    for rank, unit in enumerate(units):
        unit.rank = rank
    return Builder(units, History(units, declared, dialect), dialect).definitions()
