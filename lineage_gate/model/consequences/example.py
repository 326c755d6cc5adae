"""A few input rows on which a node's old and new SQL differ."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any

Cell = str | int | float | bool | None


class NestedCell(str):
    """An array or a struct, as JSON text."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class ExampleTable:
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]

    def to_dict(self) -> dict[str, Any]:
        rows = [[json.loads(cell) if isinstance(cell, NestedCell) else cell for cell in row] for row in self.rows]
        return {"columns": list(self.columns), "rows": rows}


@dataclass(frozen=True, slots=True)
class ExampleRows:
    inputs: tuple[tuple[str, ExampleTable], ...]
    """Each table that the node reads, after its id. A column that is left out is null."""
    old: ExampleTable
    new: ExampleTable
    translated_from: str = ""
    """The project's dialect, unless that is DuckDB's."""
    node: str = ""
    """Whose results these are, where a report shows them under the finding of another node."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "inputs": [{"node": node} | table.to_dict() for node, table in self.inputs],
            "old": self.old.to_dict(),
            "new": self.new.to_dict(),
            "translated_from": self.translated_from or None,
        }
