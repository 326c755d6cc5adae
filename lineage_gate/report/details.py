"""What the plain-text formats say about a finding beyond its headline. Nothing here is escaped yet."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from lineage_gate.model import Edge, Finding, LineageDiff, Verdict, digest, name_of
from lineage_gate.model.wording import counted, readable
from lineage_gate.report.bi import hits
from lineage_gate.report.context import ReportContext
from lineage_gate.report.entries import effects_shown
from lineage_gate.report.reach import plain_sentence, reach_line
from lineage_gate.report.wording import GRADE_MEANINGS, MESSAGE_LIMIT, by_urgency, grade_shown, shortened, why_it_blocks

_EDGES_SHOWN = 4


def detail_lines(verdict: Verdict, finding: Finding) -> list[str]:
    diff, lines = verdict.diff, []
    if because := why_it_blocks(verdict, finding):
        lines.append(f"blocks because {because}")
    if grade := grade_shown(verdict, finding):
        lines.append(f"grade {grade}: {GRADE_MEANINGS[grade]}")
    effects, others = effects_shown(finding)
    lines += [f"- {own.path}:{own.line}: {own.message}" for own in effects] + [f"- {others}"] * bool(others)
    lines += [hit.line() for hit in hits(finding, diff)]
    lines += edge_lines(finding, diff)
    if reach := reach_line(finding, diff):
        lines.append(reach)
    if words := plain_sentence(finding, diff):
        lines.append(words)
    lines += [f"note: {note}" for note in finding.notes]
    if finding.accepted is not None:
        lines.append(f"reason: {finding.accepted}")
    return [shortened(line, MESSAGE_LIMIT) for line in lines]


def fingerprints(verdict: Verdict, context: ReportContext) -> Iterator[tuple[Finding, str]]:
    """Each finding with an identity that outlasts rewording and moved lines. Platforms merge equal ones."""
    seen: Counter[str] = Counter()
    for finding in by_urgency(verdict):
        identity = digest(context.prefix, finding.rule, finding.node, finding.column or "", finding.digest)
        seen[identity] += 1
        yield finding, digest(identity, str(seen[identity]))


def whole_path(finding: Finding, context: ReportContext) -> str:
    """The finding's path, for formats that require one. With no file in the repository, the project's folder."""
    return context.repository_path(finding.path) or context.repository_path(".")


def foreign_place(finding: Finding, context: ReportContext) -> list[str]:
    """A line that says where the finding is, if its file is another repository's."""
    return [f"at {finding.path}:{finding.line}"] if finding.path and not context.repository_path(finding.path) else []


def edge_lines(finding: Finding, diff: LineageDiff) -> list[str]:
    """Edges that came or went and that the message does not name. A changed edge adds nothing to the message."""
    if finding.effects[1:] or diff.is_bi(finding.node):
        return []
    lines = [f"{change} edge {_edge_text(edge)}" for edge, change in finding.edges if change != "changed"]
    message = f"{finding.message}:"
    lines = [line for line in dict.fromkeys(lines) if f"{line}:" not in message]
    if len(lines) <= _EDGES_SHOWN + 1:
        return lines
    return [*lines[:_EDGES_SHOWN], f"and {counted(len(lines) - _EDGES_SHOWN, 'more edge')}"]


def _edge_text(edge: Edge) -> str:
    ends = readable(f"{name_of(edge.source, edge.source_column)} -> {name_of(edge.target, edge.target_column)}")
    return ends if edge.target_column is not None else f"{ends} ({edge.type})"
