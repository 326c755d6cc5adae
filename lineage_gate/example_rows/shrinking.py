"""Makes rows that show a difference into the fewest and plainest that still show it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from lineage_gate.example_rows import values
from lineage_gate.example_rows.drawing import Rows, id_column, keeps_keys
from lineage_gate.example_rows.inputs import InputTable

Test = Callable[[Rows], bool]
_Item = TypeVar("_Item")
_SIMPLE_VALUES = 8


def fewest_rows(rows: Rows, holds: Test) -> Rows:
    def only(kept: Sequence[tuple[str, int]]) -> Rows:
        return {node: [own[index] for table, index in kept if table == node] for node, own in rows.items()}

    places = [(node, index) for node, own in rows.items() for index in range(len(own))]
    return only(_least(places, lambda kept: holds(only(kept))))


def fewest_columns(
    rows: Rows, tables: Sequence[InputTable], stays: Callable[[InputTable, str], bool], holds: Test
) -> Rows:
    filled = [(table, name) for table in tables if rows[table.node] for name in table.read]
    spare = [(table.node, name) for table, name in filled if not (name in table.required or stays(table, name))]

    def only(kept: Sequence[tuple[str, str]]) -> Rows:
        gone = set(spare) - set(kept)
        return {
            node: [{name: value for name, value in row.items() if (node, name) not in gone} for row in own]
            for node, own in rows.items()
        }

    return only(_least(spare, lambda kept: holds(only(kept))))


def plainer_rows(rows: Rows, tables: Sequence[InputTable], holds: Test) -> Iterator[Rows]:
    """Each step that holds, in turn: values for nulls, ids that differ, and then simple values."""
    for table in tables:
        for index, row in enumerate(rows[table.node]):
            for name in row:
                for other in _other_cells(rows, table, index, name):
                    if keeps_keys(table, other[table.node]) and holds(other):
                        yield (rows := other)
                        break
    groups: dict[object, list[tuple[InputTable, str]]] = {}
    for table in tables:
        for name in table.read:
            if not (domain := table.columns[name]).parts and domain.family != "boolean":
                groups.setdefault((domain.group, domain.type), []).append((table, name))
    for columns in groups.values():
        domain = columns[0][0].columns[columns[0][1]]
        simple, named = [values.plain(domain, index) for index in range(_SIMPLE_VALUES)], values.named(domain)
        for value in _held(rows, columns):
            simpler = simple[: simple.index(value)] if value in simple else [] if value in named else simple
            unused = [own for own in simpler if own not in _held(rows, columns)]
            if unused and holds(other := _renamed(rows, columns, value, unused[0])):
                yield (rows := other)


def _least(items: list[_Item], holds: Callable[[Sequence[_Item]], bool]) -> list[_Item]:
    """Takes out ever shorter stretches, until no single item can go."""
    step = len(items)
    while step:
        start, count = 0, len(items)
        while start < len(items):
            if holds(rest := items[:start] + items[start + step :]):
                items = rest
            else:
                start += step
        step = min((step + 1) // 2, len(items)) if step > 1 else int(0 < len(items) < count)
    return items


def _other_cells(rows: Rows, table: InputTable, index: int, name: str) -> Iterator[Rows]:
    own, domain = rows[table.node], table.columns[name]
    value, earlier = own[index][name], [row.get(name) for row in own[:index]]
    candidates: list[Any] = []
    if value is None and not domain.parts:
        candidates = [values.plain(domain, 0), values.plain(domain, 1), *values.named(domain)[:1]]
    elif name == id_column(table) and value in earlier:
        fresh = (values.plain(domain, number) for number in range(len(own) + 1))
        candidates = [other for other in fresh if all(other != row.get(name) for row in own)][:1]
    elif isinstance(value, list) and len(value) > 1:
        candidates = [value[:1], value[1:]]
    for other in candidates:
        yield rows | {table.node: [*own[:index], own[index] | {name: other}, *own[index + 1 :]]}


def _held(rows: Rows, columns: Sequence[tuple[InputTable, str]]) -> list[Any]:
    cells = (row.get(name) for table, name in columns for row in rows[table.node])
    return [cell for cell in dict.fromkeys(cells) if cell is not None]


def _renamed(rows: Rows, columns: Sequence[tuple[InputTable, str]], old: object, new: object) -> Rows:
    """The value changes in all the columns at once, so that the same rows still match."""
    rows = dict(rows)
    for table, name in columns:
        rows[table.node] = [row | {name: new} if row.get(name) == old else row for row in rows[table.node]]
    return rows
