"""A node's query together with those of its ancestors, so that its inputs hold only rows that they can give."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from lineage_gate.example_rows.drawing import Row, Rows
from lineage_gate.example_rows.engine import Engine, quoted
from lineage_gate.example_rows.inputs import ExampleSide, InputTable, QueryPair, input_tables
from lineage_gate.example_rows.trials import Result, Trials
from lineage_gate.model import Definition, Sql, reachable
from lineage_gate.sql import Plan
from lineage_gate.sql.runnable import NotRunnable, Runnable

_MOST_CHARACTERS = 2_500
"""Of one side's queries together. In longer SQL, a few made-up rows seldom reach a difference that is there."""
_Queries = dict[str, Runnable]
"""One side's, by node."""


class Upstream(NamedTuple):
    node: str
    sides: Sequence[_Queries]
    trials: Trials
    """Of a full build, over the tables further up."""

    @property
    def has_edited_ancestor(self) -> bool:
        old, new = self.sides
        return any(old.get(name) != new.get(name) for name in {*old, *new} - {self.node})

    def inputs_from(self, rows: Rows, tables: Sequence[InputTable]) -> Rows | None:
        """What the node's own inputs hold for these rows further up. None if no one table stands for both sides."""
        found = {}
        for table in tables:
            readers = [own for own in self.sides if table.node in own[self.node].tables]
            results = [self.trials.select(rows, _with_ancestors(own, table.node).sql) for own in readers]
            if (merged := _merged(results[0], results[-1], table.read)) is None:
                return None
            found[table.node] = merged
        return found


def upstream_of(old: ExampleSide, new: ExampleSide, node: str, engine: Engine) -> Upstream | None:
    """None if no parent can be run with the node."""
    with suppress(NotRunnable, CycleError):
        sides = _nearest_queries((old, new), node)
        if any(len(own) > 1 for own in sides):
            before, after = (_with_ancestors(own, node) for own in sides)
            ids, dialect = sorted({*before.tables, *after.tables}), new.lineage.definitions[node].dialect
            plans = _plan(old, node, before), _plan(new, node, after)
            tables = input_tables(ids, (old, new), plans, dialect, engine)
            return Upstream(node, sides, Trials(QueryPair(before, after, tables, (), ""), engine))
    return None


def _nearest_queries(sides: Sequence[ExampleSide], node: str) -> list[_Queries]:
    """An ancestor is run on every side that has it, or on none."""
    taken: list[_Queries] = [{} for _ in sides]
    waiting = [node]
    for name in waiting:
        with suppress(NotRunnable):
            found = [
                (own, _query_of(side, name, is_ancestor=name != node))
                for own, side in zip(taken, sides, strict=True)
                if name in side.lineage.definitions
            ]
            if all(sum(len(part.sql) for part in (*own.values(), query)) <= _MOST_CHARACTERS for own, query in found):
                for own, query in found:
                    own[name] = query
                    waiting += [table for table in query.tables if table not in waiting]
    return taken


def _query_of(side: ExampleSide, node: str, *, is_ancestor: bool) -> Runnable:
    plans = side.plans(node)
    if not plans or (is_ancestor and plans[0].definition.stateful):
        raise NotRunnable("the table may hold rows that today's SQL does not give")
    return side.runnable(plans[0])


def _with_ancestors(queries: Mapping[str, Runnable], node: str) -> Runnable:
    """Each query names its tables by their ids, so a CTE of that name takes the table's place."""
    needed = sorted(reachable([node], lambda own: queries[own].tables if own in queries else ()))
    parents = {own: queries[own].tables if own in queries else () for own in needed}
    order = [own for own in TopologicalSorter(parents).static_order() if own in queries]

    def text(variant: int) -> str:
        texts = ((queries[own].sql, *(queries[own].shaken or [queries[own].sql] * 2))[variant] for own in order)
        ctes = ", ".join(f"{quoted(own)} as (\n{sql.rstrip('; ')}\n)" for own, sql in zip(order, texts, strict=True))
        return f"{'with ' * bool(ctes)}{ctes} select * from {quoted(node)}"

    shaken = (text(1), text(2)) if any(queries[own].shaken for own in order) else ()
    return Runnable(text(0), tuple(own for own in needed if own not in queries), shaken)


def _plan(side: ExampleSide, node: str, query: Runnable) -> Plan:
    own, relations = side.lineage.definitions[node], {table: table for table in query.tables}
    whole = Definition(own.kind, own.name, own.path, dialect="duckdb", sql=Sql(query.sql), relations=relations)
    if not (plans := side.plans_of(whole)):
        raise NotRunnable("the queries cannot be read as one")
    return plans[0]


def _merged(old: Result, new: Result, columns: Sequence[str]) -> list[Row] | None:
    """Rows with the columns of both. None if they differ in a column that both have."""
    shared = [name for name in map(str.lower, columns) if name in old.names and name in new.names]
    if old.bag(shared) != new.bag(shared):
        return None
    rows: list[Row] = [{} for _ in range(old.size)]
    for result in (old, new):
        order = sorted(range(result.size), key=list(map(repr, result.rows(shared))).__getitem__)
        for name in (own for own in columns if own.lower() in result.names):
            cells = result.cells(name.lower())
            for row, place in zip(rows, order, strict=True):
                row.update({} if cells[place] is None else {name: cells[place]})
    return rows
