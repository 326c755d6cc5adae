"""A few input rows on which the old and new SQL of a finding differ."""

from __future__ import annotations

import re
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import replace

from lineage_gate.example_rows.engine import Engine
from lineage_gate.example_rows.inputs import ExampleSide
from lineage_gate.example_rows.search import NodeSearch
from lineage_gate.example_rows.trials import Allowance
from lineage_gate.model import Finding, Lineage, LineageDiff
from lineage_gate.model.consequences.example import ExampleRows
from lineage_gate.runtime import on_deep_stack

RULES = ("column-changed", "rows-changed")
TOTAL_WORK = 30_000
"""For all the findings of one change, in the units of `Allowance`."""
_SHORT_EDIT = 16


@on_deep_stack
def with_examples(diff: LineageDiff, engine: Engine | None = None) -> LineageDiff:
    """The diff with an example on each finding for which one is found. Those that block are searched first."""
    wanted = sorted(
        (own for own in diff.findings if own.rule in RULES),
        key=lambda own: (not own.blocks, own.accepted is not None, own.severity != "breaking"),
    )
    changed: dict[str, set[str]] = defaultdict(set)
    for finding in wanted:
        for key in (key for own in finding.changes for key in own.keys):
            changed[key.node].update([key.column.lower()] if key.column else [])
    old, new = map(ExampleSide, diff.aligned or (diff.old, diff.new))
    budget = Allowance(TOTAL_WORK)
    searches: dict[str, NodeSearch] = {}
    found: dict[int, ExampleRows | None] = {}
    with nullcontext(engine) if engine else Engine() as running:
        for finding in wanted:
            if finding.node not in searches:
                searches[finding.node] = NodeSearch(old, new, finding.node, running, budget, changed[finding.node])
            found[id(finding)] = searches[finding.node].example(_column_of(finding), _words_of(finding))
    return replace(diff, findings=tuple(replace(own, example=found.get(id(own))) for own in diff.findings))


@on_deep_stack
def find_example(old: Lineage, new: Lineage, node: str, engine: Engine) -> ExampleRows | None:
    """Rows on which the node's two definitions differ in their rows, or in any column that both have."""
    return NodeSearch(ExampleSide(old), ExampleSide(new), node, engine, Allowance(TOTAL_WORK)).example(None)


def _column_of(finding: Finding) -> str | None:
    return finding.column.lower() if finding.column and finding.rule == "column-changed" else None


def _words_of(finding: Finding) -> set[str]:
    """Those of its edit. In a long one, only those that came or went."""
    before, after = (set(re.findall(r"\w+", (text or "").lower())) for text in (finding.before, finding.after))
    return before | after if len(before | after) <= _SHORT_EDIT else before ^ after
