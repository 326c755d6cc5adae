"""Charts and dashboards as exposures. One that was exported several times reads whatever any copy does."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from lineage_gate.model import Place
from lineage_gate.readers.semantic.bi.drafts import draft_content
from lineage_gate.readers.semantic.bi.superset.controls import keys_in_use
from lineage_gate.readers.semantic.bi.superset.datasets import SupersetDataset
from lineage_gate.readers.semantic.bi.superset.exports import Export, from_json, text_of
from lineage_gate.readers.semantic.bi.superset.queries import DatasetQuery
from lineage_gate.readers.semantic.drafts import Draft
from lineage_gate.readers.semantic.layer import Layer
from lineage_gate.readers.yaml_values import line_of, listed, mapping, mappings

TOOL = "Superset"
_NUMBERED_FILE = re.compile(r"_(\d+)\.ya?ml$")
_FILTER_QUERY = ("groupby", "adhoc_filters", "granularity_sqla", "time_range", "sortMetric")


@dataclass(slots=True)
class _Chart:
    draft: Draft
    queries: list[DatasetQuery] = field(default_factory=list)


class Content:
    def __init__(self, layer: Layer, datasets: Mapping[str, SupersetDataset], unread: str) -> None:
        """`datasets` are by UUID and by number. `unread` is the text of the files that could not be read."""
        self._layer, self._datasets, self._unread = layer, datasets, unread
        self._charts: dict[str, list[_Chart]] = {}
        """By UUID, by `title TITLE` and by `number NUMBER`."""

    def add_chart(self, copies: Sequence[Export]) -> Draft:
        chart = _Chart(self._draft(copies[0], "slice_name"))
        numbers = (f"number {number}" for copy in copies for number in _NUMBERED_FILE.findall(copy.place))
        for key in {copies[0].uuid, f"title {chart.draft.about['label']}", *numbers}:
            self._charts.setdefault(key, []).append(chart)
        for copy in copies:
            line = copy.line_of("params") if copy is copies[0] else 1
            params = mapping(from_json(copy.values.get("params")))
            uuid = copy.text("dataset_uuid").lower()
            if dataset := self._dataset(uuid, chart.draft, copies[0].line_of("dataset_uuid")):
                viz_type = copy.text("viz_type") or text_of(params.get("viz_type"))
                query = DatasetQuery(dataset, chart.draft, params if copy is copies[0] else dict(params), line)
                query.read(viz_type)
                if not params or keys_in_use(viz_type, params) is None:
                    query.read_context(copy.values.get("query_context"))
                query.check_bundle(copy.bundle)
                chart.queries.append(query)
                _merge(chart.draft, query.settings | {"dataset": [uuid]})
        return chart.draft

    def add_dashboard(self, copies: Sequence[Export]) -> Draft:
        draft = self._draft(copies[0], "dashboard_title")
        for copy in copies:
            tiles = list(self._tiles(_section(copy, "position", "position_json"), draft, copy is copies[0]))
            draft.reads += [Place(chart.draft.id, None) for chart, _ in tiles]
            metadata = _section(copy, "metadata", "json_metadata")
            for key in ("native_filter_configuration", "chart_customization_config"):
                for own in mappings(metadata.get(key)):
                    line = max(line_of(own, "targets"), draft.line) if copy is copies[0] else draft.line
                    self._read_filter(own, [chart for chart, tile in tiles if _is_in_scope(tile, own)], draft, line)
        return draft

    def _draft(self, copy: Export, title_key: str) -> Draft:
        form: Literal["chart", "dashboard"] = "chart" if copy.form == "chart" else "dashboard"
        name, title = f"{form}_{copy.uuid}", copy.text(title_key) or copy.uuid
        return draft_content(self._layer, TOOL, form, name, title, copy.path, copy.line_of(title_key))

    def _dataset(self, uuid: str, owner: Draft, line: int) -> SupersetDataset | None:
        if uuid not in self._datasets:
            self._missing("dataset", uuid, uuid, owner, line)
        return self._datasets.get(uuid)

    def _missing(self, what: str, uuid: str, name: str, owner: Draft, line: int) -> None:
        if not uuid or uuid not in self._unread:
            message = f"its {what} `{name}` is in no export. Export that too, or point this at something else."
            owner.report("unknown-relation", message, line, uuid or name, broken=bool(uuid) or what == "dataset")

    def _tiles(self, position: Mapping[str, Any], draft: Draft, has_lines: bool) -> Iterator[tuple[_Chart, Any]]:
        for tile in mappings([*position.values()]):
            meta = mapping(tile.get("meta"))
            if tile.get("type") == "CHART" or "uuid" in meta:
                uuid, number, title = (text_of(meta.get(key)) for key in ("uuid", "chartId", "sliceName"))
                # A script that deploys the files may match charts in other ways than the import, which takes the UUID.
                keys = (uuid.lower(), number.lower(), f"title {title}", "" if uuid else f"number {number}")
                charts = next(filter(None, map(self._charts.get, keys)), [])
                yield from ((chart, tile) for chart in charts)
                if not charts:
                    line = max(line_of(meta, "uuid"), draft.line) if has_lines else draft.line
                    self._missing("chart", uuid.lower(), title or uuid or number, draft, line)

    def _read_filter(self, own: Mapping[str, Any], charts: Sequence[_Chart], draft: Draft, line: int) -> None:
        """Reads a filter's own query, and the columns by which it filters the charts in its scope."""
        queries = [query for chart in charts for query in chart.queries]
        applied = [(query.dataset, name) for query in queries for name in query.idle_time_columns]
        applied = applied if own.get("filterType") == "filter_time" else []
        described = []
        for target in mappings(own.get("targets")):
            column = target.get("column")
            name = text_of(column.get("name") if isinstance(column, dict) else column)
            if not name:
                continue
            applied += [(query.dataset, name) for query in queries]
            uuid = text_of(target.get("datasetUuid")).lower()
            source = self._dataset(uuid, draft, line) if uuid else self._datasets.get(text_of(target.get("datasetId")))
            if source:
                given = {**mapping(own.get("controlValues")), **own, "groupby": name}
                query = DatasetQuery(source, draft, {key: given.get(key) for key in _FILTER_QUERY}, line)
                query.read("filter_select")
                query.use(*source.values_predicate())
                described += [f"{key}: {', '.join(values)}" for key, values in sorted(query.settings.items())]
        # Superset leaves a filter out of a chart whose dataset does not list its column.
        for dataset, name in applied:
            if name in dataset.columns:
                draft.reads.append(Place(dataset.draft.id, dataset.column(name, is_named=False)))
        default = mapping(mapping(own.get("defaultDataMask")).get("filterState")).get("value")
        described += [f"default: {json.dumps(default, sort_keys=True, ensure_ascii=False)}"] if default else []
        _merge(draft, {"filters": ["; ".join(described)]} if described else {})


def _section(copy: Export, *keys: str) -> Mapping[str, Any]:
    return mapping(from_json(next(filter(None, map(copy.values.get, keys)), None)))


def _is_in_scope(tile: Mapping[str, Any], native_filter: Mapping[str, Any]) -> bool:
    scope = mapping(native_filter.get("scope"))
    roots, parents = listed(scope.get("rootPath")), listed(tile.get("parents"))
    is_below = not (roots and parents) or any(root in parents for root in roots)
    return is_below and mapping(tile.get("meta")).get("chartId") not in listed(scope.get("excluded"))


def _merge(draft: Draft, settings: Mapping[str, list[str]]) -> None:
    for key, values in settings.items():
        known = draft.settings.setdefault(key, values)
        if known != values:
            draft.settings[key] = sorted({*known, *values})
