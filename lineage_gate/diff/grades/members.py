"""Grades that the semantic layer's own declarations decide, as its SQL does not show them."""

from __future__ import annotations

import re
from dataclasses import replace

from lineage_gate.diff.cause import Cause
from lineage_gate.diff.grades.column_types import retyped
from lineage_gate.diff.ledger import Ledger
from lineage_gate.model import Definition, Member

_GROUP = re.compile(r"\bGROUPED_BY ?\((.*?)\)(?= AND | ORDER BY | LIMIT |$)", re.IGNORECASE)


def graded_by_members(cause: Cause, ledger: Ledger) -> Cause | None:
    old, new = (side.definition(cause.node) for side in (ledger.old, ledger.new))
    if not cause.column:
        return _regrouped(cause, old, new, ledger) if new.kind == "exposure" else None
    name = cause.column.lower()
    before, after = (next(iter(side.members_named(cause.node, name)), None) for side in (ledger.old, ledger.new))
    if not (before and after):
        return None
    if before.role == after.role == "join":
        return replace(cause, grade="grain")
    kinds = _dimension_kind(before), _dimension_kind(after)
    is_dimension = before.role == after.role == "dimension" and old.is_semantic_model and new.is_semantic_model
    return retyped(cause, {name: kinds}) if is_dimension and kinds[0] != kinds[1] else None


def _dimension_kind(member: Member) -> str:
    """A query names a time dimension with a grain, and any other without."""
    return "time" if "time_granularity" in member.settings.get("options", {}) else "categorical"


def _regrouped(cause: Cause, old: Definition, new: Definition, ledger: Ledger) -> Cause | None:
    """Each item of a saved query's `group_by` is a column, whose name includes its grain."""
    before, after = (set(_GROUP.findall(side.sql.text if side.sql else "")) for side in (old, new))
    if before == after:
        return None
    # An edit upstream may give an item other SQL under the same name.
    is_lost = len(after) < len(before) or (before - after and not ledger.inherited(cause.node))
    return replace(cause, grade="structure" if is_lost else "grain")
