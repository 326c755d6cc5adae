"""A project's files as readers see them."""

from __future__ import annotations

import posixpath
from typing import Any

from pathspec import GitIgnoreSpec

from lineage_gate.model import InputError
from lineage_gate.workspace.config import Config
from lineage_gate.workspace.text import decode
from lineage_gate.workspace.tree import FileTree
from lineage_gate.workspace.yaml_text import load_yaml


class Project:
    """Paths are relative to the project's folder. They may start with `../`, but never leave the tree."""

    def __init__(self, tree: FileTree, folder: str, config: Config, working_tree: FileTree | None = None) -> None:
        self.tree = tree
        self.folder = folder
        self.config = config
        self.working_tree = working_tree
        """For a revision or the index: the checkout, which alone holds ignored folders such as `dbt_packages/`."""
        self._excluded = GitIgnoreSpec.from_lines(config.exclude)
        self._listings: dict[str, list[str]] = {}
        self._documents: dict[str, Any] = {}

    def files(self, folder: str = "", suffixes: tuple[str, ...] = ("",)) -> list[str]:
        """The files below a folder that end in one of the lower-case suffixes, in any case, less `exclude`."""
        if folder not in self._listings:
            top, shown = self._in_tree(folder), posixpath.normpath(folder)
            skip, prefix = len(top) + 1 if top else 0, "" if shown == "." else f"{shown}/"
            paths = [prefix + path[skip:] for path in self.tree.files(top)]
            self._listings[folder] = [path for path in paths if not self._excluded.match_file(path)]
        return [path for path in self._listings[folder] if path.lower().endswith(suffixes)]

    def read_bytes(self, path: str) -> bytes | None:
        return self.tree.read(self._in_tree(path))

    def read_text(self, path: str) -> str | None:
        data = self.read_bytes(path)
        return None if data is None else decode(data)

    def read_yaml(self, path: str) -> Any:
        """None for a missing or empty file. Readers share the result, so none may change it."""
        if path not in self._documents:
            self._documents[path] = load_yaml(self.read_text(path) or "", path)
        return self._documents[path]

    def _in_tree(self, path: str) -> str:
        full = posixpath.normpath(posixpath.join(self.folder, path))
        if full == ".." or full.startswith(("../", "/")):
            raise InputError("lies outside the repository", path=path, remedy="Use a path inside it.")
        return "" if full == "." else full
