"""The findings in views that are one edit: those of a dimension group, and of fields that go with their column."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from lineage_gate.diff.bi.views import REMOVALS
from lineage_gate.diff.side import DiffSide
from lineage_gate.model import Finding, Place
from lineage_gate.model.wording import field_groups


def by_field_group(findings: Iterable[Finding], old: DiffSide, new: DiffSide) -> Iterator[list[Finding]]:
    """The findings that are alike and in one group, led by that of the field which stands for it. Others come alone."""
    alike: dict[tuple[str, str, str], dict[str, Finding]] = defaultdict(dict)
    for finding in findings:
        is_field = finding.column and any(finding.node in side.bi_nodes for side in (old, new))
        if (
            not is_field
            or alike[finding.node, finding.rule, finding.severity].setdefault(finding.column or "", finding)
            is not finding
        ):
            yield [finding]
    for (node, _, _), by_name in alike.items():
        places = [Place(node, name) for name in by_name]
        members = {place.column or "": old.member(place) or new.member(place) for place in places}
        yield from ([by_name[name]] for name, member in members.items() if not member)
        groups = field_groups({name: member.line for name, member in members.items() if member})
        yield from ([by_name[name] for name in names] for names in groups)


def by_removed_input(findings: Sequence[Finding], old: DiffSide) -> list[list[Finding]]:
    """Each finding, followed by the removals of the fields and views that read what it removes."""
    removals = [own for own in findings if own.rule in REMOVALS] if old.bi_nodes else []
    hosts = {
        (place, own.severity): own
        for own in reversed(removals)
        if own.node not in old.bi_nodes
        for place in own.impact
        if place.column or own.rule == "node-removed"
    }
    groups = {id(own): [own] for own in findings}
    for own in removals:
        is_of_a_view = own.node in old.bi_nodes and own.node.startswith("cube.")
        if is_of_a_view and (host := hosts.get((Place(own.node, own.column), own.severity))):
            groups[id(host)] += groups.pop(id(own))
    return list(groups.values())
