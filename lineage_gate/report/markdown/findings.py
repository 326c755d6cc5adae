"""One finding in Markdown: in full, or on a line."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from textwrap import wrap

from lineage_gate.model import Finding, LineageDiff, Verdict
from lineage_gate.model.rules import RULES
from lineage_gate.model.wording import counted, readable, some_of
from lineage_gate.report.bi import hits
from lineage_gate.report.context import ReportContext
from lineage_gate.report.details import edge_lines
from lineage_gate.report.entries import effects_shown
from lineage_gate.report.escape import safe_line
from lineage_gate.report.markdown.inline import code, fenced, link, prose, sentence
from lineage_gate.report.reach import ReachedNode, plain_sentence, reach_line, reached_by, together
from lineage_gate.report.wording import GRADE_MEANINGS, MESSAGE_LIMIT, grade_shown, rules_of, why_it_blocks

_NODES_PER_KIND = 8
_COLUMNS_PER_NODE = 4
_NOTES_SHOWN = 4
_SQL_WIDTH = 100
_SQL_LINES = 8


def in_full(finding: Finding, verdict: Verdict, context: ReportContext) -> str:
    diff, because = verdict.diff, why_it_blocks(verdict, finding)
    facts = [_place(finding, context), f"rule {_rules(finding)}", _grade(finding, verdict)]
    compared = _comparison(finding) if len(finding.effects) < 2 else ""
    blocks = [
        f"### {_title(finding, diff)}",
        f"**Blocks because** {sentence(because)}" if because else "",
        sentence(words) if (words := plain_sentence(finding, diff)) else "",
        " · ".join(filter(None, [*facts, "" if finding.origin else _message(finding, with_sql=not compared)])),
        compared,
        "\n".join([*_effects(finding, context), *_reach(finding, diff), *_notes(finding, diff)]),
    ]
    return "\n\n".join(filter(None, blocks))


def on_a_line(finding: Finding, verdict: Verdict, context: ReportContext) -> str:
    facts = [f"- {_rules(finding)} {_message(finding)}", _place(finding, context), _grade(finding, verdict)]
    lines = [" · ".join(filter(None, facts))]
    if because := why_it_blocks(verdict, finding):
        lines.append(f"  - **Blocks because** {sentence(because)}")
    lines += [f"  {line}" for line in _effects(finding, context)]
    lines += [f"  {line}" for line in _hits(finding, verdict.diff)]
    if reach := reach_line(finding, verdict.diff):
        lines.append(f"  - It {prose(reach)}")
    lines += [f"  - Note: {sentence(note)}" for note in finding.notes[:_NOTES_SHOWN]]
    if finding.accepted is not None:
        lines.append(f"  - **Reason:** {sentence(finding.accepted)}")
    return "\n".join(lines)


def consumers_of(findings: Sequence[Finding], diff: LineageDiff) -> str:
    """A list of the metrics and exposures that any of the findings reaches."""
    whole = together(findings)
    consumers = [one for one in reached_by(whole, diff) if one.is_consumer]
    return "\n".join([*_hits(replace(whole, grade=None), diff, fields=False), *_reach_lines(consumers, diff)])


def _hits(finding: Finding, diff: LineageDiff, *, fields: bool = True) -> list[str]:
    shown = (hit for hit in hits(finding, diff) if fields or not hit.noun)
    return [f"- **{hit.verb.capitalize()}** {hit.words(partial(code, limit=120))}" for hit in shown]


def file_link(path: str, line: int, context: ReportContext) -> str:
    if not (whole := context.repository_path(path)):
        return code(f"{path}:{line}", 240)
    return link(code(f"{whole}:{line}", 240), context.web_address(path, line))


def _title(finding: Finding, diff: LineageDiff) -> str:
    if finding.origin:
        return f"The {prose(finding.heading.removeprefix('the '))}"
    return (
        f"{code(readable(diff.name_of(finding.node, finding.column)) or finding.node)} {RULES[finding.rule].predicate}"
    )


def _rules(finding: Finding) -> str:
    return ", ".join(map(code, rules_of(finding)))


def _effects(finding: Finding, context: ReportContext) -> list[str]:
    effects, others = effects_shown(finding)
    lines = [f"- {_place(own, context)} · {_message(own)}" for own in effects]
    return [*lines, f"- {prose(others)}"] if others else lines


def _grade(finding: Finding, verdict: Verdict) -> str:
    grade = grade_shown(verdict, finding)
    return f"grade {code(grade)} ({GRADE_MEANINGS[grade]})" if grade else ""


def _place(finding: Finding, context: ReportContext) -> str:
    if not finding.path:
        return ""
    # The file of a removed node is usually gone, and a link to it would be dead.
    if finding.rule == "node-removed":
        return code(context.repository_path(finding.path) or finding.path, 240)
    return file_link(finding.path, finding.line, context)


def _message(finding: Finding, with_sql: bool = True) -> str:
    """The finding's message as Markdown. A trailing `old => new` becomes code, or is dropped without `with_sql`."""
    words, _, rest = finding.heading.partition(": ")
    if " => " not in rest:
        return sentence(finding.heading, MESSAGE_LIMIT)
    if not with_sql and rest.endswith(sql := f"{finding.before} => {finding.after}"):
        return prose(finding.message.removesuffix(sql).removesuffix(": "))
    return f"{prose(words)}: {code(rest, MESSAGE_LIMIT)}"


def _comparison(finding: Finding) -> str:
    lines = []
    for sign, sql in (("-", finding.before), ("+", finding.after)):
        text = " ".join((sql or "").split("\n"))
        parts = wrap(text, _SQL_WIDTH, max_lines=_SQL_LINES, placeholder=" ...", break_on_hyphens=False)
        lines += [safe_line(f"{sign} {'  ' if number else ''}{part}") for number, part in enumerate(parts)]
    return fenced("diff", lines) if lines else ""


def _reach_lines(every: Sequence[ReachedNode], diff: LineageDiff) -> list[str]:
    lines = []
    for kind, group in groupby((one for one in every if not diff.is_bi(one.node)), key=lambda reached: reached.kind):
        nodes = [_reached(reached, diff) for reached in group]
        title = f"- **Reaches {counted(len(nodes), kind)}:**"
        if kind == "metric" or len(nodes) <= 2:
            lines.append(f"{title} {some_of(nodes, _NODES_PER_KIND)}")
        else:
            rest = [f"and {len(nodes) - _NODES_PER_KIND} more"] if len(nodes) > _NODES_PER_KIND else []
            lines.append("\n  - ".join([title, *nodes[:_NODES_PER_KIND], *rest]))
    return lines


def _reach(finding: Finding, diff: LineageDiff) -> list[str]:
    lines = [*_hits(finding, diff), *_reach_lines(reached_by(finding, diff), diff)]
    node = diff.near.old.nodes.get(finding.node)
    if not lines and node and node.is_target_at(finding.column) and finding.severity == "breaking":
        lines.append(f"- {code(node.name)} is a target, so it counts as read from outside the project.")
    return lines


def _reached(reached: ReachedNode, diff: LineageDiff) -> str:
    if not reached.is_consumer:
        columns = some_of([code(readable(column), 60) for column in reached.columns], _COLUMNS_PER_NODE)
        return f"{code(reached.name)} ({columns or 'every column'})"
    # Only an address that was there before: a pull request must not put a link of its own into the gate's comment.
    known = diff.near.old.nodes.get(reached.node)
    name = link(code(reached.name), known.about.get("url", "") if known else "")
    facts = [prose(label, 60)] if (label := reached.about.get("label", "")) not in ("", reached.name) else []
    if owner := reached.about.get("owner"):
        facts.append(f"owned by {prose(owner, 60)}")
    return f"{name} ({', '.join(facts)})" if facts else name


def _notes(finding: Finding, diff: LineageDiff) -> list[str]:
    notes = [f"- Note: {sentence(note)}" for note in finding.notes[:_NOTES_SHOWN]]
    parts = (line.partition(" edge ") for line in edge_lines(finding, diff))
    edges = [f"{words}{joint}{code(edge) if edge else ''}" for words, joint, edge in parts]
    return [*notes, f"- Lineage: {', '.join(edges)}"] if edges else notes
