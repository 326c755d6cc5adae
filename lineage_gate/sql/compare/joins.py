"""A FROM clause as one block. Inner joins merge into it; the other kinds become items of it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from lineage_gate.sql.compare.frames import Columns, Frame
from lineage_gate.sql.compare.keys import Knowledge
from lineage_gate.sql.compare.terms import Atom, Block, Proof, Term, Terms, filtered, product
from lineage_gate.sql.plan import Join, Output, Source

Sources = Mapping[Source, Columns]


@dataclass(slots=True)
class Joiner:
    terms: Terms
    use_keys: bool
    lookups: dict[Join, Proof] = field(default_factory=dict)
    """The outer joins that were shown to leave the rows alone."""

    def evaluate(self, tree: Source | Join, outer: Frame) -> tuple[Block, Sources]:
        joins = []
        while isinstance(tree, Join):
            joins.append(tree)
            tree = tree.left
        first = outer.evaluator.evaluate(tree.query, outer)
        left: tuple[Block, Sources] = first.block, {tree: first.column}
        for join in reversed(joins):
            left = self._join(join, left, self.evaluate(join.right, outer.with_sources(left[1], left[0])), outer)
        return left

    def _join(
        self, join: Join, left: tuple[Block, Sources], right: tuple[Block, Sources], outer: Frame
    ) -> tuple[Block, Sources]:
        terms = self.terms
        both, sources = product(left[0], right[0]), {**left[1], **right[1]}
        tests = outer.with_sources(sources, both).terms(join.conditions)
        if join.kind == "inner":
            return filtered(both, tests), sources
        if join.kind in {"semi", "anti"}:
            exists = terms.make(
                "exists", [terms.scope(terms.binder(filtered(right[0], tests)), terms.make("subquery"))]
            )
            return filtered(left[0], [exists if join.kind == "semi" else terms.make("not", [exists])]), left[1]
        if join.kind in {"left", "right"}:
            kept, optional = (left, right) if join.kind == "left" else (right, left)
            return self._one_sided(join, kept, filtered(optional[0], tests), optional[1])
        sides = [terms.rows(left[0]), terms.rows(right[0])]
        conditions = terms.make("set", filtered(Block(), tests).conditions)
        item = terms.make(
            f"{join.kind}:{join.op}", (terms.make("bag" if join.kind == "full" else "list", sides), conditions)
        )
        nullable = self._nullable(left[1], sides[0], left[0].atoms) | self._nullable(right[1], sides[1], right[0].atoms)
        return Block((item,), (), both.atoms, both.order), nullable

    def _one_sided(
        self, join: Join, kept: tuple[Block, Sources], matches: Block, sources: Sources
    ) -> tuple[Block, Sources]:
        """`matches` is the optional side under the join's conditions, which count the same as its own filters."""
        terms = self.terms
        may_look_up = self.use_keys and not any(test.needs_rows for test in join.conditions)
        proof = Knowledge(matches).picks_one_row() if may_look_up else None
        if proof is None:
            rows = terms.rows(matches)
            optional = Block((terms.make("optional", [rows]),), (), matches.atoms, matches.order)
            return product(kept[0], optional), {**kept[1], **self._nullable(sources, rows, matches.atoms)}
        self.lookups[join] = proof
        binder = terms.binder(matches)

        def looked_up(columns: Columns) -> Columns:
            return lambda output: terms.scope(binder, terms.make("lookup", [columns(output)]))

        return kept[0], {**kept[1], **{source: looked_up(columns) for source, columns in sources.items()}}

    def _nullable(self, sources: Sources, rows: Term, atoms: tuple[Atom, ...]) -> dict[Source, Columns]:
        """A plain column is null where its row is missing. An expression is not, so it remembers the side it is on."""

        def guarded(columns: Columns) -> Columns:
            def column(output: Output) -> Term:
                term = columns(output)
                return term if term.op == "column" and term.tag in atoms else self.terms.make("nullable", (rows, term))

            return column

        return {source: guarded(columns) for source, columns in sources.items()}
