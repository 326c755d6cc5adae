"""Caching analysed SQL, so that what two sides, two passes or two runs share is parsed once."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from lineage_gate.analysis.description import Description, describe
from lineage_gate.analysis.node_catalog import open_shape
from lineage_gate.model import Definition, InputError, Shape
from lineage_gate.runtime import Cache, Codec, Overrun, codec_for, key_of, task
from lineage_gate.sql import FoundTable, Summary, TableFinder, plan_definition, summarise
from lineage_gate.sql.summary import unanalysed
from lineage_gate.sql.writes.dictionaries import dictionary_config


class Analysed(NamedTuple):
    summary: Summary
    tables: dict[str, str]
    """Every table name that the SQL asked for, with a digest of the answer. The summary depends on nothing else."""
    parents: tuple[str, ...]
    """The sources of its edges."""


@dataclass(slots=True)
class _Recorder:
    """A catalog that notes which tables it was asked for."""

    catalog: TableFinder
    tables: dict[str, FoundTable] = field(default_factory=dict)

    def table(self, name: str) -> FoundTable:
        if name not in self.tables:
            self.tables[name] = self.catalog.table(name)
        return self.tables[name]


@dataclass(frozen=True, slots=True)
class _UnknownTables:
    definition: Definition

    def table(self, name: str) -> FoundTable:
        node = self.definition.relations.get(name, f"source.{name}")
        return FoundTable(node, Shape() if node == self.definition.id else open_shape(node))


class Memo:
    def __init__(self, cache: Cache | None = None) -> None:
        self.cache = cache or Cache()
        self._latest: dict[str, tuple[Definition, dict[str, FoundTable], Analysed]] = {}
        self._tables: dict[str, tuple[FoundTable, str]] = {}
        self._described: dict[str, tuple[Definition, Summary, Description]] = {}

    def analyse(self, definition: Definition, catalog: TableFinder) -> Analysed:
        """The cached or fresh analysis. The two sides mostly share definition objects, so identity is tried first."""
        latest = self._latest.get(node := definition.id)
        if latest and latest[0] is definition and list(map(catalog.table, latest[1])) == list(latest[1].values()):
            return latest[2]
        recorder = _Recorder(catalog)
        analysed = self._cached_or_fresh(definition, recorder)
        self._latest[node] = definition, {name: recorder.table(name) for name in analysed.tables}, analysed
        return analysed

    def _cached_or_fresh(self, definition: Definition, asked: _Recorder) -> Analysed:
        def is_current(analysed: Analysed) -> bool:
            return all(self._table_key(asked.table(name)) == answer for name, answer in analysed.tables.items())

        def kept(summary: Summary, codec: Codec | None) -> Analysed:
            tables = {name: self._table_key(table) for name, table in recorder.tables.items()}
            parents = tuple(sorted({edge.source for edge in summary.edges}))
            return self.cache.keep(key, codec, Analysed(summary, tables, parents))

        key, codec = _digest(definition), codec_for(Analysed)
        if isinstance(known := self.cache.find(key, codec, is_current), Analysed):
            return known
        recorder = _Recorder(asked)
        try:
            with task(definition.path or definition.name, key):
                summary = summarise(definition, recorder)
            return kept(summary, codec)
        except InputError:
            raise
        except Overrun as overrun:
            summary = unanalysed("limit-exceeded", f"the SQL {overrun}. Split it into several models.")
        except Exception as error:
            message = f"lineage-gate failed on this node ({type(error).__name__}). Please report this as a bug."
            summary = unanalysed("internal-error", message)
        # The failure may not happen on another run or machine, so it is kept in memory only.
        return kept(summary, None)

    def shape_over_unknown_inputs(self, definition: Definition) -> Shape | None:
        """The shape that its SQL gives if nothing is known of any table's columns. None if it cannot be analysed."""
        key, codec = key_of("shape", _digest(definition)), codec_for(tuple[Shape | None])
        if (known := self.cache.find(key, codec)) is None:
            try:
                with task(definition.path or definition.name, key):
                    known = (plan_definition(definition, _UnknownTables(definition))[0].query.shape,)
            except InputError:
                raise
            except Exception:
                # The node's own analysis then says what is wrong.
                return None
            self.cache.keep(key, codec, known)
        shape: Shape | None = known[0]
        return shape

    def _table_key(self, table: FoundTable) -> str:
        known = self._tables.get(table.id)
        if not (known and known[0] == table):
            known = self._tables[table.id] = table, _table_digest(table)
        return known[1]

    def describe(self, definition: Definition, summary: Summary) -> Description:
        """The node's columns and lines. Cached by identity, since equal definitions may lie on different lines."""
        known = self._described.get(definition.id)
        if not (known and known[0] is definition and known[1] is summary):
            known = self._described[definition.id] = definition, summary, describe(definition, summary)
        return known[2]


def _digest(definition: Definition) -> str:
    """A cache key over every part of a definition that planning may read."""
    members = [(member.name, member.role, member.sql.text, member.settings) for member in definition.members]
    columns = "\n".join([f"{column.name}\0{column.type}" for column in definition.columns])
    flags = (definition.sql is None, definition.closed, definition.loaded, definition.stateful, definition.bi_tool)
    names = (definition.extra_columns, definition.relations, definition.aliases, definition.framework)
    rest = repr((members, flags, names, definition.settings, dictionary_config(definition)))
    return key_of("sql", definition.id, definition.dialect, rest, columns, *(q.text for q in definition.queries))


def _table_digest(table: FoundTable) -> str:
    shape = table.shape
    facts = table.id, table.missing, shape.open_tables, shape.remainder, shape.hidden, len(shape.columns)
    return key_of(repr(facts), "\0".join(shape.columns))
