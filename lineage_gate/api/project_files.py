"""The files that mark a project's folder."""

from __future__ import annotations

from pathlib import Path

from lineage_gate.workspace import CONFIG_NAMES

PROJECT_FILES = ("dbt_project.yml", *CONFIG_NAMES)


def project_around(start: Path) -> Path | None:
    """The nearest folder, from this one up to its repository's root, that holds one of them."""
    for folder in (start, *start.parents):
        if any((folder / name).is_file() for name in PROJECT_FILES):
            return folder
        if (folder / ".git").exists():
            break
    return None
