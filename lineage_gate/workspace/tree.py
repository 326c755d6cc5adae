"""One interface over the places that a project's files can be read from."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from functools import partial
from hashlib import sha1
from io import FileIO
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
    hashed = sha1(b"blob %d\0" % len(data), usedforsecurity=False)
    hashed.update(data)
    return hashed.hexdigest()


def is_skipped_folder(name: str, *, hidden: bool = False) -> bool:
    if hidden:
        return name == ".git"
    return name.startswith(".") or name in {"node_modules", "site-packages", "__pycache__"}


def without_skipped(paths: list[str], *, hidden: bool = False) -> list[str]:
    """Paths below one folder, less those that `FileTree.files` leaves out."""
    environments = tuple(
        path.removesuffix(mark) + "/"
        for path in paths
        if path.endswith(_ENVIRONMENT_MARKS)
        for mark in _ENVIRONMENT_MARKS
        if path.endswith(mark)
    )
    folders = {path.rpartition("/")[0] for path in paths}
    is_skipped = partial(is_skipped_folder, hidden=hidden)
    skipped = {f for f in folders if f"{f}/".startswith(environments) or any(map(is_skipped, f.split("/")))}
    return [path for path in paths if path.rpartition("/")[0] not in skipped] if skipped else paths


def leaves_repository(path: str) -> InputError:
    remedy = "Commit what it points to, or list it under `exclude` in lineage-gate.yml."
    return InputError("is a link that leaves the repository", path=path, remedy=remedy)


def read_file(file: Path | str, shown: str) -> bytes:
    try:
        with FileIO(file) as stream:
            return stream.readall()
    except FileNotFoundError as error:
        raise InputError("no such file", path=shown, remedy="Check the path.") from error
    except IsADirectoryError as error:
        raise InputError("is a folder", path=shown, remedy="Name a file.") from error
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path=shown, remedy="Check its permissions.") from error


class DirectoryTree(FileTree):
    def __init__(self, top: Path) -> None:
        self.top = top.resolve()
        self._plain_files: set[str] = set()
        """Those that a listing has shown to be no link, and to lie behind none. They need no second look."""

    def files(self, folder: str, *, hidden: bool = False) -> list[str]:
        if not (real := self._inside(folder)).is_dir():
            return []
        found = dict(self._walk(f"{folder}/" if folder else "", hidden))
        if real == self.top / folder:
            self._plain_files.update(path for path, is_link in found.items() if not is_link)
        return sorted(found)

    def _walk(self, prefix: str, hidden: bool) -> Iterator[tuple[str, bool]]:
        """Each file's path, and whether it is a link. `os.walk` does not say, and asking again takes longer."""
        pending = [prefix]
        while pending:
            parent = f"{self.top}/{(prefix := pending.pop())}"
            try:
                entries = list(os.scandir(parent))
            except OSError as error:
                cause, path = f"cannot be listed: {error.strerror}", prefix[:-1] or "."
                raise InputError(cause, path=path, remedy="Check its permissions.") from error
            for entry in entries:
                if entry.is_symlink():
                    yield from [(prefix + entry.name, True)] if Path(entry.path).is_file() else ()
                elif entry.is_file():
                    yield prefix + entry.name, False
                elif entry.is_dir() and not (
                    is_skipped_folder(entry.name, hidden=hidden) or _is_environment(entry.path)
                ):
                    pending.append(f"{prefix}{entry.name}/")

    def read(self, path: str) -> bytes | None:
        if path in self._plain_files:
            return read_file(f"{self.top}/{path}", path)
        file = self._inside(path)
        return read_file(file, path) if file.is_file() else None

    def _inside(self, path: str) -> Path:
        real = Path(os.path.realpath(self.top / path))
        if not real.is_relative_to(self.top):
            raise leaves_repository(path)
        return real


def _is_environment(folder: str) -> bool:
    return any(os.access(folder + mark, os.F_OK) for mark in _ENVIRONMENT_MARKS)


class MemoryTree(FileTree):
    def __init__(self, contents: Mapping[str, bytes]) -> None:
        self._contents = contents

    def files(self, folder: str, *, hidden: bool = False) -> list[str]:
        prefix = f"{folder}/" if folder else ""
        return sorted(path for path in self._contents if path.startswith(prefix))

    def read(self, path: str) -> bytes | None:
        return self._contents.get(path)
