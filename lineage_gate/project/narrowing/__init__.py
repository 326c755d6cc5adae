"""Comparing two sides by the nodes near the edit alone. The findings are those of a whole analysis.

The *scope* holds each node that differs between the sides in any way, and all that may read one. Every other node is
the same on both sides, so it can give no finding, and is looked at only when a node of the scope asks about it.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from lineage_gate.model import InputError, LineageDiff
from lineage_gate.project.loading import Loader
from lineage_gate.project.narrowing.refreshes import for_the_plan
from lineage_gate.project.narrowing.scope import NeedsWhole
from lineage_gate.project.narrowing.sides import NarrowSides
from lineage_gate.project.pipeline import compare_sides, may_need_refresh
from lineage_gate.project.sides import OpenedSide
from lineage_gate.runtime import on_deep_stack
from lineage_gate.workspace import Config

__all__ = ["compare_near_edit"]

_MOST_COMPARISONS = 4


@on_deep_stack
def compare_near_edit(
    old: OpenedSide, new: OpenedSide, loader: Loader, with_refresh_command: Callable[[LineageDiff], LineageDiff]
) -> LineageDiff | None:
    """The diff, with slices for its sides. None where it takes a whole analysis, which also words any error."""
    if not (old.files and new.files) or old.holder or loader.has_catalog:
        return None
    if _how_it_is_read(old.files.config) != _how_it_is_read(new.files.config) or new.files.config.openlineage:
        return None
    try:
        sides = NarrowSides(old, new, loader)
        for _ in range(_MOST_COMPARISONS):
            diff = compare_sides(*sides.loaded(), loader, today=new.time)
            if not sides.widen(diff):
                diff = _with_plan(diff, sides, with_refresh_command) if may_need_refresh(diff) else diff
                loader.save()
                return diff
    except (NeedsWhole, InputError):
        pass
    return None


def _how_it_is_read(config: Config) -> Config:
    return replace(config, fail_on=None, rules={}, policy=None, owners={})


def _with_plan(diff: LineageDiff, sides: NarrowSides, planned: Callable[[LineageDiff], LineageDiff]) -> LineageDiff:
    return replace(planned(for_the_plan(diff, sides.new)), aligned=diff.aligned)
