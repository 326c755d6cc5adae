"""Examples in Markdown. They take only the room that the rest of the comment leaves, so they push no finding out."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lineage_gate.model import Finding, name_of
from lineage_gate.model.wording import counted, readable
from lineage_gate.report.examples.layout import MARK, ShownCell, ShownTable, lay_out
from lineage_gate.report.markdown.inline import code

# Short of a comment's 65,536 characters by enough for the Action's footer and our own headings.
_COMMENT_BYTES = 64_000
_OURS = re.compile(r"NULL|true|false|-?\d+(\.\d+)?", re.ASCII)


class ExampleSlot(NamedTuple):
    """A place in the report for the examples of these findings, less those that an earlier place showed."""

    findings: Sequence[Finding]
    is_folded: bool = False


def with_examples_placed(blocks: Sequence[str | ExampleSlot]) -> Iterator[str]:
    room = _COMMENT_BYTES - sum(len(block.encode()) + 2 for block in blocks if isinstance(block, str))
    shown: set[int] = set()
    for block in blocks:
        if isinstance(block, str):
            yield block
            continue
        waiting = [own for own in block.findings if own.example and id(own) not in shown]
        texts = []
        for finding in waiting:
            text = _example(finding, titled=block.is_folded)
            if (size := len(text.encode()) + 2) <= room:
                room -= size
                texts.append(text)
                shown.add(id(finding))
        if not block.is_folded:
            yield from texts
        elif waiting:
            left = len(waiting) - len(texts)
            texts += [f"**{left} left out for lack of space.** `lineage-gate diff --examples` shows all."] * bool(left)
            title = f"Example rows for {counted(len(waiting), 'change')}"
            yield "\n\n".join([f"<details>\n<summary>{title}</summary>", *texts, "</details>"])


def _example(finding: Finding, *, titled: bool) -> str:
    assert finding.example
    shown = lay_out(finding, finding.example)
    subject = finding.origin or readable(name_of(finding.node, finding.column))
    blocks = [f"**Example{f' of {code(subject)}' if titled else ''}:** {_words(shown.summary)}."]
    for table in shown.tables:
        blocks += _table(table)
    if shown.remarks:
        blocks.append(f"Note: {'; '.join(map(_words, shown.remarks))}.")
    return "\n\n".join(blocks)


def _words(marked: str) -> str:
    return "".join(code(part) if number % 2 else part for number, part in enumerate(marked.split(MARK)))


def _table(table: ShownTable) -> Iterator[str]:
    left_out = f" ({table.left_out})" if table.left_out else ""
    yield f"{'Result' if table.sides else 'Input'} {code(table.title)}{left_out}"
    if table.columns:
        grid = [[code(name) for name in table.columns], *([_cell(cell) for cell in row] for row in table.rows)]
        if table.sides:
            grid = [[side, *row] for side, row in zip(["", *table.sides], grid, strict=True)]
        grid.insert(1, ["---"] * len(grid[0]))
        # A bar ends a cell even inside a code span.
        yield "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in grid)


def _cell(cell: ShownCell) -> str:
    text = cell.text if not cell.text or _OURS.fullmatch(cell.text) else code(cell.text)
    text = "_NULL_" if text == "NULL" else text
    return f"**{text}** ◀" if cell.differs else text
