"""What could not be analysed, and where."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, order=True)
class Diagnostic:
    """One gap in a node's lineage.

    `subject` is the thing at fault (a column, table, macro or var), free of line numbers, so that two sides can tell
    whether they have the same problem. `broken` says that the definition cannot run as written, rather than that we
    cannot tell; a pull request that introduces such a diagnostic fails with `broken-reference`.
    """

    code: str
    node: str
    message: str
    path: str = ""
    line: int = 1
    subject: str = ""
    broken: bool = False
