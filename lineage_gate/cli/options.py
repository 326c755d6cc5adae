"""The arguments and options that commands share."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from lineage_gate.cli.output import note
from lineage_gate.model import FailOn, InputError, Policy

if TYPE_CHECKING:
    from lineage_gate.api import Options

ReportFormat = Literal["text", "json", "github", "markdown", "sarif", "gitlab"]

OldArgument = Annotated[
    str | None,
    typer.Argument(
        metavar="OLD",
        help="An artifact, dbt manifest, directory, git revision or REV:FILE. "
        "Default: the merge base with the default branch.",
        show_default=False,
    ),
]
NewArgument = Annotated[
    str | None, typer.Argument(metavar="NEW", help="The same. Default: the working tree.", show_default=False)
]
SourceArgument = Annotated[
    str | None, typer.Argument(metavar="DIR", help="The project's folder, or a git revision.", show_default=False)
]
ManifestOption = Annotated[
    Path | None, typer.Option("--manifest", metavar="FILE", help="Read dbt's manifest.json, not the project's files.")
]
ProjectOption = Annotated[
    Path | None,
    typer.Option("--project", metavar="DIR", help="The project's folder. Default: the one here, above or below."),
]
DialectOption = Annotated[
    str | None,
    typer.Option("--dialect", metavar="NAME", help="The SQL dialect. Default: the config's, else the project's own."),
]
VarsOption = Annotated[
    str | None, typer.Option("--vars", metavar="YAML", help="The project's vars, such as '{start_date: 2020-01-01}'.")
]
CatalogOption = Annotated[
    Path | None,
    typer.Option("--catalog", metavar="FILE", help="Source columns, from catalog.json or an information_schema CSV."),
]
BiOption = Annotated[
    list[Path] | None,
    typer.Option("--bi", metavar="DIR", help="A folder of LookML, Lightdash or Superset files. Repeatable."),
]
NoCacheOption = Annotated[bool, typer.Option("--no-cache", help="Neither read nor write the cache.")]
StagedOption = Annotated[bool, typer.Option("--staged", help="Take the index as NEW, and by default HEAD as OLD.")]
MergeBaseOption = Annotated[
    bool, typer.Option("--merge-base", help="Compare with where HEAD left OLD, or else the default branch.")
]
FormatOption = Annotated[ReportFormat, typer.Option("--format", help="The form of the report.")]
FailOnOption = Annotated[
    FailOn | None, typer.Option("--fail-on", help="Which findings fail. Default: the config's, else breaking.")
]
PolicyOption = Annotated[
    Policy | None, typer.Option("--policy", help="Which breaking findings fail. Default: the config's, else strict.")
]
ExamplesOption = Annotated[
    bool, typer.Option("--examples", help="Show a few input rows on which the old and new SQL differ. Needs DuckDB.")
]
AnnotateOption = Annotated[
    bool | None,
    typer.Option(
        "--annotate/--no-annotate",
        help="Also print GitHub annotations. Default: when GITHUB_ACTIONS is true.",
        show_default=False,
    ),
]
QueryLogOption = Annotated[
    list[Path] | None,
    typer.Option("--query-log", metavar="FILE", help="Query history: what people query counts as consumed."),
]
OpenLineageOption = Annotated[
    list[Path] | None,
    typer.Option("--openlineage", metavar="FILE", help="OpenLineage events: what their jobs read counts as consumed."),
]


def one_source(directory: str | None, manifest: Path | None) -> str | Path | None:
    if directory is not None and manifest is not None:
        raise InputError("DIR and --manifest name two things to read", remedy="Name the folder with --project.")
    return manifest or directory


def read_options(
    project: Path | None,
    dialect: str | None = None,
    variables: str | None = None,
    catalog: Path | None = None,
    no_cache: bool = False,
    side: str | None = None,
    bi: list[Path] | None = None,
) -> Options:
    """The library's options from the command line's. `side` is the NEW or DIR argument, if one was given."""
    from lineage_gate.api import Options, parse_vars

    folder = project or default_project(side, note)
    values = parse_vars(variables or "")
    return Options(folder, dialect, values, catalog, cache=not no_cache, bi=tuple(bi or ()), holds_files=False)


def default_project(side: str | None, tell: Callable[[str], None]) -> Path:
    """The project below this folder, else the project around it.

    A folder such as `models/staging`, read on its own, would pass whatever changed beside it.
    """
    from lineage_gate.project.project_files import DBT_PROJECT, project_around, project_below

    if not (side and os.access(side, os.F_OK) and Path(side).is_dir()) and (below := project_below(Path())):
        kind = "dbt project" if (below / DBT_PROJECT).is_file() else "project"
        tell(f"Reading the {kind} in {below}.")
        return below
    here = Path.cwd()
    folder = Path(os.path.relpath(project_around(here) or here))
    if folder != Path():
        tell(f"This folder is part of the project in {folder}.")
    return folder
