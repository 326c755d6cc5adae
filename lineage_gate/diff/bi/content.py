"""Edits to charts and dashboards. They are their owners' business, so each is told briefly and breaks nothing."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from lineage_gate.diff.cause import Cause
from lineage_gate.diff.side import DiffSide
from lineage_gate.model import Definition, Place, name_of
from lineage_gate.model.wording import counted, some_of

_MOST_NAMED = 3
_OF_A_QUERY = (
    *("column-added", "column-removed", "column-renamed", "column-changed", "columns-reordered", "type-changed"),
    *("rows-changed", "model-unverified", "rerouted"),
)
_VERBS = {"node-added": "added", "node-removed": "removed"}


def in_words(content: Definition) -> str:
    return f"{content.bi_tool} {content.noun} {content.title}"


def content_changes(node: str, old: DiffSide, new: DiffSide) -> Iterator[Cause]:
    before, after = old.definition(node), new.definition(node)
    one, other = before.settings, after.settings
    keys = [key for key in sorted({*one, *other}) if one.get(key) != other.get(key)]
    # A field that comes or goes under an unedited chart has a finding of its own.
    was, now = ({p for p in own.reads if keys or (old.has(p) and new.has(p))} for own in (before, after))
    uses = (("now uses", now - was, new), ("no longer uses", was - now, old))
    told = [f"{verb} {some_of(names, _MOST_NAMED)}" for verb, places, side in uses if (names := _named(places, side))]
    # What a chart can no longer find is missing from its reads, with no edit to it.
    if keys or (told and len(old.diagnostics(node)) == len(new.diagnostics(node))):
        what = f"it {' and '.join(told)}" if told else f"changed {some_of(keys, _MOST_NAMED)}"
        message, reads = f"edited {in_words(after)}: {what}", sorted(name_of(*place) for place in was ^ now)
        content = (*reads, *(f"{key} {after.settings.get(key)}" for key in keys))
        yield Cause("settings-changed", node, None, message, new.place(node), is_harmless=True, content=content)


def _named(places: set[Place], side: DiffSide) -> list[str]:
    """The names of the fields and charts. A join is only the way to them."""
    shown = (place for place in places if not ((member := side.member(place)) and member.role == "join"))
    return sorted(
        name_of(*place) if place.column else side.definition(place.node).title for place in shown if side.has(place)
    )


def with_own_queries(causes: list[Cause], old: DiffSide, new: DiffSide) -> list[Cause]:
    """With one harmless cause for a chart whose own SQL gives something else, in place of one for each column."""
    charts = {node for node in old.bi_nodes & new.bi_nodes if node.startswith("exposure.")}
    edited = {own.node: own for own in causes if own.node in charts and own.rule in _OF_A_QUERY}
    told = [own for own in causes if not (own.node in edited and own.rule in _OF_A_QUERY)]
    for node, cause in edited.items():
        before, after = old.definition(node), new.definition(node)
        if before.queries != after.queries:
            message, content = f"edited {in_words(after)}: changed its SQL", tuple(sql.text for sql in after.queries)
            told.append(Cause("settings-changed", node, None, message, cause.place, is_harmless=True, content=content))
    return told


def told_by_title(causes: list[Cause], old: DiffSide, new: DiffSide) -> list[Cause]:
    """With the tool's words for each view, chart or dashboard that comes or goes.

    A dashboard's own tiles come and go with it.
    """
    told = []
    for cause in causes:
        side, other = (new, old) if cause.rule == "node-added" else (old, new)
        if cause.rule not in _VERBS or cause.node not in side.bi_nodes:
            told.append(cause)
            continue
        if cause.node.startswith("cube."):
            told.append(replace(cause, message=f"{_VERBS[cause.rule]} {in_words(side.definition(cause.node))}"))
            continue
        content, readers = side.definition(cause.node), side.graph.children(cause.node)
        if not (readers and all(node not in other and _is_tile(cause.node, node, side) for node in readers)):
            tiles = sum(
                node not in other and _is_tile(node, cause.node, side) for node in side.graph.parents(cause.node)
            )
            message = f"{_VERBS[cause.rule]} {in_words(content)}" + f" with {counted(tiles, 'chart')}" * bool(tiles)
            told.append(replace(cause, message=message, is_harmless=True))
    return told


def _is_tile(chart: str, dashboard: str, side: DiffSide) -> bool:
    return chart.startswith("exposure.") and side.definition(chart).path == side.definition(dashboard).path
