"""Explores as cubes named `MODEL::EXPLORE`, whose members are their joins and filters."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

from lineage_gate.model import Diagnostic, FilePart, digest
from lineage_gate.readers.protocol import Survey
from lineage_gate.readers.semantic.bi.drafts import draft_table
from lineage_gate.readers.semantic.bi.lookml.cubes.tables import ViewTables
from lineage_gate.readers.semantic.bi.lookml.explores.joins import Explore, ExploreJoin
from lineage_gate.readers.semantic.bi.lookml.explores.members import BASE_KEYS, JOIN_KEYS, ExploreMembers
from lineage_gate.readers.semantic.bi.lookml.explores.native_tables import SOURCE_KEYS, native_query
from lineage_gate.readers.semantic.bi.lookml.explores.queries import DEFAULT_FILTERS, QueryPlanner
from lineage_gate.readers.semantic.bi.lookml.explores.references import ExploreSql
from lineage_gate.readers.semantic.bi.lookml.files import LookmlFiles, model_name, shared_folders
from lineage_gate.readers.semantic.bi.lookml.merging import Merged, MergedObjects
from lineage_gate.readers.semantic.bi.lookml.syntax import Parameter
from lineage_gate.readers.semantic.bi.lookml.views import TOOL, LookmlView, LookmlViews
from lineage_gate.readers.semantic.drafts import Part
from lineage_gate.readers.semantic.entry import Malformed
from lineage_gate.readers.semantic.layer import Layer
from lineage_gate.runtime import codec_for, key_of

_OF_JOINS = {*JOIN_KEYS, "fields", "view_label", "label", "description"}
_OF_EXPLORES = {
    *(*BASE_KEYS, *DEFAULT_FILTERS, "join", "fields", "extends", "extension", "final", "label", "view_label"),
    *("group_label", "description", "hidden", "tags", "persist_for", "persist_with", "aggregate_table", "query"),
}
_ARRAY = re.compile(r"(?<=[( >])\w+\.\w+(?=\s*\))")


class LookmlExplores:
    """Declares the explores. It adds to `views` a copy of each view that an explore gives another table."""

    def __init__(self, layer: Layer, files: LookmlFiles, views: LookmlViews, merged: MergedObjects) -> None:
        self._layer, self._files, self._views = layer, files, views
        self.planner = QueryPlanner(files)
        self._by_name: dict[str, list[Explore]] = defaultdict(list)
        self._homes: dict[str, str] = {}
        self._sources: list[tuple[LookmlView, Parameter]] = []
        for own in merged.all:
            for model in () if own.is_abstract else own.models or [""]:
                self._by_name[own.name].append(self._declared(own, model))
        self._all = [own for same in self._by_name.values() for own in same]

    def define(self, tables: ViewTables) -> None:
        """Gives each explore its members. The views must have their tables by now."""
        known = self._files, self._views, tables
        drafts = [*(own.draft for own in self._all), *(own.draft for own in self._views.all)]
        key = key_of("lookml explores", self._layer.dialect, *self._files.keys.values(), *(own.id for own in drafts))
        cache, codec = self._layer.project.cache, codec_for(list[tuple[dict[str, Part], list[Diagnostic]]])
        if (made := cache.find(key, codec)) is None:
            for explore in self._all:
                ExploreMembers(explore, partial(ExploreSql, explore, draft=explore.draft, known=known)).add_all()
            made = cache.keep(key, codec, [(own.draft.parts, [*own.draft.problems]) for own in self._all])
        for place, (explore, (parts, problems)) in enumerate(zip(self._all, made, strict=True)):
            explore.draft.parts, explore.draft.problems, explore.draft.parts_key = parts, [*problems], f"{key} {place}"

    def find(self, name: str, models: Sequence[Collection[str]], fields: Collection[str], path: str) -> Explore | None:
        """The explore of this name in the likeliest model.

        That is one in the first of these groups of model files, else the one with most of the fields, else the nearest.
        """

        def fit(own: Explore) -> list[int]:
            found = sum(own.field_named(each) is not None for each in fields)
            return [*(own.home in group for group in models), found, shared_folders(own.home, path)]

        same = self._by_name.get(name, [])
        return max(same, key=fit) if same[1:] else next(iter(same), None)

    def native_query(self, view: LookmlView, source: Parameter, tables: ViewTables) -> str:
        """The query of a view's `explore_source`."""
        self._sources.append((view, source))
        fields = [own.value("field", own.text) for own in source.all("column")]
        explore = self.find(source.text, [view.merged.models], fields, source.path)
        if explore is None or explore.base.view is None:
            if not (explore or self._files.may_be_unseen(source.text, view.merged.home)):
                message = f"there is no explore `{source.text}`. Restore it, or point this at something else."
                view.report("unknown-relation", message, source, source.text)
            raise Malformed(f"the explore `{source.text}` or its view is not here", source.line)
        sql = ExploreSql(explore, explore.base, view.draft, (self._files, self._views, tables))
        return native_query(source, explore, sql, self.planner)

    def file_parts(self, _survey: Survey) -> Iterator[FilePart]:
        """The parameters that are neither compared nor known to be harmless."""
        holders = [(view.draft, "", source, SOURCE_KEYS) for view, source in self._sources]
        for explore in self._all:
            for join in explore.joins.values():
                holders.append(
                    (explore.draft, join.member, join.block, _OF_EXPLORES if join is explore.base else _OF_JOINS)
                )
        why = "what it does to a query is not worked out"
        for draft, member, block, known in holders:
            for own in (own for own in block.inner if own.key not in known):
                subject = f"{draft.name}.{member or block.key}.{own.key}"
                yield FilePart(
                    own.path, "unchecked", why, subject, digest(own.spelled()), own.line, (draft.id,), member
                )

    def _declared(self, merged: Merged, model_path: str) -> Explore:
        block, home = merged.block, model_path or merged.home
        model = model_name(model_path)
        name = f"{model or 'explore'}::{merged.name}"
        if self._homes.setdefault(name, home) != home:
            name = f"{home.partition('.model.')[0].lstrip('./').replace('/', '.')}::{merged.name}"
        draft = draft_table(self._layer, TOOL, name, block.path, block.line)
        draft.about["type"] = "explore"
        explore = Explore(merged, model, home, draft, self._files)
        for own in (block, *block.all("join")):
            alias = own.value("view_name", own.text)
            view_name = own.value("from", alias)
            view = self._views.find(view_name, home)
            view = None if view is None or view.merged.is_abstract else view
            if view and explore.is_sure_of(view.name) and not self._files.may_include(model_path, view.block.path):
                message = f"`{view.name}` is in a file that the model does not include. Include {view.block.path}."
                draft.problems.append(
                    Diagnostic("unknown-relation", draft.id, message, own.path, own.line, alias, True)
                )
            if view and (table := own.get("sql_table_name")) and table.text != view.block.value("sql_table_name"):
                view = self._on_table(view, _with_fields(table, explore), f"{name}.{alias}")
            explore.joins.setdefault(alias.lower(), ExploreJoin(alias, own, view_name, view))
        return explore

    def _on_table(self, view: LookmlView, table: Parameter, name: str) -> LookmlView:
        kept = (own for own in view.block.inner if own.key not in ("sql_table_name", "derived_table"))
        merged = replace(view.merged, block=replace(view.block, inner=(*kept, table)), parents=[view.merged])
        copy = replace(
            view, merged=merged, draft=draft_table(self._layer, TOOL, name, view.draft.path, view.draft.line)
        )
        self._views.all.append(copy)
        return copy


def _with_fields(table: Parameter, explore: Explore) -> Parameter:
    """`UNNEST(orders.lines)` as `UNNEST(${orders.lines})`, where the explore has that field or may have it."""

    def as_field(found: re.Match[str]) -> str:
        is_field = explore.field_named(found[0]) or (explore.join_of(found[0]) and not explore.surely_lacks(found[0]))
        return f"${{{found[0]}}}" if is_field else found[0]

    return replace(table, text=_ARRAY.sub(as_field, table.text))
