"""Tables with their fields, and explores with their joins, before any SQL is read."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from lineage_gate.model import reachable
from lineage_gate.readers.semantic.bi.lightdash.declarations import DeclaredTable
from lineage_gate.readers.semantic.drafts import Draft, Part
from lineage_gate.readers.semantic.entry import Entry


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
    is_assumed: bool = False
    """Whether it is an interval that exists only if the warehouse says that the column is a date."""
    uses: list[FieldUse] = field(default_factory=list)

    @property
    def reference(self) -> str:
        self.table.draft.parts.setdefault(self.part.name, self.part)
        return self.table.draft.reference(self.part.name)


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

    def table_called(self, alias: str) -> LightdashTable | None:
        return self.table if alias == self.table.name else self.joins[alias].table if alias in self.joins else None

    @cached_property
    def ids(self) -> dict[str, tuple[str, TableField]]:
        """The fields that a chart may use, with their table's name here, by id."""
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
