"""The `replay` command."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from lineage_gate.cli import options as shared
from lineage_gate.cli.output import emit, note
from lineage_gate.model import Finding, Policy
from lineage_gate.model.wording import counted
from lineage_gate.report import safe_json, safe_lines
from lineage_gate.report.wording import shortened

if TYPE_CHECKING:
    from lineage_gate.commands.replay import Replay, ReplayedCommit

_FINDINGS_SHOWN, _SUBJECT_WIDTH, _MESSAGE_WIDTH = 3, 80, 160


def replay(
    branch: Annotated[
        str | None,
        typer.Argument(metavar="BRANCH", help="A branch or revision. Default: the default branch.", show_default=False),
    ] = None,
    count: Annotated[int, typer.Option("-n", "--commits", metavar="COMMITS", min=1, help="How many to check.")] = 30,
    format: Annotated[Literal["text", "json"], typer.Option(help="The form of the output.")] = "text",
    project: shared.ProjectOption = None,
    dialect: shared.DialectOption = None,
    variables: shared.VarsOption = None,
    catalog: shared.CatalogOption = None,
    bi: shared.BiOption = None,
    no_cache: shared.NoCacheOption = False,
) -> None:
    """Show which of the last commits each policy would have blocked."""
    from lineage_gate.commands.replay import run_replay

    result = run_replay(count, branch, shared.read_options(project, dialect, variables, catalog, no_cache, bi=bi))
    for notice in result.notices:
        note(notice)
    if format == "json":
        emit(safe_json({"commits": list(map(_as_data, result.commits)), "summary": _summary(result)}))
    else:
        emit(safe_lines(_lines(result)))


def _summary(result: Replay) -> dict[str, int]:
    return {
        "commits": len(result.commits),
        "strict": sum(own.is_blocked("strict") for own in result.commits),
        "team": sum(own.is_blocked("team") for own in result.commits),
        "unchecked": sum(own.error is not None for own in result.commits),
    }


def _as_data(own: ReplayedCommit) -> dict[str, Any]:
    return {
        "commit": own.commit.id,
        "subject": own.commit.subject,
        "date": own.commit.date,
        "strict": own.is_blocked("strict"),
        "team": own.is_blocked("team"),
        "error": str(own.error) if own.error else None,
        "blocking": {policy: list(map(_finding_data, findings)) for policy, findings in own.blocking.items()},
    }


def _finding_data(finding: Finding) -> dict[str, Any]:
    return {key: getattr(finding, key) for key in ("rule", "node", "column", "grade", "message", "because")}


def _lines(result: Replay) -> Iterator[str]:
    yield "commit      date        strict  team    subject"
    for own in result.commits:
        commit, subject = own.commit, shortened(own.commit.subject, _SUBJECT_WIDTH)
        yield f"{commit.id[:10]}  {commit.date}  {_standing(own, 'strict')}  {_standing(own, 'team')}  {subject}"
        yield from (f"    {line}" for line in _reasons(own))
    summary = _summary(result)
    unchecked = (
        f" Both counts include {summary['unchecked']} that could not be checked." if summary["unchecked"] else ""
    )
    yield ""
    yield (
        f"Of {counted(summary['commits'], 'commit')} on {result.branch}, strict would have blocked "
        f"{summary['strict']} and team {summary['team']}.{unchecked}"
    )
    if summary["strict"]:
        yield "For a commit's whole report, run `lineage-gate check COMMIT~ COMMIT` with the same project and dialect."


def _standing(own: ReplayedCommit, policy: Policy) -> str:
    return "blocks" if own.is_blocked(policy) else "passes"


def _reasons(own: ReplayedCommit) -> Iterator[str]:
    """A few findings: those that block under `team`, each with its reason, else those that only `strict` stops."""
    if own.error:
        yield f"could not be checked: {own.error}"
    findings = (own.blocking["team"] or own.blocking["strict"])[:_FINDINGS_SHOWN]
    for finding, following in zip(findings, (*findings[1:], None), strict=False):
        yield f"{finding.grade or finding.rule}: {shortened(finding.message, _MESSAGE_WIDTH)}"
        if own.blocking["team"] and not (following and following.because == finding.because):
            yield f"  team blocks because {finding.because}"
    if hidden := len(own.blocking["strict"]) - len(findings):
        yield f"... and {counted(hidden, 'more breaking finding')}"
