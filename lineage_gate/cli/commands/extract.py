"""The `extract` command."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

import typer

from lineage_gate.cli import options as shared
from lineage_gate.cli.coverage import coverage_line, diagnostic_line
from lineage_gate.cli.output import emit, note
from lineage_gate.cli.process import FAILED
from lineage_gate.model import InputError, Lineage

_DIAGNOSTICS_SHOWN = 10


def extract(
    directory: shared.SourceArgument = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="Where to write. Default: stdout.")
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Write nothing, and exit with 1 if FILE is stale.")] = False,
    staged: Annotated[bool, typer.Option("--staged", help="Read the index, not the working tree.")] = False,
    manifest: shared.ManifestOption = None,
    format: Annotated[Literal["json", "openlineage"], typer.Option(help="The form of the output.")] = "json",
    namespace: Annotated[
        str | None, typer.Option(metavar="TEXT", help="For OpenLineage: the namespace of the project's tables.")
    ] = None,
    event_time: Annotated[
        str | None, typer.Option(metavar="TIME", help="For OpenLineage: an ISO 8601 time. Default: now.")
    ] = None,
    project: shared.ProjectOption = None,
    dialect: shared.DialectOption = None,
    variables: shared.VarsOption = None,
    catalog: shared.CatalogOption = None,
    bi: shared.BiOption = None,
    no_cache: shared.NoCacheOption = False,
) -> None:
    """Write the project's lineage as JSON."""
    from lineage_gate.api import holds_lineage, lineage_json, load_config, load_side, write_file

    if check and (output is None or format != "json"):
        raise InputError("--check compares an artifact with the project", remedy="Give -o FILE, and no --format.")
    if format != "openlineage" and (namespace or event_time):
        raise InputError("--namespace and --event-time are for events", remedy="Add --format openlineage.")
    if staged and manifest:
        raise InputError("--staged and --manifest name two things to read", remedy="Give one of them.")
    options = shared.read_options(project, dialect, variables, catalog, no_cache, directory, bi=bi)
    # A check reads another repository's BI files afresh, so a committed artifact does not depend on having them.
    lacking = note if staged or check else None
    lineage = load_side(shared.one_source(directory, manifest), options, staged=staged, without_checkout=lacking)

    if check and output is not None:
        if not holds_lineage(output, lineage):
            state = "stale" if output.exists() else "missing"
            note(f"{output} is {state}. Run this command again without --check, and commit the file.")
            raise typer.Exit(FAILED)
    else:
        if format == "openlineage":
            from lineage_gate.consumers.openlineage_export import openlineage_events_text

            folder = Path(directory) if directory and Path(directory).is_dir() else options.project
            namespace = namespace or load_config(folder).openlineage_namespace
            text = openlineage_events_text(lineage, namespace=namespace, event_time=event_time)
        else:
            text = lineage_json(lineage)
        if output is None or output == Path("-"):
            emit(text)
        # A hook that rewrote the file for a new waiver alone would stop the commit once more.
        elif not (staged and format == "json" and output.is_file() and holds_lineage(output, lineage)):
            write_file(output, text)
    _summarise(lineage)


def _summarise(lineage: Lineage) -> None:
    diagnostics = sorted(lineage.diagnostics, key=lambda diagnostic: not diagnostic.broken)
    for diagnostic in diagnostics[:_DIAGNOSTICS_SHOWN]:
        note(f"warning: {diagnostic_line(diagnostic)} [{diagnostic.code}]")
    if hidden := diagnostics[_DIAGNOSTICS_SHOWN:]:
        note(f"... and {len(hidden):,} more.")
    if diagnostics:
        note("`lineage-gate doctor` groups the causes and gives the remedy for each.")
    note(coverage_line(lineage))
