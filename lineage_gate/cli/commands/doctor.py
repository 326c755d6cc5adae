"""The `doctor` command."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from lineage_gate.cli import options as shared
from lineage_gate.cli.coverage import coverage, coverage_line, diagnostic_line
from lineage_gate.cli.output import emit
from lineage_gate.model import Lineage
from lineage_gate.model.wording import counted
from lineage_gate.report import safe_json, safe_lines

if TYPE_CHECKING:
    from lineage_gate.commands.doctor import Ailment

_PLACES_SHOWN, _CAUSES_SHOWN = 3, 20


def doctor(
    directory: shared.SourceArgument = None,
    show_all: Annotated[bool, typer.Option("--all", help="List every cause and every place.")] = False,
    format: Annotated[Literal["text", "json"], typer.Option(help="The form of the output.")] = "text",
    manifest: shared.ManifestOption = None,
    project: shared.ProjectOption = None,
    dialect: shared.DialectOption = None,
    variables: shared.VarsOption = None,
    catalog: shared.CatalogOption = None,
    bi: shared.BiOption = None,
    no_cache: shared.NoCacheOption = False,
) -> None:
    """Say why models are not fully analysed, and what to do."""
    from lineage_gate.api import load_side
    from lineage_gate.commands.doctor import examine
    from lineage_gate.project.sides import open_project, open_side

    options = shared.read_options(project, dialect, variables, catalog, no_cache, bi=bi)
    source = shared.one_source(directory, manifest)
    lineage = load_side(source, options)
    files = open_project(options.project) if source is None else open_side(source, options.project).files
    ailments = examine(lineage, files)
    if format == "json":
        emit(safe_json({"coverage": coverage(lineage), "causes": [_as_data(ailment) for ailment in ailments]}))
    else:
        emit(safe_lines(_lines(lineage, ailments, show_all)))


def _as_data(ailment: Ailment) -> dict[str, Any]:
    places = [{"node": d.node, "path": d.path, "line": d.line, "message": d.message} for d in ailment.diagnostics]
    return {"code": ailment.code, "cause": ailment.cause, "remedy": ailment.remedy, "diagnostics": places}


def _first_sentence(message: str, ailment: Ailment) -> str:
    return re.split(r"(?<=\.) (?=[A-Z])(?!Did you)", message, maxsplit=1)[0] if ailment.has_own_remedy else message


def _lines(lineage: Lineage, ailments: list[Ailment], show_all: bool) -> Iterator[str]:
    shown = ailments if show_all else ailments[:_CAUSES_SHOWN]
    for ailment in shown:
        nodes = [lineage.nodes[node] for node in ailment.nodes if node in lineage.nodes]
        kinds = {node.kind for node in nodes}
        size = counted(len(nodes), kinds.pop() if len(kinds) == 1 else "node")
        opaque = sum(node.analysis == "opaque" for node in nodes)
        extent = f": {size}{f', {opaque:,} opaque' if opaque else ''}" if nodes else ""
        yield f"{ailment.cause}{extent} [{ailment.code}]"
        places = ailment.diagnostics if show_all else ailment.diagnostics[:_PLACES_SHOWN]
        # A message's later sentences are its remedy, which the group states once.
        yield from (f"  {diagnostic_line(replace(d, message=_first_sentence(d.message, ailment)))}" for d in places)
        if hidden := len(ailment.diagnostics) - len(places):
            yield f"  ... and {hidden:,} more"
        yield f"  Remedy: {ailment.remedy}"
        yield ""
    if hidden := len(ailments) - len(shown):
        yield f"... and {counted(hidden, 'more cause')}. --all lists everything."
    if not ailments:
        yield "Nothing to mend."
    dialects = sorted({each.dialect or "generic" for each in lineage.definitions.values() if each.sql})
    yield coverage_line(lineage) + (f" Dialect: {', '.join(dialects)}." if dialects else "")
