"""How one side of a comparison sees the tables that a plan reads."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from lineage_gate.model import REMAINDER
from lineage_gate.sql.canonical.types import Type
from lineage_gate.sql.layout import Layouts
from lineage_gate.sql.plan import Output, Query, Source
from lineage_gate.sql.planner import Plan


class TableInfo(Protocol):
    def plan_of(self, node: str) -> Plan | None:
        """The exact plan of a node whose content follows from its SQL alone."""

    def may_hide_collation(self, node: str) -> bool:
        """Whether the node has no such plan, and its SQL says COLLATE."""

    def query_of(self, node: str) -> Query | None:
        """The query that gives a node its columns, whatever else decides its content."""

    def is_known_column(self, node: str, column: str) -> bool:
        """Whether any SQL, on either side, shows that an open table has this column."""

    def keys_of(self, node: str) -> Sequence[Sequence[str]]:
        """Its declared keys."""

    def is_not_null(self, node: str, column: str) -> bool:
        """Whether a test or a constraint allows no NULL in the column."""

    def type_of(self, node: str, column: str) -> Type | None:
        """A column's declared type."""

    def enforces_types(self, node: str) -> bool:
        """Whether the node's table is made with its declared types, whatever its SQL gives."""


def own_name(node: str, column: str | None) -> str:
    return node if column is None else column.lower()


def marked(name: str, side: str) -> str:
    """A name for data that differs between the sides, which the other side's name for it cannot equal."""
    return f"{name}@{side}"


def unmarked(name: str) -> str:
    return name.removesuffix("@old").removesuffix("@new")


@dataclass(slots=True)
class ColumnFacts:
    """What was worked out about stored columns, by node, dialect and name. To find it takes the SQL of all upstream."""

    types: dict[tuple[str, str, str], Type | None] = field(default_factory=dict)
    collated: dict[tuple[str, str, str], bool] = field(default_factory=dict)
    is_cut_off: bool = False
    """Whether a search went too deep to finish. One that starts nearer to the sources may then find more."""


@dataclass(frozen=True)
class View:
    """The same plan gives other terms under another view, such as one that inlines the models that it reads."""

    tables: TableInfo
    inlined: Set[str] = frozenset()
    """The nodes whose SQL takes the place of their table, as if they were CTEs."""
    name: Callable[[str, str | None], str] = own_name
    """The name in terms of a node's rows (given None) or a column. Equal names on the two sides mean equal data."""
    use_keys: bool = True
    orders: Mapping[str, str] = field(default_factory=dict)
    """For a node whose ORDER BY differs between the sides, a name for its order on this side."""
    unfolds: bool = False
    """Whether the rewrites write out calls such as `abs`. See `rewrites/unfolding.py`."""
    facts: ColumnFacts = field(default_factory=ColumnFacts, compare=False)
    """The views of one side's tables may share them."""

    @cached_property
    def layouts(self) -> Layouts:
        return Layouts(self.tables.query_of, lambda node: unmarked(self.name(node, None)))

    def has_unlisted(self, sources: Iterable[Source], name: str) -> bool:
        """Whether one of these sources is known to have the column among those that it does not list."""
        return any(
            source.query.has_shown(name) or self.tables.is_known_column(table, name)
            for source in sources
            for table in source.query.open_tables(name)
        )

    def inside(self, node: str) -> Plan | None:
        """The node's plan, if it is inlined."""
        return self.tables.plan_of(node) if node in self.inlined else None


def output_named(query: Query, name: str) -> Output | None:
    return query.remainder if name == REMAINDER else query.named(name)
