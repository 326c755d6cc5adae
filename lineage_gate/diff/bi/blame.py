"""Reporting what breaks in a BI tool at the edit that broke it, which may be in another repository."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product

from lineage_gate.diff.bi.content import in_words
from lineage_gate.diff.bi.faults import gone_inputs, missed_by, place_of
from lineage_gate.diff.bi.views import OF_VALUES, REMOVALS, is_unedited
from lineage_gate.diff.cause import Cause
from lineage_gate.diff.side import DiffSide
from lineage_gate.model import Diagnostic, Place, name_of, reachable
from lineage_gate.model.wording import first_of_group, some_of

_MOST_NOTES, _MOST_PLACES = 5, 3


def at_their_edits(causes: list[Cause], faults: list[Diagnostic], old: DiffSide, new: DiffSide) -> list[Cause]:
    """The causes, where each removal says what it `breaks`, and a cause for each fault that no removal explains."""
    hosts = {Place(own.node, own.column): own for own in causes if _takes_a_name_away(own)}
    breaks: dict[Place, list[Place]] = defaultdict(list)
    unexplained = []
    for fault in faults:
        if host := _host(missed_by(fault, old, new), hosts, old, new):
            breaks[host].append(place_of(fault))
        else:
            unexplained.append(fault)
    explained = set()
    for view, lost in _lost_tables(causes, old, new):
        found = set(new.graph.parents(view)) - set(old.graph.parents(view))
        is_replaced = not all(new.definition(table).implicit for table in found)
        host = next((place for table in lost if (place := Place(table, None)) in hosts and not is_replaced), None)
        # A source that is no longer declared is still in the warehouse.
        if host and not host.node.startswith("source."):
            breaks[host].append(Place(view, None))
        if host or all(old.definition(table).implicit for table in lost):
            explained.add(view)

    def with_breaks(cause: Cause) -> Cause:
        place = Place(cause.node, cause.column)
        if place not in breaks or hosts[place] is not cause:
            return cause
        broken = tuple(dict.fromkeys(breaks[place]))
        lines = [f"{path}:{line}" for path, line in sorted({new.place(*own) for own in broken})]
        note = f"Mend or remove what still names it, at {some_of(lines, _MOST_PLACES)}."
        return replace(cause, breaks=broken, is_harmless=False, notes=(*cause.notes, note))

    # A chart that misses what it read is spelled in another way, though nobody edited it.
    stranded = {place.node for places in breaks.values() for place in places if place.node.startswith("exposure.")}
    echoes = {*product(explained, OF_VALUES), *product(stranded, ["settings-changed"])}
    causes = [with_breaks(own) for own in causes if (own.node, own.rule) not in echoes]
    return list(_placed([*causes, *_broken_references(unexplained, new)], old, new))


def _takes_a_name_away(cause: Cause) -> bool:
    is_moved = cause.rule == "settings-changed" and cause.grade == "structure" and not cause.column
    return cause.rule in REMOVALS or is_moved


def _host(missed: list[Place], hosts: dict[Place, Cause], old: DiffSide, new: DiffSide) -> Place | None:
    """The nearest removal above what a fault misses. That of a column counts before that of its entry in a list."""
    gone = reachable(missed, lambda place: gone_inputs(place, old, new) if place.column else ())
    places = (place if place.node in new else Place(place.node, None) for place in gone)
    return min((place for place in places if place in hosts), key=old.is_listed, default=None)


def _lost_tables(causes: Iterable[Cause], old: DiffSide, new: DiffSide) -> Iterator[tuple[str, list[str]]]:
    """The unedited views that no longer find a table where they did, each with those tables."""
    for view in sorted({cause.node for cause in causes if cause.rule in OF_VALUES} & old.bi_nodes & new.bi_nodes):
        lost = sorted(set(old.graph.parents(view)) - set(new.graph.parents(view)))
        if lost and is_unedited(Place(view, None), old, new):
            yield view, lost


def _broken_references(faults: Iterable[Diagnostic], new: DiffSide) -> Iterator[Cause]:
    """One cause for the fields of a view that miss the same thing, and one for a whole view or chart."""
    groups: dict[tuple[str, str, str], list[Diagnostic]] = defaultdict(list)
    for fault in faults:
        groups[(fault.node, fault.code, fault.subject.lower()) if fault.member else (fault.node, "", "")].append(fault)
    for (node, _, _), group in groups.items():
        first, definition = group[0], new.definition(node)
        column = first_of_group([own.member for own in group if own.line == first.line]) or None
        name = in_words(definition) if definition.kind == "exposure" else name_of(node, column)
        message, *others = dict.fromkeys(own.message for own in group)
        yield Cause(
            "broken-reference",
            node,
            column,
            f"{name} is broken: {message.rstrip('.')}",
            (first.path, first.line),
            notes=tuple(others[:_MOST_NOTES]),
            content=tuple(sorted({f"{own.member} {own.code} {own.subject}".lower() for own in group})),
            breaks=tuple(dict.fromkeys(map(place_of, group))),
        )


def _placed(causes: list[Cause], old: DiffSide, new: DiffSide) -> Iterator[Cause]:
    """The causes, with each one in an unedited view placed at the nearest edit to what the view reads."""
    views = {cause.node for cause in causes if cause.node.startswith("cube.")} & old.bi_nodes & new.bi_nodes
    unedited = {view for view in views if is_unedited(Place(view, None), old, new)}
    edits = {cause.node: cause.place for cause in reversed(causes) if cause.node not in unedited}
    for cause in causes:
        above = reachable([cause.node], new.graph.parents) if cause.node in unedited else ()
        if place := next((edits[node] for node in above if node in edits), None):
            note = f"{name_of(cause.node, cause.column)} is at {cause.place[0]}:{cause.place[1]}."
            yield replace(cause, place=place, notes=(*cause.notes, note))
        else:
            yield cause
