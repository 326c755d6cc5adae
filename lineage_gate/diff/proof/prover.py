"""Comparing a node's two plans: by themselves, and across models, with the SQL of edited parents inlined."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import replace
from functools import cache

from lineage_gate.diff.ledger import Ledger
from lineage_gate.diff.proof.tables import SideTables
from lineage_gate.diff.sameness import looks_reformatted
from lineage_gate.diff.side import DiffSide
from lineage_gate.model import Place, reachable
from lineage_gate.sql import Plan
from lineage_gate.sql.canonical import (
    HAS_NO_NULLS,
    Comparison,
    View,
    compare,
    declared_key,
    is_volatile,
    marked,
    own_name,
)
from lineage_gate.sql.canonical.view import ColumnFacts

# A refactor spans a few models. The bound keeps an edit to a macro that all models use from costing their square.
_MOST_INLINED = 24
# Once proofs across models of this size in all have failed, the change is taken to be one edit made in many models.
_MOST_WORK_IN_VAIN = 40_000
_WORD = re.compile(r"\w+")


def _nodes_behind(members: Sequence[Place], side: DiffSide) -> set[str]:
    """The cubes that the members are made from, and the first tables behind those."""

    @cache
    def by_column(node: str) -> dict[str | None, list[Place]]:
        found = defaultdict(list)
        for edge in side.graph.edges_into(node) if node.startswith("cube.") else ():
            found[edge.target_column].append(Place(edge.source, edge.source_column))
        return found

    places = reachable(members, lambda own: [Place(own.node, None), *by_column(own.node)[own.column]])
    return {place.node for place in places}


class Prover:
    def __init__(self, ledger: Ledger, order: Mapping[str, int]) -> None:
        self._ledger = ledger
        self._order = order
        self._sides = (ledger.old, ledger.new)
        self._enabled = all(side.may_prove for side in self._sides)
        self._is_repeatable: dict[str, bool] = {}
        self._facts = ColumnFacts(), ColumnFacts()
        self._work_in_vain = 0
        self._edited_words = cache(self._words_lost_and_gained)

    def by_itself(self, plans: tuple[Plan, Plan], *, use_keys: bool = True, lax: bool = False) -> Comparison:
        """Compares as if the node's inputs were unchanged. A renamed input column counts as the same column."""
        old_names = self._ledger.old_names if self._enabled else {}

        def as_before(node: str, column: str | None) -> str:
            name = own_name(node, column)
            return old_names.get(node, {}).get(name, name) if column else name

        return self._compare(plans, frozenset(), own_name, as_before, use_keys=use_keys, lax=lax)

    def as_reformatted(self, plans: tuple[Plan, Plan]) -> Comparison | None:
        """The proof that a formatter changed nothing. It uses no keys, as the search for those plans the ancestors."""
        ledger, (old, new) = self._ledger, (plan.definition for plan in plans)
        if not looks_reformatted(old, new):
            return None
        parents = ledger.new.graph.parents(new.id)
        if any(ledger.added.get(node) or ledger.changed.get(node, node in ledger.touched) for node in parents):
            return None
        found = self.by_itself(plans, use_keys=False)
        is_same = found.distance == (False, 0) and found.old.order == found.new.order
        return found if is_same and not (found.added or found.removed or found.newly_ungrouped) else None

    def lax_tests(self, plans: tuple[Plan, Plan]) -> dict[str, str]:
        """The keys that the edit needs and whose tests allow duplicates, each with the setting at fault."""
        new = self._ledger.new
        settings = {
            name: key.setting
            for node in reachable(new.graph.parents(plans[1].definition.id), new.graph.parents)
            for key in (new.definition(node).lax_keys if node in new else ())
            if key.columns not in new.definition(node).keys
            for name in declared_key(node, key.columns)
        }
        wanted = self.by_itself(plans, lax=True).assumed if settings else ()
        return {name: settings[name] for name in wanted if name in settings}

    def across_models(self, plans: tuple[Plan, Plan], local: Comparison, *, always: bool = False) -> Comparison | None:
        """Compares with parents inlined, so equal here means equal in the warehouse.

        None if none can be inlined, unless `always`: then the columns that changed in them count as different.
        `local` is the node's comparison by itself.
        """
        if not self._enabled:
            return None
        differs = local.distance != (False, 0)
        if differs and not always and self._work_in_vain > _MOST_WORK_IN_VAIN and not self._may_be_moved(plans):
            return None
        found = self._across_models(plans, always=always)
        if found and differs and found.distance >= local.distance:
            self._work_in_vain += found.size
        return found

    def _may_be_moved(self, plans: tuple[Plan, Plan]) -> bool:
        """Whether the edit looks like logic that moves between models, or is more than a plain edit to the SQL."""
        node, (old, new) = plans[1].definition.id, self._sides
        lost, gained = self._edited_words(node)
        if not gained or self._has_members(node) or old.graph.parents(node) != new.graph.parents(node):
            return True
        above = self._looked_through(node, lambda parent, _: parent in self._ledger.touched)
        return any(lost & came or gained & went for went, came in map(self._edited_words, above))

    def _words_lost_and_gained(self, node: str) -> tuple[set[str], set[str]]:
        texts = (
            " ".join(sql.text for sql in side.definition(node).queries) if node in side else "" for side in self._sides
        )
        old, new = (Counter(_WORD.findall(text.lower())) for text in texts)
        return set(old - new), set(new - old)

    def _across_models(self, plans: tuple[Plan, Plan], *, always: bool) -> Comparison | None:
        node = plans[1].definition.id
        best = None
        reads_renamed_source = not self._ledger.old_tables.keys().isdisjoint(self._ledger.new.graph.parents(node))
        touched = self._looked_through(node, lambda parent, _: parent in self._ledger.touched)
        # A reader that is pointed at another model needs that one opened too, edited or not.
        # So does a member that is rewritten in terms of another cube's. Only those behind the edit are worth planning.
        behind = self._behind_edited_members(node)
        wider = self._looked_through(
            node,
            lambda parent, both: (
                parent in touched or not both or (self._has_members(parent) and (behind is None or parent in behind))
            ),
        )
        if self._has_members(node) and self._may_inline(node):
            # Members read their siblings as columns of the node itself.
            touched, wider = touched | {node}, wider | {node}
        for inlined in [touched] if wider <= touched else [touched, wider]:
            if (inlined or reads_renamed_source or always) and (best is None or best.distance != (False, 0)):
                tried = self._compare(plans, inlined, self._tagged("old"), self._tagged("new"))
                best = tried if best is None or tried.distance < best.distance else best
        if best is None or best.distance != (False, 0):
            return self._repeats_a_parent(plans, wider) or best
        return best

    def _repeats_a_parent(self, plans: tuple[Plan, Plan], opened: Set[str]) -> Comparison | None:
        """The proof that what an edit deletes, such as a filter or a cast, is done by an unedited parent already.

        Other edits are not tried, as each real change would then be compared once more.
        """
        old, new = (Counter(_WORD.findall(plan.sql.text.lower() if plan.sql else "")) for plan in plans)
        node = plans[1].definition.id
        if not new < old or self._has_members(node):
            return None
        parents = set(self._ledger.new.graph.parents(node))
        inlined = self._looked_through(node, lambda parent, _: parent in opened or parent in parents)
        if inlined <= opened:
            return None
        tried = self._compare(plans, inlined, self._tagged("old"), self._tagged("new"))
        return tried if tried.distance == (False, 0) else None

    def _looked_through(self, node: str, wanted: Callable[[str, bool], bool]) -> set[str]:
        """The ancestors to inline, nearest first. `wanted` is given each one and whether both sides read it."""
        inlined: set[str] = set()
        read = [set(side.graph.parents(node)) for side in self._sides]
        while len(inlined) < _MOST_INLINED:
            candidates = [
                parent
                for parent in (read[0] | read[1]) - inlined
                if self._order.get(parent, -1) < self._order[node]
                and wanted(parent, parent in read[0] and parent in read[1])
                and self._may_inline(parent)
            ]
            if not candidates:
                break
            chosen = self._nearest(candidates)
            inlined.add(chosen)
            for own, side in zip(read, self._sides, strict=True):
                own.update(side.graph.parents(chosen) if chosen in own else ())
        return inlined

    def _nearest(self, nodes: Sequence[str]) -> str:
        """One that none of the others reads. The choice must not depend on nodes that a slice leaves out."""
        if touched := [node for node in nodes if node in self._ledger.touched]:
            return max(touched, key=self._order.__getitem__)
        if len(nodes) == 1:
            return nodes[0]
        parents = self._ledger.new.graph.parents
        above = set(reachable((parent for node in nodes for parent in parents(node)), parents))
        return max(nodes, key=lambda node: (node not in above, node))

    def _behind_edited_members(self, node: str) -> set[str] | None:
        """The nodes that a BI view's edited fields are made from. None if more than its fields may differ."""
        old, new = self._sides
        before, after = old.definition(node), new.definition(node)
        if not after.bi_tool or before.queries != after.queries:
            return None
        if any(parent in self._ledger.touched for side in self._sides for parent in side.graph.parents(node)):
            return None
        places = {Place(node, member.name) for member in (*before.members, *after.members)}
        edited = [place for place in places if old.member(place) != new.member(place)]
        return _nodes_behind(edited, old) | _nodes_behind(edited, new)

    def _has_members(self, node: str) -> bool:
        return any(side.definition(node).has_members for side in self._sides if node in side)

    def _may_inline(self, node: str) -> bool:
        if node not in self._is_repeatable:
            tables = [SideTables(side, self._ledger) for side in self._sides if node in side]
            plans = [(own.plan_of(node), View(own, use_keys=False)) for own in tables]
            self._is_repeatable[node] = all(plan and not is_volatile(plan, view) for plan, view in plans)
        return self._is_repeatable[node] and node not in self._ledger.sealed

    def _tagged(self, side: str) -> Callable[[str, str | None], str]:
        """Names tables and columns so that those whose data has changed match nothing on the other side."""
        old_tables = self._ledger.old_tables
        renamed = set(old_tables.values())

        def name(node: str, column: str | None) -> str:
            node = old_tables.get(node, node)
            differs = node not in renamed and self._ledger.differs(node, column)
            return marked(own_name(node, column), side) if differs else own_name(node, column)

        return name

    def _compare(
        self,
        plans: tuple[Plan, Plan],
        inlined: Set[str],
        old_name: Callable[[str, str | None], str],
        new_name: Callable[[str, str | None], str],
        *,
        use_keys: bool = True,
        lax: bool = False,
    ) -> Comparison:
        ledger, use_keys = self._ledger, use_keys and self._enabled
        inferred = [c.name for c in ledger.old.node(plans[0].definition.id).columns if c.inferred]
        not_null: set[str] = set()
        if any(own.is_cut_off for own in self._facts):
            self._facts = ColumnFacts(), ColumnFacts()

        def compared(*, trusts_not_null: bool) -> Comparison:
            tables = [SideTables(side, ledger, lax, trusts_not_null, not_null) for side in self._sides]
            old, new = (
                View(own, inlined, name, use_keys, dict.fromkeys(ledger.other_order, label), facts=facts)
                for own, name, label, facts in zip(
                    tables, (old_name, new_name), ("old", "new"), self._facts, strict=True
                )
            )
            return compare((plans[0], old), (plans[1], new), inferred, rows_alone=not trusts_not_null)

        found = compared(trusts_not_null=True)
        # A rule asks about NULLs whether or not the proof needs the answer.
        if not_null and found.same_rows and not compared(trusts_not_null=False).same_rows:
            return replace(found, assumed=(*found.assumed, *(f"{name}{HAS_NO_NULLS}" for name in sorted(not_null))))
        return found
