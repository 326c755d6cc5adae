"""Lightdash: tables in dbt's `meta` or in its own YAML, and charts and dashboards as code.

The facts are those of `@lightdash/common` 1.167 and of Lightdash's query builder.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from lineage_gate.readers.semantic.bi.lightdash.signs import files_by_form, has_lightdash_meta
from lineage_gate.readers.semantic.layer import Layer, SemanticReader

if TYPE_CHECKING:
    from lineage_gate.readers.semantic.bi.lightdash.project import LightdashProject


class LightdashReader(SemanticReader):
    def __init__(self, layer: Layer) -> None:
        self._layer = layer
        self._project: LightdashProject | None = None

    def read(self) -> None:
        files = files_by_form(self._layer)
        if files or has_lightdash_meta(self._layer):
            # Imported here, so that other projects do not pay for it.
            from lineage_gate.readers.semantic.bi.lightdash.project import LightdashProject

            self._project = LightdashProject(self._layer, files)
            self._project.read_tables()

    def link(self) -> None:
        if self._project:
            self._project.read_content()
