"""SARIF 2.1.0, in the form that GitHub's code scanning accepts."""

from __future__ import annotations

from typing import Any
from urllib.parse import quote

from lineage_gate.model import Finding, Verdict, __version__
from lineage_gate.model.rules import RULES, Rule
from lineage_gate.report.context import ReportContext
from lineage_gate.report.details import detail_lines, fingerprints, foreign_place, whole_path
from lineage_gate.report.escape import safe_json, safe_line
from lineage_gate.report.wording import headline, is_error, remarks

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def render_sarif(verdict: Verdict, context: ReportContext) -> str:
    notifications = [{"level": "note", "message": _message([line])} for line in remarks(verdict.diff)]
    run = {
        "tool": {"driver": {"name": "lineage-gate", "version": __version__, "rules": [*map(_rule, RULES.values())]}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": [_result(finding, mark, verdict, context) for finding, mark in fingerprints(verdict, context)],
    }
    return safe_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "shortDescription": {"text": f"{rule.summary}."},
        "fullDescription": {"text": rule.description},
        "help": {"text": rule.advice},
        "defaultConfiguration": {"level": "warning" if rule.breaking == "no" else "error"},
    }


def _result(finding: Finding, fingerprint: str, verdict: Verdict, context: ReportContext) -> dict[str, Any]:
    line = max(finding.line, 1)
    location = {
        "artifactLocation": {"uri": quote(whole_path(finding, context), errors="surrogateescape")},
        # Findings know their line and no column. GitHub wants all four numbers, so the region ends where the line does.
        "region": {"startLine": line, "startColumn": 1, "endLine": line + 1, "endColumn": 1},
    }
    result: dict[str, Any] = {
        "ruleId": finding.rule,
        "level": "error" if is_error(verdict, finding) else "warning" if finding.accepted is None else "note",
        "message": _message(
            [headline(verdict, finding), *foreign_place(finding, context), *detail_lines(verdict, finding)]
        ),
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
    }
    if finding.accepted is not None:
        result["suppressions"] = [{"kind": "external", "status": "accepted", "justification": finding.accepted}]
    return result


def _message(lines: list[str]) -> dict[str, str]:
    """In SARIF's plain text `[words](address)` is a link and `{0}` a placeholder, so neither is left standing."""
    text = "\n".join(safe_line(line) for line in lines)
    return {"text": text.replace("](", "] (").replace("{", "{{").replace("}", "}}")}
