"""The report for a terminal or a log."""

from __future__ import annotations

from collections.abc import Iterator

from lineage_gate.model import Finding, Verdict
from lineage_gate.report.context import ReportContext
from lineage_gate.report.details import detail_lines
from lineage_gate.report.entries import entries
from lineage_gate.report.escape import safe_line
from lineage_gate.report.examples.text import example_lines
from lineage_gate.report.wording import (
    by_urgency,
    can_be_accepted,
    closing_line,
    headline,
    is_error,
    remarks,
    shortened,
    slips_line,
)

_RED, _GREEN, _YELLOW, _CYAN, _DIM = "1;31", "1;32", "1;33", "1;36", "2"
_ADDITIONS = ("node-added", "column-added")
_SOURCE_WIDTH = 160


def render_text(verdict: Verdict, context: ReportContext) -> str:
    lines = [line for finding in entries(verdict) for line in _finding_lines(finding, verdict, context)]
    lines += [safe_line(line) for line in (*remarks(verdict.diff), *_next_step(verdict, context))]
    closing = closing_line(verdict)
    lines.append(_paint(closing, _RED if verdict.failed else _GREEN, context) if verdict.fail_on else closing)
    return "".join(f"{line}\n" for line in lines)


def _finding_lines(finding: Finding, verdict: Verdict, context: ReportContext) -> Iterator[str]:
    error = is_error(verdict, finding)
    label, _, rest = safe_line(headline(verdict, finding)).partition(" ")
    colour = _RED if error else _YELLOW if finding.accepted is None else _CYAN
    yield f"{_paint(label, colour, context)} {rest}"
    # Nobody needs to be led to a harmless addition.
    if finding.path and (error or finding.rule not in _ADDITIONS):
        yield safe_line(f"  at {finding.path}:{finding.line}")
        if error and (source := _source(finding, context)):
            yield _paint(safe_line(f"  {finding.line:>4} | {source}"), _DIM, context)
    for line in detail_lines(verdict, finding):
        yield safe_line(f"  {line}")
    yield from example_lines(finding, lambda cell: _paint(cell, colour, context))


def _source(finding: Finding, context: ReportContext) -> str:
    # The line of something that is gone would now hold other text.
    if context.source_line is None or finding.rule.endswith("-removed"):
        return ""
    return shortened((context.source_line(finding.path, finding.line) or "").strip(), _SOURCE_WIDTH)


def _next_step(verdict: Verdict, context: ReportContext) -> Iterator[str]:
    if not (verdict.failed and context.accept_command):
        return
    failing = next(finding for finding in by_urgency(verdict) if verdict.fails(finding))
    yield f"About the rule: lineage-gate explain {failing.rule}"
    if slips := slips_line(verdict):
        yield slips
    if can_be_accepted(verdict):
        yield f"If this is intended, run this and commit the file it writes: {context.accept_command}"


def _paint(text: str, colour: str, context: ReportContext) -> str:
    return f"\x1b[{colour}m{text}\x1b[0m" if context.colour else text
