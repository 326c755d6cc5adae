"""The FROM clause: tables, subqueries and the joins between them."""

from __future__ import annotations

from collections.abc import Set
from typing import NamedTuple

from sqlglot import exp

from lineage_gate.model import name_of
from lineage_gate.sql import operators as ops
from lineage_gate.sql.layout import with_column_names
from lineage_gate.sql.plan import (
    Call,
    Function,
    Join,
    JoinKind,
    Output,
    Query,
    Ref,
    Scan,
    Select,
    Source,
    Unresolved,
    Value,
    project,
)
from lineage_gate.sql.resolve.context import FoundTable
from lineage_gate.sql.resolve.expressions import conjuncts, resolve
from lineage_gate.sql.resolve.pivots import pivoted, resolve_match_recognize
from lineage_gate.sql.resolve.scope import QueryEnvironment, Scope
from lineage_gate.sql.resolve.stars import expand_star
from lineage_gate.sql.resolve.table_functions import array_join, resolve_function, unknown_rows
from lineage_gate.sql.scripts.names import local_name
from lineage_gate.sql.syntax import traits
from lineage_gate.sql.syntax.parsing import offset_of
from lineage_gate.sql.syntax.pipes import is_step

# Arguments of a table that have their own rule, or cannot change the result.
_UNDERSTOOD = {"this", "db", "catalog", "alias", "joins", "laterals", "hints", "indexed", "ordinality", "pivots"}
_SIDES: dict[str, JoinKind] = {"LEFT": "left", "RIGHT": "right", "FULL": "full"}


class _FromPosition(NamedTuple):
    """How many sources and star columns a scope had at some point in its FROM clause."""

    sources: int
    columns: int


def _position(scope: Scope) -> _FromPosition:
    return _FromPosition(len(scope.sources), len(scope.star_order))


def resolve_pivot(node: exp.Pivot, environment: QueryEnvironment) -> Query:
    """DuckDB's PIVOT and UNPIVOT statements."""
    scope = Scope(environment, Select(node))
    return _reshape_all(resolve_item(node.this, scope), [node], scope, _FromPosition(0, 0)).query


def resolve_from(first: exp.Expr, holder: exp.Expr, scope: Scope) -> Source | Join:
    """The join tree of `first` and the joins that hang on the node `holder`. Each source is added to the scope."""
    start = _position(scope)
    tree = resolve_item(first, scope, alone=first is holder)
    laterals, joins = holder.args.get("laterals") or [], holder.args.get("joins") or []
    splits = scope.context.dialect in traits.COMMA_BINDS_LAST and any(map(_depends_on_left_side, joins))
    before: Source | Join | None = None
    since = start
    for node in sorted([*laterals, *joins], key=lambda part: offset_of(part) or 0) if laterals else joins:
        if splits and _is_comma(node):
            before = cross_join(before, tree, node)
            since = _position(scope)
            tree = resolve_item(node.this, scope)
            continue
        tree = _join(tree, node, scope, since)
        if isinstance(node, exp.Join) and node.args.get("pivots"):
            tree = _reshape_all(tree, node.args["pivots"], scope, since)
    tree = cross_join(before, tree, holder)
    clauses = [holder.args.get("match"), *(holder.args.get("pivots") or [])] if isinstance(holder, exp.Select) else []
    return _reshape_all(tree, list(filter(None, clauses)), scope, start) if any(clauses) else tree


def cross_join(left: Source | Join | None, right: Source | Join, node: exp.Expr | None = None) -> Source | Join:
    return Join("inner", left, right, node=node) if left else right


def _depends_on_left_side(join: exp.Join) -> bool:
    """Whether `a, b JOIN c` gives other rows with `b` as the left side than with `a, b`."""
    return join.side in {"RIGHT", "FULL"} or join.method == "NATURAL" or bool(join.args.get("using"))


def _is_comma(join: exp.Expr) -> bool:
    is_lateral = not isinstance(join.this, exp.Subquery) and not _is_named(join.this.this)
    return not is_lateral and not other_clauses(join, {"this"})


def _reshape_all(tree: Source | Join, clauses: list[exp.Expr], scope: Scope, start: _FromPosition) -> Source:
    """Applies PIVOT or MATCH_RECOGNIZE to all the sources since `start`, and puts the result in their place."""
    inner = Scope(scope.environment, Select(None, tree))
    inner.sources, inner.star_order = scope.sources[start.sources :], scope.star_order[start.columns :]
    inner.select.outputs = expand_star(exp.Star(), inner)
    del scope.sources[start.sources :], scope.star_order[start.columns :]
    for column in (column for clause in clauses for column in clause.find_all(exp.Column)):
        if column.table and inner.source_named([column.table.lower()]):
            column.set("table", None)
    source = _reshaped(Source(inner.select, inner.sources[0].names), clauses, scope)
    scope.add(source)
    return source


def _reshaped(source: Source, clauses: list[exp.Expr], scope: Scope) -> Source:
    for clause in clauses:
        if isinstance(clause, exp.MatchRecognize):
            query = resolve_match_recognize(source, clause, scope.environment)
        else:
            assert isinstance(clause, exp.Pivot)
            query = pivoted(source, clause, scope.environment)
        query = with_column_names(query, clause.alias_column_names, clause) if clause.alias_column_names else query
        source = Source(query, (clause.alias.lower(),) if clause.alias else source.names, node=clause)
    return source


def resolve_item(node: exp.Expr, scope: Scope, *, alone: bool = False) -> Source | Join:
    """Resolves one item of FROM and adds it to the scope. `alone` leaves out the joins that hang on the node."""
    if not alone and (node.args.get("joins") or node.args.get("laterals")):
        return resolve_from(node, node, scope)
    if _holds_tables(node) and not any(map(node.args.get, ("alias", "pivots", "sample"))):
        return resolve_item(node.this, scope)
    if isinstance(node, exp.Stream):
        scope.select.effects.append(Call(f"stream:{len(scope.sources)}", node=node))
        return resolve_item(node.this, scope)
    is_final = isinstance(node, exp.Final)
    node = node.this if is_final else node
    query, names = _resolve_relation(node, scope)
    if is_final:
        query = project(query, node=node)
        query.effects.append(Call("final", node=node))
    alias = node.args.get("alias")
    if isinstance(alias, exp.TableAlias):
        names = (alias.name.lower(),) if alias.name else names
        is_named = isinstance(node, exp.Values) or (isinstance(query, Function) and query.node is not None)
        if alias.columns and not is_named:
            query = with_column_names(query, [column.name for column in alias.columns], node)
    source = _reshaped(Source(query, names, node=node), node.args.get("pivots") or [], scope)
    source.joined = bool(scope.sources)
    scope.add(source)
    if isinstance(node, exp.Table) and is_step(node.name) and not node.args.get("pivots"):
        _continue_pipe(node, source, scope)
    return source


def _continue_pipe(node: exp.Table, source: Source, scope: Scope) -> None:
    """Gives a step of a pipe what the step before it hands on: its order, and its table aliases."""
    select = node.parent_select
    source.keeps_order = not (select and (select.args.get("where") or select.args.get("qualify")))
    if not node.alias:
        scope.earlier = _aliases_behind(source)
        scope.context.count_columns(sum(len(alias.query.outputs) for alias in scope.earlier))


def _aliases_behind(source: Source) -> list[Source]:
    step = source.query
    if not isinstance(step, Select):
        return []
    is_sample = isinstance(step.node, exp.Table)
    aliases = _aliases_behind(step.source) if is_sample and isinstance(step.source, Source) else step.table_aliases
    return [Source(project(alias), alias.names, node=alias.node, carrier=source) for alias in aliases]


def _holds_tables(node: exp.Expr) -> bool:
    """Whether the node is a pair of parentheses around joins rather than around a query."""
    inner = node.this if isinstance(node, exp.Subquery) else None
    if isinstance(inner, exp.Subquery):
        return bool(inner.args.get("joins") or inner.alias) or _holds_tables(inner)
    return isinstance(inner, exp.Table | exp.Unnest | exp.Lateral)


def _resolve_relation(node: exp.Expr, scope: Scope) -> tuple[Query, tuple[str, ...]]:
    context = scope.context
    if isinstance(node, exp.TableFromRows) and node.this.is_string:
        node = exp.Table(this=exp.DynamicIdentifier(this=node.this), sample=node.args.get("sample"))
    if isinstance(node, exp.Table) and _is_named(node.this):
        names = table_name(node)
        if context.dialect in traits.UNNESTS_PATHS_IN_FROM and len(names) > 1 and _is_path(names, scope):
            path = exp.Column(this=node.this, table=node.args.get("db"), db=node.args.get("catalog"))
            if context.dialect in traits.UNNEST_ALIAS_NAMES_ELEMENT:
                element = exp.TableAlias(columns=[exp.to_identifier(node.alias_or_name)])
                return resolve_function(exp.Unnest(expressions=[path], alias=element), scope), ()
            return resolve_function(exp.Table(this=path, alias=node.args.get("alias")), scope), ()
        return _with_effects(resolve_table(node, names, scope.environment), node, scope.environment), names
    if _holds_tables(node):
        inner = Scope(scope.environment, Select(node))
        inner.select.source = resolve_item(node.this, inner)
        inner.select.outputs = expand_star(exp.Star(), inner)
        add_effects(inner.select, {"sample": sample} if (sample := node.args.get("sample")) else {}, inner)
        return inner.select, ()
    if isinstance(node, exp.Query | exp.Values):
        sees_left = context.dialect in traits.SUBQUERIES_ARE_LATERAL and scope.sources
        return scope.environment.resolve_query(node, scope.inner() if sees_left else scope.environment), ()
    if isinstance(node, exp.Lateral) and isinstance(node.this, exp.Query):
        return scope.environment.resolve_query(node.this, scope.inner()), (node.this.alias.lower(),)
    return resolve_function(node, scope), ()


def _is_named(name: exp.Expr) -> bool:
    if isinstance(name, exp.DynamicIdentifier):
        return isinstance(name.this, exp.Literal)
    return isinstance(name, exp.Identifier | exp.Parameter) or (isinstance(name, exp.Dot) and not name.find(exp.Func))


def _is_path(names: tuple[str, ...], scope: Scope) -> bool:
    """Whether a dotted name in FROM is an array in a table to its left, as in `FROM orders o, o.items`."""
    return any(
        source.names == names[:1]
        or (source.names[-1:] == names[:1] and source.query.listed(names[1]))
        or (isinstance(source.query, Function) and source.query.listed(names[0]))
        for outer in scope.outward()
        for source in (*outer.sources, *outer.earlier)
    )


def table_name(node: exp.Expr) -> tuple[str, ...]:
    """The dotted parts in lower case, with the signs of a temporary table or a table variable."""
    last = node.this
    if isinstance(last, exp.DynamicIdentifier):
        return tuple(last.name.lower().replace('"', "").split("."))
    sign = "@" if isinstance(last, exp.Parameter) else ""
    if isinstance(last, exp.Identifier):
        sign = "##" if last.args.get("global_") else "#" if last.args.get("temporary") else ""
    parts = [part.name.lower() for part in node.parts] if isinstance(node, exp.Table) else [node.name.lower()]
    return local_name((*parts[:-1], sign + parts[-1])) if parts else ("",)


def resolve_table(node: exp.Expr, names: tuple[str, ...], environment: QueryEnvironment) -> Query:
    name, context = ".".join(names), environment.context
    if name in environment.ctes:
        return environment.ctes[name]
    if name in {"dual", "sys.dual"} and context.dialect in traits.HAS_DUAL:
        return Select(node)
    table = context.catalog.table(name)
    if table.missing and table.id not in context.tables:
        subject = name_of(table.id)
        message = f"`{subject}` does not exist or is disabled. Restore it, or point this at something else."
        context.report("unknown-relation", message, node, subject, broken=True)
    if table.id not in context.tables:
        context.tables[table.id] = unknown_rows(table.id) if table.missing else _scan(table)
    return context.tables[table.id]


def _scan(table: FoundTable) -> Scan:
    scan = Scan(table.id, table.shape)
    names = [name.lower() for name in table.shape.columns]
    # The comparison ignores case, so columns that differ in nothing else need telling apart.
    for output in scan.outputs if len(set(names)) < len(names) else ():
        output.value = Call(f"spelled:{output.name}", [output.value], "carry")
    return scan


def _with_effects(query: Query, node: exp.Expr, environment: QueryEnvironment) -> Query:
    """The query with the clauses that follow the table's name, such as sampling and time travel."""
    clauses = other_clauses(node, _UNDERSTOOD)
    if not clauses:
        return query
    select = project(query, node=node)
    add_effects(select, clauses, scope_over(select, environment))
    return select


def scope_over(select: Select, environment: QueryEnvironment) -> Scope:
    """The scope of a select that `project` made."""
    select.standalone = select.standalone and environment.outer is None
    return Scope(environment, select, [select.source] if isinstance(select.source, Source) else ())


def other_clauses(node: exp.Expr, understood: Set[str]) -> dict[str, object]:
    return {key: held for key, held in node.args.items() if held and key not in understood}


def add_effects(select: Select, clauses: dict[str, object], scope: Scope) -> None:
    """Records clauses that we do not interpret. They may define their own names, so unknown names are not reported."""
    for key, held in sorted(clauses.items()):
        items = held if isinstance(held, list) else [held]
        with scope.context.quiet():
            args = [resolve(item, scope) if isinstance(item, exp.Expr) else Call(repr(item)) for item in items]
        # FOR XML and FOR JSON put the names of the columns into the result.
        names = [output.name for output in select.outputs] if key == "for_" else ""
        select.effects.append(Call(f"clause:{key}{names}", args, node=next((arg.node for arg in args), None)))


def _join(left: Source | Join, node: exp.Expr, scope: Scope, start: _FromPosition) -> Join:
    middle = _position(scope)
    if isinstance(node, exp.Join) and node.kind == "ARRAY":
        return _array_join(left, node, scope)
    right = resolve_item(node.this if isinstance(node, exp.Join) else node, scope)
    join = Join(_kind(node, scope.context.dialect), left, right, node=node)
    if not isinstance(node, exp.Join):
        return join
    right_sources = scope.sources[middle.sources :]
    names = [scope.name_of(key.this if isinstance(key, exp.Column) else key) for key in node.args.get("using") or []]
    if node.text("method").upper() == "NATURAL":
        columns = [output.name.lower() for _, output in scope.star_order]
        on_right = set(columns[middle.columns :])
        names = [name for name in columns[start.columns : middle.columns] if name in on_right]
        if any(source.query.remainder for source in scope.sources[start.sources :]):
            sides = scope.sources[start.sources : middle.sources], right_sources
            join.conditions.append(Call("natural", [Call(ops.BAG, [*map(_possible_keys, sides)])], node=node))
    if names:
        _merge_keys(join, names, scope, start, middle)
    join.conditions += conjuncts(node.args.get("on"), scope)
    if join.kind == "other":
        join.op = " ".join(node.text(key).lower() for key in ("method", "side", "kind"))
        extras = [node.args.get("match_condition"), node.args.get("nearest"), *node.expressions]
        join.conditions += [Call("match", [resolve(extra, scope)], node=extra) for extra in extras if extra]
    if join.kind in {"semi", "anti"}:
        del scope.sources[middle.sources :]
        scope.star_order[:] = [entry for entry in scope.star_order if entry[0] not in right_sources]
    return join


def _possible_keys(sources: list[Source]) -> Value:
    """All the columns on one side of a NATURAL join, by name. Any of them may match an unknown column."""
    columns = [(source, output) for source in sources for output in source.query.all_outputs]
    return Call(ops.BAG, [Call(f"named:{o.name.lower()}", [Ref(source, o)], "carry") for source, o in columns])


def _array_join(left: Source | Join, node: exp.Join, scope: Scope) -> Join:
    source = Source(array_join(node, scope), joined=True, node=node)
    elements = {output.name.lower(): Output(output.name, Ref(source, output)) for output in source.query.outputs}
    scope.merged |= elements
    scope.star_order[:] = [
        (None, elements[output.name.lower()]) if output.name.lower() in elements else (own, output)
        for own, output in scope.star_order
    ]
    return Join("left" if node.side == "LEFT" else "inner", left, source, node=node)


def _kind(node: exp.Expr, dialect: str) -> JoinKind:
    lateral = node.this if isinstance(node, exp.Join) else node
    if isinstance(lateral, exp.Lateral) and (lateral.args.get("outer") or lateral.args.get("cross_apply") is False):
        return "left"
    side, kind, method = (node.text(key).upper() for key in ("side", "kind", "method"))
    if method not in {"", "NATURAL"} or node.args.get("match_condition") or node.args.get("nearest"):
        return "other"
    if kind in {"SEMI", "ANTI"} and side in {"", "LEFT"} and dialect not in traits.SEMI_JOIN_KEEPS_RIGHT_SIDE:
        return "semi" if kind == "SEMI" else "anti"
    if kind not in {"", "INNER", "OUTER", "CROSS", "STRAIGHT_JOIN"}:
        return "other"
    return _SIDES.get(side, "inner")


def _merge_keys(join: Join, names: list[str], scope: Scope, start: _FromPosition, middle: _FromPosition) -> None:
    """Applies USING: each key adds an equality to the join, and its two columns become one."""
    merged: dict[str, Output] = {}
    left, right, at = scope.sources[start.sources : middle.sources], scope.sources[middle.sources :], start.columns
    keys_on_left, keys_on_right = (
        {output.name.lower(): output.value for source, output in side if source is None}
        for side in (scope.star_order[at : middle.columns], scope.star_order[middle.columns :])
    )
    for name in names:
        one = keys_on_left.get(name.lower()) or scope.within(left, name, join.node)
        other = keys_on_right.get(name.lower()) or scope.within(right, name, join.node)
        if one is None or other is None:
            message = f"unknown column `{name}`: it is not on the {'right' if one else 'left'} side of the join."
            scope.context.report("unknown-column", message, join.node, name, broken=True)
        one, other = one or Unresolved(name), other or Unresolved(name)
        join.conditions.append(Call(ops.EQ, [one, other]))
        either = Call(ops.COALESCE, [one, other])
        value = {"right": other, "full": either}.get(join.kind, one)
        shown = next((output.name for _, output in scope.star_order[at:] if output.name.lower() == name.lower()), name)
        merged[name.lower()] = Output(shown, value)
    if join.kind in {"semi", "anti"}:
        return
    scope.merged |= merged
    for side in (*left, *right):
        scope.keys_of.setdefault(side, set()).update(merged)
    _order_keys(merged, scope, at)


def _order_keys(keys: dict[str, Output], scope: Scope, at: int) -> None:
    """Makes a star list each USING key once, among the columns from `at` on."""
    merged = dict(keys)
    entries: list[tuple[Source | None, Output]] = []
    for source, output in scope.star_order[at:]:
        if output.name.lower() not in keys:
            entries.append((source, output))
        elif scope.context.dialect in traits.USING_KEEPS_POSITION and output.name.lower() in merged:
            entries.append((None, merged.pop(output.name.lower())))
    scope.star_order[at:] = [*((None, output) for output in merged.values()), *entries]
