"""Turns a plan into the stepwise form. No rewrite runs yet, so that a grouping's keys can be told in its columns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from lineage_gate.model import reachable
from lineage_gate.sql import operators as ops
from lineage_gate.sql.canonical.barriers import Barrier, Evaluated, set_operation
from lineage_gate.sql.canonical.evaluation import Evaluator
from lineage_gate.sql.canonical.expressions import Frame
from lineage_gate.sql.canonical.grain.repeats import WHOLE, Usage
from lineage_gate.sql.canonical.joins import Joiner
from lineage_gate.sql.canonical.rewrites.filter_pushing import Pushed
from lineage_gate.sql.canonical.stepwise.selection import scalar_parts
from lineage_gate.sql.canonical.stepwise.set_operations import by_existence
from lineage_gate.sql.canonical.stepwise.steps import Opened, StepKind, StepRelation, over_rows
from lineage_gate.sql.canonical.terms import Block, Joined, Term, Terms, TooComplex, filtered, map_columns, product
from lineage_gate.sql.canonical.view import View
from lineage_gate.sql.plan import Call, Join, Query, Select, SetOperation, Value
from lineage_gate.sql.syntax import traits

# A column passes two steps for each later full join, so a longer chain would only use up the budget.
_MOST_FULL_JOINS = 100


class StepwiseEvaluator(Evaluator):
    def __init__(self, view: View, dialect: str) -> None:
        super().__init__(view, dialect)
        self.rewriting.is_stepwise = True
        self.joiner = _StepwiseJoiner(self.terms, self.rewriting, use_keys=False)

    def evaluate(self, query: Query, outer: Frame | None = None, use: Usage = WHOLE) -> Evaluated:
        if isinstance(query, Select) and (query.is_sketch or _full_joins(query) > _MOST_FULL_JOINS):
            raise TooComplex
        return super().evaluate(query, outer, use)

    def _grouped(self, select: Select, frame: Frame) -> Frame:
        if select.grouping_sets:
            return super()._grouped(select, frame)
        step = self._group("group" if select.group else "total", frame.block, frame.terms(select.group or ()))
        if order := frame.block.order:
            # Any other column stands for an aggregate unknown to us, which may be sensitive to order.
            step.leaf = lambda t: (
                t if t in step.whole or t.op == ops.AGGREGATE else self.terms.make(ops.LIST, (t, *order))
            )

        def grouped(value: Value) -> Term:
            calls = [part.args[0] for part in scalar_parts([frame.term(value)]) if part.op == ops.AGGREGATE]
            if any(frame.is_outer(call) for call in calls):
                raise TooComplex
            return step.column(frame.term(value))

        return Frame(self, frame.sources, self.terms.block(step.atom), grouped)

    def _distinct(self, inner: Evaluated, query: Query, *, is_unseen: bool) -> Evaluated:
        columns = [inner.column(output) for output in query.all_outputs]
        return self._group("group", inner.block, columns).around(inner)

    def _set_operation(
        self, query: SetOperation, outer: Frame, use: Usage, pushed: Sequence[Sequence[Pushed]]
    ) -> Evaluated:
        if query.op == ops.UNION or not query.distinct or self.dialect not in traits.HAS_KNOWN_TYPE_RULES:
            return super()._set_operation(query, outer, use, pushed)
        branches = [self.evaluate(branch, outer) for branch in query.branches]
        if rows := by_existence(self.terms, query, branches):
            return self._distinct(rows, query, is_unseen=False)
        return set_operation(self.terms, query, branches, self.view.layouts)

    def _group(self, kind: StepKind, block: Block, keys: Sequence[Term]) -> StepRelation:
        step = StepRelation(self.terms, Opened(kind, block, tuple(keys)))
        self.assumed += step.proof
        return step

    def _windowed(self, select: Select, frame: Frame) -> Frame:
        late = [*(output.value for output in select.all_outputs), *select.qualify, *select.order, *select.distinct_on]
        calls = reachable(late, lambda value: value.args if isinstance(value, Call) and value.needs_rows else ())
        if not any(isinstance(call, Call) and call.kind == "window" for call in calls):
            return frame
        if select.generators:
            raise TooComplex
        step = StepRelation(self.terms, Opened("windows", frame.block))
        block = _outside(self.terms, frame.block, step.column, step)
        return _Outside(self, frame.sources, block, seen=lambda value: step.column(frame.term(value)))

    def _first_rows(self, inner: Evaluated, which: Term, keys: Sequence[Term] | None) -> Evaluated:
        if which.op == ops.SET:
            return self._first_of_each(inner, which)
        if which.op != ops.LIMIT:
            return super()._first_rows(inner, which, keys)
        return StepRelation(self.terms, Opened("first", inner.block, inner.block.order, which)).around(inner)

    def _first_of_each(self, inner: Evaluated, keys: Term) -> Evaluated:
        """DISTINCT ON, as the rows whose `row_number()` is 1."""
        terms, step = self.terms, StepRelation(self.terms, Opened("windows", inner.block))
        order = terms.make(ops.LIST, inner.block.order)
        # With no sort key, a window has the order of arrival as a further argument.
        parts = (terms.make(ops.ROW_NUMBER), keys, order, terms.make(ops.DEFAULT_FRAME), *[order] * (not order.args))
        number = step.column(over_rows(terms, ops.WINDOW, terms.make(ops.OVER, parts)))
        outer = step.around(inner)
        return replace(outer, block=filtered(outer.block, [terms.make(ops.EQ, (number, terms.make(ops.ONE)))]))


@dataclass(eq=False, slots=True, kw_only=True)
class _Outside(Frame):
    """The frame after a SELECT's windows, in which each value is `seen` from outside their step."""

    seen: Callable[[Value], Term]

    def term(self, value: Value) -> Term:
        return self.seen(value)


class _StepwiseJoiner(Joiner):
    def _join(self, join: Join, left: Joined, right: Joined, outer: Frame) -> Joined:
        if join.kind == "full":
            left, right = self._step("side", left), self._step("side", right)
            both, sources = product(left[0], right[0]), {**left[1], **right[1]}
            return self._step(
                "full", (filtered(both, outer.with_sources(sources, both).tests(join.conditions)), sources)
            )
        block, sources = super()._join(join, left, right, outer)
        if join.kind != "other":
            return block, sources
        closed = Barrier(self.terms, block, self.terms.make("as-is"), may_repeat=True)
        return _outside(self.terms, block, closed.as_column, closed), map_columns(sources, closed.as_column)

    def _one_sided(self, join: Join, kept: Joined, optional: Joined, tests: list[Term]) -> Joined:
        block, sources = self._step("optional", (filtered(optional[0], tests), optional[1]))
        return product(kept[0], block), {**kept[1], **sources}

    def _step(self, kind: StepKind, joined: Joined) -> Joined:
        step = StepRelation(self.terms, Opened(kind, joined[0]))
        return _outside(self.terms, joined[0], step.column, step), map_columns(joined[1], step.column)


def _full_joins(select: Select) -> int:
    count, tree = 0, select.source
    while isinstance(tree, Join):
        count, tree = count + (tree.kind == "full"), tree.left
    return count


def _outside(terms: Terms, inner: Block, column: Callable[[Term], Term], barrier: Barrier) -> Block:
    """The block of the atom around other rows, which keeps their order."""
    return replace(terms.block(barrier.atom), order=tuple(map(column, inner.order)))
