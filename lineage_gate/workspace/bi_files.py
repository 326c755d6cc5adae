"""Telling BI files from others, and showing a project those that lie outside its own tree."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from lineage_gate.model import InputError
from lineage_gate.workspace.tree import DirectoryTree, FileTree, without_skipped

_LOOKML, _YAML = (".lkml", ".lookml"), (".yml", ".yaml")
INCLUDED = (".sql", ".jinja", ".jinja2", ".j2", ".md")
"""The suffixes of the files that a BI file may include."""
_KEY = rb"""(?:%b)["']?[ \t]*:"""
_SUPERSET = re.compile(_KEY % rb"slice_name|dashboard_title|dataset_uuid|database_uuid|main_dttm_col")
_SUPERSET_WITH_UUID = re.compile(_KEY % rb"table_name|sqlalchemy_uri")
_LIGHTDASH = re.compile(
    _KEY % rb"metricQuery|chartSlug|spaceSlug|sql_from"
    + rb"""|contentType:[ \t"']*(?:chart|dashboard|sql_chart|virtual_view)"""
)
NAMES_AN_EXPORT = re.compile(rb"(?:datasets|charts|dashboards)[/\\][^\0\n]{1,300}?\.ya?ml")
"""Finds the name of one of Superset's files in the bytes of a zip file."""


def bi_tool_of(tree: FileTree, path: str) -> str | None:
    """The tool that a file seems to be of. It errs towards yes: the readers have the last word."""
    lower = path.lower()
    if lower.endswith(_LOOKML):
        return "Looker"
    if posixpath.basename(lower).startswith("lightdash.config.") and lower.endswith(_YAML):
        return "Lightdash"
    with suppress(InputError):
        if lower.endswith(".zip"):
            return "Superset" if NAMES_AN_EXPORT.search(tree.read(path) or b"") else None
        if lower.endswith(_YAML):
            data = (tree.read(path) or b"").replace(b"\0", b"")
            if _LIGHTDASH.search(data):
                return "Lightdash"
            if _SUPERSET.search(data) or (b"uuid" in data and _SUPERSET_WITH_UUID.search(data)):
                return "Superset"
    return None


def bi_files_in(tree: FileTree, folder: str) -> Iterator[tuple[str, str]]:
    """The BI files below a folder, each with its tool."""
    return ((path, tool) for path in tree.files(folder) if (tool := bi_tool_of(tree, path)))


def path_below(folder: str, path: str) -> str | None:
    """The path from the folder on, or None if it does not lie in it. Both are relative to one place.

    >>> path_below("../looker", "../looker/views/a.lkml"), path_below(".", "a.lkml"), path_below(".", "../a.lkml")
    ('views/a.lkml', 'a.lkml', None)
    """
    folder, path = posixpath.normpath(folder), posixpath.normpath(path)
    if path == folder:
        return ""
    prefix = "" if folder == "." else f"{folder}/"
    rest = path[len(prefix) :]
    return rest if path.startswith(prefix) and rest.partition("/")[0] not in ("..", "") else None


class ForeignTree(DirectoryTree):
    """Another repository's checkout. A link in it must not make a secret look like a BI file."""

    def read(self, path: str) -> bytes | None:
        real = Path(os.path.realpath(self.top / path))
        is_disguised = real.suffix.lower() != Path(path).suffix.lower() and not real.name.lower().endswith(_LOOKML)
        if is_disguised or not (
            real.is_relative_to(self.top) and _is_plain(real.relative_to(self.top).as_posix(), path)
        ):
            remedy = "Put the file itself there, or list the link under `exclude` in lineage-gate.yml."
            raise InputError("is a link to a file that is no BI file of its folder", path=path, remedy=remedy)
        return super().read(path)


def _is_plain(real: str, named: str) -> bool:
    """Whether a link, if there is one, leads into no hidden folder."""
    return real == named or bool(without_skipped([real]))


@dataclass(frozen=True, slots=True)
class BiMount:
    """A folder of another tree, as a project sees it. It gives BI files and what they include, and no more."""

    tree: FileTree
    root: str
    """The path from the project by which the tree's top goes."""
    inner: str = ""
    """The folder's path in the tree."""
    is_shared: bool = True
    """Whether it is read from the disk for both sides. If not, it is a revision of the repository under review."""
    place: str | None = None
    """Where the folder lies from the project, if the project's own tree could list its files as well."""
    project: str | None = None
    """Where the project lies in the tree, if it does."""
    is_own_copy: bool = False
    """Whether neither it nor the project is in a repository, so that the two are taken for one revision."""
    _tools: dict[str, str | None] = field(default_factory=dict, repr=False, compare=False)

    @property
    def folder(self) -> str:
        """The folder's path from the project."""
        return posixpath.normpath(posixpath.join(self.root, self.inner))

    def files(self) -> list[str]:
        """The paths from the project of its BI files, and of those that they may include."""
        paths = (path for path in self.tree.files(self.inner) if self._is_bi(path) or self._is_template(path))
        return [posixpath.normpath(f"{self.root}/{path}") for path in paths]

    def covers(self, path: str) -> bool:
        return path_below(self.root, path) is not None

    def read(self, path: str) -> bytes | None:
        """None for all but its BI files."""
        return self._read(path, self._is_bi)

    def read_included(self, path: str, by: str) -> bytes | None:
        """None unless `by` is one of its BI files."""
        data = self._read(path, self._is_template)
        return None if data is None or self.read(by) is None else data

    def _read(self, path: str, is_given: Callable[[str], bool]) -> bytes | None:
        inner = path_below(self.root, path)
        if not inner or not without_skipped([path_below(self.inner, inner) or inner]):
            return None
        try:
            return self.tree.read(inner) if is_given(inner) else None
        except InputError as error:
            error.path = path
            raise

    def replaces(self, path: str) -> bool:
        """Whether it stands in for the BI files of the project's own tree at this path."""
        return self.place is not None and path_below(self.place, path) is not None

    def bi_files(self) -> Iterator[str]:
        """Their paths in the tree."""
        return filter(self._is_bi, self.tree.files(self.inner))

    def _is_bi(self, path: str) -> bool:
        return not self._is_the_projects(path) and self._tool(path) is not None

    def _is_template(self, path: str) -> bool:
        return path.lower().endswith(INCLUDED) and not self._is_the_projects(path)

    def _is_the_projects(self, path: str) -> bool:
        return self.project is not None and path_below(self.project, path) is not None

    def _tool(self, path: str) -> str | None:
        if path not in self._tools:
            self._tools[path] = bi_tool_of(self.tree, path)
        return self._tools[path]
