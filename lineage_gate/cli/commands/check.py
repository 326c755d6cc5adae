"""The `check` and `diff` commands."""

from __future__ import annotations

import os
import shlex
import shutil
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from lineage_gate.cli import options as shared
from lineage_gate.cli.output import emit, emit_aside, note, on_terminal, use_colour
from lineage_gate.cli.process import FAILED
from lineage_gate.report import annotations as annotations_of
from lineage_gate.report import render

if TYPE_CHECKING:
    from lineage_gate.api import CheckResult

_VerboseOption = Annotated[bool, typer.Option("--verbose", help="Also list what became of each edited file and key.")]


def check(
    old: shared.OldArgument = None,
    new: shared.NewArgument = None,
    fail_on: shared.FailOnOption = None,
    format: shared.FormatOption = "text",
    annotate: shared.AnnotateOption = None,
    staged: shared.StagedOption = False,
    project: shared.ProjectOption = None,
    dialect: shared.DialectOption = None,
    variables: shared.VarsOption = None,
    catalog: shared.CatalogOption = None,
    query_log: shared.QueryLogOption = None,
    openlineage: shared.OpenLineageOption = None,
    bi: shared.BiOption = None,
    no_cache: shared.NoCacheOption = False,
    verbose: _VerboseOption = False,
    policy: shared.PolicyOption = None,
    merge_base: shared.MergeBaseOption = False,
    examples: shared.ExamplesOption = False,
) -> None:
    """Compare two sides, and fail on a breaking change."""
    from lineage_gate.api import run_check

    options = shared.read_options(project, dialect, variables, catalog, no_cache, new, bi=bi)
    logs, events = query_log or (), openlineage or ()
    result = run_check(
        old,
        new,
        options,
        staged=staged,
        fail_on=fail_on,
        policy=policy,
        query_logs=logs,
        openlineage=events,
        verbose=verbose,
        merge_base=merge_base,
        examples=examples,
    )
    report(result, format, annotate, is_hook=staged and merge_base)


def diff(
    old: shared.OldArgument = None,
    new: shared.NewArgument = None,
    format: shared.FormatOption = "text",
    annotate: Annotated[bool, typer.Option(help="Also print GitHub annotations.")] = False,
    staged: shared.StagedOption = False,
    project: shared.ProjectOption = None,
    dialect: shared.DialectOption = None,
    variables: shared.VarsOption = None,
    catalog: shared.CatalogOption = None,
    query_log: shared.QueryLogOption = None,
    openlineage: shared.OpenLineageOption = None,
    bi: shared.BiOption = None,
    no_cache: shared.NoCacheOption = False,
    verbose: _VerboseOption = False,
    examples: shared.ExamplesOption = False,
) -> None:
    """List the changes between two sides, with no policy."""
    from lineage_gate.api import run_diff

    options = shared.read_options(project, dialect, variables, catalog, no_cache, new, bi=bi)
    logs, events = query_log or (), openlineage or ()
    result = run_diff(
        old, new, options, staged=staged, query_logs=logs, openlineage=events, verbose=verbose, examples=examples
    )
    report(result, format, annotate)


def report(result: CheckResult, format: shared.ReportFormat, annotate: bool | None, *, is_hook: bool = False) -> None:
    """Prints the result, and exits with 1 if the gate failed."""
    from lineage_gate.api import on_github_actions

    verdict, context = result.verdict, result.context
    for notice in result.notices:
        note(notice)
    if format == "text":
        context = replace(context, colour=use_colour())
    if format != "markdown" and not on_terminal():
        needs_command = is_hook or any(finding.outdated for finding in verdict.diff.findings)
        context = replace(context, source_line=None, accept_command=context.accept_command if needs_command else None)
    if is_hook and context.accept_command:
        context = replace(context, accept_command=_outside_the_hook(context.accept_command))
    if format != "github" and (on_github_actions() if annotate is None else annotate):
        # The runner reads both streams, and a document on stdout must stay whole.
        (emit if format == "text" else emit_aside)(annotations_of(verdict, context))
    if result.ledger:
        (emit if format == "text" else emit_aside)(result.ledger)
    emit(render(verdict, format, context))
    if verdict.failed:
        raise typer.Exit(FAILED)


def _outside_the_hook(command: str) -> str:
    """The command by its full path, if only pre-commit's own environment has the program."""
    program, _, arguments = command.partition(" ")
    own, _, inherited = os.environ.get("PATH", "").partition(os.pathsep)
    is_hidden = os.environ.get("PRE_COMMIT") and not shutil.which(program, path=inherited)
    return f"{shlex.quote(path)} {arguments}" if is_hidden and (path := shutil.which(program, path=own)) else command
