"""The command-line options that say how a project is read. They add to its config."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lineage_gate.model import InputError
from lineage_gate.workspace import load_yaml


@dataclass(frozen=True, slots=True)
class Options:
    project: Path = Path()
    """The project's folder, in the working tree and in revisions alike."""
    dialect: str | None = None
    vars: Mapping[str, Any] = field(default_factory=dict)
    catalog: Path | None = None
    """dbt's `catalog.json` or an `information_schema.columns` CSV, which gives sources all their columns."""
    cache: bool = True
    tables: Mapping[str, Sequence[str]] = field(default_factory=dict)
    bi: Sequence[Path] = ()
    """Folders of BI files, besides the config's `bi_paths`."""
    reviewed: Path = Path()
    """If this folder's repository tracks one of those and not the project, its revisions are the sides."""
    holds_files: bool = field(default=True, kw_only=True)
    """Whether a diff keeps the files in memory, so that its whole sides can be asked for after those have changed.

    Such a diff is never one of an earlier run.
    """


DEFAULTS = Options()


def parse_vars(text: str) -> dict[str, Any]:
    """The value of `--vars`, written as for dbt."""
    remedy = "Write it as for dbt: --vars '{start_date: 2020-01-01}'."
    values = load_yaml(text, "--vars", remedy=remedy)
    if not isinstance(values, dict | None):
        raise InputError("is not a mapping", path="--vars", remedy=remedy)
    return dict(values or {})
