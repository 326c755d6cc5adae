"""Going through the nodes, parents first, and collecting the causes of change."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from lineage_gate.analysis import has_sql
from lineage_gate.diff.building import build_changes
from lineage_gate.diff.building.hooks import HookTargets, has_other_statements, hook_writes
from lineage_gate.diff.building.inputs import effects_of_new_columns, has_other_batches
from lineage_gate.diff.building.scripts import at_edited_lines
from lineage_gate.diff.cause import Cause
from lineage_gate.diff.declarations import declared_changes
from lineage_gate.diff.edge_changes import changes_by_edges
from lineage_gate.diff.grades.logic import graded, over_both_runs
from lineage_gate.diff.ledger import Changed, Ledger
from lineage_gate.diff.plan_changes import PlanChanges, may_stray
from lineage_gate.diff.proof import Prover
from lineage_gate.diff.sameness import looks_reformatted, renamed_sources, same_logic
from lineage_gate.diff.unverified import (
    edit_outside_sql,
    has_unknown_names,
    is_opaque,
    lost_name,
    newly_broken,
    uncompared,
    unverified,
)
from lineage_gate.diff.warehouse.variants import usual_plans, with_variants
from lineage_gate.model import UNKNOWN_PREFIX, digest, parents_first
from lineage_gate.runtime import Overrun, counting, task
from lineage_gate.sql.edges import sort_columns

# A pipe can also sort within AGGREGATE.
_SORT = re.compile(r"order by|\|>", re.IGNORECASE)
_WINDOW_SORT = re.compile(r"over ?\([^()]*?order by", re.IGNORECASE)


class Walk:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._old, self._new = ledger.old, ledger.new
        sides = (self._old, self._new)
        nodes = self._old.ids | self._new.ids
        self._parents = {node: {parent for side in sides for parent in side.graph.parents(node)} for node in nodes}
        self._order = {node: position for position, node in enumerate(parents_first(self._parents))}
        self._prover = Prover(ledger, self._order)

    def causes(self) -> Iterator[Cause]:
        old, new = self._old, self._new
        removed, added = sorted(old.ids - new.ids), sorted(new.ids - old.ids)
        edited = [node for node in old.ids & new.ids if old.definition(node) != new.definition(node)]
        touched = self._ledger.touched = self._with_readers([*removed, *added, *edited])
        in_doubt = self._with_readers(node for node in self._order if node in touched or not self._is_identical(node))
        self._ledger.old_tables = renamed_sources(map(old.definition, removed), map(new.definition, added))
        hooks = HookTargets(old)
        for node in counting("Comparing", self._order):
            if node in touched:
                yield from hook_writes(node, old, new, hooks)
            if node not in in_doubt:
                self._ledger.record(node, set())
            elif node not in self._new:
                yield from self._removed(node)
            elif node not in self._old:
                yield from self._added(node)
            else:
                yield from self._kept(node)

    def _is_identical(self, node: str) -> bool:
        """Whether nothing differs that a cause could come from. Most nodes then need no closer look."""
        old, new = (
            (side.node(node), side.stated(node), side.graph.edges_into(node), side.diagnostics(node))
            for side in (self._old, self._new)
        )
        return old == new

    def _with_readers(self, nodes: Iterable[str]) -> set[str]:
        found: set[str] = set()
        pending = list(nodes)
        while pending:
            if (node := pending.pop()) not in found:
                found.add(node)
                pending += [*self._old.graph.children(node), *self._new.graph.children(node)]
        return found

    def _removed(self, node: str) -> Iterator[Cause]:
        definition = self._old.definition(node)
        self._ledger.record(node, self._ledger.everything(node))
        self._ledger.removed[node] = {column.name.lower() for column in self._old.node(node).columns}
        if not definition.implicit:
            message = f"removed {definition.kind} {definition.name}"
            yield Cause("node-removed", node, None, message, self._old.place(node))

    def _added(self, node: str) -> Iterator[Cause]:
        definition = self._new.definition(node)
        self._ledger.record(node, set())
        if not definition.implicit:
            message = f"added {definition.kind} {definition.name}"
            notes = tuple(f"It cannot be analysed: {found.message}" for found in self._new.diagnostics(node)[:1])
            notes = notes if self._new.node(node).analysis == "opaque" else ()
            yield Cause("node-added", node, None, message, self._new.place(node), notes=notes)
        if broken := newly_broken(node, self._old, self._new):
            yield broken

    def _kept(self, node: str) -> list[Cause]:
        ledger, old, new = self._ledger, self._old, self._new
        changed = ledger.inherited(node)
        inputs_differ = any(old.shape(own) != new.shape(own) for own in self._parents[node] if own in self._order)
        logic: list[Cause] = []
        beyond_sql = [*declared_changes(node, old, new), *build_changes(node, old, new)]
        if doubt := newly_broken(node, old, new) or unverified(node, old, new, inputs_differ=inputs_differ):
            beyond_sql.append(doubt)
            logic = self._lost_from_samples(node, changed) if doubt.rule == "model-unverified" else []
            changed = ledger.everything(node)
        elif unseen := edit_outside_sql(node, old, new):
            beyond_sql.append(unseen)
        if not doubt and not is_opaque(node, old, new):
            logic, changed = self._logic(node, changed, inputs_differ=inputs_differ)
        beyond_sql += effects_of_new_columns(node, ledger)
        if has_other_batches(node, ledger):
            changed.add(None)
        for cause in beyond_sql:
            if cause.may_break:
                changed.add(cause.column and cause.column.lower())
                ledger.sealed.add(node)
        ledger.record(node, changed)
        if None not in changed and self._is_sorted_by_a_change(node):
            ledger.other_order.add(node)
        return at_edited_lines([*logic, *beyond_sql], old.definition(node), new.definition(node))

    def _lost_from_samples(self, node: str, inherited: Changed) -> list[Cause]:
        """The columns that a template stops writing, although not all that it may write is known."""
        old, new = self._old, self._new
        if is_opaque(node, old, new) or not (old.definition(node).unverifiable and new.definition(node).unverifiable):
            return []
        if has_unknown_names(node, new) and not has_unknown_names(node, old):
            return []
        lost = [
            cause for cause in self._guarded(node, inherited)[0] if cause.rule in ("column-removed", "column-renamed")
        ]
        self._ledger.proven.pop(node, None)
        return [cause for cause in lost if UNKNOWN_PREFIX not in str(cause.column).lower()]

    def _is_sorted_by_a_change(self, node: str) -> bool:
        """Whether its ORDER BY reads a column that may differ. The cheap tests come first, to spare most plans."""
        ledger, new = self._ledger, self._new
        if not (new.graph.children(node) and any(ledger.changed.get(parent) for parent in self._parents[node])):
            return False
        if not any(_SORT.search(_WINDOW_SORT.sub("", sql.text)) for sql in new.definition(node).queries):
            return False
        return any(ledger.differs(*column) for plan in new.plans(node) for column in sort_columns(plan.query))

    def _logic(self, node: str, inherited: Changed, *, inputs_differ: bool) -> tuple[list[Cause], Changed]:
        """The changes to how the node is computed, and all that may differ in it as a result."""
        old, new = self._old, self._new
        before, after = old.definition(node), new.definition(node)
        reads_others = old.graph.parents(node) != new.graph.parents(node)
        is_resorted = any(own & self._parents[node] for own in (self._ledger.other_order, self._ledger.other_layout))
        if (
            inputs_differ
            or reads_others
            or is_resorted
            or not same_logic(before, after)
            or may_stray(after, self._ledger)
        ):
            if has_sql(before) and has_sql(after):
                return self._guarded(node, inherited)
            if has_sql(before) or has_sql(after):
                self._ledger.sealed.add(node)
        is_open_table = any(side.node(node).open_tables == (node,) for side in (old, new))
        if after.kind == "exposure" or (is_open_table and not self._parents[node]):
            # These have no logic of their own. Their diagnostics, or their readers', show what is missed.
            return [], inherited
        causes = list(changes_by_edges(node, old, new))
        if has_sql(before) and has_sql(after) and has_other_statements(before, after):
            # With the same SQL, these are the edges of what a hook reads, and the settings report the hook.
            causes = [cause for cause in causes if cause.rule != "rows-changed"]
        for cause in causes:
            self._note(cause, inherited)
        return causes, inherited

    def _note(self, cause: Cause, changed: Changed) -> None:
        name = cause.column and cause.column.lower()
        if cause.may_break:
            changed.add(name)
            self._ledger.sealed.add(cause.node)
        if name and cause.rule in {"column-added", "column-removed"}:
            (self._ledger.added if cause.rule == "column-added" else self._ledger.removed)[cause.node].add(name)

    def _guarded(self, node: str, inherited: Changed) -> tuple[list[Cause], Changed]:
        """Compares the node's plans. If anything stops that, the node fails as unverified and the run goes on."""
        texts = [sql.text for side in (self._old, self._new) for sql in side.definition(node).queries]
        try:
            with task(self._new.definition(node).path or node, digest("diff", node, *texts)):
                if self._old.plans(node) and self._new.plans(node):
                    causes, changed = self._by_plans(node, inherited)
                    if not (causes or changed):
                        self._forget_idle_plans(node)
                    return causes, changed
            reason = "limit-exceeded: it is too large to compare. Split it into several models."
        except Overrun as overrun:
            reason = f"limit-exceeded: comparing it {overrun}. Split it into several models."
        except RecursionError:
            reason = "limit-exceeded: it nests too deeply to compare. Split it into several models."
        except Exception as error:
            reason = f"internal-error: lineage-gate failed on it ({type(error).__name__}). Please report this as a bug."
        self._ledger.sealed.add(node)
        return [uncompared(node, self._new, reason)], self._ledger.everything(node)

    def _forget_idle_plans(self, node: str) -> None:
        """Only a reader's proof may still ask for an unchanged node's plans, and that of a reformatted one will not."""
        old, new = self._old, self._new
        if not new.graph.children(node) or looks_reformatted(old.definition(node), new.definition(node)):
            old.forget_plans(node)
            new.forget_plans(node)

    def _by_plans(self, node: str, inherited: Changed) -> tuple[list[Cause], Changed]:
        ledger = self._ledger
        all_plans = self._old.plans(node), self._new.plans(node)
        old_plans, new_plans = map(usual_plans, all_plans)
        full = PlanChanges((old_plans[0], new_plans[0]), ledger, self._prover, inherited)
        lost = (lost_name(plans, ledger) for plans in zip(old_plans, new_plans, strict=False))
        if broken := full.broken() or next(filter(None, lost), None):
            ledger.sealed.add(node)
            return [broken], ledger.everything(node)
        causes = [*graded(full.value_causes(), full.comparisons, ledger), *full.column_causes()]
        changed, proven, rerouted = full.differing, full.proven, full.rerouted()
        if len(old_plans) + len(new_plans) > 2:
            later = PlanChanges((old_plans[-1], new_plans[-1]), ledger, self._prover, inherited)
            changes = graded(later.value_causes(), later.comparisons, ledger)
            causes = _with_incremental(causes, [*changes, *later.lost_beyond(full)])
            changed |= later.differing
            if later.proven != proven:
                proven = rerouted = None
        definitions = self._old.definition(node), self._new.definition(node)
        if any(own.variants for own in definitions) and not any(own.is_sample for own in definitions):
            compare = partial(PlanChanges, ledger=ledger, prover=self._prover, inherited=inherited)
            causes, differing = with_variants(causes, *all_plans, compare, ledger)
            if any(cause.rule == "model-unverified" for cause in causes):
                differing |= ledger.everything(node)
            changed, proven, rerouted = changed | differing, None, None if differing else rerouted
        if ledger.reaches_past_sql(node):
            changed, proven, rerouted = changed | inherited, None, None
            ledger.sealed.add(node)
        ledger.removed[node], ledger.added[node] = set(full.removed), set(full.added)
        ledger.old_names[node] = {new: old for old, new in full.renames.items()}
        if full.same_rows and not full.same_order:
            ledger.other_order.add(node)
        if not full.same_layout:
            ledger.other_layout.add(node)
        if proven:
            ledger.proven[node] = proven
        return [*causes, *([rerouted] if rerouted else [])], changed


def _with_incremental(full: list[Cause], later: list[Cause]) -> list[Cause]:
    """The causes of a full build, and those that only an incremental run has."""
    known = {(cause.rule, cause.column) for cause in full}
    others = [over_both_runs(None, cause) for cause in later if (cause.rule, cause.column) not in known]
    again = {(cause.rule, cause.column): cause for cause in later}
    full = [over_both_runs(own, twin) if (twin := again.get((own.rule, own.column))) else own for own in full]
    marked = (replace(own, message=f"{own.message} (on incremental runs)", is_of_later_runs=True) for own in others)
    return [*full, *marked]
