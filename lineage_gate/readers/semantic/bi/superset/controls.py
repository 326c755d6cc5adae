"""Which keys of a chart's `params` go into its query, by the control panels and `buildQuery` of Superset's plugins."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

METRIC_KEYS = frozenset(
    {"metric", "metrics", "metrics_b", "metric_2", "secondary_metric", "percent_metrics", "x", "y", "size"}
    | {"timeseries_limit_metric", "timeseries_limit_metric_b", "series_limit_metric", "orderby", "tooltip_metrics"}
    | {"sortMetric"}
)
COLUMN_KEYS = frozenset(
    {"groupby", "groupby_b", "groupbyRows", "groupbyColumns", "columns", "column", "series", "entity", "x_axis"}
    | {"all_columns", "all_columns_x", "all_columns_y", "source", "target", "source_category", "target_category"}
    | {"id", "parent", "name", "start_time", "end_time", "y_axis", "tooltip_columns", "tooltip_contents", "dimension"}
    | {"spatial", "start_spatial", "end_spatial", "line_column", "geojson", "js_columns", "geom_column", "mapbox_label"}
    | {"series_columns", "order_by_cols", "point_radius_fixed", "cross_filter_column"}
)
FILTER_KEYS = ("adhoc_filters", "adhoc_filters_b", "filters", "adhoc_custom")
SQL_KEYS = ("where", "having")
TIME_KEYS = ("granularity_sqla", "time_range", "since", "until")
NUMBER_KEYS = tuple(
    f"{key}{query}"
    for key in (
        *("row_limit", "limit", "series_limit", "order_desc", "sort_by_metric", "time_grain_sqla", "time_compare"),
        *("rolling_type", "rolling_periods", "min_periods", "resample_rule", "resample_method", "contributionMode"),
        *("aggregateFunction", "aggregation", "compare_lag", "bins", "normalize", "cumulative", "comparison_type"),
    )
    for query in ("", "_b")
)
"""They decide a chart's numbers, and name no field."""
NO_FIELD = re.compile(
    r"(?i)(?:format|title|label|color|colour|scheme|type|position|layout|orientation|mode|style|unit|margin|symbol)s?"
    r"(?:_?(?:b|secondary))?$|header|subtitle|_bak$|^sort_|_sort|order$|^(?:normalize_across|datasource|stack|rotation"
    r"|column_config|conditional_formatting|label_colors|temporal_columns_lookup|queryFields|annotation_layers"
    r"|url_params|extra_form_data|compare_suffix|select_country|horizon_color_scale|\w+_granularity)$"
)
"""Matches the keys whose text is for display, even if it names a field, and a migration's backups."""

_SERIES = "groupby metrics timeseries_limit_metric series_limit_metric"
_DECK = "js_columns tooltip_contents tooltip_columns cross_filter_column"
_KEYS_BY_TYPES = {
    "echarts_timeseries echarts_timeseries_bar echarts_timeseries_line echarts_timeseries_smooth "
    "echarts_timeseries_step echarts_area": f"x_axis {_SERIES}",
    "echarts_timeseries_scatter": f"x_axis size {_SERIES}",
    "mixed_timeseries": f"x_axis {_SERIES} groupby_b metrics_b timeseries_limit_metric_b adhoc_filters_b",
    "line area bar compare horizon rose partition paired_ttest time_table radar treemap": _SERIES,
    "dist_bar box_plot pivot_table": f"columns {_SERIES}",
    "pivot_table_v2": "groupbyRows groupbyColumns metrics timeseries_limit_metric series_limit_metric",
    "big_number": "x_axis metric",
    "big_number_total time_pivot": "metric",
    "pop_kpi": "metric adhoc_custom",
    "cal_heatmap": "metrics",
    "filter_select": "groupby sortMetric",
    "dual_line": "metric metric_2",
    "bullet": "metric",
    "pie funnel gauge_chart treemap_v2 sankey directed_force": "groupby metric",
    "sunburst": "groupby metric secondary_metric",
    "sunburst_v2": "columns metric secondary_metric",
    "heatmap": "all_columns_x all_columns_y metric",
    "heatmap_v2 waterfall": "x_axis groupby metric",
    "histogram": "all_columns_x groupby",
    "histogram_v2": "column groupby",
    "bubble bubble_v2": "series entity x y size orderby",
    "graph_chart": "source target source_category target_category metric",
    "sankey_v2": "source target metric",
    "tree_chart": "id parent name metric",
    "chord": "groupby columns metric",
    "word_cloud": "series metric",
    "para": "series metrics secondary_metric timeseries_limit_metric",
    "world_map": "entity metric secondary_metric",
    "country_map": "entity metric",
    "gantt_chart": "start_time end_time y_axis series tooltip_columns tooltip_metrics order_by_cols",
    "mapbox": "all_columns_x all_columns_y groupby mapbox_label",
    "deck_grid deck_hex deck_screengrid deck_heatmap deck_contour": f"spatial size {_DECK}",
    "deck_scatter": f"spatial point_radius_fixed dimension {_DECK}",
    "deck_arc": f"start_spatial end_spatial dimension {_DECK}",
    "deck_path": f"line_column metric dimension {_DECK}",
    "deck_polygon": f"line_column metric point_radius_fixed {_DECK}",
    "deck_geojson": f"geojson {_DECK}",
}
_KEYS = {kind: frozenset(keys.split()) for kinds, keys in _KEYS_BY_TYPES.items() for kind in kinds.split()}
_TABLES = ("table", "ag-grid-table", "handlebars")
_OVER_TIME = {
    *("line", "area", "bar", "compare", "horizon", "rose", "paired_ttest", "time_table", "time_pivot", "dual_line"),
    *("cal_heatmap", "big_number", "mixed_timeseries", "echarts_area"),
}


def keys_in_use(viz_type: str, params: Mapping[str, Any]) -> frozenset[str] | None:
    """The keys for metrics and columns that count, as others may be left from an earlier type. None if unknown."""
    if viz_type in _TABLES:
        mode = params.get("query_mode")
        is_raw = mode == "raw" or (mode != "aggregate" and params.get("all_columns"))
        return frozenset(("all_columns order_by_cols" if is_raw else f"{_SERIES} percent_metrics").split())
    if (keys := _KEYS.get(viz_type)) is None:
        return None
    # A file that was written by hand may have the one for the other.
    for key, other in (("metric", "metrics"), ("metrics", "metric"), ("columns", "groupby")):
        keys |= {other} if key in keys and key not in params else set()
    return keys


def has_time_axis(viz_type: str, params: Mapping[str, Any]) -> bool:
    """Whether the chart groups by its time column, which is so only if no `x_axis` takes that one's place."""
    if viz_type in _OVER_TIME or viz_type.startswith("echarts_timeseries"):
        return not (params.get("x_axis") and "x_axis" in _KEYS.get(viz_type, ("x_axis",)))
    return bool(params.get("include_time"))
