"""How many of each BI tool's fields are traced to the columns that they read."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lineage_gate.model import Definition, Graph, Lineage, Place, reachable
from lineage_gate.sql.semantic.references import UNKNOWN, references_in


class TracedFields(NamedTuple):
    """Each timeframe counts as a field, and a join as none."""

    fields: int
    traced: int
    """Those that lead to columns or rows of tables, with no gap on the way."""
    broken: int
    """Those that name something missing, or are computed from one that does."""
    constant: int
    """Those that are understood and read no table, such as parameters."""

    @property
    def share(self) -> float:
        """Of the fields that are not constant."""
        return self.traced / (self.fields - self.constant) if self.fields > self.constant else 1.0


def traced_fields(lineage: Lineage) -> dict[str, TracedFields]:
    views = {node: own for node, own in lineage.definitions.items() if own.bi_tool and own.kind == "cube"}
    if not views:
        return {}
    graph = Graph(lineage)

    def readers(place: Place) -> Iterator[Place]:
        edges = (edge for edge in graph.edges_from(place) if edge.target in views and edge.target_column)
        return (Place(edge.target, edge.target_column) for edge in edges if edge.source_column or not place.column)

    def with_readers(places: Iterable[Place]) -> set[Place]:
        return set(reachable(places, readers))

    gaps = [gap for gap in lineage.diagnostics if gap.node in views]
    opaque = [place for node, view in views.items() if lineage.nodes[node].analysis == "opaque" for place in _all(view)]
    broken = with_readers(Place(gap.node, gap.member) for gap in gaps if gap.member and gap.broken)
    unknown = (place for view in views.values() for place in _unknown(view))
    open_ = with_readers([*opaque, *unknown, *(Place(gap.node, gap.member) for gap in gaps if gap.member)])
    into = (edge for node in views for edge in graph.edges_into(node) if edge.target_column)
    fed = with_readers(Place(*edge[2:4]) for edge in into if edge.source not in views or not edge.source_column)
    # Where a view's own query has a gap, a field with no edge may well read a column.
    doubtful = {gap.node for gap in gaps if not gap.member}

    def state(place: Place, is_listed: bool) -> str:
        if place in open_:
            return "broken" if place in broken else "unknown"
        return "traced" if place in fed else "unknown" if is_listed or place.node in doubtful else "constant"

    states: dict[str, Counter[str]] = defaultdict(Counter)
    for node, view in views.items():
        fields = (own for own in view.members if own.is_field)
        states[view.bi_tool].update(state(Place(node, own.name), own.is_listed) for own in fields)
        states[view.bi_tool]["unknown"] += 0 if view.members else len(view.columns)
    return {
        tool: TracedFields(own.total(), own["traced"], own["broken"], own["constant"])
        for tool, own in sorted(states.items())
    }


def _all(view: Definition) -> Iterator[Place]:
    return (Place(view.id, member.name) for member in view.members)


def _unknown(view: Definition) -> Iterator[Place]:
    """The fields whose SQL cannot be known offline."""
    named = ((own.name, references_in(own.sql.text)) for own in view.members if UNKNOWN in own.sql.text)
    return (Place(view.id, name) for name, found in named if any(one.owner == UNKNOWN for one in found))
