"""Which findings the waivers cover, and for which a waiver is outdated."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from lineage_gate.model import Finding, FindingKey, LineageDiff
from lineage_gate.model.rules import RULES
from lineage_gate.model.wording import some_of
from lineage_gate.policy.protection import Protection
from lineage_gate.policy.waivers import (
    VERSION,
    Waiver,
    WaiverEntry,
    as_written,
    broken_by,
    entries_for,
    places_of,
    spelled,
)

_NAMED_IN_A_NOTE = 3
# A column that is renamed and also edited shows as removed.
_ALSO_KNOWN_AS = {"column-removed": "column-renamed", "column-renamed": "column-removed"}


class _Held(NamedTuple):
    """An entry, by its waiver and its key there."""

    waiver: Waiver
    key: FindingKey


class Coverage:
    def __init__(self, diff: LineageDiff, waivers: Iterable[Waiver], protection: Protection) -> None:
        self._findings, self._old, self._protection = diff.findings, diff.near.old, protection
        self._held: dict[FindingKey, list[_Held]] = defaultdict(list)
        for waiver in waivers:
            for key in waiver.entries:
                self._held[waiver.comparable(key)].append(_Held(waiver, key))

    def applied(self, finding: Finding) -> Finding:
        """The finding with the reason of the waiver that covers it, or with a note on the one that is outdated."""
        if not self._held:
            return finding
        if reason := self._reason(finding):
            return replace(finding, accepted=reason)
        if not (earlier := self._earlier_entries(finding)):
            return finding
        cause = "this is no longer the change that was accepted"
        if named := self._naming(finding):
            cause = f"the change now also reaches {some_of(self._unseen(finding, named), _NAMED_IN_A_NOTE)}"
        path = earlier[0].waiver.path
        note = f"Its waiver {path} is outdated: {cause}. If its reason holds, update the branch and `accept --renew`."
        return replace(finding, outdated=path, notes=(note, *finding.notes))

    def renewed(self, waiver: Waiver) -> tuple[Waiver, list[Finding]]:
        """The waiver with its outdated entries and those of version 1 written anew, and the findings that they name."""
        successors: dict[FindingKey, list[Finding]] = defaultdict(list)
        for finding in self._findings:
            keys = waiver.matching([finding], self._old) if waiver.version < VERSION else set()
            if not self._reason(finding) and (earlier := self._earlier_entries(finding)):
                keys |= {own.key for own in earlier if own.waiver is waiver is earlier[0].waiver}
            for key in keys:
                successors[key].append(finding)
        entries: dict[FindingKey, WaiverEntry] = {}
        for key, entry in waiver.entries.items():
            entries |= entries_for(successors[key], self._protection) if key in successors else {key: entry}
        findings = {finding.key: finding for group in successors.values() for finding in group}
        return replace(waiver, entries=entries, version=VERSION), list(findings.values())

    def _reason(self, finding: Finding) -> str | None:
        if (named := self._naming(finding)) and not self._unseen(finding, named):
            return named[0].waiver.reason
        places = places_of(finding.key, self._old)
        return next((own.waiver.reason for place in places for own in self._held.get(place, ())), None)

    def _naming(self, finding: Finding) -> list[_Held]:
        """The entries for this very change: those of all its parts, or its own."""
        for keys in (finding.keys, [finding.key]):
            if all(held := [self._held.get(as_written(key), []) for key in keys]):
                return [own for group in held for own in group]
        return []

    def _unseen(self, finding: Finding, named: Sequence[_Held]) -> list[str]:
        """The ids of what the finding breaks or reaches under protection, and that its reviewer did not see."""
        entries = [waiver.entries[key] for waiver, key in named]
        protected = set(map(spelled, self._protection.reached_by(finding))).difference(*(e.protected for e in entries))
        return sorted(protected | set(broken_by(finding)).difference(*(entry.breaks for entry in entries)))

    def _earlier_entries(self, finding: Finding) -> list[_Held]:
        """The entries that were written for an earlier state of a change that none covers now."""
        if RULES[finding.rule].is_slip:
            return []
        keys = (finding.key, *finding.parts)
        same = [own for key in keys for own in self._held.get(as_written(key), ())]
        return [*same, *self._idle_at(keys)] or self._idle_at(_former_keys(finding))

    def _idle_at(self, keys: Iterable[FindingKey]) -> list[_Held]:
        return [own for key in keys for place in places_of(key, self._old) for own in self._idle.get(place, ())]

    @cached_property
    def _idle(self) -> dict[FindingKey, list[_Held]]:
        """The entries that match no finding, by their rule, node and column."""
        current = {as_written(key) for finding in self._findings for key in (finding.key, *finding.parts)}
        current |= {place for finding in self._findings for place in places_of(finding.key, self._old)}
        found: dict[FindingKey, list[_Held]] = defaultdict(list)
        for key, held in self._held.items():
            if key not in current:
                found[key._replace(digest="")] += held
        return found


def _former_keys(finding: Finding) -> Iterator[FindingKey]:
    """What else the finding may have been called before a further edit or a rebase."""
    if finding.rule in _ALSO_KNOWN_AS:
        yield finding.key._replace(rule=_ALSO_KNOWN_AS[finding.rule])
    # One finding for a macro is named for whichever of its places comes first, and has the others in its impact.
    for place in finding.impact:
        yield FindingKey(finding.rule, place.node, place.column, "")
