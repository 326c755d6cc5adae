"""A dbt project as it is known before any node is rendered."""

from __future__ import annotations

import re
from functools import cached_property, partial
from typing import Any

from lineage_gate.readers.dbt.project.builders import builder_words
from lineage_gate.readers.dbt.project.configuration import ProjectConfigs
from lineage_gate.readers.dbt.project.environment import DbtEnvironment
from lineage_gate.readers.dbt.project.macros import Macros
from lineage_gate.readers.dbt.project.package_versions import package_versions
from lineage_gate.readers.dbt.project.packages import find_packages
from lineage_gate.readers.dbt.project.refs import ResourceIndex
from lineage_gate.readers.dbt.project.resources import Finder, Resource
from lineage_gate.readers.yaml_values import is_off, owner_of
from lineage_gate.runtime import key_of
from lineage_gate.runtime.kept_results import KeptResults
from lineage_gate.workspace import Project
from lineage_gate.workspace.yaml_outline import HINTS


class DbtProject:
    def __init__(self, project: Project, dialect: str) -> None:
        self.dialect = dialect
        self.packages = find_packages(project, dialect)
        self.environment = DbtEnvironment(project.config, self.packages, dialect)
        self.root = self.environment.root
        self.versions = package_versions(self.packages.values())
        self.configs = ProjectConfigs(self.environment)
        self.macros = Macros(self.packages, self.environment.adapter)
        own = (*self.macros.of(self.root.name).values(), *self.macros.materializations_of(self.root.name))
        names = (macro.key.name if macro.key.kind == "macro" else str(macro.key) for macro in own)
        self.builder_words = builder_words(zip(names, (macro.text for macro in own), strict=True))
        self.graph: dict[str, Any] = {}
        """The parts of dbt's `graph` that templates have asked for so far."""
        finder = Finder(self.packages, self.environment, self.configs)
        self.exposures = list(finder.exposures())
        self.group_owners = {str(group["name"]): owner_of(group) for group in finder.groups}
        declared = {origin: re.sub(r"\W", "_", origin.rpartition("/")[2]) for origin in self.versions}
        absent = {
            k: name for k, name in declared.items() if not {name, name.removeprefix("dbt_")} & self.packages.keys()
        }
        self.overrides_sources = finder.overrides_sources
        self.resources = finder.resources()
        """All resources, including the disabled ones, which `index` leaves out."""
        self.second_entries = finder.second_entries
        switches = KeptResults(project.cache, key_of("switches", self.settings_digest), bool)
        may_be_off = [own for own in self.resources if self.may_configure(own, "enabled")]
        off = {own for own in may_be_off if not switches.get(own.key, partial(_may_be_on, own))}
        switches.save()
        self.index = ResourceIndex((own for own in self.resources if own not in off), self.environment, absent)
        self.described_in: dict[str, list[Resource]] = {}
        """The resources that each properties file describes."""
        for resource in self.resources:
            self.described_in.setdefault(resource.properties_path, []).append(resource)

    def may_configure(self, resource: Resource, key: str) -> bool:
        """Whether any YAML may give the node this key, which is one of the outline's `HINTS`."""
        return resource.may_state(key) or key in self._settings_keys

    @cached_property
    def _settings_keys(self) -> set[str]:
        text = repr([package.settings for package in self.packages.values()])
        return {key for key in HINTS if re.search(rf"'[+ ]*{key} *':", text)}

    @cached_property
    def settings_digest(self) -> str:
        """A digest of the project-wide settings, which any node may depend on."""
        environment, config = self.environment, self.environment.config
        packages = [
            (each.name, each.folder, each.path, each.installed, each.settings, environment.vars_of(each))
            for each in self.packages.values()
        ]
        invocation = config.env, config.vars, config.as_first_release, environment.target()
        return key_of(repr((self.dialect, invocation, self.versions, self.builder_words, packages)))


def _may_be_on(resource: Resource) -> bool:
    """False if the node is disabled and its own `config()` cannot enable it."""
    if not is_off(resource.config_with().get("enabled")):
        return True
    return "enabled" in resource.text and not any("enabled" in layer for layer in resource.layers[1])
