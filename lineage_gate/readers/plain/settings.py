"""What decides a table's content and is not in its own script."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from lineage_gate.readers.plain.history import History
from lineage_gate.readers.plain.links import is_view
from lineage_gate.readers.plain.scripts import Gatherer
from lineage_gate.readers.plain.tables import Table
from lineage_gate.sql.scripts.actions import Alter, Create, Write
from lineage_gate.sql.scripts.words import digest_of


def settings_of(table: Table, history: History, gatherer: Gatherer, *, has_script: bool) -> dict[str, Any]:
    routines, creator = gatherer.routines, table.creator
    action = creator.action if creator and isinstance(creator.action, Create) else None
    units = dict.fromkeys(step.unit for step in table.steps)
    is_kept = action and action.query and action.if_missing and not (action.is_view or table.is_rebuilt)
    settings = {
        **(action.settings if action else {}),
        "built only once": bool(is_kept),
        "dropped by another script": table in history.dropped_elsewhere,
        "loads": [] if has_script else list(_loads(table, gatherer.dialect)),
        "procedure arguments": [digest for unit in units for digest in routines.arguments_of(unit)],
        "reads before a later write": sorted(set(_early_reads(table, gatherer))),
        "triggers": sorted(routines.digest_of([unit]) for unit in history.triggers.get(table, [])),
    }
    return {name: value for name, value in settings.items() if value}


def _loads(table: Table, dialect: str) -> Iterator[str]:
    for step in table.steps:
        if isinstance(step.action, Write):
            words = [word for part in (*step.guards, step.words) for word in part]
            yield f"{step.action.how} {digest_of(words, dialect)[:12]}"
        elif isinstance(step.action, Alter):
            yield from (f"alter {change.name[:12]}" for change in step.action.changes if change.op == "rows")


def _early_reads(table: Table, gatherer: Gatherer) -> Iterator[str]:
    """A statement's place in its script, where a table that it reads is written again further down."""
    calls_of = gatherer.routines.calls_of
    for step in gatherer.steps_for(table.steps):
        if is_view(step):
            continue
        for name in step.reads:
            read = gatherer.links.of(step).get(name)
            if read and read is not table and read.fate == "live":
                fills = [own for own in read.steps if _fills(own.action)]
                # A procedure's statements also stand wherever it is called.
                called = [call for own in fills if own.unit is not step.unit for call in calls_of(own.unit)]
                for place in (step, *calls_of(step.unit)):
                    writes = [own for own in (*fills, *called) if own.unit is place.unit]
                    if (earlier := sum(own.index < place.index for own in writes)) < len(writes):
                        yield f"{read.name}, after {earlier} of its statements"


def _fills(action: object) -> bool:
    return isinstance(action, Write) or (isinstance(action, Create) and bool(action.query) and not action.is_view)
