"""A folder that holds SQLMesh or Dataform projects, with any plain SQL or dbt project beside them.

Every command looks for them, so what reads them, and with it the SQL parser, is imported only once one is found.
"""

from __future__ import annotations

from collections.abc import Sequence

from lineage_gate.model import Definition
from lineage_gate.readers.frameworks.homes import homes_in
from lineage_gate.readers.protocol import ProjectReader, Reading
from lineage_gate.workspace import Project


def _dialect(project: Project) -> str | None:
    from lineage_gate.readers.frameworks.together import common_dialect

    return common_dialect(project)


def _read(project: Project, dialect: str, declared: Sequence[Definition]) -> Reading:
    from lineage_gate.readers.frameworks.together import read_together

    return read_together(project, dialect, declared)


READER = ProjectReader(lambda project: bool(homes_in(project)), _read, _dialect)
