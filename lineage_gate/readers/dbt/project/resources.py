"""A project's models, snapshots, seeds and sources, as far as they are known before any model is rendered."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

from lineage_gate.model import Kind
from lineage_gate.readers.dbt.project.configuration import Layer, ProjectConfigs, merged
from lineage_gate.readers.dbt.project.environment import DbtEnvironment
from lineage_gate.readers.dbt.project.packages import Package
from lineage_gate.readers.templates import literal_arguments
from lineage_gate.readers.yaml_values import entries, line_of, listed, mapping, named
from lineage_gate.runtime import key_of
from lineage_gate.workspace import YamlMap
from lineage_gate.workspace.yaml_outline import SECTIONS, YamlEntry

_SUFFIX = re.compile(r"\.(?:sql(?:\.j2|\.jinja2?)?|py|csv)$", re.IGNORECASE)
_ALSO_OUTSIDE_CONFIG = ("access", "group", "meta")

Layers = tuple[list[Layer], list[Layer]]
"""The config layers that a node's own `config()` overrides, and those that override it in turn."""


@dataclass(eq=False)
class Resource:
    """Its file is read, and its YAML parsed, only when they are asked for."""

    kind: Kind
    name: str
    """The name that `ref` takes. For a source it is `source.table`."""
    package: Package
    path: str
    fqn: tuple[str, ...]
    line: int = 1
    code: str | None = ""
    """Its template. None if that is all of its file."""
    entry: YamlEntry | None = None
    """The item of a properties file that describes it."""
    properties_path: str = ""
    inherited: str = ""
    """For a source's table, a digest of what the source and any override say."""
    inherited_text: str = ""
    schema: str = ""
    """For a source's table, the source's schema."""
    version: str | None = None
    is_latest: bool = True
    latest_line: int = 1
    """The line of the properties file that says which version is the latest."""
    layers_of: Callable[[Resource], Layers] = lambda _: ([], [])
    qualified: bool = False
    """Whether another package has a node of this name, so that this one goes by `package.name`."""

    @cached_property
    def text(self) -> str:
        return self.read_text()

    def read_text(self) -> str:
        """As `text`, but it is not kept."""
        return (self.package.project.read_text(self.path) or "") if self.code is None else self.code

    @property
    def declaration(self) -> str:
        """It stands for all that its place and its YAML say about it. It stays the same when lines move."""
        described = f"{self.properties_path} {self.entry.digest} {self.inherited}" if self.entry else ""
        return f"{self.id} {self.package.name} {self.path} {len(self.fqn)} {self.is_latest:d} {described}"

    @property
    def key(self) -> str:
        """It stands for all of the node's own files."""
        return f"{self.declaration} {self.content_id}"

    @property
    def content_id(self) -> str:
        """It stands for its template, or for a seed's rows."""
        if self.code is None or self.kind == "seed":
            return self.package.project.content_id(self.path)
        return self.code and key_of(self.code)

    @cached_property
    def properties(self) -> Mapping[str, Any]:
        return self.entry.value if self.entry else {}

    @cached_property
    def deprecation_line(self) -> int:
        return line_of(self.properties, "deprecation_date")

    def may_state(self, key: str) -> bool:
        """Whether its YAML may have this key, which is one of the outline's `HINTS`, at any depth."""
        return bool(self.entry and key in self.entry.hints) or key in self.inherited_text

    @cached_property
    def layers(self) -> Layers:
        return self.layers_of(self)

    @property
    def node_name(self) -> str:
        name = self.name if self.version is None else f"{self.name}.v{self.version}"
        return f"{self.package.name}.{name}" if self.qualified else name

    @property
    def id(self) -> str:
        return f"{self.kind}.{self.node_name}"

    @property
    def is_python(self) -> bool:
        return self.path.lower().endswith(".py")

    @property
    def default_alias(self) -> str:
        return self.fqn[-1] if self.kind == "source" else versioned_alias(self.name, self.version)

    @property
    def source_table(self) -> str:
        """For a source's table, its `schema.table` in lower case."""
        identifier = self.static_config["alias"] if self.may_state("identifier") else None
        return f"{self.schema}.{identifier or self.default_alias}".lower()

    def config_with(self, *own: Layer) -> dict[str, Any]:
        weaker, stronger = self.layers
        invocation, layers = self.package.invocation, (*weaker, *own, *stronger)
        if invocation.config.as_first_release:
            # It took `project` and `dataset` on any adapter, and only where dbt's own key was nowhere set.
            kept = ({f"_{key}" if key in ("project", "dataset") else key: own[key] for key in own} for own in layers)
            config = merged(map(invocation.unaliased, kept))
            return {"database": config.pop("_project", None), "schema": config.pop("_dataset", None), **config}
        return merged(map(invocation.unaliased, layers))

    @cached_property
    def static_config(self) -> Mapping[str, Any]:
        """The config with only the literal arguments of its `config()`, which is known without rendering the node."""
        return self.config_with(*literal_arguments(self.text, "config"))


@dataclass(slots=True)
class PropertyEntry:
    """One item of a properties file."""

    item: YamlEntry
    package: Package
    path: str
    folders: tuple[str, ...]

    @property
    def value(self) -> YamlMap:
        value: YamlMap = self.item.value
        return value


@dataclass(slots=True)
class _SourceEntry:
    value: YamlMap
    """Less its tables."""
    tables: list[YamlEntry]
    package: Package
    path: str
    folders: tuple[str, ...]


class Finder:
    """Finds the resources in the packages' files, and attaches their YAML properties and configs."""

    def __init__(self, packages: Mapping[str, Package], environment: DbtEnvironment, configs: ProjectConfigs) -> None:
        self._packages = packages
        self._environment = environment
        self._configs = configs
        self.sections: dict[str, list[PropertyEntry]] = {section: [] for section in SECTIONS}
        self.groups: list[YamlMap] = []
        self.second_entries: list[tuple[Resource, PropertyEntry]] = []
        """The entries that `resources` left unused, because an earlier one describes their node."""
        self._sources: list[_SourceEntry] = []
        for package in packages.values():
            for path, folders in package.property_files.items():
                self._read(package, path, folders)
        self.overrides_sources = any("overrides" in source.value for source in self._sources)

    def _read(self, package: Package, path: str, folders: tuple[str, ...]) -> None:
        outline = package.outline_of(path)
        for section, found in self.sections.items():
            items = (item for item in outline.entries(section) if item.name is not None)
            found += [PropertyEntry(item, package, path, folders) for item in items]
        self.groups += named(mapping(outline.rest).get("groups"))
        sources = mapping(outline.rest).get("sources")
        for position, source in enumerate(sources if isinstance(sources, list) else ()):
            if named([source]):
                tables = [table for table in outline.entries("sources", position) if table.name is not None]
                self._sources.append(_SourceEntry(source, tables, package, path, folders))

    def resources(self) -> list[Resource]:
        files = [resource for package in self._packages.values() for resource in self._files(package)]
        described, layers_of = self._described([*files, *self._yaml_snapshots()]), self._layers
        for resource in described:
            resource.layers_of = layers_of
        return [*described, *self._source_tables()]

    def exposures(self) -> Iterator[Resource]:
        for own in self.sections["exposures"]:
            name, item = self._name(own), own.item
            fqn = (own.package.name, *own.folders, name)
            yield Resource("exposure", name, own.package, own.path, fqn, item.line, "", item, own.path)

    def _layers(self, resource: Resource) -> Layers:
        section, package = f"{resource.kind}s", resource.package
        properties = resource.properties if any(map(resource.may_state, ("config", *_ALSO_OUTSIDE_CONFIG))) else {}
        own = self._configs.rendered(properties.get("config"), package)
        legacy = {key: properties[key] for key in _ALSO_OUTSIDE_CONFIG if key in properties}
        weaker = [*self._configs.own(section, package, resource.fqn), self._environment.evaluate(legacy, package), own]
        return weaker, self._configs.imposed(section, package, resource.fqn)

    def _files(self, package: Package) -> Iterator[Resource]:
        name = package.name
        for path, folders in package.files("model", (*package.sql_suffixes, ".py")).items():
            stem = _stem(path)
            yield Resource("model", stem, package, path, (name, *folders, stem), code=None)
        for path, folders in package.files("seed", (".csv",)).items():
            yield Resource("seed", _stem(path), package, path, (name, *folders, _stem(path)))
        for path, folders in package.files("snapshot", package.sql_suffixes).items():
            for block in package.blocks_in(path):
                if block.kind == "snapshot":
                    fqn = (name, *folders, _stem(path), block.name)
                    yield Resource("snapshot", block.name, package, path, fqn, block.body_line, block.body)

    def _yaml_snapshots(self) -> Iterator[Resource]:
        for entry in self.sections["snapshots"]:
            if "relation" in entry.item.hints and "relation" in entry.value:
                name, line = self._name(entry), entry.value.line_of("relation")
                relation = str(entry.value["relation"]).strip().removeprefix("{{").removesuffix("}}")
                fqn, text = (entry.package.name, *entry.folders, name), f"select * from {{{{ {relation} }}}}"
                yield Resource("snapshot", name, entry.package, entry.path, fqn, line, text)

    def _name(self, entry: PropertyEntry) -> str:
        return self._environment.text(entry.item.name, entry.package)

    def _described(self, resources: list[Resource]) -> list[Resource]:
        by_name: dict[str, list[Resource]] = {}
        for resource in resources:
            by_name.setdefault(resource.name, []).append(resource)
        # dbt does not mind a seed described under `models:`.
        for entry in (*self.sections["models"], *self.sections["seeds"], *self.sections["snapshots"]):
            name = self._name(entry)
            if "versions" in entry.item.hints and entries(entry.value.get("versions")):
                self._describe_versions(entry, name, by_name)
                continue
            candidates = by_name.get(name, [])
            for resource in [each for each in candidates if each.package is entry.package] or candidates:
                if not resource.entry:
                    resource.entry, resource.properties_path = entry.item, entry.path
                elif resource.package is entry.package and resource.version is None:
                    self.second_entries.append((resource, entry))
        return resources

    def _describe_versions(self, entry: PropertyEntry, name: str, by_name: Mapping[str, list[Resource]]) -> None:
        evaluate = partial(self._environment.evaluate, package=entry.package)
        versions = {str(evaluate(own["v"])): own for own in entries(entry.value["versions"]) if "v" in own}
        stated = evaluate(entry.value.get("latest_version"))
        latest = max(versions, key=_version_order, default="") if stated is None else str(stated)
        # Templates compare these two, so they keep the type that they were written with.
        latest_as_written = evaluate(versions[latest]["v"]) if latest in versions else stated
        bare = [own for own in by_name.get(name, ()) if own.package is entry.package]
        for number, version in versions.items():
            stem = str(evaluate(version.get("defined_in")) or f"{name}_v{number}")
            files = [own for own in by_name.get(stem, ()) if own.package is entry.package]
            for resource in files or (bare if number == latest else []):
                if resource.version is None:
                    resource.name, resource.version, resource.is_latest = name, number, number == latest
                    resource.fqn = (*resource.fqn[:-1], name, f"v{number}")
                    numbers = {"v": evaluate(version["v"]), "latest_version": latest_as_written}
                    resource.properties = _versioned(entry.value, version) | numbers
                    resource.entry, resource.properties_path = entry.item, entry.path
                    resource.deprecation_line = version.line_of("deprecation_date")
                    resource.latest_line = entry.value.line_of("versions" if stated is None else "latest_version")

    def _source_tables(self) -> Iterator[Resource]:
        def name_of(source: _SourceEntry) -> str:
            return self._environment.text(source.value["name"], source.package)

        overrides = {
            (str(own.value["overrides"]), name_of(own)): {**own.value, "tables": [each.value for each in own.tables]}
            for own in self._sources
            if "overrides" in own.value
        }
        for source in self._sources:
            if "overrides" not in source.value:
                name = name_of(source)
                yield from self._tables(source, name, overrides.get((source.package.name, name), {}))

    def _tables(self, source: _SourceEntry, name: str, override: Mapping[str, Any]) -> Iterator[Resource]:
        package, text = source.package, repr((source.value, override))
        stated = {**self._environment.unaliased(source.value), **self._environment.unaliased(override)}
        schema, inherited = self._environment.evaluate(stated.get("schema"), package) or name, key_of(text)
        layers_of = partial(self._table_layers, cache(partial(self._source_layers, stated, package, schema)))
        changes = {table["name"]: table for table in named(override.get("tables")) if isinstance(table["name"], str)}
        for item in source.tables:
            table = self._environment.text(item.name, package)
            fqn = (package.name, *source.folders, name, table)
            resource = Resource(
                "source", f"{name}.{table}", package, source.path, fqn, item.line, "", item, source.path
            )
            resource.inherited, resource.inherited_text = inherited, text
            resource.schema, resource.layers_of = str(schema), layers_of
            if table in changes:
                resource.properties = {**item.value, **changes[table]}
            yield resource

    def _source_layers(self, source: Mapping[str, Any], package: Package, schema: Any) -> tuple[Layer, Layer]:
        """What a source's tables share: its config, and its database and schema."""
        evaluate = self._environment.evaluate
        place = {
            "database": evaluate(source.get("database"), package),
            "schema": schema,
            "quoting": evaluate(mapping(source.get("quoting")), package),
        }
        config = self._configs.rendered(source.get("config"), package)
        return merged([{"meta": evaluate(mapping(source.get("meta")), package)}, config]), place

    def _table_layers(self, source_layers: Callable[[], tuple[Layer, Layer]], resource: Resource) -> Layers:
        (shared, place), package = source_layers(), resource.package
        table = resource.properties if any(map(resource.may_state, ("config", "meta", "identifier"))) else {}
        meta = {"meta": self._environment.evaluate(mapping(table.get("meta")), package)}
        own = self._configs.rendered(table.get("config"), package)
        alias = {"alias": self._environment.evaluate(table.get("identifier"), package)}
        weaker = [*self._configs.own("sources", package, resource.fqn), shared, meta, own]
        return weaker, [*self._configs.imposed("sources", package, resource.fqn), place, alias]


def versioned_alias(name: str, version: Any) -> str:
    """The name that dbt gives a model's table by default."""
    return name if version is None else f"{name}_v{str(version).replace('.', '_')}"


def _stem(path: str) -> str:
    return _SUFFIX.sub("", path.rpartition("/")[2])


def _version_order(version: str) -> tuple[float, str]:
    return (float(version) if re.fullmatch(r"\d+(\.\d+)?", version) else 0.0, version)


def _versioned(model: YamlMap, version: YamlMap) -> dict[str, Any]:
    """A version's properties: the model's, with the version's own on top."""
    own = named(version.get("columns"))
    rule: Mapping[str, Any] = next((each for each in entries(version.get("columns")) if "name" not in each), {})
    include = rule.get("include", "all")
    left_out = [*listed(rule.get("exclude")), *(column["name"] for column in own)]
    inherited = [
        column
        for column in named(model.get("columns"))
        if (include in ("all", "*") or column["name"] in listed(include)) and column["name"] not in left_out
    ]
    config = merged([mapping(model.get("config")), mapping(version.get("config"))])
    # dbt gives a version its own date alone, and ignores the model's.
    shared = {key: value for key, value in model.items() if key != "deprecation_date"}
    return {**shared, **version, "name": model["name"], "columns": [*inherited, *own], "config": config}
