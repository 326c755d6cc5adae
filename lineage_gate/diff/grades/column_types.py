"""Columns that take another type although no declaration says so."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace

from lineage_gate.diff.cause import Cause
from lineage_gate.diff.ledger import Ledger
from lineage_gate.diff.side import DiffSide
from lineage_gate.model import REMAINDER, Definition, Place, reachable
from lineage_gate.sql.grades import Families, TypeInference, families_of_declared, families_of_seed, type_change
from lineage_gate.sql.grades.type_families import ARRAY
from lineage_gate.sql.plan import Stored, Value

TypeChange = tuple[str, str]


@dataclass(frozen=True, slots=True)
class _SideColumns:
    side: DiffSide
    ledger: Ledger

    def value_of(self, node: str, column: str) -> Value | None:
        # One plan serves both sides where it is the same.
        side = self.side if node in self.ledger.touched else self.ledger.new
        if node not in side or has_fixed_type(side.definition(node), column):
            return None
        plan = next(iter(side.plans(node)), None)
        output = plan.query.named(column) if plan and not plan.definition.unverifiable else None
        return output.value if output else None

    def stated_families(self, node: str, column: str) -> Families:
        if node not in self.side:
            return families_of_declared(None, "")
        inferred = _inferred_types(node, self.side)
        if column.lower() in inferred:
            return families_of_seed(inferred[column.lower()])
        # A declaration that only one side has holds for both, unless the column changed.
        sides = [self.side, *(() if self._differs(node, column) else (self.ledger.new, self.ledger.old))]
        declared = next(filter(None, (side.declared_type(node, column) for side in sides)), None)
        return families_of_declared(declared, self.side.definition(node).dialect)

    def identity(self, node: str, column: str) -> Hashable:
        return node, column.lower(), self._differs(node, column) and self.side

    def _differs(self, node: str, column: str) -> bool:
        return self.ledger.differs(node, column, through_rows=False)


def has_fixed_type(node: Definition, column: str) -> bool:
    """Whether it has its declared type whatever the SQL gives, as in a table that statements fill, or in a cube."""
    declared = node.columns if node.loaded or node.has_members else ()
    return any(own.type and own.name.lower() == column.lower() for own in declared)


def column_types(node: str, ledger: Ledger) -> TypeInference:
    old, new = (_SideColumns(side, ledger) for side in (ledger.old, ledger.new))
    return TypeInference(old, new, ledger.new.definition(node).dialect)


def keeps_its_type(node: str, column: str, ledger: Ledger) -> bool:
    """Whether inference would give the column the same type on both sides.

    It looks only at the edited nodes that the column comes from. Inference itself plans every branch of every union.
    """

    def is_unedited(own: str) -> bool:
        if own not in ledger.old or own not in ledger.new:
            return False
        before, after = ledger.old.definition(own), ledger.new.definition(own)
        is_reshaped = any(names.get(own) for names in (ledger.added, ledger.removed)) or own in ledger.other_layout
        return before == after and bool(after.sql) and not (is_reshaped or after.has_members)

    def changed_inputs(place: Place) -> Iterator[Place]:
        edges = (edge for side in (ledger.old, ledger.new) for edge in side.edges_to(*place))
        inputs = (Place(*edge[:2]) for edge in (edges if is_unedited(place.node) else ()) if edge.source_column)
        return (own for own in inputs if ledger.differs(*own, through_rows=False))

    edited = (place for place in reachable([Place(node, column)], changed_inputs) if not is_unedited(place.node))
    return is_unedited(node) and all(_has_one_type(place, ledger) for place in edited)


def _has_one_type(place: Place, ledger: Ledger) -> bool:
    if place.column == REMAINDER or not all(side.has(place) for side in (ledger.old, ledger.new)):
        return False
    stored = Stored(place.node, place.column or "")
    before, after = column_types(place.node, ledger).families(stored, stored)
    # What an array holds is not a part of its family.
    return before == after and after != ARRAY


def retyped(cause: Cause, changes: dict[str, TypeChange]) -> Cause:
    """The cause as one of structure, with the first column's two types in its message."""
    (name, (before, after)), *others = changes.items()
    subject = "its type" if cause.column else f"the type of {name}"
    words = f"{subject} changes from {before} to {after}" + (f", and that of {len(others)} more" if others else "")
    return replace(
        cause, grade="structure", message=f"{cause.message} ({words})", edit=cause.edit and f"{cause.edit} ({words})"
    )


def with_seed_types(causes: Iterable[Cause], old: DiffSide, new: DiffSide) -> Iterator[Cause]:
    """dbt infers a seed's types from its values, so one `n/a` makes a column of numbers text."""
    for cause in causes:
        before, after = _inferred_types(cause.node, old), _inferred_types(cause.node, new)
        names = [name for name in before if name in after and (cause.column or name).lower() == name]
        found = {name: type_change(families_of_seed(before[name]), families_of_seed(after[name])) for name in names}
        changes = {name: change for name, change in found.items() if change}
        yield retyped(cause, changes) if changes else cause


def _inferred_types(node: str, side: DiffSide) -> dict[str, str]:
    """Those of a seed's columns that have no `column_types`, by their names in lower case."""
    build = side.build(node)
    return {name.lower(): kind for name, kind in build.inferred_types.items() if name not in build.casts}
