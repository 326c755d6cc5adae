"""An example as a sentence and small tables, whatever the format. Names and values have passed `safe_line`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from lineage_gate.model import Finding, name_of
from lineage_gate.model.consequences.example import Cell, ExampleRows, ExampleTable, NestedCell
from lineage_gate.model.wording import counted, some_of
from lineage_gate.report.escape import safe_line
from lineage_gate.report.examples.pairing import ComparedRow, compare_results
from lineage_gate.report.wording import shortened

MARK = "\0"
"""Stands on both sides of a name or value in a sentence. Escaped text cannot hold it."""
_MOST_COLUMNS = 8
_MOST_ROWS = 12
_CELL_WIDTH = 40


class ShownCell(NamedTuple):
    text: str
    differs: bool = False


class ShownTable(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[ShownCell]]
    sides: Sequence[str] = ()
    """In the table of results, who gives each row: `old`, `new` or `both`."""
    left_out: str = ""


class ShownExample(NamedTuple):
    summary: str
    tables: Sequence[ShownTable]
    remarks: Sequence[str]


def lay_out(finding: Finding, example: ExampleRows) -> ShownExample:
    node, column = (example.node, None) if example.node else (finding.node, finding.column)
    columns, rows = compare_results(example.old, example.new)
    tables = [_input(name, table) for name, table in example.inputs if table.rows]
    remarks = []
    if empty := [_marked(name_of(name)) for name, table in example.inputs if not table.rows]:
        remarks.append(f"{some_of(empty, 4)} {'have' if empty[1:] else 'has'} no rows")
    if example.translated_from:
        remarks.append(f"translated from {_marked(example.translated_from)}, and run on DuckDB")
    summary = f"{_given(example)}, {_outcome(example, name_of(node), column, columns, rows)}"
    return ShownExample(summary, [*tables, _results(name_of(node), column, columns, rows)], remarks)


def _given(example: ExampleRows) -> str:
    filled = [_marked(name_of(name)) for name, table in example.inputs if table.rows]
    if not (count := sum(len(table.rows) for _, table in example.inputs)):
        return "with no input rows"
    return f"for {'this row' if count == 1 else f'these {count} rows'} of {some_of(filled, 3)}"


def _outcome(example: ExampleRows, node: str, own: str | None, columns: list[str], rows: list[ComparedRow]) -> str:
    before, after = len(example.old.rows), len(example.new.rows)
    if before != after:
        return f"{_marked(node)} had {counted(before, 'row') if before else 'no rows'} and now has {after or 'none'}"
    changed = [row for row in rows if row.side != "both"]
    # With more rows, which became which is our guess.
    if len(changed) == 2 and (places := _differing(changed, columns, own)):
        old, new = (_marked(_text(row, places[0])) for row in changed)
        return f"{_marked(columns[places[0]])} was {old} and is now {new}"
    return f"{_marked(node)} differs" + (f" in {counted(len(changed) // 2, 'row')}" if changed else "")


def _differing(rows: Sequence[ComparedRow], columns: list[str], own: str | None) -> list[int]:
    """The places of the columns with a cell that differs, the finding's own first."""
    places = {place for row in rows for place in row.instead}
    return sorted(places, key=lambda place: (columns[place].lower() != (own or "").lower(), place))


def _input(node: str, table: ExampleTable) -> ShownTable:
    places = range(len(table.columns))
    kept = _kept_columns([place for place in places if any(row[place] is not None for row in table.rows)], places)
    rows = [[ShownCell(_clipped(_literal(row[place]))) for place in kept] for row in table.rows[:_MOST_ROWS]]
    title = _clipped(name_of(node), 80)
    if not kept:
        return ShownTable(title, [], [], left_out=f"{counted(len(table.rows), 'row')} of NULLs")
    left_out = _left_out(len(table.rows) - len(rows), len(places) - len(kept))
    return ShownTable(title, [_clipped(table.columns[place]) for place in kept], rows, left_out=left_out)


def _results(node: str, own: str | None, columns: list[str], rows: list[ComparedRow]) -> ShownTable:
    places = range(len(columns))
    filled = [place for place in places if any(row.cells.get(place) is not None for row in rows)]
    # Two places are saved for the leading columns, which tend to say what a row is about.
    kept = _kept_columns([*_differing(rows, columns, own)[: _MOST_COLUMNS - 2], *filled], places)
    shown = rows[:_MOST_ROWS]
    cells = [[ShownCell(_text(row, place), place in row.instead) for place in kept] for row in shown]
    left_out = _left_out(len(rows) - len(shown), len(columns) - len(kept))
    names = [_clipped(columns[place]) for place in kept]
    return ShownTable(_clipped(node, 80), names, cells, [row.side for row in shown], left_out)


def _kept_columns(first: Sequence[int], others: Sequence[int]) -> list[int]:
    return sorted(list(dict.fromkeys([*first, *others]))[:_MOST_COLUMNS])


def _left_out(rows: int, columns: int) -> str:
    counts = ((rows, "more row"), (columns, "more column"))
    return " ".join(f"and {counted(count, noun)}" for count, noun in counts if count)


def _text(row: ComparedRow, place: int) -> str:
    """Empty for a column that the row's side lacks. Of a long value, the part in which it differs is kept."""
    if place not in row.cells:
        return ""
    text = _literal(row.cells[place])
    other = _literal(row.instead[place]) if place in row.instead else ""
    shared = next((n for n, pair in enumerate(zip(text, other, strict=False)) if pair[0] != pair[1]), 0)
    is_hidden = max(len(text), len(other)) > _CELL_WIDTH and shared > _CELL_WIDTH // 2
    return _clipped(f"...{text[shared - _CELL_WIDTH // 4 :]}" if is_hidden else text)


def _literal(value: Cell) -> str:
    """As in SQL, so that NULL, 'NULL', '' and 1 and '1' all look different."""
    if isinstance(value, NestedCell):
        return value
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "NULL" if value is None else str(value).lower().removesuffix(".0")


def _clipped(text: str, limit: int = _CELL_WIDTH) -> str:
    return shortened(safe_line(text[: limit + 1].replace("\t", "\\t")), limit)


def _marked(text: str) -> str:
    return f"{MARK}{_clipped(text, 80)}{MARK}"
