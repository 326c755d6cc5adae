"""The fields that Looker adds to any query for another field: its `order_by_field` and `required_fields`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from lineage_gate.model import reachable
from lineage_gate.readers.semantic.bi.lookml.cubes.references import LookmlSql
from lineage_gate.readers.semantic.bi.lookml.views import LookmlView
from lineage_gate.readers.semantic.drafts import Draft
from lineage_gate.sql.semantic.references import Reference, references_in

_CALLS = {"order_by_field": "SORTED_BY", "required_fields": "QUERIED_WITH"}


def add_companions(view: LookmlView, sql: LookmlSql, drafts: Mapping[str, Draft]) -> None:
    """Makes each field read its companions. Every view must have its members by now."""
    for name, field in sorted(view.fields.items()):
        for written in (own for own in field.block.inner if own.key in _CALLS):
            part, own = view.draft.parts[name], Reference(view.draft.id, name)
            others = (_without_cycle(sql.field(other, written), own, drafts) for other in written.items)
            calls = [f"{_CALLS[written.key]}({other})" for other in others if other]
            part.formula = replace(part.formula, grouped=[*part.formula.grouped, *calls])


def _without_cycle(companion: str, field: Reference, drafts: Mapping[str, Draft]) -> str:
    """A sort key is often computed from the field that it sorts. Then the SQL on the way back stands in for it."""

    def texts(member: Reference) -> list[str]:
        part = drafts[member.owner].parts.get(member.name) if member.owner in drafts and member != field else None
        return [*part.formula.texts()] if part else []

    readers: dict[Reference, list[Reference]] = defaultdict(list)
    for member in reachable(references_in(companion), lambda own: references_in("".join(texts(own)))):
        for own in references_in("".join(texts(member))):
            readers[own].append(member)
    if not readers[field] and field not in references_in(companion):
        return companion
    way = sorted(reachable([field], readers.__getitem__))
    sql = "\n, ".join(text for member in way for text in texts(member))
    for member in way:
        sql = sql.replace(str(member), "ITSELF()")
    return sql and f"{sql}\n"
