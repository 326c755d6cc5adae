"""Functions in FROM: UNNEST and its kin, and those that we cannot see into."""

from __future__ import annotations

from collections.abc import Sequence

from sqlglot import exp

from lineage_gate.model import REMAINDER
from lineage_gate.sql.plan import Call, Function, Output, Value
from lineage_gate.sql.resolve.expressions import resolve
from lineage_gate.sql.resolve.scope import Scope

_FLATTEN_COLUMNS = ("seq", "key", "path", "index", "value", "this")


def unknown_rows(op: str, args: Sequence[Value] = (), node: exp.Expr | None = None) -> Function:
    """A relation that may have any column, none of which has a source."""
    function = Function(op, args, node)
    function.open = True
    function.remainder = Output(REMAINDER, Call("yield:*"), node)
    return function


def resolve_function(node: exp.Expr, scope: Scope) -> Function:
    call = node.this if isinstance(node, exp.Lateral | exp.Table | exp.TableFromRows) else node
    names = list(node.alias_column_names or call.alias_column_names)
    generators = len(scope.select.generators)
    if isinstance(call, exp.Unnest):
        function = _unnest(call, names or [node.alias or "unnest"], scope)
    else:
        value = resolve(call, scope)
        if isinstance(call, exp.UDTF | exp.GenerateSeries):
            function = Function("rows", [value], node)
            default = _FLATTEN_COLUMNS if scope.context.dialect == "snowflake" else [node.alias or "col"]
            for position, name in enumerate(names or default):
                function.add(name, str(position), [value])
        else:
            function = unknown_rows("rows", [value], node)
            message = f"cannot see what the table function `{call.name}` reads, so its columns have no source."
            scope.context.report("table-function", message, call, call.name.lower())
    del scope.select.generators[generators:]
    return function


def _unnest(node: exp.Unnest, names: list[str], scope: Scope) -> Function:
    arrays = [resolve(array, scope) for array in node.expressions]
    function = Function("unnest", arrays, node)
    for position, name in enumerate(names):
        function.add(name, str(position), [arrays[position]] if len(names) == len(arrays) else arrays)
    if offset := node.args.get("offset"):
        function.add(offset.name if isinstance(offset, exp.Expr) else "ordinality", "offset", arrays)
    return function
