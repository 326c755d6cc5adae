"""File contents from git's object store, through one long-lived process."""

from __future__ import annotations

import os
import re
import subprocess
import threading
import weakref
from contextlib import suppress
from pathlib import Path

from lineage_gate.workspace.git import Repository

_LFS_POINTER = re.compile(rb"version https://git-lfs\.github\.com/spec/v1\r?\noid sha256:([0-9a-f]{64})\r?\n")
_SMALL_BYTES = 2**20


class _Contents(dict[str, bytes]):
    """By object id. The open trees of a repository have one, so that a file which two sides share is read once."""


_SHARED: weakref.WeakValueDictionary[Path, _Contents] = weakref.WeakValueDictionary()


class Blobs:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._lock = threading.Lock()
        # By process id, because a forked worker must not share its parent's pipes.
        self._readers: dict[int, subprocess.Popen[bytes]] = {}
        self._small = _SHARED.setdefault(repository.top, _Contents())

    def read(self, oid: str) -> bytes | None:
        """None when the object is absent, as in a partial clone with no network."""
        data = self._small.get(oid) or self._fetch(oid)
        if data and len(data) <= _SMALL_BYTES:
            self._small[oid] = data
        return data and self._large_file(data)

    def _fetch(self, oid: str) -> bytes | None:
        with self._lock:
            reader = self._reader()
            assert reader.stdin and reader.stdout
            try:
                reader.stdin.write(f"{oid}\n".encode())
                reader.stdin.flush()
            except BrokenPipeError:
                return None
            header = reader.stdout.readline().split()
            if len(header) != 3:
                return None
            data = reader.stdout.read(int(header[2]) + 1)
        return data[:-1] if len(data) > int(header[2]) else None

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

    def _large_file(self, data: bytes) -> bytes:
        """What a Git LFS pointer stands for, where that has been fetched: the checkout holds it, not the pointer."""
        if not (pointer := _LFS_POINTER.match(data)):
            return data
        name = pointer[1].decode()
        store = Path(self._repository.top, self._repository.git("rev-parse", "--git-common-dir"), "lfs", "objects")
        file = store / name[:2] / name[2:4] / name
        return file.read_bytes() if file.is_file() else data


def _stop(reader: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() == owner:
        # Closing its input would not end it while a forked worker holds the same pipe.
        reader.kill()
        with suppress(BrokenPipeError), reader:
            pass
