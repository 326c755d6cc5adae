"""The attempts to prove two plans the same. Each is sound, and each may prove what the others cannot.

Most edits are real, and no attempt will prove them. So after the plain one, each starts with a probe of what is still
unproven, within a budget. It takes in the other columns only if the probe proves something.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from lineage_gate.model import digest
from lineage_gate.sql import operators as ops
from lineage_gate.sql.canonical.comparison import Comparison, Form
from lineage_gate.sql.canonical.evaluation import Evaluator
from lineage_gate.sql.canonical.expressions import Frame
from lineage_gate.sql.canonical.grain.regrouping import Regrouping, differing_groupings
from lineage_gate.sql.canonical.grain.repeats import Usage
from lineage_gate.sql.canonical.hashing import Hasher, TieBreak
from lineage_gate.sql.canonical.rewrites.unfolding import foldings
from lineage_gate.sql.canonical.terms import WORK_LIMIT, Term, TooComplex, without_exclusions
from lineage_gate.sql.canonical.view import View, marked, output_named
from lineage_gate.sql.canonical.without_rows import RowsAndColumns
from lineage_gate.sql.plan import Output, Query, Scan, Select, SetOperation
from lineage_gate.sql.planner import Plan

if TYPE_CHECKING:
    from lineage_gate.sql.canonical.laws import Hashes

_TIE_BREAKS: tuple[tuple[TieBreak, TieBreak], ...] = (
    ("written", "written"),
    ("content", "content"),
    ("written", "reversed"),
)
# The work of evaluating both sides. One model with its CTEs takes a few thousand.
_LARGE = 20_000
# A side's rewrites or laws may do this much work, and so many times that of evaluating both sides plainly.
_LEAST_WORK, _WORK_FACTOR = 40_000, 2
_ONCE_A_PROBE_GAINS = 10
# The laws give another form where fewer columns are read, so their probe is worth its risk only if it spares more.
_FEW_COLUMNS = 8
_Subject = tuple[Plan, View, Mapping[str, Output]]


class _Canonical(Mapping[str, Term]):
    """One side's terms: its rows, and each column once it is asked for."""

    def __init__(
        self,
        plan: Plan,
        view: View,
        outputs: Mapping[str, Output],
        *,
        rewrite: bool = False,
        regrouping: Regrouping | None = None,
        budget: int = WORK_LIMIT,
    ) -> None:
        self._plan, self._view, self._outputs = plan, view, outputs
        self._evaluator = evaluator = Evaluator(view, plan.definition.dialect, rewrite=rewrite, regrouping=regrouping)
        self.terms = evaluator.terms
        self.terms.allow(budget)
        self._evaluated = evaluator.evaluate(plan.query, Frame(evaluator), Usage(keys=evaluator.declared_keys(plan)))
        self._binder = self.terms.binder(self._evaluated.block)
        self._columns: dict[str, Term] = {}
        self.met_tie = False

    def __getitem__(self, name: str) -> Term:
        if name not in self._columns:
            try:
                self._columns[name] = without_exclusions(self._evaluated.column(self._outputs[name]))
            except RecursionError:
                # What was left half done must not serve another column.
                self.terms.spend(WORK_LIMIT)
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._outputs)

    def __len__(self) -> int:
        return len(self._outputs)

    def whole(self) -> _Canonical:
        """Itself with all its columns evaluated, which `assumed`, `ops` and `regrouped` need."""
        self._columns = dict(self.items())
        return self

    @property
    def rows_and_columns(self) -> RowsAndColumns:
        return self._binder.rows, self

    @property
    def assumed(self) -> Counter[str]:
        evaluator = self._evaluator
        return Counter([*evaluator.assumed, *(key for proof in evaluator.joiner.lookups.values() for key in proof)])

    @property
    def ops(self) -> set[str]:
        return self.terms.ops()

    @property
    def tables(self) -> set[str]:
        return {op for op in self.ops if ops.family(op) == ops.TABLE}

    @property
    def has_union(self) -> bool:
        """Whether it has a UNION that removes repeats."""
        return any(isinstance(query, SetOperation) for query, _ in self._evaluator.groupings)

    def regrouped(self, other: _Canonical, *, drops_repeats: bool, trusts_own_keys: bool = False) -> _Canonical | None:
        """The same side less what is needless in the groupings that differ from the other's. None if none differs."""
        own_keys = differing_groupings(self._evaluator.groupings, other._evaluator.groupings)
        if not (own_keys and self._view.use_keys):
            return None
        regrouping = Regrouping(own_keys, drops_repeats, trusts_own_keys)
        return _Canonical(self._plan, self._view, self._outputs, regrouping=regrouping).whole()

    def form(self, tie_break: TieBreak, shared: Set[str], only: Set[str] | None = None) -> Form:
        """Its hashes, with `only` these columns if they are given."""
        columns = {name: self[name] for name in self if only is None or name in only}
        hasher = Hasher(self.terms, tie_break)

        def hashed(*values: Term) -> str:
            return hasher.hash(self.terms.scope(self._binder, *values))

        rows = hashed()
        # Volatile calls are numbered as they are met, so the columns that both sides have go first.
        ordered = sorted(columns, key=lambda name: (name not in shared, name if name in shared else ""))
        hashes = {name: hashed(columns[name]) for name in ordered}
        self.met_tie = hasher.met_tie
        return Form(
            self._plan,
            self._view,
            rows,
            {name: hashes[name] for name in columns},
            self._outputs,
            set(self._evaluator.joiner.lookups),
            hashed(*self._evaluated.block.order),
            self._evaluator.ungrouped,
        )


def is_volatile(plan: Plan, view: View) -> bool:
    """Whether two runs over the same data may differ, so that a copy of the query is not the same as its table."""
    try:
        return not _Canonical(plan, view, _outputs(plan, ())).whole().ops.isdisjoint({ops.VOLATILE, ops.SAMPLE})
    except (TooComplex, RecursionError):
        return True


def compare(
    old: tuple[Plan, View], new: tuple[Plan, View], inferred: Collection[str] = (), *, rows_alone: bool = False
) -> Comparison:
    """The best of several attempts. `inferred` names the old side's columns that only its readers show it to have.

    With `rows_alone`, the first attempt that proves the rows is the last.
    """
    hidden = sorted(old[0].query.hidden_names() ^ new[0].query.hidden_names())
    known = [*inferred, *(name for name in hidden if any(_drops_unlisted(*side, name) for side in (old, new)))]
    old_outputs, new_outputs = _outputs(old[0], known), _outputs(new[0], known)
    # A column that one side lists and the other may carry in a star is the same column only if it proves to be.
    old_maybe, new_maybe = _carried(old[0], new_outputs, old_outputs), _carried(new[0], old_outputs, new_outputs)
    try:
        attempts = _Attempts((*old, old_outputs | old_maybe), (*new, new_outputs | new_maybe))
    except (TooComplex, RecursionError):
        return Comparison(_unproven(*old, old_outputs, "old"), _unproven(*new, new_outputs, "new"))
    best, plain = attempts.best_of_all(rows_alone=rows_alone), attempts.plain
    doubtful = set(best.differing) if best.same_rows else set()
    forms = _without(best.old, doubtful.intersection(old_maybe)), _without(best.new, doubtful.intersection(new_maybe))
    # The warehouse finds a grouping key in a column by how it is written, which a rewrite hides.
    forms = replace(forms[0], ungrouped=plain.old.ungrouped), replace(forms[1], ungrouped=plain.new.ungrouped)
    return Comparison(*forms, best.assumed, attempts.terms, attempts.size)


class _Attempts:
    def __init__(self, old: _Subject, new: _Subject) -> None:
        self._subjects = old, new
        self._shared = old[2].keys() & new[2].keys()
        self._sides = one, other = _Canonical(*old).whole(), _Canonical(*new).whole()
        self.size = one.terms.work + other.terms.work
        self._budget = _LEAST_WORK + _WORK_FACTOR * self.size
        self.terms = [(one.rows_and_columns, other.rows_and_columns)]
        self._plain_ones = self._comparisons(one, other)
        self.plain = self._best = next(self._plain_ones)

    def best_of_all(self, *, rows_alone: bool) -> Comparison:
        """An attempt that runs out of work keeps what it has proven, and leaves the others theirs."""
        later = self._rewritten(), self._with_other_keys(), self._under_laws(), self._unfolded()
        for attempt in (self._plain_ones, *later):
            with suppress(TooComplex, RecursionError):
                while not self._is_settled(rows_alone) and (comparison := next(attempt, None)):
                    self._best = min(self._best, comparison, key=lambda own: own.distance)
        return self._best

    def _is_settled(self, rows_alone: bool) -> bool:
        """Whether nothing is left to prove. A column that is gone can only prove to be one that is new."""
        best = self._best
        return best.same_rows and (rows_alone or not (best.differing or (best.added and best.distance[1])))

    @property
    def _unproven_columns(self) -> set[str]:
        """The columns of a probe. While the rows differ there are none, as no column can be the same."""
        best = self._best
        renamed = [*best.removed, *best.added] if best.removed and best.added else []
        return {*best.differing, *renamed} if best.same_rows else set()

    def _gains(self, probes: Iterable[Comparison]) -> bool:
        """Whether one of the probes proves something that the best attempt so far does not."""
        best = self._best
        same = (probe for probe in probes if probe.same_rows)
        return any(not best.same_rows or _matched(probe) - _matched(best) for probe in same)

    @property
    def _is_over_other_tables(self) -> bool:
        """Whether it is a large rewrite over other tables, which the costly attempts would not prove either."""
        one, other = self._sides
        return self.size > _LARGE and bool(one.tables - other.tables and other.tables - one.tables)

    def _comparisons(self, one: _Canonical, other: _Canonical, only: Set[str] | None = None) -> Iterator[Comparison]:
        for old_order, new_order in _TIE_BREAKS:
            forms = one.form(old_order, self._shared, only), other.form(new_order, self._shared, only)
            yield Comparison(*forms, tuple(sorted((one.assumed - other.assumed) + (other.assumed - one.assumed))))
            if not (one.met_tie and other.met_tie):
                break

    def _after_a_probe(self, one: _Canonical, other: _Canonical) -> Iterator[Comparison]:
        self.terms.append((one.rows_and_columns, other.rows_and_columns))
        yield from self._if_a_probe_gains(one, other)

    def _if_a_probe_gains(self, one: _Canonical, other: _Canonical) -> Iterator[Comparison]:
        if self._gains(self._comparisons(one, other, self._unproven_columns)):
            for side in (one, other):
                side.terms.allow(WORK_LIMIT)
            yield from self._comparisons(one.whole(), other.whole())

    def _rewritten(self) -> Iterator[Comparison]:
        yield from self._after_a_probe(*(_Canonical(*own, rewrite=True, budget=self._budget) for own in self._subjects))

    def _with_other_keys(self) -> Iterator[Comparison]:
        one, other = self._sides
        if one.assumed != other.assumed:
            # A key may be declared on a model that only one side has.
            bare = (_Canonical(plan, replace(view, use_keys=False), own) for plan, view, own in self._subjects)
            yield from self._after_a_probe(*bare)
        if self._is_over_other_tables:
            return
        # A volatile call draws once for each row, so a repeat could show in it.
        for drops in (False, True) if ops.VOLATILE not in one.ops | other.ops else (False,):
            old, new = one.regrouped(other, drops_repeats=drops), other.regrouped(one, drops_repeats=drops)
            if old is not None or new is not None:
                yield from self._after_a_probe(one if old is None else old, other if new is None else new)
            # Only the new side's key counts: the old side may have had the repeats that it forbids.
            if drops and new is not None and new.has_union:
                keyed = other.regrouped(one, drops_repeats=True, trusts_own_keys=True)
                if keyed is not None and keyed.assumed != new.assumed:
                    yield from self._after_a_probe(one if old is None else old, keyed)

    def _under_laws(self) -> Iterator[Comparison]:
        """A law sees all that is read, so a column of one side alone, or a sort, may stop it. A retry omits those."""
        old, new = self.plain.old, self.plain.new
        if not old.view.use_keys or self._is_over_other_tables:
            return
        names, budget = old.outputs.keys() | new.outputs.keys(), self._budget
        if len(names - (unproven := self._unproven_columns)) > _FEW_COLUMNS:
            if not self._gains(self._normalised(unproven, budget)):
                return
            budget *= _ONCE_A_PROBE_GAINS
        with suppress(TooComplex, RecursionError):
            yield from self._normalised(names, budget, keeps_order=True)
        if names != self._shared or old.is_sorted or new.is_sorted:
            yield from self._normalised(self._shared, budget)

    def _unfolded(self) -> Iterator[Comparison]:
        """The rewrites and the laws again, with calls written out, if one side has more of those than the other."""
        one, other = (foldings(side.terms) for side in self._sides)
        if one == other or self._is_over_other_tables:
            return
        old, new = ((plan, replace(view, unfolds=True), outputs) for plan, view, outputs in self._subjects)
        self._subjects = old, new
        with suppress(TooComplex, RecursionError):
            sides = [_Canonical(*own, rewrite=True, budget=self._budget) for own in self._subjects]
            yield from self._if_a_probe_gains(sides[0], sides[1])
        yield from self._under_laws()

    def _normalised(self, names: Set[str], budget: int, *, keeps_order: bool = False) -> Iterator[Comparison]:
        """The comparisons under the laws, if only these columns are read."""
        # Many checks never get this far, and the laws are slow to import.
        from lineage_gate.sql.canonical.laws import under_laws

        one, other = (
            under_laws(plan, view, {name: own for name, own in outputs.items() if name in names}, keeps_order, budget)
            for plan, view, outputs in self._subjects
        )
        assumed = tuple(sorted(one.assumed | other.assumed))
        for old_order, new_order in _TIE_BREAKS:
            old, new = one.hashes(old_order), other.hashes(new_order)
            yield Comparison(
                _with_hashes(self.plain.old, old, "old"), _with_hashes(self.plain.new, new, "new"), assumed
            )
            if not (old.met_tie and new.met_tie):
                break


def _matched(comparison: Comparison) -> set[str]:
    """The old columns that equal their namesake or, having none, any new column."""
    new, hashes = comparison.new.columns, set(comparison.new.columns.values())
    return {
        name for name, own in comparison.old.columns.items() if (own == new[name] if name in new else own in hashes)
    }


def _with_hashes(form: Form, hashes: Hashes, side: str) -> Form:
    """What the attempt left out equals nothing on the other side."""
    columns = {name: hashes.columns.get(name) or marked(own, side) for name, own in form.columns.items()}
    order = hashes.order or (marked(form.order, side) if form.is_sorted else hashes.rows)
    return replace(form, rows=hashes.rows, columns=columns, order=order)


def _outputs(plan: Plan, unlisted: Collection[str]) -> dict[str, Output]:
    outputs: dict[str, Output] = {}
    for output in (*plan.query.all_outputs, *(output_named(plan.query, name) for name in unlisted)):
        if output:
            outputs.setdefault(output.name.lower(), output)
    return outputs


def _drops_unlisted(plan: Plan, view: View, name: str) -> bool:
    """Whether a star leaves out an open table's column of this name, and not merely a helper such as a row number."""
    pending, seen = [plan.query], set[Query]()
    while pending:
        if (query := pending.pop()) in seen or name not in query.hidden_names():
            continue
        seen.add(query)
        if isinstance(query, Select):
            if any(name in excluded and not source.query.listed(name) for source, excluded in query.open_stars):
                return True
            pending += [source.query for source, _ in query.open_stars]
        elif isinstance(query, SetOperation):
            pending += query.branches
        elif parent := isinstance(query, Scan) and view.tables.plan_of(query.table):
            pending.append(parent.query)
        else:
            return True
    return False


def _carried(plan: Plan, wanted: Mapping[str, Output], own: Mapping[str, Output]) -> dict[str, Output]:
    """The wanted columns that the plan does not list, and that its star over an open table may carry."""
    names = [name for name in wanted if name not in own and plan.query.remainder and plan.query.open_tables(name)]
    return {name: plan.query.unlisted(name) for name in names}


def _without(form: Form, names: Collection[str]) -> Form:
    return replace(form, columns={name: term for name, term in form.columns.items() if name not in names})


def _unproven(plan: Plan, view: View, outputs: Mapping[str, Output], side: str) -> Form:
    """A form that equals nothing on the other side, for a plan that is too complex to compare."""
    rows = digest(side, plan.sql.text if plan.sql else "")
    return Form(plan, view, rows, dict.fromkeys(outputs, rows), outputs)
