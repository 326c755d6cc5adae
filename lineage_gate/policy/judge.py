"""From a diff to a verdict."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import get_args

from lineage_gate.model import FailOn, Finding, InputError, LineageDiff, Policy, Verdict
from lineage_gate.policy.blocking import Blocking
from lineage_gate.policy.coverage import Coverage
from lineage_gate.policy.protection import Protection
from lineage_gate.policy.waivers import Waiver
from lineage_gate.workspace import Config, suggest


def judge(diff: LineageDiff, config: Config, waivers: Iterable[Waiver]) -> Verdict:
    """Applies the config's `fail_on`, `rules` and `policy`, and the waivers that count. What fails comes first."""
    fail_on, policy = config.fail_on or "breaking", config.policy or "strict"
    for key, value, choices in (("fail_on", fail_on, get_args(FailOn)), ("policy", policy, get_args(Policy))):
        if value not in choices:
            raise InputError(f"`{key}` cannot be `{value}`", remedy=suggest(str(value), choices))
    protection = Protection(diff, config.protect)
    blocking, coverage = Blocking(diff, policy, protection), Coverage(diff, waivers, protection)

    def judged(finding: Finding) -> Finding:
        finding = replace(finding, owners=_single_owners(finding.owners, config.owners))
        severity = config.rules.get(finding.rule, finding.severity)
        if finding.breaks and severity != "breaking":
            # A removal also stands for the references that it breaks.
            severity = config.rules.get("broken-reference", finding.severity)
        because = blocking.reason(finding) if (fail_on, severity) == ("breaking", "breaking") else None
        because = "`fail_on` is `any`" if fail_on == "any" else because
        return coverage.applied(replace(finding, severity=severity, because=because))

    findings = sorted(
        map(judged, diff.findings),
        key=lambda own: (own.severity != "breaking", own.accepted is not None, not own.blocks),
    )
    return Verdict(replace(diff, findings=tuple(findings)), fail_on, policy, config.owners, config.protect)


def _single_owners(owners: Iterable[str], known: Iterable[str]) -> tuple[str, ...]:
    """One name for each owner. Commas separate a node's owners, unless the config knows the text as one name."""
    whole = {name.lower() for name in known}
    names = (name.strip() for text in owners for name in ([text] if text.lower() in whole else text.split(",")))
    return tuple(sorted(set(names) - {""}))
