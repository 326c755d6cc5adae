"""Taking out the causes in a view that are no change to anything that someone could query."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from lineage_gate.diff.bi.faults import Faults, place_of
from lineage_gate.diff.cause import Cause
from lineage_gate.diff.side import DiffSide
from lineage_gate.model import Place, name_of

_HEADLINE = re.compile(r"(added|removed|changed) (?:column|edges?) ")
OF_VALUES = ("column-changed", "rows-changed", "model-unverified", "rerouted")
REMOVALS = ("column-removed", "column-renamed", "node-removed")


def is_unedited(place: Place, old: DiffSide, new: DiffSide) -> bool:
    """Whether the field, or with no column the whole view, is written as it was."""
    if place.column:
        return old.member(place) == new.member(place)
    before, after = old.definition(place.node), new.definition(place.node)
    return (before.queries, before.members, before.settings) == (after.queries, after.members, after.settings)


def without_echoes(causes: list[Cause], faults: Faults, old: DiffSide, new: DiffSide) -> list[Cause]:
    """Less the changes of value that only repeat that a field breaks. To mend or remove a broken field harms nobody."""
    breaking = set(map(place_of, faults.fresh))

    def kept(cause: Cause) -> Iterator[Cause]:
        place, whole = Place(cause.node, cause.column), Place(cause.node, None)
        is_of_values = cause.rule in OF_VALUES
        if is_of_values and (place in breaking or (whole in breaking and is_unedited(place, old, new))):
            return
        if place in faults.failed and cause.rule in ("column-removed", "column-renamed"):
            yield replace(cause, is_harmless=True, notes=("It was broken already.",))
        elif is_of_values and place in faults.failed and place not in faults.failing:
            if is_unedited(place, old, new):
                return
            mended = replace(cause, message=f"mended {name_of(*place)}", is_harmless=True, notes=(), edit="")
            yield mended if place_of(faults.failed[place]) == place else cause
        elif not (is_of_values and _is_mended_from_above(cause.node, old, new)):
            yield cause

    views = {node for node in old.bi_nodes & new.bi_nodes if node.startswith("cube.")}
    return [own for cause in causes for own in (kept(cause) if cause.node in views else [cause])]


def _is_mended_from_above(view: str, old: DiffSide, new: DiffSide) -> bool:
    """Whether the view's own query could not run, and now can because what it reads has changed."""
    was, now = (any(own.broken and not own.member for own in side.diagnostics(view)) for side in (old, new))
    return was and not now and is_unedited(Place(view, None), old, new)


def as_fields(cause: Cause, old: DiffSide, new: DiffSide) -> Cause:
    """The cause with a view's member called a field or a join. A view often has the name of its model."""
    if cause.rule == "column-renamed" and cause.node in new.bi_nodes and not (cause.column or "").startswith("join:"):
        return replace(cause, message=f"renamed field {name_of(cause.node, cause.column)} => {cause.after}")
    place, side = Place(cause.node, cause.column), old if cause.rule == "column-removed" else new
    if not (
        cause.node in side.bi_nodes and (member := side.member(place)) and (found := _HEADLINE.match(cause.message))
    ):
        return cause
    what = f"field {name_of(cause.node, member.name)}"
    if member.role == "join":
        view = side.definition(cause.node)
        what = f"{_in_words(member.name)} in {view.noun} {view.name}"
    rest = cause.message.partition(name_of(cause.node, member.name) + ": ")[2]
    message = f"{found[1]} {what}{': ' * bool(rest)}{rest}"
    return replace(cause, message=message, place=side.place(*place) if side is old else cause.place)


def _in_words(member: str) -> str:
    """A member that is no field: `join:people`, `rows:primary_key`, `day:order_by_field` or `always_filter`."""
    owner, _, key = member.partition(":")
    if not key or owner == "rows":
        return f"`{key or owner}`"
    return f"the join to {key}" if owner == "join" else f"`{key}` of {owner}"


def less_listed(causes: list[Cause], old: DiffSide, new: DiffSide) -> list[Cause]:
    """Less the causes in columns that a dataset only lists, unless something is hit through them.

    A member such as `day:order_by_field` belongs to the field `day`, and comes and goes with it.
    """
    told = {(cause.rule, cause.node, cause.column) for cause in causes}

    def is_silent(cause: Cause) -> bool:
        place = Place(cause.node, cause.column)
        if not cause.column or cause.breaks:
            return False
        field, colon, _ = cause.column.partition(":")
        is_attached = colon and cause.node in new.bi_nodes and (cause.rule, cause.node, field) in told
        if is_attached and cause.rule in (*REMOVALS, "column-added"):
            return True
        if cause.rule == "column-added":
            return new.is_listed(place)
        if cause.rule in REMOVALS:
            return old.is_listed(place) and not any(new.graph.edges_from(place))
        if old.is_listed(place) and (now := new.member(place)) and now.role == "measure":
            # A new metric has the column's name, and the column goes by another.
            return new.is_listed(Place(cause.node, f"column:{cause.column}"))
        return old.is_idle(place) and new.is_listed(place)

    return [cause for cause in causes if not is_silent(cause)]
