"""A FROM clause as one block. Inner joins merge into it; the other kinds become items of it.

A lookup join is a left join that matches at most one row, so it leaves the rows alone. It is no part of the block: each
column that it gives is a subquery of its own, and adding or removing the join changes only those columns.

>>> show_terms("select o.id, c.name from orders o left join customers c on c.id = o.customer_id")
rows: from orders
id: orders.id
name: [lookup(customers.name) from customers where eq(customers.id, orders.customer_id)]
"""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace

from lineage_gate.sql import operators as ops
from lineage_gate.sql.canonical.barriers import Evaluated, is_total
from lineage_gate.sql.canonical.expressions import Frame
from lineage_gate.sql.canonical.grain.repeats import WHOLE, Usage
from lineage_gate.sql.canonical.keys import Knowledge
from lineage_gate.sql.canonical.rewrites.rewriting import Rewriting
from lineage_gate.sql.canonical.terms import (
    Atom,
    Block,
    Columns,
    Joined,
    Proof,
    Sources,
    Term,
    Terms,
    filtered,
    map_columns,
    product,
)
from lineage_gate.sql.plan import Join, Output, Source
from lineage_gate.sql.syntax import traits


@dataclass(slots=True)
class Joiner:
    """Evaluates FROM clauses. Without `use_keys`, it takes no join for a lookup."""

    terms: Terms
    rewriting: Rewriting
    use_keys: bool
    lookups: dict[Join, Proof] = field(default_factory=dict)
    """The joins that were shown to leave the rows alone."""

    def evaluate(
        self, tree: Source | Join, outer: Frame, uses: Mapping[Source, Usage], first: Evaluated | None = None
    ) -> Joined:
        """The block and columns of a join tree. `first` is its first source, if the caller has evaluated that."""
        joins = []
        while isinstance(tree, Join):
            joins.append(tree)
            tree = tree.left
        first = first or outer.evaluator.evaluate(tree.query, outer, uses.get(tree, WHOLE))
        block = first.block
        sources: Sources = {tree: first.column}
        for join in reversed(joins):
            # This comes before the right side is evaluated, as a lateral one reads these columns.
            block, sources = self._as_scalars(join, (block, sources))
            right = self.evaluate(join.right, outer.with_sources(sources, block), uses)
            block, sources = self._join(join, (block, sources), right, outer)
        keeps_order = (tree.keeps_order or self.rewriting.dialect in traits.SUBQUERIES_KEEP_ORDER) and not joins
        return (block if keeps_order else self.terms.loosened(block)), sources

    def _join(self, join: Join, left: Joined, right: Joined, outer: Frame) -> Joined:
        terms = self.terms
        scalars = self._as_scalars(join, right)
        if scalars is not right and not join.conditions:
            self.lookups[join] = frozenset()
        right = scalars
        both, sources = product(left[0], right[0]), {**left[1], **right[1]}
        tests = outer.with_sources(sources, both).tests(join.conditions)
        if join.kind == "inner":
            return self.rewriting.rows((filtered(both, tests), sources))
        if join.kind in {"semi", "anti"}:
            exists = terms.exists(terms.binder(self.rewriting.filtered(right[0], tests)))
            return filtered(left[0], [exists if join.kind == "semi" else terms.make(ops.NOT, [exists])]), left[1]
        if join.kind in {"left", "right"}:
            kept, optional = (left, right) if join.kind == "left" else (right, left)
            return self._one_sided(join, kept, optional, tests)
        # A full join, or one that we do not interpret, is one item that holds both sides.
        rows = [terms.rows(left[0]), terms.rows(right[0])]
        conditions = terms.make(ops.SET, self.rewriting.filtered(Block(), tests).conditions)
        sides = terms.make(ops.BAG if join.kind == "full" else ops.LIST, rows)
        item = terms.make(f"{join.kind}:{join.op}", (sides, conditions))
        nullable = self._nullable(left[1], rows[0], left[0].atoms) | self._nullable(right[1], rows[1], right[0].atoms)
        return Block((item,), (), both.atoms, both.order), nullable

    def _as_scalars(self, join: Join, side: Joined) -> Joined:
        """An inner join's side as scalar subqueries, if it has exactly one row and so adds none."""
        is_scalar = join.kind == "inner" and self.use_keys and is_total(side[0])
        return (Block(), self._looked_up(*side)) if is_scalar else side

    def _one_sided(self, join: Join, kept: Joined, optional: Joined, tests: list[Term]) -> Joined:
        """A left or right join. Its conditions count the same as the optional side's own filters."""
        terms = self.terms
        matches = self.rewriting.filtered(optional[0], tests)
        may_look_up = self.use_keys and not any(test.needs_rows for test in join.conditions)
        proof = Knowledge(matches).picks_one_row() if may_look_up else None
        if proof is not None:
            self.lookups[join] = proof
            return kept[0], {**kept[1], **self._looked_up(matches, optional[1], optional[0])}
        rows = terms.rows(matches)
        group = Block((terms.make(ops.OPTIONAL, [rows]),), (), matches.atoms, matches.order)
        return product(kept[0], group), {**kept[1], **self._nullable(optional[1], rows, matches.atoms)}

    def _looked_up(self, matches: Block, sources: Sources, table: Block | None = None) -> Sources:
        """The columns of at most one row, each as a subquery of its own."""
        binder = replace(self.terms.binder(matches), table=table)
        return map_columns(sources, lambda term: self.terms.lookup(binder, term))

    def _nullable(self, sources: Sources, rows: Term, atoms: tuple[Atom, ...]) -> Sources:
        """The columns of an outer join's optional side, with each expression marked as being on that side.

        Where no row matches, the side's `coalesce(x, 0)` is NULL, but the same expression after the join is 0.
        """

        side = frozenset(atoms)
        return {source: _Nullable(self.terms, columns, rows, side) for source, columns in sources.items()}


class _Nullable:
    """One source's columns on an optional side. A plain column passes a chain of full joins in one step."""

    __slots__ = ("_atoms", "_first", "_inner", "_rows", "_terms")

    def __init__(self, terms: Terms, inner: Columns, rows: Term, atoms: Set[Atom]) -> None:
        self._terms, self._inner, self._rows, self._atoms = terms, inner, rows, atoms
        self._first: _Nullable | None = (inner._first or inner) if isinstance(inner, _Nullable) else None

    def __call__(self, output: Output) -> Term:
        first = self._first or self
        term = first._inner(output)
        if first._is_plain(term) and self._is_plain(term):
            return term
        chain = [self]
        while isinstance(inner := chain[-1]._inner, _Nullable):
            chain.append(inner)
        for side in reversed(chain):
            term = term if side._is_plain(term) else self._terms.make(ops.NULLABLE, (side._rows, term))
        return term

    def _is_plain(self, term: Term) -> bool:
        return term.op == ops.COLUMN and term.tag in self._atoms
