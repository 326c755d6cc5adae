"""Which fields and charts a change really reaches, and which it breaks."""

from __future__ import annotations

from collections.abc import Sequence

from lineage_gate.diff.bi.faults import is_unedited_chart
from lineage_gate.diff.side import DiffSide
from lineage_gate.model import Place


def still_reached(starts: Sequence[Place], impact: list[Place], old: DiffSide, new: DiffSide) -> list[Place]:
    """The impact less the columns that are only listed, and the charts that are gone or no longer use any of it."""
    if not old.bi_nodes:
        return impact
    impact = [place for place in impact if not old.is_idle(place)]
    content = {place for place in impact if place.node in old.bi_nodes and place.node.startswith("exposure.")}
    if not content:
        return impact
    kept = [place for place in impact if place not in content or is_unedited_chart(place.node, old, new)]
    left = content.difference(kept, new.graph.impact([*starts, *kept]))
    return [place for place in impact if place not in left]


def with_their_users(broken: Sequence[Place], new: DiffSide) -> tuple[Place, ...]:
    """The broken fields and charts, then all that cannot run without them."""
    return (*broken, *(place for place in new.graph.impact(broken) if not new.is_idle(place)))
