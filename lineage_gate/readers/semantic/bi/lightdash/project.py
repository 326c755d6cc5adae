"""A project that uses Lightdash, read in the order in which its parts refer to each other."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from lineage_gate.model import FilePart, InputError
from lineage_gate.readers.semantic.bi.drafts import draft_content, draft_table
from lineage_gate.readers.semantic.bi.files import reading_file
from lineage_gate.readers.semantic.bi.lightdash import keys
from lineage_gate.readers.semantic.bi.lightdash.charts import read_chart, read_sql_chart
from lineage_gate.readers.semantic.bi.lightdash.dashboards import SavedChart, read_dashboard
from lineage_gate.readers.semantic.bi.lightdash.declarations import DeclaredTable, dbt_tables, virtual_view, yaml_table
from lineage_gate.readers.semantic.bi.lightdash.explores import declare_explores, define_explore
from lineage_gate.readers.semantic.bi.lightdash.expressions import FieldTranslator, LightdashNames, query_sql
from lineage_gate.readers.semantic.bi.lightdash.fields import NOTHING, declare_fields
from lineage_gate.readers.semantic.bi.lightdash.formulas import as_text, field_formula
from lineage_gate.readers.semantic.bi.lightdash.ledger import config_parts, table_parts
from lineage_gate.readers.semantic.bi.lightdash.rendering import rendered
from lineage_gate.readers.semantic.bi.lightdash.signs import Form
from lineage_gate.readers.semantic.bi.lightdash.tables import (
    LightdashExplore,
    LightdashTable,
    TableField,
    with_all_used,
)
from lineage_gate.readers.semantic.drafts import Draft
from lineage_gate.readers.semantic.entry import Entry
from lineage_gate.readers.semantic.layer import Layer
from lineage_gate.readers.yaml_values import mapping, mappings, owner_of
from lineage_gate.runtime import key_of
from lineage_gate.workspace import YamlMap

TOOL = "Lightdash"
_NAMED_BY: Mapping[Form, str] = {"model": "name", "virtual_view": "slug"}


class LightdashProject:
    def __init__(self, layer: Layer, files: Mapping[Form, Sequence[str]]) -> None:
        self._layer = layer
        self._documents: dict[Form, dict[str, YamlMap]] = defaultdict(dict)
        for form, paths in files.items():
            for path in paths:
                with reading_file(layer, path):
                    self._documents[form][path] = self._document(path, form)
        readable = [FilePart(path, "compared") for own in self._documents.values() for path in own]
        layer.accounts.append(lambda _: readable)
        # The one nearest to the project's folder counts.
        configs = self._documents["config"]
        self._config_path = min(configs, key=lambda path: (path.count("/"), path), default="")
        self._names = LightdashNames(Entry.of(configs.get(self._config_path)))

    def _document(self, path: str, form: Form) -> YamlMap:
        document = self._layer.project.read_yaml(path) or YamlMap()
        if not isinstance(document, YamlMap):
            raise InputError("must hold keys and values", path=path, line=1, remedy="Compare it with a download.")
        if (key := _NAMED_BY.get(form)) and not document.get(key):
            raise InputError(f"has no `{key}`", path=path, line=document.line, remedy="Add one.")
        return document

    def read_tables(self) -> None:
        layer, names = self._layer, self._names
        declared = [yaml_table(document, path) for path, document in self._documents["model"].items()]
        declared += [virtual_view(document, path) for path, document in self._documents["virtual_view"].items()]
        own = {table.name for table in declared}
        of_dbt = dbt_tables(layer.dbt) if layer.dbt else ()
        declared += [table for table in of_dbt if table.name not in own or table.has_own_keys]
        used = set(self._used_names(declared))
        tables = [table for own in declared if (table := self._table(own, own.has_own_keys or own.name in used))]
        names.tables = {table.name: table for table in reversed(tables)}
        for table in sorted(tables, key=lambda table: table.name):
            declare_explores(table, names)
        fields = [own for table in tables for own in self._define_fields(table)]
        for explore in (own for table in tables for own in table.explores):
            define_explore(explore, names)
        _add_joins(fields, tables)
        cubes = sorted(table.draft.id for table in tables if table.is_shown)
        layer.accounts += [partial(table_parts, own) for own in tables if own.is_shown and not own.draft.installed]
        layer.accounts.append(partial(config_parts, self._config_path, names.config, cubes))

    def _used_names(self, declared: Sequence[DeclaredTable]) -> Iterator[str]:
        """The tables that are joined, or that a chart explores."""
        for table in declared:
            for holder in (table.meta, *map(mapping, mapping(table.meta.get("explores")).values())):
                yield from (str(join.get("join")) for join in mappings(holder.get("joins")))
        for chart in self._documents["chart"].values():
            yield str(mapping(chart.get("metricQuery")).get("exploreName") or chart.get("tableName"))

    def _table(self, declared: DeclaredTable, is_shown: bool) -> LightdashTable | None:
        layer, resource = self._layer, declared.resource
        if resource and not is_shown and (resource.kind == "seed" or resource.package.installed):
            return None
        draft = draft_table(layer, TOOL, declared.name, declared.path, declared.line)
        meta, columns = declared.meta, declared.columns
        if resource and layer.dbt:
            meta = rendered(meta, keys.TABLE, layer, draft)
            columns = [
                own._replace(
                    name=rendered(own.name, None, layer, draft, own.line),
                    meta=own.meta and rendered(own.meta, keys.COLUMN, layer, draft),
                )
                for own in columns
            ]
            layer.dbt.cede_meta([resource] if is_shown else [])
        table = LightdashTable(declared, draft, Entry(meta, declared.line), is_shown)
        draft.entry, draft.cased, draft.bi_id = table.meta, True, declared.name
        facts = {"label": meta.get("label"), "owner": owner_of(meta.get("spotlight"), meta)}
        draft.about |= {key: fact for key, fact in facts.items() if fact and isinstance(fact, str)}
        draft.settings |= as_text({key: meta.get(key) for key in keys.ACCESS})
        with draft.checking(written=meta.get("sql_from")):
            self._read_source(table)
        declare_fields(table, columns, self._names.config)
        return table

    def _read_source(self, table: LightdashTable) -> None:
        layer, draft, resource = self._layer, table.draft, table.declared.resource
        if resource and layer.dbt and not table.meta.get("sql_from"):
            name, sql = layer.dbt.table_of(resource)
            layer.relations[name] = resource.id
            draft.base, draft.base_line = f"SELECT * FROM {sql}", draft.line
            return
        text, line = table.meta.text("sql_from"), table.meta.line_of("sql_from")
        self._names.tables[table.name] = table
        draft.settings |= {key: own for key, own in self._names.parameters_in(text).items() if own}
        layer.base(query_sql(text, draft.dialect, line), draft, line)

    def _define_fields(self, table: LightdashTable) -> Iterator[TableField]:
        scopes: list[tuple[LightdashExplore | None, Mapping[str, TableField]]] = [(None, table.fields)]
        for explore, fields in (*scopes, *((own, own.fields) for own in table.explores)):
            for field in fields.values():
                table.draft.parts[field.part.name] = field.part
                if field.entry is NOTHING:
                    continue
                sql = FieldTranslator(self._names, table.draft, table, explore)
                with table.draft.defining(field.part, field.entry):
                    field.part.formula = field_formula(field, sql)
                field.uses += sql.uses
                yield field

    def read_content(self) -> None:
        charts: dict[tuple[str, str], list[SavedChart]] = defaultdict(list)
        for draft, entry in self._content("chart"):
            chart = SavedChart(draft, read_chart(draft, entry, self._names, self._layer))
            charts["chart", _slug(entry.written, draft.path)].append(chart)
            charts[f"in {entry.get('dashboard_slug')}", str(entry.get("name"))] += [chart] * ("dashboard_slug" in entry)
        for draft, entry in self._content("sql_chart"):
            read_sql_chart(draft, entry)
            charts["sql_chart", _slug(entry.written, draft.path)].append(SavedChart(draft, None))
        for draft, entry in self._content("dashboard"):
            read_dashboard(draft, entry, charts, self._names)
        for draft in (table.draft for table in self._names.tables.values() if not table.is_shown):
            # Such a table names no other, so its members can be cached by what they are themselves.
            parts = (f"{own.name} {own.line} {own.formula.sql} {own.formula.options}" for own in draft.parts.values())
            draft.parts_key = key_of(TOOL, draft.dialect, *parts)

    def _content(self, form: Form) -> Iterator[tuple[Draft, Entry]]:
        """Each chart or dashboard goes by its slug. Slugs may repeat, and then the file's name tells them apart."""
        documents = self._documents[form]
        uses = Counter(_slug(document, path) for path, document in documents.items())
        for path, document in documents.items():
            slug = _slug(document, path)
            name = f"{form}.{slug if uses[slug] == 1 else posixpath.splitext(path)[0]}"
            title, line = str(document.get("name") or slug), document.line_of("name")
            kind: Literal["chart", "dashboard"] = "dashboard" if form == "dashboard" else "chart"
            yield draft_content(self._layer, TOOL, kind, name, title, path, line), Entry(document)


def _slug(document: Mapping[str, Any], path: str) -> str:
    return str(document.get("slug") or posixpath.basename(path).partition(".")[0])


def _add_joins(fields: Sequence[TableField], tables: Sequence[LightdashTable]) -> None:
    """Has each field that names a joined table depend on that join, unless a join's own condition needs the field."""
    joins = (join for table in tables for explore in table.explores for join in explore.joins.values())
    in_conditions = {own for _, own in with_all_used(use for join in joins for use in join.uses)}
    for field in (own for own in fields if own not in in_conditions):
        explores = field.table.explores
        explores = [own for own in explores if field in own.fields.values()] or explores
        aliases = {alias for alias, _ in field.uses if alias}
        found = (next((own.joins[alias] for own in explores if alias in own.joins), None) for alias in aliases)
        if names := [field.table.draft.reference(join.part.name) for join in found if join]:
            field.part.formula = replace(field.part.formula, joins=names)
