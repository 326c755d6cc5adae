"""The search in one node: draw rows until the two sides differ, shrink them, and make sure of the result."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

from lineage_gate.example_rows.drawing import Rows, drawn_rows, keeps_keys
from lineage_gate.example_rows.engine import Engine, EngineStopped, QueryFailed
from lineage_gate.example_rows.inputs import ExampleSide, InputTable, query_pairs
from lineage_gate.example_rows.question import Question, agree, can_be_shown, has_null
from lineage_gate.example_rows.shrinking import fewest_columns, fewest_rows, plainer_rows
from lineage_gate.example_rows.trials import Allowance, OutOfWork, Result, ResultPair, Trials
from lineage_gate.example_rows.upstream import Upstream, upstream_of
from lineage_gate.model import digest
from lineage_gate.model.consequences.example import Cell, ExampleRows, ExampleTable, NestedCell
from lineage_gate.runtime import Overrun, task

MAX_ROWS = 8
"""In all inputs together."""
MAX_RESULT_ROWS = 16
DRAWS = 120
WORK_TO_FIND, WORK_TO_SHRINK, WORK_UPSTREAM = 700, 1000, 500
"""For one finding, in the units of `Allowance`."""
_FEW_COLUMNS, _MANY_COLUMNS = 6, 24
_SEEDS_TO_CONFIRM = 3
_TRIES_TO_SHRINK = 3
_AGREEMENTS_TO_REFUTE = 20


class NodeSearch:
    """`changed` has the node's columns for which there are findings, in lower case."""

    def __init__(
        self,
        old: ExampleSide,
        new: ExampleSide,
        node: str,
        engine: Engine,
        budget: Allowance,
        changed: Collection[str] = (),
    ) -> None:
        self._sides, self._node, self._engine, self._budget, self._changed = (old, new), node, engine, budget, changed

    @cached_property
    def _trials(self) -> list[Trials]:
        with suppress(Overrun, RecursionError), task(f"the example rows of {self._node}", digest("rows", self._node)):
            return [Trials(pair, self._engine) for pair in query_pairs(*self._sides, self._node, self._engine)]
        return []

    @cached_property
    def _upstream(self) -> Upstream | None:
        with suppress(Overrun, RecursionError), task(f"the parents of {self._node}", digest("parents", self._node)):
            return upstream_of(*self._sides, self._node, self._engine)
        return None

    def example(self, column: str | None, words: Collection[str] = ()) -> ExampleRows | None:
        """One for the column, or else for the rows. The columns that are among the edit's words stay in view."""
        for trials in list(self._trials) if self._budget.left > 0 else ():
            try:
                question = Question(column, self._changed, trials.pair.key, words)
                found = _FindingSearch(trials, question, self._budget).example()
                if found and all(table.node != self._node for table in trials.pair.tables):
                    found = self._as_the_parents_allow(found, trials, question)
                if found:
                    return found
            except OutOfWork:
                continue
            except QueryFailed:
                self._trials.remove(trials)
        return None

    def _as_the_parents_allow(self, found: ExampleRows, trials: Trials, question: Question) -> ExampleRows | None:
        """None if the sides agree on whatever the parents give.

        Where a parent is edited too, rows that are made up for it mix its two versions. Rows that it gave are better.
        """
        if not (upstream := self._upstream):
            return found
        further_up, agreements = upstream.trials, 0
        budget = Allowance(WORK_UPSTREAM, self._budget)
        try:
            further_up.begin(budget)
            for outcome in filter(None, map(further_up.run, drawn_rows(further_up.pair.tables, question.words, DRAWS))):
                if not question.has_same_answer(outcome):
                    agreements = 0
                    if upstream.has_edited_ancestor:
                        return _given_by_parents(upstream, trials, question, budget) or found
                    break
                agreements += bool(outcome.new.size)
        except EngineStopped:
            self._upstream = None
        except (OutOfWork, QueryFailed):
            pass
        return found if agreements < _AGREEMENTS_TO_REFUTE else None


def _given_by_parents(upstream: Upstream, trials: Trials, question: Question, budget: Allowance) -> ExampleRows | None:
    if not (found := _FindingSearch(upstream.trials, question, budget).example()):
        return None
    tables = found.to_dict()["inputs"]
    drawn = {own["node"]: [dict(zip(own["columns"], row, strict=True)) for row in own["rows"]] for own in tables}
    rows = upstream.inputs_from(drawn, trials.pair.tables)
    return None if rows is None else _FindingSearch(trials, question, budget).example_of(rows)


class _FindingSearch:
    def __init__(self, trials: Trials, question: Question, total: Allowance) -> None:
        self._trials, self._question, self._tables = trials, question, trials.pair.tables
        self._to_find, self._to_shrink = Allowance(WORK_TO_FIND, total), Allowance(WORK_TO_SHRINK, total)
        self._to_confirm = total

    def example(self) -> ExampleRows | None:
        self._trials.begin(self._to_find)
        drawn = drawn_rows(self._tables, self._question.words, DRAWS)
        for rows in islice((own for own in drawn if self._shows(own) is not None), _TRIES_TO_SHRINK):
            self._trials.budget = self._to_shrink
            if found := self._shrunk(rows):
                return found
            self._trials.budget = self._to_find
        return None

    def example_of(self, rows: Rows) -> ExampleRows | None:
        """One with these very rows."""
        self._trials.begin(self._to_confirm)
        is_allowed = sum(map(len, rows.values())) <= MAX_ROWS and all(keeps_keys(t, rows[t.node]) for t in self._tables)
        if not is_allowed or (anchors := self._shows(rows)) is None:
            return None
        return self._confirmed(rows, self._question.columns_to_show(_ran(self._trials.run(rows)), anchors))

    def _shows(self, rows: Rows, anchors: Sequence[str] | None = None) -> Sequence[str] | None:
        """The anchors beside which the rows show the difference, whatever chance does. None if they do not."""
        question, outcome = self._question, self._trials.run(rows)
        if outcome is None:
            return None
        anchors = question.anchors(outcome) if anchors is None else anchors
        if not question.is_answered(outcome, anchors):
            return None
        shaken = self._trials.shaken(rows)
        if not _is_certain(outcome, shaken, anchors):
            anchors = [name for name in anchors if _is_certain(outcome, shaken, [name])]
        is_certain = _is_certain(outcome, shaken, question.with_column(anchors))
        return anchors if is_certain and question.is_answered(outcome, anchors) else None

    def _shrunk(self, rows: Rows) -> ExampleRows | None:
        question, run = self._question, self._trials.run
        column = question.with_column([])
        had_null = has_null(_ran(run(rows)), column)

        def is_as_plain(other: Rows, anchors: Sequence[str] | None = None) -> bool:
            """No sum is to become that of no rows, as the reader learns less from a null."""
            if (outcome := run(other)) is None or (not had_null and has_null(outcome, column)):
                return False
            shown = self._shows(other, anchors)
            return shown is not None and (anchors is None or shown == anchors)

        rows = fewest_rows(rows, is_as_plain)
        if sum(map(len, rows.values())) > MAX_ROWS:
            return None
        outcome = _ran(run(rows))
        anchors = question.columns_to_show(outcome, self._shows(rows) or [])
        columns = question.with_column(anchors)

        read = [(table, name) for table in self._tables if rows[table.node] for name in table.read]
        filled = [name for name in columns if not has_null(outcome, [name])]

        def has_same_result(other: Rows) -> bool:
            if len(read) > _MANY_COLUMNS:
                # A hash of a whole row needs every column for the same value, but only one to differ.
                return (found := run(other)) is not None and not has_null(found, filled) and is_as_plain(other, anchors)
            return agree(outcome, run(other), columns) and _is_certain(outcome, self._trials.shaken(other), columns)

        named = [(table.node, name) for table, name in read if name.lower() in question.words]
        joined = [(table.node, name) for table, name in read if table.columns[name].is_joined]
        staying = {place for places in (named, joined) if len(places) <= _FEW_COLUMNS for place in places}
        steps = [fewest_columns(rows, self._tables, lambda table, name: (table.node, name) in staying, has_same_result)]
        had_null = has_null(outcome, column)
        with suppress(OutOfWork):
            for step in plainer_rows(steps[0], self._tables, lambda other: is_as_plain(other, anchors)):
                steps.append(step)
        self._trials.budget = self._to_confirm
        return self._confirmed(steps[-1], anchors) or self._confirmed(steps[0], anchors)

    def _confirmed(self, rows: Rows, anchors: Sequence[str]) -> ExampleRows | None:
        """The example, if the rows give the same results in other orders and with other tosses of the coin."""
        trials, columns = self._trials, self._question.with_column(anchors)
        rows = {table.node: _sorted(rows[table.node], table) for table in self._tables}
        outcome = trials.run(rows)
        if not (outcome and columns and self._question.is_answered(outcome, anchors)):
            return None
        orders = [{node: own[::-1] for node, own in rows.items()}, {n: own[1:] + own[:1] for n, own in rows.items()}]
        others = [trials.run(order) for order in orders]
        others += [own for seed in range(_SEEDS_TO_CONFIRM) for own in trials.shaken([rows, *orders][seed], seed)]
        if max(result.size for result in outcome) > MAX_RESULT_ROWS or not _is_certain(outcome, others, columns):
            return None
        inputs = tuple((table.node, _input(table, rows[table.node])) for table in self._tables)
        old, new = (_output(result, columns) for result in outcome)
        return ExampleRows(inputs, old, new, trials.pair.translated_from)


def _ran(outcome: ResultPair | None) -> ResultPair:
    assert outcome
    return outcome


def _is_certain(outcome: ResultPair, others: Iterable[ResultPair | None], columns: Sequence[str]) -> bool:
    return all(can_be_shown(outcome, name) for name in columns) and all(agree(outcome, own, columns) for own in others)


def _order(cells: Iterable[Any]) -> list[tuple[bool, float, str]]:
    return [(cell is None, cell if isinstance(cell, int | float) else 0, str(cell)) for cell in cells]


def _sorted(rows: list[dict[str, Any]], table: InputTable) -> list[dict[str, Any]]:
    return sorted(rows, key=lambda row: _order(row.get(name) for name in table.read))


def _input(table: InputTable, rows: list[dict[str, Any]]) -> ExampleTable:
    columns = [name for name in table.read if any(name in row for row in rows)] or table.read[:1]
    return ExampleTable(tuple(columns), tuple(_cells(map(row.get, columns)) for row in rows))


def _output(result: Result, columns: Sequence[str]) -> ExampleTable:
    rows = zip(*map(result.cells, columns), strict=True)
    return ExampleTable(tuple(result.names[name] for name in columns), tuple(map(_cells, sorted(rows, key=_order))))


def _cells(row: Iterable[Any]) -> tuple[Cell, ...]:
    return tuple(NestedCell(json.dumps(cell)) if isinstance(cell, list | dict) else cell for cell in row)
