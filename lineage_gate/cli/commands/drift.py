"""The `drift` command."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from lineage_gate.cli import options as shared
from lineage_gate.cli.commands.check import report


def drift(
    old: Annotated[
        Path, typer.Argument(metavar="OLD_CATALOG", help="dbt's catalog.json, or an information_schema.columns CSV.")
    ],
    new: Annotated[Path, typer.Argument(metavar="NEW_CATALOG", help="The same, taken later.")],
    fail_on: shared.FailOnOption = None,
    format: shared.FormatOption = "text",
    annotate: shared.AnnotateOption = None,
    project: shared.ProjectOption = None,
    artifact: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Trace through this artifact or manifest, not the project.")
    ] = None,
    dialect: shared.DialectOption = None,
    variables: shared.VarsOption = None,
    bi: shared.BiOption = None,
    no_cache: shared.NoCacheOption = False,
) -> None:
    """Classify changes in the warehouse, and show what they reach."""
    from lineage_gate.commands.drift import run_drift

    options = shared.read_options(project, dialect, variables, None, no_cache, bi=bi)
    report(run_drift(old, new, options, artifact=artifact, fail_on=fail_on), format, annotate)
