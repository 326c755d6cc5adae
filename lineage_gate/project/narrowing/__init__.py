"""Comparing two sides by the nodes near the edit alone. The findings are those of a whole analysis.

The *scope* holds each node that differs between the sides in any way, and all that may read one. Every other node is
the same on both sides, so it can give no finding, and is looked at only when a node of the scope asks about it.

The modules that analyse are imported where they are needed, since a diff that was kept needs none of them.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from lineage_gate.model import Lineage, LineageDiff
from lineage_gate.model.slicing.lineage_slice import on_first_use, surroundings_of, without_surroundings
from lineage_gate.project.bi.gaps import imported_faults
from lineage_gate.project.loading import Loader
from lineage_gate.project.narrowing.idle_patterns import may_be_idle
from lineage_gate.project.narrowing.kept_diffs import KeptDiffs, NearDiff
from lineage_gate.project.sides import OpenedSide
from lineage_gate.runtime import UNREPEATABLE_CODES, has_overrun
from lineage_gate.workspace import Config, Project

if TYPE_CHECKING:
    from lineage_gate.project.narrowing.comparing import ComparedSlices
    from lineage_gate.project.reconcile import Reconciled


class Narrowing:
    """The check of two projects' files."""

    def __init__(self, old: OpenedSide, new: OpenedSide, loader: Loader) -> None:
        assert old.files and new.files
        self._projects = old.files.with_new_footprints(), new.files.with_new_footprints()
        self._sides = replace(old, project=self._projects[0]), replace(new, project=self._projects[1])
        self._loader, self._config = loader, new.files.config

    @classmethod
    def of(cls, old: OpenedSide, new: OpenedSide, loader: Loader) -> Narrowing | None:
        """None where it is plain beforehand that it takes a whole analysis."""
        if not (old.files and new.files) or old.holder or loader.has_catalog:
            return None
        if _how_it_is_read(old.files.config) != _how_it_is_read(new.files.config) or new.files.config.openlineage:
            return None
        return None if any(map(_has_only_bi, (old.files, new.files))) else cls(old, new, loader)

    @cached_property
    def near(self) -> NearDiff | None:
        """None if it takes a whole analysis after all."""
        options, has_mounts = self._loader.options, any(own.mounts for own in self._projects)
        may_keep = options.cache and not (options.holds_files or has_mounts)
        kept = KeptDiffs(*self._projects, self._loader) if may_keep else None
        if near := kept and kept.find():
            return near
        if (compared := self._compared) is None:
            return None
        diff, (old, new) = compared.diff, (self._loader.lineage_of(own) for own in compared.loaded)
        plain = replace(diff, old=without_surroundings(diff.old), new=without_surroundings(diff.new), aligned=None)
        cautions = tuple(imported_faults(old, new, self._config.bi_paths))
        near = NearDiff(plain, cautions, self._may_be_idle(diff.old, diff.new))
        if kept and not (compared.is_dated or _may_have_failed(diff)):
            kept.keep(near, (self._unedited(old), self._unedited(new)))
        self._loader.cache.save()
        return near

    def with_whole_sides(self, near: LineageDiff) -> LineageDiff:
        """The same findings. The sides are analysed when one of them is first used."""
        old, new = on_first_use(lambda: self._whole.stated[0]), on_first_use(lambda: self._whole.stated[1])
        aligned = on_first_use(lambda: self._whole.aligned[0]), on_first_use(lambda: self._whole.aligned[1])
        return replace(near, old=old, new=new, aligned=aligned, slices=(near.old, near.new))

    def to_plan_with(self, diff: LineageDiff) -> LineageDiff:
        """The diff, with slices for its sides if a build plan can be made from those."""
        from lineage_gate.project.narrowing.planning import sides_to_plan_with

        if diff.slices and not (diff.slices[0].nodes or diff.slices[1].nodes or diff.findings):
            return replace(diff, old=diff.slices[0], new=diff.slices[1], aligned=diff.slices)
        if self._compared and (aligned := sides_to_plan_with(near := self._compared.diff)):
            return replace(diff, old=near.old, new=near.new, aligned=aligned)
        return diff

    @cached_property
    def _compared(self) -> ComparedSlices | None:
        from lineage_gate.project.narrowing.comparing import compare_slices

        return compare_slices(*self._sides, self._loader)

    @cached_property
    def _whole(self) -> Reconciled:
        from lineage_gate.project.reconcile import reconcile

        old, new = self._compared.sides.whole() if self._compared else map(self._loader.load, self._sides)
        return reconcile(old, new, self._loader)[0]

    def _may_be_idle(self, *slices: Lineage) -> bool:
        outside = surroundings_of(slices[-1])
        return outside is None or may_be_idle(self._config, outside, *slices)

    def _unedited(self, side: Lineage) -> NearDiff:
        """The diff of a side with itself."""
        diagnostics = tuple(own for own in side.diagnostics if own.node not in side.nodes)
        no_nodes = replace(side, nodes={}, edges=(), definitions={}, locations={}, diagnostics=diagnostics)
        empty = without_surroundings(no_nodes)
        return NearDiff(LineageDiff((), empty, empty), (), self._may_be_idle(side))


def _may_have_failed(diff: LineageDiff) -> bool:
    """Whether a fault of ours or a limit may have shaped it, which another run may not meet."""
    codes = {own.code for side in (diff.old, diff.new) for own in side.diagnostics}
    is_unverified = any(each.rule == "model-unverified" for own in diff.findings for each in (own, *own.effects))
    return has_overrun() or is_unverified or not codes.isdisjoint(UNREPEATABLE_CODES)


def _how_it_is_read(config: Config) -> Config:
    return replace(config, lines={}, fail_on=None, rules={}, policy=None, owners={})


def _has_only_bi(project: Project) -> bool:
    return bool(project.mounts) and not project.files(suffixes=(".sql",))
