"""Problems with the input: a gap in one node, or an error that leaves nothing to check."""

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
    member: str = ""
    """The field of a BI view that it is in. Empty if it concerns all of the node."""


class InputError(Exception):
    """Bad usage or input. The command line prints it and exits with 2."""

    def __init__(self, cause: str, *, remedy: str = "", path: str = "", line: int | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.remedy = remedy
        self.path = path
        self.line = line

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.path and self.line else self.path
        text = f"{place}: {self.cause}" if place else self.cause
        return f"{text.rstrip('.')}. {self.remedy}" if self.remedy else text
