"""The nodes that read one of the project's own tables through a source. Neither dbt nor the diff links them to it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from lineage_gate.deploy.tables import Tables
from lineage_gate.model import REMAINDER, Place, name_of
from lineage_gate.model.consequences.tables import TableDifference


def read_through_sources(tables: Tables, differences: Mapping[str, TableDifference]) -> dict[str, str]:
    """Why each such node may differ."""
    reasons: dict[str, str] = {}
    reached: dict[str, set[str | None]] = defaultdict(set)
    for source in filter(tables.makers.__contains__, tables.order):
        maker = tables.makers[source]
        changed = set(reached[maker])
        if own := differences.get(maker):
            changed |= {*own.changed, *own.removed, *own.added, *[None] * own.rows}
        node = tables.sides[1].nodes[source]
        # The source lists only the columns that are declared or read by name.
        names = {name and (column.name if (column := node.column(name)) else REMAINDER) for name in changed}
        for place in tables.graph.impact(Place(source, name) for name in names):
            reached[place.node].add(place.column)
            reasons.setdefault(place.node, f"{name_of(maker)} changes, and reaches it as the source {name_of(source)}")
    return reasons
