"""The `plan` command."""

from __future__ import annotations

from typing import Annotated, Literal

import typer

from lineage_gate.cli import options as shared
from lineage_gate.cli.output import emit, note
from lineage_gate.report import safe_json

_FormatOption = Annotated[Literal["text", "json"], typer.Option("--format", help="The form of the plan.")]


def plan(
    old: shared.OldArgument = None,
    new: shared.NewArgument = None,
    format: _FormatOption = "text",
    staged: shared.StagedOption = False,
    merge_base: shared.MergeBaseOption = False,
    project: shared.ProjectOption = None,
    dialect: shared.DialectOption = None,
    variables: shared.VarsOption = None,
    catalog: shared.CatalogOption = None,
    bi: shared.BiOption = None,
    no_cache: shared.NoCacheOption = False,
) -> None:
    """Say what to build, refresh and drop to deploy a change."""
    from lineage_gate.api import run_plan
    from lineage_gate.deploy.text import render_plan

    options = shared.read_options(project, dialect, variables, catalog, no_cache, new, bi=bi)
    result = run_plan(old, new, options, staged=staged, merge_base=merge_base)
    for notice in result.notices:
        note(notice)
    emit(safe_json(result.plan.to_dict()) if format == "json" else render_plan(result.plan))
