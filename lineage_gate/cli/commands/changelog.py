"""The `changelog` command."""

from __future__ import annotations

from typing import Annotated

import typer

from lineage_gate.cli import options as shared
from lineage_gate.cli.output import emit, note


def changelog(
    old: Annotated[
        str, typer.Argument(metavar="OLD", help="A tag or other revision, a directory, an artifact or a dbt manifest.")
    ],
    new: shared.NewArgument = None,
    commits: Annotated[
        int, typer.Option("-n", "--commits", metavar="COMMITS", min=0, help="How many to read for dates, at most.")
    ] = 100,
    project: shared.ProjectOption = None,
    dialect: shared.DialectOption = None,
    variables: shared.VarsOption = None,
    catalog: shared.CatalogOption = None,
    bi: shared.BiOption = None,
    no_cache: shared.NoCacheOption = False,
) -> None:
    """Write what changed for readers of metrics, dashboards and tables, as Markdown."""
    from lineage_gate.changelog import run_changelog

    options = shared.read_options(project, dialect, variables, catalog, no_cache, new, bi)
    result = run_changelog(old, new, options, commits)
    for notice in result.notices:
        note(notice)
    emit(result.markdown)
