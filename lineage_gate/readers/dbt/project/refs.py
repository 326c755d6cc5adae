"""Resolves `ref` and `source` to a project's nodes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import chain
from typing import Any

from lineage_gate.readers.dbt.project.environment import DbtEnvironment
from lineage_gate.readers.dbt.project.relation import DbtRelation, identifier
from lineage_gate.readers.dbt.project.resources import Resource, versioned_alias
from lineage_gate.readers.templates import UNKNOWN_PREFIX
from lineage_gate.readers.yaml_values import is_on

_NOT_IN_NAMES = re.compile(r"""[.`"'\\\n]""")
# Packages that cannot explain an arbitrary unknown name: their models carry the package's name, or nobody reads them.
_NO_OTHER_NAMES = re.compile(
    "fivetran/|utils$|dbt_date$|expectations|codegen|audit_helper|external_tables|project_evaluator|query_tags"
    "|constraints|profiler|elementary|data_reliability|artifacts|automate_dv|dbtvault|unit_testing|meta_testing|/metrics$"
)
_QUOTES = re.compile('[`"]')


class ResourceIndex:
    def __init__(self, resources: Iterable[Resource], environment: DbtEnvironment, absent: Mapping[str, str]) -> None:
        """`absent` has the names of the packages that are declared but not installed, by their origin."""
        self.resources = list(resources)
        self._environment = environment
        stems = {origin: name.removeprefix("dbt_").removesuffix("_source") for origin, name in absent.items()}
        self._absent = list(stems.values())
        self._any_name = [
            stem for origin, stem in stems.items() if not _NO_OTHER_NAMES.search(origin.replace("-", "_"))
        ]
        self._excluded = environment.root.excluded_names()
        self._by_name: dict[tuple[bool, str], list[Resource]] = {}
        for resource in self.resources:
            rivals = self._by_name.setdefault((resource.kind == "source", resource.name), [])
            resource.qualified = bool(rivals) and rivals[0].package is not resource.package
            rivals.append(resource)
        self.by_id = {resource.id: resource for resource in self.resources}

    def ref(self, name: str, package: str | None, version: str | None, reader: str) -> DbtRelation:
        candidates = [
            resource
            for resource in self._by_name.get((False, name), ())
            if (resource.is_latest if version is None else resource.version == version)
            and package in (None, resource.package.name)
        ]
        if candidates:
            return self._found(candidates, reader)
        if (owner := self._foreign_owner(name, package)) is not None:
            # Another project's model is a table like any other that nothing here declares.
            return self._foreign(owner, versioned_alias(name, version), owner)
        full = name if version is None else f"{name}.v{version}"
        environment = self._environment
        return DbtRelation(environment.database, environment.schema, name, f"model.{full}", self._model_sql(full, name))

    def find(self, node: str) -> Resource | None:
        return self.by_id.get(node)

    def called(self, name: str, is_source: bool) -> list[Resource]:
        return self._by_name.get((is_source, name), [])

    def has_model(self, name: str) -> bool:
        return (False, name) in self._by_name

    def source(self, source: str, table: str, reader: str) -> DbtRelation:
        if candidates := self._by_name.get((True, f"{source}.{table}")):
            return self._found(candidates, reader)
        if (owner := self._foreign_owner(source, None) or _computed(table)) is not None:
            return self._foreign(source, table, owner)
        return DbtRelation(None, source, table, f"source.{source}.{table}", self._sql("dbt_source", source, table))

    def relation(self, resource: Resource) -> DbtRelation:
        """The node's relation. Its SQL name is the same on any machine, ends in the table's name, and is no CTE's."""
        config = resource.static_config
        alias = str(config.get("alias") or resource.default_alias)
        database, schema = config.get("database") or self._environment.database, config.get("schema")
        if resource.kind != "source":
            schema = config.get("target_schema") or self._environment.schema_for(schema or None)
            return DbtRelation(database, schema, alias, resource.id, self._model_sql(resource.node_name, alias))
        owner = resource.node_name.removesuffix(f".{alias}")
        return DbtRelation(database, schema, alias, resource.id, self._sql("dbt_source", owner, alias))

    def at(self, schema: Any, name: Any) -> list[Resource]:
        """The nodes that a warehouse name may mean."""
        return self._by_place.get((str(schema).lower(), str(name).lower()), [])

    @cached_property
    def _by_place(self) -> dict[tuple[str, str], list[Resource]]:
        places: dict[tuple[str, str], list[Resource]] = {}
        for resource in self.resources:
            relation = self.relation(resource)
            places.setdefault((str(relation.schema).lower(), relation.name.lower()), []).append(resource)
        return places

    def _found(self, candidates: list[Resource], reader: str) -> DbtRelation:
        root = self._environment.root
        first = reader if is_on(root.flag("require_ref_searches_node_package_before_root")) else root.name
        nearest = min(candidates, key=lambda own: [own.package.name != name for name in (first, root.name, reader)])
        relation = self.relation(nearest)
        relation._package = nearest.package.name
        return relation

    def _foreign(self, schema: str, name: str, owner: str) -> DbtRelation:
        relation = DbtRelation(None, schema, name, sql=self._sql(schema, name))
        relation._package = owner if owner in self._absent else ""
        return relation

    def _foreign_owner(self, name: str, package: str | None) -> str | None:
        """The package that an unknown name probably comes from, `excluded` or `computed`. None if it looks wrong."""
        if name in self._excluded:
            return "excluded"
        if package is not None and package not in self._packages_with_nodes:
            return package
        stems = (stem for stem in self._absent if re.search(rf"(?:^|_){re.escape(stem)}(?:__|$)", name))
        return _computed(name) or (next(chain(stems, self._any_name), None) if package is None else None)

    @cached_property
    def _packages_with_nodes(self) -> set[str]:
        return {resource.package.name for resource in self.resources}

    def _model_sql(self, name: str, alias: str) -> str:
        return self._sql("dbt_ref", name) if alias == name else self._sql("dbt_ref", name, alias)

    def _sql(self, *parts: str) -> str:
        return ".".join(identifier(_NOT_IN_NAMES.sub("__", part), self._environment.dialect) for part in parts)


def _computed(name: str) -> str | None:
    return "computed" if UNKNOWN_PREFIX in name else None


def lookup_name(relation: DbtRelation) -> str:
    """The relation's key in a definition's `relations`."""
    return _QUOTES.sub("", relation.render()).lower()
