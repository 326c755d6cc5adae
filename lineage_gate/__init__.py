"""Fails a pull request that changes what a consumed column or metric means.

from lineage_gate import extract_lineage, lineage_check

lineage_check(extract_lineage("old"), extract_lineage("new"))
"""

from importlib import import_module
from typing import TYPE_CHECKING

from lineage_gate.model import Finding, InputError, Lineage, LineageDiff, __version__

if TYPE_CHECKING:
    from lineage_gate.api.library import (
        LineageCheckFailure,
        extract_lineage,
        lineage_changelog,
        lineage_check,
        lineage_comparison_sql,
        lineage_diff,
        lineage_from_json,
        lineage_json,
        lineage_plan,
    )

__all__ = [
    "Finding",
    "InputError",
    "Lineage",
    "LineageCheckFailure",
    "LineageDiff",
    "__version__",
    "extract_lineage",
    "lineage_changelog",
    "lineage_check",
    "lineage_comparison_sql",
    "lineage_diff",
    "lineage_from_json",
    "lineage_json",
    "lineage_plan",
]

# Hidden from type checkers, which would otherwise accept any name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("lineage_gate.api.library"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
