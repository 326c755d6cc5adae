"""Looker's LookML. A view is a cube, and its fields are the members."""

from __future__ import annotations

from lineage_gate.readers.semantic.bi.files import bi_files
from lineage_gate.readers.semantic.bi.lookml.files import LookmlFiles
from lineage_gate.readers.semantic.bi.lookml.views import LookmlViews
from lineage_gate.readers.semantic.layer import Layer, SemanticReader


class LookmlReader(SemanticReader):
    def __init__(self, layer: Layer) -> None:
        self._layer = layer

    def read(self) -> None:
        layer = self._layer
        files = LookmlFiles(layer, bi_files(layer.project, (".lkml",)))
        LookmlViews(layer, files)
