"""Reading all of a project's LookML into the layer."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from lineage_gate.readers.semantic.bi.lookml.cubes import define_views
from lineage_gate.readers.semantic.bi.lookml.cubes.aliases import ViewAliases
from lineage_gate.readers.semantic.bi.lookml.cubes.ledger import lookml_parts
from lineage_gate.readers.semantic.bi.lookml.cubes.tables import ViewTables
from lineage_gate.readers.semantic.bi.lookml.dashboards import LookmlDashboards
from lineage_gate.readers.semantic.bi.lookml.explores import LookmlExplores
from lineage_gate.readers.semantic.bi.lookml.files import LookmlFiles
from lineage_gate.readers.semantic.bi.lookml.merging import MergedObjects
from lineage_gate.readers.semantic.bi.lookml.views import LookmlViews
from lineage_gate.readers.semantic.layer import Layer


def read_lookml(layer: Layer, paths: Sequence[str], dashboards: Sequence[str]) -> None:
    files = LookmlFiles(layer, paths)
    views, merged = LookmlViews(layer, files), MergedObjects(files, "explore")
    explores = LookmlExplores(layer, files, views, merged)
    tables: ViewTables = ViewTables(
        files, ViewAliases(views, merged), lambda view, source: explores.native_query(view, source, tables)
    )
    define_views(views, tables, files, layer.project.cache)
    explores.define(tables)
    LookmlDashboards(layer, files, views, explores).read(dashboards)
    layer.accounts.append(explores.file_parts)
    layer.accounts.append(partial(lookml_parts, files, views.all))
