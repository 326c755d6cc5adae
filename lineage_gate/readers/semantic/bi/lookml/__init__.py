"""Looker's LookML. A view is a cube, and its fields are the members."""

from __future__ import annotations

from lineage_gate.readers.semantic.bi.files import bi_files
from lineage_gate.readers.semantic.bi.lookml.syntax import RETIRED_SUFFIXES
from lineage_gate.readers.semantic.layer import Layer, SemanticReader


class LookmlReader(SemanticReader):
    def __init__(self, layer: Layer) -> None:
        self._layer = layer

    def read(self) -> None:
        paths = bi_files(self._layer.project, (".lkml", *RETIRED_SUFFIXES))
        dashboards = bi_files(self._layer.project, (".dashboard.lookml",))
        if paths or dashboards:
            # Imported here, so that a project without LookML does not pay for it.
            from lineage_gate.readers.semantic.bi.lookml.reading import read_lookml

            read_lookml(self._layer, paths, dashboards)
