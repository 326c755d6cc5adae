"""Lightdash: tables in dbt's `meta` or in its own YAML, and charts and dashboards as code.

The facts are those of `@lightdash/common` 1.167 and of Lightdash's query builder.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from lineage_gate.readers.semantic.bi.lightdash.signs import files_by_form, has_lightdash_meta
from lineage_gate.readers.semantic.layer import Layer, SemanticReader
from lineage_gate.readers.yaml_values import mappings

if TYPE_CHECKING:
    from lineage_gate.readers.semantic.bi.lightdash.project import LightdashProject

# `has_lightdash_meta` is false without one of these.
_META_KEYS = ("metrics", "joins", "dimension", "additional_dimensions", "sql_filter", "sql_where", "sql_from")


class LightdashReader(SemanticReader):
    def __init__(self, layer: Layer) -> None:
        self._layer = layer
        self._project: LightdashProject | None = None

    def read(self) -> None:
        files = files_by_form(self._layer.project)
        if files or self._is_in_meta():
            # Imported here, so that other projects do not pay for it.
            from lineage_gate.readers.semantic.bi.lightdash.project import LightdashProject

            self._project = LightdashProject(self._layer, files)
            self._project.read_tables()

    def _is_in_meta(self) -> bool:
        dbt = self._layer.dbt
        return dbt is not None and any(
            has_lightdash_meta({**own.properties, "config": own.static_config}, mappings(own.properties.get("columns")))
            for own in dbt.resources
            if own.kind in ("model", "seed") and not own.package.installed and dbt.may_have_keys(own, _META_KEYS)
        )

    def link(self) -> None:
        if self._project:
            self._project.read_content()
