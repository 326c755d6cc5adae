"""GitLab's Code Quality report."""

from __future__ import annotations

from typing import Any

from lineage_gate.model import Finding, Verdict, digest
from lineage_gate.report.context import ReportContext
from lineage_gate.report.details import detail_lines, fingerprints, foreign_place, whole_path
from lineage_gate.report.escape import safe_json, safe_line
from lineage_gate.report.refreshes import next_step, table_notes
from lineage_gate.report.wording import headline, is_error, is_warning, proven_line


def render_gitlab(verdict: Verdict, context: ReportContext) -> str:
    diff = verdict.diff
    items = [
        _item(
            "; ".join([headline(verdict, finding), *foreign_place(finding, context), *detail_lines(verdict, finding)]),
            finding.rule,
            fingerprint,
            _severity(finding, verdict),
            (whole_path(finding, context), finding.line),
        )
        for finding, fingerprint in fingerprints(verdict, context)
    ]
    # The format has no place for a remark, so the proof is an item of its own, on the first target that it covers.
    if (proven := proven_line(diff)) and (location := diff.near.new.locations.get(diff.proven[0])):
        place = (context.repository_path(location.path) or context.repository_path("."), location.line)
        items.append(_item(proven, "proven-unchanged", digest(context.prefix, *diff.proven), "info", place))
    steps = " ".join(sorted(next_step(diff), key=lambda step: not step.endswith(".")))
    for note in table_notes(diff):
        location = diff.near.new.locations.get(note.node) or diff.near.old.locations[note.node]
        place = (context.repository_path(location.path) or context.repository_path("."), location.line)
        items.append(_item(f"{note} {steps}", "next-build", digest(context.prefix, "build", note.node), "info", place))
    return safe_json(items)


def _severity(finding: Finding, verdict: Verdict) -> str:
    if is_error(verdict, finding):
        return "critical"
    if is_warning(verdict, finding):
        return "major"
    return "minor" if finding.accepted is None else "info"


def _item(description: str, check: str, fingerprint: str, severity: str, place: tuple[str, int]) -> dict[str, Any]:
    return {
        "description": safe_line(description),
        "check_name": check,
        "fingerprint": fingerprint,
        "severity": severity,
        "location": {"path": place[0], "lines": {"begin": max(place[1], 1)}},
    }
