"""One interface over the places that a project's files can be read from."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

from lineage_gate.model import InputError


class FileTree(Protocol):
    """Files by `/`-separated path from the tree's top, which is the repository's root where there is one."""

    def files(self, folder: str) -> list[str]:
        """The paths below a folder (`""` for all), sorted, less those in hidden folders and virtual environments."""

    def read(self, path: str) -> bytes | None:
        """None when there is no such file."""


def is_skipped_folder(name: str) -> bool:
    return name.startswith(".") or name in {"node_modules", "site-packages", "__pycache__"}


class DirectoryTree:
    def __init__(self, top: Path) -> None:
        self.top = top.resolve()

    def files(self, folder: str) -> list[str]:
        found: list[str] = []
        for parent, folders, names in os.walk(self.top / folder):
            folders[:] = [name for name in folders if not is_skipped_folder(name)]
            prefix = Path(parent).relative_to(self.top).as_posix()
            found += [name if prefix == "." else f"{prefix}/{name}" for name in names]
        return sorted(found)

    def read(self, path: str) -> bytes | None:
        file = (self.top / path).resolve()
        if not file.is_relative_to(self.top):
            raise InputError("is a link that leaves the repository", path=path, remedy="Commit the file itself.")
        try:
            return file.read_bytes() if file.is_file() else None
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}", path=path, remedy="Check its permissions.") from error


class MemoryTree:
    def __init__(self, contents: Mapping[str, bytes]) -> None:
        self._contents = contents

    def files(self, folder: str) -> list[str]:
        prefix = f"{folder}/" if folder else ""
        return sorted(path for path in self._contents if path.startswith(prefix))

    def read(self, path: str) -> bytes | None:
        return self._contents.get(path)
