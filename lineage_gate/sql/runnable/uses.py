"""What queries do with the columns of their inputs: which they compare with each other, and with which literals."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from sqlglot import exp

from lineage_gate.model import REMAINDER, reachable
from lineage_gate.sql import operators as ops
from lineage_gate.sql import plan
from lineage_gate.sql.grades import type_families as kinds
from lineage_gate.sql.grades.function_types import operand_families
from lineage_gate.sql.grades.type_families import UNKNOWN, Families
from lineage_gate.sql.grades.type_inference import operands_of
from lineage_gate.sql.plan import Call, Query, Ref, Stacked, Stored, Subquery, Value

ELEMENT = "[]"
DATE_TEXT = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?")
_EQUALITIES = {ops.EQ, ops.NEQ, ops.NOT_DISTINCT, ops.DISTINCT_FROM, ops.IN, ops.IN_QUERY}
_RANGES = (exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Between)
_CHOICES = (exp.Coalesce, exp.Greatest, exp.Least, exp.Nullif)
_LIKE_FIRST_OPERAND = (
    *(exp.AnyValue, exp.ArgMax, exp.ArgMin, exp.Distinct, exp.Filter, exp.First, exp.FirstValue, exp.IgnoreNulls),
    *(exp.Lag, exp.Last, exp.LastValue, exp.Lead, exp.Max, exp.Min, exp.Order, exp.Window),
)
_OF_NUMBERS = (exp.Abs, exp.Avg, exp.Div, exp.IntDiv, exp.Mod, exp.Mul, exp.Neg, exp.SafeDivide, exp.Sum, exp.Pow)
_OF_TEXTS = (exp.Like, exp.ILike, exp.RegexpLike, exp.Length, exp.StartsWith, exp.EndsWith, exp.GroupConcat)
_OF_MOMENT = re.compile(r"(date|datetime|timestamp|tsords)(add|sub|diff|trunc)|extract|year|month|day|timetostr|date")


class Slot(NamedTuple):
    """A column of an input, or a part of one. `path` has the names of fields, and `ELEMENT` for an array's items."""

    node: str
    column: str
    path: tuple[str, ...] = ()

    def part(self, step: str) -> Slot:
        return self._replace(path=(*self.path, step))


class Uses:
    """Collects over any number of queries. Each dict stands for a set in the order of the SQL."""

    def __init__(self, dialect: str) -> None:
        self._dialect = dialect
        self.names: dict[Slot, str] = {}
        """Every slot that is read, with its name as written."""
        self.equal: list[tuple[Slot, Slot]] = []
        self.alike: list[tuple[Slot, Slot]] = []
        """Slots that must have one type."""
        self.needs: dict[Slot, list[Families]] = defaultdict(list)
        self.cast_to: dict[Slot, Families] = {}
        self.compared: dict[Slot, dict[str, None]] = defaultdict(dict)
        self.nearby: dict[Slot, dict[str, None]] = defaultdict(dict)
        """The other literals in the calls that the slot feeds, such as a pattern, a separator or a count of days."""
        self._carriers: dict[Value, Sequence[Slot]] = {}
        self._feeds: dict[Value, Sequence[Slot]] = {}

    def add(self, query: Query, families: Callable[[Value], Families]) -> None:
        starts: list[Query | Value] = [query]
        for part in reachable(starts, _parts):
            if isinstance(part, plan.Select):
                self._need([*part.where, *part.having, *_join_conditions(part.source)], kinds.BOOLEAN)
            elif isinstance(part, Stacked):
                self._share_type([own.value for own in part.branches if own], families, self.equal)
            elif isinstance(part, Value):
                self.carriers(part)
                if isinstance(part, Call):
                    self._note(part, families)

    def carriers(self, value: Value) -> Sequence[Slot]:
        """The slots whose values it hands on as they are."""
        if value not in self._carriers:
            self._carriers[value] = found = tuple(dict.fromkeys(self._find_carriers(value)))
            for slot in found:
                self.names.setdefault(slot, value.column if isinstance(value, Stored) else slot.column)
        return self._carriers[value]

    def _find_carriers(self, value: Value) -> Iterator[Slot]:
        if isinstance(value, Stored):
            if value.column != REMAINDER:
                yield Slot(value.table, value.column.lower())
        elif not isinstance(value, Call):
            for part in _made_from(value) if not isinstance(value, plan.Unresolved) else ():
                yield from self.carriers(part)
        elif step := _step_into(value):
            yield from (slot.part(step) for own in operands_of(value)[:1] or value.args for slot in self.carriers(own))
        else:
            yield from (slot for own in _results(value) for slot in self.carriers(own))

    def feeds(self, value: Value) -> Sequence[Slot]:
        """The slots that it is computed from."""
        if value not in self._feeds:
            is_whole = isinstance(value, Stored) or (isinstance(value, Call) and _step_into(value))
            parts = (slot for own in _made_from(value) for slot in self.feeds(own))
            self._feeds[value] = (is_whole and self.carriers(value)) or tuple(dict.fromkeys(parts))
        return self._feeds[value]

    def _note(self, call: Call, families: Callable[[Value], Families]) -> None:
        name, node = ops.family(call.op), call.node
        is_comparison = name in _EQUALITIES or isinstance(node, (*_RANGES, exp.Nullif))
        if name == ops.CASE:
            self._need(call.args[:-1:2], kinds.BOOLEAN)
        elif literals := [text for own in call.args for text in _literals(own)]:
            for slot in self.feeds(call):
                noted = self.compared if is_comparison or isinstance(node, _CHOICES) else self.nearby
                noted[slot].update(dict.fromkeys(literals))
        if name in _EQUALITIES:
            # Operands that are computed, as in `lower(a) = lower(b)`, still need the same values to match.
            ends = [own[0] for own in map(self.feeds, call.args) if len(own) == 1]
            self.equal += pairwise(ends)
        if is_comparison:
            self._share_type(call.args, families, self.equal if name in _EQUALITIES else self.alike)
        elif len(results := _results(call)) > 1:
            self._share_type(results, families, self.alike)
        elif name in {ops.AND, ops.OR, ops.NOT} or isinstance(node, exp.CountIf | exp.LogicalAnd | exp.LogicalOr):
            self._need(call.args, kinds.BOOLEAN)
        elif isinstance(node, exp.JSONExtract | exp.JSONExtractScalar):
            path = "".join(f".{key.name}" for key in node.expression.find_all(exp.JSONPathKey, bfs=False))
            for slot in (slot for own in call.args for slot in self.carriers(own)):
                self.cast_to[slot] = kinds.JSON
                self.nearby[slot][f"${path}"] = None
        elif isinstance(node, exp.Cast):
            cast = (slot for slot in self.feeds(call) if self.cast_to.get(slot) != kinds.JSON)
            self.cast_to |= dict.fromkeys(cast, families(call))
        elif isinstance(node, exp.Add | exp.Sub):
            others = [families(own) for own in call.args]
            is_shift = node.find(exp.Interval) or any(own <= kinds.MOMENT for own in others)
            self._need(call.args, kinds.MOMENT if is_shift else kinds.NUMBER)
        elif isinstance(node, _OF_NUMBERS):
            self._need(call.args, kinds.NUMBER)
        elif isinstance(node, exp.Round | exp.Floor | exp.Ceil):
            self._need(operands_of(call)[:1], kinds.FRACTION)
        elif node and _OF_MOMENT.fullmatch(node.key):
            is_one = node.key.endswith(("add", "sub"))
            self._need(operands_of(call)[:1] if is_one else call.args, kinds.MOMENT)
        elif name == ops.TEXT_FUNCTION or isinstance(node, _OF_TEXTS):
            self._need(operands_of(call)[:1], kinds.TEXT)
        elif node:
            self._need(operands_of(call)[:1], operand_families(node, self._dialect))

    def _need(self, values: Sequence[Value], families: Families) -> None:
        for slot in (slot for value in values for slot in self.carriers(value)) if families != UNKNOWN else ():
            self.needs[slot].append(families)

    def _share_type(
        self, values: Sequence[Value], families: Callable[[Value], Families], links: list[tuple[Slot, Slot]]
    ) -> None:
        links += pairwise(slot for value in values for slot in self.carriers(value))
        for value in values:
            is_date = any(DATE_TEXT.fullmatch(text) for text in _literals(value))
            self._need(values, kinds.MOMENT if is_date else kinds.widened(families(value)))


def _step_into(call: Call) -> str:
    if call.op == "yield:element" or isinstance(call.node, exp.Bracket):
        return ELEMENT
    name, _, field = call.op.partition(":")
    return field if name == "field" else ""


def _results(call: Call) -> Sequence[Value]:
    """The arguments of which the call gives one."""
    if ops.family(call.op) == ops.CASE:
        return [*call.args[1::2], call.args[-1]]
    if call.kind == "carry" or isinstance(call.node, _CHOICES):
        return call.args
    return operands_of(call)[:1] if isinstance(call.node, _LIKE_FIRST_OPERAND) else ()


def _literals(value: Value) -> Iterator[str]:
    """Those of a constant, such as a list, an interval or a cast text."""
    while isinstance(value, Ref):
        value = value.output.value
    if isinstance(value, Call):
        name, _, detail = value.op.partition(":")
        if name in {ops.NUMBER, ops.TEXT}:
            yield detail
        elif value.node and value.kind == "scalar" and not value.node.find(exp.Column, exp.Star):
            sign = "-" * isinstance(value.node, exp.Neg)
            yield from (sign + own.name for own in value.node.find_all(exp.Literal))


def _made_from(value: Value) -> Sequence[Value]:
    if isinstance(value, Ref):
        return [value.output.value]
    if isinstance(value, Stacked):
        return [branch.value for branch in value.branches if branch]
    if isinstance(value, Subquery):
        return [output.value for output in value.outputs]
    if isinstance(value, plan.Condition):
        return [value.test]
    return value.args if isinstance(value, Call) else ()


def _join_conditions(tree: plan.Source | plan.Join | None) -> list[Value]:
    joins = reachable([tree], lambda own: (own.left, own.right) if isinstance(own, plan.Join) else ())
    return [test for join in joins if isinstance(join, plan.Join) for test in join.conditions]


def _parts(part: Query | Value) -> Sequence[Query | Value]:
    if isinstance(part, Value):
        return [*_made_from(part), part.query] if isinstance(part, Subquery) else _made_from(part)
    if isinstance(part, plan.Scan):
        return ()
    found: list[Query | Value] = [output.value for output in part.outputs]
    if isinstance(part, plan.Select):
        found += [*_join_conditions(part.source), *part.where, *(part.group or ()), *part.having, *part.qualify]
        found += [*part.distinct_on, *part.order, *(source.query for source in plan.sources_in(part.source))]
    elif isinstance(part, plan.SetOperation):
        found += part.branches
    elif isinstance(part, plan.Function):
        found += part.args
    elif isinstance(part, plan.Recursion):
        found.append(part.body)
    return found
