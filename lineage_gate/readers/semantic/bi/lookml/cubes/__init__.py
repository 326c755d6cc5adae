"""Filling in the cube of each view: its table, and a member for each field."""

from __future__ import annotations

from lineage_gate.model import digest
from lineage_gate.readers.semantic.bi.lookml.cubes.companions import add_companions
from lineage_gate.readers.semantic.bi.lookml.cubes.fields import FieldReader
from lineage_gate.readers.semantic.bi.lookml.cubes.tables import ViewTables
from lineage_gate.readers.semantic.bi.lookml.files import LookmlFiles
from lineage_gate.readers.semantic.bi.lookml.views import LookmlView, LookmlViews


def define_views(views: LookmlViews, tables: ViewTables, files: LookmlFiles) -> None:
    for view in views.all:
        tables.settle(view)
    for view in views.all:
        reader = FieldReader(view, tables.sql_of(view))
        view.draft.parts |= {name: reader.part(field) for name, field in view.fields.items()}
        _describe(view, views, files)
    drafts = {view.draft.id: view.draft for view in views.all}
    for view in views.all:
        add_companions(view, tables.sql_of(view), drafts)
        if view.draft.opaque_digest:
            formulas = (f"{name} {part.formula}" for name, part in sorted(view.draft.parts.items()))
            view.draft.opaque_digest = digest(view.draft.opaque_digest, *formulas)


def _describe(view: LookmlView, views: LookmlViews, files: LookmlFiles) -> None:
    draft, merged = view.draft, view.merged
    draft.cased = True
    draft.about["type"] = "view"
    parents = (views.find(parent.name, merged.home) for parent in merged.parents)
    draft.extends = next((own.draft.name for own in parents if own and not own.merged.is_abstract), "")
    for item in merged.missing:
        is_cycle = views.find(item.text, item.path) is not None
        code, cause = ("cycle", "extends this view in turn") if is_cycle else ("unknown-relation", "is no view")
        message = f"it extends `{item.text}`, which {cause}. Point this at something else."
        view.report(code, message, item, item.text, broken=is_cycle or not files.lacks_files(merged.home))
    if merged.layers[0].text.startswith("+"):
        message = f"it refines `{view.name}`, which is not defined here, so its table and other fields are not known."
        view.report("unknown-relation", message, view.block, view.name, broken=not files.lacks_files(merged.home))
