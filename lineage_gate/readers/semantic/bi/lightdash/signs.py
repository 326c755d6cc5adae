"""Telling whether a project uses Lightdash. Other products use `meta` too, so only keys in its own shape count."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping
from typing import Any, Literal

from lineage_gate.readers.semantic.bi.files import bi_files
from lineage_gate.readers.semantic.layer import Layer
from lineage_gate.readers.yaml_values import mapping, mappings

Form = Literal["config", "model", "virtual_view", "chart", "sql_chart", "dashboard"]

DIMENSION_TYPES = ("string", "number", "timestamp", "date", "boolean")
AGGREGATE_TYPES = ("sum", "min", "max", "average", "median", "percentile", "count", "count_distinct")
DISTINCT_TYPES = ("sum_distinct", "average_distinct")
WINDOW_TYPES = ("percent_of_previous", "percent_of_total", "running_total")
METRIC_TYPES = (*AGGREGATE_TYPES, *DISTINCT_TYPES, *WINDOW_TYPES, *DIMENSION_TYPES)
JOIN_TYPES = ("left", "inner", "right", "full")

_FORMS: Mapping[Form, tuple[str, ...]] = {
    "chart": ("metricQuery", "slug|tableName|chartConfig"),
    "sql_chart": ("spaceSlug|contentType", "chartKind|contentType=sql_chart", "sql"),
    "virtual_view": ("contentType=virtual_view",),
    "dashboard": ("tiles", "spaceSlug|contentType=dashboard"),
    "model": (r"type=model(?:/v1\w*)?", "sql_from"),
}
"""The top-level keys that a file of each form has. `|` separates alternatives, and a value follows `=`."""
_HINTS = ("metricQuery", "spaceSlug", "contentType", "sql_from")


def files_by_form(layer: Layer) -> dict[Form, list[str]]:
    found: dict[Form, list[str]] = {}
    for path in bi_files(layer.project, (".yml", ".yaml")):
        if form := _form(path, layer.project.searchable_text(path)):
            found.setdefault(form, []).append(path)
    return found


def _form(path: str, text: str) -> Form | None:
    def has(key: str) -> bool:
        name, _, value = key.partition("=")
        then = rf"""[ \t]*["']?{value}["']?[ \t]*(?:#|\r?$)""" if value else ""
        return re.search(rf"""^["']?{name}["']?[ \t]*:{then}""", text, re.MULTILINE) is not None

    if posixpath.basename(path) == "lightdash.config.yml":
        return "config"
    if not any(hint in text for hint in _HINTS):
        return None
    return next((form for form, keys in _FORMS.items() if all(any(map(has, own.split("|"))) for own in keys)), None)


def has_lightdash_meta(layer: Layer) -> bool:
    """Whether a model or seed in this repository has a key that only Lightdash gives such a value."""
    for resource in layer.dbt.resources if layer.dbt else ():
        if resource.kind in ("model", "seed") and not resource.package.installed:
            metas = (resource.static_config.get("meta"), resource.properties.get("meta"))
            if any(_is_of_table(mapping(meta)) for meta in metas if meta):
                return True
            for column in mappings(resource.properties.get("columns")):
                metas = (column.get("meta"), mapping(column.get("config")).get("meta"))
                if any(_is_of_column(mapping(meta)) for meta in metas if meta):
                    return True
    return False


def _is_of_table(meta: Mapping[str, Any]) -> bool:
    joins = mappings(meta.get("joins"))
    return (
        any("sql" in own for own in _metrics(meta))
        or any({"join", "sql_on"} <= own.keys() and own.get("type", "left") in JOIN_TYPES for own in joins)
        or any(isinstance(meta.get(key), str) for key in ("sql_filter", "sql_where", "sql_from"))
        or any("joins" in mapping(own) for own in mapping(meta.get("explores")).values())
    )


def _is_of_column(meta: Mapping[str, Any]) -> bool:
    dimensions = map(mapping, (meta.get("dimension"), *mapping(meta.get("additional_dimensions")).values()))
    return bool(_metrics(meta)) or any(
        own.get("type") in DIMENSION_TYPES or "time_intervals" in own or "${" in str(own.get("sql"))
        for own in dimensions
    )


def _metrics(meta: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    return [own for own in map(mapping, mapping(meta.get("metrics")).values()) if own.get("type") in METRIC_TYPES]
