"""A finding before its impact, severity and identity are known."""

from __future__ import annotations

from dataclasses import dataclass

from lineage_gate.model import Grade, Place
from lineage_gate.model.rules import RULES


@dataclass(frozen=True, slots=True)
class Cause:
    rule: str
    node: str
    column: str | None
    message: str
    place: tuple[str, int]
    before: str | None = None
    after: str | None = None
    notes: tuple[str, ...] = ()
    is_harmless: bool = False
    """Whether this one cannot break anything although its rule can, as when a hidden member becomes visible."""
    new_name: str | None = None
    """Of a renamed column."""
    edit: str = ""
    """What was edited, in words. Changed columns that share it and their place are reported together."""
    reaches: tuple[str, ...] | None = None
    """For a cause that belongs to no node: the nodes that it may change, as in `FilePart`."""
    columns: tuple[str, ...] = ()
    """The only columns of those nodes that it may change, if that is known."""
    content: tuple[str, ...] = ()
    """What was edited, or digests of it, where no node's own edit shows that. It is the cause's identity."""
    grade: Grade | None = None
    """Where it is known more exactly than its rule says."""
    breaks: tuple[Place, ...] = ()
    """The BI fields, views and charts that name something missing because of it."""
    is_of_later_runs: bool = False
    """Whether only an incremental run has it, and a full build does not."""

    @property
    def may_break(self) -> bool:
        return RULES[self.rule].breaking != "no" and not self.is_harmless
