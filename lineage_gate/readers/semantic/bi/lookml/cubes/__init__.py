"""Filling in the cube of each view: its table, and a member for each field."""

from __future__ import annotations

from typing import NamedTuple

from lineage_gate.model import Diagnostic, digest, reachable
from lineage_gate.readers.semantic.bi.lookml.cubes.fields import FieldReader
from lineage_gate.readers.semantic.bi.lookml.cubes.tables import ViewTables
from lineage_gate.readers.semantic.bi.lookml.files import LookmlFiles
from lineage_gate.readers.semantic.bi.lookml.views import LookmlView, LookmlViews
from lineage_gate.readers.semantic.drafts import Part
from lineage_gate.runtime import Cache, codec_for, key_of
from lineage_gate.sql import text_digest


class _ViewParts(NamedTuple):
    parts: dict[str, Part]
    problems: list[Diagnostic]


def define_views(views: LookmlViews, tables: ViewTables, files: LookmlFiles, cache: Cache) -> None:
    """Most views' members depend on their own files alone. The cache holds those one by one, the rest together."""
    for view in views.all:
        tables.settle(view)
        _describe(view, views, files)
    keys, one = {view: _key(view, files) for view in views.all}, codec_for(_ViewParts)
    shared_key, many = key_of("lookml views", *files.keys.values(), *keys.values()), codec_for(dict[str, _ViewParts])
    shared: dict[str, _ViewParts] = cache.find(shared_key, many) or {}
    outward = {}
    for view, key in keys.items():
        draft, earlier = view.draft, len(view.draft.problems)
        if (made := shared.get(key) or cache.find(key, one)) is None:
            made = _ViewParts(FieldReader(view, sql := tables.sql_of(view)).parts(), draft.problems[earlier:])
            if sql.looks_outside:
                outward[key] = made
            else:
                cache.keep(key, one, made)
        draft.parts, draft.problems[earlier:] = dict(made.parts), made.problems
        draft.parts_key = shared_key if key in shared or key in outward else key
    if outward:
        cache.keep(shared_key, many, shared | outward)
    for draft in (view.draft for view in views.all if view.draft.opaque_digest):
        formulas = (_spelled(part, draft.dialect) for _, part in sorted(draft.parts.items()))
        draft.opaque_digest = digest(draft.opaque_digest, *formulas)


def _key(view: LookmlView, files: LookmlFiles) -> str:
    """A cache key to the blocks that a view is merged from."""
    family = list(reachable([view.merged], lambda own: own.parents))
    blocks = [[f"{files.keys[block.path]}:{block.line}" for block in own.layers] for own in family]
    parents = [[family.index(parent) for parent in own.parents] for own in family]
    shape = repr((blocks, parents, [own.name for own in family], view.merged.is_partial))
    return key_of("lookml view", view.draft.id, view.draft.dialect, files.manifests_key, shape)


def _spelled(part: Part, dialect: str) -> str:
    texts = (text_digest(text, dialect) for text in part.formula.texts())
    return " ".join([part.name, str(part.type), *texts, str(sorted(part.formula.options.items()))])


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
        view.report(code, message, item, item.text, broken=is_cycle or not files.may_be_unseen(item.text, merged.home))
    if merged.layers[0].text.startswith("+"):
        message = f"it refines `{view.name}`, which is not defined here, so its table and other fields are not known."
        is_certain = not files.may_be_unseen(view.name, merged.home)
        view.report("unknown-relation", message, view.block, view.name, broken=is_certain)
