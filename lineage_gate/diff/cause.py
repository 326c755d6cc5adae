"""A finding before its impact and severity are known."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Breaks = Literal["always", "if-consumed", "never"]


@dataclass(frozen=True, slots=True)
class Cause:
    rule: str
    node: str
    column: str | None
    message: str
    place: tuple[str, int]
    breaks: Breaks
    digest: str
    before: str | None = None
    after: str | None = None
    notes: tuple[str, ...] = ()
    new_name: str | None = None
    """Of a renamed column."""
    edit: str = ""
    """What was edited, in words. Changed columns that share it and their place have one cause."""
