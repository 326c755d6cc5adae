"""The tables that keep something from earlier runs, and that an ordinary run will therefore not put right."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from lineage_gate.diff.cause import Cause
from lineage_gate.diff.ledger import Changed, Ledger
from lineage_gate.diff.refreshing.columns import ColumnOutcome, incremental_columns, seed_columns
from lineage_gate.diff.refreshing.content import ContentChanges
from lineage_gate.diff.refreshing.keeping import Keeping, batch_advice, keeping_of, other_way
from lineage_gate.diff.refreshing.reasons import changed_setup, has_other_partitioning, stale_query, stale_rows
from lineage_gate.diff.refreshing.snapshots import false_change
from lineage_gate.model.consequences.tables import FalseChange, Refresh


@dataclass(slots=True)
class NextRun:
    refreshes: list[Refresh] = field(default_factory=list)
    false_changes: list[FalseChange] = field(default_factory=list)
    causes: list[Cause] = field(default_factory=list)
    """Those of the rule `refresh-needed`."""
    content: dict[str, Changed] = field(default_factory=dict)
    """What differs in each table's content, as `ContentChanges` finds it."""


def next_run(ledger: Ledger, causes: Iterable[Cause]) -> NextRun:
    """What the first run after the change needs. The ledger has visited every node."""
    found, content = NextRun(), ContentChanges(ledger, causes)
    old, new = ledger.old, ledger.new
    for node in ledger.changed:
        if node not in ledger.touched or node not in old or node not in new:
            continue
        content.visit(node)
        keeping = keeping_of(node, old, new)
        if keeping == "history":
            if reason := false_change(node, ledger, content.of(node)):
                found.false_changes.append(FalseChange(node, reason))
            else:
                content.clear(node)
        elif keeping:
            columns = _column_outcome(node, keeping, ledger, content)
            if reasons := [*columns.reasons, *_other_reasons(node, keeping, ledger, content)]:
                is_reshaped = bool(columns.failure) or has_other_partitioning(node, ledger)
                reasons += () if is_reshaped else batch_advice(new.definition(node))
                instead = other_way(new.definition(node), is_reshaped=is_reshaped)
                found.refreshes.append(Refresh(node, "; ".join(reasons), instead))
            if columns.failure:
                message = f"{new.definition(node).name} must be rebuilt: {columns.failure}"
                place = new.place(node, columns.column)
                found.causes.append(Cause("refresh-needed", node, columns.column, message, place))
    found.content = {node: content.of(node) for node in ledger.changed}
    return found


def _column_outcome(node: str, keeping: Keeping, ledger: Ledger, content: ContentChanges) -> ColumnOutcome:
    if keeping == "columns":
        return seed_columns(node, ledger)
    return incremental_columns(node, ledger, content.of(node)) if keeping == "rows" else ColumnOutcome()


def _other_reasons(node: str, keeping: Keeping, ledger: Ledger, content: ContentChanges) -> Iterator[str]:
    if keeping == "query":
        yield from stale_query(node, ledger, content)
    elif keeping == "rows":
        yield from changed_setup(node, ledger)
        yield from stale_rows(node, ledger, content)
