"""The `plan` command."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from lineage_gate.cli import options as shared
from lineage_gate.cli.output import emit, note
from lineage_gate.model import InputError
from lineage_gate.report import safe_json

if TYPE_CHECKING:
    from lineage_gate.deploy.comparison import BuildSchemas

_FormatOption = Annotated[
    Literal["text", "json", "sql"],
    typer.Option("--format", help="The form of the plan. `sql` gives queries that count how two builds differ."),
]
_OldSchemaOption = Annotated[
    str | None, typer.Option(metavar="SCHEMA", help="For `--format sql`: where the old side is built.")
]
_NewSchemaOption = Annotated[
    str | None, typer.Option(metavar="SCHEMA", help="For `--format sql`: where the new side is built.")
]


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
    old_schema: _OldSchemaOption = None,
    new_schema: _NewSchemaOption = None,
) -> None:
    """Say what to build, refresh and drop to deploy a change."""
    from lineage_gate.api import run_plan
    from lineage_gate.deploy.text import render_plan

    schemas = _schemas(format, old_schema, new_schema)
    options = shared.read_options(project, dialect, variables, catalog, no_cache, new, bi=bi)
    result = run_plan(old, new, options, staged=staged, merge_base=merge_base)
    for notice in result.notices:
        note(notice)
    if schemas:
        from lineage_gate.deploy.comparison import comparison_sql

        emit(comparison_sql(result.diff, schemas))
    else:
        emit(safe_json(result.plan.to_dict()) if format == "json" else render_plan(result.plan))


def _schemas(format: str, old: str | None, new: str | None) -> BuildSchemas | None:
    """Checked before the sides are read, which can take long."""
    if format != "sql":
        if old is None and new is None:
            return None
        raise InputError("--old-schema and --new-schema are only for the comparison query", remedy="Add --format sql.")
    if old is None or new is None:
        missing = " and ".join(flag for flag, own in (("--old-schema", old), ("--new-schema", new)) if own is None)
        raise InputError(
            f"--format sql needs {missing}", remedy="Say where each side is built, as SCHEMA or DATABASE.SCHEMA."
        )
    from lineage_gate.deploy.comparison import BuildSchemas

    return BuildSchemas(old, new)
