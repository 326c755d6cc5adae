"""The `doctor` command."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import starmap
from math import floor
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from lineage_gate.cli import options as shared
from lineage_gate.cli.coverage import coverage, coverage_line, diagnostic_line
from lineage_gate.cli.output import emit
from lineage_gate.model import Diagnostic, Lineage, name_of
from lineage_gate.model.wording import counted
from lineage_gate.report import safe_json, safe_lines

if TYPE_CHECKING:
    from lineage_gate.commands.doctor import Ailment
    from lineage_gate.commands.traced_fields import TracedFields

_PLACES_SHOWN, _FIELDS_SHOWN, _CAUSES_SHOWN = 3, 100, 20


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
    from lineage_gate.commands.traced_fields import traced_fields
    from lineage_gate.project.sides import open_project, open_side

    options = shared.read_options(project, dialect, variables, catalog, no_cache, bi=bi)
    source = shared.one_source(directory, manifest)
    lineage = load_side(source, options)
    files = open_project(options.project) if source is None else open_side(source, options.project).files
    ailments = examine(lineage, files)
    tools = traced_fields(lineage)
    if format == "json":
        bi_fields = {tool: own._asdict() | {"share": round(own.share, 4)} for tool, own in tools.items()}
        causes = [_as_data(ailment, lineage) for ailment in ailments]
        emit(safe_json({"coverage": coverage(lineage), "bi_fields": bi_fields, "causes": causes}))
    else:
        emit(safe_lines([*_lines(lineage, ailments, show_all), *starmap(_traced_line, tools.items())]))


def _traced_line(tool: str, own: TracedFields) -> str:
    # Rounded down, so that 100% means all.
    share = f"{floor(own.share * 1000) / 10:g}%"
    others = ((own.broken, "broken"), (own.constant, "more with no column to read"))
    rest = ", ".join(f"{number:,} {words}" for number, words in others if number)
    line = f"{tool}: {own.traced:,} of {own.fields - own.constant:,} fields traced to columns ({share})"
    return f"{line}; {rest}." if rest else f"{line}."


def _as_data(ailment: Ailment, lineage: Lineage) -> dict[str, Any]:
    places = [
        {"node": d.node, "path": d.path, "line": d.line, "message": d.message}
        | ({"field": name_of(d.node, d.member)} if d.member else {})
        | (
            {"label": lineage.definitions[d.node].title}
            if d.node.startswith("exposure.") and _bi_name(d, lineage)
            else {}
        )
        for d in ailment.diagnostics
    ]
    return {"code": ailment.code, "cause": ailment.cause, "remedy": ailment.remedy, "diagnostics": places}


def _bi_name(found: Diagnostic, lineage: Lineage) -> str:
    """What leads a message in a BI file: its field, view or title."""
    if not ((definition := lineage.definitions.get(found.node)) and definition.bi_tool):
        return ""
    return f"{name_of(found.node, found.member) if found.member else definition.title}: "


def _first_sentence(message: str, ailment: Ailment) -> str:
    return (
        re.split(r"(?<=\.) (?=[A-Z])(?!Did you)", message, maxsplit=1)[0]
        if ailment.has_own_remedy and ailment.code != "unread-file"
        else message
    )


def _lines(lineage: Lineage, ailments: list[Ailment], show_all: bool) -> Iterator[str]:
    shown = ailments if show_all else ailments[:_CAUSES_SHOWN]
    for ailment in shown:
        nodes = [lineage.nodes[node] for node in ailment.nodes if node in lineage.nodes]
        kinds = {node.kind for node in nodes}
        size = counted(len(nodes), kinds.pop() if len(kinds) == 1 else "node")
        opaque = sum(node.analysis == "opaque" for node in nodes)
        extent = f": {size}{f', {opaque:,} opaque' if opaque else ''}" if nodes else ""
        extent = f": {len(ailment.diagnostics):,}" if ailment.is_of_broken_fields else extent
        yield f"{ailment.cause}{extent} [{ailment.code}]"
        limit = _FIELDS_SHOWN if ailment.is_of_broken_fields else _PLACES_SHOWN
        places = ailment.diagnostics if show_all else ailment.diagnostics[:limit]
        # A message's later sentences are its remedy, which the group states once.
        told = (replace(d, message=_bi_name(d, lineage) + _first_sentence(d.message, ailment)) for d in places)
        yield from (f"  {diagnostic_line(d)}" for d in told)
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
