"""Charts as code: the members that a chart's query reads, and the settings that decide its numbers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lineage_gate.model import Place
from lineage_gate.readers.semantic.bi.lightdash.expressions import FieldTranslator, LightdashNames, query_sql
from lineage_gate.readers.semantic.bi.lightdash.formulas import column_sql
from lineage_gate.readers.semantic.bi.lightdash.tables import FieldUse, LightdashExplore, LightdashTable, field_id
from lineage_gate.readers.semantic.drafts import VALUE, Draft, Formula, Part
from lineage_gate.readers.semantic.entry import Entry
from lineage_gate.readers.semantic.layer import Layer
from lineage_gate.readers.yaml_values import line_of, listed, mapping, mappings
from lineage_gate.sql import tidy
from lineage_gate.sql.semantic.references import BASE_OF, OWN_TABLE, Reference, references_in, rewrite_names

_REFERENCE = re.compile(r"\$\{(?!(?:lightdash|ld)\.)([\w.-]+)\}")
_OWN_NAME = "own_table__"
_DISPLAY = {
    *("id", "uuid", "label", "displayName", "description", "format", "formatOptions", "compact", "round", "separator"),
    *("hidden", "index", "metadata", "metricOverrides", "dimensionOverrides"),
    *("lockedTabUuids", "requiredGroupId", "singleValue", "fallbackType", "required"),
}
_UNORDERED = ("dimensions", "metrics", "and", "or", "additionalMetrics", "customDimensions", "tableCalculations")


def canonical(value: Any, dialect: str, key: str = "") -> Any:
    """A query or filter as JSON, without its ids, labels, formats and empty parts."""
    if isinstance(value, dict):
        items = ((own, canonical(value[own], dialect, own)) for own in sorted(value) if own not in _DISPLAY)
        return {own: item for own, item in items if item not in (None, {}, [])}
    if isinstance(value, list):
        kept = [own for own in (canonical(item, dialect) for item in value) if own != {}]
        return sorted(kept, key=str) if key in _UNORDERED else kept
    if key == "sql":
        return tidy(str(value), dialect).text
    return value if value is None or isinstance(value, bool | int | float) else str(value)


def read_sql_chart(draft: Draft, entry: Entry) -> None:
    """The chart's own query is analysed like a model's, so it reads exactly the columns that its SQL does."""
    with draft.checking(written=entry.get("sql")):
        line = entry.line_of("sql") + ("\n" in str(entry.get("sql")))
        draft.base, draft.base_line = query_sql(entry.text("sql"), draft.dialect, line).rstrip("; \n"), line
    draft.settings = canonical(entry.picked(["limit"]), draft.dialect)


def read_fields(draft: Draft, explore: LightdashExplore, uses: Sequence[FieldUse]) -> None:
    """Has a chart or dashboard read these fields, and the joins that bring them."""
    references = (references_in(own.reference)[0] for _, own in uses if own)
    draft.reads += [Place(*reference) for reference in references]
    draft.reads += [Place(explore.table.draft.id, join.part.name) for join in explore.joins_for(uses)]


def read_chart(draft: Draft, entry: Entry, names: LightdashNames, layer: Layer) -> LightdashExplore | None:
    """Returns the explore that the chart queries."""
    query = mapping(entry.get("metric_query"))
    draft.settings = canonical({**query, "parameters": entry.get("parameters")}, draft.dialect)
    name, line = str(query.get("exploreName") or entry.get("table_name")), line_of(query, "exploreName")
    if (explore := names.explores.get(name)) is None:
        # A repository may hold only the charts, and their tables be elsewhere.
        message = f"there is no explore `{name}`. Restore it, or point this at something else."
        draft.report("unknown-relation", message, line, name, broken=bool(names.tables))
        return None
    _ChartQuery(draft, query, explore, names, layer).read()
    return explore


class _ChartQuery:
    """A field that the chart defines for itself counts only if the chart uses it."""

    def __init__(
        self, draft: Draft, query: Mapping[str, Any], explore: LightdashExplore, names: LightdashNames, layer: Layer
    ) -> None:
        self._draft, self._query, self._explore, self._names, self._layer = draft, query, explore, names, layer
        self._uses: list[FieldUse] = []
        metrics = mappings(query.get("additionalMetrics"))
        self._own = {field_id(str(own.get("table")), str(own.get("name"))): own for own in metrics}
        self._own |= {str(own.get("id")): own for own in mappings(query.get("customDimensions"))}
        self._calculations = {str(own.get("name")): own for own in mappings(query.get("tableCalculations"))}

    def read(self) -> None:
        query, seen = self._query, set(self._calculations)
        keys = ("dimensions", "metrics", "pivotDimensions")
        pending = [(str(own), line_of(query, key)) for key in keys for own in listed(query.get(key))]
        pending += _ids_in([query.get("filters"), query.get("sorts"), *self._calculations.values()])
        for own in self._calculations.values():
            paths = _REFERENCE.findall(str(own.get("sql") or ""))
            pending += [(path.replace(".", "_", 1).replace(".", "__"), line_of(own, "sql")) for path in paths]
        while pending:
            name, line = pending.pop()
            if name not in seen:
                seen.add(name)
                pending += self._read_field(name, line)
        read_fields(self._draft, self._explore, self._uses)
        self._draft.reads.append(Place(self._explore.table.draft.id, self._explore.part.name))

    def _read_field(self, name: str, line: int) -> list[tuple[str, int]]:
        """Returns the further ids that the field uses."""
        if use := self._explore.field_with(name):
            self._uses.append(use)
        elif own := self._own.get(name):
            self._read_own(Entry(own, line))
            return list(_ids_in(own))
        elif metric := self._dbt_metric(name):
            self._draft.reads.append(Place(metric.id, VALUE))
        else:
            self._draft.dangling("field", name, line)
        return []

    def _dbt_metric(self, name: str) -> Draft | None:
        """Lightdash also offers dbt's own metrics, each on the table of its model."""
        prefixes = (f"{alias}_" for alias in (self._explore.table.name, *self._explore.joins))
        nodes = (self._layer.nodes.get(f"metric.{name.removeprefix(own)}") for own in prefixes if name.startswith(own))
        return next(filter(None, nodes), None)

    def _read_own(self, entry: Entry) -> None:
        """Reads an additional metric or a custom dimension."""
        explore, alias = self._explore, str(entry.get("table") or self._explore.table.name)
        if (table := explore.tables.get(alias)) is None:
            self._draft.dangling("table", alias, entry.line)
            return
        sql = FieldTranslator(self._names, self._draft, table, explore, "" if table is explore.table else alias)
        with self._draft.checking(written=entry.values):
            if entry.get("sql"):
                self._read_columns(sql.expression(entry, "sql"), table)
            targets = (mapping(own.get("target")) for own in mappings(entry.get("filters")))
            for path in (*(own.get("fieldRef") for own in targets), *entry.items("distinct_keys")):
                if path:
                    sql.field(str(path).strip("${}"), entry.line, any_case=True)
        self._uses += [(alias, None), *sql.uses]

    def _read_columns(self, text: str, table: LightdashTable) -> None:
        """Reads the columns that the chart's own SQL names without going through a field."""
        cubes = {BASE_OF + own.draft.name: own for own in self._names.tables.values()}
        columns = [(cubes[owner], name) for owner, name in references_in(text) if owner in cubes]

        def note(names: Sequence[str]) -> None:
            is_own = names[0] == _OWN_NAME
            columns.append((self._explore.table if is_own else table, names[is_own]))

        rewrite_names(text.replace(f"{Reference(OWN_TABLE)}.", f"{_OWN_NAME}."), self._draft.dialect, note)
        for owner, name in columns:
            formula = Formula(column_sql(name, self._draft.dialect))
            part = Part(f"column:{name}", "dimension", owner.draft.line, formula, listed=True)
            owner.draft.parts.setdefault(part.name, part)
            self._draft.reads.append(Place(owner.draft.id, part.name))


def _ids_in(value: Any) -> Iterator[tuple[str, int]]:
    """The field ids at any depth of filters, sorts, bins and templates, with their lines."""
    for item in listed(value):
        for key, own in mapping(item).items():
            if key in ("fieldId", "dimensionId", "timeDimensionId", "baseMetricId", "partitionBy"):
                yield from ((name, line_of(item, key)) for name in listed(own) if isinstance(name, str))
            elif isinstance(own, dict | list):
                yield from _ids_in(own)
