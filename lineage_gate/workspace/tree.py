"""One interface over the places that a project's files can be read from."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import partial
from hashlib import sha1
from pathlib import Path
from typing import Protocol

from lineage_gate.model import InputError

_ENVIRONMENT_MARKS = ("/pyvenv.cfg", "/conda-meta/history")


class FileTree(Protocol):
    """Files by `/`-separated path from the tree's top, which is the repository's root where there is one."""

    def files(self, folder: str, *, hidden: bool = False) -> list[str]:
        """The sorted paths below a folder (`""` for all), less virtual environments. `hidden` adds hidden folders."""

    def read(self, path: str) -> bytes | None:
        """None when there is no such file."""

    def stored_id(self, path: str) -> str | None:
        """The id of a plain file's content, where the tree knows it without reading the file."""
        return None


def blob_id(data: bytes) -> str:
    """The id that git gives to this content, so that a file on the disk is known to be the committed one."""
    return sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()


def is_skipped_folder(name: str, *, hidden: bool = False) -> bool:
    if hidden:
        return name == ".git"
    return name.startswith(".") or name in {"node_modules", "site-packages", "__pycache__"}


def without_skipped(paths: list[str], *, hidden: bool = False) -> list[str]:
    """Paths below one folder, less those that `FileTree.files` leaves out."""
    environments = tuple(
        path.removesuffix(mark) + "/" for path in paths for mark in _ENVIRONMENT_MARKS if path.endswith(mark)
    )
    folders = {path.rpartition("/")[0] for path in paths}
    is_skipped = partial(is_skipped_folder, hidden=hidden)
    skipped = {f for f in folders if f"{f}/".startswith(environments) or any(map(is_skipped, f.split("/")))}
    return [path for path in paths if path.rpartition("/")[0] not in skipped]


def leaves_repository(path: str) -> InputError:
    remedy = "Commit what it points to, or list it under `exclude` in lineage-gate.yml."
    return InputError("is a link that leaves the repository", path=path, remedy=remedy)


def read_file(file: Path, shown: str) -> bytes:
    try:
        return file.read_bytes()
    except FileNotFoundError as error:
        raise InputError("no such file", path=shown, remedy="Check the path.") from error
    except IsADirectoryError as error:
        raise InputError("is a folder", path=shown, remedy="Name a file.") from error
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path=shown, remedy="Check its permissions.") from error


class DirectoryTree(FileTree):
    def __init__(self, top: Path) -> None:
        self.top = top.resolve()

    def files(self, folder: str, *, hidden: bool = False) -> list[str]:
        if not self._inside(folder).is_dir():
            return []
        found: list[str] = []
        for parent, folders, names in os.walk(self.top / folder, onerror=self._unreadable):
            kept = (name for name in folders if not is_skipped_folder(name, hidden=hidden))
            folders[:] = [name for name in kept if not _is_environment(parent, name)]
            prefix = Path(parent).relative_to(self.top).as_posix()
            present = [name for name in names if Path(parent, name).is_file()]
            found += [name if prefix == "." else f"{prefix}/{name}" for name in present]
        return sorted(found)

    def read(self, path: str) -> bytes | None:
        file = self._inside(path)
        return read_file(file, path) if file.is_file() else None

    def _inside(self, path: str) -> Path:
        real = Path(os.path.realpath(self.top / path))
        if not real.is_relative_to(self.top):
            raise leaves_repository(path)
        return real

    def _unreadable(self, error: OSError) -> None:
        path = Path(error.filename).relative_to(self.top).as_posix()
        raise InputError(f"cannot be listed: {error.strerror}", path=path, remedy="Check its permissions.") from error


def _is_environment(parent: str, name: str) -> bool:
    return any(os.access(f"{parent}/{name}{mark}", os.F_OK) for mark in _ENVIRONMENT_MARKS)


class MemoryTree(FileTree):
    def __init__(self, contents: Mapping[str, bytes]) -> None:
        self._contents = contents

    def files(self, folder: str, *, hidden: bool = False) -> list[str]:
        prefix = f"{folder}/" if folder else ""
        return sorted(path for path in self._contents if path.startswith(prefix))

    def read(self, path: str) -> bytes | None:
        return self._contents.get(path)
