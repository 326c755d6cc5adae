"""The way from two loaded sides to their findings. Every command and Python function takes it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime

from lineage_gate import diff
from lineage_gate.consumers.additions import with_consumers
from lineage_gate.consumers.clock import now
from lineage_gate.model import Lineage, LineageDiff, Node
from lineage_gate.project.config_edits import with_hidden_breaks
from lineage_gate.project.loading import LoadedSide, Loader
from lineage_gate.project.reconcile import Reconciled, reconcile


def compare_sides(
    old: LoadedSide,
    new: LoadedSide,
    loader: Loader,
    consumers_of: Callable[[Lineage], Sequence[Node]] = lambda _: (),
    today: Callable[[], datetime] = now,
) -> LineageDiff:
    """Reconciles the sides and compares them. `consumers_of` finds who reads the old side from outside."""
    pair, *with_old_config = reconcile(old, new, loader)
    as_read = old.content if isinstance(old.content, Lineage) and not pair.stated[0].former_ids else pair.stated[0]
    consumers = consumers_of(as_read)
    found = _compare(pair, consumers, today)
    for other in with_old_config:
        found = with_hidden_breaks(found, _compare(other, consumers, today), other.undone_keys)
    return replace(found, old=with_consumers(found.old, consumers))


def _compare(pair: Reconciled, consumers: Sequence[Node], today: Callable[[], datetime]) -> LineageDiff:
    old, new = pair.aligned
    # A column that only an outside consumer names must not look like one that the old side had and the new one lost.
    old = with_consumers(old, consumers, list_columns=False)
    return replace(diff.diff_lineages(old, new, stated=pair.stated, today=today), aligned=pair.aligned)
