"""Accounting for every file of a project. Each reader speaks for its own files, and `files.py` for the rest."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from lineage_gate.model import FilePart, digest
from lineage_gate.readers.frameworks.settings_files import parts_beside_dbt
from lineage_gate.readers.ledger.conflicts import conflicted_files
from lineage_gate.readers.ledger.files import other_files
from lineage_gate.readers.protocol import Reading, Survey


def file_parts(reading: Reading, survey: Survey) -> Iterator[FilePart]:
    """At least one part for each of the project's files."""
    parts = [part for account in (*reading.accounts, parts_beside_dbt) for part in account(survey)]
    claimed = {part.path for part in parts}
    unclaimed = [path for path in survey.project.files_to_account_for() if path not in claimed]
    parts += other_files(survey, unclaimed, reading.loads)
    yield from parts
    yield from conflicted_files(survey, parts)


def by_key(parts: Iterable[FilePart]) -> dict[str, FilePart]:
    """The parts by their keys, sorted. Those that share a key become one, so that an edit to either shows."""
    groups: dict[str, list[FilePart]] = defaultdict(list)
    for part in parts:
        groups[part.key].append(part)
    return {key: _joined(group) if group[1:] else group[0] for key, group in sorted(groups.items())}


def _joined(parts: list[FilePart]) -> FilePart:
    first = next((part for part in parts if part.state == "unchecked"), parts[0])
    reaches = tuple(sorted({node for part in parts for node in part.reaches}))
    return replace(first, digest=digest(*(part.digest for part in parts)), reaches=reaches)
