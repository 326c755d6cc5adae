"""From a diff to what must be built, refreshed and dropped."""

from __future__ import annotations

import shlex
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from lineage_gate.deploy.dbt_commands import DbtCall, dbt_commands, function_selectors
from lineage_gate.deploy.left_behind import LeftBehind, doubtful_moves, left_behind
from lineage_gate.deploy.reasons import reasons_to_build
from lineage_gate.deploy.recreated import recreated, with_narrower_types, with_stale_rows
from lineage_gate.deploy.script_files import script_files
from lineage_gate.deploy.selectors import Selectors
from lineage_gate.deploy.tables import Tables
from lineage_gate.deploy.through_sources import read_through_sources
from lineage_gate.model import LineageDiff
from lineage_gate.model.consequences.tables import FalseChange, Refresh


@dataclass(frozen=True, slots=True)
class BuildPlan:
    """What takes a warehouse that holds the old side to the new one."""

    build: tuple[str, ...] = ()
    """Ids, parents first. Those that need a full refresh are among them."""
    reasons: Mapping[str, str] = field(default_factory=dict)
    full_refresh: tuple[Refresh, ...] = ()
    drop: tuple[LeftBehind, ...] = ()
    commands: tuple[str, ...] = ()
    """For dbt: lines for a POSIX shell, to run in order."""
    selectors: Mapping[str, str] = field(default_factory=dict)
    """For dbt: by id, the selector that picks just that node. None holds a space, and none is quoted for a shell."""
    files: tuple[str, ...] = ()
    """For plain SQL: the files to run, in order."""
    warnings: tuple[str, ...] = ()
    false_changes: tuple[FalseChange, ...] = ()
    functions: Mapping[str, str] = field(default_factory=dict)
    """For dbt: by the id of each caller of an edited function, the selector of the functions above it."""

    def selection(self, nodes: Collection[str]) -> tuple[str, ...]:
        """dbt's selectors for these of its nodes, and for the functions that must be made first."""
        return tuple(own[node] for own in (self.selectors, self.functions) for node in nodes if node in own)

    def to_dict(self) -> dict[str, Any]:
        return {
            "build": list(self.build),
            "full_refresh": [own._asdict() | {"instead": own.instead or None} for own in self.full_refresh],
            "drop": [own.table for own in self.drop],
            "commands": list(self.commands),
            "files": list(self.files),
            "reasons": dict(self.reasons),
            "selectors": dict(self.selectors),
            "left_behind": [own._asdict() for own in self.drop],
            "false_changes": [own._asdict() for own in self.false_changes],
            "warnings": list(self.warnings),
        }


def build_plan(diff: LineageDiff, call: DbtCall | None = None) -> BuildPlan:
    """It analyses nothing, and takes no notice of severities and waivers."""
    tables, call = Tables(diff), call or DbtCall()
    unlinked = read_through_sources(tables, diff.differences)
    stayed = {node: "it changes, and may keep its table" for node in diff.differences if tables.may_have_stayed(node)}
    others = (*with_stale_rows(tables, unlinked | stayed), *with_narrower_types(tables, diff.refreshes))
    refreshes = {own.node: own for own in (*recreated(tables), *others, *diff.refreshes)}
    reasons = reasons_to_build(diff, tables, refreshes, unlinked)
    build = tuple(reasons)
    refreshes = {node: refreshes[node] for node in build if node in refreshes}
    commands, selected, files = list[str](), dict[str, str](), tuple[str, ...]()
    if tables.is_dbt and build:
        selectors = Selectors(tables.new.values(), call.project_name)
        selected = {node: selectors.of(tables.new[node], is_costly=node in refreshes) for node in build}
        if diff.new.packages and diff.new.packages != diff.old.packages and diff.old.leftovers is not None:
            commands.append(shlex.join(["dbt", "deps", *call.flags]))
        commands += dbt_commands(tables, build, refreshes, selectors, call.flags)
    elif build:
        files = script_files(tables, build)
    findings = (own for finding in diff.findings for own in finding.changes)
    broken = (own for own in findings if own.rule == "broken-reference" and own.node in reasons)
    return BuildPlan(
        build,
        reasons,
        full_refresh=tuple(refreshes.values()),
        drop=tuple(left_behind(diff, tables)),
        commands=tuple(commands),
        selectors=selected,
        files=files,
        warnings=(*(f"The build will fail, as {own.message}" for own in broken), *doubtful_moves(tables)),
        false_changes=diff.false_changes,
        functions=function_selectors(tables, selected),
    )
