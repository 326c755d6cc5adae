"""Comparing two plans. Equal means the same result on any data; when in doubt, they differ."""

from lineage_gate.sql.compare.comparison import Comparison, compare, is_volatile
from lineage_gate.sql.compare.description import Describer
from lineage_gate.sql.compare.types import Type, declared_type, normal_type
from lineage_gate.sql.compare.view import View, own_name
from lineage_gate.sql.compare.wording import Difference, narrowed

__all__ = [
    "Comparison",
    "Describer",
    "Difference",
    "Type",
    "View",
    "compare",
    "declared_type",
    "is_volatile",
    "narrowed",
    "normal_type",
    "own_name",
]
