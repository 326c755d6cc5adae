"""Tables that a BI tool makes of a model's documented columns.

They are read only while something in the project shows that the tool is used, and the tool has them either way.
"""

from __future__ import annotations

from lineage_gate.diff.cause import Cause
from lineage_gate.diff.side import DiffSide
from lineage_gate.model import Place


def _tables_of(cube: str, side: DiffSide) -> list[str]:
    return [node for node in side.definition(cube).relations.values() if not node.startswith("cube.")]


def _documented_in(other: DiffSide, cube: str, side: DiffSide) -> set[str]:
    """The columns that the other side documents in the model that the cube is made of."""
    models = (other.stated_definition(node) for node in _tables_of(cube, side) if node in other)
    return {column.name.lower() for model in models for column in model.columns}


def was_stale_before(field: Place, old: DiffSide, new: DiffSide) -> bool:
    """Whether a broken field that nobody was known to use is a column that was documented, and missing, all along."""
    member, was_in_use = new.member(field), field.node in old and not old.is_idle(field)
    if was_in_use or member is None or not member.settings.get("documented"):
        return False
    was_there = any(old.has(Place(node, member.name)) for node in _tables_of(field.node, new))
    return not was_there and member.name.lower() in _documented_in(old, field.node, new)


def less_documented(causes: list[Cause], old: DiffSide, new: DiffSide) -> list[Cause]:
    """Leaves out the coming or going of a cube that holds only documented columns, where that tells nothing.

    Either nobody is known to use the cube, or only the sign of the tool came or went and the documentation stays.
    """
    old_tools, new_tools = ({side.definition(node).bi_tool for node in side.bi_nodes} for side in (old, new))

    def is_silent(cause: Cause) -> bool:
        side, other, others_tools = (new, old, old_tools) if cause.rule == "node-added" else (old, new, new_tools)
        if cause.rule not in ("node-added", "node-removed") or cause.node not in side.bi_nodes or cause.breaks:
            return False
        members = side.definition(cause.node).members
        if not any(own.settings.get("documented") for own in members):
            return False
        if not all(own.is_listed or own.settings.get("documented") for own in members):
            return False
        is_read = side.definition(cause.node).bi_tool in others_tools
        was, now = (_documented_in(own, cause.node, side) for own in (side, other))
        return side.is_listed(Place(cause.node, None)) or (not is_read and bool(was) and was <= now)

    return [cause for cause in causes if not is_silent(cause)]
