"""Tables with their fields, and explores with their joins, before any SQL is read."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from lineage_gate.model import reachable
from lineage_gate.readers.semantic.bi.lightdash.declarations import DeclaredTable
from lineage_gate.readers.semantic.drafts import Draft, Formula, Part
from lineage_gate.readers.semantic.entry import Entry
from lineage_gate.readers.semantic.sql_text import at_grain


@dataclass(eq=False, slots=True)
class TableField:
    """A dimension, one of its time intervals, or a metric."""

    table: LightdashTable
    part: Part
    entry: Entry
    parent: TableField | None = None
    """The dimension that an interval is taken of, or that a metric stands under."""
    interval: str = ""
    column: str = ""
    """The column that a dimension reads if it has no SQL."""
    may_have: Mapping[str, str] = field(default_factory=dict)
    """The intervals that it has if the warehouse says that it is a date, with the SQL of any custom one."""
    uses: list[FieldUse] = field(default_factory=list)

    @property
    def reference(self) -> str:
        return self.table.draft.reference(self.part.name)

    def assumed(self, interval: str) -> TableField:
        """One of the intervals that it may have. It becomes a member only now that something names it."""
        formula = Formula(at_grain(self.reference, interval), options={"sql": self.may_have[interval]})
        part = Part(f"{self.column}_{interval}", "dimension", self.part.line, formula, listed=True)
        part = self.table.draft.parts.setdefault(part.name, part)
        return TableField(self.table, part, self.entry, self, interval, uses=[("", self)])


def assumed_field(name: str, field_called: Callable[[str], TableField | None]) -> tuple[str, TableField] | None:
    """For a name that no field has: the interval that it may mean, after the name of that interval's dimension."""
    for sign in re.finditer("_", name):
        start, interval = name[: sign.start()], name[sign.end() :]
        if (dimension := field_called(start)) and interval in dimension.may_have:
            return start, dimension.assumed(interval)
    return None


FieldUse = tuple[str, TableField | None]
"""The name of a table in an explore, and the field taken from it, if any. An empty name means the user's own table."""


@dataclass(eq=False)
class LightdashTable:
    declared: DeclaredTable
    draft: Draft
    meta: Entry
    is_shown: bool
    """Whether the repository shows that people query it. Otherwise its members are only listed."""
    fields: dict[str, TableField] = field(default_factory=dict)
    explores: list[LightdashExplore] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.declared.name

    def has(self, column: str) -> bool:
        """Whether the column is documented."""
        return any(own.name.lower() == column.lower() for own in self.declared.columns)


@dataclass(eq=False, slots=True)
class TableJoin:
    alias: str
    table: LightdashTable | None
    entry: Entry
    part: Part
    uses: list[FieldUse] = field(default_factory=list)
    withheld: set[str] = field(default_factory=set)
    """The table's fields that no chart may use through this join."""


@dataclass(eq=False)
class LightdashExplore:
    name: str
    table: LightdashTable
    entry: Entry
    part: Part
    """The member for what every query of it has: its filters, and the joins that are always made."""
    joins: dict[str, TableJoin] = field(default_factory=dict)
    fields: dict[str, TableField] = field(default_factory=dict)
    """The dimensions that only this explore adds to its table."""

    @cached_property
    def tables(self) -> dict[str, LightdashTable]:
        """Its own table and the joined ones, by their names here."""
        return {alias: join.table for alias, join in self.joins.items() if join.table} | {self.table.name: self.table}

    def field_with(self, id: str) -> tuple[str, TableField] | None:
        """The field that a chart means by this id, after its table's name here."""
        if id in self._ids:
            return self._ids[id]
        found = assumed_field(id, lambda start: self._ids[start][1] if start in self._ids else None)
        return found and (self._ids[found[0]][0], found[1])

    @cached_property
    def _ids(self) -> dict[str, tuple[str, TableField]]:
        offered = {self.table.name: self.table.fields | self.fields}
        for alias, join in self.joins.items():
            fields = join.table.fields.items() if join.table else ()
            offered[alias] = {name: own for name, own in fields if name not in join.withheld}
        return {
            field_id(alias, name): (alias, own)
            for alias, fields in offered.items()
            for key, own in fields.items()
            for name in (key, own.part.name)
        }

    def joins_for(self, uses: Iterable[FieldUse]) -> list[TableJoin]:
        """The joins that bring these fields, and the fields that they use."""
        aliases = {alias for alias, _ in with_all_used(uses)}
        return [join for alias, join in self.joins.items() if alias in aliases]


def with_all_used(uses: Iterable[FieldUse]) -> set[FieldUse]:
    def used_by(use: FieldUse) -> list[FieldUse]:
        return [(alias or use[0], own) for alias, own in use[1].uses] if use[1] else []

    return set(reachable(uses, used_by))


def field_id(table: str, name: str) -> str:
    """The id by which charts know a field. Both names may hold underscores, so an id cannot be split again."""
    return f"{table}_{name.replace('.', '__')}"
