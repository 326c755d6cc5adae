"""Proving that one side has only rows that the other has too, as often at most and with the same values.

>>> row_subset(compare_sql("select id from orders where amount > 5", "select id from orders where amount > 9"))
RowSubset(smaller='new', assumed=())
>>> row_subset(compare_sql("select sum(id) as n from orders", "select sum(id) as n from orders where amount > 9"))

The proof pairs the atoms of the two sides. The smaller side must then meet each condition of the larger one.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from lineage_gate.sql import operators as ops
from lineage_gate.sql.canonical import Comparison, compare
from lineage_gate.sql.canonical.keys import Knowledge
from lineage_gate.sql.canonical.terms import Atom, Binder, Block, Proof, Term, Terms, TooComplex
from lineage_gate.sql.canonical.without_rows import RowsAndColumns
from lineage_gate.sql.grades.grain import deduplicates
from lineage_gate.sql.grades.implication import Implication
from lineage_gate.sql.grades.pairing import PairedSide, atoms_in, branches_of, inner_rows, is_limit, is_union, step_of
from lineage_gate.sql.syntax import traits

_WORK_LIMIT = 150_000


class RowSubset(NamedTuple):
    smaller: Literal["old", "new"]
    assumed: tuple[str, ...]
    """The declared keys on which the proof rests."""


def row_subset(comparison: Comparison) -> RowSubset | None:
    """None also where a join's keys or a deduplication differ, which is a change of grain first."""
    old, new = comparison.old, comparison.new
    search = _SubsetSearch(comparison)
    with suppress(TooComplex, RecursionError):
        if found := search.subset(comparison):
            return found
        # A left join that is a lookup is no part of the rows, so it has no partner in an inner join.
        # To compare again with models inlined would cost too much.
        if len(old.lookups) != len(new.lookups) and old.view.use_keys and not old.view.inlined:
            bare = [(form.plan, replace(form.view, use_keys=False)) for form in (old, new)]
            return search.subset(compare(bare[0], bare[1]))
    return None


class _Pairs(NamedTuple):
    small: PairedSide
    large: PairedSide
    proof: Proof = frozenset()

    @property
    def label(self) -> str:
        return f"pair:{self.small.size + self.large.size}"

    def turned(self) -> _Pairs:
        return self._replace(small=self.large, large=self.small)

    def paired(self, small: Sequence[Atom], large: Sequence[Atom]) -> _Pairs:
        one, other = ({atom: f"{self.label}:{at}" for at, atom in enumerate(atoms)} for atoms in (small, large))
        return self._replace(small=self.small.labelled(one), large=self.large.labelled(other))

    def opened(self, small: Atom, large: Atom, *, is_group: bool = False) -> _Pairs:
        return self._replace(
            small=self.small.opened(small, self.label, is_group=is_group),
            large=self.large.opened(large, self.label, is_group=is_group),
        )

    def are_same(self, small: Term, large: Term) -> bool:
        own = self.small.of(small)
        return own is not None and own == self.large.of(large)


class _Clauses(NamedTuple):
    """The items of a FROM clause that have no partner yet, and all its conditions."""

    items: tuple[Term, ...]
    conditions: tuple[Term, ...]

    def without(self, item: Term, *merged: Term) -> _Clauses:
        """With some rows merged into it in place of an item."""
        items = [
            *(own for own in self.items if own is not item),
            *(own for rows in merged for own in rows.args[0].args),
        ]
        conditions = (*self.conditions, *(test for rows in merged for test in rows.args[1].args))
        return _Clauses(tuple(sorted(items, key=lambda own: own.serial)), conditions)


def _clauses(rows: Term) -> _Clauses:
    return _Clauses(rows.args[0].args, rows.args[1].args)


class _SubsetSearch:
    """A method that takes pairs yields the ways to extend them so that the small rows are among the large ones."""

    def __init__(self, comparison: Comparison) -> None:
        self._budget = Terms(_WORK_LIMIT)
        self._uses_keys = comparison.new.view.use_keys
        self._groups_are_strict = comparison.new.plan.definition.dialect not in traits.RUNS_UNGROUPED_COLUMNS

    def subset(self, comparison: Comparison) -> RowSubset | None:
        kept = [name for name in comparison.old.columns if name in comparison.new.columns]
        for old, new in comparison.terms:
            start = _Pairs(PairedSide(self._budget, "new"), PairedSide(self._budget, "old"))
            if pairs := self._with_columns(start, new, old, kept):
                return RowSubset("new", tuple(sorted(pairs.proof.union(comparison.assumed))))
            if pairs := self._with_columns(start.turned(), old, new, kept):
                return RowSubset("old", tuple(sorted(pairs.proof.union(comparison.assumed))))
        return None

    def _with_columns(
        self, start: _Pairs, small: RowsAndColumns, large: RowsAndColumns, names: list[str]
    ) -> _Pairs | None:
        found = self._rows(start, small[0], large[0])
        return next((own for own in found if all(own.are_same(small[1][n], large[1][n]) for n in names)), None)

    def _rows(self, pairs: _Pairs, small: Term, large: Term) -> Iterator[_Pairs]:
        # The uses of a very large CTE share their inner atoms, which can have only one partner.
        if any(map(pairs.small.has, atoms_in(small))) or any(map(pairs.large.has, atoms_in(large))):
            return
        yield from self._items(pairs, _clauses(small), _clauses(large))

    def _items(self, pairs: _Pairs, small: _Clauses, large: _Clauses) -> Iterator[_Pairs]:
        self._budget.spend(20)
        if not large.items:
            yield from self._conditions(pairs, small, large.conditions)
            return
        item = large.items[0]
        for own in small.items:
            for found in self._item(pairs, own, item):
                yield from self._items(found, small.without(own), large.without(item))
        for found, part in _parts_of(pairs, large, item):
            yield from self._items(found, small, part)
        for own in small.items:
            if isinstance(atom := own.tag, Atom) and is_limit(step_of(atom)) and (rows := inner_rows(atom)):
                unlimited = pairs._replace(small=pairs.small.unwrapped(atom))
                yield from self._items(unlimited, small.without(own, rows), large)

    def _item(self, pairs: _Pairs, small: Term, large: Term) -> Iterator[_Pairs]:
        if small.op != large.op:
            return
        if (paired := pairs.paired(atoms_in(small), atoms_in(large))).are_same(small, large):
            yield paired
        elif isinstance(small.tag, Atom) and isinstance(large.tag, Atom):
            yield from self._barrier(pairs, small.tag, large.tag)

    def _barrier(self, pairs: _Pairs, small: Atom, large: Atom) -> Iterator[_Pairs]:
        """Fewer rows before a union or a grouping give fewer after it. That does not hold for a LIMIT or an EXCEPT."""
        if is_union(small) and is_union(large):
            yield from self._branches(pairs.opened(small, large), branches_of(small), branches_of(large))
            return
        rows, other_rows, step, other_step = inner_rows(small), inner_rows(large), step_of(small), step_of(large)
        if not (rows and other_rows and step and other_step):
            return
        is_group = step.op == "group"
        if self._groups_are_strict if is_group else step.op == "as-is":
            inside = self._rows(pairs.opened(small, large, is_group=is_group), rows, other_rows)
            yield from (found for found in inside if found.are_same(step, other_step))

    def _branches(self, pairs: _Pairs, small: Sequence[Atom], large: Sequence[Atom]) -> Iterator[_Pairs]:
        if not small:
            yield pairs
            return
        for at, branch in enumerate(large if len(small) <= len(large) else ()):
            if (rows := inner_rows(small[0])) and (other_rows := inner_rows(branch)):
                for found in self._rows(pairs.opened(small[0], branch), rows, other_rows):
                    yield from self._branches(found, small[1:], [*large[:at], *large[at + 1 :]])

    def _conditions(self, pairs: _Pairs, small: _Clauses, wanted: Sequence[Term]) -> Iterator[_Pairs]:
        """The small side's remaining items must be joined on their keys, so that they only take rows away."""
        joined = [atom for item in small.items for atom in atoms_in(item)]
        if joined:
            block = Block(small.items, small.conditions, tuple(joined))
            if not self._uses_keys or (proof := Knowledge(block).picks_one_row()) is None:
                return
            pairs = pairs._replace(small=pairs.small.alone(joined), proof=pairs.proof | proof)
        shared = set(map(pairs.large.of, wanted))
        added = [test for test in small.conditions if pairs.small.of(test) not in shared]
        if any(deduplicates(test) or _is_join_key(test) for test in added if test.free.isdisjoint(joined)):
            return
        met = set(filter(None, map(pairs.small.of, small.conditions)))
        implication = Implication(pairs.small.of, pairs.large.of, partial(self._subquery, pairs), self._budget)
        if all(pairs.large.of(test) in met or implication.holds(small.conditions, test) for test in wanted):
            yield pairs

    def _subquery(self, pairs: _Pairs, known: Term, wanted: Term) -> bool:
        """Whether an EXISTS looks among fewer rows, or a NOT EXISTS among more."""
        if known.op == wanted.op == ops.NOT:
            return self._subquery(pairs.turned(), wanted.args[0], known.args[0])
        if not known.op == wanted.op == ops.EXISTS:
            return False
        one, other = known.args[0].tag, wanted.args[0].tag
        if not (isinstance(one, Binder) and isinstance(other, Binder)):
            return False
        return any(found.proof == pairs.proof for found in self._rows(pairs, one.rows, other.rows))


def _parts_of(pairs: _Pairs, large: _Clauses, item: Term) -> Iterator[tuple[_Pairs, _Clauses]]:
    """Parts of the large rows that lack the item: the matches of an outer join, or one branch of a union."""
    if item.op == ops.OPTIONAL:
        yield pairs._replace(large=pairs.large.matched(item.args[0])), large.without(item, item.args[0])
    elif ops.family(item.op) == "full":
        one, other = item.args[0].args
        part = large.without(item, one, other)
        matched = pairs._replace(large=pairs.large.matched(one).matched(other))
        yield matched, part._replace(conditions=(*part.conditions, *item.args[1].args))
    elif isinstance(union := item.tag, Atom):
        for branch in branches_of(union):
            if rows := inner_rows(branch):
                yield pairs._replace(large=pairs.large.unwrapped(union, branch)), large.without(item, rows)


def _is_join_key(test: Term) -> bool:
    return (
        test.op == ops.EQ and all(side.free for side in test.args) and test.args[0].free.isdisjoint(test.args[1].free)
    )
