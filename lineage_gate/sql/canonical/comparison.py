"""What changed between two plans: the rows, and each column apart from the rows.

>>> change = compare_sql("select id, amount from orders", "select id, -amount as amount from orders where id > 5")
>>> change.same_rows, change.changed, change.differing
(False, ['amount'], ['id', 'amount'])
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from lineage_gate.sql.canonical.terms import TooComplex
from lineage_gate.sql.canonical.view import View
from lineage_gate.sql.canonical.without_rows import ColumnsWithoutRows, RowsAndColumns, tables_deciding_rows
from lineage_gate.sql.plan import Join, Output, Ref
from lineage_gate.sql.planner import Plan


@dataclass(frozen=True, slots=True)
class Form:
    """One side of a comparison: the hashes of its rows, its order and each column. Columns go by lower-case name."""

    plan: Plan
    view: View
    rows: str
    columns: Mapping[str, str]
    outputs: Mapping[str, Output]
    lookups: Collection[Join] = ()
    order: str = ""
    ungrouped: Sequence[Ref] = ()

    @property
    def is_sorted(self) -> bool:
        return self.order not in {"", self.rows}


@dataclass(frozen=True)
class Comparison:
    """The change from one plan to another. Whatever is not proven the same counts as changed."""

    old: Form
    new: Form
    assumed: tuple[str, ...] = ()
    """Declared and surrogate keys on which one side relies more often than the other, or on which a law relied."""
    terms: Sequence[tuple[RowsAndColumns, RowsAndColumns]] = ()
    """The two sides' terms in each attempt at a proof. To ask for a column may raise `TooComplex`."""
    size: int = 0
    """The work of evaluating both sides plainly."""
    _without_rows: dict[int, ColumnsWithoutRows] = field(default_factory=dict, init=False, compare=False)

    @property
    def same_rows(self) -> bool:
        return self.old.rows == self.new.rows

    @cached_property
    def differing(self) -> list[str]:
        """The columns on both sides whose values may differ. When the rows differ, that is all of them."""
        new = self.new.columns
        return [name for name, term in self.old.columns.items() if name in new and new[name] != term]

    @cached_property
    def changed(self) -> list[str]:
        """The columns on both sides that are computed in another way, whatever happened to the rows."""
        return [name for name in self.differing if not self.is_same_column(name, name)]

    def has_changed(self, name: str) -> bool:
        return name in self._changed_names

    @cached_property
    def _changed_names(self) -> frozenset[str]:
        return frozenset(self.changed)

    @cached_property
    def removed(self) -> list[str]:
        return [name for name in self.old.columns if name not in self.new.columns]

    @cached_property
    def added(self) -> list[str]:
        return [name for name in self.new.columns if name not in self.old.columns]

    @property
    def newly_ungrouped(self) -> Ref | None:
        """A column that only the new query selects without grouping by it or aggregating it."""
        known = {ref.output.name.lower() for ref in self.old.ungrouped}
        return next((ref for ref in self.new.ungrouped if ref.output.name.lower() not in known), None)

    @cached_property
    def distance(self) -> tuple[bool, int]:
        """How much is left unproven: whether the rows differ, and how many old columns have no equal."""
        unmatched = {self.old.columns[name] for name in self.removed}.difference(self.new.columns.values())
        return not self.same_rows, len(self.differing) + len(unmatched)

    def is_same_column(self, old_name: str, new_name: str) -> bool:
        """Whether the two are computed the same way. That proves their values equal only if the rows are the same."""
        if self.same_rows:
            return old_name in self.old.columns and self.old.columns[old_name] == self.new.columns.get(new_name)
        for attempt in self._attempts_without_rows():
            with suppress(TooComplex, RecursionError):
                if attempt.are_same(old_name, new_name) and not self._may_hide_a_crossing(attempt, old_name):
                    return True
        return False

    def columns_like(self, old_name: str) -> Iterator[str]:
        """The new columns that `is_same_column` may accept for an old one, found without trying each."""
        if self.same_rows:
            yield from self._new_by_hash.get(self.old.columns.get(old_name), ())
            return
        for attempt in self._attempts_without_rows():
            yield from attempt.columns_like(old_name)

    @cached_property
    def _new_by_hash(self) -> dict[str | None, list[str]]:
        found: dict[str | None, list[str]] = {}
        for name, own in self.new.columns.items():
            found.setdefault(own, []).append(name)
        return found

    def _may_hide_a_crossing(self, attempt: ColumnsWithoutRows, old_name: str) -> bool:
        """A filter that is only respelled looks edited in some attempts, which then miss that it crossed a window."""
        others = self._attempts_without_rows() if attempt.has_window(old_name) else ()
        return any(other.edited_clauses < attempt.edited_clauses for other in others)

    def _attempts_without_rows(self) -> Iterator[ColumnsWithoutRows]:
        for at, (old, new) in enumerate(self.terms):
            if at not in self._without_rows:
                with suppress(TooComplex, RecursionError):
                    self._without_rows[at] = ColumnsWithoutRows(old, new, self._deciding)
            if at in self._without_rows:
                yield self._without_rows[at]

    @cached_property
    def _deciding(self) -> set[str]:
        return tables_deciding_rows(self.terms)
