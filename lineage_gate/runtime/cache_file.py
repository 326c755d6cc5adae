"""A project's cache on the disk: a line with a checksum, then keys and results as MessagePack.

The file is replaced whole, so runs at the same time cannot mix their writes. Any fault makes it count as empty.
"""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from importlib.util import find_spec
from itertools import accumulate
from pathlib import Path
from zlib import crc32

from msgspec import msgpack

from lineage_gate.model import digest

StoredResult = tuple[str, memoryview]
"""A key, and a result as bytes."""

MAX_FOLDER_BYTES = 512 * 2**20
_SUFFIX = ".lineage-cache"
# Each library whose behaviour a result depends on, with the file that states its version.
_LIBRARIES = {"sqlglot": "_version.py", "jinja2": "__init__.py", "yaml": "__init__.py", "lkml": "parser.py"}


class CacheFile:
    def __init__(self, project: Path) -> None:
        self._project = os.fspath(project.resolve())

    def read(self) -> list[StoredResult]:
        with suppress(OSError, RuntimeError, ValueError):
            data = (path := self._path()).read_bytes()
            body = memoryview(data)[data.index(b"\n") + 1 :]
            if data.startswith(_header(body)):
                with suppress(OSError):
                    os.utime(path)
                return msgpack.decode(body, type=list[StoredResult])
        return []

    def write(self, entries: list[StoredResult]) -> None:
        """Writes as many of the first entries as the folder may hold."""
        totals = accumulate(len(key) + len(stored) for key, stored in entries)
        body = msgpack.encode(entries[: sum(total <= MAX_FOLDER_BYTES for total in totals)])
        with suppress(OSError, RuntimeError):
            path = self._path()
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = path.with_name(f"draft-{os.urandom(6).hex()}{_SUFFIX}")
            try:
                with draft.open("xb") as stream:
                    stream.writelines([_header(body), body])
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
            _evict(path)

    def _path(self) -> Path:
        return cache_folder() / f"{digest(self._project, code_digest())}{_SUFFIX}"


def cache_folder() -> Path:
    """Raises `RuntimeError` for a user with no home."""
    if chosen := os.environ.get("LINEAGE_GATE_CACHE_DIR"):
        return Path(chosen).expanduser()
    from platformdirs import user_cache_path

    return user_cache_path("lineage-gate", appauthor=False, opinion=False)


@cache
def code_digest() -> str:
    """A digest of the code that makes results. It covers our source, since an edited checkout keeps its version."""
    files = sorted(Path(__file__).parent.parent.rglob("*.py"))
    for library, name in _LIBRARIES.items():
        spec = find_spec(library)
        files.append(Path((spec and spec.origin) or "").with_name(name))
    hashed = blake2b(sys.version.encode(), digest_size=12)
    for file in files:
        hashed.update(file.read_bytes())
    return hashed.hexdigest()


def _header(body: bytes | memoryview) -> bytes:
    return f"lineage-gate {code_digest()} {len(body)} {crc32(body):08x}\n".encode()


def _evict(kept: Path) -> None:
    """Removes the files that were used longest ago, and only our own: the folder may be one that holds others."""
    with os.scandir(kept.parent) as files:
        others = [(file.stat(), file.path) for file in files if file.name.endswith(_SUFFIX) and file.name != kept.name]
    room = MAX_FOLDER_BYTES - kept.stat().st_size
    for status, path in sorted(others, key=lambda other: -other[0].st_mtime):
        if (room := room - status.st_size) < 0:
            Path(path).unlink(missing_ok=True)
