"""Phrases that several formats share. They hold repository text as it is: each format escapes it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from lineage_gate.model import Diagnostic, Finding, Grade, LineageDiff, Place, Verdict, name_of
from lineage_gate.model.rules import RULES
from lineage_gate.model.wording import counted, some_of
from lineage_gate.report.refreshes import refresh_lines

MESSAGE_LIMIT = 600
_MOST_UNREAD = 3
GRADE_MEANINGS: dict[Grade, str] = {
    "structure": "a table, column, type, reference or contract is not what it was",
    "unknown": "its effect could not be analysed",
    "build": "only how or when the table is built, or who may see it, differs",
    "grain": "rows may multiply or merge",
    "fewer-rows": "rows only go, and the others keep their values",
    "more-rows": "rows only come, and the others keep their values",
    "nulls-filled": "every value that was not null stays",
    "values": "existing values or rows may differ",
}


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 3]}..."


def _has_warnings(verdict: Verdict) -> bool:
    """Whether its policy may let a breaking finding pass."""
    return verdict.fail_on == "breaking" and verdict.policy != "strict"


def is_warning(verdict: Verdict, finding: Finding) -> bool:
    """Whether the finding is breaking, and the policy lets it pass."""
    is_open = finding.severity == "breaking" and finding.accepted is None
    return is_open and _has_warnings(verdict) and not verdict.fails(finding)


def is_error(verdict: Verdict, finding: Finding) -> bool:
    """Whether the finding fails the gate or, with no policy, would fail it by default."""
    return verdict.fails(finding) if verdict.fail_on else standing(verdict, finding) == "breaking"


def standing(verdict: Verdict, finding: Finding) -> str:
    """`accepted`, `warning`, or else its severity."""
    if finding.accepted is not None:
        return "accepted"
    return "warning" if is_warning(verdict, finding) else finding.severity


def rules_of(finding: Finding) -> list[str]:
    return list(dict.fromkeys(own.rule for own in (finding, *finding.effects)))


def headline(verdict: Verdict, finding: Finding) -> str:
    rules = ", ".join(rules_of(finding))
    return f"{standing(verdict, finding)}: {shortened(finding.heading, MESSAGE_LIMIT)} [{rules}]"


def why_it_blocks(verdict: Verdict, finding: Finding) -> str | None:
    """The phrase that follows "blocks because". None where every breaking finding blocks, which needs no saying."""
    return finding.because if _has_warnings(verdict) and finding.blocks else None


def grade_shown(verdict: Verdict, finding: Finding) -> Grade | None:
    """The grade of a breaking finding, if the policy goes by grades or it says more than the rule does."""
    is_telling = _has_warnings(verdict) or finding.grade != RULES[finding.rule].grade
    return finding.grade if finding.severity == "breaking" and is_telling else None


def width(finding: Finding) -> tuple[bool, int, int, int]:
    """A sort key: whether it breaks a BI field or chart, then how many consumers, nodes and columns it reaches."""
    nodes = {place.node for place in finding.impact}
    consumers = sum(node.startswith(("metric.", "exposure.")) for node in nodes)
    return bool(finding.breaks), consumers, len(nodes), len(finding.impact)


def by_urgency(verdict: Verdict) -> list[Finding]:
    """What blocks, the warnings with the widest first, lost targets, other open findings, then accepted ones.

    Whatever has few slots fills them in this order.
    """

    def rank(finding: Finding) -> tuple[bool, bool, bool, list[int]]:
        narrowness = [-number for number in width(finding)] if is_warning(verdict, finding) else []
        return finding.accepted is not None, finding.severity != "breaking", finding.rule != "target-lost", narrowness

    return sorted(verdict.diff.findings, key=rank)


def _tally(verdict: Verdict) -> tuple[int, str, str]:
    """The number of breaking findings that are no warnings, the word for them, and words for warned and accepted."""
    findings = verdict.diff.findings
    warned = sum(is_warning(verdict, finding) for finding in findings)
    waived = sum(finding.accepted is not None for finding in findings)
    others = (f", {counted(warned, 'warning')}" if warned else "") + (f", {waived} accepted" if waived else "")
    return len(verdict.diff.breaking) - warned, "blocking" if _has_warnings(verdict) else "breaking", others


def counts_line(verdict: Verdict) -> str:
    """Such as `4 changes, 1 breaking, 2 accepted`."""
    breaking, word, others = _tally(verdict)
    return f"{counted(len(verdict.diff.findings), 'change')}, {breaking} {word}{others}"


def closing_line(verdict: Verdict) -> str:
    if not verdict.failed:
        return f"Lineage {'check passed' if verdict.fail_on else 'diff'}: {counts_line(verdict)}."
    findings = verdict.diff.findings
    breaking, word, others = _tally(verdict)
    if verdict.fail_on == "any":
        changes = counted(sum(finding.accepted is None for finding in findings), "lineage change")
        return f"Lineage check failed: {changes} ({breaking} breaking{others})."
    return f"Lineage check failed: {counted(breaking, f'{word} lineage change')} ({len(findings)} total{others})."


def can_be_accepted(verdict: Verdict) -> bool:
    """Whether `accept` would take any finding that fails."""
    return any(verdict.fails(own) and not RULES[own.rule].is_slip for own in verdict.diff.findings)


def slips_line(verdict: Verdict) -> str | None:
    slips = (own for own in verdict.diff.findings if verdict.fails(own) and RULES[own.rule].is_slip)
    names = {verdict.diff.name_of(own.node) for own in slips}
    advice = "`accept` refuses a broken reference unless `--only` names its node"
    return f"Fix what is broken in {some_of(sorted(names), 3)}: {advice}." if names else None


def override_line(label: str) -> str:
    return f"The label {label} lets this pull request pass."


def fail_on_none_line(verdict: Verdict) -> str | None:
    is_excused = verdict.fail_on == "none" and verdict.diff.breaking
    return "Breaking changes do not fail this check, because `fail_on` is `none`." if is_excused else None


def lost_targets_line(diff: LineageDiff, spell: Callable[[str], str] = str) -> str | None:
    lost = [spell(name_of(own.node)) for own in diff.findings if own.rule == "target-lost"]
    return f"Columns of {some_of(lost, 8)} lose their protection: see `target-lost` below." if lost else None


def proven_line(diff: LineageDiff) -> str | None:
    if not diff.proven:
        return None
    names = some_of([name_of(node) for node in diff.proven], 5)
    return f"Proven unchanged: the rows and columns of {counted(len(diff.proven), 'target')} ({names})."


def gaps_of(diff: LineageDiff) -> list[Diagnostic]:
    """The diagnostics that a report mentions, with unreadable files first.

    BI projects have many old ones, so only those count that leave open what a finding reaches.
    """
    reached = {
        place
        for own in diff.findings
        if own.severity == "breaking" and own.rule != "edit-unchecked"
        for place in (Place(own.node, own.column), *own.impact)
    }
    nodes = {place.node for place in reached}

    def is_telling(gap: Diagnostic) -> bool:
        if gap.member:
            return not gap.broken and Place(gap.node, gap.member) in reached
        return gap.node in nodes and (not gap.broken or diff.near.new.nodes[gap.node].analysis == "opaque")

    gaps = (gap for gap in diff.near.new.diagnostics if not diff.is_bi(gap.node) or is_telling(gap))
    return sorted(gaps, key=lambda gap: gap.code != "unread-file")


def nodes_with_gaps(gaps: Iterable[Diagnostic], diff: LineageDiff) -> list[str]:
    """Names, or the path where a diagnostic belongs to no node."""
    return sorted({diff.name_of(gap.node) or gap.node or gap.path for gap in gaps})


def gaps_line(names: Sequence[str]) -> str | None:
    return f"Not fully analysed: {some_of(names, 3)}. `lineage-gate doctor` says why." if names else None


def remarks(diff: LineageDiff) -> list[str]:
    """What a report says about the diff as a whole, ahead of its closing line."""
    gaps, told = gaps_of(diff), {finding.path for finding in diff.findings if finding.rule == "edit-unchecked"}
    unread = [gap for gap in gaps if gap.code == "unread-file" and gap.path not in told][:_MOST_UNREAD]
    errors = [shortened(f"Not read: {gap.path}:{gap.line}: {gap.message}", MESSAGE_LIMIT) for gap in unread]
    others = [gap for gap in gaps if gap not in unread and not (gap.code == "unread-file" and gap.path in told)]
    lines = (proven_line(diff), *errors, gaps_line(nodes_with_gaps(others, diff)), *refresh_lines(diff))
    return [line for line in lines if line]
