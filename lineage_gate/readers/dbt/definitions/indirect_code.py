"""Code that shapes a table without appearing in its SQL: materialisations, strategies and SQL functions.

Only a digest of that code can show an edit to it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from lineage_gate.model import Definition, Ingredient, IngredientKey, digest, reachable
from lineage_gate.readers.dbt.building.added_columns import altered_in, columns_added_by
from lineage_gate.readers.dbt.project.macros import words_in_tags
from lineage_gate.readers.templates import source_digest

_FUNCTION = re.compile(
    r"\bcreate\s+(?:or\s+\w+\s+)?(?:(?:secure|external|aggregate|table|temp|temporary)\s+)*(?:function|macro)\s+"
    r"""(?:if\s+not\s+exists\s+)?(?:\{\{[^{}]{0,200}\}\}|[\w."`-]){0,200}?(\w+)["`]?\s*\(""",
    re.IGNORECASE,
)
CREATES_FUNCTION = re.compile(r"\bcreate\s[^;(]{0,200}?\b(?:function|macro)\s", re.IGNORECASE)
_CALL = re.compile(r"""\b(\w+)["`]?\s*\(""")
_BUILDS_INCREMENTAL = ("get_merge_sql", "get_delete_insert_merge_sql", "get_insert_overwrite_merge_sql")
_BUILDS_SNAPSHOT = ("snapshot_staging_table", "snapshot_merge_sql", "snapshot_hash_arguments", "build_snapshot_table")


class Code(NamedTuple):
    name: str
    """A macro's name, `materialization NAME`, or that of a project-wide hook."""
    text: str
    path: str
    line: int


class IndirectCode:
    """An index of the root project's `code`. `prefixes` are the adapter prefixes that dispatch tries."""

    def __init__(self, code: Iterable[Code], dialect: str, prefixes: tuple[str, ...]) -> None:
        self._dialect = dialect
        self._by_name: dict[str, list[Code]] = {}
        """A dispatched macro is also under its plain name. With no dialect, every warehouse's version is."""
        self._functions: dict[str, list[Code]] = {}
        self._ingredients: dict[tuple[Code, ...], Ingredient] = {}
        self._added: dict[str, list[str]] = {}
        """The columns that each materialization adds."""
        for each in code:
            prefix, _, plain = each.name.partition("__")
            self._by_name.setdefault(each.name, []).append(each)
            if plain and (not dialect or f"{prefix}__" in prefixes):
                self._by_name.setdefault(plain, []).append(each)
            for function in functions_in(each):
                self._functions.setdefault(function.name, []).append(function)

    def added_to(self, definition: Definition, materialized: str, source: Callable[[], str]) -> Definition:
        """The definition, with the indirect code that may shape its table among its ingredients."""
        found = self._builders(definition, materialized)
        if definition.kind == "model" and (added := self._added_columns(definition, materialized)):
            definition = replace(definition, extra_columns=added)
        if definition.problems or not self._dialect:
            found |= self._versions(definition)
        if self._functions:
            text = (" ".join(sql.text for sql in definition.queries) or source()).lower()
            # Finding every call is slow, and few nodes so much as mention one of the functions.
            named = {name for name in self._functions if name in text}
            called = named and named.intersection(_CALL.findall(text))
            found |= {IngredientKey("function", name): self._functions[name] for name in called}
        return with_indirect_ingredients(
            definition, {label: self._ingredient(code) for label, code in found.items() if code}
        )

    def _added_columns(self, definition: Definition, materialized: str) -> tuple[str, ...]:
        hooks = (hook for hook in definition.settings.get("post_hook", ()) if hook.startswith("alter table "))
        own = rf"alter table (?:if exists )?\S*\b{re.escape(definition.name.lower())}\W? "
        altered = [name for hook in hooks if re.match(own, hook) for name in altered_in(hook.partition(";")[0])]
        if materialized not in self._added:
            code = reachable(self._by_name.get(f"materialization {materialized}", []), self._mentioned)
            self._added[materialized] = sorted({name for each in code for name in columns_added_by(each.text)})
        return tuple(dict.fromkeys((*self._added[materialized], *altered)))

    def _builders(self, definition: Definition, materialized: str) -> dict[IngredientKey, list[Code]]:
        names = []
        if definition.kind == "snapshot":
            names += [*_BUILDS_SNAPSHOT, f"snapshot_{definition.settings.get('strategy')}_strategy"]
        elif materialized == "incremental":
            strategy = str(definition.settings.get("incremental_strategy", "merge")).replace("+", "_")
            names += [*_BUILDS_INCREMENTAL, f"get_incremental_{strategy}_sql", "get_incremental_default_sql"]
        materialization = IngredientKey("materialization", materialized)
        macros = {IngredientKey("macro", name): self._by_name.get(name, []) for name in names}
        return macros | {materialization: self._by_name.get(str(materialization), [])}

    def _versions(self, definition: Definition) -> dict[IngredientKey, list[Code]]:
        """The macros that dispatch might choose if the macro's package were installed, or the warehouse known."""
        missing = [found.subject.rpartition(".")[2] for found in definition.problems if found.code == "unknown-macro"]
        defaults = [] if self._dialect else [key.name.partition("default__")[2] for key in definition.ingredients]
        return {
            IngredientKey("a dispatched version of macro", name): [
                code
                for code in self._by_name.get(name, ())
                if code.name != name and IngredientKey("macro", code.name) not in definition.ingredients
            ]
            for name in (*missing, *defaults)
        }

    def _ingredient(self, code: list[Code]) -> Ingredient:
        if (key := tuple(code)) not in self._ingredients:
            digests = sorted({source_digest(each.text, self._dialect) for each in reachable(code, self._mentioned)})
            self._ingredients[key] = Ingredient(digest(*digests), code[0].path, code[0].line)
        return self._ingredients[key]

    def _mentioned(self, caller: Code) -> list[Code]:
        return [code for word in words_in_tags(caller.text) for code in self._by_name.get(word, ())]


def with_indirect_ingredients(definition: Definition, found: Mapping[IngredientKey, Ingredient]) -> Definition:
    if not found:
        return definition
    ingredients = {**definition.ingredients, **{key._replace(shows_in_sql=False): part for key, part in found.items()}}
    return replace(definition, ingredients=dict(sorted(ingredients.items())))


def functions_in(code: Code) -> Iterator[Code]:
    """The SQL functions that the code creates. Each includes the text before the first, which may set its values."""
    text = re.sub(r"\{%-?\s*endmacro\s*-?%\}\Z", "", code.text)
    starts = list(_FUNCTION.finditer(text)) if "create" in text.lower() else []
    opening = text[: starts[0].start()].partition("%}")[2] if starts else ""
    for start, following in pairwise([*starts, None]):
        assert start
        body = text[start.start() : following.start() if following else None]
        yield Code(start[1].lower(), opening + body, code.path, code.line + text.count("\n", 0, start.start()))
