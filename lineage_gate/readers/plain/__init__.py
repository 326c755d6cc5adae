"""A folder of plain SQL files."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence

from lineage_gate.model import Definition
from lineage_gate.sql import tidy
from lineage_gate.workspace import Project


def read_plain(project: Project, dialect: str, declared: Sequence[Definition]) -> list[Definition]:
    """The definitions in the project's SQL files, with the `declared` tables that none of them defines."""
    models = []
    for path in project.files(suffixes=(".sql",)):
        name = posixpath.splitext(posixpath.basename(path))[0]
        sql = tidy(project.read_text(path) or "", dialect)
        models.append(Definition("model", name, path, dialect=dialect, sql=sql, aliases=(name.lower(),)))
    return [*models, *declared]
