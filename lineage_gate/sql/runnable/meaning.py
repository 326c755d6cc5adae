"""Mends the places where sqlglot's translation to DuckDB would give another result than the warehouse does."""

from __future__ import annotations

from sqlglot import exp
from sqlglot.errors import UnsupportedError

from lineage_gate.sql.syntax import traits

# DuckDB has functions of these names or kinds, but their values are its own.
_ENGINES_OWN = (
    exp.ApproxDistinct,
    exp.ApproxQuantile,
    exp.ApproxQuantiles,
    exp.FarmFingerprint,
    exp.Typeof,
    exp.Collate,
)


def keep_meaning(query: exp.Expr, dialect: str) -> None:
    """Where only some values are treated differently, those raise an error. Otherwise raises `UnsupportedError`."""
    for node in reversed(list(query.walk())):
        is_whole_mean = isinstance(node, exp.Avg) and dialect in traits.MEAN_OF_INTEGERS_IS_WHOLE
        if isinstance(node, (exp.Anonymous, exp.AnonymousAggFunc, *_ENGINES_OWN)) or is_whole_mean:
            raise UnsupportedError(f"DuckDB may mean something else by {node.key} {node.name}")
        if isinstance(node, exp.Div | exp.Mod | exp.IntDiv) and not node.args.get("safe"):
            divisor = node.expression
            if not (divisor.is_number and divisor.to_py()):
                node.set("expression", _failing_if(divisor.eq(0), divisor))
        if isinstance(node, exp.Div) and node.args.get("typed"):
            # DuckDB's `//` drops the remainder only if both operands are integers.
            divisor = node.expression
            divisor = exp.Nullif(this=divisor, expression=exp.Literal.number(0)) if node.args.get("safe") else divisor
            node.replace(exp.IntDiv(this=node.this, expression=divisor))
        elif isinstance(node, exp.Cast) and node.to.is_type(*exp.DataType.INTEGER_TYPES):
            # Engines cut off a fraction, or round it in one of two ways.
            number = exp.TryCast(this=node.this.copy(), to=exp.DataType.build("double"))
            fraction = exp.Abs(this=exp.Mod(this=number, expression=exp.Literal.number(1)))
            is_doubtful = fraction.eq(0.5) if dialect in traits.CASTS_ROUND_FRACTIONS else fraction >= 0.5
            node.set("this", _failing_if(is_doubtful, node.this))
        elif isinstance(node, exp.ArrayAgg) and isinstance(limit := node.this, exp.Limit):
            node.set("this", limit.this)
            call = node.parent if isinstance(node.parent, exp.IgnoreNulls | exp.RespectNulls) else node
            call.replace(first := exp.Anonymous(this="list_slice"))
            first.set("expressions", [call, exp.Literal.number(1), limit.expression])
        elif isinstance(node, exp.Interval) and node.this and not isinstance(node.this, exp.Literal | exp.Paren):
            # DuckDB's parser wants brackets around any other count.
            node.set("this", exp.Paren(this=node.this))
        elif isinstance(node, exp.DataType) and node.this == exp.DType.DECIMAL and not node.expressions:
            # DuckDB's own has three decimals.
            scale = traits.BARE_DECIMAL_SCALE.get(dialect, 0)
            node.replace(exp.DataType.build(f"decimal(28, {12 if scale is None else scale})"))


def _failing_if(test: exp.Expr, value: exp.Expr) -> exp.Expr:
    failure = exp.Anonymous(this="error", expressions=[exp.Literal.string("engines differ here")])
    return exp.Case(ifs=[exp.If(this=test, true=failure)], default=value)
