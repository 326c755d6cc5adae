"""Lays the old result beside the new one. Rows have no order, so they are paired by how alike they are."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Literal, NamedTuple

from lineage_gate.model.consequences.example import Cell, ExampleTable

# Pairing takes quadratic time, and no report shows this many.
_MOST_PAIRED = 50

_Cells = Mapping[int, Cell]


class ComparedRow(NamedTuple):
    side: Literal["old", "new", "both"]
    cells: _Cells
    """By the column's place. A column that its side lacks is missing."""
    instead: _Cells
    """Where the row that it is paired with differs, what that one has."""


def compare_results(old: ExampleTable, new: ExampleTable) -> tuple[list[str], list[ComparedRow]]:
    """The columns of either side; then each old row before the new one that it became, the others, and equal ones."""
    keys = [_column_keys(table) for table in (old, new)]
    names = dict(zip(keys[0], old.columns, strict=True)) | dict(zip(keys[1], new.columns, strict=True))
    places = {key: place for place, key in enumerate(names)}
    shared = [places[key] for key in keys[0] if key in keys[1]]
    before, after = (
        [{places[key]: cell for key, cell in zip(own, row, strict=True)} for row in table.rows]
        for own, table in zip(keys, (old, new), strict=True)
    )

    def identity(row: _Cells) -> tuple[object, ...]:
        return tuple(_identity(row[place]) for place in shared)

    waiting: dict[tuple[object, ...], list[dict[int, Cell]]] = {}
    for row in after:
        waiting.setdefault(identity(row), []).append(row)
    equal, gone = [], list[_Cells]()
    for row in before:
        if twins := waiting.get(identity(row)):
            equal.append(ComparedRow("both", row | twins.pop(), {}))
        else:
            gone.append(row)
    come: list[_Cells] = [row for rows in waiting.values() for row in rows]
    return list(names.values()), [*_paired(gone, come, shared), *equal]


def _paired(gone: list[_Cells], come: list[_Cells], shared: list[int]) -> list[ComparedRow]:
    differences = {
        (one, other): [place for place in shared if _identity(old[place]) != _identity(new[place])]
        for one, old in enumerate(gone[:_MOST_PAIRED])
        for other, new in enumerate(come[:_MOST_PAIRED])
    }
    olds, news, rows = dict(enumerate(gone)), dict(enumerate(come)), []
    for (one, other), places in sorted(differences.items(), key=lambda item: len(item[1])):
        if one in olds and other in news:
            old, new = olds.pop(one), news.pop(other)
            rows.append(ComparedRow("old", old, {place: new[place] for place in places}))
            rows.append(ComparedRow("new", new, {place: old[place] for place in places}))
    rows += [ComparedRow("old", row, {}) for row in olds.values()]
    return rows + [ComparedRow("new", row, {}) for row in news.values()]


def _column_keys(table: ExampleTable) -> list[tuple[str, int]]:
    """A query may give two columns one name."""
    seen: Counter[str] = Counter()
    keys = []
    for name in map(str.lower, table.columns):
        keys.append((name, seen[name]))
        seen[name] += 1
    return keys


def _identity(cell: Cell) -> tuple[bool, Cell]:
    # To Python, True is 1.
    return isinstance(cell, bool), cell
