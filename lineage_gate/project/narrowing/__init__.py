"""Comparing two sides by the nodes near the edit alone. The findings are those of a whole analysis.

The *scope* holds each node that differs between the sides in any way, and all that may read one. Every other node is
the same on both sides, so it can give no finding, and is looked at only when a node of the scope asks about it.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from lineage_gate.model import InputError, LineageDiff
from lineage_gate.model.slicing.lineage_slice import on_first_use, without_surroundings
from lineage_gate.project.loading import LoadedSide, Loader
from lineage_gate.project.narrowing.planning import sides_to_plan_with
from lineage_gate.project.narrowing.scope import NeedsWhole
from lineage_gate.project.narrowing.sides import NarrowSides
from lineage_gate.project.pipeline import compare_sides
from lineage_gate.project.reconcile import reconcile
from lineage_gate.project.sides import OpenedSide
from lineage_gate.runtime import on_deep_stack
from lineage_gate.workspace import Config

__all__ = ["compare_near_edit", "sides_to_plan_with"]

_MOST_COMPARISONS = 4


class NearDiff(NamedTuple):
    of_slices: LineageDiff
    loaded: tuple[LoadedSide, LoadedSide]
    """The slices before they were reconciled."""
    diff: LineageDiff
    """The same findings with whole sides, which are analysed when one of them is first used."""


@on_deep_stack
def compare_near_edit(old: OpenedSide, new: OpenedSide, loader: Loader) -> NearDiff | None:
    """None where it takes a whole analysis, which also words any error."""
    if not (old.files and new.files) or old.holder or loader.has_catalog:
        return None
    if _how_it_is_read(old.files.config) != _how_it_is_read(new.files.config) or new.files.config.openlineage:
        return None
    if any(own.mounts and not own.files(suffixes=(".sql",)) for own in (old.files, new.files)):
        return None
    with suppress(NeedsWhole, InputError):
        sides = NarrowSides(old, new, loader)
        for _ in range(_MOST_COMPARISONS):
            diff = compare_sides(*(loaded := sides.loaded()), loader, today=new.time)
            if not sides.widen(diff):
                sides.keep(holds_files=loader.options.holds_files)
                loader.save()
                return NearDiff(diff, loaded, _with_whole_sides(diff, sides, loader))
    return None


def _with_whole_sides(near: LineageDiff, sides: NarrowSides, loader: Loader) -> LineageDiff:
    whole = cache(lambda: reconcile(*sides.whole(), loader)[0])
    old, new = on_first_use(lambda: whole().stated[0]), on_first_use(lambda: whole().stated[1])
    aligned = on_first_use(lambda: whole().aligned[0]), on_first_use(lambda: whole().aligned[1])
    slices = without_surroundings(near.old), without_surroundings(near.new)
    return replace(near, old=old, new=new, aligned=aligned, slices=slices)


def _how_it_is_read(config: Config) -> Config:
    return replace(config, lines={}, fail_on=None, rules={}, policy=None, owners={})
