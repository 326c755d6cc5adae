"""One SELECT, clause by clause."""

from __future__ import annotations

import re
from dataclasses import replace

from sqlglot import exp

from lineage_gate.sql.dialects import alias_rule, stored_name
from lineage_gate.sql.parsing import print_sql
from lineage_gate.sql.plan import Call, Output, Ref, Select, Subquery, Value
from lineage_gate.sql.resolve.context import Environment
from lineage_gate.sql.resolve.expressions import conjuncts, resolve, sort_key
from lineage_gate.sql.resolve.scope import Scope
from lineage_gate.sql.resolve.sources import add_effects, resolve_from
from lineage_gate.sql.resolve.stars import chosen_columns, expand_star, is_star
from lineage_gate.sql.resolve.structs import StructSelect

# Arguments of a query that have their own rule, or cannot change the result.
UNDERSTOOD = {
    *("with_", "expressions", "from_", "joins", "laterals", "where", "prewhere", "group", "having", "qualify"),
    *("windows", "distinct", "order", "limit", "offset", "into", "hint", "locks", "options", "format"),
    *("match", "pivots"),
}
_GROUPING_SETS = (exp.Rollup, exp.Cube, exp.GroupingSets)
_GROUPS_BY_ALIAS_FIRST = {"bigquery", "clickhouse"}
_NUMBERS_DUPLICATE_NAMES = {"duckdb", "sqlite"}


def resolve_select(node: exp.Select, environment: Environment) -> Select:
    select = StructSelect(node)
    select.standalone = environment.outer is None
    scope = Scope(environment, select)
    scope.windows = {window.name.lower(): window for window in node.args.get("windows") or []}
    if clause := node.args.get("from_"):
        select.source = resolve_from(clause.this, node, scope)

    scope.alias_rule = alias_rule(scope.context.dialect)
    _add_constants(scope)
    _select_list(node, scope)
    for key in ("prewhere", "where"):
        select.where += conjuncts(_inside(node, key), scope)
    if select.outputs and len(scope.sources) > 1:
        scope.selected = {o.name.lower(): o.value for o in reversed(select.outputs) if not o.starred}
    if scope.alias_rule == "never":
        scope.alias_rule = "after-columns"
    if clause := node.args.get("group"):
        _group(clause, scope)
    _after_grouping(node, scope)
    resolve_tail(node, scope, UNDERSTOOD)

    everything = [*(output.value for output in select.outputs), *select.having, *select.qualify, *select.order]
    if select.group is None and (select.having or any(value.has_aggregate for value in everything)):
        select.group = []
    return select


def _add_constants(scope: Scope) -> None:
    """Each is resolved anew in every select, and need not make sense in those that do not use it."""
    environment = scope.environment
    if environment.constants:
        scope.environment = replace(environment, constants={})
        with scope.context.quiet():
            for name, constant in environment.constants.items():
                scope.aliases[name] = resolve(constant, scope)
        scope.environment = environment


def _inside(node: exp.Expr, key: str) -> exp.Expr | None:
    clause = node.args.get(key)
    return clause.this if clause else None


def _select_list(node: exp.Select, scope: Scope) -> None:
    waiting = {item.alias.lower(): item for item in node.expressions if isinstance(item, exp.Alias)}
    done: dict[int, Output] = {}

    def output_of(item: exp.Expr) -> Output:
        if id(item) not in done:
            waiting.pop(item.alias.lower(), None)
            output = done[id(item)] = _output(item, scope)
            if isinstance(item, exp.Alias):
                scope.aliases.setdefault(output.name.lower(), output.value)
        return done[id(item)]

    if scope.context.dialect in {"clickhouse", "snowflake"}:
        scope.later_alias = lambda name: output_of(waiting[name]).value if name in waiting else None
    outputs = []
    for item in node.expressions:
        if is_star(item):
            outputs += expand_star(item, scope)
        elif isinstance(item, exp.Aliases):
            value = resolve(item.this, scope)
            outputs += [Output(n.name, Call(f"position:{i}", [value]), item) for i, n in enumerate(item.expressions)]
        elif scope.context.dialect == "duckdb" and (chosen := _columns_call(item)):
            outputs += _for_each_column(item, chosen, scope)
        else:
            outputs.append(output_of(item))
    scope.select.outputs = numbered(outputs) if scope.context.dialect in _NUMBERS_DUPLICATE_NAMES else outputs


def _columns_call(item: exp.Expr) -> exp.Columns | None:
    found = (node for node in item.walk(prune=lambda node: isinstance(node, exp.Query)) if type(node) is exp.Columns)
    return next((node for node in found if isinstance(node, exp.Columns) and not node.args.get("unpack")), None)


def _for_each_column(item: exp.Expr, chosen: exp.Columns, scope: Scope) -> list[Output]:
    """DuckDB repeats an expression for each column that COLUMNS(...) in it picks."""
    outputs = []
    for column in chosen_columns(chosen, scope):
        scope.chosen = column.value
        name = item.alias.replace("\\0", column.name) or column.name
        outputs.append(Output(name, resolve(item.unalias(), scope), item))
    scope.chosen = None
    if rest := scope.select.remainder:
        rest.value = Call("both", [rest.value, resolve(item.unalias(), scope)], "carry")
    return outputs


def _output(item: exp.Expr, scope: Scope) -> Output:
    dialect = scope.context.dialect
    value = resolve(item.this if isinstance(item, exp.Alias) else item, scope)
    naming = item.args["alias"] if isinstance(item, exp.Alias) else _naming_part(item, dialect)
    if naming is None:
        return Output(_made_up_name(item, value, dialect), value, item)
    name = naming.name
    stored = stored_name(dialect, name, quoted=bool(naming.args.get("quoted")))
    if not isinstance(item, exp.Alias) and isinstance(value, Ref) and value.output.name.lower() == name.lower():
        name = value.output.name
    return Output(name, value, item, stored_name=stored)


def _made_up_name(item: exp.Expr, value: Value, dialect: str) -> str:
    """What the warehouse calls an expression with no alias, where it has a rule worth following."""
    if dialect in {"databricks", "hive", "spark"} and type(item) in {exp.Explode, exp.ExplodeOuter}:
        return "col"
    if dialect in {"postgres", "redshift"}:
        while isinstance(item, exp.Paren | exp.Cast | exp.Window | exp.Filter | exp.WithinGroup):
            item = item.this
        if isinstance(value, Subquery) and isinstance(item, exp.Subquery) and value.outputs:
            return value.outputs[0].name
        if isinstance(item, exp.Func) and (name := re.match(r"(\w+)(\(|$)|(CASE|ARRAY)\b", print_sql(item, dialect))):
            return (name[1] or name[3]).lower()
    return print_sql(item, dialect).lower()


def _naming_part(item: exp.Expr, dialect: str) -> exp.Expr | None:
    """The identifier that names a select item with no alias."""
    while isinstance(item, exp.Paren) or (isinstance(item, exp.Cast) and dialect in {"postgres", "redshift"}):
        item = item.this
    part = item.this if isinstance(item, exp.Column) else item.expression if isinstance(item, exp.Dot) else None
    return part if isinstance(part, exp.Identifier) else None


def numbered(outputs: list[Output]) -> list[Output]:
    """A repeated name gets `_1`, `_2` and so on, as in DuckDB."""
    taken: set[str] = set()
    unique = []
    for output in outputs:
        name, count = output.name, 0
        while name.lower() in taken:
            count += 1
            name = f"{output.name}_{count}"
        taken.add(name.lower())
        unique.append(replace(output, name=name, stored_name=None) if count else output)
    return unique


def _group(clause: exp.Group, scope: Scope) -> None:
    select = scope.select
    keys: list[Value] = []
    rule = scope.alias_rule
    if scope.context.dialect in _GROUPS_BY_ALIAS_FIRST:
        scope.alias_rule = "first"

    def element(item: exp.Expr) -> Value:
        if isinstance(item, (*_GROUPING_SETS, exp.Tuple)):
            return Call(item.key, [element(inner) for inner in item.expressions], node=item)
        keys.append(_by_position(item, select) or resolve(item, scope))
        return keys[-1]

    items = [item for key in ("expressions", "grouping_sets", "cube", "rollup") for item in clause.args.get(key) or []]
    elements = [element(item) for item in items]
    if clause.args.get("all") and not items:
        values = [output.value for output in select.all_outputs]
        keys = [value for value in values if not (value.has_aggregate or value.needs_rows or _is_constant(value))]
    elif clause.args.get("all") or clause.args.get("totals") or any(isinstance(i, _GROUPING_SETS) for i in items):
        select.grouping_sets = Call(f"sets:{bool(clause.args.get('totals'))}", elements, node=clause)
    select.group = keys
    scope.alias_rule = rule


def _is_constant(value: Value) -> bool:
    return isinstance(value, Call) and all(_is_constant(arg) for arg in value.args)


def _by_position(item: exp.Expr, select: Select) -> Value | None:
    if not (isinstance(item, exp.Literal) and item.is_int):
        return None
    position = int(item.name)
    # A star over unknown columns moves everything after it by an unknown amount.
    if select.remainder:
        return Call(f"position:{position}", [output.value for output in select.all_outputs], node=item)
    return select.outputs[position - 1].value if 0 < position <= len(select.outputs) else None


def _after_grouping(node: exp.Select, scope: Scope) -> None:
    select = scope.select
    aliases = scope.aliases
    if select.group is not None or any(output.value.has_aggregate for output in select.outputs):
        # A column that is no key is out of reach by now, so an alias of the same name wins.
        grouped = {key.output.name.lower() for key in select.group or [] if isinstance(key, Ref)}
        scope.aliases = {name: value for name, value in aliases.items() if name not in grouped}
        scope.alias_rule = "first"
    elif scope.context.dialect in _GROUPS_BY_ALIAS_FIRST:
        scope.alias_rule = "first"
    select.having = conjuncts(_inside(node, "having"), scope)
    select.qualify = conjuncts(_inside(node, "qualify"), scope)
    if clause := node.args.get("distinct"):
        keys = clause.args.get("on")
        select.distinct = keys is None
        if keys is not None:
            items = keys.expressions if isinstance(keys, exp.Tuple) else [keys]
            select.distinct_on = [_sort_value(item, scope) for item in items]


def resolve_tail(node: exp.Expr, scope: Scope, understood: set[str]) -> None:
    """ORDER BY, LIMIT and any clause that we do not interpret."""
    select = scope.select
    if clause := node.args.get("order"):
        for key in clause.expressions:
            is_all = isinstance(key.this, exp.Var | exp.Column) and key.this.sql().upper() == "ALL"
            values = [output.value for output in select.all_outputs] if is_all else [_sort_value(key.this, scope)]
            select.order += [sort_key(key, value) for value in values]
    limit, offset = node.args.get("limit"), node.args.get("offset")
    if limit or offset:
        select.limit = _limit(limit, offset, scope)
    add_effects(select, {key: held for key, held in node.args.items() if held and key not in understood}, scope)


def _sort_value(item: exp.Expr, scope: Scope) -> Value:
    """A bare name means an output before it means an input."""
    select = scope.select
    if isinstance(item, exp.Column) and not item.table and (named := select.listed(scope.name_of(item.this))):
        return named[0].value
    return _by_position(item, select) or resolve(item, scope)


def _limit(limit: exp.Expr | None, offset: exp.Expr | None, scope: Scope) -> Value:
    """LIMIT, TOP and FETCH are one thing. Anything more than a count, such as WITH TIES, stays uninterpreted."""
    count = limit and limit.args.get("count" if isinstance(limit, exp.Fetch) else "expression")
    options = limit and limit.args.get("limit_options")
    is_plain = count and not (options and (options.args.get("percent") or options.args.get("with_ties")))
    if limit and (not is_plain or limit.expressions or limit.args.get("offset")):
        return Call("limit-other", [resolve(part, scope) for part in (limit, offset) if part], node=limit)
    counts = [resolve(count, scope) if count else Call("null"), resolve(offset, scope) if offset else Call("null")]
    return Call("limit", counts, node=limit or offset)
