"""Runs a node's two queries on sets of rows."""

from __future__ import annotations

import json
import math
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any, NamedTuple
from uuid import UUID

from lineage_gate.example_rows.drawing import Rows
from lineage_gate.example_rows.engine import Engine, EngineStopped, QueryFailed, QueryResult, quoted
from lineage_gate.example_rows.inputs import InputTable, QueryPair
from lineage_gate.sql.runnable import COIN, SALT

_CHARACTERS_PER_UNIT = 700
_ROWS_PER_UNIT = 100
_UTC = re.compile(r"\+00$")


class OutOfWork(Exception):
    """A budget is used up."""


@dataclass(slots=True)
class Allowance:
    """Work is counted and not timed, so that every machine finds the same examples. A short query costs one unit."""

    left: int
    outer: Allowance | None = None

    def spend(self, units: int) -> None:
        if self.left <= 0:
            raise OutOfWork
        if self.outer:
            self.outer.spend(units)
        self.left -= units


class Result:
    """What one query gave. Columns go by their names in lower case."""

    def __init__(self, found: QueryResult) -> None:
        names = [name.lower() for name in found.columns]
        self._positions = {name: names.index(name) for name in names}
        self.names = {name: found.columns[position] for name, position in self._positions.items()}
        self.size = len(found.rows)
        self._found = found
        self._comparable: dict[str, list[Hashable]] = {}

    def cells(self, column: str) -> list[Any]:
        """As JSON values. One that JSON cannot hold is NaN."""
        position = self._positions[column]
        if "TIME ZONE" in self._found.types[position]:
            return [row[position] and _UTC.sub("", row[position]) for row in self._found.rows]
        return [_plain(row[position]) for row in self._found.rows]

    def rows(self, columns: Sequence[str]) -> list[tuple[Hashable, ...]]:
        """In a form in which two values are equal unless a reader would see them differ."""
        for name in columns:
            if name not in self._comparable:
                self._comparable[name] = [_comparable(cell) for cell in self.cells(name)]
        return list(zip(*(self._comparable[name] for name in columns), strict=True)) or [()] * self.size

    def bag(self, columns: Sequence[str]) -> Counter[tuple[Hashable, ...]]:
        return Counter(self.rows(columns))


class ResultPair(NamedTuple):
    old: Result
    new: Result


class Trials:
    """It remembers each outcome, so the findings of one node share their runs."""

    def __init__(self, pair: QueryPair, engine: Engine) -> None:
        self.pair, self._engine = pair, engine
        self.budget = Allowance(0)
        self._loaded: dict[str, str] = {}
        self._outcomes: dict[Hashable, ResultPair | None] = {}

    def begin(self, budget: Allowance) -> None:
        """Makes the tables anew, since other nodes share the engine. Raises `QueryFailed` if a query cannot run."""
        self.budget = budget
        self._engine.execute(f"create or replace macro {COIN}() as random()")
        for table in self.pair.tables:
            budget.spend(1)
            self._engine.load(table.node, {name: own.type for name, own in table.columns.items()}, [])
        self._loaded = {table.node: "[]" for table in self.pair.tables}
        for query in (self.pair.old, self.pair.new):
            self._select(query.sql)

    def run(self, rows: Rows) -> ResultPair | None:
        """None if either side fails on these rows."""
        return self._run(rows, self.pair.old.sql, self.pair.new.sql, None)

    def select(self, rows: Rows, sql: str) -> Result:
        """Runs another query over the same tables."""
        self._load({node: json.dumps(own) for node, own in rows.items()})
        return self._select(sql)

    def shaken(self, rows: Rows, seed: int = 0) -> list[ResultPair | None]:
        """The outcomes under the other circumstances that `Runnable.shaken` stands for."""
        old, new = self.pair.old, self.pair.new
        if not (old.shaken or new.shaken):
            return []
        pairs = zip(old.shaken or (old.sql,) * 2, new.shaken or (new.sql,) * 2, strict=True)
        return [self._run(rows, *pair, seed) for pair in pairs]

    def _run(self, rows: Rows, old: str, new: str, seed: int | None) -> ResultPair | None:
        texts = {node: json.dumps(own) for node, own in rows.items()}
        key = (*texts.values(), old, new, seed)
        if key not in self._outcomes:
            try:
                self._load(texts)
                self._outcomes[key] = ResultPair(self._select(old, seed), self._select(new, seed))
            except EngineStopped:
                raise
            except QueryFailed:
                self._outcomes[key] = None
        return self._outcomes[key]

    def _select(self, sql: str, seed: int | None = None) -> Result:
        self.budget.spend(1 + len(sql) // _CHARACTERS_PER_UNIT)
        if seed is not None:
            self._engine.execute(f"create or replace macro {SALT}() as {seed}; select setseed({seed / 100})")
        result = Result(self._engine.select(sql))
        self.budget.spend(result.size // _ROWS_PER_UNIT)
        return result

    def _load(self, texts: dict[str, str]) -> None:
        for table in self.pair.tables:
            if self._loaded.get(table.node) != (text := texts[table.node]):
                self.budget.spend(1 + len(table.read) // 20)
                self._loaded.pop(table.node, None)
                self._engine.execute(_refill(table, text))
                self._loaded[table.node] = text


def _refill(table: InputTable, rows: str) -> str:
    """The rows go in as one JSON text, which is many times faster than a parameter for each cell."""
    fields = {name: "JSON" if table.columns[name].parts else "VARCHAR" for name in table.read}
    texts = ", ".join("'" + text.replace("'", "''") + "'" for text in (rows, json.dumps([fields])))
    name, columns = quoted(table.node), ", ".join(map(quoted, table.read))
    return f"truncate {name}; insert into {name} ({columns}) select r.* from (select unnest(from_json({texts})) as r)"


def _plain(value: object) -> Any:
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    if isinstance(value, date | time | timedelta | UUID):
        return str(value)
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, float):
        return value + 0.0 if math.isfinite(value) else math.nan
    return value if isinstance(value, str | int | None) else math.nan


def _comparable(cell: object) -> Hashable:
    if isinstance(cell, float):
        # The order in which floats are added changes their last digits.
        return "NaN" if math.isnan(cell) else round(float(f"{cell:.9g}"), 9) if cell % 1 else cell
    if isinstance(cell, list):
        return tuple(map(_comparable, cell))
    if isinstance(cell, dict):
        return tuple((name.lower(), _comparable(item)) for name, item in cell.items())
    return cell
