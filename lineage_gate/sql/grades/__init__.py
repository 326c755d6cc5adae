"""How two plans differ, once they are known to: in a column's type, in their grain, or only by rows or NULLs."""

from lineage_gate.sql.grades.filled_nulls import filled_columns
from lineage_gate.sql.grades.grain import has_other_grain
from lineage_gate.sql.grades.row_subsets import RowSubset, row_subset
from lineage_gate.sql.grades.type_families import (
    Families,
    families_of_declared,
    families_of_seed,
    have_other_types,
    type_change,
)
from lineage_gate.sql.grades.type_inference import TypedSide, TypeInference, branch_count, stated_type

__all__ = [
    "Families",
    "RowSubset",
    "TypeInference",
    "TypedSide",
    "branch_count",
    "families_of_declared",
    "families_of_seed",
    "filled_columns",
    "has_other_grain",
    "have_other_types",
    "row_subset",
    "stated_type",
    "type_change",
]
