"""Reporting an edit to a dimension group once, and not for each of its timeframes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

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
