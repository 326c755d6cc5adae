"""A plan as a reader would take it in, for messages only: values by their look, and a flat list of clauses.

Nothing here decides a verdict. It ignores which table and which rows a value is over, so that one edit shows as one.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlglot import exp

from lineage_gate.model import name_of
from lineage_gate.sql.compare.comparison import Form
from lineage_gate.sql.compare.terms import Term, Terms
from lineage_gate.sql.compare.view import output_named
from lineage_gate.sql.parsing import offset_of, print_sql
from lineage_gate.sql.plan import (
    Call,
    Condition,
    Function,
    Join,
    Output,
    Query,
    Recurring,
    Recursion,
    Ref,
    Scan,
    Select,
    SetOperation,
    Source,
    Stacked,
    Stored,
    Subquery,
    Unresolved,
    Value,
    sources_in,
)
from lineage_gate.sql.planner import Plan


class Spot(NamedTuple):
    """A value, and the plan whose SQL it stands in."""

    value: Value
    plan: Plan

    @property
    def text(self) -> str:
        value = self.value
        if value.node is not None:
            return print_sql(value.node, self.plan.definition.dialect)
        if isinstance(value, Call) and value.op == "eq":
            return " = ".join(Spot(arg, self.plan).text for arg in value.args)
        return value.output.name if isinstance(value, Ref) else value.column if isinstance(value, Stored) else ""


def place_of(node: exp.Expr | None, plan: Plan) -> tuple[str, int]:
    return plan.place(offset_of(node))


@dataclass(frozen=True, slots=True)
class Clause:
    kind: str
    key: Hashable
    """Equal for clauses that look the same."""
    text: str
    plan: Plan
    node: exp.Expr | None
    owner: Query
    values: Sequence[Value] = ()
    join: Join | None = None
    decides_rows: bool = True
    """False within a lookup, or within a subquery of the select list."""


class Outline:
    def __init__(self, form: Form, terms: Terms) -> None:
        self.form = form
        self._terms = terms
        self._looks: dict[Value, Term] = {}

    def behind(self, spot: Spot) -> tuple[Output, Plan] | None:
        """The output that a reference stands for, one step further in."""
        value = spot.value
        if isinstance(value, Ref):
            return value.output, spot.plan
        if isinstance(value, Recurring):
            return value.query.body.all_outputs[value.position], spot.plan
        if isinstance(value, Stored) and (plan := self.form.view.inside(value.table)):
            return (output, plan) if (output := output_named(plan.query, value.column)) else None
        return None

    def parts(self, spot: Spot) -> list[Spot]:
        value = spot.value
        if isinstance(value, Call):
            return [Spot(arg, spot.plan) for arg in value.args]
        if isinstance(value, Condition):
            return [Spot(value.test, spot.plan)]
        outputs = value.branches if isinstance(value, Stacked) else value.outputs if isinstance(value, Subquery) else ()
        return [Spot(output.value, spot.plan) for output in outputs if output]

    def look(self, spot: Spot) -> Term:
        value = spot.value
        if value not in self._looks:
            self._looks[value] = self._look(spot)
        return self._looks[value]

    def _look(self, spot: Spot) -> Term:
        value, terms = spot.value, self._terms
        if behind := self.behind(spot):
            return self.look(Spot(behind[0].value, behind[1]))
        if isinstance(value, Stored):
            return terms.make(f"stored:{self.form.view.name(value.table, value.column).partition('@')[0]}")
        if isinstance(value, Unresolved):
            return terms.make(f"stored:{value.name.lower()}")
        parts = [self.look(part) for part in self.parts(spot)]
        return terms.call(value.op, parts) if isinstance(value, Call) else terms.make("bag", parts)

    def clauses(self) -> list[Clause]:
        found: list[Clause] = []
        seen: set[Query] = set()
        plan = self.form.plan
        pending = [(plan.query, plan, True)]
        later = [Spot(output.value, plan) for output in plan.query.all_outputs]
        visited: set[Value] = set()
        while pending:
            query, plan, decides = pending.pop()
            if query not in seen:
                seen.add(query)
                own = list(self._clauses_of(query, plan, decides, pending))
                found += own
                for clause in own:
                    spots = [Spot(value, plan) for value in clause.values]
                    pending += [(*inner, clause.decides_rows) for inner in self._subqueries(spots, visited)]
            if not pending:
                pending += [(*inner, False) for inner in self._subqueries(later, visited)]
        return found

    def _subqueries(self, spots: list[Spot], visited: set[Value]) -> Iterator[tuple[Query, Plan]]:
        while spots:
            spot = spots.pop()
            if spot.value not in visited:
                visited.add(spot.value)
                if isinstance(spot.value, Subquery):
                    yield spot.value.query, spot.plan
                behind = self.behind(spot)
                spots += [Spot(behind[0].value, behind[1])] if behind else self.parts(spot)

    def _clauses_of(
        self, query: Query, plan: Plan, decides: bool, pending: list[tuple[Query, Plan, bool]]
    ) -> Iterator[Clause]:
        def of_values(kind: str, values: Sequence[Value], op: str = "set", within: bool = decides) -> Clause:
            spots = [Spot(value, plan) for value in values]
            key = self._terms.make(op, map(self.look, spots))
            node = next((value.node for value in values if value.node), query.node)
            return Clause(kind, key, ", ".join(s.text for s in spots), plan, node, query, values, None, within)

        if isinstance(query, Scan) and (inner := self.form.view.inside(query.table)):
            pending.append((inner.query, inner, decides))
        elif isinstance(query, Recursion):
            pending.append((query.body, plan, decides))
        elif isinstance(query, Function) and query.args:
            yield of_values("table function", query.args, "list")
        elif isinstance(query, SetOperation):
            pending += [(branch, plan, decides) for branch in reversed(query.branches)]
            name = query.op.upper() + ("" if query.distinct else " ALL")
            for branch in query.branches[1:]:
                yield Clause("set operation", name, name, plan, branch.node, query, decides_rows=decides)
            if query.distinct or query.op != "union":
                names = [output.name for output in query.all_outputs]
                key = self._terms.make("set", [self.look(Spot(o.value, plan)) for o in query.all_outputs])
                values = [output.value for output in query.all_outputs]
                yield Clause("compared columns", key, ", ".join(names), plan, query.node, query, values, None, decides)
        elif isinstance(query, Select):
            for join, source, within in self._from(query.source, None, decides):
                pending.append((source.query, plan, within))
                yield from self._source_clauses(query, plan, join, source, within)
                if join and source is next(sources_in(join.right)):
                    kind = "filter" if join.kind == "inner" else "join condition"
                    yield from (of_values(kind, [test], within=within) for test in _conjuncts(join.conditions))
            yield from (
                of_values("filter", [test]) for test in _conjuncts([*query.where, *query.having, *query.qualify])
            )
            yield from (of_values("clause", [effect]) for effect in (*query.effects, *query.generators))
            for kind, values, op in _shaping(query):
                yield of_values(kind, values, op)

    def _from(
        self, tree: Source | Join | None, join: Join | None, decides: bool
    ) -> Iterator[tuple[Join | None, Source, bool]]:
        if isinstance(tree, Join):
            yield from self._from(tree.left, join, decides)
            yield from self._from(tree.right, tree, decides and tree not in self.form.lookups)
        elif tree is not None:
            yield join, tree, decides

    def _source_clauses(
        self, select: Select, plan: Plan, join: Join | None, source: Source, decides: bool
    ) -> Iterator[Clause]:
        query = source.query
        if isinstance(query, Scan) and not self.form.view.inside(query.table):
            yield Clause("table", query.table, name_of(query.table), plan, source.node, select, (), None, decides)
        if join:
            kind = (join.op.strip() if join.kind == "other" else join.kind).upper()
            written = source.node.name if isinstance(source.node, exp.Table) else ""
            text = f"{kind} JOIN {written or next(iter(source.names), '(…)')}"
            key = (kind, self.first_table(query))
            yield Clause("join", key, text, plan, join.node, select, (), join, decides)

    def first_table(self, query: Query | None) -> str:
        """The table that a query is mainly over, by which its counterpart on the other side is found."""
        while query is not None:
            if isinstance(query, Scan):
                inner = self.form.view.inside(query.table)
                if inner is None:
                    return query.table
                query = inner.query
            elif isinstance(query, Select):
                query = next((source.query for source in sources_in(query.source)), None)
            else:
                query = query.branches[0] if isinstance(query, SetOperation) else getattr(query, "body", None)
        return ""


def _conjuncts(tests: Sequence[Value]) -> list[Value]:
    return [test for test in tests if not (isinstance(test, Call) and test.op == "boolean this*1 True")]


def _shaping(select: Select) -> Iterator[tuple[str, Sequence[Value], str]]:
    if select.group is not None:
        yield "grain", [select.grouping_sets] if select.grouping_sets else select.group, "set"
    if select.distinct:
        yield "DISTINCT", [output.value for output in select.all_outputs], "set"
    if select.distinct_on:
        yield "DISTINCT ON", select.distinct_on, "set"
    if select.order:
        yield "sort" if select.limit or select.distinct_on else "input order", select.order, "list"
    if select.limit:
        yield "limit", [select.limit], "list"
