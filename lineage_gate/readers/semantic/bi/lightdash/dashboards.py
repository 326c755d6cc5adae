"""Dashboards as code: the charts on their tiles, and the fields that they filter by."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from lineage_gate.model import Place
from lineage_gate.readers.semantic.bi.lightdash.charts import canonical, read_fields
from lineage_gate.readers.semantic.bi.lightdash.expressions import LightdashNames
from lineage_gate.readers.semantic.bi.lightdash.tables import LightdashExplore
from lineage_gate.readers.semantic.drafts import Draft
from lineage_gate.readers.semantic.entry import Entry
from lineage_gate.readers.yaml_values import line_of, mapping, mappings

_FORMS = {"saved_chart": "chart", "sql_chart": "sql_chart"}


class SavedChart(NamedTuple):
    draft: Draft
    explore: LightdashExplore | None


Charts = Mapping[tuple[str, str], Sequence[SavedChart]]
"""By their form and slug. One that lives only in a dashboard is also there by that dashboard's slug and its name."""


def read_dashboard(draft: Draft, entry: Entry, charts: Charts, names: LightdashNames) -> None:
    tiles: list[tuple[str, SavedChart]] = []
    for tile in mappings(entry.get("tiles")):
        properties, form = mapping(tile.get("properties")), _FORMS.get(str(tile.get("type")))
        slug = str(properties.get("chartSlug") or "")
        key = (form or "", slug) if slug else (f"in {entry.get('slug')}", str(properties.get("chartName")))
        if form and slug and key not in charts:
            draft.dangling("chart", slug, line_of(properties, "chartSlug"), "Download it, or remove its tile.")
        tiles += [(str(tile.get("tileSlug") or slug), chart) for chart in charts.get(key, ())]
    draft.reads += [Place(chart.draft.id, None) for _, chart in tiles]
    filters = mapping(entry.get("filters"))
    for rule in (*mappings(filters.get("dimensions")), *mappings(filters.get("metrics"))):
        _read_filter(draft, rule, tiles, names)
    draft.settings = canonical({"filters": filters, "parameters": entry.get("parameters")}, draft.dialect)


def _read_filter(
    draft: Draft, rule: Mapping[str, Any], tiles: Sequence[tuple[str, SavedChart]], names: LightdashNames
) -> None:
    """A filter applies to each tile whose explore has its field, unless `tileTargets` names another field or none."""
    usual, overrides = mapping(rule.get("target")), mapping(rule.get("tileTargets"))
    found, targets = set(), [usual]
    for slug, chart in tiles:
        target = mapping(overrides.get(slug, usual))
        targets.append(target)
        if chart.explore and (use := chart.explore.field_with(str(target.get("fieldId")))):
            read_fields(draft, chart.explore, [use])
            found.add(str(target["fieldId"]))
    for target in targets:
        name = str(target.get("fieldId") or "")
        if name and name not in found and not target.get("isSqlColumn") and names.tables:
            found.add(name)
            if not any(explore.field_with(name) for explore in names.explores.values()):
                draft.dangling("field", name, line_of(target, "fieldId"))
