"""What a report needs to know beyond the verdict."""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote


@dataclass(frozen=True, slots=True)
class ReportContext:
    prefix: str = ""
    """The project's folder from the repository's root. Text and JSON reports keep paths relative to the project."""
    colour: bool = False
    source_line: Callable[[str, int], str | None] | None = None
    """Gives a line of a file on the new side, by its path in the project. With it, text reports quote the line."""
    accept_command: str | None = None
    """The whole command that accepts these findings, `--reason` included. With it, text reports give a next step."""
    blob_url: str = ""
    """Where the new side's files can be read on the web. With it, Markdown reports link to them."""
    override_label: str = ""
    """The pull request label that lets a failed check pass, where there is one."""
    overridden: bool = False
    """Whether that label is set."""
    cautions: tuple[str, ...] = ()
    """Warnings about what the verdict could not check. Markdown reports show them below it."""
    reviews: tuple[str, ...] = ()
    """Sentences on which owners approved, and which have yet to."""
    is_foreign: Callable[[str], bool] | None = None
    """Tells whether a file, by its path in the project, lies in another repository."""
    sides: tuple[str, str] | None = None
    """What the old and the new side are called, such as `main` and `the working tree`."""

    def repository_path(self, path: str) -> str:
        """Empty for a file that is not in the repository, to which nothing can link."""
        if not path or (path != "." and self.is_foreign and self.is_foreign(path)):
            return ""
        whole = posixpath.normpath(posixpath.join(self.prefix, path))
        return "" if whole.startswith("../") else whole

    def web_address(self, path: str, line: int) -> str:
        """Where the line can be read on the web. Empty if that is not known."""
        whole = self.blob_url and self.repository_path(path)
        return whole and f"{self.blob_url}/{quote(whole, errors='replace')}#L{line}"
