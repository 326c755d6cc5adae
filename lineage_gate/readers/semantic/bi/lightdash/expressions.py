"""Translating Lightdash's references, such as `${TABLE}.amount` and `${customers.region}`, into `Reference`s."""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lineage_gate.readers.semantic.bi.lightdash.tables import (
    FieldUse,
    LightdashExplore,
    LightdashTable,
    TableField,
    assumed_field,
)
from lineage_gate.readers.semantic.bi.liquid import plain_expression, plain_query, plain_table
from lineage_gate.readers.semantic.drafts import Draft
from lineage_gate.readers.semantic.entry import Entry
from lineage_gate.readers.semantic.sql_text import literal
from lineage_gate.readers.templates import has_jinja
from lineage_gate.readers.yaml_values import mapping
from lineage_gate.sql.semantic.references import BASE_OF, OWN_TABLE, Masked, Reference, rewrite_names

_FIELD = re.compile(r"\$\{([\w.-]+)\}")
_AT_QUERY_TIME = re.compile(r"(\b(?:from|join)\s+|[\w.`])?\$\{(?:lightdash|ld)\.([\w.-]+)\}(?=([\w.`])?)", re.I)
_PARAMETER = re.compile(r"(?<![\w.])(?:lightdash|ld)\.parameters\.(\w+(?:\.\w+)?)")
_COMMENT = re.compile(r"""('(?:\\.|[^'\\])*'|"[^"]*")|--[^\n]*|/\*.*?\*/""", re.DOTALL)
_QUERY = re.compile(r"\s*\(*\s*(?:select|with)\b", re.IGNORECASE)
_OWN = str(Reference(OWN_TABLE))


@dataclass(eq=False, slots=True)
class LightdashNames:
    """All that SQL may name."""

    config: Entry
    tables: dict[str, LightdashTable] = field(default_factory=dict)
    explores: dict[str, LightdashExplore] = field(default_factory=dict)

    def parameters_in(self, text: str) -> dict[str, Any]:
        """The default and type of each parameter that the text names."""
        found = {}
        for name in _PARAMETER.findall(text):
            table, _, own = name.rpartition(".")
            holder = self.tables[table].meta if table in self.tables else self.config
            entry = mapping(mapping(holder.get("parameters")).get(own))
            stated = {key: str(entry[key]) for key in ("default", "type") if entry.get(key) not in (None, "string")}
            found[f"parameter {name}"] = stated
        return found


def query_sql(text: str, dialect: str, line: int) -> str:
    """A query or a table's name, without what Lightdash fills in when it runs."""
    text = _without_query_values(text if _QUERY.match(text) else f"FROM {text}").removeprefix("FROM ")
    return (plain_query if _QUERY.match(text) else plain_table)(text, dialect, line) if has_jinja(text) else text


def _without_query_values(text: str) -> str:
    """Parameters and user attributes as calls of unknown functions, or as words where they are part of a name."""

    def stand_in(found: re.Match[str]) -> str:
        name = re.sub(r"^attr(?:ibute)?\.", "attributes.", found[2])
        return f"{found[1] or ''}ld_{re.sub(r'[.-]', '_', name)}{'' if found[1] or found[3] else '()'}"

    return _AT_QUERY_TIME.sub(stand_in, text)


class FieldTranslator:
    """Translates the SQL of one member, whose faults go to `draft`. Bare fields belong to the table called `alias`."""

    def __init__(
        self,
        names: LightdashNames,
        draft: Draft,
        table: LightdashTable,
        explore: LightdashExplore | None,
        alias: str = "",
    ) -> None:
        self._names, self._draft, self._table, self._explore, self._alias = names, draft, table, explore, alias
        self._explores = [explore] if explore else table.explores
        self.uses: list[FieldUse] = []
        self.options: dict[str, Any] = {}

    def expression(self, entry: Entry, key: str) -> str:
        text, line = entry.text(key), entry.line_of(key)
        self.options |= self._names.parameters_in(text)
        text = _without_query_values(text)
        text = plain_expression(text, self._draft.dialect, line) if has_jinja(text) else text
        text = _COMMENT.sub(lambda found: found[1] or " ", text)
        sql = _FIELD.sub(lambda found: self.field(found[1], line), text)
        if self._alias:
            sql = sql.replace(_OWN, self._alias)
        is_qualified = re.search(r"(?<![\w.])(?!lgref)[^\W\d]\w*[\"`]?\.", Masked(sql).text)
        return rewrite_names(sql, self._draft.dialect, self._column) if is_qualified or self._alias else sql

    def field(self, path: str, line: int, *, any_case: bool = False) -> str:
        """The SQL for `field` or `table.field`."""
        if path == "TABLE":
            return _OWN
        alias, _, name = path.rpartition(".")
        alias = alias or self._alias or self._table.name
        if (called := self._table_called(alias)) is None:
            return self._draft.dangling("table", alias, line, subject=path)
        alias, table = called
        scoped = self._explore.fields if self._explore and table is self._explore.table else {}
        if (found := _find(ChainMap(scoped, table.fields), name, any_case)) is None:
            return self._draft.dangling("field", f"{alias}.{name}", line)
        self.uses.append(("" if alias == self._table.name and not self._alias else alias, found))
        return _under_alias(found.reference, alias, table)

    def _table_called(self, alias: str) -> tuple[str, LightdashTable] | None:
        """The table, after its name in the explore. A field is compiled in each explore that has its table."""
        if alias == self._table.name and not self._alias:
            return alias, self._table
        for explore in self._explores:
            if table := explore.tables.get(alias):
                return alias, table
            for join in explore.joins.values():
                if join.table and join.table.name == alias:
                    return join.alias, join.table
        if self._explore:
            return None
        hosts = (own for own in self._names.explores.values() if self._table in own.tables.values())
        table = next(filter(None, (own.tables.get(alias) for own in hosts)), self._names.tables.get(alias))
        return (alias, table) if table else None

    def _column(self, names: Sequence[str]) -> tuple[str, int] | None:
        """A table's name in the explore is its alias in the query, so it qualifies columns without braces too."""
        home = self._explore.table if self._explore else self._table
        known = {alias: table for explore in reversed(self._explores) for alias, table in explore.tables.items()}
        if names[1:]:
            alias = next((own for own in (home.name, *known) if own.lower() == names[0].lower()), "")
        else:
            # A bare column in a join's condition may be any table's, and only the documentation says which.
            alias = next((own for own in (self._alias, *known) if own in known and known[own].has(names[0])), "")
            alias = "" if home.has(names[0]) or not self._alias else alias
        if not alias:
            return None
        if alias == home.name:
            return _OWN, 1
        self.uses.append((alias, None))
        column = Reference(BASE_OF + known[alias].draft.name, names[:2][-1])
        return _under_alias(str(column), alias, known[alias]), len(names[:2])


def _find(fields: Mapping[str, TableField], name: str, any_case: bool) -> TableField | None:
    others = (own for key, own in fields.items() if any_case and key.lower() == name.lower())
    if found := fields.get(name) or next(others, None):
        return found
    return assumed[1] if (assumed := assumed_field(name, fields.get)) else None


def _under_alias(sql: str, alias: str, table: LightdashTable) -> str:
    """Keeps apart the same field of a table that is joined twice."""
    return sql if alias == table.name else f"JOINED_AS({literal(alias)}, {sql})"
