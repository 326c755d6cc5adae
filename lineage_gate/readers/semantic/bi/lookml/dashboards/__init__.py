"""LookML dashboards. Each is an exposure, and so is each tile that runs a query, named `DASHBOARD.TILE`."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache, partial
from typing import Any

from lineage_gate.model import FilePart, Place, digest
from lineage_gate.readers.ledger.keys import Keys, document_parts
from lineage_gate.readers.protocol import Survey
from lineage_gate.readers.semantic.bi.drafts import draft_content
from lineage_gate.readers.semantic.bi.lookml.dashboards.documents import (
    DashboardItem,
    LookmlDashboard,
    numbered,
    read_dashboards,
)
from lineage_gate.readers.semantic.bi.lookml.dashboards.tiles import QUERY_KEYS, TileQuery, queries_of
from lineage_gate.readers.semantic.bi.lookml.explores import LookmlExplores
from lineage_gate.readers.semantic.bi.lookml.explores.joins import Explore, JoinedField
from lineage_gate.readers.semantic.bi.lookml.files import LookmlFiles, model_name
from lineage_gate.readers.semantic.bi.lookml.views import KEY_MEMBER, TOOL, LookmlViews
from lineage_gate.readers.semantic.drafts import Draft
from lineage_gate.readers.semantic.entry import Malformed
from lineage_gate.readers.semantic.layer import Layer
from lineage_gate.readers.yaml_values import listed

_OF_FILTERS = ("type", "model", "explore", "field", "default_value")
_LOOKERS_OWN_MODELS = ("system__activity", "i__looker")


def _presentation(_key: str, _value: Any) -> Any:
    """Each visualisation has keys of its own, so no list of them could be whole. None reaches the query."""
    return "harmless"


_KEYS = Keys(
    "dashboard extends extension query_timezone",
    inner={
        "elements": Keys(" ".join(("name", *QUERY_KEYS)), others=_presentation),
        "filters": Keys(" ".join(("name", *_OF_FILTERS)), others=_presentation),
    },
    others=_presentation,
)


class LookmlDashboards:
    def __init__(self, layer: Layer, files: LookmlFiles, views: LookmlViews, explores: LookmlExplores) -> None:
        self._layer, self._files, self._views, self._explores = layer, files, views, explores
        self._models_of = cache(self._including)

    def read(self, paths: Sequence[str]) -> None:
        dashboards, read = read_dashboards(self._layer, paths)
        self._layer.accounts.append(partial(_file_parts, read))
        shown = [own for own in dashboards if own.written.get("extension") != "required"]
        for name, own in zip(numbered(own.name for own in shown), shown, strict=True):
            draft = self._dashboard(name, own)
            for parent in own.missing:
                is_certain = len(read) == len(paths) and self._is_sure_of(parent, "")
                _report(draft, "dashboard", parent, own.written.line_of("extends"), is_certain=is_certain)

    def _dashboard(self, name: str, own: LookmlDashboard) -> Draft:
        title = self._files.filled(str(own.values.get("title") or own.name), own.path)
        draft = draft_content(self._layer, TOOL, "dashboard", name, title, own.path, own.written.line)
        tiles = (self._tile(f"{draft.name}.{key}", item) for key, item in own.elements.items())
        draft.reads += [Place(tile.id, None) for tile in tiles if tile]
        draft.settings |= {"query_timezone": str(zone)} if (zone := own.values.get("query_timezone")) else {}
        for key, item in sorted(own.filters.items()):
            values = {each: str(item.values[each]) for each in _OF_FILTERS if item.values.get(each) not in ("", None)}
            draft.settings[f"filter {key}"] = values
            if "field" in values and "explore" in values and values.get("type", "field_filter") == "field_filter":
                line = item.line if item.path == own.path else draft.line
                explore = self._explore(
                    TileQuery(values.get("model", ""), values["explore"], {values["field"]}), draft, line
                )
                self._read_fields([values["field"]], explore, draft, line)
        return draft

    def _tile(self, name: str, item: DashboardItem) -> Draft | None:
        values, fault = item.values, None
        try:
            queries = queries_of(values, item.line)
        except Malformed as error:
            queries, fault = queries_of({**values, "dynamic_fields": None, "merged_queries": None}, item.line), error
        if not (queries or fault):
            return None
        title = self._files.filled(str(values.get("title") or values.get("name") or "Untitled"), item.path)
        draft = draft_content(self._layer, TOOL, "chart", name, title, item.path, item.line)
        if fault:
            draft.report("invalid-definition", f"{fault.cause}.", fault.line, digest(str(values.get("dynamic_fields"))))
        for number, query in enumerate(queries, 1):
            prefix = f"query {number} " if queries[1:] and query.explore else ""
            draft.settings |= {prefix + key: value for key, value in query.settings.items()}
            if query.explore:
                self._read_query(query, draft)
        return draft

    def _read_query(self, query: TileQuery, draft: Draft) -> None:
        explore = self._explore(query, draft, draft.line)
        shown, filtered = (
            self._read_fields(sorted(own), explore, draft, draft.line) for own in (query.shown, query.filtered)
        )
        # Looker keeps the sort on a field that was taken out of the query.
        ordered = self._read_fields(sorted(query.sorted_by), explore, draft, 0)
        if explore:
            needs = self._explores.planner.needs(explore, [*shown, *filtered, *ordered], filtered)
            draft.reads += [Place(explore.draft.id, member) for member in needs.members]
            draft.reads += [Place(own.place.node, KEY_MEMBER) for own in needs.keys]
            draft.reads += [Place(own.place.node, name) for own in shown for name in own.field.companions()]

    def _explore(self, query: TileQuery, draft: Draft, line: int) -> Explore | None:
        """The explore in the named model. If that model is not here, as after a rename, the nearest of its name."""
        model, name = (self._files.filled(own, draft.path) for own in (query.model, query.explore))
        if model in _LOOKERS_OWN_MODELS:
            return None
        named = [path for path in self._files.models if model_name(path) == model]
        found = self._explores.find(
            name, [named, self._models_of(draft.path)], query.shown | query.filtered, draft.path
        )
        if found is None or (named and found.model != model):
            _report(draft, "explore", name, line, is_certain=self._is_sure_of(name, model))
        return found

    def _read_fields(self, names: Sequence[str], explore: Explore | None, draft: Draft, line: int) -> list[JoinedField]:
        """Makes the draft read the fields. Those that are missing are reported at `line`, unless that is 0."""
        fields = []
        for name in names:
            if explore and (found := explore.field_named(name)):
                fields.append(found)
                draft.reads.append(found.place)
                if line and not explore.offers(found):
                    _report_withheld(draft, explore, name, line)
                continue
            # The explore or its join may be in an imported project, and the view here.
            alias, _, own = name.partition(".")
            is_certain = explore is not None and explore.surely_lacks(name)
            view = None if is_certain else self._views.find(alias, explore.home if explore else draft.path)
            if view and not view.merged.is_abstract and (field := view.field_named(own)):
                draft.reads.append(Place(view.draft.id, field.name))
            elif explore and line:
                _report(draft, "field", name, line, is_certain=is_certain)
        return fields

    def _including(self, path: str) -> list[str]:
        """The models that include a dashboard file, going by its name. A tile that names no model uses theirs."""
        name = posixpath.basename(path)
        return [
            model
            for model in self._files.models
            for own in self._files.documents[model].all("include")
            if "dashboard" in own.text
            and fnmatchcase(name, posixpath.basename(own.text).removesuffix(".lookml") + ".lookml")
        ]

    def _is_sure_of(self, name: str, model: str) -> bool:
        """Whether all has been read that the model, or with none named any model, could say of the name."""
        paths = [own for own in self._files.models if model in ("", model_name(own))]
        return bool(paths) and not any(self._files.may_be_unseen(name, path) for path in paths)


def _report(draft: Draft, what: str, name: str, line: int, *, is_certain: bool) -> None:
    code = "unknown-column" if what == "field" else "unknown-relation"
    remedy = "Restore it, or point this at something else." if is_certain else "It may be in an unread file."
    draft.report(code, f"there is no {what} `{name}`. {remedy}", line, name, broken=is_certain)


def _report_withheld(draft: Draft, explore: Explore, name: str, line: int) -> None:
    # An explore's `fields` must name each field's view. What Looker makes of a bare name there is not documented.
    is_certain = explore.is_sure_of(name) and all(
        "." in own or "*" in own for own in explore.base.block.listed("fields")
    )
    message = f"`fields` leaves `{name}` out of its explore. Add it there, or use another field."
    draft.report("unknown-column", message, line, name, broken=is_certain)


def _file_parts(paths: Sequence[str], survey: Survey) -> Iterator[FilePart]:
    for path in paths:
        yield FilePart(path, "compared")
        for own in listed(survey.project.read_yaml(path)) if survey.is_whole else ():
            yield from (part for _, part in document_parts(survey, path, own, _KEYS, (str(own["dashboard"]),)))
