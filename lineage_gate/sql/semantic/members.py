"""A cube or metric as a plan: a select over its base query with one output for each member.

A member is a formula: its SQL, and in its settings
- `filters`, `joins` and `grouped`: sets of expressions that pick, join and group the rows which feed it;
- `options`: whatever else decides its meaning, in canonical spelling;
- `inputs`: further formulas by name, each with its text under `sql`;
- `bases`: the base queries of the other cubes whose columns it names;
- `starred` and `internal`: whether a wildcard brought it, and whether only the project's metrics can read it;
- `documented`: whether the documentation of a model's columns is enough to make it;
- `offers`: for a join, which members of the joined cube a query may ask for;
- `may_be_missing`: whether a column that it names and the table lacks goes unreported;
- `hidden` and `cased`: whether no query may ask for it, and whether its name is case-sensitive.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, Literal

from sqlglot import exp

from lineage_gate.model import Definition, Member, Settings, name_of
from lineage_gate.sql import operators as ops
from lineage_gate.sql.plan import (
    Call,
    Condition,
    Output,
    Query,
    Ref,
    Scan,
    Select,
    Sibling,
    Source,
    Stored,
    Subquery,
    Unresolved,
    Value,
    whole_row,
)
from lineage_gate.sql.resolve.context import PlanContext, PlanProblem, TableFinder
from lineage_gate.sql.resolve.expressions import resolve
from lineage_gate.sql.resolve.queries import outermost, resolve_query
from lineage_gate.sql.resolve.scope import Scope
from lineage_gate.sql.resolve.sources import resolve_table, scope_over
from lineage_gate.sql.semantic.references import (
    BASE_OF,
    INPUT,
    MISSING,
    OWN_TABLE,
    UNKNOWN,
    VIA,
    Masked,
    Reference,
    parse_expression,
)
from lineage_gate.sql.syntax.parsing import Unanalysable, offset_of, parse, print_sql
from lineage_gate.sql.syntax.text import text_digest

_NAME = re.compile(r"""(?:(\w+)\.)?(?:["`]([^"`]+)["`]|(\w+))""")
_ROLES_IN_VALUE = {"measure", "join"}
"""The roles that are part of a member's value, as a measure that becomes a dimension is queried in another way."""
_CONDITIONS: tuple[tuple[str, Literal["filtered", "join_key", "grouped"], str], ...] = (
    ("filters", "filtered", "filtered by"),
    ("joins", "join_key", "joined by"),
    ("grouped", "grouped", "grouped by"),
)


def resolve_members(definition: Definition, catalog: TableFinder, *, exact: bool) -> tuple[Query, list[PlanProblem]]:
    planner = _Planner(definition, PlanContext(definition.dialect, catalog, exact))
    select, problems = planner.select, planner.context.problems
    if definition.sql:
        label = exp.Table(this=exp.to_identifier(_base_in_words(definition.sql.text, definition)))
        select.source = Source(planner.query(definition.sql.text), (definition.name.lower(),), node=label)
    for member in definition.members:
        reported = len(problems)
        select.outputs.append(planner.output(member))
        own = [] if member.settings.get("may_be_missing") else problems[reported:]
        problems[reported:] = [problem._replace(member=member.name) for problem in own]
    # A dimension that unnests multiplies the rows of the queries that ask for it, and of no other.
    select.generators.clear()
    return select, problems


def _base_in_words(text: str, definition: Definition) -> str:
    table = definition.relations.get(text.lower().removeprefix("select * from ").replace('"', ""))
    return name_of(table) if table else f"the query of {definition.name}"


class _Planner:
    def __init__(self, definition: Definition, context: PlanContext) -> None:
        self.context = context
        self.select = Select()
        self.select.standalone = self.select.is_sketch = True
        self._name, self._relations = definition.name, definition.relations
        self._cube = definition.id if definition.kind == "cube" else None
        self._is_of_bi_tool = bool(definition.bi_tool)
        self._bases: Mapping[str, str] = {}

    def query(self, text: str) -> Query:
        masked = Masked(text)
        parsed = parse(masked.text, self.context.dialect)
        if len(parsed.statements) != 1:
            offset = offset_of(parsed.statements[1]) if parsed.statements else 0
            raise Unanalysable("parse-error", f"the SQL of `{self._name}` must be one query.", offset or 0)
        scope = self._scope(masked, {}, Select())
        self.context.read_spellings(parsed)
        query = resolve_query(parsed.statements[0], scope.inner() if scope.merged else scope.environment)
        _make_readable(parsed.statements[0], scope)
        return query

    def output(self, member: Member) -> Output:
        self._bases = member.settings.get("bases", {})
        value = self._formula(member.sql.text, member.settings, member.role if member.role in _ROLES_IN_VALUE else "")
        spelling = member.name if member.settings.get("cased") else member.name.lower()
        return Output(member.name, value, value.node, bool(member.settings.get("starred")), spelling)

    def _formula(self, text: str, settings: Settings, role: str = "") -> Value:
        """A formula's value. Plain SQL with no role is not wrapped, so that it equals the same SQL written inline."""
        inputs = {name: self._formula(own["sql"], own) for name, own in settings.get("inputs", {}).items()}
        value = self._expression(text, inputs)
        tests = {key: [self._expression(test, inputs) for test in settings.get(key, ())] for key, _, _ in _CONDITIONS}
        options = settings.get("options", {})
        if not (role or options or any(tests.values())):
            return value
        arguments = [Condition(value, "join_key") if role == "join" else value]
        for key, kind, word in _CONDITIONS:
            listed = exp.Var(this=f"{word} {', '.join(map(self._shown, tests[key])) or 'nothing'}")
            arguments.append(Condition(Call(ops.SET, _conjuncts(tests[key]), node=listed), kind))
        shown = self._shown(value)
        if tests["filters"]:
            shown += " WHERE " + " AND ".join(self._shown(test, len(tests["filters"]) > 1) for test in tests["filters"])
        if options:
            shown += f" [{', '.join(f'{key}: {_plain(options[key])}' for key in sorted(options))}]"
        return Call(f"member:{role}:{json.dumps(options, sort_keys=True)}", arguments, "carry", exp.Var(this=shown))

    def _shown(self, value: Value, as_operand: bool = False) -> str:
        text = print_sql(value.node, self.context.dialect) if value.node else ""
        return f"({text})" if as_operand and isinstance(value.node, exp.Or) else text

    def _expression(self, text: str, inputs: Mapping[str, Value]) -> Value:
        masked = Masked(text)
        scope = self._scope(masked, inputs, self.select)
        try:
            parsed, node = parse_expression(masked.text, self.context.dialect)
        except Unanalysable as error:
            return self._unparsed(masked, scope, error)
        self.context.read_spellings(parsed)
        for literal in node.find_all(exp.Literal) if masked.references else ():
            # A reference inside a string is not resolved. Restore its text, or different references would look equal.
            literal.set("this", masked.restore(literal.name))
        own = _own_qualifiers(node, masked)
        for qualifier in own:
            qualifier.set("this", self._name.lower())
        value = resolve(node, scope)
        _make_readable(node, scope)
        for qualifier in own:
            if qualifier.arg_key == "table" and not qualifier.find_ancestor(exp.Subquery, exp.Exists):
                qualifier.pop()
        return value

    def _unparsed(self, masked: Masked, scope: Scope, error: Unanalysable) -> Value:
        """Reports SQL that does not parse, and returns a value that reads all it might. Other members still count."""
        words = text_digest(masked.text, self.context.dialect)
        # A BI tool hands its SQL to the warehouse, which may know syntax that we do not.
        is_certain = error.code == "parse-error" and not self._is_of_bi_tool
        self.context.report(error.code, error.message, None, words, broken=is_certain)
        shown = masked.text
        for name, reference in masked.references.items():
            shown = shown.replace(name, _label(reference) or self._name)
        columns = self._named_columns(masked, scope) if self._is_of_bi_tool else map(whole_row, scope.sources)
        reads = [*(output.value for output in scope.merged.values()), *columns]
        return Call(f"unparsed:{words}", reads, node=exp.Var(this=shown))

    def _named_columns(self, masked: Masked, scope: Scope) -> Iterator[Value]:
        """The base query's columns whose names are in the text. A word that is not qualified may be no column."""
        own = {name for name, reference in masked.references.items() if reference.owner == OWN_TABLE}
        for qualifier, quoted, word in _NAME.findall(masked.text):
            name = quoted or word
            if scope.sources and ((qualifier in own and name.isidentifier()) or scope.has_listed(name)):
                yield scope.bare(name.lower(), exp.column(name))

    @cached_property
    def _base_scope(self) -> Scope:
        """It lists the base query's columns once for all the members."""
        return scope_over(self.select, outermost(self.context))

    def _scope(self, masked: Masked, inputs: Mapping[str, Value], select: Select) -> Scope:
        scope = Scope(outermost(self.context), select)
        if select.source:
            scope.sources, scope.star_order = self._base_scope.sources, self._base_scope.star_order
        for name, reference in masked.references.items():
            if reference.owner != OWN_TABLE:
                value = inputs[reference.name] if reference.owner == INPUT else self._referent(reference, scope)
                scope.merged[name] = Output(name, value)
        return scope

    def _referent(self, reference: Reference, scope: Scope) -> Value:
        owner, name = reference
        node = exp.Var(this=_label(reference))
        if owner == MISSING:
            return Unresolved(name, node=node)
        if owner == UNKNOWN:
            return Call(f"unknown:{name}", [whole_row(source) for source in scope.sources], node=node)
        if owner.startswith(BASE_OF):
            return self._base_column(name_of(owner), name, node)
        table = resolve_table(node, (owner if owner in self._relations else owner.lower(),), scope.environment)
        if not name:
            return Subquery(table, [], node)
        if (output := self._column(table, owner, name)) is None:
            return Unresolved(_label(reference), node=node)
        if isinstance(table, Scan) and owner == self._cube and scope.select is self.select:
            return Sibling(table, output, self.select, node)
        return Subquery(table, [output], node)

    def _column(self, table: Query, owner: str, name: str) -> Output | None:
        if output := table.named(name):
            return output
        kind = "column" if not owner.startswith("cube.") else "join to" if name.startswith("join:") else "member"
        message = f"`{name_of(owner)}` has no {kind} `{name.removeprefix('join:')}`."
        message += " Restore it, or point this at something else."
        self.context.report("unknown-column", message, None, name, broken=True)
        return None

    def _base_column(self, cube: str, name: str, node: exp.Expr) -> Value:
        """A column of another cube's base query. We prefer the stored column, which that cube's filters leave alone."""
        base = None
        with self.context.quiet(), suppress(Unanalysable):
            base = self.query(self._bases[cube])
        if base is None or (output := self._column(base, BASE_OF + cube, name)) is None:
            return Unresolved(f"{cube}.{name}", node=node)
        stored = output
        while isinstance(stored.value, Ref):
            stored = stored.value.output
        if isinstance(stored.value, Stored) and (table := self.context.tables.get(stored.value.table)):
            return Subquery(table, [stored], node)
        return Subquery(base, [output], node)


def _own_qualifiers(node: exp.Expr, masked: Masked) -> list[exp.Identifier]:
    own = {name for name, reference in masked.references.items() if reference.owner == OWN_TABLE}
    return [identifier for identifier in node.find_all(exp.Identifier) if identifier.name in own]


def _make_readable(node: exp.Expr, scope: Scope) -> None:
    """Puts the names that users write in place of the stand-ins, now that those are resolved."""
    for identifier in list(node.find_all(exp.Identifier)):
        if (output := scope.merged.get(identifier.name)) and output.value.node:
            text = print_sql(output.value.node, scope.context.dialect)
            needs_brackets = " " in text and identifier.parent is not node
            identifier.replace(exp.Var(this=f"({text})" if needs_brackets else text))
    for call in [own for own in node.find_all(exp.Anonymous) if own.name == VIA and own.expressions[1:]]:
        member = print_sql(call.expressions[0], scope.context.dialect).rpartition(".")[2]
        call.replace(exp.Var(this=f"{call.expressions[1].name}.{member}"))


def _label(reference: Reference) -> str:
    owner = name_of(reference.owner)
    if reference.owner.startswith("metric."):
        return owner
    return ".".join(part for part in (owner, reference.name) if part)


def _conjuncts(tests: list[Value]) -> list[Value]:
    nested = (_conjuncts([*test.args]) if isinstance(test, Call) and test.op == ops.AND else [test] for test in tests)
    return [part for parts in nested for part in parts]


def _plain(option: Any) -> str:
    return option if isinstance(option, str) else json.dumps(option, sort_keys=True, ensure_ascii=False)
