"""Waivers: files that record intended changes. Each `accept` writes its own, so branches never conflict."""

from __future__ import annotations

import re
import sys
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import yaml

from lineage_gate.model import Finding, FindingKey, Lineage, digest, name_of
from lineage_gate.model.rules import RULES
from lineage_gate.policy.protection import Protection
from lineage_gate.workspace import WAIVER_FOLDER, Project, load_yaml, validate

VERSION = 2
_HEADER = "# Written by `lineage-gate accept`. Each entry covers one exact change, and no later one.\n"
_FROM_THE_SQL = ("column-changed", "column-removed", "column-renamed", "rows-changed")
_REMEDY = "Fix the file, or delete it and run `lineage-gate accept --reason TEXT` again."


class WaiverEntry(NamedTuple):
    message: str
    """That of its finding, for reviewers."""
    protected: tuple[str, ...]
    """The ids of what was protected in the change's way when it was accepted."""
    breaks: tuple[str, ...] = ()
    """The ids of the BI fields and charts that it broke then."""


@dataclass(frozen=True, slots=True)
class Waiver:
    path: str
    """From the project's folder."""
    reason: str
    entries: Mapping[FindingKey, WaiverEntry]
    version: int = VERSION

    def matching(self, findings: Sequence[Finding], old: Lineage) -> set[FindingKey]:
        """The entries that name one of the findings, or part of one."""
        keys = [key for own in findings for key in (own.key, *own.parts)]
        places = (place for key in keys for place in places_of(key, old))
        current = set(map(as_written, keys) if self.version == VERSION else places)
        return {key for key in self.entries if self.comparable(key) in current}

    def comparable(self, key: FindingKey) -> FindingKey:
        """The part of a key that is matched. The digests of version 1 cannot be worked out any more."""
        return as_written(key) if self.version == VERSION else _place(key)

    def text(self) -> str:
        entries = [
            {name: part for name, part in (as_written(key)._asdict() | entry._asdict()).items() if part}
            for key, entry in self.entries.items()
        ]
        document = {"version": self.version, "reason": self.reason, "findings": entries}
        return _HEADER + yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=sys.maxsize)


class _Dumper(yaml.SafeDumper):
    """Indents lists, as yamllint and prettier expect."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: object) -> bool:
        return True


def as_written(key: FindingKey) -> FindingKey:
    """The key as a waiver's file holds it."""
    return key._replace(node=spelled(key.node), column=key.column and spelled(key.column))


def spelled(text: str) -> str:
    """The text with escapes for the bytes of a file name that are not UTF-8, which YAML cannot hold."""
    return text.encode("utf-8", "backslashreplace").decode()


def _place(key: FindingKey) -> FindingKey:
    return as_written(key)._replace(digest="")


def places_of(key: FindingKey, old: Lineage) -> Iterator[FindingKey]:
    """The key with no digest, as version 1 is matched, and what its release may have reported in its place."""
    yield _place(key)
    if key.rule in _FROM_THE_SQL:
        yield _place(key._replace(rule="model-unverified", column=None))
    if (former := old.former_ids.get(key.node)) and not RULES[key.rule].is_slip:
        yield _place(FindingKey("node-removed", former, None, ""))


def broken_by(finding: Finding) -> tuple[str, ...]:
    return tuple(sorted({spelled(".".join(filter(None, place))) for place in finding.breaks}))


def entries_for(findings: Sequence[Finding], protection: Protection) -> dict[FindingKey, WaiverEntry]:
    entries = {}
    for finding in findings:
        protected = tuple(sorted(map(spelled, protection.reached_by(finding))))
        for number, key in enumerate(finding.keys):
            message, breaks = ("", ()) if number else (spelled(finding.message), broken_by(finding))
            entries[key] = WaiverEntry(message, protected, breaks)
    return entries


def new_waiver(findings: Sequence[Finding], reason: str, protection: Protection, taken: Collection[str]) -> Waiver:
    """A waiver named for its first finding and its content. Its path is none of those `taken`, which may be spent."""
    name = unicodedata.normalize("NFKD", name_of(findings[0].node, findings[0].column))
    words = "-".join(re.findall(r"[a-z0-9_]+", name.encode("ascii", "ignore").decode().lower()))[:60] or "change"
    content = digest(reason, *(finding.digest for finding in findings))
    paths = (f"{WAIVER_FOLDER}/{words}-{digest(content, str(attempt))[:10]}.yml" for attempt in count())
    return Waiver(next(path for path in paths if path not in taken), reason, entries_for(findings, protection))


def read_waivers(project: Project) -> list[Waiver]:
    return [parse_waiver(project.read_text(path) or "", path) for path in project.waiver_paths()]


def parse_waiver(text: str, path: str) -> Waiver:
    document = load_yaml(text, path, remedy=_REMEDY, unique_keys=True)
    validate(document, "waiver", path)
    entries = {
        FindingKey(entry["rule"], entry["node"], entry.get("column"), entry["digest"]): WaiverEntry(
            entry.get("message", ""), tuple(entry.get("protected", ())), tuple(entry.get("breaks", ()))
        )
        for entry in document["findings"]
    }
    return Waiver(path, document["reason"].strip(), entries, document.get("version", 1))
