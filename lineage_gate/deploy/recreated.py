"""The full refreshes that a tool needs where the node itself shows no need: `LineageDiff.refreshes` has the rest."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from lineage_gate.deploy.tables import VIEWS, Tables, materialization, place_of
from lineage_gate.deploy.tools import DBT, tool_of
from lineage_gate.diff.refreshing.runners import RUNNERS
from lineage_gate.model import Definition, Place, name_of, reachable
from lineage_gate.model.consequences.tables import Refresh
from lineage_gate.model.lineage import VALUE_TYPES
from lineage_gate.sql.syntax import traits


def recreated(tables: Tables) -> Iterator[Refresh]:
    holders = {place_of(own): node for node, own in tables.old.items() if tables.is_stored(own)}
    for node, own in tables.new.items():
        before = tables.old.get(node)
        # Several operations may stand for one place, and none takes it over by staying there.
        has_stayed = before and tables.is_stored(before) and place_of(before) == place_of(own)
        holder = (node if has_stayed else holders.get(place_of(own))) if tables.is_stored(own) else None
        if holder and (reason := _reason(node, holder, tables)):
            yield Refresh(node, reason, _other_way(own) if own.framework else "")


def _other_way(own: Definition, *, is_reshaped: bool = False) -> str:
    return RUNNERS.get(own.framework, RUNNERS[""]).other_way(own, is_reshaped=is_reshaped)


def _reason(node: str, holder: str, tables: Tables) -> str | None:
    """`holder` is the node that built this table on the old side."""
    before, after = tables.old[holder], tables.new[node]
    was, now = materialization(before), materialization(after)
    kept = tool_of(after, tables).updates_in_place
    if holder != node and now in kept and was != "view":
        return f"its table is still that of {name_of(holder)}"
    is_view_now = now == "view" and was not in (*VIEWS, "") and tool_of(after, tables) is DBT
    if is_view_now and after.dialect in traits.TABLE_TO_VIEW_NEEDS_FULL_REFRESH:
        return "only a full refresh puts a view in a table's place"
    if now in VIEWS and now in kept and was == now and any(map(tables.has_moved, tables.inputs(node))):
        return "its stored query names a table that has another name or none"
    return None


def with_stale_rows(tables: Tables, reasons: Mapping[str, str]) -> Iterator[Refresh]:
    """The incremental models among these nodes, whose results may differ."""
    for node, reason in reasons.items():
        is_kept = node in tables.old and (not tables.has_moved(node) or tables.may_have_stayed(node))
        if is_kept and materialization(tables.new[node]) == "incremental":
            yield Refresh(node, reason, _other_way(tables.new[node]))


def with_narrower_types(tables: Tables, refreshes: Iterable[Refresh]) -> Iterator[Refresh]:
    """The incremental models whose values come from a column of a seed that is made anew with another type."""

    def made_from(place: Place) -> Iterator[Place]:
        edges = tables.graph.edges_from(place)
        return (Place(own.target, own.target_column) for own in edges if own.type in VALUE_TYPES)

    for seed in (own.node for own in refreshes if own.node.startswith("seed.") and own.node in tables.old):
        was, now = (build.casts if (build := side[seed].build) else {} for side in (tables.old, tables.new))
        # dbt gives a text column more room by itself.
        retyped = [Place(seed, name) for name in now if was.get(name) != now[name] and "char" not in now[name].lower()]
        for node, column in reachable(retyped, made_from):
            own = tables.new[node]
            is_kept = node in tables.old and materialization(own) == "incremental" and not tables.has_moved(node)
            if is_kept and own.settings.get("on_schema_change") != "sync_all_columns":
                yield Refresh(node, f"the table may keep the old type of {column}", _other_way(own, is_reshaped=True))
