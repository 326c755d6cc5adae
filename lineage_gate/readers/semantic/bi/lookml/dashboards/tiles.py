"""The queries of a tile: the fields that each names, and what else decides its numbers."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from lineage_gate.model import reachable
from lineage_gate.readers.semantic.bi.lookml.explores.joins import FIELD_REFERENCE
from lineage_gate.readers.semantic.bi.lookml.filter_expressions import spelled_filter
from lineage_gate.readers.semantic.entry import Malformed
from lineage_gate.readers.yaml_values import listed, mapping, mappings

_SHOWN = ("fields", "dimensions", "measures", "pivots")
_PLAIN = ("limit", "column_limit", "total", "row_total", "subtotals", "fill_fields", "query_timezone", "join_fields")
QUERY_KEYS = (
    *(*_SHOWN, *_PLAIN, "model", "explore", "base_view", "filters", "filter_expression", "sorts", "listen"),
    *("dynamic_fields", "merged_queries"),
)
_KINDS = ("dimension", "measure", "table_calculation")
_OF_CUSTOM_FIELDS = ("based_on", "type", "expression", "filter_expression", "filters", "calculation_type", "args")


@dataclass(slots=True)
class TileQuery:
    model: str
    explore: str
    shown: set[str] = field(default_factory=set)
    """The LookML fields that it selects, itself or through a custom field."""
    filtered: set[str] = field(default_factory=set)
    sorted_by: set[str] = field(default_factory=set)
    settings: dict[str, Any] = field(default_factory=dict)


def queries_of(element: Mapping[str, Any], line: int) -> list[TileQuery]:
    """One query, or those that it merges and last one with no explore for the merge. None for a text or a button."""
    if not (merged := mappings(element.get("merged_queries"))):
        has_query = element.get("explore") or element.get("base_view")
        return [_query(element, mapping(element.get("listen")), line)] if has_query else []
    listens = [*listed(element.get("listen")), *[None] * len(merged)]
    own = (
        _query(each, {**mapping(each.get("listen")), **mapping(listens[at])}, line) for at, each in enumerate(merged)
    )
    return [*own, TileQuery("", "", settings=_query(element, {}, line).settings)]


def _query(written: Mapping[str, Any], listen: Mapping[str, Any], line: int) -> TileQuery:
    query = TileQuery(str(written.get("model") or ""), str(written.get("explore") or written.get("base_view") or ""))
    filters, custom = mapping(written.get("filters")), _custom_fields(written.get("dynamic_fields"), line)
    shown = {str(name) for key in _SHOWN for name in listed(written.get(key))}
    filtered = {*filters, *(str(name) for own in listen.values() for name in listed(own))}
    filtered |= {*FIELD_REFERENCE.findall(str(written.get("filter_expression")))}
    sorts = [" ".join(str(own).split()).removesuffix(" asc") for own in listed(written.get("sorts"))]
    used = {*reachable(shown | filtered, lambda name: _inputs(custom.get(name, {})))}
    query.shown, query.filtered = used - filtered - {*custom} | shown - {*custom}, filtered - {*custom}
    query.sorted_by = {own.partition(" ")[0] for own in sorts} - {*custom}
    settings = {key: written.get(key) for key in _PLAIN} | {
        "explore": query.explore,
        "model": query.model,
        "fields": sorted(shown),
        "pivots": [*map(str, listed(written.get("pivots")))],
        "filters": {name: _filter_text(value) for name, value in sorted(filters.items()) if value not in ("", None)},
        "filter_expression": _one_line(written.get("filter_expression")),
        "listen": {name: listen[name] for name in sorted(listen)},
        "sorts": sorts,
        "limit": _one_line(written.get("limit")),
        "dynamic_fields": {
            name: {key: _one_line(own[key]) for key in _OF_CUSTOM_FIELDS if own.get(key)}
            for name, own in sorted(custom.items())
            if name in used or ("table_calculation" in own and not own.get("is_disabled"))
        },
    }
    query.settings = json.loads(json.dumps({key: value for key, value in settings.items() if value}))
    return query


def _custom_fields(written: Any, line: int) -> dict[str, Mapping[str, Any]]:
    if isinstance(written, str):
        try:
            written = json.loads(written or "[]", strict=False)
        except (ValueError, RecursionError):
            raise Malformed("`dynamic_fields` is not valid JSON. Correct it, or write it as a list", line) from None
    return {str(own[kind]): own for own in mappings(written) for kind in _KINDS if own.get(kind)}


def _inputs(custom: Mapping[str, Any]) -> Iterator[str]:
    """What a custom field reads. A table calculation reads only results, which the query must select anyway."""
    if "table_calculation" not in custom:
        yield from FIELD_REFERENCE.findall(f"{custom.get('expression')} {custom.get('filter_expression')}")
        yield from mapping(custom.get("filters"))
        # The first argument of a group or a bin is its field.
        yield from (
            own for own in (custom.get("based_on"), *listed(custom.get("args"))[:1]) if own and isinstance(own, str)
        )


def _filter_text(value: Any) -> str:
    """YAML reads a bare `Yes` as a boolean, and `5` as a number."""
    return ("yes" if value else "no") if isinstance(value, bool) else spelled_filter(str(value))


def _one_line(value: Any) -> Any:
    return value if value is None or isinstance(value, list | dict) else " ".join(str(value).split())
