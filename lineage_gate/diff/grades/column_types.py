"""Columns that take another type although no declaration says so."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace

from lineage_gate.diff.cause import Cause
from lineage_gate.diff.ledger import Ledger
from lineage_gate.diff.side import DiffSide
from lineage_gate.model import Definition
from lineage_gate.sql.grades import Families, TypeInference, families_of_declared, families_of_seed, type_change
from lineage_gate.sql.plan import Value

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
        columns = (side.column(node, column) for side in sides)
        declared = next((own.type for own in columns if own and own.type), None)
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
