"""Pasting in the files that `{% include %}` names. A deployment does that, so its template folder is not known."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property

from lineage_gate.model import InputError
from lineage_gate.readers.semantic.bi.files import bi_files
from lineage_gate.readers.semantic.bi.superset.finding import is_zip
from lineage_gate.workspace import Project
from lineage_gate.workspace.bi_files import INCLUDED

MAX_PASTED = 1_000_000
"""The most characters that includes may add to one text."""

_INCLUDE = re.compile(r"""\{#.*?(?:#\}|\Z)|\{%[-+]?\s*include\s+['"]([^'"]+)['"]([\w\s]*)[-+]?%\}""", re.DOTALL)
_MAX_DEPTH = 20


class Includes:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.paths: set[str] = set()
        """The files that were pasted so far."""
        self._left = 0
        self._read = cache(project.read_included)

    def pasted(self, text: str, path: str) -> str:
        """The text of the file at `path`, or a part of it, with its includes. Raises `InputError` for a missing one."""
        self._left = MAX_PASTED
        return self._pasted(text, path, 0)

    def named_in(self, path: str) -> set[str]:
        """The files that a YAML file includes, directly or not."""
        found: set[str] = set()
        texts = [] if is_zip(path) else [self.project.searchable_text(path)]
        while texts:
            # A quoted YAML scalar doubles or escapes its quotes, and is folded anywhere.
            text = re.sub(r"""'(?=')|\\(?=["\s])""", "", texts.pop())
            for name, _ in _INCLUDE.findall(text) if "include" in text else ():
                with suppress(InputError):  # Pasting reports it.
                    if name and (own := self._find(name, path)) and own not in found:
                        found.add(own)
                        texts.append(self._read(own, path) or "")
        return found

    def _pasted(self, text: str, start: str, depth: int) -> str:
        def content(tag: re.Match[str]) -> str:
            if not (name := tag[1]):
                return tag[0]
            if (path := self._find(name, start)) is None:
                if "ignore" in tag[2]:
                    return ""
                raise InputError(f"it includes `{name}`, which is not there", remedy="Add its folder to `bi_paths`.")
            self.paths.add(path)
            included = self._read(path, start) or ""
            self._left -= len(included) + len(tag[0])
            if depth >= _MAX_DEPTH or self._left < 0:
                cause = f"its includes nest over {_MAX_DEPTH} deep or add over {MAX_PASTED:,} characters"
                raise InputError(cause, remedy="Simplify them.")
            return self._pasted(included, start, depth + 1)

        return _INCLUDE.sub(content, text) if "include" in text else text

    def _find(self, name: str, start: str) -> str | None:
        """The file below the nearest folder around `start`, else the only one whose path ends most like the name."""
        # No other kind of file is pasted, so that a template cannot copy a secret into a report.
        if not name.lower().endswith(INCLUDED) or ".." in name.split("/"):
            return None
        for folder in self._folders_around(start):
            path = posixpath.normpath(f"{folder}/{name}")
            try:
                if self._read(path, start) is not None:
                    return path
            except InputError:
                break  # The repository ends here.
        parts = name.split("/")
        alike = [path for path in self._by_file_name.get(parts[-1], []) if self._read(path, start) is not None]
        endings = ("/" + "/".join(parts[at:]) for at in range(max(len(parts) - 1, 1)))
        found = next(filter(None, ([path for path in alike if f"/{path}".endswith(end)] for end in endings)), [])
        return found[0] if len(found) == 1 else None

    def _folders_around(self, path: str) -> Iterator[str]:
        for _ in range(path.count("/") + self.project.folder.count("/") + 2):
            yield (path := posixpath.normpath(f"{path}/.."))

    @cached_property
    def _by_file_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in bi_files(self.project, INCLUDED):
            found.setdefault(posixpath.basename(path), []).append(path)
        return found
