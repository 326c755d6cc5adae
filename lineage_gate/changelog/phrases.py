"""Plain words for a finding. Each function gives Markdown in which the repository's text stays text."""

from __future__ import annotations

import re

from lineage_gate.model import Definition, Finding
from lineage_gate.model.wording import readable
from lineage_gate.report.markdown.inline import code, prose

_LAYER = re.compile(r"^(?:stg|staging|int|intermediate|base|raw|tmp)_+", re.IGNORECASE)
_CALL = re.compile(r"(\w+) ?\((distinct )?((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)", re.IGNORECASE)
_NUMBER = r"-?\d+(?:\.\d+)?"
_LITERAL = re.compile(rf"'[^']*'|(?<![\w.]){_NUMBER}(?!\w)")
_SCALED = re.compile(rf" ?([*/]) ?({_NUMBER})")
_AGGREGATES = {
    "sum": "a sum",
    "avg": "an average",
    "average": "an average",
    "count": "a count",
    "count distinct": "a count of different values",
    "count_distinct": "a count of different values",
    "min": "the lowest value",
    "max": "the highest value",
    "median": "a median",
}
_BY_GRADE = {
    "unknown": "was edited in a way that could not be checked",
    "build": "is refreshed or shared in another way",
    "grain": "is put together differently, so rows may be merged or repeated",
    "fewer-rows": "has fewer rows",
    "more-rows": "has more rows",
    "nulls-filled": "has its empty values filled now",
}
_BY_RULE = {
    "node-removed": "is gone",
    "column-removed": "is gone",
    "contract-weakened": "is offered with fewer guarantees",
    "broken-reference": "can no longer be worked out, as something that is needed is missing",
}


def predicate(finding: Finding) -> str:
    """What happened to the finding's own column or node, such as `has fewer rows`."""
    rule, before, after = finding.rule, finding.before or "", finding.after or ""
    if words := _BY_RULE.get(rule) or _BY_GRADE.get(finding.grade or ""):
        return words
    if rule == "column-renamed":
        return f"is now called {code(after)}"
    if rule == "type-changed":
        return (
            f"is of another type: {code(after)}, where it was {code(before)}"
            if before and after
            else "is of another type"
        )
    if rule == "column-changed":
        how = _difference(before, after)
        return (
            f"is calculated differently{' and is of another type' * (finding.grade == 'structure')}{how and f': {how}'}"
        )
    if rule == "settings-changed":
        is_moved = finding.grade == "structure"
        return (
            "is no longer offered under the same name" if is_moved else "has other settings, which may alter its data"
        )
    return "has other values" if finding.column else "has different rows"


def cause(finding: Finding, node: str) -> str:
    """The same as a clause for those further down. `node` is what they know the finding's node as."""
    if not node or finding.rule == "edit-unchecked":
        return f"a part of the project {predicate(finding)}"
    if finding.node.startswith("metric."):
        return f"the metric {node} {predicate(finding)}"
    if not finding.column or ":" in finding.column:
        return f"the underlying {node} data {predicate(finding)}"
    return f"the underlying {code(finding.column)} {predicate(finding)}"


def title(definition: Definition) -> str:
    label = definition.labels.get("label") if definition.kind in ("metric", "exposure") else None
    return prose(label, 120) if label and label.strip() else code(readable(definition.name))


def subject_matter(definition: Definition) -> str:
    """A table that its readers do not know, by what it holds.

    >>> subject_matter(Definition("model", "stg_shop__order_items"))
    '“shop order items”'
    """
    words = re.split(r"[_.]+", _LAYER.sub("", readable(definition.name)))
    return f"“{prose(' '.join(words), 120)}”"


def _difference(before: str, after: str) -> str:
    """Words for the few edits to a calculation that need no SQL. Empty for the others.

    >>> _difference("sum(amount)", "AVG(amount)"), _difference("amount", "amount / 100")
    ('an average, where it was a sum', 'divided by 100')
    >>> _difference("a * 100", "a * 1000"), _difference("a + b", "a + b * 2"), _difference("q1", "q2")
    ('with `1000` in place of `100`', '', '')
    """
    was, now = (_aggregate(text) for text in (before, after))
    if was and now and was != now:
        return f"{now}, where it was {was}"
    if _LITERAL.split(before) == _LITERAL.split(after):
        pairs = set(zip(_LITERAL.findall(before), _LITERAL.findall(after), strict=True))
        if len(edits := [f"with {code(new)} in place of {code(old)}" for old, new in pairs if old != new]) == 1:
            return edits[0]
    for short, long, lead in ((before, after, ""), (after, before, "no longer ")):
        is_whole = re.fullmatch(r"[\w.]+", short) or _CALL.fullmatch(short)
        if is_whole and long.startswith(short) and (scale := _SCALED.fullmatch(long.removeprefix(short))):
            return f"{lead}{'multiplied' if scale[1] == '*' else 'divided'} by {scale[2]}"
    return ""


def _aggregate(text: str) -> str | None:
    call = _CALL.fullmatch(text)
    return _AGGREGATES.get((f"{call[1]}{' distinct' * bool(call[2])}" if call else text).lower())
