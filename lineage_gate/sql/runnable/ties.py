"""Lets a coin decide whatever a query leaves to chance, so that a result which rests on chance shows itself."""

from __future__ import annotations

from sqlglot import exp

from lineage_gate.sql.resolve.functions import ignores_order, kind_of

COIN = "lineage_gate_coin"
"""A function that the caller defines. It gives a number at random, and the same ones again after the same seed."""
SALT = f"{COIN}_salt"
"""Another such function. It gives the seed."""
_TREAT_TIES_ALIKE = (exp.Rank, exp.DenseRank, exp.PercentRank, exp.CumeDist)
_IGNORE_FRAME = (exp.RowNumber, exp.Lag, exp.Lead, exp.Ntile)
_WRAPPERS = (exp.Filter, exp.IgnoreNulls, exp.RespectNulls)
_ORDERLESS = (exp.Quantile, exp.BitwiseAndAgg, exp.BitwiseOrAgg, exp.BitwiseXorAgg)


def break_ties(query: exp.Expr, *, desc: bool) -> bool:
    """Adds the coin as the last sort key wherever order matters. Returns whether there is such a place.

    >>> query = exp.maybe_parse("select rank() over (order by a) from t order by a limit 1", dialect="duckdb")
    >>> break_ties(query, desc=False), query.sql("duckdb")
    (True, 'SELECT RANK() OVER (ORDER BY a) FROM t ORDER BY a, LINEAGE_GATE_COIN() LIMIT 1')
    """
    found = False
    for node in list(query.walk()):
        coin = exp.Ordered(this=exp.Anonymous(this=COIN), desc=desc or None, nulls_first=False)
        if isinstance(node, exp.Window) and node.arg_key != "windows":
            found |= _in_window(node, coin)
        elif isinstance(node, exp.Query) and _picks_rows(node):
            _in_query(node, coin)
            found = True
        elif isinstance(node, exp.Func) and kind_of(node) == "aggregate" and not _is_orderless(node):
            found |= _in_aggregate(node, coin)
    return found


def _is_orderless(function: exp.Expr) -> bool:
    return ignores_order(function) or isinstance(function, _ORDERLESS)


def _picks_rows(query: exp.Query) -> bool:
    distinct = query.args.get("distinct")
    is_distinct_on = isinstance(distinct, exp.Distinct) and distinct.args.get("on")
    in_array = isinstance(query.parent, exp.Array) and isinstance(query, exp.Select)
    return bool(query.args.get("limit") or query.args.get("offset") or is_distinct_on or in_array)


def _sort_last_by(node: exp.Expr, key: exp.Expr) -> None:
    if order := node.args.get("order"):
        order.append("expressions", key)
    else:
        node.set("order", exp.Order(expressions=[key]))


def _in_query(query: exp.Query, coin: exp.Ordered) -> None:
    if isinstance(query, exp.SetOperation):
        # Only its own columns can sort a union.
        inner = query.copy()
        clauses = {key: inner.args.pop(key, None) for key in ("with_", "order", "limit", "offset")}
        outer = exp.Select(expressions=[exp.Star()], from_=exp.From(this=inner.subquery(copy=False)), **clauses)
        _sort_last_by(outer, coin)
        query.set("this", outer.subquery(copy=False))
        query.set("expression", outer.copy().where(exp.false()).subquery(copy=False))
        for key in clauses:
            query.set(key, None)
    else:
        _sort_last_by(query, coin)


def _in_window(window: exp.Window, coin: exp.Ordered) -> bool:
    _write_out_name(window)
    function, frame = window.this, window.args.get("spec")
    while isinstance(function, _WRAPPERS):
        function = function.this
    counts_rows = frame is not None and str(frame.args.get("kind")).lower() == "rows"
    if isinstance(function, _TREAT_TIES_ALIKE) or (_is_orderless(function) and not counts_rows):
        return False
    if not (frame or window.args.get("order") or isinstance(function, _IGNORE_FRAME)):
        ends = {"start": "UNBOUNDED", "start_side": "PRECEDING", "end": "UNBOUNDED", "end_side": "FOLLOWING"}
        window.set("spec", exp.WindowSpec(kind="ROWS", **ends))
    # A window may not sort at random. Rows that tie in a hash of all their values can stand in for each other.
    select = window.find_ancestor(exp.Select)
    every = [own.copy() for own in _group_keys(select) or _whole_rows(select)] if select else []
    coin.set("this", exp.Anonymous(this="hash", expressions=[exp.Anonymous(this=SALT), *every]))
    _sort_last_by(window, coin)
    return True


def _whole_rows(select: exp.Select) -> list[exp.Expr]:
    clauses = [select.args.get("from_"), *(select.args.get("joins") or ())]
    sources = [own.this for own in clauses if own and not (isinstance(own, exp.Join) and own.is_semi_or_anti_join)]
    for position, source in enumerate(sources):
        if not source.alias_or_name:
            source.set("alias", exp.TableAlias(this=exp.to_identifier(f"{COIN}_{position}")))
    return [exp.column(source.alias_or_name, quoted=True) for source in sources]


def _group_keys(select: exp.Select) -> list[exp.Expr]:
    if not (group := select.args.get("group")):
        return []
    items = [item.unalias() for item in select.expressions]
    if not group.expressions:
        return [item for item in items if not item.find(exp.AggFunc, exp.Window)]
    named = {item.alias.lower(): item.unalias() for item in select.expressions if item.alias}
    named |= {str(position): item for position, item in enumerate(items, 1)}
    return [named.get(key.sql().lower(), key) for key in group.expressions]


def _write_out_name(window: exp.Window) -> None:
    """A window that builds on a named one may not add sort keys to it."""
    select = window.find_ancestor(exp.Select)
    named = {own.name.lower(): own for own in (select and select.args.get("windows")) or ()}
    while base := named.pop(window.alias.lower(), None):
        base = base.copy()
        for key in ("partition_by", "order", "spec"):
            window.set(key, window.args.get(key) or base.args.get(key))
        window.set("alias", base.args.get("alias"))


def _in_aggregate(function: exp.Func, coin: exp.Ordered) -> bool:
    call: exp.Expr = function
    while isinstance(call.parent, _WRAPPERS) and call.arg_key == "this":
        call = call.parent
    if isinstance(call.parent, exp.Window) and call.arg_key == "this":
        return False
    order = call.parent.expression if isinstance(call.parent, exp.WithinGroup) else None
    operands = [own for own in function.iter_expressions() if not isinstance(own, exp.Identifier)]
    if not operands:
        return False
    # The parser hangs ORDER BY on the last argument, but on the first one of `string_agg`.
    operand = function.this if isinstance(function, exp.GroupConcat) else operands[-1]
    while isinstance(operand, exp.IgnoreNulls | exp.RespectNulls):
        operand = operand.this
    order = order or (operand if isinstance(operand, exp.Order) else None)
    if isinstance(operand, exp.Distinct):
        # With DISTINCT, only the argument itself may be a sort key.
        coin.set("this", operand.expressions[0].copy())
    if order is None:
        operand.replace(order := exp.Order())
        order.set("this", operand)
    elif isinstance(order.this, exp.Distinct):
        return False
    order.append("expressions", coin)
    return True
