"""The queries of a node's two sides, and the tables that they read."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from lineage_gate.analysis import NodeCatalog, has_sql
from lineage_gate.example_rows.engine import Engine, QueryFailed
from lineage_gate.model import REMAINDER, Definition, Lineage, Shape
from lineage_gate.model.definition import INCREMENTAL_RUN
from lineage_gate.model.table_names import TableNames
from lineage_gate.sql import Plan, Unanalysable, plan_definition
from lineage_gate.sql.plan import Value
from lineage_gate.sql.runnable import Domain, Domains, NotRunnable, Runnable, StoredTypes, duckdb_type, runnable
from lineage_gate.sql.runnable.stored_types import result_key
from lineage_gate.sql.syntax import traits

_FULL_RUN = {INCREMENTAL_RUN: False}
_NOT_NULL = re.compile(r"(?:not_null|primary_key) \(([^)]*)\).*")


@dataclass(frozen=True, slots=True)
class InputTable:
    node: str
    columns: Mapping[str, Domain]
    read: tuple[str, ...]
    """The columns that get values. The others stay null."""
    keys: tuple[tuple[str, ...], ...]
    required: frozenset[str]
    """The columns that are never null: those of a key, and those that a contract says so of."""


@dataclass(frozen=True, slots=True)
class QueryPair:
    old: Runnable
    new: Runnable
    tables: tuple[InputTable, ...]
    key: tuple[str, ...]
    """The result's columns that tell its rows apart, as far as that is known. In lower case."""
    translated_from: str


class ExampleSide:
    """One side's plans and types. Each is worked out when it is first asked for."""

    def __init__(self, lineage: Lineage) -> None:
        self.lineage = lineage
        self._names = TableNames(lineage.definitions.values())
        self._described: dict[str, dict[str, str]] = {}
        self.plans = cache(self._plans)
        self.types = cache(self._types)

    def shape(self, node: str) -> Shape | None:
        return self.lineage.nodes[node].shape if node in self.lineage.nodes else None

    def plans_of(self, definition: Definition) -> list[Plan]:
        try:
            return plan_definition(definition, self._catalog(definition)) if has_sql(definition) else []
        except (Unanalysable, RecursionError):
            return []

    def runnable(self, plan: Plan) -> Runnable:
        definition = plan.definition
        # A template that asks the warehouse questions often does so only in an incremental run.
        is_settled = plan.sql == definition.sql and any(own.answers == _FULL_RUN for own in definition.variants)
        if not plan.sql or definition.has_members or definition.loaded or (definition.unverifiable and not is_settled):
            raise NotRunnable("the node is not the result of one known query")
        return runnable(plan.sql.text, definition.dialect, self._catalog(definition))

    def keys(self, node: str) -> list[tuple[str, ...]]:
        """The declared ones, and the one that the node's own GROUP BY or DISTINCT makes."""
        definition = self.lineage.definitions.get(node)
        own = [result_key(plan.query) for plan in self.plans(node)[:1] if not plan.definition.stateful]
        return [tuple(map(str.lower, key)) for key in (*(definition.keys if definition else ()), *own) if key]

    def describe(self, node: str, engine: Engine) -> None:
        """Has DuckDB tell the exact types of a node whose SQL is in its dialect, and whose inputs have known types."""
        plan = next(iter(self.plans(node)), None)
        if node in self._described or not plan or plan.definition.dialect not in traits.RUNS_UNTRANSLATED:
            return
        self._described[node] = {}
        with suppress(NotRunnable, QueryFailed):
            query, types = self.runnable(plan), self.types(plan.definition.dialect)
            for parent in query.tables:
                self.describe(parent, engine)
            for parent in query.tables:
                exact = {name: types.exact(parent, name) for name in (self.shape(parent) or Shape()).columns}
                engine.load(parent, {name: kind for name, kind in exact.items() if kind} or {" ": "int"}, [])
            result = engine.select(query.sql)
            self._described[node] = dict(zip(map(str.lower, result.columns), result.types, strict=True))

    def _catalog(self, definition: Definition) -> NodeCatalog:
        return NodeCatalog(definition, self._names, self.shape)

    def _plans(self, node: str) -> list[Plan]:
        definition = self.lineage.definitions.get(node)
        return self.plans_of(definition) if definition else []

    def _types(self, dialect: str) -> StoredTypes:
        def stated(node: str, column: str) -> str | None:
            if node not in self.lineage.nodes:
                return None
            own, build = self.lineage.nodes[node].column(column), self.lineage.definitions[node].build
            built = {**build.inferred_types, **build.casts} if build else {}
            declared = (own and own.type) or built.get(own.name if own else column)
            return (declared and duckdb_type(declared, dialect)) or self._described.get(node, {}).get(column.lower())

        def computed(node: str, column: str) -> Value | None:
            output = next((plan.query.named(column) for plan in self.plans(node)), None)
            return output.value if output else None

        return StoredTypes(dialect, stated, computed)


def query_pairs(old: ExampleSide, new: ExampleSide, node: str, engine: Engine) -> Iterator[QueryPair]:
    """That of a full build, then that of an incremental run if it reads the node's own table."""
    sides = (old, new)
    if not (old.plans(node) and new.plans(node)):
        return
    for is_incremental in (False, True):
        if is_incremental and not any(side.lineage.definitions[node].incremental_sql for side in sides):
            break
        plans = [
            side.plans(node)[is_incremental and bool(side.lineage.definitions[node].incremental_sql)] for side in sides
        ]
        try:
            queries = [side.runnable(plan) for side, plan in zip(sides, plans, strict=True)]
            ids = sorted({table for query in queries for table in query.tables})
            if queries[0].sql == queries[1].sql or (node in ids) != is_incremental:
                continue
            dialect = plans[1].definition.dialect
            tables = input_tables(ids, sides, plans, dialect, engine)
        except NotRunnable:
            continue
        key = next(iter(new.keys(node)), ())
        yield QueryPair(queries[0], queries[1], tables, key, "" if dialect in traits.RUNS_UNTRANSLATED else dialect)


def input_tables(
    ids: Sequence[str], sides: tuple[ExampleSide, ExampleSide], plans: Sequence[Plan], dialect: str, engine: Engine
) -> tuple[InputTable, ...]:
    """Those that stand for both sides' tables of these ids, as the two plans read them. Raises `NotRunnable`."""
    for side in sides:
        for table in ids:
            side.describe(table, engine)
    domains = Domains([(plan.query, side.types(dialect)) for side, plan in zip(sides, plans, strict=True)])
    return tuple(_input_table(table, sides, domains, is_own=table == plans[1].definition.id) for table in ids)


def _input_table(node: str, sides: tuple[ExampleSide, ExampleSide], domains: Domains, *, is_own: bool) -> InputTable:
    known = [side.lineage.nodes[node] for side in sides if node in side.lineage.nodes]
    listed = [column.name for own in known for column in own.columns if column.name != REMAINDER]
    read = {name.lower() for name in (listed if is_own else domains.read_in(node))}
    keys = list(dict.fromkeys(key for side in sides for key in side.keys(node)))
    builds = [side.lineage.definitions[node].build for side in sides if node in side.lineage.nodes]
    promises = (_NOT_NULL.fullmatch(text) for build in builds if build for text in build.constraints)
    required = {name.strip().lower() for found in promises if found for name in found[1].split(",")}
    required.update(*keys)
    # Where SQL elsewhere names a column of an open table, it may have meant another table of its join.
    sure = {column.name.lower() for own in known for column in own.columns if not column.inferred} | read | required
    names: dict[str, str] = {}
    for name in (*listed, *domains.read_in(node), *sorted(required)):
        if name.lower() in sure:
            names.setdefault(name.lower(), name)
    columns = {name: domain for name in names.values() or ["id"] if (domain := domains.of(node, name))}
    if len(columns) < len(names):
        raise NotRunnable("one table cannot stand for both sides")
    return InputTable(
        node,
        columns,
        tuple(name for name in columns if name.lower() in read | required) or tuple(columns)[:1],
        tuple(tuple(names[name] for name in key) for key in keys),
        frozenset(names[name] for name in required),
    )
