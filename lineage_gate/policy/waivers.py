"""Waivers: files that record intended changes. Each `accept` writes its own, so branches never conflict."""

from __future__ import annotations

import re
import sys
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import yaml

from lineage_gate.model import Finding, digest, name_of
from lineage_gate.workspace import Config, Project, load_yaml, validate

FOLDER = "ci/accepted"
_HEADER = "# Written by `lineage-gate accept`. Each entry covers one exact change, and no later one.\n"
_REMEDY = "Fix the file, or delete it and run `lineage-gate accept --reason TEXT` again."


class Key(NamedTuple):
    """What a waiver matches: nothing that rewording a message or moving a line would change."""

    rule: str
    node: str
    column: str | None
    digest: str


def key_of(finding: Finding) -> Key:
    return Key(finding.rule, finding.node, finding.column, finding.digest)


@dataclass(frozen=True, slots=True)
class Waiver:
    path: str
    """From the project's folder."""
    reason: str
    findings: Mapping[Key, str]
    """The message of each finding, for reviewers."""

    def text(self) -> str:
        entries = [
            {name: part for name, part in key._asdict().items() if part is not None} | {"message": message}
            for key, message in self.findings.items()
        ]
        document = {"reason": self.reason, "findings": entries}
        return _HEADER + yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=sys.maxsize)


class _Dumper(yaml.SafeDumper):
    """Indents lists, as yamllint and prettier expect."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


def new_waiver(findings: Sequence[Finding], reason: str) -> Waiver:
    """Named for its first finding, with a digest of its content."""
    name = unicodedata.normalize("NFKD", name_of(findings[0].node, findings[0].column))
    words = "-".join(re.findall(r"[a-z0-9_]+", name.encode("ascii", "ignore").decode().lower()))[:60] or "change"
    content = digest(reason, *(part or "" for finding in findings for part in key_of(finding)))
    messages = {key_of(finding): finding.message for finding in findings}
    return Waiver(f"{FOLDER}/{words}-{content[:10]}.yml", reason, messages)


def read_waivers(project: Project) -> list[Waiver]:
    # A project may well exclude `ci/` from what is analysed.
    project = project.with_config(Config())
    paths = [path for path in project.files(FOLDER, (".yml", ".yaml")) if not path.rpartition("/")[2].startswith(".")]
    return [_parse(project.read_text(path) or "", path) for path in paths]


def _parse(text: str, path: str) -> Waiver:
    document = load_yaml(text, path, remedy=_REMEDY, unique_keys=True)
    validate(document, "waiver", path)
    findings = {
        Key(entry["rule"], entry["node"], entry.get("column"), entry["digest"]): entry.get("message", "")
        for entry in document["findings"]
    }
    return Waiver(path, document["reason"].strip(), findings)
