"""Models that dbt now refuses to build, because their query does not fit their enforced contract."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass

from lineage_gate.diff.cause import Cause
from lineage_gate.diff.ledger import Ledger
from lineage_gate.diff.side import DiffSide
from lineage_gate.model import REMAINDER, UNKNOWN_PREFIX
from lineage_gate.sql.grades import Families, TypeInference, families_of_declared
from lineage_gate.sql.plan import Value
from lineage_gate.sql.syntax.traits import NESTS_CONTRACT_COLUMNS

_CHECKED = ("table", "view", "incremental")
_SCHEMA_CHANGES = ("append_new_columns", "fail")
_NAME = re.compile(r"[^\W\d][\w -]*")
_MOST_NOTES = 5

_Misfits = dict[str, str]
"""Words for each fault, by the lower-case name of its column. The empty name is for the contract as a whole."""


def broken_contracts(ledger: Ledger, causes: Collection[Cause]) -> Iterator[Cause]:
    old, new = ledger.old, ledger.new
    broken = {cause.node for cause in causes if cause.rule == "broken-reference"}
    for node in sorted(ledger.touched - broken):
        if not (_is_checked(node, new) and _may_differ(node, ledger)):
            continue
        found = _misfits(node, new, gone=ledger.removed[node] if REMAINDER not in ledger.added[node] else ())
        if found and _is_checked(node, old) and (known := _misfits(node, old)):
            # Under a star over a source, the earlier fault may lie only in what that source documents.
            found = {name: found[name] for name in found if name not in known and old.node(node).open_tables}
        if found:
            first, *others = found.values()
            message = f"{new.definition(node).name} is broken: {first}"
            notes = tuple(f"Also, {other}." for other in others[:_MOST_NOTES])
            column = new.node(node).column(next(iter(found)))
            place = new.place(node, column.name if column else None)
            yield Cause("broken-reference", node, None, message, place, notes=notes, content=tuple(sorted(found)))


def _is_checked(node: str, side: DiffSide) -> bool:
    return (
        node in side
        and "contract" in side.definition(node).other_settings
        and side.build(node).materialized in _CHECKED
    )


def _may_differ(node: str, ledger: Ledger) -> bool:
    old, new = ledger.old, ledger.new
    return (
        node not in old
        or bool(ledger.changed[node] or ledger.added[node])
        or old.definition(node) != new.definition(node)
    )


def _misfits(node: str, side: DiffSide, gone: Collection[str] = ()) -> _Misfits:
    model = side.definition(node)
    mode = str(model.settings.get("on_schema_change", "ignore"))
    is_refused = side.build(node).materialized == "incremental" and mode not in _SCHEMA_CHANGES
    if is_refused and "on_schema_change" not in model.unknown_settings:
        return {"": f"with an enforced contract, on_schema_change must be append_new_columns or fail, and it is {mode}"}
    # `address.city` is a field of the column `address`.
    listed = {column.name.partition(".")[0].lower(): column for column in model.columns}
    shape = side.node(node).shape
    given = {name.partition(".")[0].lower(): name for name in shape.columns if name not in model.extra_columns}
    if not _has_known_columns(node, side) or any(UNKNOWN_PREFIX in name for name in (*listed, *given)):
        return {}
    # Each engine has its own name for an expression with no alias.
    if len(given) <= len(listed) and not all(name in listed or _NAME.fullmatch(name) for name in given):
        return {}
    extra = {name: f"its enforced contract does not list {given[name]}" for name in given if name not in listed}
    missing = {
        name: f"its enforced contract lists {column.name}, which its query does not give"
        for name, column in listed.items()
        if name not in given and (not shape.open_tables or name in shape.hidden or name in gone)
    }
    bare = (name for name, column in listed.items() if not column.type and model.dialect not in NESTS_CONTRACT_COLUMNS)
    untyped = {name: f"its enforced contract has no data_type for {listed[name].name}" for name in bare}
    return extra | untyped | missing | _wrong_types(node, side)


def _has_known_columns(node: str, side: DiffSide) -> bool:
    if side.definition(node).unverifiable or any(own.code != "unexpanded-star" for own in side.diagnostics(node)):
        return False
    return bool(side.plans(node))


def _wrong_types(node: str, side: DiffSide) -> _Misfits:
    model, query = side.definition(node), side.plans(node)[0].query
    types, found = TypeInference(_AsComputed(side), _AsComputed(side), model.dialect), {}
    for column in model.columns:
        outputs = query.listed(column.name) if column.type else ()
        if outputs and (other := types.other_than(outputs[0].value, families_of_declared(column.type, model.dialect))):
            found[column.name.lower()] = (
                f"its enforced contract has {column.name} as {column.type}, and its query gives {other}"
            )
    return found


@dataclass(frozen=True, slots=True)
class _AsComputed:
    """The types that SQL or a contract fixes. Any other declaration is documentation, and may be wrong."""

    side: DiffSide

    def value_of(self, node: str, column: str) -> Value | None:
        plan = next(iter(self.side.plans(node)), None) if node in self.side else None
        output = plan.query.named(column) if plan and not plan.definition.unverifiable else None
        return output.value if output else None

    def stated_families(self, node: str, column: str) -> Families:
        if node not in self.side:
            return families_of_declared(None, "")
        casts = {name.lower(): kind for name, kind in self.side.build(node).casts.items()}
        return families_of_declared(casts.get(column.lower()), self.side.definition(node).dialect)

    def identity(self, node: str, column: str) -> Hashable:
        return node, column.lower()
