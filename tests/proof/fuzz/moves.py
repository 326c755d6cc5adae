"""A filter or a computed column moved down across one operator. Only some such moves keep the result."""

from dataclasses import replace

from tests.proof.fuzz.algebra import (
    Distinct,
    Extend,
    Filter,
    Group,
    Join,
    Limit,
    Op,
    Unnest,
    Window,
    columns_of,
    is_per_row,
    used_columns,
)
from tests.proof.fuzz.edits import at_some

HARMLESS = {
    "filter": ("a filter", "an expression", "an inner join", "the kept side of a join"),
    "expression": (
        *("a filter", "an expression", "an inner join", "the kept side of a join"),
        *("a window", "LIMIT", "DISTINCT", "an aggregate"),
    ),
}
_BARRIERS = ("the null-filled side of a join", "grouping sets", "a window", "LIMIT", "DISTINCT", "an aggregate")
RISKY = {
    "filter": (*_BARRIERS, "the ON of an outer join"),
    "expression": _BARRIERS[:2],
    "window or unnest": ("a filter", "an inner join", "the kept side of a join", "LIMIT", "a window", _BARRIERS[0]),
}


def moves(table):
    return {f"{what} moved across {over}": _move(what, over) for what, overs in table.items() for over in overs}


def _move(what, over):
    @at_some(Filter if what == "filter" else Extend)
    def edit(generator, mover, _):
        if isinstance(mover, Extend) and is_per_row(mover.value) != (what == "expression"):
            return None
        options = [new for crossed, new in _crossings(mover) if crossed == over]
        return generator.rng.choice(options) if options else None

    return edit


def _crossings(mover):
    below = mover.child
    read = used_columns(mover.test if isinstance(mover, Filter) else mover.value) & set(columns_of(below))

    def into(side):
        inner = getattr(below, side)
        if isinstance(inner, Unnest) or not read <= set(columns_of(inner)):
            return None
        moved = replace(below, **{side: replace(mover, child=inner)})
        is_new_key = isinstance(mover, Extend) and isinstance(below, Group | Distinct)
        return replace(moved, keys=(*below.keys, mover.column)) if is_new_key else moved

    if isinstance(below, Join):
        sides = {
            "inner": {"left": "an inner join", "right": "an inner join"},
            "left": {"left": "the kept side of a join", "right": _BARRIERS[0]},
            "full": {"left": _BARRIERS[0], "right": _BARRIERS[0]},
        }.get(below.kind, {"left": "the kept side of a join"})
        yield from ((crossed, new) for side, crossed in sides.items() if (new := into(side)))
        if isinstance(mover, Filter) and below.kind != "inner" and not below.lateral:
            yield "the ON of an outer join", replace(below, test=Op("and", (below.test, mover.test)))
    elif hasattr(below, "child") and (new := into("child")):
        yield _name(below), new


def _name(query):
    if isinstance(query, Extend):
        return "an expression" if is_per_row(query.value) else "a window" if isinstance(query.value, Window) else ""
    if isinstance(query, Group):
        # One row for no input at all makes an aggregate with no keys a grouping set in effect.
        return "grouping sets" if query.sets or not query.keys else "an aggregate"
    return {Filter: "a filter", Limit: "LIMIT", Distinct: "DISTINCT"}[type(query)]
