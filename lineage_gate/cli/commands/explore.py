"""The `lineage column`, `lineage metric`, `impact`, `html` and `serve` commands."""

from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from lineage_gate.cli import options as shared
from lineage_gate.cli.explore_options import ExploreOptions, with_explore_options
from lineage_gate.cli.output import emit, note
from lineage_gate.model import InputError
from lineage_gate.model.wording import counted
from lineage_gate.report import safe_json, safe_line

if TYPE_CHECKING:
    from lineage_gate.explore.references import Subject
    from lineage_gate.explore.view import LineageView

TraceFormat = Literal["tree", "json", "dot", "mermaid"]
Reference = Annotated[
    str, typer.Argument(metavar="REF", help="A column, table or metric, such as fct_orders.order_total.")
]
Upstream = Annotated[bool, typer.Option("--upstream", help="Only where it comes from.")]
Downstream = Annotated[bool, typer.Option("--downstream", help="Only what it feeds.")]
Depth = Annotated[int | None, typer.Option(min=1, metavar="N", help="The most steps to follow. Default: all.")]
Rows = Annotated[bool, typer.Option("--rows", help="Upstream, also follow filters, join keys and grouping.")]
Output = Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="Where to write; - is stdout.")]
Format = Annotated[TraceFormat, typer.Option("--format", help="The form of the trace.")]


@with_explore_options
def column(
    given: ExploreOptions,
    reference: Reference,
    upstream: Upstream = False,
    downstream: Downstream = False,
    depth: Depth = None,
    rows: Rows = False,
    format: Format = "tree",
) -> None:
    """Show where a column comes from and what it feeds."""
    view = given.for_lineage().view()
    _print_trace(view, _resolve(view, reference), upstream, downstream, depth, rows, format)


@with_explore_options
def metric(
    given: ExploreOptions,
    name: Annotated[str, typer.Argument(metavar="NAME", help="A metric, or a cube's measure as CUBE.MEASURE.")],
    upstream: Upstream = False,
    downstream: Downstream = False,
    depth: Depth = None,
    rows: Rows = False,
    format: Format = "tree",
) -> None:
    """Show where a metric comes from and what it feeds."""
    view = given.for_lineage().view()
    _print_trace(view, view.references.resolve_metric(name), upstream, downstream, depth, rows, format)


def _resolve(view: LineageView, reference: str) -> Subject:
    from lineage_gate.explore.references import full_reference

    subject = view.references.resolve(reference)
    if subject.others:
        others = " or ".join(map(full_reference, subject.others))
        note(safe_line(f"Showing {full_reference(subject.places[0])}. The name also fits {others}."))
    return subject


def _print_trace(
    view: LineageView, subject: Subject, upstream: bool, downstream: bool, depth: int | None, rows: bool, format: str
) -> None:
    from lineage_gate.explore.trace.as_diagram import trace_dot, trace_mermaid
    from lineage_gate.explore.trace.as_json import trace_json
    from lineage_gate.explore.trace.as_tree import trace_tree
    from lineage_gate.explore.trace.walk import Direction, trace

    direction: Direction = "both" if upstream == downstream else "upstream" if upstream else "downstream"
    walked = trace(view, subject, direction, max_depth=depth, rows=rows)
    if format == "json":
        emit(safe_json(trace_json(walked)))
    else:
        emit({"tree": trace_tree, "dot": trace_dot, "mermaid": trace_mermaid}[format](walked))


@with_explore_options
def impact(
    given: ExploreOptions,
    reference: Reference,
    format: Annotated[
        Literal["text", "json", "tree", "dot", "mermaid"],
        typer.Option(help="Grouped as text or json, or drawn as the downstream trace."),
    ] = "text",
) -> None:
    """List all that a change to a column or table would reach."""
    from lineage_gate.explore.impact import impact_json, impact_text

    inputs = given.for_lineage()
    view = inputs.view()
    subject = _resolve(view, reference)
    if format == "text" or format == "json":
        found = impact_json(view, subject, inputs.releases())
        emit(safe_json(found) if format == "json" else impact_text(found, subject))
    else:
        _print_trace(view, subject, upstream=False, downstream=True, depth=None, rows=False, format=format)


@with_explore_options
def html(
    given: ExploreOptions,
    old: Annotated[
        str | None,
        typer.Argument(
            metavar="OLD",
            help="Show the check against this artifact, directory or git revision. "
            "A project below this folder, named alone, gives its own lineage.",
        ),
    ] = None,
    new: Annotated[str | None, typer.Argument(metavar="NEW", help="The other side. Default: the working tree.")] = None,
    output: Output = Path("lineage.html"),
    title: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Default: the name of the project's folder.")
    ] = None,
    diff: Annotated[
        bool, typer.Option("--diff", help="Show a check. With no OLD, what a bare `check` compares.")
    ] = False,
    staged: shared.StagedOption = False,
    merge_base: shared.MergeBaseOption = False,
    fail_on: shared.FailOnOption = None,
    policy: shared.PolicyOption = None,
    examples: shared.ExamplesOption = False,
) -> None:
    """Write the lineage, or a check of two sides, as one page that needs no network."""
    from lineage_gate.api import run_check, write_file
    from lineage_gate.explore.page import render_page, render_review
    from lineage_gate.report.wording import closing_line

    if new is not None and given.artifact:
        raise InputError("NEW and --artifact name two things to read", remedy="Give one of them.")
    is_check = new is not None or diff or staged or merge_base or fail_on or policy or examples
    if is_check and old is None and given.artifact:
        raise InputError("a check of --artifact has no old side", remedy="Name OLD.")
    shown = None if is_check or old is None else given.folder_to_show(old)
    if shown or (old is None and not is_check):
        inputs = given.for_lineage(shown)
        view = inputs.view()
        page = render_page(view, title or inputs.title)
        content = f"the lineage of {inputs.title}, with {counted(len(view.lineage.nodes), 'node')}."
    else:
        inputs = given.for_check(new)
        result = run_check(
            old,
            new or inputs.artifact,
            inputs.options,
            staged=staged,
            fail_on=fail_on,
            policy=policy,
            query_logs=inputs.query_logs,
            openlineage=inputs.openlineage,
            merge_base=merge_base,
            examples=examples,
        )
        for notice in result.notices:
            note(notice)
        verdict, context = result.verdict, result.context
        folder = Path(new).resolve().name if new and Path(new).is_dir() else inputs.title
        page = render_review(inputs.view_of_diff(verdict.diff), title or folder, verdict, context)
        content = f"the changes from {' to '.join(context.sides or ())}. {closing_line(verdict)}"
    if output == Path("-"):
        emit(page)
    else:
        write_file(output, page)
        note(safe_line(f"Wrote {output}: {content}"))


@with_explore_options
def serve(
    given: ExploreOptions,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 picks a free port.")] = 8000,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Beyond loopback, a token is needed.")] = "127.0.0.1",
    token: Annotated[
        str | None, typer.Option(metavar="TEXT", envvar="LINEAGE_GATE_TOKEN", help="What every request must carry.")
    ] = None,
    database: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Where posts are kept. Default: .lineage-gate/posted.db in the project."),
    ] = None,
) -> None:
    """Serve the page and the HTTP API."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise InputError("`serve` needs FastAPI and uvicorn", remedy="Install lineage-gate with its extra, [serve].")
    from lineage_gate.explore.server import run_server

    database = database or given.database_here()
    run_server(given.for_lineage(), host=host, port=port, token=token or None, database=database)
