"""Comparing the two slices, again if the comparison wanted more nodes."""

from __future__ import annotations

from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from lineage_gate.model import InputError, LineageDiff
from lineage_gate.project.loading import LoadedSide, Loader
from lineage_gate.project.narrowing.scope import NeedsWhole
from lineage_gate.project.narrowing.sides import NarrowSides
from lineage_gate.project.pipeline import compare_sides
from lineage_gate.project.sides import OpenedSide
from lineage_gate.runtime import on_deep_stack

_MOST_COMPARISONS = 4


class ComparedSlices(NamedTuple):
    diff: LineageDiff
    """Its sides are slices that can still be asked about their surroundings."""
    loaded: tuple[LoadedSide, LoadedSide]
    """The slices before they were reconciled."""
    sides: NarrowSides
    is_dated: bool
    """Whether the day of the check may have decided a finding."""


@on_deep_stack
def compare_slices(old: OpenedSide, new: OpenedSide, loader: Loader) -> ComparedSlices | None:
    """None where it takes a whole analysis, which also words any error."""
    days_asked = []

    def today() -> datetime:
        days_asked.append(day := new.time())
        return day

    with suppress(NeedsWhole, InputError):
        sides = NarrowSides(old, new, loader)
        for _ in range(_MOST_COMPARISONS):
            diff = compare_sides(*(loaded := sides.loaded()), loader, today=today)
            if not sides.widen(diff):
                sides.keep(holds_files=loader.options.holds_files)
                return ComparedSlices(diff, loaded, sides, bool(days_asked))
    return None
