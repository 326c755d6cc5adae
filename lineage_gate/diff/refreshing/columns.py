"""What an ordinary run does with a table whose query has other columns. It follows dbt's `on_schema_change.sql`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from lineage_gate.diff.grades.column_types import column_types
from lineage_gate.diff.ledger import Changed, Ledger
from lineage_gate.diff.refreshing.keeping import materialization
from lineage_gate.diff.refreshing.reasons import listed
from lineage_gate.diff.side import DiffSide
from lineage_gate.model import REMAINDER, UNKNOWN_PREFIX
from lineage_gate.sql.canonical import normal_type
from lineage_gate.sql.grades import have_other_types, stated_type

_MODES = ("fail", "append_new_columns", "sync_all_columns")


class ColumnOutcome(NamedTuple):
    reasons: tuple[str, ...] = ()
    failure: str = ""
    """How the run fails, or which column the table then lacks. Empty unless that is certain."""
    column: str | None = None
    """The first column at fault."""


def incremental_columns(node: str, ledger: Ledger, changed: Changed) -> ColumnOutcome:
    """`changed` is what differs in its content."""
    model, (added, removed) = ledger.new.definition(node), _added_and_removed(node, ledger)
    # dbt takes a value that it does not know for the default.
    mode = next((mode for mode in _MODES if mode == model.settings.get("on_schema_change")), "ignore")
    # Spark's and Databricks' adapters can leave new columns to the warehouse.
    is_evolving = mode == "ignore" and ledger.new.build(node).settings.get("merge_with_schema_evolution")
    if materialization(model) != "incremental" or is_evolving:
        mode = "append_new_columns" if is_evolving else "sync_all_columns"
    retyped = _retyped(node, ledger, changed) if mode != "sync_all_columns" else []
    changes = [(added, "is new", "are new"), (removed, "is gone", "are gone")]
    if mode == "fail" and (added or removed or retyped):
        changes.append((retyped, "has another type", "have other types"))
        told = " and ".join(f"{listed(names)} {many if names[1:] else one}" for names, one, many in changes if names)
        return _failure(f"the next run fails, since {told} (on_schema_change: fail)", *added, *removed, *retyped)
    if mode == "ignore" and removed:
        return _failure(f"the next run fails, since the table still has {listed(removed)}", *removed)
    if mode == "ignore" and added:
        return _failure(f"the table never gains {listed(added)} (on_schema_change: ignore)", *added)
    reasons = [f"old rows get no value in {listed(added)}"] if added else []
    if removed and mode == "append_new_columns":
        reasons.append(f"the table keeps {listed(removed)}, which its query no longer gives")
    if retyped:
        reasons.append(f"the table keeps the old type of {listed(retyped)}")
    if REMAINDER in ledger.added[node] | ledger.removed[node] and not reasons:
        reasons.append("its columns may differ, since a star over unknown columns came or went")
    return ColumnOutcome(tuple(reasons))


def seed_columns(node: str, ledger: Ledger) -> ColumnOutcome:
    """An ordinary run empties a seed's table and inserts the rows, so the table's columns stay."""
    old, new = ledger.old, ledger.new
    added, removed = _added_and_removed(node, ledger)
    if added:
        return _failure(f"the next run fails, since the table lacks {listed(added)}", *added)
    reasons = [f"the table keeps {listed(removed)}, which the file no longer has"] if removed else []
    before, after = _seed_types(node, old), _seed_types(node, new)
    if retyped := [name for name, kind in after.items() if before.get(name, kind) != kind]:
        reasons.append(f"the table keeps the old type of {listed(retyped)}")
    # DuckDB's adapter loads the file by position.
    orders = [[name.lower() for name in side.node(node).shape.columns] for side in (old, new)]
    if orders[0] != orders[1] and sorted(orders[0]) == sorted(orders[1]):
        reasons.append("the table keeps the old order of its columns")
    return ColumnOutcome(tuple(reasons))


def _failure(text: str, *columns: str) -> ColumnOutcome:
    return ColumnOutcome((text,), text, columns[0])


def _added_and_removed(node: str, ledger: Ledger) -> tuple[list[str], list[str]]:
    """Only those that are certain: a star that came or went may carry any column."""
    added, removed = ledger.added[node], ledger.removed[node]
    return (
        [] if REMAINDER in removed else _spelled(added, node, ledger.new),
        [] if REMAINDER in added else _spelled(removed, node, ledger.old),
    )


def _spelled(names: Iterable[str], node: str, side: DiffSide) -> list[str]:
    known = (name for name in sorted(names) if name != REMAINDER and UNKNOWN_PREFIX not in name)
    return [column.name if (column := side.node(node).column(name)) else name for name in known]


def _retyped(node: str, ledger: Ledger, changed: Changed) -> list[str]:
    """The columns that are certain to have another type."""
    old, new = ledger.old, ledger.new
    dialect = new.definition(node).dialect
    was, now = ({name.lower(): kind for name, kind in side.build(node).casts.items()} for side in (old, new))
    if was and now:
        return [name for name in was if name in now and have_other_types(was[name], now[name], dialect)]
    names = sorted(name for name in changed if name and name != REMAINDER)
    if not (names and old.plans(node) and new.plans(node)):
        return []
    types, found = column_types(node, ledger), []
    for name in names:
        before, after = (side.plans(node)[0].query.named(name) for side in (old, new))
        if before and after:
            one, other = stated_type(before.value, dialect), stated_type(after.value, dialect)
            if (one and other and have_other_types(one, other, dialect)) or types.change(before.value, after.value):
                found.append(name)
    return found


def _seed_types(node: str, side: DiffSide) -> dict[str, str]:
    """Those that are known. A type that dbt infers goes by our name for it."""
    build, dialect = side.build(node), side.definition(node).dialect
    types = {**build.inferred_types, **build.casts} if build.inferred_types else build.casts
    names = build.inferred_types or types
    return {name.lower(): normal_type(types[name], dialect) for name in names if types[name]}
