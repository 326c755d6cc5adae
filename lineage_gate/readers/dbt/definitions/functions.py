"""User-defined functions, and what they add to the nodes that call them.

A function is no node. Its callers hold digests of it among their ingredients, and read all that it reads.
"""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from lineage_gate.model import Definition, Ingredient, IngredientKey, IngredientKind, Place, digest, reachable
from lineage_gate.readers.dbt.definitions.indirect_code import with_indirect_ingredients
from lineage_gate.readers.dbt.definitions.settings import plain
from lineage_gate.readers.templates import source_digest
from lineage_gate.readers.yaml_values import listed, mapping
from lineage_gate.sql import text_digest
from lineage_gate.sql.stand_ins import FUNCTION_CALL

CONFIG = ("type", "volatility", "runtime_version", "entry_point", "packages", "snowflake")
"""The configs that go into CREATE FUNCTION. They are those of `FunctionConfig` in dbt-core 1.12."""
NAMES_THE_TARGET = re.compile(r"\btarget\.(?:schema|dataset|database|dbname|project|catalog)\b")
"""A body that does so renders otherwise for each target."""

_DEFAULTS = {"type": "scalar", "snowflake": {"quote_args": True}}
_NAMED_IN_JINJA = re.compile(r"""\bfunction\s*\((?:\s*['"][^'"]*['"]\s*,)?\s*['"]([^'"]+)['"]""")


@dataclass(frozen=True, slots=True, eq=False)
class UserFunction:
    name: str
    path: str
    line: int
    digests: Mapping[IngredientKind, str]
    text: str
    """Its code, in which to look for calls of other functions."""
    reads: Sequence[str] = ()
    aliases: Sequence[str] = ()


class UserFunctions:
    """An index of functions. `ancestors` gives the nodes that a node is built from, itself included."""

    def __init__(self, functions: Iterable[UserFunction], ancestors: Callable[[str], Iterable[str]]) -> None:
        self._by_name: dict[str, list[UserFunction]] = defaultdict(list)
        for function in functions:
            for name in {plain_name(each) for each in (function.name, *function.aliases)}:
                self._by_name[name].append(function)
        self._ancestors = cache(lambda node: frozenset(ancestors(node)))
        self._callees = cache(lambda caller: [own for name in self._called(caller.text) for own in self._by_name[name]])
        self._summary = cache(self._summarised)

    def mentioned_in(self, text: str) -> set[str]:
        """The names of which the text has every part. A quoted name may have other signs between those."""
        lowered = text.lower() if self._by_name else ""
        return {name for name in self._by_name if all(part in lowered for part in name.split("_"))}

    @property
    def reads(self) -> set[str]:
        """The nodes that any of the functions reads."""
        return {node for functions in self._by_name.values() for own in functions for node in own.reads}

    @property
    def digest(self) -> str:
        facts = (
            (name, own.path, own.digests, own.text, own.reads)
            for name, functions in self._by_name.items()
            for own in functions
        )
        return digest(*map(repr, facts))

    def added_to(self, definition: Definition, templates: Callable[[], str]) -> Definition:
        """The definition with the functions that it calls. Its `templates` count if its SQL may not show them all."""
        if not self._by_name:
            return definition
        texts = [*(sql.text for sql in definition.queries), *map(str, definition.settings.values())]
        texts += [templates()] if definition.opaque or definition.unverifiable else []
        summaries = [self._summary(name) for name in self._called(" ".join(texts))]
        # A function that reads a table built after its caller sees the last run's. That edge would close a cycle.
        reads = {node for _, nodes in summaries for node in nodes if definition.id not in self._ancestors(node)}
        if reads:
            places = {*definition.reads, *(Place(node, None) for node in reads)}
            definition = replace(definition, reads=tuple(sorted(places, key=str)))
        return with_indirect_ingredients(definition, {key: own for parts, _ in summaries for key, own in parts.items()})

    def _called(self, text: str) -> list[str]:
        # Finding every call is slow, and few nodes so much as mention one of the functions.
        if not (named := self.mentioned_in(text)):
            return []
        calls = {(found["declared"] or found["name"]).lower() for found in FUNCTION_CALL.finditer(text)}
        return sorted(named & (calls | set(map(plain_name, _NAMED_IN_JINJA.findall(text)))))

    def _summarised(self, name: str) -> tuple[dict[IngredientKey, Ingredient], set[str]]:
        """The ingredients for a call of this name, and the nodes that it reads. Both cover what it calls in turn."""
        first = self._by_name[name][0]
        functions = list(reachable(self._by_name[name], self._callees))
        parts = {}
        for kind in {kind for own in functions for kind in own.digests}:
            # SQL that covers only some of them must not be compared with SQL that covers all.
            if kind != "the SQL of function" or all(kind in own.digests for own in functions):
                digests = sorted(digest(own.name, own.digests[kind]) for own in functions if kind in own.digests)
                parts[IngredientKey(kind, name)] = Ingredient(digest(*digests), first.path, first.line)
        return parts, {node for own in functions for node in own.reads}


def plain_name(name: str) -> str:
    return re.sub(r"\W", "_", name).lower()


def definition_digest(
    properties: Mapping[str, Any], config: Mapping[str, Any], bodies: Sequence[str], dialect: str, *, is_sql: bool
) -> str:
    """A digest of a dbt function as written. `bodies` are its own, then those of its overloads."""
    stated = {key: config[key] for key in CONFIG if config.get(key) and config[key] != _DEFAULTS.get(key)}
    stated |= {"packages": sorted(map(str, listed(stated["packages"])))} if "packages" in stated else {}
    stated |= {"runtime_version": str(stated["runtime_version"])} if "runtime_version" in stated else {}
    forms = []
    for form, body in zip((properties, *map(mapping, listed(properties.get("overloads")))), bodies, strict=True):
        arguments = [
            (str(own.get("name")), text_digest(str(own.get("data_type")), dialect), str(own.get("default_value")))
            for own in map(mapping, listed(form.get("arguments")))
        ]
        returns = mapping(form.get("returns") or properties.get("returns")).get("data_type")
        code = source_digest(body, dialect, with_config=False) if is_sql else digest(body.strip())
        forms.append(digest(repr(arguments), text_digest(str(returns), dialect), code))
    return digest(json.dumps(plain(stated), sort_keys=True), *sorted(forms))


def sql_digest(bodies: Iterable[str], tables: Mapping[str, str], dialect: str) -> str:
    """A digest of rendered bodies that is the same for any target. `tables` has the id for each dotted name."""
    digests = []
    for body in bodies:
        text = re.sub(r'["`]', "", FUNCTION_CALL.sub(lambda found: found["declared"] or found["name"], body))
        for name in sorted(tables, key=len, reverse=True):
            text = re.sub(rf"(?<![\w.]){re.escape(name)}(?!\w)", plain_name(tables[name]), text, flags=re.IGNORECASE)
        digests.append(text_digest(text, dialect))
    return digest(*sorted(digests))
