"""Writing waivers for findings, and renewing or clearing out those that no longer match."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lineage_gate.commands.judging import (
    merged_waivers,
    protection_in,
    unspent,
    verdict_on,
    waivers_in,
    waivers_of,
    waivers_on_disk,
)
from lineage_gate.model import FailOn, Finding, FindingKey, InputError, LineageDiff, Policy, name_of
from lineage_gate.model.rules import RULES
from lineage_gate.policy import Coverage, Waiver, new_waiver
from lineage_gate.project.bi.review import bi_review
from lineage_gate.project.options import DEFAULTS, Options
from lineage_gate.project.side_pair import SidePair
from lineage_gate.project.sides import Spec, open_project
from lineage_gate.workspace import WAIVER_FOLDER, decode, require_repository, suggest, write_file


class Accepted(NamedTuple):
    findings: tuple[Finding, ...]
    file: Path | None
    """None when there was nothing to accept."""
    remaining: int
    """How many findings still fail."""
    refused: tuple[Finding, ...] = ()
    """The broken references that `only` does not name."""
    warnings: int = 0
    """How many breaking findings were left out because they do not block."""


class Renewed(NamedTuple):
    file: Path
    findings: tuple[Finding, ...]
    """Those that its rewritten entries cover."""


class Pruned(NamedTuple):
    file: Path
    removed: int
    kept: int
    """With no entry kept, the file is deleted."""


def accept_findings(
    old: Spec | None = None,
    new: Spec | None = None,
    options: Options = DEFAULTS,
    *,
    reason: str,
    only: Sequence[str] = (),
    staged: bool = False,
    fail_on: FailOn | None = None,
    query_logs: Sequence[Path] = (),
    openlineage: Sequence[Path] = (),
    policy: Policy | None = None,
    merge_base: bool = False,
) -> Accepted:
    """Writes one waiver for what fails the check, or for the breaking or failing findings that `only` names."""
    if not reason.strip(". \t\r\n"):
        raise InputError("a waiver needs a reason", remedy='Say why the change is intended: --reason "TEXT".')
    sides = SidePair(old, new, options, staged=staged, merge_base=merge_base)
    # A waiver that is yet to be staged needs no second one.
    waivers = [waiver for _, waiver in waivers_on_disk(sides)] if staged else waivers_of(sides)
    verdict = verdict_on(sides, sides.diff(query_logs, openlineage), waivers, fail_on, policy)
    candidates = [f for f in verdict.diff.findings if f.severity == "breaking" or verdict.fail_on == "any"]
    chosen = [finding for finding in _named(candidates, only, verdict.diff) if finding.accepted is None]
    refused, warnings = [], 0
    if not only:
        wanted = [finding for finding in chosen if verdict.fails(finding) or verdict.fail_on == "none"]
        warnings = len(chosen) - len(wanted)
        refused = [finding for finding in wanted if RULES[finding.rule].is_slip]
        chosen = [finding for finding in wanted if not RULES[finding.rule].is_slip]
    remaining = sum(map(verdict.fails, candidates)) - sum(map(verdict.fails, chosen))
    if not chosen:
        return Accepted((), None, remaining, tuple(refused), warnings)
    home = open_project(sides.home)
    taken = {*home.waiver_paths(), *(sides.old_waivers or ()), *merged_waivers(sides.home)}
    waiver = new_waiver(chosen, _as_typed(reason).strip(), protection_in(sides, verdict.diff), taken)
    if home.ignores(waiver.path):
        remedy = "Stop ignoring it: a waiver has to be committed."
        raise InputError("is ignored by git", path=str(sides.home / waiver.path), remedy=remedy)
    write_file(sides.home / waiver.path, waiver.text())
    return Accepted(tuple(chosen), sides.home / waiver.path, remaining, tuple(refused), warnings)


def waiver_home(options: Options, old: Spec | None = None) -> Path:
    """The folder that holds the checkout's waivers: the project's, or in a check from the BI repository its root."""
    return review.home if (review := bi_review(options, old)) else options.project


def stage_waivers(folder: Path) -> None:
    """Runs `git add` on a project's folder of waivers."""
    repository = require_repository(folder)
    pathspec = f":(literal){repository.folder_of(folder / WAIVER_FOLDER)}"
    if repository.git("ls-files", "--cached", "--others", "--exclude-standard", "--", pathspec):
        repository.git("add", "--all", "--", pathspec)


def _as_typed(argument: str) -> str:
    """An argument's text. Python keeps bytes outside the locale's encoding as surrogates, which YAML refuses."""
    try:
        return decode(argument.encode("utf-8", "surrogateescape"))
    except UnicodeEncodeError:
        return argument.encode("utf-8", "replace").decode()


def renew_waivers(
    old: Spec | None = None,
    new: Spec | None = None,
    options: Options = DEFAULTS,
    *,
    staged: bool = False,
    query_logs: Sequence[Path] = (),
    openlineage: Sequence[Path] = (),
    merge_base: bool = False,
) -> list[Renewed]:
    """Rewrites the outdated entries of the waivers that the old side lacks, and keeps their reasons."""
    sides = SidePair(old, new, options, staged=staged, merge_base=merge_base)
    files = waivers_on_disk(sides)
    diff = sides.diff(query_logs, openlineage)
    coverage = Coverage(diff, [waiver for _, waiver in files], protection_in(sides, diff))
    renewed = []
    for file, waiver in files:
        fresh, findings = coverage.renewed(waiver)
        if findings:
            write_file(file, fresh.text())
            renewed.append(Renewed(file, tuple(findings)))
    return renewed


def prune_waivers(
    old: Spec | None = None,
    new: Spec | None = None,
    options: Options = DEFAULTS,
    *,
    staged: bool = False,
    merge_base: bool = False,
) -> list[Pruned]:
    """Removes the spent waivers, and the entries that match no finding between the two sides."""
    sides = SidePair(old, new, options, staged=staged, merge_base=merge_base)
    waivers = waivers_in(sides.home)
    live = _live_entries(sides, waivers)
    if staged and old is None and not merge_base:
        # HEAD holds the waivers of the branch's earlier commits, which its pull request still needs.
        live |= _live_entries(SidePair(None, None, options, staged=True, merge_base=True), waivers)
    pruned = []
    for waiver in waivers:
        kept = {key: entry for key, entry in waiver.entries.items() if (waiver.path, key) in live}
        if len(kept) == len(waiver.entries):
            continue
        file = sides.home / waiver.path
        if kept:
            write_file(file, replace(waiver, entries=kept).text())
        else:
            _delete(file)
        pruned.append(Pruned(file, len(waiver.entries) - len(kept), len(kept)))
    return pruned


def _live_entries(sides: SidePair, waivers: Sequence[Waiver]) -> set[tuple[str, FindingKey]]:
    diff, counting = sides.diff(), unspent(sides, waivers, sides.home)
    return {(own.path, key) for own in counting for key in own.matching(diff.findings, diff.near.old)}


def _delete(file: Path) -> None:
    try:
        file.unlink(missing_ok=True)
    except OSError as error:
        remedy = "Check its folder's permissions."
        raise InputError(f"cannot be deleted: {error.strerror}", path=str(file), remedy=remedy) from error


def _named(findings: list[Finding], references: Sequence[str], diff: LineageDiff) -> list[Finding]:
    for reference in references:
        if not any(reference.lower() in _names(finding, diff) for finding in findings):
            known = {diff.name_of(finding.node, finding.column) for finding in findings}
            remedy = suggest(reference, known) if known else "There is nothing to accept."
            raise InputError(f"no failing finding is about `{reference}`", remedy=remedy)
    wanted = {reference.lower() for reference in references}
    return [finding for finding in findings if not wanted or wanted & _names(finding, diff)]


def _names(finding: Finding, diff: LineageDiff) -> set[str]:
    nodes = (finding.node, name_of(finding.node), diff.name_of(finding.node))
    columns = (f"{node}.{finding.column}" for node in nodes if finding.column is not None)
    return {name.lower() for name in (*nodes, *columns)}
