"""What kind of thing each function is."""

from __future__ import annotations

import re

from sqlglot import exp

from lineage_gate.sql.plan import CallKind

# Aggregates that sqlglot does not know as such in every dialect.
_AGGREGATES = {
    *("arg_max_null", "arg_max_nulls_last", "arg_min_null", "arg_min_nulls_last", "bitstring_agg", "count_star"),
    *("histogram_exact", "kahan_sum", "kurtosis_pop", "reservoir_quantile", "sem", "sumkahan", "wavg", "weighted_avg"),
    *("any", "arbitrary", "approx_set", "array_agg", "arrayagg", "bit_and", "bit_or", "bit_xor", "bool_and"),
    *("bool_or", "booland_agg", "boolor_agg", "checksum", "checksum_agg", "collect_list", "collect_set", "count_big"),
    *("entropy", "every", "favg", "fsum", "geomean", "geometric_mean", "histogram", "json_agg", "json_group_array"),
    *("json_group_object", "jsonb_agg", "list", "listagg", "mad", "map_agg", "map_union", "mean", "multimap_agg"),
    *("product", "quantile_cont", "quantile_disc", "st_centroid_agg", "st_union_agg", "stdev", "stdevp"),
    *("avg", "count", "max", "min", "sum", "string_agg", "var", "varp", "xmlagg"),
    *("collect", "count_min_sketch", "histogram_numeric", "hll", "hll_accumulate", "hll_combine", "minhash", "std"),
    *("combine_aggr", "decimal_average", "lttb", "percentile", "sum_no_overflow", "variant_group_object"),
    *("logical_and", "logical_or", "map_union_sum", "numeric_histogram", "try_avg", "try_sum"),
}
_AGGREGATE_FAMILIES = re.compile(
    r"\w+(_agg|_agg_strict|arrayagg|objectagg)|(regr|stats|tdigest)_\w+|approx_(count|top)\w*"
)
_VOLATILE = {
    *("clock_timestamp", "gen_random_uuid", "generate_uuid", "generateuuidv4", "monotonically_increasing_id"),
    *("newid", "nextval", "normal", "rand", "randn", "random", "randstr", "seq1", "seq2", "seq4", "seq8", "shuffle"),
    *("sys_guid", "uniform", "uuid", "uuid_generate_v4", "uuid_string", "uuidv4", "uuidv7", "currval", "setval"),
}
_GENERATORS = {
    *("arrayjoin", "explodinggenerateseries", "generate_subscripts", "json_array_elements", "json_each"),
    *("json_array_elements_text", "json_each_text", "json_object_keys", "json_tuple", "jsonb_array_elements"),
    *("jsonb_array_elements_text", "jsonb_each", "jsonb_each_text", "jsonb_object_keys", "jsonb_path_query"),
    *("regexp_matches", "regexp_split_to_table", "string_to_table", "unnest", "inline_outer", "inline", "stack"),
}
_IGNORES_ORDER = (
    *(exp.Sum, exp.Count, exp.CountIf, exp.Min, exp.Max, exp.Avg, exp.Median, exp.LogicalAnd, exp.LogicalOr),
    *(exp.Stddev, exp.StddevPop, exp.StddevSamp, exp.Variance, exp.VariancePop, exp.Corr, exp.CovarPop),
    *(exp.CovarSamp, exp.PercentileCont, exp.PercentileDisc, exp.ApproxDistinct, exp.Grouping),
)
_KINDS: dict[type[exp.Expr], CallKind] = {}


def function_name(node: exp.Expr) -> str:
    if isinstance(node, exp.Func) and not isinstance(node, exp.Anonymous):
        return type(node).sql_name().lower()
    return node.name.lower() or node.key


def kind_of(node: exp.Expr) -> CallKind:
    cls = type(node)
    if cls is exp.Anonymous:
        if isinstance(node.parent, exp.Dot) and node.parent.this.name.lower() == "hll_count":
            return "scalar" if node.name.lower() == "extract" else "aggregate"
        return _kind_by_name(node.name.lower())
    if cls is exp.Unnest and isinstance(node.parent, exp.In):
        return "scalar"
    if cls not in _KINDS:
        if issubclass(cls, exp.AggFunc):
            _KINDS[cls] = "aggregate"
        elif issubclass(cls, exp.UDTF):
            _KINDS[cls] = "generator"
        else:
            _KINDS[cls] = "scalar" if cls in {exp.Any, exp.Var, exp.List} else _kind_by_name(node.key)
    return _KINDS[cls]


def _kind_by_name(name: str) -> CallKind:
    if name in _AGGREGATES or _AGGREGATE_FAMILIES.fullmatch(name):
        return "aggregate"
    if name in _VOLATILE:
        return "volatile"
    return "generator" if name in _GENERATORS else "scalar"


def ignores_order(function: exp.Expr) -> bool:
    """Whether an aggregate gives the same value in whatever order its rows arrive."""
    while isinstance(function, exp.Filter | exp.IgnoreNulls | exp.RespectNulls):
        function = function.this
    return isinstance(function, _IGNORES_ORDER)
