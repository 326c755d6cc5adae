"""Which node a semantic layer means by a table's name in the warehouse."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from lineage_gate.model import Deferred, Definition, name_of

_QUOTES = re.compile(r'["`\[\]]')


class Tables:
    """A repository rarely knows the schema that its models are built in, while a cube must spell it out."""

    def __init__(self, entries: Sequence[Definition | Deferred]) -> None:
        self._entries = entries
        self._definitions = [entry for entry in entries if isinstance(entry, Definition)]
        self._aliases = {alias: each.id for each in self._definitions for alias in each.aliases}

    @cached_property
    def _built(self) -> dict[str, list[tuple[str, str]]]:
        """By table name, the id of each node that the project builds, and the schema that its settings name."""
        built = defaultdict(list)
        for entry in self._entries:
            if entry.id.startswith(("model.", "seed.", "snapshot.")):
                *schemas, table = name_of(entry.id).lower().split(".")
                if isinstance(entry, Definition):
                    table = _QUOTES.sub("", entry.about.get("relation", table)).lower().rpartition(".")[2]
                built[table].append((entry.id, "".join(schemas[-1:])))
        return built

    @cached_property
    def _all_sql(self) -> str:
        return _QUOTES.sub("", " ".join(sql.text for each in self._definitions for sql in each.queries)).lower()

    def model_behind(self, name: str) -> str | None:
        """None where the name is a known alias, or a table that the project's own SQL reads, or means no one model."""
        *schemas, table = name.split(".")
        qualified = ".".join([*schemas[-1:], table])
        if name in self._aliases or (schemas and qualified in self._aliases):
            return None
        found = [node for node, schema in self._built.get(table, ()) if not (schema and schemas)]
        if len(found) != 1 or (schemas and re.search(rf"(?<!\w){re.escape(qualified)}(?!\w)", self._all_sql)):
            return None
        return found[0]

    def known(self, names: Iterable[str]) -> set[str]:
        """The nodes that have one of these names as an alias, with or without its database."""
        spellings = (spelling for name in names for spelling in (name, ".".join(name.split(".")[-2:])))
        return {self._aliases[spelling] for spelling in spellings if spelling in self._aliases}
