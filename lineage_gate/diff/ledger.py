"""What is known to have changed so far, as the diff goes through the nodes, parents first."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from lineage_gate.diff.side import DiffSide
from lineage_gate.model import REMAINDER, ROW_TYPES, Place
from lineage_gate.model.consequences.tables import TableDifference

Changed = set[str | None]
"""Lower-case column names, and None for the rows. Beside None stand only the columns that changed apart from those."""


@dataclass(frozen=True, slots=True)
class Proven:
    """The columns that a proof across models showed to be the same, in a node whose rows are the same."""

    columns: frozenset[str]
    differing: frozenset[str]
    shielded: bool
    """Whether each column that differs was edited in this node, so that no change came in through a filter or join."""


@dataclass(slots=True)
class Ledger:
    old: DiffSide
    new: DiffSide
    changed: dict[str, Changed] = field(default_factory=dict)
    """For every node visited: what may differ, whether by its own edit or through its inputs."""
    removed: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    added: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    old_names: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    """For each node, the old name of each renamed column by its new name."""
    old_tables: dict[str, str] = field(default_factory=dict)
    """The old id of each source that was renamed and kept its table."""
    touched: set[str] = field(default_factory=set)
    """The nodes that were edited, added or removed, and all that read them."""
    sealed: set[str] = field(default_factory=set)
    """The nodes that changed in a way that their SQL does not show, so no proof may inline them."""
    other_order: set[str] = field(default_factory=set)
    """The nodes that give the same rows in another order. That matters only to a reader that depends on order."""
    other_layout: set[str] = field(default_factory=set)
    """The nodes whose unknown columns stand in other places. That matters only to a reader that goes by position."""
    proven: dict[str, Proven] = field(default_factory=dict)

    def differs(self, node: str, column: str | None, *, through_rows: bool = True) -> bool:
        """Whether a column, or with None the rows, may differ. Other rows change every column, if `through_rows`."""
        if node not in self.changed:
            # Only within a cycle is a parent not yet visited.
            return node in self.touched
        changed = self.changed[node]
        if not changed or column is None or (through_rows and None in changed):
            return through_rows and None in changed
        if column.lower() in changed:
            return True
        if REMAINDER not in changed or node not in self.old:
            return False
        listed = self.old.column(node, column)
        return listed is None or listed.inferred or listed.name == REMAINDER

    def inherited(self, node: str) -> Changed:
        """What may differ in a node because of changes to its parents, along the old side's edges."""
        found = self._carried(node, through_rows=True)
        return {None, *self._carried(node, through_rows=False)} if None in found else found

    def explained(self, node: str) -> Changed:
        """The differences in a node that a finding upstream accounts for. Other rows there do not excuse a column."""
        found = self._carried(node, through_rows=True)
        return self._carried(node, through_rows=False) if None in found else found

    def _carried(self, node: str, *, through_rows: bool) -> Changed:
        edges = self.old.graph.edges_into(node)
        suspects = {p for p in {edge.source for edge in edges} - {node} if self.changed.get(p, p in self.touched)}
        return {
            edge.target_column and edge.target_column.lower()
            for edge in (edges if suspects else ())
            if edge.source in suspects and self.differs(edge.source, edge.source_column, through_rows=through_rows)
        }

    def reaches_past_sql(self, node: str) -> bool:
        """Whether rows or values differ in what a node reads outside its SQL, as in a hook. No proof covers that."""
        return any(
            self.differs(parent, column) if column else self.changed.get(parent, set()) - self.removed[parent]
            for parent, column in self.old.definition(node).reads
            if parent != node
        )

    def everything(self, node: str) -> Changed:
        """The rows and every column, for a node of which nothing can be said."""
        return {None, REMAINDER, *(column.name.lower() for column in self.old.node(node).columns)}

    def record(self, node: str, changed: Changed) -> None:
        """Notes what differs in a node, with what that reaches within it, as a cube's members read each other."""
        own_edges = [edge for edge in self.old.graph.edges_out_of(node) if edge.target == node] if changed else []
        self.changed[node] = changed
        size = -1
        while size != len(changed):
            size = len(changed)
            changed |= {e.target_column and e.target_column.lower() for e in own_edges if self.differs(*e[:2])}
        if None in changed:
            self.proven.pop(node, None)

    def came_from(self, side: DiffSide, node: str, column: str, causes: dict[str, set[str]]) -> bool:
        """Whether a column is fed by one that its parent has lost or gained."""
        return any(
            (edge.source_column or "").lower() in causes.get(edge.source, ())
            for edge in side.edges_to(node, column)
            if edge.type not in ROW_TYPES
        )

    def is_proven(self, place: Place) -> bool:
        """Whether a proof showed it to be the same, so that no change upstream gets past it."""
        proven = self.proven.get(place.node)
        if proven is None or place.column is None:
            return proven is not None and proven.shielded
        name = place.column.lower()
        is_unlisted = name not in proven.differing and name not in self.removed[place.node]
        return name in proven.columns or (is_unlisted and REMAINDER in proven.columns)

    def differences(self, content: dict[str, Changed]) -> dict[str, TableDifference]:
        """`content` is `changed`, less what leaves a table's rows as they are, such as another name for it."""
        found = {}
        for node, changed in content.items():
            added, removed = (frozenset(names.get(node, ())) for names in (self.added, self.removed))
            if (changed or added or removed) and node in self.old and node in self.new:
                columns = frozenset(filter(None, changed)) - added - removed
                renamed = tuple(sorted(self.old_names.get(node, {}).items()))
                found[node] = TableDifference(None in changed, columns, added, removed, renamed)
        return found

    def is_gone(self, place: Place) -> bool:
        return place.node not in self.new or (place.column or "").lower() in self.removed[place.node]
