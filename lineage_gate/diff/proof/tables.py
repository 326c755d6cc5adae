"""What a comparison may take for granted about the tables that one side reads: their keys, types and NULLs."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from lineage_gate.diff.ledger import Ledger
from lineage_gate.diff.side import DiffSide
from lineage_gate.model import name_of
from lineage_gate.sql import Plan
from lineage_gate.sql.canonical import (
    Type,
    View,
    declared_type,
    is_volatile,
)
from lineage_gate.sql.plan import Query
from lineage_gate.sql.syntax import traits

_CREATE = re.compile(r"(^|; )create\b", re.IGNORECASE)
_RETYPE = re.compile(r"; alter table\b[^;]*\b(type|modify)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class SideTables:
    """Answers the comparison's questions about the tables that one side reads."""

    side: DiffSide
    ledger: Ledger
    trusts_lax_keys: bool = False
    trusts_not_null: bool = True
    taken_as_not_null: set[str] = field(default_factory=set, compare=False)

    def plan_of(self, node: str) -> Plan | None:
        # A plan does not show the conversions of an ALTER.
        is_whole = self.side.follows_from_sql(node) and not self._script_has(node, _RETYPE)
        return next(iter(self.side.plans(node)), None) if is_whole else None

    def _script_has(self, node: str, statement: re.Pattern[str]) -> bool:
        definition = self.side.definition(node)
        return definition.build is None and any(statement.search(sql.text) for sql in definition.queries)

    def may_hide_collation(self, node: str) -> bool:
        if node not in self.side or self.side.follows_from_sql(node):
            return False
        return any("collate" in sql.text.lower() for sql in self.side.definition(node).queries)

    def query_of(self, node: str) -> Query | None:
        return next((plan.query for plan in self.side.plans(node)), None) if node in self.side else None

    def is_known_column(self, node: str, column: str) -> bool:
        return any(side.is_known_column(node, column) for side in (self.ledger.old, self.ledger.new))

    def keys_of(self, node: str) -> Sequence[Sequence[str]]:
        """Its keys. One that only the new side declares holds for the old side too, if its data is the same."""
        ledger = self.ledger
        own, new = (side.definition(node).keys if node in side else () for side in (self.side, ledger.new))
        if self.trusts_lax_keys and node in ledger.new:
            own = (*own, *(key.columns for key in ledger.new.definition(node).lax_keys))
        return [*own, *(key for key in new if not any(ledger.differs(node, column) for column in key))]

    def is_not_null(self, node: str, column: str) -> bool:
        """The new side must declare it. That holds for the old side too, if its data is the same."""
        is_own = _is_not_null(self.side, node, column) or not self.ledger.differs(node, column)
        holds = self.trusts_not_null and is_own and _is_not_null(self.ledger.new, node, column)
        if holds:
            self.taken_as_not_null.add(name_of(node, column))
        return holds

    def type_of(self, node: str, column: str) -> Type | None:
        """Its declared type, unless the sides disagree. One that only the new side declares holds for the old too."""
        old, new = (_declared_type(side, node, column) for side in (self.ledger.old, self.ledger.new))
        if node not in self.ledger.new or old == new:
            return old
        if old and new:
            return Type(new.family, is_guess=old.family != new.family)
        return new

    def enforces_types(self, node: str) -> bool:
        return node in self.side and (bool(self.side.build(node).casts) or self._script_has(node, _CREATE))


def _is_not_null(side: DiffSide, node: str, column: str) -> bool:
    if node not in side:
        return False
    definition, build, name = side.definition(node), side.build(node), column.lower()
    # A view has a contract's constraints in its YAML alone.
    promises = build.constraints if build.casts and definition.dialect not in traits.CONTRACTS_ALLOW_NULL else ()
    if definition.dialect not in traits.PRIMARY_KEYS_FORBID_NULL:
        keys = (promise.partition("(")[2].rstrip(")") for promise in promises if promise.startswith("primary_key"))
        promises = () if any(name in key.split(", ") for key in keys) else promises
    return name in definition.not_null or f"not_null ({name})" in promises


def _declared_type(side: DiffSide, node: str, column: str) -> Type | None:
    if not (stated := side.declared_type(node, column)):
        return None
    definition, written = side.definition(node), stated.lower()
    kind = declared_type(stated, definition.dialect)
    if kind and definition.kind == "seed" and column.lower() not in map(str.lower, side.build(node).casts):
        # dbt goes by the seed's values, whatever its YAML says.
        return Type(kind.family, is_guess=True)
    # A collation is part of a text's exact type.
    if "collate" in written or "citext" in written or (definition.may_be_collated and kind and kind.family == "text"):
        return Type("text") if kind is None or kind.family == "text" else kind
    return kind


def view_of(side: DiffSide, ledger: Ledger) -> View:
    """One side's tables as they are stored, with their keys."""
    return View(SideTables(side, ledger))


def has_volatile_plan(node: str, side: DiffSide) -> bool:
    """Whether two runs of one of the node's queries over the same data may differ."""
    view = View(SideTables(side, Ledger(side, side)), use_keys=False)
    return any(is_volatile(plan, view) for plan in side.plans(node))
