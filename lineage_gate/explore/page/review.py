"""A verdict as the page's script reads it: what the pull request's comment says, with nothing left out for space."""

from __future__ import annotations

from collections.abc import Iterator

from lineage_gate.explore.page.addresses import Addresses, filled
from lineage_gate.explore.trace.as_json import Json
from lineage_gate.model import ANY_NODE, Finding, LineageDiff, Place, Verdict
from lineage_gate.model.rules import RULES
from lineage_gate.model.wording import readable
from lineage_gate.report import ReportContext
from lineage_gate.report.bi import hits
from lineage_gate.report.entries import entries
from lineage_gate.report.examples.layout import MARK, lay_out
from lineage_gate.report.refreshes import caution, plan_pointer, short_command, table_notes
from lineage_gate.report.wording import (
    GRADE_MEANINGS,
    can_be_accepted,
    counts_line,
    fail_on_none_line,
    gaps_of,
    lost_targets_line,
    override_line,
    slips_line,
    standing,
    width,
)


def review_data(verdict: Verdict, context: ReportContext, addresses: Addresses) -> Json:
    diff = verdict.diff
    is_open = verdict.failed and not context.overridden
    owners = sorted({name for own in diff.findings for name in own.owners})
    return {
        "outcome": verdict.fail_on and ("failed" if is_open else "overridden" if verdict.failed else "passed"),
        "counts": counts_line(verdict),
        "cautions": list(_cautions(verdict, context)),
        "approvals": context.reviews,
        "findings": [
            _finding(own, verdict, context, addresses) for own in sorted(entries(verdict), key=width, reverse=True)
        ],
        "handles": [(name, verdict.handles_of(name)) for name in owners],
        "proven": addresses.of_known(Place(node, None) for node in diff.proven),
        "rebuilds": [
            {"at": addresses.of(Place(own.node, None)), "label": own.label, "text": own.text}
            for own in table_notes(diff)
        ],
        "rebuilding": {"caution": caution(diff), "command": short_command(diff), "more": plan_pointer(diff)},
        "gaps": [
            {"message": readable(gap.message), "file": _file(gap.path, gap.line, context)}
            | filled(at=gap.node in addresses.of_nodes and addresses.of(Place(gap.node, gap.member or None)))
            for gap in gaps_of(diff)
        ],
    } | filled(
        sides=context.sides,
        slips=is_open and slips_line(verdict),
        acceptCommand=is_open and can_be_accepted(verdict) and context.accept_command,
        overrideLabel=is_open and context.override_label,
    )


def _cautions(verdict: Verdict, context: ReportContext) -> Iterator[str]:
    if verdict.failed and context.overridden:
        yield override_line(context.override_label)
    yield from filter(None, (fail_on_none_line(verdict), *context.cautions, lost_targets_line(verdict.diff)))


def _finding(finding: Finding, verdict: Verdict, context: ReportContext, addresses: Addresses) -> Json:
    grade = finding.grade if finding.severity == "breaking" else None
    places = [Place(key.node, key.column) for own in finding.changes for key in own.keys]
    places += [Place(own.node, own.after) for own in finding.changes if own.rule == "column-renamed"]
    return {
        "standing": "blocking" if verdict.fails(finding) else standing(verdict, finding),
        "rule": finding.rule,
        "meaning": RULES[finding.rule].predicate,
        "spots": addresses.of_known([Place(finding.node, finding.column), *places]),
        "impact": addresses.of_known(finding.impact),
        "changes": [_change(own, context) for own in finding.changes],
    } | filled(
        heading=finding.origin and finding.heading,
        because=verdict.fails(finding) and finding.because,
        grade=grade and (grade, GRADE_MEANINGS[grade]),
        reason=finding.accepted,
        beyond=_beyond_the_impact(finding, verdict.diff),
        isUnbounded=_is_unbounded(finding),
        notes=finding.notes,
        hits=[f"{hit.verb} {hit.words(_quoted)}" for hit in hits(finding, verdict.diff)],
        breaks=addresses.of_known(finding.breaks),
        owners=finding.owners,
        example=_example(finding),
    )


def _is_unbounded(finding: Finding) -> bool:
    return finding.grade is not None and ANY_NODE in finding.reaches


def _beyond_the_impact(finding: Finding, diff: LineageDiff) -> str | None:
    """A sentence on who else is reached, or on why nobody is listed."""
    if _is_unbounded(finding):
        return "It may reach anything."
    if finding.impact:
        return None
    if finding.rule in ("packages-changed", "branch-unchecked"):
        return "What it reaches was not checked."
    if finding.severity == "breaking" and (node := diff.old.nodes.get(finding.node)):
        if node.kind == "exposure":
            return "It is in a consumer itself."
        if node.is_target_at(finding.column):
            return "It is in a target, which counts as read from outside the project."
    return "It reaches nothing."


def _quoted(name: str) -> str:
    return f"“{name}”"


def _change(finding: Finding, context: ReportContext) -> Json:
    # The file of a removed node is usually gone, and a link to it would be dead.
    file = _file(finding.path, finding.line, context, is_linked=finding.rule != "node-removed")
    return {"message": finding.message, "file": file} | filled(before=finding.before, after=finding.after)


def _file(path: str, line: int, context: ReportContext, *, is_linked: bool = True) -> Json | None:
    if not path:
        return None
    return {"place": f"{path}:{line}"} | filled(url=is_linked and context.web_address(path, line))


def _example(finding: Finding) -> Json | None:
    if not finding.example:
        return None
    shown = lay_out(finding, finding.example)
    return {
        "sentences": [words.split(MARK) for words in (shown.summary, *shown.remarks)],
        "tables": [
            {"title": own.title, "columns": own.columns, "rows": own.rows, "sides": own.sides, "leftOut": own.left_out}
            for own in shown.tables
        ],
    }
