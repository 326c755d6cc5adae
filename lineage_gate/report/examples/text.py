"""An example in the terminal."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterator

from lineage_gate.model import Finding
from lineage_gate.report.escape import safe_line
from lineage_gate.report.examples.layout import MARK, ShownTable, lay_out


def example_lines(finding: Finding, highlight: Callable[[str], str]) -> Iterator[str]:
    """Escaped and indented. A cell that differs has a `*`, which a log without colours keeps."""
    if not finding.example:
        return
    shown = lay_out(finding, finding.example)
    yield safe_line(f"  example: {shown.summary.replace(MARK, '')}")
    for table in shown.tables:
        yield from _table_lines(table, highlight)
    yield from (safe_line(f"    ({remark.replace(MARK, '')})") for remark in shown.remarks)


def _table_lines(table: ShownTable, highlight: Callable[[str], str]) -> Iterator[str]:
    # Each line starts with words of ours, so that no name or value can pose as a command or a line of the report.
    yield safe_line(f"    {'result' if table.sides else 'input'} {table.title}")
    grid = [[(name, False) for name in table.columns]] * bool(table.columns)
    grid += [[(f"{text} *" if differs else text, differs) for text, differs in row] for row in table.rows]
    widths = [max(_width(text) for text, _ in column) for column in zip(*grid, strict=True)]
    for number, row in enumerate(grid):
        side = table.sides[number - 1] if number and table.sides else ""
        cells = (
            (highlight(text) if differs else text) + " " * (width - _width(text))
            for (text, differs), width in zip(row, widths, strict=True)
        )
        yield f"    {side:>6} | {' | '.join(cells)}".rstrip(" ")
    if table.left_out:
        yield f"{'':11}{table.left_out}"


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(own) else 1 + (unicodedata.east_asian_width(own) in "WF") for own in text)
