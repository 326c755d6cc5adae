"""The drafts that every BI tool is read into."""

from __future__ import annotations

from typing import Literal

from lineage_gate.readers.semantic.drafts import Draft
from lineage_gate.readers.semantic.layer import Layer


def draft_table(layer: Layer, tool: str, name: str, path: str, line: int) -> Draft:
    """The cube of a view, dataset or table. If another format has the name, the tool's goes before it."""
    draft = layer.draft("cube", name, path, line, tool.lower())
    draft.bi_tool = tool
    return draft


def draft_content(
    layer: Layer, tool: str, form: Literal["chart", "dashboard"], name: str, title: str, path: str, line: int
) -> Draft:
    """The exposure of a chart or dashboard. Its name should outlast a new title.

    A chart `reads` the members that it uses. A dashboard reads its charts, and the members that it filters by.
    """
    draft = layer.draft("exposure", name, path, line, tool.lower())
    draft.bi_tool = tool
    draft.about |= {"label": title, "type": form}
    return draft
