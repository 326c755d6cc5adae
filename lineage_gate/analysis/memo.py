"""Remembering analysed SQL, so that what two sides or two passes share is parsed once."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from lineage_gate.model import Definition
from lineage_gate.sql import Catalog, Summary, Table, summarise


class Analysed(NamedTuple):
    summary: Summary
    tables: dict[str, Table]
    """Every table name that the SQL asked for, with the answer. The summary depends on nothing else."""


@dataclass(slots=True)
class _Recorder:
    catalog: Catalog
    tables: dict[str, Table] = field(default_factory=dict)

    def table(self, name: str) -> Table:
        if name not in self.tables:
            self.tables[name] = self.catalog.table(name)
        return self.tables[name]


class Memo:
    def __init__(self) -> None:
        self._known: dict[Hashable, list[Analysed]] = {}

    def analyse(self, definition: Definition, catalog: Catalog) -> Analysed:
        known = self._known.setdefault(_key(definition), [])
        for analysed in known:
            if all(catalog.table(name) == table for name, table in analysed.tables.items()):
                return analysed
        recorder = _Recorder(catalog)
        known.append(Analysed(summarise(definition, recorder), recorder.tables))
        return known[-1]


def _key(definition: Definition) -> Hashable:
    members = tuple((m.name, m.role, m.sql.text, repr(m.settings)) for m in definition.members)
    queries = tuple(sql.text for sql in definition.queries)
    return (definition.id, definition.dialect, queries, members, definition.columns, definition.extra_columns)
