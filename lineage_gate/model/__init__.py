"""Frozen data that every other package shares. It imports none of them."""

from lineage_gate.model.definition import (
    REMAINDER,
    UNSEEN,
    DeclaredColumn,
    Deferred,
    Definition,
    Ingredient,
    Kind,
    Mark,
    Member,
    Neighbours,
    Place,
    Settings,
    Shape,
    Sql,
)
from lineage_gate.model.diagnostic import Diagnostic
from lineage_gate.model.digest import digest
from lineage_gate.model.errors import InputError
from lineage_gate.model.finding import EdgeChange, FailOn, Finding, LineageDiff, Severity, Verdict
from lineage_gate.model.graph import Graph
from lineage_gate.model.lineage import (
    ROW_TYPES,
    SEMANTIC_TYPES,
    VALUE_TYPES,
    Analysis,
    Column,
    Edge,
    Lineage,
    Location,
    Node,
    name_of,
)
from lineage_gate.model.version import __version__

__all__ = [
    "REMAINDER",
    "ROW_TYPES",
    "SEMANTIC_TYPES",
    "UNSEEN",
    "VALUE_TYPES",
    "Analysis",
    "Column",
    "DeclaredColumn",
    "Deferred",
    "Definition",
    "Diagnostic",
    "Edge",
    "EdgeChange",
    "FailOn",
    "Finding",
    "Graph",
    "Ingredient",
    "InputError",
    "Kind",
    "Lineage",
    "LineageDiff",
    "Location",
    "Mark",
    "Member",
    "Neighbours",
    "Node",
    "Place",
    "Settings",
    "Severity",
    "Shape",
    "Sql",
    "Verdict",
    "__version__",
    "digest",
    "name_of",
]
