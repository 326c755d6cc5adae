"""Choosing the key by which the rows of two builds are paired."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count

from lineage_gate.deploy.comparison.columns import SharedColumns
from lineage_gate.diff.ledger import Ledger
from lineage_gate.diff.proof import view_of
from lineage_gate.model import Definition
from lineage_gate.sql.counting.uniqueness import Uniqueness

_UNIQUE = re.compile(r"unique \((.+)\)", re.DOTALL)
# Each costs as much as the table is wide. With more columns than it needs, a key is still one.
_MOST_TRIES_TO_SHRINK = 100


def known_key(columns: SharedColumns, ledger: Ledger) -> list[str] | None:
    """Columns that are unique in both builds, if possible ones that do not change. Empty for a table of one row."""
    node, changed = columns.node, columns.difference.changed
    sides = (ledger.old, ledger.new)
    current = {columns.former(name): name for name in columns.names}
    old_keys = [[current.get(name, name) for name in key] for key in _declared(ledger.old.definition(node))]
    declared = old_keys, list(_declared(ledger.new.definition(node)))
    proofs = [next((Uniqueness(plan, view_of(side, ledger)) for plan in side.plans(node)), None) for side in sides]

    def holds(key: Sequence[str]) -> bool:
        each = (
            any(set(key).issuperset(own) for own in keys) or bool(proof and proof.holds_for(names))
            for keys, proof, names in zip(declared, proofs, (map(columns.former, key), key), strict=True)
        )
        # Over the same rows and values, what is unique in one build is so in the other.
        return all(each) if columns.difference.rows or not changed.isdisjoint(key) else any(each)

    tries = count()

    def holds_within_budget(key: Sequence[str]) -> bool:
        return next(tries) < _MOST_TRIES_TO_SHRINK and holds(key)

    stated = [key for key in (*declared[1], *declared[0]) if all(map(columns.has, key))]
    every = list(dict.fromkeys([*(name for key in stated for name in key), *columns.names]))
    for allowed in ([name for name in every if name not in changed], sorted(every, key=changed.__contains__)):
        for key in (key for key in stated if set(allowed).issuperset(key) and holds(key)):
            return key
        if holds(allowed):
            return _smallest([], allowed, holds_within_budget)
    return None


def _declared(table: Definition) -> Iterator[list[str]]:
    """The firmest first. The last ones may repeat, which the query notices."""
    constraints = (_UNIQUE.fullmatch(own) for own in (table.build.constraints if table.build else ()))
    merged_by = ",".join(map(str, table.settings.get("unique_key", ())))
    keys = [*sorted(table.keys, key=len), *(own[1].split(", ") for own in constraints if own)]
    keys += [*(own.columns for own in table.lax_keys), *([merged_by.split(",")] if merged_by else [])]
    return (list(dict.fromkeys(name.strip().strip('"`').lower() for name in key)) for key in keys)


def _smallest(kept: list[str], optional: list[str], holds: Callable[[Sequence[str]], bool]) -> list[str]:
    """Those of `optional` that a key needs besides `kept`. It drops the last ones first, and a half at a time."""
    if holds(kept):
        return []
    if len(optional) < 2:
        return optional
    first, last = optional[: len(optional) // 2], optional[len(optional) // 2 :]
    needed = _smallest([*kept, *first], last, holds)
    return [*_smallest([*kept, *needed], first, holds), *needed]
