"""The error for input that cannot be checked at all."""

from __future__ import annotations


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
