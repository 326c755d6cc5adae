"""A project's models, snapshots, seeds and sources, as far as they are known before any model is rendered."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from lineage_gate.model import Kind
from lineage_gate.readers.dbt.project.configuration import Layer, ProjectConfigs, merged
from lineage_gate.readers.dbt.project.environment import DbtEnvironment
from lineage_gate.readers.dbt.project.packages import Package
from lineage_gate.readers.templates import literal_arguments
from lineage_gate.readers.yaml_values import entries, listed, mapping, named
from lineage_gate.workspace import YamlMap

_SUFFIX = re.compile(r"\.(?:sql(?:\.j2|\.jinja2?)?|py|csv)$", re.IGNORECASE)
_ALSO_OUTSIDE_CONFIG = ("access", "group", "meta")
_SECTIONS = ("models", "seeds", "snapshots", "sources", "exposures", "groups")


@dataclass(eq=False)
class Resource:
    kind: Kind
    name: str
    """The name that `ref` takes. For a source it is `source.table`."""
    package: Package
    path: str
    fqn: tuple[str, ...]
    line: int = 1
    text: str = ""
    properties: Mapping[str, Any] = field(default_factory=dict)
    properties_path: str = ""
    version: str | None = None
    is_latest: bool = True
    latest_line: int = 1
    """The line of the properties file that says which version is the latest."""
    deprecation_line: int = 1
    weaker: list[Layer] = field(default_factory=list)
    """The config layers that its own `config()` overrides. Those in `stronger` override it in turn."""
    stronger: list[Layer] = field(default_factory=list)
    qualified: bool = False
    """Whether another package has a node of this name, so that this one goes by `package.name`."""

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

    def config_with(self, *own: Layer) -> dict[str, Any]:
        invocation, layers = self.package.invocation, (*self.weaker, *own, *self.stronger)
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


@dataclass(frozen=True, slots=True)
class PropertyEntry:
    """One item of a properties file."""

    value: YamlMap
    package: Package
    path: str
    folders: tuple[str, ...]


class Finder:
    """Finds the resources in the packages' files, and attaches their YAML properties and configs."""

    def __init__(self, packages: Mapping[str, Package], environment: DbtEnvironment, configs: ProjectConfigs) -> None:
        self._packages = packages
        self._environment = environment
        self._configs = configs
        self.sections: dict[str, list[PropertyEntry]] = {section: [] for section in _SECTIONS}
        self.second_entries: list[tuple[Resource, PropertyEntry]] = []
        """The entries that `resources` left unused, because an earlier one describes their node."""
        for package in packages.values():
            for path, folders in package.property_files.items():
                document = mapping(package.project.read_yaml(path))
                for section, found in self.sections.items():
                    found += [PropertyEntry(value, package, path, folders) for value in named(document.get(section))]

    def resources(self) -> list[Resource]:
        files = [resource for package in self._packages.values() for resource in self._files(package)]
        described = self._described([*files, *self._yaml_snapshots()])
        for resource in described:
            section = f"{resource.kind}s"
            own = self._configs.rendered(resource.properties.get("config"), resource.package)
            legacy = {key: resource.properties[key] for key in _ALSO_OUTSIDE_CONFIG if key in resource.properties}
            legacy = self._environment.evaluate(legacy, resource.package)
            resource.weaker = [*self._configs.own(section, resource.package, resource.fqn), legacy, own]
            resource.stronger = self._configs.imposed(section, resource.package, resource.fqn)
        return [*described, *self._sources()]

    def _files(self, package: Package) -> Iterator[Resource]:
        read, name = package.project.read_text, package.name
        for path, folders in package.files("model", (*package.sql_suffixes, ".py")).items():
            stem = _stem(path)
            yield Resource("model", stem, package, path, (name, *folders, stem), text=read(path) or "")
        for path, folders in package.files("seed", (".csv",)).items():
            yield Resource("seed", _stem(path), package, path, (name, *folders, _stem(path)))
        for path, folders in package.files("snapshot", package.sql_suffixes).items():
            for block in package.blocks_in(path):
                if block.kind == "snapshot":
                    fqn = (name, *folders, _stem(path), block.name)
                    yield Resource("snapshot", block.name, package, path, fqn, block.body_line, block.body)

    def _yaml_snapshots(self) -> Iterator[Resource]:
        for entry in self.sections["snapshots"]:
            if "relation" in entry.value:
                name, line = self._name(entry), entry.value.line_of("relation")
                relation = str(entry.value["relation"]).strip().removeprefix("{{").removesuffix("}}")
                fqn, text = (entry.package.name, *entry.folders, name), f"select * from {{{{ {relation} }}}}"
                yield Resource("snapshot", name, entry.package, entry.path, fqn, line, text)

    def _name(self, entry: PropertyEntry) -> str:
        return self._environment.text(entry.value["name"], entry.package)

    def _described(self, resources: list[Resource]) -> list[Resource]:
        by_name: dict[str, list[Resource]] = {}
        for resource in resources:
            by_name.setdefault(resource.name, []).append(resource)
        # dbt does not mind a seed described under `models:`.
        for entry in (*self.sections["models"], *self.sections["seeds"], *self.sections["snapshots"]):
            name = self._name(entry)
            if entries(entry.value.get("versions")):
                self._describe_versions(entry, name, by_name)
                continue
            candidates = by_name.get(name, [])
            for resource in [each for each in candidates if each.package is entry.package] or candidates:
                if not resource.properties:
                    resource.properties, resource.properties_path = entry.value, entry.path
                    resource.deprecation_line = entry.value.line_of("deprecation_date")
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
                    resource.properties_path = entry.path
                    resource.deprecation_line = version.line_of("deprecation_date")
                    resource.latest_line = entry.value.line_of("versions" if stated is None else "latest_version")

    def _sources(self) -> Iterator[Resource]:
        overrides = {
            (str(entry.value["overrides"]), self._name(entry)): entry.value
            for entry in self.sections["sources"]
            if "overrides" in entry.value
        }
        for entry in self.sections["sources"]:
            if "overrides" not in entry.value:
                yield from self._tables(entry, overrides.get((entry.package.name, self._name(entry)), {}))

    def _tables(self, entry: PropertyEntry, override: Mapping[str, Any]) -> Iterator[Resource]:
        unaliased, evaluate = self._environment.unaliased, self._environment.evaluate
        package, name, source = entry.package, self._name(entry), {**unaliased(entry.value), **unaliased(override)}
        place = {
            "database": evaluate(source.get("database"), package),
            "schema": evaluate(source.get("schema"), package) or name,
            "quoting": evaluate(mapping(source.get("quoting")), package),
        }
        shared = self._configs.rendered(source.get("config"), package)
        shared = merged([{"meta": evaluate(mapping(source.get("meta")), package)}, shared])
        changes = {table["name"]: table for table in named(override.get("tables")) if isinstance(table["name"], str)}
        for written in named(entry.value.get("tables")):
            table_name = self._environment.text(written["name"], package)
            table = {**written, **changes[table_name]} if table_name in changes else written
            fqn = (package.name, *entry.folders, name, table_name)
            meta = {"meta": evaluate(mapping(table.get("meta")), package)}
            own = self._configs.rendered(table.get("config"), package)
            alias = {"alias": evaluate(table.get("identifier"), package)}
            resource = Resource("source", f"{name}.{table_name}", package, entry.path, fqn, written.line)
            resource.properties, resource.properties_path = table, entry.path
            resource.weaker = [*self._configs.own("sources", package, fqn), shared, meta, own]
            resource.stronger = [*self._configs.imposed("sources", package, fqn), place, alias]
            yield resource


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
