"""What any node of a dbt project may be made from: settings, vars and macros. And whom an edit to those concerns."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from functools import cached_property
from typing import Any

from lineage_gate.model import reachable
from lineage_gate.readers.dbt.definitions.functions import UserFunctions
from lineage_gate.readers.dbt.definitions.indirect_code import CREATES_FUNCTION
from lineage_gate.readers.dbt.project.builders import BUILDS
from lineage_gate.readers.dbt.project.dbt_project import DbtProject
from lineage_gate.readers.dbt.project.macros import Macro, words_in_tags
from lineage_gate.readers.dbt.project.resources import Resource
from lineage_gate.runtime import key_of

ANY_WORD = "*"
"""Among the words that a node uses: it may use any macro or var."""
ANY_VAR = "*var"

_BY_FOLDER = ("models", "seeds", "snapshots", "sources", "exposures")
NAMING_MACROS = ("generate_schema_name", "generate_database_name", "generate_alias_name")
_COMPUTED_VAR = re.compile(r"""\bvar\b(?!\s*\(\s*\\?['"][\w -]+\\?['"]\s*[,)])""")


def bare_macro_name(macro: str) -> str:
    """A macro's name without its package, and without the adapter that dispatch puts in front."""
    return macro.rpartition(".")[2].rpartition("__")[2]


class SharedInputs:
    def __init__(self, dbt: DbtProject, functions: UserFunctions) -> None:
        self._dbt = dbt
        packages, config = dbt.packages.values(), dbt.environment.config
        self._macros = [macro for name in dbt.packages for macro in dbt.macros.of(name).values()]
        self._vars = {
            (package.name, name): own.value
            for package in packages
            for name, own in dbt.environment.vars_of(package).items()
        }
        self._by_folder = repr([[own.settings.get(key) for key in _BY_FOLDER] for own in packages])
        settings = [(own.name, own.folder, own.path, own.installed, _less(own.settings)) for own in packages]
        materializations = [own.text for name in dbt.packages for own in dbt.macros.materializations_of(name)]
        with_nodes = sorted({own.package.name for own in dbt.index.resources})
        invocation = dbt.dialect, config.env, config.vars, config.tables, dbt.environment.target(), dbt.versions
        facts = dbt.builder_words, dbt.group_owners, with_nodes, sorted(dbt.root.excluded_names()), functions.digest
        self._rest = repr((settings, materializations, invocation, facts))

    @cached_property
    def digest(self) -> str:
        macros = (part for own in self._macros for part in (str(own.key), own.text))
        return key_of(self._rest, self._by_folder, repr(self._vars), *macros)

    def reads_other_files(self, earlier: SharedInputs) -> bool:
        """Whether a file that both sides have may be read on one alone."""
        files = [
            {path for own in side._dbt.packages.values() for path in own.property_files} for side in (self, earlier)
        ]
        projects = self._dbt.root.project, earlier._dbt.root.project
        is_on_both = any(all(own.content_id(path) for own in projects) for path in files[0] ^ files[1])
        return is_on_both or self._paths != earlier._paths

    @property
    def _paths(self) -> str:
        settings = (item for own in self._dbt.packages.values() for item in own.settings.items())
        return repr([(key, value) for key, value in settings if str(key).endswith(("-paths", "-path"))])

    def edited_words(self, earlier: SharedInputs) -> Set[str] | None:
        """The names of the macros and vars that differ, with `ANY_WORD` or `ANY_VAR`. None if any node may differ."""
        if self.digest == earlier.digest:
            return set()
        macros = {bare_macro_name(key) for key in _differing(self._macro_texts, earlier._macro_texts)}
        names = {str(name) for _, name in _differing(self._vars, earlier._vars)}
        packages = {package for name in names for package in _packages_reading(name)}
        if self._rest != earlier._rest or any(own._is_used_unseen(macros | packages, names) for own in (self, earlier)):
            return None
        # A caller's other version, for another adapter, is accounted for by the nodes that call this adapter's.
        callers = {*self._callers(macros), *earlier._callers(macros)}
        return {*callers, *names, *packages, ANY_WORD, *[ANY_VAR] * bool(names)}

    def _callers(self, macros: Set[str]) -> Iterable[str]:
        """The macros, and all that may call them."""
        calling = defaultdict(set)
        for macro in self._macros if macros else ():
            for word in words_in_tags(macro.text):
                calling[bare_macro_name(word)].add(bare_macro_name(macro.key.name))
        return reachable(macros, lambda name: calling.get(name, ()))

    def is_configured_otherwise(self, resource: Resource, earlier: SharedInputs) -> bool:
        """Whether the settings by folder differ for the node. Only call it if `edited_words` are known."""
        return self._by_folder != earlier._by_folder and self._layers(resource) != earlier._layers(resource)

    def _layers(self, resource: Resource) -> str:
        configs, section, package = self._dbt.configs, f"{resource.kind}s", self._dbt.packages[resource.package.name]
        layers = (*configs.own(section, package, resource.fqn), None, *configs.imposed(section, package, resource.fqn))
        return repr([layer for layer in layers if layer != {}])

    @cached_property
    def _macro_texts(self) -> dict[str, tuple[str, str]]:
        return {own.key.name: (own.path, own.text) for own in self._macros}

    def _is_used_unseen(self, macros: Set[str], var_names: Set[str]) -> bool:
        """Whether one of them may shape a node whose own templates do not lead to it."""
        dbt = self._dbt
        builders = [own for name in dbt.packages for own in dbt.macros.materializations_of(name)]
        called = " ".join([*NAMING_MACROS, *BUILDS, *(word for words in dbt.builder_words.values() for word in words)])
        starts = (*builders, *dbt.macros.reachable(f"{{{{ {called} }}}}"), *self._function_makers())
        unseen = list(reachable(starts, lambda own: dbt.macros.reachable(own.text)))
        words = {bare_macro_name(word) for own in unseen for word in (own.key.name, *words_in_tags(own.text))}
        if not words.isdisjoint(macros):
            return True
        settings = [
            repr((_less(own.settings), [own.settings.get(key) for key in _BY_FOLDER])) for own in dbt.packages.values()
        ]
        text = " ".join([*settings, repr(list(self._vars.values())), *(own.text for own in unseen)])
        return bool(var_names) and (any(name in text for name in var_names) or bool(_COMPUTED_VAR.search(text)))

    def _function_makers(self) -> Iterable[Macro]:
        return (own for own in self._macros if not own.package.installed and CREATES_FUNCTION.search(own.text))


def _packages_reading(var: str) -> set[str]:
    """Those that are taken to read it if they are not installed, as in `absent_package_vars`."""
    stems = (var[: end.start()] for end in re.finditer("[_:]|$", var))
    return {name for stem in stems for name in (stem, stem.removeprefix("dbt_"), f"dbt_{stem}")}


def _less(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that are neither vars nor by folder."""
    return {key: value for key, value in settings.items() if key not in (*_BY_FOLDER, "vars")}


def _differing(one: Mapping[Any, Any], other: Mapping[Any, Any]) -> list[Any]:
    """`1` and `true` are equal in Python, and differ here."""
    keys = one.keys() | other.keys()
    return [key for key in keys if key not in one or key not in other or repr(one[key]) != repr(other[key])]
