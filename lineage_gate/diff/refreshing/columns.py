"""What an ordinary run does with a table whose query has other columns. It follows dbt's `on_schema_change.sql`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from lineage_gate.diff.grades.column_types import column_types, keeps_its_type
from lineage_gate.diff.ledger import Changed, Ledger
from lineage_gate.diff.refreshing.keeping import materialization
from lineage_gate.diff.refreshing.reasons import listed
from lineage_gate.diff.side import DiffSide
from lineage_gate.model import REMAINDER, UNKNOWN_PREFIX
from lineage_gate.model.consequences.tables import Consent
from lineage_gate.sql.canonical import normal_type
from lineage_gate.sql.grades import have_other_types, stated_type

_MODES = ("fail", "append_new_columns", "sync_all_columns")


class ColumnOutcome(NamedTuple):
    reasons: tuple[str, ...] = ()
    failure: str = ""
    """How the run fails, or which column the table then lacks. Empty unless that is certain."""
    column: str | None = None
    """The first column at fault."""
    need: str = "must be rebuilt"
    """What the failure asks for, as words that follow the node's name."""
    consents: tuple[Consent, ...] = ()
    """The flags without which the tool refuses to alter the table."""


class ColumnChanges(NamedTuple):
    """Those that are certain."""

    added: list[str]
    removed: list[str]
    retyped: list[str]
    has_other_star: bool

    def in_words(self) -> str:
        groups = [(self.added, "is new", "are new"), (self.removed, "is gone", "are gone")]
        groups.append((self.retyped, "has another type", "have other types"))
        return " and ".join(f"{listed(names)} {many if names[1:] else one}" for names, one, many in groups if names)

    def left_as_they_are(self, *, keeps_removed: bool = False) -> tuple[str, ...]:
        """What is out of date after a run that adds the new columns to the table."""
        reasons = [f"old rows get no value in {listed(self.added)}"] if self.added else []
        if self.removed and keeps_removed:
            reasons.append(f"the table keeps {listed(self.removed)}, which its query no longer gives")
        if self.retyped:
            reasons.append(f"the table keeps the old type of {listed(self.retyped)}")
        if self.has_other_star and not reasons:
            reasons.append("its columns may differ, since a star over unknown columns came or went")
        return tuple(reasons)


def column_changes(node: str, ledger: Ledger, changed: Changed) -> ColumnChanges:
    """`changed` is what differs in its content."""
    has_other_star = REMAINDER in ledger.added[node] | ledger.removed[node]
    return ColumnChanges(*_added_and_removed(node, ledger), _retyped(node, ledger, changed), has_other_star)


def incremental_columns(node: str, ledger: Ledger, changed: Changed) -> ColumnOutcome:
    """`changed` is what differs in its content."""
    model, changes = ledger.new.definition(node), column_changes(node, ledger, changed)
    # dbt takes a value that it does not know for the default.
    mode = next((mode for mode in _MODES if mode == model.settings.get("on_schema_change")), "ignore")
    # Spark's and Databricks' adapters can leave new columns to the warehouse.
    is_evolving = mode == "ignore" and ledger.new.build(node).settings.get("merge_with_schema_evolution")
    if materialization(model) != "incremental" or is_evolving:
        mode = "append_new_columns" if is_evolving else "sync_all_columns"
    changes = changes._replace(retyped=[]) if mode == "sync_all_columns" else changes
    added, removed, retyped, _ = changes
    if mode == "fail" and (told := changes.in_words()):
        return failure_in(f"the next run fails, since {told} (on_schema_change: fail)", *added, *removed, *retyped)
    if mode == "ignore" and removed:
        return failure_in(f"the next run fails, since the table still has {listed(removed)}", *removed)
    if mode == "ignore" and added:
        return failure_in(f"the table never gains {listed(added)} (on_schema_change: ignore)", *added)
    return ColumnOutcome(changes.left_as_they_are(keeps_removed=mode == "append_new_columns"))


def seed_columns(node: str, ledger: Ledger) -> ColumnOutcome:
    """An ordinary run empties a seed's table and inserts the rows, so the table's columns stay."""
    old, new = ledger.old, ledger.new
    added, removed = _added_and_removed(node, ledger)
    if added:
        return failure_in(f"the next run fails, since the table lacks {listed(added)}", *added)
    reasons = [f"the table keeps {listed(removed)}, which the file no longer has"] if removed else []
    before, after = _seed_types(node, old), _seed_types(node, new)
    if retyped := [name for name, kind in after.items() if before.get(name, kind) != kind]:
        reasons.append(f"the table keeps the old type of {listed(retyped)}")
    # DuckDB's adapter loads the file by position.
    orders = [[name.lower() for name in side.node(node).shape.columns] for side in (old, new)]
    if orders[0] != orders[1] and sorted(orders[0]) == sorted(orders[1]):
        reasons.append("the table keeps the old order of its columns")
    return ColumnOutcome(tuple(reasons))


def failure_in(text: str, *columns: str) -> ColumnOutcome:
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
    names = sorted(name for name in changed if name and name != REMAINDER and not keeps_its_type(node, name, ledger))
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
