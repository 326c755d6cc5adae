"""Reading a dbt project from its files alone: no warehouse, no profile and no dbt."""

from lineage_gate.readers.dbt.project.detection import is_dbt_project, profile_dialect
from lineage_gate.readers.dbt.reading import read_dbt
from lineage_gate.readers.protocol import ProjectReader

READER = ProjectReader(is_dbt_project, read_dbt, profile_dialect)
