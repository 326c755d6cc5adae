"""Telling whether a project uses Lightdash. Other products use `meta` too, so only keys in its own shape count."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from lineage_gate.readers.ledger.keys import Keys
from lineage_gate.readers.semantic.bi.files import bi_files
from lineage_gate.readers.semantic.bi.lightdash import keys
from lineage_gate.readers.yaml_values import mapping, mappings
from lineage_gate.workspace import Project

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


def files_by_form(project: Project) -> dict[Form, list[str]]:
    found: dict[Form, list[str]] = {}
    for path in bi_files(project, (".yml", ".yaml")):
        is_config = posixpath.basename(path) == "lightdash.config.yml"
        form: Form | None = "config" if is_config else project.search(path, "Lightdash's form", Form, _form)
        if form:
            found.setdefault(form, []).append(path)
    return found


def _form(text: str) -> Form | None:
    def has(key: str) -> bool:
        name, _, value = key.partition("=")
        then = rf"""[ \t]*["']?{value}["']?[ \t]*(?:#|\r?$)""" if value else ""
        return re.search(rf"""^["']?{name}["']?[ \t]*:{then}""", text, re.MULTILINE) is not None

    if not any(hint in text for hint in _HINTS):
        return None
    return next((form for form, tops in _FORMS.items() if all(any(map(has, own.split("|"))) for own in tops)), None)


def has_lightdash_meta(table: Mapping[str, Any], columns: Iterable[Mapping[str, Any]]) -> bool:
    """Whether a model or seed has a key that only Lightdash gives such a value."""
    # Every project's columns pass here, and most have neither key.
    metas = (meta for own in columns if "meta" in own or "config" in own for meta in _metas(own))
    return any(map(_is_of_table, _metas(table))) or any(map(_is_of_column, metas))


def _metas(entry: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    return [mapping(meta) for meta in (entry.get("meta"), mapping(entry.get("config")).get("meta")) if meta]


def _is_of_table(meta: Mapping[str, Any]) -> bool:
    return (
        any("sql" in own for own in _metrics(meta))
        or any(map(_is_join, _shaped(mappings(meta.get("joins")), keys.JOIN)))
        or any(isinstance(meta.get(key), str) for key in ("sql_filter", "sql_where", "sql_from"))
        or any("joins" in mapping(own) for own in mapping(meta.get("explores")).values())
    )


def _is_join(entry: Mapping[str, Any]) -> bool:
    """Looker's converters have the same keys, with values such as `left_outer` and `many_to_one`."""
    is_spelt_alike = entry.get("type", "left") in JOIN_TYPES and "_" not in str(entry.get("relationship"))
    return is_spelt_alike and {"join", "sql_on"} <= entry.keys()


def _is_of_column(meta: Mapping[str, Any]) -> bool:
    dimensions = (meta.get("dimension"), *mapping(meta.get("additional_dimensions")).values())
    return bool(_metrics(meta)) or any(
        own.get("type") in DIMENSION_TYPES or "time_intervals" in own or "${" in str(own.get("sql"))
        for own in _shaped(dimensions, keys.DIMENSION)
    )


def _metrics(meta: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    typed = [own for own in map(mapping, mapping(meta.get("metrics")).values()) if own.get("type") in METRIC_TYPES]
    return _shaped(typed, keys.METRIC) or [own for own in typed if "${" in str(own.get("sql"))]


def _shaped(entries: Iterable[Any], known: Keys) -> list[Mapping[str, Any]]:
    """The entries that have no key but a name and Lightdash's own. Any other marks somebody's notes."""
    return [own for own in map(mapping, entries) if own.keys() - {"name"} <= known.known.keys()]
