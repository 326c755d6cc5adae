"""Remembering analysed SQL, so that what two sides, two passes or two runs share is parsed once."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from lineage_gate.analysis.description import Description, describe
from lineage_gate.model import Definition, InputError, digest
from lineage_gate.runtime import Cache, Overrun, codec_for, task
from lineage_gate.sql import Catalog, Summary, Table, summarise
from lineage_gate.sql.summary import unanalysed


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
    def __init__(self, cache: Cache | None = None) -> None:
        self._cache = cache or Cache()
        self._keys: dict[str, tuple[Definition, str]] = {}
        self._described: dict[str, tuple[Definition, Summary, Description]] = {}

    def analyse(self, definition: Definition, catalog: Catalog) -> Analysed:
        def holds(analysed: Analysed) -> bool:
            return all(catalog.table(name) == table for name, table in analysed.tables.items())

        key, codec, recorder = self._key(definition), codec_for(Analysed), _Recorder(catalog)
        if isinstance(known := self._cache.find(key, codec, holds), Analysed):
            return known
        try:
            with task(definition.path or definition.name, key):
                summary = summarise(definition, recorder)
            return self._cache.keep(key, codec, Analysed(summary, recorder.tables))
        except InputError:
            raise
        except Overrun as overrun:
            summary = unanalysed("limit-exceeded", f"the SQL {overrun}. Split it into several models.")
        except Exception as error:
            message = f"lineage-gate failed on this node ({type(error).__name__}). Please report this as a bug."
            summary = unanalysed("internal-error", message)
        # Another machine may do better, so this is not written to the disk.
        return self._cache.keep(key, None, Analysed(summary, recorder.tables))

    def _key(self, definition: Definition) -> str:
        known = self._keys.get(definition.id)
        if not (known and known[0] is definition):
            known = self._keys[definition.id] = definition, _digest(definition)
        return known[1]

    def describe(self, definition: Definition, summary: Summary) -> Description:
        """By identity, since equal definitions may have other lines."""
        known = self._described.get(definition.id)
        if not (known and known[0] is definition and known[1] is summary):
            known = self._described[definition.id] = definition, summary, describe(definition, summary)
        return known[2]


def _digest(definition: Definition) -> str:
    """Of all that planning may read of a definition."""
    members = [(member.name, member.role, member.sql.text, member.settings) for member in definition.members]
    columns = "\n".join([f"{column.name}\0{column.type}" for column in definition.columns])
    flags = (definition.sql is None, definition.closed, definition.loaded, definition.stateful)
    names = (definition.extra_columns, definition.relations, definition.aliases)
    rest = repr((members, flags, names, definition.settings))
    return digest("sql", definition.id, definition.dialect, columns, rest, *(sql.text for sql in definition.queries))
