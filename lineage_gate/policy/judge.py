"""From a diff to a verdict."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import get_args

from lineage_gate.model import FailOn, InputError, LineageDiff, Severity, Verdict
from lineage_gate.policy.waivers import Waiver, key_of
from lineage_gate.workspace import suggest


def judge(diff: LineageDiff, fail_on: FailOn, rules: Mapping[str, Severity], waivers: Iterable[Waiver]) -> Verdict:
    if fail_on not in get_args(FailOn):
        raise InputError(f"`fail_on` cannot be `{fail_on}`", remedy=suggest(str(fail_on), get_args(FailOn)))
    reasons = {key: waiver.reason for waiver in waivers for key in waiver.findings}
    findings = [
        replace(finding, severity=rules.get(finding.rule, finding.severity), accepted=reasons.get(key_of(finding)))
        for finding in diff.findings
    ]
    findings.sort(key=lambda finding: (finding.severity != "breaking", finding.accepted is not None))
    return Verdict(replace(diff, findings=tuple(findings)), fail_on)
