"""Differences in edges and stored expressions. They describe every finding, and decide where there are no plans."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from lineage_gate.diff.cause import Cause
from lineage_gate.diff.side import DiffSide
from lineage_gate.model import REMAINDER, ROW_TYPES, Column, Edge, EdgeChange, name_of

_MOST_SOURCES = 3
Ends = tuple[str, str, str, str]


def edges_into(side: DiffSide, node: str, columns: Collection[str | None]) -> dict[Ends, Edge]:
    """The edges into these columns, by their ends in lower case. Two columns share at most one value edge."""
    return {
        (
            edge.source,
            (edge.source_column or "").lower(),
            (edge.target_column or "").lower(),
            edge.type if edge.type in ROW_TYPES else "",
        ): edge
        for column in columns
        for edge in side.edges_to(node, column)
    }


def edge_changes(
    old: DiffSide, new: DiffSide, node: str, columns: Collection[str | None], *, value_changed: bool = False
) -> tuple[EdgeChange, ...]:
    """How the edges into these columns differ. With `value_changed`, every value edge that stays counts as changed."""
    before, after = edges_into(old, node, columns), edges_into(new, node, columns)
    changes = [EdgeChange(edge, "removed") for ends, edge in before.items() if ends not in after]
    for ends, edge in after.items():
        if ends not in before:
            changes.append(EdgeChange(edge, "added"))
        elif edge.type != before[ends].type or (value_changed and edge.type not in ROW_TYPES):
            changes.append(EdgeChange(edge, "changed"))
    return tuple(sorted(changes, key=lambda change: (change.edge.sort_key(), change.change)))


def column_headline(old: DiffSide, new: DiffSide, node: str, column: str) -> str:
    """`changed edge a.x -> b.y` where the same few columns feed it as before."""
    changes = edge_changes(old, new, node, [column], value_changed=True)
    if not 0 < len(changes) <= _MOST_SOURCES or any(change.change != "changed" for change in changes):
        return f"changed column {name_of(node, column)}"
    sources = ", ".join(name_of(change.edge.source, change.edge.source_column) for change in changes)
    return f"changed edge{'s' if changes[1:] else ''} {sources} -> {name_of(node, column)}"


def changes_by_edges(node: str, old: DiffSide, new: DiffSide) -> Iterator[Cause]:
    """The changes to a node that has no SQL to compare, such as a declared table."""
    one, other = old.node(node), new.node(node)
    if one.columns == other.columns and old.graph.edges_into(node) == new.graph.edges_into(node):
        return
    before = {column.name.lower(): column for column in one.columns}
    after = {column.name.lower(): column for column in other.columns}
    for name, column in before.items():
        if name not in after and not column.inferred:
            yield column_removed(node, column.name, new.place(node))
        elif not column.inferred and not after[name].inferred:
            yield from _column_change(node, column, after[name], old, new)
    for name, column in after.items():
        if name not in before and not column.inferred:
            yield column_added(node, column.name, new.place(node, column.name))
    if changes := edge_changes(old, new, node, [None]):
        what = ", ".join(f"{c.change} {c.edge.type} edge from {name_of(*c.edge[:2])}" for c in changes[:_MOST_SOURCES])
        message = f"changed rows of {other.name}: {what}"
        yield Cause("rows-changed", node, None, message, new.place(node))
    kept = [[name for name in side if name in before and name in after] for side in (before, after)]
    if kept[0] != kept[1] and not any(column.inferred for column in (*one.columns, *other.columns)):
        yield columns_reordered(node, new.place(node))


def _column_change(node: str, before: Column, after: Column, old: DiffSide, new: DiffSide) -> Iterator[Cause]:
    changes = edge_changes(old, new, node, [after.name])
    same_text = (before.expression or "").lower() == (after.expression or "").lower()
    if changes or not same_text or (before.expression != after.expression and "'" in (after.expression or "")):
        what = "" if before.expression == after.expression else f": {before.expression} => {after.expression}"
        message = column_headline(old, new, node, after.name) + what
        place = new.place(node, after.name)
        yield Cause("column-changed", node, before.name, message, place, before.expression, after.expression)


def _column_words(node: str, name: str) -> str:
    return f"the unlisted columns of {name_of(node)}" if name == REMAINDER else f"column {name_of(node, name)}"


def column_added(node: str, name: str, place: tuple[str, int], notes: tuple[str, ...] = ()) -> Cause:
    return Cause("column-added", node, name, f"added {_column_words(node, name)}", place, notes=notes)


def column_removed(node: str, name: str, place: tuple[str, int], notes: tuple[str, ...] = ()) -> Cause:
    if name == REMAINDER:
        notes += ("The star that is gone may have carried columns which nothing declares.",)
    return Cause("column-removed", node, name, f"removed {_column_words(node, name)}", place, notes=notes)


def columns_reordered(node: str, place: tuple[str, int]) -> Cause:
    return Cause("columns-reordered", node, None, f"reordered the columns of {name_of(node)}", place)
