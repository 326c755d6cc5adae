"""A view that turns to a table of the same name in another schema or database."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lineage_gate.diff.cause import Cause
from lineage_gate.diff.side import DiffSide
from lineage_gate.model import Definition

# What a `ref` renders to where the target is not known. It may be any schema or database.
_STAND_IN = re.compile(r"\btarget_(?:schema|database)")


def switched_tables(causes: list[Cause], old: DiffSide, new: DiffSide) -> Iterator[Cause]:
    """A table is matched with a model by its last part, so both plans read that model. Only one name can be its own."""
    told = {cause.node for cause in causes if cause.column is None and cause.may_break}
    for node in sorted((old.bi_nodes & new.bi_nodes) - told):
        before, after = old.definition(node), new.definition(node)
        for was, now in _switches(before, after):
            table = after.relations[now]
            # The view may only follow its model, whose move is a finding.
            if table in old and table in new and old.definition(table).aliases == new.definition(table).aliases:
                message = f"{after.noun} {after.name} reads another table: {was} => {now}"
                mark = after.sql.mark_at(max(after.sql.text.lower().find(now), 0)) if after.sql else None
                place = (mark.path or after.path, mark.line) if mark else new.place(node)
                yield Cause("settings-changed", node, None, message, place, was, now, content=(was, now))


def _switches(before: Definition, after: Definition) -> Iterator[tuple[str, str]]:
    """Each name that has gone, with a new one for the same node that differs in a part which both have."""
    gone, come = (
        sorted(name for name in one.relations.keys() - other.relations.keys() if not _STAND_IN.search(name))
        for one, other in ((before, after), (after, before))
    )
    for was in gone:
        rivals = [now for now in come if after.relations[now] == before.relations[was]]
        if rivals and not any(f".{was}".endswith(f".{now}") or now.endswith(f".{was}") for now in rivals):
            yield was, rivals[0]
