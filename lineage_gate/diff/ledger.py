"""What is known to have changed so far, as the diff goes through the nodes, parents first."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from lineage_gate.diff.side import Side
from lineage_gate.model import REMAINDER, ROW_TYPES, Place

Changed = set[str | None]
"""Lower-case column names, and None for the rows."""


@dataclass(frozen=True, slots=True)
class Proven:
    """What a proof across models showed of a node whose rows are the same."""

    columns: frozenset[str]
    differing: frozenset[str]
    shielded: bool
    """Whether every column that differs does so by an edit of its own, so that no row edge brought a change in."""


@dataclass(slots=True)
class Ledger:
    old: Side
    new: Side
    changed: dict[str, Changed] = field(default_factory=dict)
    """For every node visited: what may differ, by its own edit or through its inputs."""
    removed: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    added: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    old_names: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    """For each renamed column, by its new name."""
    old_tables: dict[str, str] = field(default_factory=dict)
    """For each new source that is the table of one that is gone, that one."""
    touched: set[str] = field(default_factory=set)
    """The nodes that were edited, added or removed, and all that read them."""
    sealed: set[str] = field(default_factory=set)
    """Those that changed in a way that their SQL does not show, so no proof may look through them."""
    other_order: set[str] = field(default_factory=set)
    """Those that give the same rows in another order, which matters only to a reader that is sensitive to it."""
    proven: dict[str, Proven] = field(default_factory=dict)

    def differs(self, node: str, column: str | None) -> bool:
        if node not in self.changed:
            # Only within a cycle is a parent not yet visited.
            return node in self.touched
        changed = self.changed[node]
        if not changed or None in changed or column is None:
            return None in changed
        if column.lower() in changed:
            return True
        shape = self.old.shape(node)
        return REMAINDER in changed and shape is not None and column.lower() not in map(str.lower, shape.columns)

    def inherited(self, node: str) -> Changed:
        """What the old edges carry into a node from the changes to other nodes."""
        edges = self.old.graph.edges_into(node)
        suspects = {p for p in {edge.source for edge in edges} - {node} if self.changed.get(p, p in self.touched)}
        return {
            edge.target_column and edge.target_column.lower()
            for edge in (edges if suspects else ())
            if edge.source in suspects and self.differs(edge.source, edge.source_column)
        }

    def record(self, node: str, changed: Changed) -> None:
        """A cube's members also read each other, and an incremental model's key decides its rows."""
        own_edges = [edge for edge in self.old.graph.edges_out_of(node) if edge.target == node] if changed else []
        self.changed[node] = changed
        size = -1
        while size != len(changed):
            size = len(changed)
            changed |= {e.target_column and e.target_column.lower() for e in own_edges if self.differs(*e[:2])}
        if None in changed:
            self.proven.pop(node, None)

    def came_from(self, side: Side, node: str, column: str, causes: dict[str, set[str]]) -> bool:
        """Whether a column is fed by one that its parent has lost or gained."""
        return any(
            (edge.source_column or "").lower() in causes.get(edge.source, ())
            for edge in side.graph.edges_into(node)
            if (edge.target_column or "").lower() == column and edge.type not in ROW_TYPES
        )

    def is_proven(self, place: Place) -> bool:
        proven = self.proven.get(place.node)
        if proven is None or place.column is None:
            return proven is not None and proven.shielded
        name = place.column.lower()
        is_unlisted = name not in proven.differing and name not in self.removed[place.node]
        return name in proven.columns or (is_unlisted and REMAINDER in proven.columns)

    def is_gone(self, place: Place) -> bool:
        return place.node not in self.new.nodes or (place.column or "").lower() in self.removed[place.node]
