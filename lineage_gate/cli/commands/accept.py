"""`accept`."""

from __future__ import annotations

import shlex
from typing import TYPE_CHECKING, Annotated

import typer

from lineage_gate.cli import options as shared
from lineage_gate.cli.output import emit
from lineage_gate.cli.process import FAILED
from lineage_gate.model import InputError, name_of
from lineage_gate.model.wording import counted
from lineage_gate.report import safe_line

if TYPE_CHECKING:
    from lineage_gate.commands.accept import Accepted, Pruned, Renewed


def accept(
    old: shared.OldArgument = None,
    new: shared.NewArgument = None,
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="Why the change is intended.")] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="REF", help="Only the findings about this model, column or metric.")
    ] = None,
    prune: Annotated[bool, typer.Option("--prune", help="Remove the waivers that match no finding.")] = False,
    renew: Annotated[bool, typer.Option("--renew", help="Rewrite this branch's outdated waivers.")] = False,
    add: Annotated[bool, typer.Option("--add", help="Then stage the waivers, as `git add` does.")] = False,
    fail_on: shared.FailOnOption = None,
    policy: shared.PolicyOption = None,
    staged: shared.StagedOption = False,
    merge_base: shared.MergeBaseOption = False,
    project: shared.ProjectOption = None,
    dialect: shared.DialectOption = None,
    variables: shared.VarsOption = None,
    catalog: shared.CatalogOption = None,
    query_log: shared.QueryLogOption = None,
    openlineage: shared.OpenLineageOption = None,
    bi: shared.BiOption = None,
    no_cache: shared.NoCacheOption = False,
) -> None:
    """Record the findings that fail the check as intended."""
    from lineage_gate.api import accept_findings, prune_waivers, renew_waivers, stage_waivers
    from lineage_gate.commands.accept import waiver_home

    options = shared.read_options(project, dialect, variables, catalog, no_cache, new, bi=bi)
    logs, events = query_log or (), openlineage or ()
    if (prune or renew) and only and reason is None:
        cause = f"--only chooses what to accept, not what to {'prune' if prune else 'renew'}"
        raise InputError(cause, remedy="Leave it out, or add --reason.")
    if add and new is not None:
        raise InputError("--add stages the waivers of the checkout", remedy="Leave out NEW, or --add.")
    if renew:
        renewed = renew_waivers(
            old, new, options, staged=staged, merge_base=merge_base, query_logs=logs, openlineage=events
        )
        _print(_renewal(renewed))
    is_refused = False
    if reason is not None or not (prune or renew):
        accepted = accept_findings(
            old,
            new,
            options,
            reason=reason or "",
            only=only or (),
            staged=staged,
            merge_base=merge_base,
            fail_on=fail_on,
            policy=policy,
            query_logs=logs,
            openlineage=events,
        )
        _print(_acceptance(accepted))
        is_refused = bool(accepted.refused)
    if prune:
        pruned = prune_waivers(old, new, options, staged=staged, merge_base=merge_base)
        _print([*map(_removal, pruned)] or ["Nothing to prune."])
    if add:
        stage_waivers(waiver_home(options, old))
    if is_refused:
        raise typer.Exit(FAILED)


def _acceptance(accepted: Accepted) -> list[str]:
    lines = [f"accepted: {finding.message} [{finding.rule}]" for finding in accepted.findings]
    for finding in accepted.refused:
        lines.append(f"refused: {finding.message} [{finding.rule}]")
        lines.append(f"  Fix it or, if it is intended, add --only {shlex.quote(name_of(finding.node))}.")
    if accepted.file:
        lines.append(f"Wrote {accepted.file}. Commit it with the change.")
    elif not accepted.refused:
        lines.append("Nothing to accept.")
    if accepted.warnings:
        lines.append(f"Left out: {counted(accepted.warnings, 'warning')}. `--policy strict` or `--only` takes those.")
    if accepted.remaining:
        lines.append(f"Still failing: {counted(accepted.remaining, 'finding')}.")
    return lines


def _renewal(renewed: list[Renewed]) -> list[str]:
    lines = []
    for file, findings in renewed:
        lines += [f"renewed: {finding.message} [{finding.rule}]" for finding in findings]
        lines.append(f"Rewrote {file}. Check that its reason still holds, and commit it.")
    return lines or ["Nothing to renew."]


def _removal(pruned: Pruned) -> str:
    if pruned.kept:
        return f"Removed {counted(pruned.removed, 'entry', 'entries')} from {pruned.file}."
    return f"Removed {pruned.file}."


def _print(lines: list[str]) -> None:
    emit("".join(f"{safe_line(line)}\n" for line in lines))
