"""The `plan` command, up to the point of printing."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from lineage_gate.model import LineageDiff
from lineage_gate.project.options import DEFAULTS, Options
from lineage_gate.project.side_pair import SidePair
from lineage_gate.project.sides import Spec

if TYPE_CHECKING:
    from lineage_gate.deploy.build_plan import BuildPlan


@dataclass(frozen=True, slots=True)
class PlanResult:
    plan: BuildPlan
    diff: LineageDiff
    notices: tuple[str, ...] = ()
    """Sentences about the run itself, for a log."""


def run_plan(
    old: Spec | None = None,
    new: Spec | None = None,
    options: Options = DEFAULTS,
    *,
    staged: bool = False,
    merge_base: bool = False,
) -> PlanResult:
    sides = SidePair(old, new, options, staged=staged, merge_base=merge_base)
    diff = sides.diff()
    return PlanResult(plan_for(sides, diff), diff, (*sides.notices, *sides.cautions))


def plan_for(sides: SidePair, diff: LineageDiff) -> BuildPlan:
    """The plan for the diff of these sides, with commands that run from the current folder."""
    # Imported here, so that a check does not pay for it.
    from lineage_gate.deploy.build_plan import build_plan
    from lineage_gate.deploy.tools.protocol import ToolCall

    options, files = sides.options, sides.new.files
    folder = options.project if sides.home.resolve() == options.project.resolve() else sides.home.resolve()
    folder = Path() if folder.resolve() == Path.cwd().resolve() else folder
    has_profiles = files and files.read_bytes("profiles.yml") is not None and not os.environ.get("DBT_PROFILES_DIR")
    return build_plan(sides.to_plan_with(diff), ToolCall(folder, options.vars, sides.project_name, bool(has_profiles)))
