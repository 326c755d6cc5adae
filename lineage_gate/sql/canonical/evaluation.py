"""Turns a plan into its canonical form: one block, and a term for each column."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from lineage_gate.sql import operators as ops
from lineage_gate.sql.canonical.barriers import Barrier, Evaluated, recursion, set_operation
from lineage_gate.sql.canonical.expressions import Frame
from lineage_gate.sql.canonical.grain.regrouping import Grouping, Regrouping
from lineage_gate.sql.canonical.grain.repeats import (
    WHOLE,
    KeyColumns,
    Usage,
    hides_repeats,
    only_deduplicates,
    uses_of_sources,
)
from lineage_gate.sql.canonical.grain.unions import has_null_branch
from lineage_gate.sql.canonical.grouping import ungrouped_columns, with_distinct_keys
from lineage_gate.sql.canonical.inference.term_types import stored_as
from lineage_gate.sql.canonical.joins import Joiner
from lineage_gate.sql.canonical.keys import (
    Knowledge,
    fixes_rows_by_nullable_key,
    grouping_keys,
    is_collated,
    without_dependent_keys,
)
from lineage_gate.sql.canonical.rewrites.filter_pushing import Pushed, pushable
from lineage_gate.sql.canonical.rewrites.rewriting import Rewriting
from lineage_gate.sql.canonical.stored_tables import StoredTable, declared_key
from lineage_gate.sql.canonical.terms import (
    Atom,
    Block,
    Columns,
    Fact,
    Term,
    Terms,
    filtered,
    map_columns,
    parts_of,
    product,
)
from lineage_gate.sql.canonical.view import View, output_named
from lineage_gate.sql.plan import Function, OpenStar, Output, Query, Recursion, Ref, Scan, Select, SetOperation, Source
from lineage_gate.sql.planner import Plan
from lineage_gate.sql.syntax import traits

# Merging a shared CTE into each reader doubles the work at every level. One that grows past this stays a single atom.
_MERGE_LIMIT = 400
# So does one that joins more copies of a relation than this.
_MOST_COPIES = 15
# How many models upstream we look for a key or a type.
_KEY_SEARCH_DEPTH = 40
# A query that a filter is pushed through cannot be shared between its readers, so pushing stops past this much work,
# or past half of the budget.
_MOST_WORK_TO_PUSH = 100_000


class Evaluator:
    """Turns the queries of one side of a comparison into blocks and terms.

    >>> query = plan("select amount as a, o.amount as b from orders as o")
    >>> result = Evaluator(View(SHOP), "duckdb").evaluate(query)
    >>> a, b = map(result.column, query.outputs)
    >>> a is b, [atom.rows.op for atom in result.block.atoms]
    (True, ['table:orders'])
    """

    def __init__(
        self,
        view: View,
        dialect: str,
        *,
        rewrite: bool = False,
        regrouping: Regrouping | None = None,
        terms: Terms | None = None,
        depth: int = 0,
    ) -> None:
        self.view = view
        self.dialect = dialect
        self.terms = terms or Terms(totally_ordered=dialect in traits.NAN_IS_ORDERED, dialect=dialect)
        self.terms.unfolds = view.unfolds
        self.rewriting = Rewriting(self.terms, dialect, rewrite)
        self.joiner = Joiner(self.terms, self.rewriting, view.use_keys)
        self.ungrouped: list[Ref] = []
        self.assumed: list[str] = []
        """The keys that simplified a grouping, once for each column that it compares."""
        self.groupings: dict[Grouping, Sequence[Term]] = {}
        """The keys of each GROUP BY, DISTINCT and UNION."""
        self.left_out = 0
        """How many of those were left out, as their repeats cannot show."""
        self._regrouping = regrouping or Regrouping()
        self._depth = depth
        self._size = 0
        self._large: dict[tuple[Query, Usage], tuple[Evaluated, Barrier]] = {}
        self._feedback: dict[Query, dict[Output, Term]] = {}
        self._tables: dict[str, StoredTable] = {}

    def evaluate(self, query: Query, outer: Frame | None = None, use: Usage = WHOLE) -> Evaluated:
        """A query's block and columns. `outer` has the columns of the queries around it, if there are any."""
        self.terms.spend(10)
        before = self._size
        use = use if self._regrouping.drops_repeats else WHOLE
        if (query, use) not in self._large:
            inner = self._evaluate(query, outer or Frame(self), use)
            self._size += 1
            if not (query.standalone and (self._size - before > _MERGE_LIMIT or _has_many_copies(inner.block))):
                return inner
            self._large[query, use] = inner, Barrier(self.terms, inner.block, self.terms.make("as-is"))
        self._size = before + 1
        inner, first = self._large[query, use]
        barrier = first.again()
        # Its expressions stay inside, or they would grow from one such atom to the next.
        return Evaluated(barrier.around(inner).block, lambda output: barrier.as_column(inner.column(output)))

    def declared_keys(self, plan: Plan) -> tuple[KeyColumns, ...]:
        """A model's keys, for its `Usage`. An incremental one's may hold only because a merge drops the repeats."""
        node, tables = plan.definition.id, self.view.tables
        keys = tables.keys_of(node) if self._regrouping.trusts_own_keys and tables.plan_of(node) is plan else ()
        found = ((key, [output_named(plan.query, name) for name in key]) for key in keys)
        return tuple(
            KeyColumns(frozenset(filter(None, own)), declared_key(node, key)) for key, own in found if all(own)
        )

    def _with_filters(self, query: Query, outer: Frame, tests: Sequence[Pushed], use: Usage) -> Evaluated:
        """The query's rows that pass the tests, each applied in the deepest union branches that it reaches."""
        if not tests:
            return self.evaluate(query, outer, use)
        may_push = self.terms.work < min(_MOST_WORK_TO_PUSH, (self.terms.limit or _MOST_WORK_TO_PUSH) // 2)
        moving = [test for test in tests if may_push and test.reaches_union(query, self.view)]
        below = [[moved for _, moved in test.below(query, self.view)] for test in moving]
        inner = (
            self._evaluate(query, outer, WHOLE, list(zip(*below, strict=True)))
            if moving
            else self.evaluate(query, outer)
        )
        staying = [test.term(inner, outer) for test in tests if test not in moving]
        return Evaluated(self.rewriting.filtered(inner.block, staying), inner.column)

    def _evaluate(self, query: Query, outer: Frame, use: Usage, pushed: Sequence[Sequence[Pushed]] = ()) -> Evaluated:
        """`pushed` has the filters that move into each of the query's inputs."""
        terms = self.terms
        if isinstance(query, Select):
            return self._select(query, outer, use, *pushed)
        if isinstance(query, Scan):
            return self._scan(query, use, *pushed)
        if isinstance(query, SetOperation):
            return self._set_operation(query, outer, use, pushed or [()] * len(query.branches))
        if isinstance(query, Recursion):
            return self._recursion(query, outer)
        assert isinstance(query, Function)
        atom = Atom(terms.make(f"function:{query.op}", outer.terms(query.args)))
        return Evaluated(terms.block(atom), lambda output: terms.column(atom, outer.term(output.value)))

    def _set_operation(
        self, query: SetOperation, outer: Frame, use: Usage, pushed: Sequence[Sequence[Pushed]]
    ) -> Evaluated:
        each = Usage(query.distinct or (use.as_set and query.op == ops.UNION))
        branches = [
            self._with_filters(branch, outer, tests, each) for branch, tests in zip(query.branches, pushed, strict=True)
        ]
        if not (query.distinct and query.op == ops.UNION):
            return set_operation(self.terms, query, branches, self.view.layouts)
        branches = [own.with_repeats if own.with_repeats and self.rewriting.enabled else own for own in branches]
        stacked = set_operation(self.terms, query, branches, self.view.layouts)
        return self._unsplit(stacked, query, use) or self._distinct(stacked, query, is_unseen=use.as_set)

    def _unsplit(self, stacked: Evaluated, query: SetOperation, use: Usage) -> Evaluated | None:
        """A UNION that compares only the columns which the other side has too, if a key of the model lies in those."""
        added = self._regrouping.own_keys.get((query, "distinct"))
        if use.as_set or not (added and use.keys):
            return None
        kept = [output for at, output in enumerate(query.all_outputs) if at not in added]
        for key in use.keys:
            # A `unique` test lets NULLs repeat.
            is_null = any(has_null_branch(stacked.block, stacked.column(output)) for output in key.outputs)
            if key.outputs.issubset(kept) and not is_null:
                self.assumed += [*key.proof]
                columns = [stacked.column(output) for output in query.all_outputs]
                return self._grouping((query, "distinct"), stacked.block, columns, is_keyed=True).around(stacked)
        return None

    def _scan(self, scan: Scan, use: Usage, pushed: Sequence[Pushed] = ()) -> Evaluated:
        terms, frame = self.terms, Frame(self)
        if (fed := self._feedback.get(scan)) is not None:
            atom = Atom(terms.make(ops.FEEDBACK))
            return Evaluated(terms.block(atom), lambda o: terms.column(atom, fed.get(o) or frame.term(o.value)))
        if plan := self.view.inside(scan.table):
            return self._inlined(plan, frame, use, pushed)
        if scan.table not in self._tables:
            self._tables[scan.table] = StoredTable(scan.table, self.view, partial(self._look_into, scan.table))
        table = Atom(terms.make(f"{ops.TABLE}:{self.view.name(scan.table, None)}"), self._tables[scan.table])
        block = terms.block(table)
        if order := self.view.orders.get(scan.table):
            block = replace(block, order=(terms.column(table, terms.make(f"order:{order}")),))

        def column(output: Output) -> Term:
            term = terms.column(table, frame.term(output.value))
            left_out = sorted(scan.hidden_names()) if output is scan.remainder else []
            return terms.make(f"{ops.LESS}:{left_out}", [term]) if left_out else term

        return Evaluated(block, column)

    def _inlined(self, plan: Plan, frame: Frame, use: Usage, pushed: Sequence[Pushed]) -> Evaluated:
        """Another node's query in place of its table. Its declared keys become facts of the block."""
        left_out, node, tables = self.left_out, plan.definition.id, self.view.tables
        firsts = frozenset(filter(None, (output_named(plan.query, output.name) for output in use.firsts)))
        inner = self._with_filters(plan.query, frame, pushed, Usage(use.as_set, firsts, self.declared_keys(plan)))
        # With a DISTINCT left out, these are no longer the rows whose keys are declared.
        has_keys = self.view.use_keys and (use == WHOLE or left_out == self.left_out)

        def named(name: str) -> Term:
            output = output_named(plan.query, name)
            if output is None:
                return self.terms.make(f"missing:{node}.{name}")
            declared = tables.type_of(node, name) if tables.enforces_types(node) else None
            return stored_as(self.terms, inner.column(output), declared) if declared else inner.column(output)

        facts = [
            Fact(tuple(map(named, key)), inner.block.atoms, declared_key(node, key))
            for key in (tables.keys_of(node) if has_keys else ())
            if all(output_named(plan.query, name) for name in key)
        ]
        return Evaluated(replace(inner.block, facts=(*inner.block.facts, *facts)), lambda output: named(output.name))

    def _recursion(self, query: Recursion, outer: Frame) -> Evaluated:
        fed = {
            output: self.terms.make(ops.FEEDBACK, tag=(output.name.lower(), position))
            for position, output in enumerate(query.feedback.all_outputs)
        }
        self._feedback[query.feedback] = fed
        body = self.evaluate(query.body, outer)
        atom, column = recursion(self.terms, body, dict(zip(fed.values(), query.body.all_outputs, strict=False)))
        own = dict(zip(query.all_outputs, fed.values(), strict=False))
        return Evaluated(self.terms.block(atom), lambda o: column(own.get(o) or self.terms.make(f"missing:{o.name}")))

    def _select(self, select: Select, outer: Frame, use: Usage, pushed: Sequence[Pushed] = ()) -> Evaluated:
        terms = self.terms
        frame = self._input(select, outer, use, pushed)
        if select.group is not None:
            self.ungrouped += ungrouped_columns(select, frame, self.dialect)
        if select.group is not None and not self._leaves_out_grouping(select, frame, use):
            frame = self._grouped(select, frame)
            frame = frame.over(self.rewriting.filtered(frame.block, frame.tests(select.having)))
        frame = self._windowed(select, frame)
        block = self.rewriting.filtered(frame.block, frame.tests(select.qualify))
        if select.generators:
            generated = Atom(terms.make("generate", [terms.make(ops.SET, frame.terms(select.generators))]))
            block, frame = product(block, terms.block(generated)), frame.over(frame.block, generated)
        if select.order:
            block = replace(block, order=tuple(frame.terms(select.order)))
        elif select.distinct:
            block = terms.loosened(block)
        result = Evaluated(block, self._columns(select, frame))
        if select.distinct:
            result = self._distinct(result, select, is_unseen=hides_repeats(select, use))
        if select.distinct_on:
            result = self._first_rows(result, terms.make(ops.SET, keys := frame.terms(select.distinct_on)), keys)
        if select.limit:
            limit = frame.term(select.limit)
            # In some dialects OFFSET 0 makes the ORDER BY of a subquery count.
            if limit.op == ops.LIMIT and {own.op for own in limit.args} == {ops.NULL} and not result.block.order:
                return result
            is_one_row = limit.op == ops.LIMIT and limit.args[0].op == ops.ONE
            result = self._first_rows(result, limit, [] if is_one_row else None)
        return result

    def _windowed(self, select: Select, frame: Frame) -> Frame:
        """The frame after the windows. Here it is the same, as a window's term holds the rows that it sees."""
        return frame

    def _columns(self, select: Select, frame: Frame) -> Columns:
        """The select list. A column loses its name to an unknown one that a star before it carries under that name."""
        shadowed: set[Output] = set()
        starred: list[Source] = []
        for item in select.items if select.remainder and self.dialect not in traits.ALIASES_HIDE_COLUMNS else ():
            if isinstance(item, OpenStar):
                starred += item.sources
            elif starred and (name := item.name.lower()) not in select.hidden_names():
                shadowed |= {item} if self.view.has_unlisted(starred, name) else set()

        def column(output: Output) -> Term:
            term = frame.term(output.value)
            return frame.contested(output.name.lower(), term, starred) if output in shadowed else term

        return column

    def _input(self, select: Select, outer: Frame, use: Usage, pushed: Sequence[Pushed]) -> Frame:
        """The frame after FROM, the clauses that we do not interpret, and WHERE."""
        terms = self.terms
        moving = pushable(select, self.view) if self.rewriting.enabled else []
        source = select.source
        uses = uses_of_sources(select, use, self.view) if self._regrouping.drops_repeats else {}
        first = None
        if isinstance(source, Source):
            first = self._with_filters(source.query, outer, [*pushed, *moving], uses.get(source, WHOLE))
        block, sources = self.joiner.evaluate(source, outer, uses, first) if source else (Block(), {})
        frame = outer.with_sources(sources, block)
        moved = {test.test for test in moving}
        block = filtered(block, frame.tests(test for test in select.where if test not in moved))
        if not select.effects:
            block, sources = self.rewriting.rows((block, sources))
            return outer.with_sources(sources, block)
        # Whether such a clause comes before or after WHERE is unknown, so the barrier holds the rows at both points.
        what = [terms.rows(frame.block), terms.make(ops.LIST, block.order), *frame.terms(select.effects)]
        barrier = Barrier(terms, block, terms.make("effects", what), may_repeat=True)
        return outer.with_sources(map_columns(sources, barrier.lift), terms.block(barrier.atom))

    def _grouped(self, select: Select, frame: Frame) -> Frame:
        """The frame after GROUP BY, in which the rows so far are behind a barrier."""
        terms, block = self.terms, frame.block
        if select.grouping_sets:
            frame = with_distinct_keys(frame, select.group or ())
        keys = frame.terms(select.group or ())
        frame.has_rows = not (select.grouping_sets or select.is_sketch) and any(key.free for key in keys)
        if select.grouping_sets:
            barrier = Barrier(terms, block, frame.term(select.grouping_sets), may_repeat=True)
            barrier.whole = frozenset(keys)
        else:
            barrier = (
                self._grouping((select, "group"), block, keys)
                if keys
                else Barrier(terms, block, terms.make(ops.TOTAL), [])
            )
        if block.order:
            # A column that is no key stands inside an aggregate unknown to us, which may be sensitive to order.
            in_keys = {part for key in keys for part in parts_of(key)}
            barrier.leaf = lambda t: (
                t if t in in_keys or t.op == ops.AGGREGATE else terms.make(ops.LIST, (t, *block.order))
            )
        return Frame(self, frame.sources, terms.block(barrier.atom), lambda value: barrier.lift(frame.term(value)))

    def _grouping(self, grouping: Grouping, block: Block, keys: Sequence[Term], *, is_keyed: bool = False) -> Barrier:
        """With `is_keyed`, the keys that the other side lacks are known to split no rows."""
        self.groupings[grouping] = keys
        added = self._regrouping.own_keys.get(grouping, set())
        if is_keyed:
            needed, spared = [key for at, key in enumerate(keys) if at not in added], frozenset[str]()
        else:
            needed, spared = without_dependent_keys(block, keys, added)
        # A key is taken to have no NULLs only where the edit needs no rewrite besides.
        uses_keys = self.view.use_keys and not (self.rewriting.enabled and fixes_rows_by_nullable_key(block, needed))
        what, proof = grouping_keys(self.terms, block if uses_keys else Block(atoms=block.atoms), needed)
        self.assumed += [*spared, *proof] * len(keys)
        return Barrier(self.terms, block, self.terms.make("group", [what]), keys)

    def _distinct(self, inner: Evaluated, query: Query, *, is_unseen: bool) -> Evaluated:
        """`is_unseen` is whether its reader cannot tell if rows repeat."""
        columns = [inner.column(output) for output in query.all_outputs]
        if is_unseen and self._leaves_out((query, "distinct"), columns):
            return inner
        if self.rewriting.enabled and self._has_no_repeats(inner.block, columns):
            return inner
        return replace(self._grouping((query, "distinct"), inner.block, columns).around(inner), with_repeats=inner)

    def _leaves_out_grouping(self, select: Select, frame: Frame, use: Usage) -> bool:
        may_go = self._regrouping.drops_repeats and only_deduplicates(select, use)
        return may_go and self._leaves_out((select, "group"), frame.terms(select.group or ()))

    def _leaves_out(self, grouping: Grouping, keys: Sequence[Term]) -> bool:
        """Whether a grouping whose repeats cannot show goes. Under a collation, it also merges values that differ."""
        regrouping = self._regrouping
        goes = regrouping.drops_repeats and grouping in regrouping.own_keys and not any(map(is_collated, keys))
        self.left_out += goes
        return goes

    def _has_no_repeats(self, block: Block, columns: Sequence[Term]) -> bool:
        """Whether the SQL alone shows the rows to be distinct. A declared key may still have several NULLs."""
        return self.view.use_keys and Knowledge(block, columns).picks_one_row() == frozenset()

    def _first_rows(self, inner: Evaluated, which: Term, keys: Sequence[Term] | None) -> Evaluated:
        """The barrier of LIMIT or DISTINCT ON. It holds the sort keys, which decide the rows that are kept."""
        what = self.terms.make("first", (which, self.terms.make(ops.LIST, inner.block.order)))
        return Barrier(self.terms, inner.block, what, keys).around(inner)

    def _look_into(self, node: str) -> tuple[Query, Evaluated] | None:
        """Evaluates another node to learn its keys and types. It inlines nothing, so that declared keys count."""
        if self._depth >= _KEY_SEARCH_DEPTH:
            self.view.facts.is_cut_off = True
            return None
        if (plan := self.view.tables.plan_of(node)) is None:
            return None
        view = View(self.view.tables, facts=self.view.facts)
        evaluator = Evaluator(view, self.dialect, terms=self.terms, depth=self._depth + 1)
        evaluator._tables = self._tables
        # A small model may have large ones upstream.
        with self.terms.outside_budget():
            return plan.query, evaluator.evaluate(plan.query)


def _has_many_copies(block: Block) -> bool:
    """Whether it joins many copies of one relation, which take long to tell apart."""
    return len(block.atoms) > _MOST_COPIES and max(Counter(atom.rows for atom in block.atoms).values()) > _MOST_COPIES
