"""The report for a reviewer: a pull request comment or a job summary."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from lineage_gate.model import Finding, Verdict, name_of
from lineage_gate.model.wording import counted, readable, some_of
from lineage_gate.report.context import ReportContext
from lineage_gate.report.entries import entries
from lineage_gate.report.escape import safe_line
from lineage_gate.report.markdown.examples import ExampleSlot, with_examples_placed
from lineage_gate.report.markdown.findings import consumers_of, file_link, in_full, on_a_line
from lineage_gate.report.markdown.graph import graph_of
from lineage_gate.report.markdown.inline import code, fenced, link, mention, prose, sentence
from lineage_gate.report.refreshes import caution, plan_pointer, short_command, table_notes
from lineage_gate.report.wording import (
    can_be_accepted,
    closing_line,
    fail_on_none_line,
    gaps_of,
    is_warning,
    lost_targets_line,
    nodes_with_gaps,
    override_line,
    slips_line,
    width,
)

# The bytes that each part may take. With the fixed text they stay under the 65,536 characters of a GitHub comment.
_OVERVIEW_BYTES = 3_000
_MENTION_BYTES = 1_500
_FULL_BYTES = 18_000
_BRIEF_BYTES = 7_000
_WARNING_BYTES = 7_000
_ACCEPTED_BYTES = 5_500
_HARMLESS_BYTES = 5_000
_GRAPH_BYTES = 6_000
_GAP_BYTES = 3_000
_REFRESH_BYTES = 2_000
_IN_FULL = 10


def render_markdown(verdict: Verdict, context: ReportContext) -> str:
    findings = entries(verdict)
    accepted = [finding for finding in findings if finding.accepted is not None]
    warnings = [finding for finding in findings if is_warning(verdict, finding)]
    open_breaks = (finding for finding in findings if finding.accepted is None and finding.severity == "breaking")
    breaking = sorted((own for own in open_breaks if not is_warning(verdict, own)), key=width, reverse=True)
    unread = {gap.path for gap in verdict.diff.near.new.diagnostics if gap.code == "unread-file"}
    breaking.sort(key=lambda own: own.path not in unread)
    harmless = [finding for finding in findings if finding.accepted is None and finding.severity != "breaking"]
    blocks: list[str | ExampleSlot] = [
        *_opening(verdict, context),
        *_mentions(verdict, context),
        *_fitting(map(sentence, context.reviews), _MENTION_BYTES),
        *_breaks(breaking, verdict, context),
        *_warnings(warnings, verdict, context),
        *_accepted(accepted, verdict, context),
        *_next_build(verdict),
        *_graph([*breaking, *warnings, *accepted], verdict),
        *_harmless(harmless, verdict, context),
        ExampleSlot(findings, is_folded=True),
        *_gaps(verdict, context),
        *_way_forward(verdict, context),
    ]
    return "\n\n".join(with_examples_placed(blocks)) + "\n"


def render_markdown_error(message: str, context: ReportContext) -> str:
    """The Markdown that replaces the report when no check could be made."""
    lines = [safe_line(line) for line in message[:2000].splitlines()]
    blocks = ["## ⚠️ Lineage could not be checked", *_project(context), fenced("text", lines)]
    return "\n\n".join(blocks) + "\n"


def page_link(address: str) -> str:
    return f"{link('Open the lineage page', address)} to trace these changes."


def with_page_link(report: str, address: str) -> str:
    """The report with a link to its page below the heading."""
    return report.replace("\n\n", f"\n\n{page_link(address)}\n\n", 1)


def _opening(verdict: Verdict, context: ReportContext) -> Iterator[str]:
    closing = closing_line(verdict).removesuffix(".")
    if verdict.failed and context.overridden:
        yield f"## ⚠️ {closing.replace('check failed', 'check overridden')}"
        yield override_line(code(context.override_label))
    else:
        yield f"## {'❌' if verdict.failed else '⚠️' if verdict.diff.breaking else '✅'} {closing}"
    yield from _project(context)
    yield from (f"> ⚠️ {sentence(caution)}" for caution in context.cautions)
    if excuse := fail_on_none_line(verdict):
        yield excuse
    if lost := lost_targets_line(verdict.diff, lambda name: code(name, 60)):
        yield f"> ⚠️ {lost}"
    if proven := [code(name_of(node), 60) for node in verdict.diff.proven]:
        yield f"**Proven unchanged:** the rows and columns of {counted(len(proven), 'target')} ({some_of(proven, 8)})."


def _project(context: ReportContext) -> Iterator[str]:
    if (folder := context.repository_path(".")) != ".":
        yield f"Project: {code(folder)}"


def _mentions(verdict: Verdict, context: ReportContext) -> Iterator[str]:
    """The only live mentions of the report: the config's handles for the owners of what blocks."""
    owners = {name.lower(): name for own in verdict.diff.findings if verdict.fails(own) for name in own.owners}
    named = (
        f"{prose(name, 60)} ({', '.join(map(mention, handles))})"
        for _, name in sorted(owners.items())
        if (handles := verdict.handles_of(name))
    )
    if not context.overridden and (everyone := list(named)):
        shown = some_of(everyone, len(_fitting(everyone, _MENTION_BYTES)))
        yield f"**Owners of what is reached:** {shown}"


def _breaks(findings: Sequence[Finding], verdict: Verdict, context: ReportContext) -> Iterator[str | ExampleSlot]:
    if len(findings) > 1 and (consumers := consumers_of(findings, verdict.diff)):
        yield from _fitting([f"All the breaks together:\n\n{consumers}"], _OVERVIEW_BYTES)
    full = _fitting((in_full(finding, verdict, context) for finding in findings[:_IN_FULL]), _FULL_BYTES)
    for block, finding in zip(full, findings, strict=False):
        yield from (block, ExampleSlot([finding]))
    if rest := findings[len(full) :]:
        yield f"### {counted(len(rest), 'more breaking change' if full else 'breaking change')}"
        yield _listed(rest, _BRIEF_BYTES, verdict, context)


def _warnings(findings: Sequence[Finding], verdict: Verdict, context: ReportContext) -> Iterator[str]:
    if findings:
        yield f"### {counted(len(findings), 'warning')}"
        yield f"Breaking, but the {code(verdict.policy)} policy does not block on {'them' if findings[1:] else 'it'}."
        yield _listed(findings, _WARNING_BYTES, verdict, context)


def _accepted(findings: Sequence[Finding], verdict: Verdict, context: ReportContext) -> Iterator[str]:
    if findings:
        yield f"### {counted(len(findings), 'accepted change')}"
        yield _listed(findings, _ACCEPTED_BYTES, verdict, context)


def _next_build(verdict: Verdict) -> Iterator[str]:
    if not (notes := table_notes(verdict.diff)):
        return
    yield "### After merging"
    lines = (f"- {own.label} {code(name_of(own.node), 80)}: {prose(own.text)}" for own in notes)
    yield _with_remainder(_fitting(lines, _REFRESH_BYTES), len(notes))
    if warning := caution(verdict.diff, prose):
        yield warning
    if command := short_command(verdict.diff):
        yield f"Run this in the project's folder:\n\n{fenced('sh', [safe_line(command)])}"
    yield plan_pointer(verdict.diff)


def _graph(findings: Sequence[Finding], verdict: Verdict) -> Iterator[str]:
    if graph := graph_of(findings, verdict.diff):
        yield "### What is affected"
        yield graph if _fitting([graph], _GRAPH_BYTES) else "The graph is left out for lack of space."


def _harmless(findings: Sequence[Finding], verdict: Verdict, context: ReportContext) -> Iterator[str]:
    if not findings:
        return
    title = counted(len(findings), "non-breaking change")
    listed = _listed(findings, _HARMLESS_BYTES, verdict, context)
    if verdict.fail_on == "any":
        yield f"### {title}\n\nThese fail the check, because `fail_on` is `any`.\n\n{listed}"
    else:
        yield _folded(title, listed)


def _gaps(verdict: Verdict, context: ReportContext) -> Iterator[str]:
    if not (gaps := gaps_of(verdict.diff)):
        return
    lines = (
        f"- {file_link(gap.path, gap.line, context) if gap.path else code(gap.node)} · {code(gap.code)} · "
        f"{sentence(readable(gap.message), 160)}"
        for gap in gaps[:10]
    )
    listed = _with_remainder(_fitting(lines, _GAP_BYTES), len(gaps))
    advice = "`lineage-gate doctor` lists them all, with what to do about each."
    yield _folded(
        f"{counted(len(nodes_with_gaps(gaps, verdict.diff)), 'node')} not fully analysed", f"{listed}\n\n{advice}"
    )


def _way_forward(verdict: Verdict, context: ReportContext) -> Iterator[str]:
    if not verdict.failed or context.overridden:
        return
    yield "### If this is intended"
    if slips := slips_line(verdict):
        yield sentence(slips)
    if can_be_accepted(verdict):
        command = context.accept_command or 'lineage-gate accept --reason "..."'
        start = "Bring the branch up to date, run this" if command.endswith("--renew") else "Run this with your reason"
        yield f"{start}, and commit the file that it writes. It covers these changes and no later ones."
        yield fenced("sh", [safe_line(command)])
    if context.override_label:
        yield f"Or add the label {code(context.override_label)}, which lets the whole pull request pass."


def _listed(findings: Sequence[Finding], budget: int, verdict: Verdict, context: ReportContext) -> str:
    lines = _fitting((on_a_line(finding, verdict, context) for finding in findings), budget)
    hint = " `lineage-gate diff` lists them all." if len(lines) < len(findings) else ""
    return _with_remainder(lines, len(findings)) + hint


def _with_remainder(lines: Sequence[str], total: int) -> str:
    remainder = [f"- **{total - len(lines)} more left out for lack of space.**"] if len(lines) < total else []
    return "\n".join([*lines, *remainder])


def _fitting(blocks: Iterable[str], budget: int) -> list[str]:
    kept = []
    for block in blocks:
        budget -= len(block.encode()) + 2
        if budget < 0:
            break
        kept.append(block)
    return kept


def _folded(summary: str, body: str) -> str:
    return f"<details>\n<summary>{summary}</summary>\n\n{body}\n\n</details>"
