"""Draws rows for the inputs at random, from so few values that joins match and rows tie."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from math import prod
from random import Random
from typing import Any, NamedTuple, TypeVar

from lineage_gate.example_rows import values
from lineage_gate.example_rows.inputs import InputTable
from lineage_gate.sql.runnable import Domain

Row = dict[str, Any]
"""A column that is left out is null."""
Rows = dict[str, list[Row]]
"""By the table's node."""

_MOST_COMBINATIONS = 4_000
_Item = TypeVar("_Item")


class _Style(NamedTuple):
    size: int
    awkward: float = 0
    """The share of the columns that get values other than plain ones and their own literals."""
    nulls: float = 0
    repeats_ids: bool = False
    narrow: bool = False
    """Whether every join matches, which many joins in a row hardly ever do by chance."""
    twins: bool = False
    """Whether rows are copies of each other, but for one column that the edit names."""


# The plainest come first, since the first difference that is found is the one shown.
_OPENING = (
    *(_Style(size, narrow=True) for size in (1, 2, 2, 3)),
    *(_Style(size) for size in (2, 3, 4, 6, 8, 12)),
    *(_Style(3, twins=True), _Style(2, 0.1, narrow=True), _Style(3, 0.1, narrow=True)),
    *(_Style(size, 0.5) for size in (3, 6, 6, 8, 12, 12, 16, 16)),
    *(_Style(size, 0.2, 0.25) for size in (3, 6, 8, 12)),
)
_LATER = (
    *(_Style(6, 0.2, 0, True), _Style(12, 0.6, 0.15), _Style(8, 0.3, 0.3, True), _Style(24, 0.8), _Style(2, 0.2)),
    *(_Style(12, 0.1, 0.1, True), _Style(4, 1, 0.1), _Style(16, 0.1), _Style(3, 0.3, 0.4), _Style(1, 0.3, 0.1)),
    *(_Style(6, 0.5, 0.1, twins=True), _Style(2, 0.2, 0.05, True, narrow=True), _Style(3, 0.1, narrow=True)),
)


def drawn_rows(tables: Sequence[InputTable], words: Collection[str], count: int) -> Iterator[Rows]:
    """The same sets of rows for the same tables. Only a few depend on the words of the edit."""
    for number in range(count):
        style = _OPENING[number] if number < len(_OPENING) else _LATER[number % len(_LATER)]
        yield _Draw(style, number, words).rows(tables)


def keeps_keys(table: InputTable, rows: Sequence[Row]) -> bool:
    is_filled = all(row.get(name) is not None for row in rows for name in table.required)
    return is_filled and all(_is_unique(rows, key) for key in table.keys)


def id_column(table: InputTable) -> str | None:
    """The column that a reader takes for the table's key, though nothing declares it one."""
    first = next(iter(table.columns))
    return first if not table.keys and first in table.read and first.lower().endswith(("id", "key")) else None


def _is_unique(rows: Sequence[Row], key: Sequence[str]) -> bool:
    return len({repr([row.get(name) for name in key]) for row in rows}) == len(rows)


class _Draw:
    def __init__(self, style: _Style, seed: int, words: Collection[str]) -> None:
        self._style, self._words = style, words
        # Only `random()` is promised to give the same numbers in every version of Python.
        self._random = Random(seed).random
        self._pools: dict[object, list[Any]] = {}
        self._edited: set[object] = set()

    def rows(self, tables: Sequence[InputTable]) -> Rows:
        self._edited = {table.columns[name].group for table in tables for name in self._named_in(table)}
        most = self._style.size
        sizes = [self._pick((most, most, most, (most + 1) // 2, min(most, 2))) for _ in tables]
        while prod(sizes) > _MOST_COMBINATIONS:
            sizes[sizes.index(max(sizes))] -= 1
        if self._style.nulls and self._random() < 0.2 and tables:
            sizes[self._pick(range(len(sizes)))] = 0
        return {table.node: self._table(table, size) for table, size in zip(tables, sizes, strict=True)}

    def _named_in(self, table: InputTable) -> list[str]:
        return [name for name in table.read if name.lower() in self._words]

    def _pick(self, items: Sequence[_Item]) -> _Item:
        return items[int(self._random() * len(items))]

    def _table(self, table: InputTable, size: int) -> list[Row]:
        own_id = None if self._style.repeats_ids else id_column(table)
        keys = [*table.keys, *([(own_id,)] if own_id else [])]
        rows: list[Row] = []
        for _ in range(size):
            row = {
                name: self._value(table.columns[name], may_be_null=name not in table.required and name != own_id)
                for name in table.read
            }
            if rows and self._style.repeats_ids and self._random() < 0.2:
                row = dict(self._pick(rows))
            if rows and self._style.twins:
                name = self._pick(self._named_in(table) or table.read)
                other = values.plain(table.columns[name], len(rows)) if self._random() < 0.5 else row[name]
                row = self._pick(rows) | {name: other}
            for key in table.keys if self._style.twins else keys:
                for index in range(size):
                    if _is_unique([*rows, row], key):
                        break
                    row[key[-1]] = values.plain(table.columns[key[-1]], index)
            if keeps_keys(table, [*rows, row]):
                rows.append(row)
        return rows

    def _value(self, domain: Domain, *, may_be_null: bool = True) -> Any:
        if may_be_null and self._random() < self._style.nulls:
            return None
        if domain.family == "array":
            [item] = domain.parts.values()
            lengths = (0, 1, 2, 3) if self._style.awkward else (1, 2)
            return [self._value(item, may_be_null=False) for _ in range(self._pick(lengths))]
        if domain.family == "struct":
            return {name: self._value(part) for name, part in domain.parts.items()}
        pool = domain.group, domain.type
        if pool not in self._pools:
            self._pools[pool] = self._pool(domain)
        return self._pick(self._pools[pool])

    def _pool(self, domain: Domain) -> list[Any]:
        if self._style.narrow and domain.is_joined:
            edges = values.suggested(domain) if domain.group in self._edited else []
            return [self._pick(edges or values.named(domain) or [values.plain(domain, 0)])]
        count = self._pick((1, 2, 2, 3) if domain.is_joined else (1, 2, 3, 3, 4))
        start = 0 if domain.is_joined else self._pick((0, 0, 1))
        pool = [values.plain(domain, start + index) for index in range(count)]
        if named := values.named(domain):
            pool = [self._pick(named) for _ in range(count + 1)] + pool[: self._pick((0, 1, 1, 2))]
        if self._random() < self._style.awkward * (0.3 if domain.is_joined else 1):
            for others in (values.suggested(domain), values.awkward(domain)):
                pool += [self._pick(others) for _ in range(self._pick((1, 2, 4))) if others]
        elif suggested := values.suggested(domain):
            counts = (1, 3) if domain.group in self._edited else (0, 0, 1, 2)
            pool += [self._pick(suggested) for _ in range(self._pick(counts))]
        return pool
