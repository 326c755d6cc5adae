"""A finding's impact, sorted the way people ask about it: metrics and dashboards before models."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from lineage_gate.model import Finding, LineageDiff, name_of
from lineage_gate.model.wording import counted, readable, some_of

_KIND_ORDER = ("metric", "exposure", "cube")
_NAMED_PER_KIND = 3


class ReachedNode(NamedTuple):
    node: str
    columns: tuple[str, ...]
    """Empty when all of the node is reached."""
    about: Mapping[str, str]
    target: bool

    @property
    def kind(self) -> str:
        return self.node.partition(".")[0]

    @property
    def name(self) -> str:
        return readable(name_of(self.node))

    @property
    def is_saved_query(self) -> bool:
        return self.about.get("type") in ("saved query", "export")

    @property
    def is_consumer(self) -> bool:
        return self.kind in ("metric", "exposure")


def reached_by(finding: Finding, diff: LineageDiff) -> list[ReachedNode]:
    columns: dict[str, list[str | None]] = {}
    for place in finding.impact:
        columns.setdefault(place.node, []).append(place.column)
    reached = []
    for node_id, names in columns.items():
        node = diff.near.new.nodes.get(node_id) or diff.near.old.nodes.get(node_id)
        named = () if None in names else tuple(name for name in names if name is not None)
        reached.append(ReachedNode(node_id, named, node.about if node else {}, bool(node and node.target)))
    return sorted(reached, key=_rank)


def together(findings: Sequence[Finding]) -> Finding:
    """The first finding, with the impact of all."""
    impact = tuple({place for finding in findings for place in finding.impact})
    return replace(findings[0], impact=impact, breaks=tuple(place for own in findings for place in own.breaks))


def reach_line(finding: Finding, diff: LineageDiff) -> str | None:
    """For example `reaches metric revenue, exposure board (Finance), 3 columns in 2 models`."""
    reached = [one for one in reached_by(finding, diff) if not diff.is_bi(one.node)]
    tables = [one for one in reached if not one.is_consumer]
    parts = [*_consumer_phrases(reached), *_table_phrases(tables)]
    names = "" if len(tables) < len(reached) else _some_names(tables)
    return f"reaches {', '.join(parts)}{names}" if parts else None


def _consumer_phrases(reached: list[ReachedNode]) -> Iterator[str]:
    for kind in ("metric", "exposure"):
        consumers = [one for one in reached if one.kind == kind]
        named = consumers if len(consumers) <= _NAMED_PER_KIND + 1 else consumers[:_NAMED_PER_KIND]
        yield from (f"{kind} {one.name}{_owner(one)}" for one in named)
        if len(named) < len(consumers):
            yield counted(len(consumers) - len(named), f"more {kind}")


def _table_phrases(tables: list[ReachedNode]) -> Iterator[str]:
    for kind in dict.fromkeys(one.kind for one in tables):
        if partly := [one for one in tables if one.kind == kind and one.columns]:
            columns = counted(sum(len(one.columns) for one in partly), "member" if kind == "cube" else "column")
            yield f"{columns} in {counted(len(partly), kind)}"
    whole = Counter(one.kind for one in tables if not one.columns)
    yield from (f"all of {counted(number, kind)}" for kind, number in whole.items())


def plain_sentence(finding: Finding, diff: LineageDiff) -> str | None:
    """Such as `This changes Monthly Revenue on the Finance board dashboard (Finance).`, if a consumer shows one."""
    if finding.severity != "breaking":
        return None
    reached = reached_by(finding, diff)
    changed = {finding.node, *(one.node for one in reached)}
    consumers = {one.node: one for one in reached if one.kind == "exposure"}
    edges = [e for e in diff.near.old.edges if e.target in consumers] if consumers else []
    pairs = sorted({(e.source, e.target) for e in edges if e.source in changed and e.source.startswith("metric.")})
    if not pairs:
        return None
    metrics = [diff.near.old.nodes[node].about.get("label", name_of(node)) for node in dict(pairs)]
    showing = {target for _, target in pairs}
    places = [_in_words(one) for node, one in consumers.items() if node in showing]
    return f"This changes {some_of(metrics, _NAMED_PER_KIND)} on {some_of(places, _NAMED_PER_KIND)}."


def _in_words(consumer: ReachedNode) -> str:
    title, kind = consumer.about.get("label", consumer.name), consumer.about.get("type", "")
    return f"{f'the {title} {kind}' if kind.lower() not in title.lower() else title}{_owner(consumer)}"


def _some_names(tables: list[ReachedNode]) -> str:
    """The first few columns reached, for a finding that reaches no metric or dashboard. Targets come first."""
    names = [readable(name_of(one.node, column)) for one in tables for column in one.columns or [None]]
    return f": {', '.join(names[:_NAMED_PER_KIND])}{', …' if names[_NAMED_PER_KIND:] else ''}"


def _owner(reached: ReachedNode) -> str:
    return f" ({owner})" if (owner := reached.about.get("owner")) else ""


def _rank(reached: ReachedNode) -> tuple[int, str, bool, bool, bool, str]:
    """Within a kind, what someone owns and looks at comes before a saved query."""
    kind = _KIND_ORDER.index(reached.kind) if reached.kind in _KIND_ORDER else len(_KIND_ORDER)
    is_unowned = reached.kind == "exposure" and not reached.about.get("owner")
    return kind, reached.kind, reached.is_saved_query, is_unowned, not reached.target, reached.node
