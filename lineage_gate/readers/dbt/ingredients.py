"""The macros, vars and other things outside a node's own file that went into its SQL."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from lineage_gate.model import Ingredient, digest
from lineage_gate.readers.dbt.context import Context
from lineage_gate.readers.dbt.environment import Setting, used_vars
from lineage_gate.readers.dbt.macros import Macro
from lineage_gate.readers.dbt.resources import Resource
from lineage_gate.readers.dbt.settings import plain
from lineage_gate.readers.dbt.world import World

_VAR = re.compile(r"""\b(env_)?var\s*\(\s*(?:['"]([^'"]+)['"]\s*[,)])?""")


def used_ingredients(context: Context) -> dict[str, Ingredient]:
    found = _ingredients(context.dialect, context.macros, used_vars(context.var))
    found |= package_ingredients(context.world, context.packages)
    return found | {label: Ingredient(_value_digest(value)) for label, value in context.facts.items()}


def package_ingredients(world: World, names: Iterable[str]) -> dict[str, Ingredient]:
    """Whether each is `installed` or `absent`, by which the diff tells a side without packages from an edit."""
    packages = {name: world.packages.get(name) for name in names if name != "dbt"}
    return {
        f"package {name}": Ingredient("installed" if package else "absent")
        for name, package in packages.items()
        if package is None or package.installed
    }


def possible_ingredients(world: World, resource: Resource, text: str) -> dict[str, Ingredient]:
    """All that the template might use, for one whose rendering stopped early or was steered by an unknown value."""
    macros = [macro for macro in world.macros.reachable([text]) if not macro.package.installed]
    calls = {call for source in (text, *(macro.text for macro in macros)) for call in _VAR.findall(source)}
    # A var whose name is computed could be any.
    settings = world.environment.vars_of(resource.package)
    chosen = {name: value for name, value in settings.items() if ("", name) in calls or ("", "") in calls}
    found = _ingredients(world.dialect, macros, chosen)
    for name, value in world.environment.config.env.items():
        if ("env_", name) in calls or ("env_", "") in calls:
            found[f"env {name}"] = Ingredient(_value_digest(value))
    return dict(sorted(found.items()))


def _ingredients(dialect: str, macros: Iterable[Macro], settings: Mapping[str, Setting]) -> dict[str, Ingredient]:
    found = {macro.label: macro.ingredient(dialect) for macro in macros}
    for name, (value, path, line) in settings.items():
        found[f"var {name}"] = Ingredient(_value_digest(value), path, line)
    return found


def _value_digest(value: Any) -> str:
    return digest(json.dumps(plain(value)))
