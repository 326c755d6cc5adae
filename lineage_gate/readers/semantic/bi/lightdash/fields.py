"""Which fields a table has. Their formulas come later, as they may refer to the fields of other tables."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from lineage_gate.readers.semantic.bi.lightdash.declarations import DeclaredDimension
from lineage_gate.readers.semantic.bi.lightdash.formulas import column_sql
from lineage_gate.readers.semantic.bi.lightdash.keys import DIMENSION_OPTIONS
from lineage_gate.readers.semantic.bi.lightdash.signs import DIMENSION_TYPES
from lineage_gate.readers.semantic.bi.lightdash.tables import LightdashTable, TableField
from lineage_gate.readers.semantic.drafts import Draft, Formula, Part
from lineage_gate.readers.semantic.entry import Entry
from lineage_gate.readers.yaml_values import listed, mapping

_OF_DATES = ("day", "week", "month", "quarter", "year")
_DEFAULT_INTERVALS = {"date": _OF_DATES, "timestamp": ("raw", *_OF_DATES)}
_INTERVALS = {
    *("raw", "millisecond", "second", "minute", "hour", *_OF_DATES),
    *("day_of_week_index", "day_of_month_num", "day_of_year_num", "week_num", "month_num", "quarter_num", "year_num"),
    *("day_of_week_name", "month_name", "quarter_name", "hour_of_day_num", "minute_of_hour_num"),
}
_TIME_TYPE = re.compile(r"date|timestamp", re.IGNORECASE)
NOTHING = Entry({})
"""The entry of a column that is only documented. Its field has its formula from the start."""


def entries_by_name(draft: Draft, holder: Entry, key: str) -> Iterator[tuple[str, Entry]]:
    """The entries of a mapping from names. One of the wrong shape is reported."""
    if key not in holder:
        return
    named = Entry({})
    with draft.checking(written=[key, holder.get(key)]):
        named = holder.child(key)
    for name, value in named.written.items():
        entry = None
        with draft.checking(written=[name, value]):
            entry = named.as_entry(name, {} if value is None else value)
        if entry:
            entry.line = getattr(named.written, "key_lines", {}).get(name, named.line)
            yield name, entry


def declare_fields(table: LightdashTable, columns: Sequence[DeclaredDimension], config: Entry) -> None:
    """Of two fields with one name the later counts, and a dimension wins over a metric."""
    draft = table.draft
    metrics = {name: _metric(table, name, entry) for name, entry in entries_by_name(draft, table.meta, "metrics")}
    of_untyped = _intervals("timestamp", None, config)
    for column in columns:
        if not column.meta:
            # Most columns of a large project are only documented, so these take a short way.
            formula = Formula(column_sql(column.name, draft.dialect))
            part = Part(column.name, "dimension", column.line, formula, listed=not table.is_shown, documented=True)
            may_have = of_untyped if _may_be_time(column.data_type) else {}
            table.fields[column.name] = TableField(table, part, NOTHING, column=column.name, may_have=may_have)
            continue
        meta = Entry(column.meta, column.line)
        entry = Entry(mapping(meta.get("dimension")), column.line)
        entry.line = column.line
        table.fields |= (own := dimension_fields(table, column.name, entry, config, column.data_type))
        for name, entry in entries_by_name(draft, meta, "additional_dimensions"):
            table.fields |= dimension_fields(table, name, entry, config, column.data_type)
        for name, entry in entries_by_name(draft, meta, "metrics"):
            metrics[name] = _metric(table, name, entry, own[column.name])
    for name, metric in metrics.items():
        if name in table.fields:
            message = f"`{name}` is a dimension too, so Lightdash leaves the metric out. Rename one of the two."
            draft.report("duplicate-name", message, metric.part.line, name, broken=False)
        else:
            table.fields[name] = metric


def _may_be_time(data_type: str) -> bool:
    return not data_type or bool(_TIME_TYPE.search(data_type))


def _metric(table: LightdashTable, name: str, entry: Entry, parent: TableField | None = None) -> TableField:
    return TableField(table, Part(name, "measure", entry.line), entry, parent)


def dimension_fields(
    table: LightdashTable, name: str, entry: Entry, config: Entry, data_type: str = ""
) -> dict[str, TableField]:
    """A dimension and its time intervals, by name."""
    kind, chosen = entry.get("type"), entry.get("time_intervals")
    part = Part(str(entry.get("name") or name), "dimension", entry.line, listed=not table.is_shown)
    part.documented = not any(key in entry for key in ("sql", "name", *DIMENSION_OPTIONS))
    dimension = TableField(table, part, entry, column=name)
    fields = {name: dimension}
    # With no type of its own, it has the one that the warehouse gives its column.
    may_be_time = kind in ("date", "timestamp") if kind else _may_be_time(data_type)
    part.type = kind if kind in DIMENSION_TYPES else None
    if not may_be_time or chosen in (False, "OFF"):
        return fields
    intervals = _intervals(str(kind or "timestamp"), chosen, config)
    if not kind and not isinstance(chosen, list):
        dimension.may_have = intervals
        return fields
    for interval, sql in intervals.items():
        own = Part(f"{name}_{interval}", "dimension", entry.line, listed=part.listed)
        own.documented = part.documented and not isinstance(chosen, list)
        fields[own.name] = TableField(table, own, Entry({"sql": sql}, entry.line), dimension, interval)
    return fields


def _intervals(kind: str, chosen: Any, config: Entry) -> dict[str, str]:
    """The intervals by name, each with its SQL if it is a custom granularity. Lightdash skips unknown names."""
    added = listed(mapping(mapping(config.get("defaults")).get("additional_time_intervals")).get(kind))
    names = list(map(str, chosen if isinstance(chosen, list) else [*_DEFAULT_INTERVALS[kind], *added]))
    custom = mapping(config.get("custom_granularities"))
    found = {name: str(mapping(custom[name]).get("sql") or "") for name in names if name in custom}
    return found | {name.lower(): "" for name in names if name.lower() in _INTERVALS}
