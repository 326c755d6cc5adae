"""Looker's LookML. A view is a cube, and its fields are the members."""

from __future__ import annotations

from functools import partial

from lineage_gate.readers.semantic.bi.files import bi_files
from lineage_gate.readers.semantic.bi.lookml.cubes import define_views
from lineage_gate.readers.semantic.bi.lookml.cubes.aliases import ViewAliases
from lineage_gate.readers.semantic.bi.lookml.cubes.ledger import lookml_parts
from lineage_gate.readers.semantic.bi.lookml.cubes.tables import ViewTables
from lineage_gate.readers.semantic.bi.lookml.dashboards import LookmlDashboards
from lineage_gate.readers.semantic.bi.lookml.explores import LookmlExplores
from lineage_gate.readers.semantic.bi.lookml.files import RETIRED_SUFFIXES, LookmlFiles
from lineage_gate.readers.semantic.bi.lookml.merging import MergedObjects
from lineage_gate.readers.semantic.bi.lookml.views import LookmlViews
from lineage_gate.readers.semantic.layer import Layer, SemanticReader


class LookmlReader(SemanticReader):
    def __init__(self, layer: Layer) -> None:
        self._layer = layer

    def read(self) -> None:
        layer = self._layer
        files = LookmlFiles(layer, bi_files(layer.project, (".lkml", *RETIRED_SUFFIXES)))
        views, merged = LookmlViews(layer, files), MergedObjects(files, "explore")
        explores = LookmlExplores(layer, files, views, merged)
        tables: ViewTables = ViewTables(
            files, ViewAliases(views, merged), lambda view, source: explores.native_query(view, source, tables)
        )
        define_views(views, tables, files, layer.project.cache)
        explores.define(tables)
        LookmlDashboards(layer, files, views, explores).read(bi_files(layer.project, (".dashboard.lookml",)))
        layer.accounts.append(explores.file_parts)
        layer.accounts.append(partial(lookml_parts, files, views.all))
