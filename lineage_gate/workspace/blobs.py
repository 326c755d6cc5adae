"""File contents from git's object store, through one long-lived process."""

from __future__ import annotations

import os
import re
import subprocess
import threading
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from lineage_gate.workspace.git import Repository

_LFS_POINTER = re.compile(rb"version https://git-lfs\.github\.com/spec/v1\r?\noid sha256:([0-9a-f]{64})\r?\n")
_SMALL_BYTES = 2**20
_KEPT_BYTES = 24 * 2**20
# The ids of one request must fit in the smallest pipe, or git and we would each wait for the other to read.
_MOST_AT_ONCE = 48


class _Contents(dict[str, bytes]):
    """File contents by object id. A repository's open trees share them, so a file on both sides is read once."""

    size = 0

    def add(self, oid: str, data: bytes) -> None:
        self[oid] = data
        self.size += len(data)

    def forget_if_large(self) -> None:
        if self.size > _KEPT_BYTES:
            self.clear()
            self.size = 0


_SHARED: weakref.WeakValueDictionary[Path, _Contents] = weakref.WeakValueDictionary()


class Blobs:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._lock = threading.Lock()
        # By process id, because a forked worker must not share its parent's pipes.
        self._readers: dict[int, subprocess.Popen[bytes]] = {}
        self._small = _SHARED.setdefault(repository.top, _Contents())
        self._large: set[str] = set()
        self._lfs_store = repository.common_folder / "lfs" / "objects"

    @cached_property
    def are_as_stored(self) -> bool:
        """Whether `read` gives each object itself. A Git LFS pointer keeps its id when its file is fetched."""
        return not any(self._lfs_store.glob("*/*/*"))

    def read(self, oid: str, likely_next: Callable[[], Iterable[str]] = tuple) -> bytes | None:
        """An object's content. None when it is absent, as in a partial clone with no network.

        Waiting for git costs more than reading a model does, so it is asked for the objects `likely_next` as well.
        """
        if (data := self._small.get(oid)) is None:
            self._small.forget_if_large()
            unread = (each for each in likely_next() if each not in self._small and each not in self._large)
            wanted = dict.fromkeys([oid, *unread])
            with self._lock:
                data = self._fetch(list(wanted)[:_MOST_AT_ONCE])
        return data and self._through_lfs(data)

    def _fetch(self, oids: list[str]) -> bytes | None:
        """Asks git for the objects, keeps the small ones, and returns the first."""
        reader, first = self._reader(), None
        assert reader.stdin and reader.stdout
        try:
            reader.stdin.write("".join(f"{oid}\n" for oid in oids).encode())
            reader.stdin.flush()
        except BrokenPipeError:
            return None
        for oid in oids:
            if len(header := reader.stdout.readline().split()) != 3:
                continue
            data = reader.stdout.read(size := int(header[2]))
            if size > _SMALL_BYTES:
                self._large.add(oid)
            elif len(data) == size:
                self._small.add(oid, data)
            reader.stdout.read(1)
            first = data if oid == oids[0] and len(data) == size else first
        return first

    def _reader(self) -> subprocess.Popen[bytes]:
        if (pid := os.getpid()) not in self._readers:
            self._readers[pid] = subprocess.Popen(
                ["git", "cat-file", "--batch"],
                cwd=self._repository.top,
                env=self._repository.environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            weakref.finalize(self, _stop, self._readers[pid], pid)
        return self._readers[pid]

    def _through_lfs(self, data: bytes) -> bytes:
        """For a Git LFS pointer whose file has been fetched, that file, as in the checkout. Otherwise the data."""
        if not (pointer := _LFS_POINTER.match(data)):
            return data
        name = pointer[1].decode()
        file = self._lfs_store / name[:2] / name[2:4] / name
        return file.read_bytes() if file.is_file() else data


def _stop(reader: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() == owner:
        # Closing its input would not end it while a forked worker holds the same pipe.
        reader.kill()
        with suppress(BrokenPipeError), reader:
            pass
