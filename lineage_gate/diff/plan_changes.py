"""The findings of one node whose plans were compared."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from lineage_gate.diff.cause import Cause
from lineage_gate.diff.declarations import edited_place
from lineage_gate.diff.edge_changes import (
    column_added,
    column_headline,
    column_removed,
    columns_reordered,
    edge_changes,
)
from lineage_gate.diff.ledger import Changed, Ledger, Proven
from lineage_gate.diff.proof import Prover
from lineage_gate.diff.sameness import is_recased, same_source
from lineage_gate.model import REMAINDER, Definition, name_of
from lineage_gate.sql import Plan
from lineage_gate.sql.canonical import Comparison, assumption
from lineage_gate.sql.describe import Describer, Difference, ungrouped
from lineage_gate.sql.plan import Output, Ref, Stacked, Stored

# Only a union passes columns on without comparing them all, which edges show.
_UNION = re.compile(r"\bunion\b", re.IGNORECASE)


def may_stray(definition: Definition, ledger: Ledger) -> bool:
    """Whether a parent's changed column may land, by its position among unknown columns, where no edge leads."""
    parents = ledger.new.graph.parents(definition.id)
    changes = [changed for parent in parents if (changed := ledger.changed.get(parent))]
    if not changes or any(None in changed for changed in changes):
        return False
    has_unknown = any((shape := ledger.new.shape(parent)) and shape.remainder for parent in parents)
    return has_unknown and any(_UNION.search(sql.text) for sql in definition.queries)


class PlanChanges:
    """Decides which differences are the node's own. Each must show with its inputs held still, and with them inlined.

    Moving `where amount > 0` from a model into its parent changes the model by itself, but not across the two. Adding
    that filter to the parent alone changes the model across the two, but not by itself. Neither is its own change.
    """

    def __init__(self, plans: tuple[Plan, Plan], ledger: Ledger, prover: Prover, inherited: Changed) -> None:
        self._ledger, self._prover = ledger, prover
        self._inherited = inherited
        self._definitions = plans[0].definition, plans[1].definition
        self._node = plans[1].definition.id
        self._local = local = prover.as_reformatted(plans) or prover.by_itself(plans)
        parents = ledger.new.graph.parents(self._node)
        same_parents = ledger.old.graph.parents(self._node) == parents
        # A model that is the same by itself passes a change on, unless all that reaches it may be new names.
        new_names = not same_parents or any(ledger.old.shape(node) != ledger.new.shape(node) for node in parents)
        other_rows = any(ledger.differs(node, None) for node in parents) and not self._is_edited
        # The rows that a new column adds to a parent's UNION or DISTINCT may be repeats that this node cannot see.
        is_widened = any(ledger.added[node] and ledger.differs(node, None) for node in parents)
        needs_proof = local.distance != (False, 0) or (inherited and new_names and (is_widened or not other_rows))
        is_astray = plans[1].unites_unknown_columns and may_stray(plans[1].definition, ledger)
        self._across = across = (
            prover.across_models(plans, local, always=is_astray) if needs_proof or is_astray else None
        )
        views = [local, across] if across else [local]
        if other_rows and needs_proof:
            # A key that a parent's new rows have lost is part of the finding there.
            views.append(prover.by_itself(plans, use_keys=False))
        self.same_rows = any(view.same_rows for view in views)
        self._views = [view for view in views if view.same_rows] or views
        """The comparisons that say which columns changed. If any proves the same rows, only those count."""
        self.comparisons = views
        self.same_order = any(view.old.order == view.new.order for view in views)
        self._changed = [name for name in local.differing if all(view.has_changed(name) for view in self._views)]
        self._assumed = sorted({key for view in views if view.same_rows for key in view.assumed})
        is_clearer = across and (
            across.distance < local.distance or (across.distance == local.distance and not same_parents)
        )
        self._shown = across if across and is_clearer else local
        if across and is_astray and None not in inherited:
            self._add_strays(across)
        self.removed, self.added = local.removed, local.added

    @cached_property
    def _is_edited(self) -> bool:
        return not same_source(*self._definitions) or is_recased(*self._definitions)

    def _add_strays(self, across: Comparison) -> None:
        """Makes the node's own whatever changed across models, and that the edges from its parents do not reach."""
        known = {*self._inherited, *self._changed}
        strays = [name for name in across.changed if name not in known and name in self._local.old.columns]
        if strays or not across.same_rows:
            self.same_rows, self._shown = across.same_rows, across
            self._changed += strays

    @cached_property
    def _describer(self) -> Describer:
        return Describer(self._shown)

    @property
    def same_layout(self) -> bool:
        """Whether what its stars carry is where it was. Without a remainder, the node's shape shows that."""
        forms = self._local.old, self._local.new
        if not all(form.plan.query.remainder for form in forms):
            return True
        return len({form.view.layouts.pattern(form.plan.query, named=True) for form in forms}) == 1

    @property
    def differing(self) -> Changed:
        """All that may differ in the warehouse, whether by this node's edit or by its inputs."""
        view = self._across or self._local
        if not view.same_rows:
            return {None, *self._changed, *view.removed, *self._ledger.explained(self._node)}
        return {*view.changed, *view.removed, *(() if self._across else self._inherited)}

    @property
    def proven(self) -> Proven | None:
        across = self._across
        if across is None or not across.same_rows:
            return None
        differing = frozenset(across.changed)
        kept = frozenset(across.old.columns.keys() & across.new.columns.keys())
        return Proven(kept - differing, differing, shielded=differing <= set(self._local.differing))

    @cached_property
    def renames(self) -> dict[str, str]:
        """The new name of each renamed column."""
        found: dict[str, str] = {}
        free = {new: position for position, new in enumerate(self.added) if new != REMAINDER}
        for old in self.removed:
            candidates = self._candidates(old, free) if free and old != REMAINDER else ()
            if new_name := next((new for new in candidates if self._is_same_column(old, new)), None):
                found[old] = new_name
                del free[new_name]
        return found

    def _candidates(self, old: str, free: dict[str, int]) -> Iterator[str]:
        """The free names that may be the old column's, by position. Most often it is the first."""
        yield next(iter(free))
        alike = {new for view in self._views for new in view.columns_like(old) if new in free}
        yield from sorted(alike, key=free.__getitem__)

    def _is_same_column(self, old: str, new: str) -> bool:
        return any(view.is_same_column(old, new) for view in self._views)

    def broken(self) -> Cause | None:
        if (column := self._local.newly_ungrouped) is None:
            return None
        found = ungrouped(column, self._local.new.plan)
        message = f"{name_of(self._node)} is broken: {found.text}"
        return Cause("broken-reference", self._node, None, message, (found.path, found.line))

    def value_causes(self) -> Iterator[Cause]:
        """The rows and the columns that changed. In an unedited node, those that no finding upstream explains."""
        if self.same_rows and not self._changed:
            return
        explained: Changed = set() if self._is_edited else self._ledger.explained(self._node)
        if not self.same_rows and None not in explained:
            yield self._cause("rows-changed", None, f"changed rows of {name_of(self._node)}", self._rows())
        yield from (self._column_changed(name) for name in self._changed if name not in explained)

    def _rows(self) -> Difference:
        """What differs in the rows. Where the test that a key needs is there but too lax, the note says so."""
        difference = self._describer.rows()
        lax = self._prover.lax_tests((self._local.old.plan, self._local.new.plan))
        notes = tuple(
            f"{key} has a uniqueness test, but `{setting}` lets duplicates through, so it proves no key. "
            "Remove that setting, or deduplicate the rows first."
            for key, setting in lax.items()
        )
        return replace(difference, notes=notes or difference.notes)

    def _column_changed(self, name: str) -> Cause:
        shown = self._local.old.outputs[name].name
        difference = self._describer.column(name)
        if self._definitions[1].has_members:
            path, line = edited_place(self._node, self._ledger.old, self._ledger.new, name)
            difference = replace(difference, path=path, line=line)
        headline = column_headline(self._ledger.old, self._ledger.new, self._node, shown)
        return replace(self._cause("column-changed", shown, headline, difference), edit=difference.text)

    def _cause(self, rule: str, column: str | None, headline: str, difference: Difference) -> Cause:
        notes = difference.notes
        resorted = sorted(self._ledger.other_order.intersection(self._ledger.new.graph.parents(self._node)))
        if not self._is_edited and (gone := self._unbuilt_input()):
            difference = replace(difference, text=f"it still reads {gone}, which the project no longer builds")
            notes = ()
        elif resorted and not self._is_edited:
            difference = replace(difference, text=f"it depends on the order of {name_of(resorted[0])}, which changed")
            notes = ()
        elif not self._is_edited and self._definitions[0].settings == self._definitions[1].settings:
            notes += (f"{name_of(self._node)} was not edited: the columns of what it reads have changed.",)
        message, place = f"{headline}: {difference.text}", (difference.path, difference.line)
        return Cause(rule, self._node, column, message, place, difference.before, difference.after, notes)

    def _unbuilt_input(self) -> str:
        """The name of an input whose model is gone, so that the SQL now names a table outside the project."""
        old, new = self._ledger.old, self._ledger.new
        gone = {
            name_of(own) for own in old.graph.parents(self._node) if own not in new and not own.startswith("source.")
        }
        outside = {name_of(own) for own in new.graph.parents(self._node) if own.startswith("source.")}
        return min(gone & outside, default="")

    def column_causes(self) -> Iterator[Cause]:
        """Columns that come, go or take another name. One that only stars hand on is reported at the parent."""
        ledger, node, local = self._ledger, self._node, self._local
        notes = self._assumptions()
        for name in self.removed:
            output = local.old.outputs[name]
            if (_is_handed_on(output) or not self._is_edited) and ledger.came_from(
                ledger.old, node, name, ledger.removed
            ):
                continue
            if name in self.renames:
                yield self._renamed(output.name, local.new.outputs[self.renames[name]].name)
            else:
                yield column_removed(node, output.name, self._where_removed(name), notes)
        new_names = set(self.renames.values()) if self.added and self._is_edited else set()
        for name in self.added:
            output = local.new.outputs[name]
            handed_on = _is_handed_on(output) and ledger.came_from(ledger.new, node, name, ledger.added)
            if self._is_edited and not handed_on and name not in new_names:
                yield column_added(node, output.name, ledger.new.place(node, output.name), notes)
        yield from self._respelled_or_moved()

    def _respelled_or_moved(self) -> Iterator[Cause]:
        """Kept columns whose stored name has other capitals, or that stand in another order."""
        ledger, node, local = self._ledger, self._node, self._local
        kept = [
            [name for name in one.columns if name in other.columns]
            for one, other in ((local.old, local.new), (local.new, local.old))
        ]
        for name in kept[0]:
            before, after = local.old.outputs[name].stored_name, local.new.outputs[name].stored_name
            if before and after and before != after:
                yield self._renamed(before, after)
        listed = [
            [n for n in names if all(side.plan.query.listed(n) for side in (local.old, local.new))] for names in kept
        ]
        is_moved = listed[0] != listed[1] or not (self.removed or self.added or self._changed or self.same_layout)
        if is_moved and self._is_edited and not self._definitions[1].has_members:
            yield columns_reordered(node, ledger.new.place(node))

    def lost_beyond(self, other: PlanChanges) -> Iterator[Cause]:
        """The columns that this query stops giving while the other, of the same node, still gives them."""
        also_removed = set(other.removed)
        for name in self.removed:
            if name not in also_removed:
                yield column_removed(self._node, self._local.old.outputs[name].name, self._where_removed(name))

    def _renamed(self, old: str, new: str) -> Cause:
        node = self._node
        column = self._ledger.old.node(node).column(old)
        message, place = f"renamed {old} => {new} in {name_of(node)}", self._ledger.new.place(node, new)
        name = column.name if column else old
        return Cause("column-renamed", node, name, message, place, old, new, new_name=new)

    def _where_removed(self, name: str) -> tuple[str, int]:
        """The line of the nearest column that is left, since its own line is gone."""
        kept = self._nearest_kept[name]
        return self._ledger.new.place(self._node, None if kept is None else self._local.new.outputs[kept].name)

    @cached_property
    def _nearest_kept(self) -> dict[str, str | None]:
        """For each old column, the last kept one up to it, else the first after it."""
        old, new = self._local.old.columns, self._local.new.columns
        nearest = next((name for name in old if name in new), None)
        return {name: (nearest := name if name in new else nearest) for name in old}

    def _assumptions(self) -> tuple[str, ...]:
        return tuple(f"The rows stay the same given that {assumption(key)}." for key in self._assumed)

    def rerouted(self) -> Cause | None:
        """The cause for an edit that gives the node other edges and is proven to keep its result."""
        proven, ledger = self.proven, self._ledger
        if proven is None or proven.differing or not self._is_edited:
            return None
        moved = edge_changes(ledger.old, ledger.new, self._node, [None, *proven.columns])
        if self._local.same_rows and not self._local.differing and all(edge.change == "changed" for edge in moved):
            return None
        message = f"{name_of(self._node)} reads its inputs another way; its rows and values are proven unchanged"
        return Cause("rerouted", self._node, None, message, ledger.new.place(self._node), notes=self._assumptions())


def _is_handed_on(output: Output) -> bool:
    """Whether stars alone carry it from a parent, so that this node's SQL does not name it in any CTE."""
    while output.starred or isinstance(output.value, Stacked):
        value = output.value
        inner = value.output if isinstance(value, Ref) else value.branches[0] if isinstance(value, Stacked) else None
        if inner is None:
            return output.starred
        output = inner
    return isinstance(output.value, Stored)
