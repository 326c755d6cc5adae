"""The full refreshes that dbt needs to make a table anew, although no old rows are at stake."""

from __future__ import annotations

from collections.abc import Iterator

from lineage_gate.deploy.tables import VIEWS, Tables, materialization, place_of
from lineage_gate.diff.sameness import logic_digest
from lineage_gate.model import name_of
from lineage_gate.model.consequences.tables import Refresh
from lineage_gate.sql.syntax.traits import TABLE_TO_VIEW_NEEDS_FULL_REFRESH

_KEPT_QUERIES = ("materialized_view", "dynamic_table")


def recreated(tables: Tables) -> Iterator[Refresh]:
    if not tables.is_dbt:
        return
    holders = {place_of(own): node for node, own in tables.old.items() if tables.is_stored(own)}
    for node, own in tables.new.items():
        is_kept = tables.is_stored(own) and (holder := holders.get(place_of(own)))
        if is_kept and holder and (reason := _reason(node, holder, tables)):
            yield Refresh(node, reason)


def _reason(node: str, holder: str, tables: Tables) -> str | None:
    """`holder` is the node that built this table on the old side."""
    before, after = tables.old[holder], tables.new[node]
    was, now = materialization(before), materialization(after)
    if holder != node and now in ("incremental", "seed", *_KEPT_QUERIES) and was != "view":
        return f"its table is still that of {name_of(holder)}"
    if now == "view" and was not in (*VIEWS, "") and after.dialect in TABLE_TO_VIEW_NEEDS_FULL_REFRESH:
        return "only a full refresh puts a view in a table's place"
    if now == "seed" and before.build and after.build:
        names = [[column.name for column in own.columns] for own in (before, after)]
        types = [{**own.inferred_types, **own.casts} for own in (before.build, after.build)]
        if not (before.build.inferred_types and after.build.inferred_types):
            types = [dict(before.build.casts), dict(after.build.casts)]
        if names[0] != names[1] or types[0] != types[1] or before.build.settings != after.build.settings:
            return "its columns or their types change, and an ordinary run only reloads the rows"
    if now in _KEPT_QUERIES and was == now:
        old, new = (side.nodes[node].shape for side in tables.sides)
        is_edited = before.queries != after.queries and logic_digest(before) != logic_digest(after)
        if is_edited or old.columns != new.columns or any(map(tables.has_moved, tables.inputs(node))):
            return "its query changes, and an ordinary run keeps the stored one"
    return None
