"""Tables as they are written: in dbt's properties, in Lightdash's own YAML, or as a virtual view."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from lineage_gate.readers.dbt.project.resources import Resource
from lineage_gate.readers.dbt.reading import DbtReading
from lineage_gate.readers.semantic.bi.lightdash import keys
from lineage_gate.readers.yaml_values import line_of, mapping, mappings, named
from lineage_gate.workspace import YamlMap


class DeclaredDimension(NamedTuple):
    """A documented column, with the `dimension`, `metrics` and `additional_dimensions` under it."""

    name: str
    meta: Mapping[str, Any]
    line: int
    data_type: str = ""


@dataclass(eq=False, slots=True)
class DeclaredTable:
    name: str
    path: str
    line: int
    meta: Mapping[str, Any]
    columns: list[DeclaredDimension]
    resource: Resource | None = None

    @property
    def has_own_keys(self) -> bool:
        """Whether anything in it is written for Lightdash."""
        is_described = any(self.meta.get(key) for key in keys.TABLE.known.keys() - {"description", "tags", "hidden"})
        return is_described or any(key in column.meta for column in self.columns for key in keys.COLUMN.inner)


def dbt_tables(dbt: DbtReading) -> Iterator[DeclaredTable]:
    """The models and seeds that Lightdash can make a table of: those that are built and have documented columns."""
    built = {entry.id for entry in dbt.entries}
    for resource in dbt.resources:
        if resource.kind not in ("model", "seed") or not resource.is_latest or resource.id not in built:
            continue
        properties = resource.properties
        columns = [
            DeclaredDimension(str(own["name"]), _meta_of(own), own.line, str(own.get("data_type") or ""))
            for own in named(properties.get("columns"))
        ]
        if columns and resource.static_config.get("materialized") != "ephemeral":
            line = line_of(properties, "name")
            meta = _model_meta(resource, dbt, line)
            yield DeclaredTable(resource.name, resource.properties_path, line, meta, columns, resource)


def _model_meta(resource: Resource, dbt: DbtReading, line: int) -> Mapping[str, Any]:
    """The properties' `meta` as written, with the keys that `dbt_project.yml` or `config()` decide."""
    written = _meta_of(resource.properties)
    evaluated = dbt.configs.rendered(dict(written), resource.package)
    final = mapping(resource.static_config.get("meta"))
    others = {key: value for key, value in final.items() if key not in written or evaluated[key] != value}
    meta = YamlMap(line)
    meta.update({**written, **others})
    meta.key_lines = {key: line_of(written, key) for key in written if isinstance(written, YamlMap)}
    return meta


def _meta_of(entry: Mapping[str, Any]) -> Mapping[str, Any]:
    """As dbt hands it to Lightdash: a key of `config.meta` replaces that of `meta` whole."""
    if "meta" not in entry and "config" not in entry:
        return {}
    weak, strong = mapping(entry.get("meta")), mapping(mapping(entry.get("config")).get("meta"))
    if not (weak and strong):
        return weak or strong
    both = YamlMap(getattr(strong, "line", 1))
    both.update({**weak, **strong})
    both.key_lines = {key: line_of(strong if key in strong else weak, key) for key in both}
    return both


def yaml_table(document: YamlMap, path: str) -> DeclaredTable:
    """A table in the form without dbt. Lightdash turns it into the same `meta`."""
    columns = []
    for own in named(document.get("dimensions")):
        meta = {key: own[key] for key in keys.COLUMN.inner if key in own}
        columns.append(DeclaredDimension(str(own["name"]), {**meta, "dimension": _without(own, *meta)}, own.line))
    meta_of_table = _without(document, "type", "name", "dimensions")
    return DeclaredTable(str(document["name"]), path, document.line_of("name"), meta_of_table, columns)


def virtual_view(document: YamlMap, path: str) -> DeclaredTable:
    """A query saved as a table, with a dimension for each of its columns."""
    columns = [
        DeclaredDimension(str(own["reference"]), {}, line_of(own, "reference"), str(own.get("type")))
        for own in mappings(document.get("columns"))
        if own.get("reference")
    ]
    meta = YamlMap(document.line_of("sql"))
    defaults = {name: {"default": value} for name, value in mapping(document.get("parameters")).items()}
    meta.update(sql_from=document.get("sql"), parameters=defaults)
    return DeclaredTable(str(document["slug"]), path, document.line_of("slug"), meta, columns)


def _without(entry: YamlMap, *left_out: str) -> YamlMap:
    rest = YamlMap(entry.line)
    rest.update({key: value for key, value in entry.items() if key not in left_out})
    rest.key_lines = entry.key_lines
    return rest
