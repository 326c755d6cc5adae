"""A node's columns, and the lines at which they are computed."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from lineage_gate.model import REMAINDER, Column, Definition, Location, Shape
from lineage_gate.sql import Summary


class Description(NamedTuple):
    columns: tuple[Column, ...]
    location: Location


def describe(definition: Definition, summary: Summary) -> Description:
    columns = _columns(definition, [column[:2] for column in summary.columns])
    if definition.has_members:
        return Description(columns, _declared_location(definition))
    marks = definition.sql.marks if definition.sql else ()
    if not marks:
        lines = {column.name: definition.line for column in summary.columns}
    else:
        starts, own = [mark.offset for mark in marks], ("", definition.path)
        found = {name: marks[bisect_right(starts, offset or 0, 1) - 1] for name, _, offset in summary.columns}
        lines = {name: line for name, (_, line, path) in found.items() if path in own}
    return Description(columns, Location(definition.path, definition.line, lines))


def describe_declared(definition: Definition, shape: Shape) -> Description:
    """For a node that has no SQL, or none that can be analysed."""
    names = (*shape.columns, *([REMAINDER] if shape.remainder else []))
    return Description(_columns(definition, [(name, None) for name in names]), _declared_location(definition))


def _columns(definition: Definition, expressions: Iterable[tuple[str, str | None]]) -> tuple[Column, ...]:
    types = {column.name.lower(): column.type for column in definition.columns}
    roles = {member.name: member.role for member in definition.members}
    return tuple([Column(name, text, types.get(name.lower()), False, roles.get(name)) for name, text in expressions])


def _declared_location(definition: Definition) -> Location:
    lines = {part.name: part.line for part in definition.members or definition.columns if part.line}
    return Location(definition.path, definition.line, lines)
