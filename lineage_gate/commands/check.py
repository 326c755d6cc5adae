"""The `check` and `diff` commands, up to the point of printing."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from lineage_gate.artifact import compact
from lineage_gate.commands.judging import pattern_cautions, verdict_on, waiver_cautions, waivers_of
from lineage_gate.commands.offer import Offer, side_arguments
from lineage_gate.commands.plan import plan_for
from lineage_gate.model import FailOn, LineageDiff, Policy, Verdict
from lineage_gate.project.config_edits import config_cautions
from lineage_gate.project.options import DEFAULTS, Options
from lineage_gate.project.side_pair import SidePair
from lineage_gate.project.sides import Spec, open_project
from lineage_gate.report import ReportContext
from lineage_gate.report.ledger import render_ledger
from lineage_gate.workspace import find_repository

if TYPE_CHECKING:
    from lineage_gate.deploy.build_plan import BuildPlan


@dataclass(frozen=True, slots=True)
class CheckResult:
    verdict: Verdict
    context: ReportContext
    notices: tuple[str, ...] = ()
    """Sentences about the run itself, for a log."""
    ledger: str = ""
    """With `verbose`: the text that says what became of each edited file and key."""
    offer: Offer = field(default_factory=Offer)
    """Gives the `accept` command for a verdict that was revised."""
    plan: Callable[[], BuildPlan] | None = None
    """Works out what to build."""


def run_check(
    old: Spec | None = None,
    new: Spec | None = None,
    options: Options = DEFAULTS,
    *,
    staged: bool = False,
    fail_on: FailOn | None = None,
    query_logs: Sequence[Path] = (),
    openlineage: Sequence[Path] = (),
    verbose: bool = False,
    policy: Policy | None = None,
    merge_base: bool = False,
    examples: bool = False,
) -> CheckResult:
    """Compares two sides, and applies the config's `fail_on`, `rules` and `policy`, and the waivers."""
    illustrated = example_step(examples)
    sides = SidePair(old, new, options, staged=staged, merge_base=merge_base)
    waivers = waivers_of(sides)
    verdict = verdict_on(
        sides, sides.diff(query_logs, openlineage, whole=verbose or examples), waivers, fail_on, policy
    )
    # After the verdict, so that what blocks is searched first.
    verdict = replace(verdict, diff=illustrated(verdict.diff))

    words = side_arguments(sides, old, new, merge_base=merge_base)
    flags = [
        ("--project", None if options.project == Path() else options.project),
        ("--dialect", options.dialect),
        ("--vars", compact(dict(options.vars)) if options.vars else None),
        ("--catalog", options.catalog),
        *(("--bi", path) for path in options.bi),
        ("--fail-on", "any" if fail_on == "any" else None),
        *(("--query-log", path) for path in query_logs),
        *(("--openlineage", path) for path in openlineage),
    ]
    words += [word for flag, value in flags if value for word in (flag, str(value))]
    offer = Offer(words, sides.waiver_homes, None if policy else verdict.policy)
    if staged and verdict.failed:
        sides.notices += _unstaged_waivers(sides)
    cautions = (
        *config_cautions(sides.old, sides.new),
        *pattern_cautions(sides, verdict.diff),
        *sides.cautions,
        *_baseline_cautions(sides),
        *waiver_cautions(waivers, verdict.diff),
    )
    context = ReportContext(
        sides.prefix,
        is_foreign=sides.is_foreign,
        source_line=sides.source_line,
        accept_command=offer.command(verdict),
        cautions=cautions,
        sides=(_in_words(sides.old.label), _in_words(sides.new.label)),
    )
    ledger = _ledger(sides, verdict) if verbose else ""
    return CheckResult(
        verdict, context, (*sides.notices, *cautions), ledger, offer, partial(plan_for, sides, verdict.diff)
    )


def example_step(wanted: bool) -> Callable[[LineageDiff], LineageDiff]:
    """What adds example rows to a diff, if they are wanted. Call it before any work: it refuses without DuckDB."""
    if not wanted:
        return lambda diff: diff
    from lineage_gate.example_rows import with_examples
    from lineage_gate.example_rows.engine import require_duckdb

    require_duckdb()
    return with_examples


def _in_words(label: str) -> str:
    return "the current folder" if label == "." else label


def _unstaged_waivers(sides: SidePair) -> Iterator[str]:
    if sides.new.reviewed and sides.home.is_dir():
        for path in sorted({*open_project(sides.home).waiver_paths()} - {*sides.new.reviewed.waiver_paths()}):
            yield f"{sides.home / path} is not part of this commit, so it does not count. Stage it with the change."


def _ledger(sides: SidePair, verdict: Verdict) -> str:
    return render_ledger(sides.ledger(verdict.diff))


def _baseline_cautions(sides: SidePair) -> Iterator[str]:
    """A warning if the old side is a committed artifact: a branch that rewrites it is compared with itself."""
    if sides.old.project or not sides.new.project:
        return
    file = Path(sides.old.label).resolve()
    repository = find_repository(file.parent)
    if repository and repository.ask("ls-files", "--", f":(literal){(path := repository.folder_of(file))}"):
        committed = f"{repository.default_branch() or 'origin/main'}:{path}"
        yield f"The change under review can rewrite {sides.old.label}. To rule that out, name `{committed}`."


def run_diff(
    old: Spec | None = None,
    new: Spec | None = None,
    options: Options = DEFAULTS,
    *,
    staged: bool = False,
    query_logs: Sequence[Path] = (),
    openlineage: Sequence[Path] = (),
    verbose: bool = False,
    examples: bool = False,
) -> CheckResult:
    """Compares two sides as `run_check` does, but applies no policy and no waivers."""
    illustrated = example_step(examples)
    sides = SidePair(old, new, options, staged=staged)
    verdict = Verdict(illustrated(sides.diff(query_logs, openlineage, whole=verbose or examples)), None)
    context = ReportContext(sides.prefix, is_foreign=sides.is_foreign, source_line=sides.source_line)
    return CheckResult(verdict, context, (*sides.notices, *sides.cautions), _ledger(sides, verdict) if verbose else "")
