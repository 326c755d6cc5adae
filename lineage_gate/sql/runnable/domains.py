"""The type of each column that queries read, and the literals that its values should be drawn from."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from lineage_gate.model import reachable
from lineage_gate.sql.canonical.types import parsed_type
from lineage_gate.sql.grades import type_families as kinds
from lineage_gate.sql.grades.type_families import UNKNOWN, Families, families_of_declared
from lineage_gate.sql.plan import Query, Stored
from lineage_gate.sql.runnable.stored_types import StoredTypes
from lineage_gate.sql.runnable.uses import ELEMENT, Slot, Uses
from lineage_gate.sql.syntax import traits

# Where several families are possible and the name tells nothing, the first one counts.
_TYPES = {
    "text": "TEXT",
    "integer": "BIGINT",
    "fractional number": "DOUBLE",
    "timestamp": "TIMESTAMP",
    "datetime": "TIMESTAMP",
    "date": "DATE",
    "boolean": "BOOLEAN",
    "array": "TEXT[]",
    "JSON": "JSON",
    "time": "TIME",
    "interval": "INTERVAL",
    "binary": "BLOB",
}
_NAMED_LIKE = {
    "boolean": "^_?(is|has)_",
    "date": "(^|_)(date|dt|day|month)$",
    "timestamp": "(^|_)(at|ts|timestamp|time)$|valid_(from|to)$",
    "integer": "(^|_)(id|count|amount|price|quantity|total|number)$|^n_",
}


@dataclass(frozen=True, slots=True)
class Domain:
    """What a column, or a part of one, can hold."""

    type: str
    """In DuckDB's spelling."""
    family: str
    group: Slot
    """The same for all that are tested for equality with each other."""
    is_joined: bool = False
    spells: str = ""
    """For a text that is cast, the family of the result."""
    compared: tuple[str, ...] = ()
    nearby: tuple[str, ...] = ()
    parts: Mapping[str, Domain] = field(default_factory=dict)
    """A struct's fields, or one entry for an array's items."""


class Domains:
    """Types are declared, else found upstream, else inferred from use, else guessed from the name."""

    def __init__(self, queries: Sequence[tuple[Query, StoredTypes]]) -> None:
        self._sides = [types for _, types in queries]
        self._dialect = self._sides[0].dialect
        self._uses = Uses(self._dialect)
        for query, types in queries:
            self._uses.add(query, types.families)
        self._equal = _neighbours(self._uses.equal)
        self._alike = _neighbours([*self._uses.equal, *self._uses.alike])
        self._steps: dict[Slot, list[str]] = defaultdict(list)
        for slot in self._uses.names:
            if slot.path:
                self._steps[slot._replace(path=slot.path[:-1])].append(slot.path[-1])

    def read_in(self, node: str) -> list[str]:
        """The columns that the queries name, or hand on through a star."""
        return [name for slot, name in self._uses.names.items() if slot.node == node and not slot.path]

    def of(self, node: str, column: str) -> Domain | None:
        """None if the two sides give it types of different families."""
        known = [own for side in self._sides if (own := side.families(Stored(node, column))) != UNKNOWN]
        if known and not kinds.widened(known[0]) & known[-1]:
            return None
        exact = next(filter(None, (side.exact(node, column) for side in self._sides)), None)
        return self._domain(Slot(node, column.lower()), exact)

    def _domain(self, slot: Slot, exact: str | None) -> Domain:
        parsed = parsed_type(exact, "duckdb") if exact else None
        stated = _parts_of(parsed) if parsed else {}
        steps = stated or ({} if parsed and not parsed.is_type("array", "struct") else self._steps.get(slot, []))
        family = _first(families_of_declared(exact, "duckdb")) if parsed else self._family(slot)
        if not steps and family == "array":
            steps = [ELEMENT]
        parts = {step: self._domain(slot.part(step.lower()), stated.get(step)) for step in steps}
        if ELEMENT in parts:
            return Domain(f"{parts[ELEMENT].type}[]", "array", slot, parts={ELEMENT: parts[ELEMENT]})
        if parts:
            fields = (f"{exp.to_identifier(name, quoted=True).sql()} {own.type}" for name, own in parts.items())
            return Domain(f"STRUCT({', '.join(fields)})", "struct", slot, parts=parts)
        if parsed and parsed.is_type("decimal") and family == "integer" and not parsed.expressions:
            family = "fractional number"
        equal, alike = _linked(slot, self._equal), _linked(slot, self._alike)
        cast_to = next((self._uses.cast_to[own] for own in equal if own in self._uses.cast_to), kinds.TEXT)
        is_instant = family == "timestamp" and self._dialect in traits.DATETIME_DIFFERS_FROM_TIMESTAMP
        return Domain(
            exact if exact and parsed else "TIMESTAMPTZ" if is_instant else _TYPES.get(family, "TEXT"),
            "timestamp" if family == "datetime" else family,
            equal[0],
            len(equal) > 1,
            _first(cast_to) if family == "text" and not cast_to & kinds.TEXT else "",
            tuple(dict.fromkeys(text for own in (slot, *equal) for text in self._uses.compared.get(own, ()))),
            tuple(dict.fromkeys(text for own in (slot, *alike) for text in self._uses.nearby.get(own, ()))),
        )

    def _family(self, slot: Slot) -> str:
        linked = _linked(slot, self._alike)
        evidence = [self._upstream(own, side) for own in (slot, *linked) for side in self._sides]
        evidence += [need for own in linked for need in self._uses.needs.get(own, ())]
        evidence += [self._uses.cast_to[own] for own in linked if own in self._uses.cast_to]
        names = [(own.column, *own.path)[-1] for own in linked]
        evidence += [Families({kind}) for kind, name in _NAMED_LIKE.items() if any(re.search(name, n) for n in names)]
        possible = UNKNOWN
        for families in evidence:
            possible = possible & families or possible
        return _first(possible)

    def _upstream(self, slot: Slot, side: StoredTypes) -> Families:
        column = Stored(slot.node, slot.column)
        if slot.path:
            return side.element_families(column) if slot.path == (ELEMENT,) else UNKNOWN
        return side.families(column)


def _first(families: Families) -> str:
    return next((name for name in _TYPES if name in families), "")


def _parts_of(kind: exp.DataType) -> dict[str, str]:
    if kind.is_type("array"):
        return {ELEMENT: kind.expressions[0].sql("duckdb")} if kind.expressions else {}
    fields = (own for own in kind.expressions if isinstance(own, exp.ColumnDef))
    return {own.name: own.kind.sql("duckdb") for own in fields if own.kind}


def _neighbours(links: Iterable[tuple[Slot, Slot]]) -> dict[Slot, list[Slot]]:
    found = defaultdict(list)
    for one, other in links:
        found[one].append(other)
        found[other].append(one)
    return found


def _linked(slot: Slot, neighbours: Mapping[Slot, list[Slot]]) -> list[Slot]:
    return sorted(reachable([slot], lambda own: neighbours.get(own, ())))
