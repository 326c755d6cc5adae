"""The settings of `lineage-gate.yml`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from lineage_gate.model import FailOn, Policy, Severity, TargetPatterns


@dataclass(frozen=True, slots=True)
class Config:
    path: str = ""
    """The file that it was read from; empty when the project has none."""
    lines: Mapping[str, int] = field(default_factory=dict)
    """The line of each top-level key."""
    dialect: str | None = None
    tables: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    targets: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    vars: Mapping[str, Any] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    target: str = "prod"
    """The name of the dbt target."""
    fail_on: FailOn | None = None
    rules: Mapping[str, Severity] = field(default_factory=dict)
    prove: bool = True
    consumers: tuple[Mapping[str, Any], ...] = ()
    """Each a `YamlMap`: `name`, `reads` (columns, models or metrics), and optionally `owner`, `url`, `type`."""
    semantic_paths: tuple[str, ...] = ()
    """Folders outside the project that hold semantic definitions."""
    bi_paths: tuple[str, ...] = field(default=(), kw_only=True)
    """Folders outside the project that hold BI files."""
    releases: tuple[str, ...] = ()
    """Globs of git tags."""
    openlineage: tuple[str, ...] = ()
    """Globs of files that hold OpenLineage events."""
    openlineage_namespace: str | None = None
    policy: Policy | None = None
    protect: tuple[str, ...] = ()
    owners: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The handles of each owner, such as `@some-login` and `@example/finance`."""
    target_database: str | None = None
    target_schema: str | None = None
    as_first_release: bool = False
    """No key of the file. A dbt project is read with the faults of version 0.1, to recognise them in an artifact."""
    pattern_lines: Mapping[tuple[str, str], int] = field(default_factory=dict, compare=False)
    """The line of each pattern of `targets` and `protect`, by that key and its text."""

    @property
    def patterns(self) -> TargetPatterns:
        return TargetPatterns(self.targets, self.protect)
