"""A quick test of whether a change may need a full refresh."""

from __future__ import annotations

from lineage_gate.model import Definition, LineageDiff


def may_need_refresh(diff: LineageDiff) -> bool:
    """It spares most checks the plan, which also looks at tables that are taken over, moved or named by a source."""
    old, new = (side.definitions for side in diff.near)

    def is_stored_anew(own: Definition) -> bool:
        before = old.get(own.id)
        if before and before.build and own.build:
            is_moved = (before.relation, before.settings) != (own.relation, own.settings)
            return is_moved or before.build.materialized != own.build.materialized
        return bool(own.build and not before and (own.stateful or own.seed))

    changed = {name for node in diff.differences if node in new and new[node].build for name in new[node].aliases}
    is_named = any(own.kind == "source" and not changed.isdisjoint(own.aliases) for own in new.values())
    return bool(diff.refreshes) or is_named or any(map(is_stored_anew, new.values()))
