"""What a SQL file's path says about when it runs."""

from __future__ import annotations

import posixpath
import re
from enum import IntEnum

_FLYWAY = re.compile(r"[VB](\d[\d._]*?)__", re.IGNORECASE)
_MIGRATION_FOLDERS = {"migrations", "migration", "migrate"}


class FileGroup(IntEnum):
    VERSIONED, NUMBERED, REPEATABLE, NO_MIGRATION = range(4)


def stem_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def runs_once(path: str) -> bool:
    """Whether a migration tool runs the file, and never again. A numbered script elsewhere may well be a daily one."""
    group = running_order(path)[0]
    return group == FileGroup.VERSIONED or (group == FileGroup.NUMBERED and _is_in_migrations(path))


def _is_in_migrations(path: str) -> bool:
    return not _MIGRATION_FOLDERS.isdisjoint(path.lower().split("/")[:-1])


def _natural(text: str) -> tuple[tuple[str, int], ...]:
    return tuple((word, int(digits or -1)) for word, digits in re.findall(r"(\D*)(\d{0,40})", text.lower()))


def running_order(path: str) -> tuple[int, tuple[int, ...], tuple[tuple[str, int], ...], str]:
    """A sort key whose first item is a `FileGroup`. Flyway's versions are compared across folders."""
    stem, folder = stem_of(path), posixpath.basename(posixpath.dirname(path))
    if version := _FLYWAY.match(stem):
        return FileGroup.VERSIONED, tuple(map(int, re.findall(r"\d{1,40}", version[1]))), _natural(path), path
    is_numbered = re.match(r"v?\d", stem, re.I) or (folder[:1].isdigit() and stem.lower() in {"up", "migration"})
    group = FileGroup.NUMBERED if is_numbered or _is_in_migrations(path) else FileGroup.NO_MIGRATION
    return FileGroup.REPEATABLE if stem.startswith("R__") else group, (), _natural(path), path
