"""A project's cache on the disk. A run reads only the records that it asks for, and adds its own at the end.

The file is a series of batches. Each has a line with a checksum, an index of keys and sizes, and a record for each key,
which is a checksum and the key's results. The index and the results are MessagePack. A later record replaces an earlier
one. What fails a checksum, as it would if two runs mixed their writes, counts as absent.
"""

from __future__ import annotations

import mmap
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from hashlib import sha256
from importlib.util import find_spec
from io import FileIO
from itertools import accumulate, chain, pairwise
from pathlib import Path
from zlib import crc32

from msgspec import msgpack

from lineage_gate.model import digest

StoredResult = tuple[str, memoryview]
"""A key, and a result as bytes."""

MAX_FOLDER_BYTES = 512 * 2**20
_SUFFIX = ".lineage-cache"
# Each library whose behaviour a result depends on, with the file that states its version.
_LIBRARIES = {
    "sqlglot": "_version.py",
    "jinja2": "__init__.py",
    "yaml": "__init__.py",
    "lkml": "parser.py",
    "pathspec": "gitignore.py",
}
_LONGEST_HEADER = 100
_RESULTS = msgpack.Decoder(list[memoryview])
_INDEX = msgpack.Decoder(tuple[list[str], list[int]])


class CacheFile:
    def __init__(self, project: Path) -> None:
        self._project = os.fspath(project.resolve())
        self._data: mmap.mmap | bytes = b""
        self._batches: list[list[str]] = []
        """The keys of each."""
        self._added: int | None = None
        """The bytes that follow the first batch. None if the file is missing or damaged."""

    def results(self, key: str) -> list[memoryview]:
        record = self._record(key) if key in self._places else None
        return _RESULTS.decode(memoryview(record)[4:]) if record else []

    def append(self, results: Mapping[str, Sequence[memoryview]], most_bytes: int) -> bool:
        """Adds the results, unless the file is unsound or would then have grown by more than this since `replace`."""
        if self._added is None or self._added + sum(map(len, chain(*results.values()))) > most_bytes:
            return False
        batch = b"".join(_batch({key: _record_of(own) for key, own in results.items()}))
        self._added += len(batch)
        with suppress(OSError, RuntimeError):
            # In one write, which the system keeps apart from another run's.
            with (path := self._path()).open("ab", buffering=0) as stream:
                stream.write(batch)
            _evict(path)
        return True

    def replace(self, results: Mapping[str, Sequence[memoryview]], spare_bytes: int) -> None:
        """Writes the results, then as many bytes of the latest earlier ones, or `spare_bytes` if that is more."""
        records = {key: _record_of(own) for key, own in results.items()}
        room = max(sum(map(len, records.values())), spare_bytes)
        for key in chain(*reversed(self._batches)):
            if key not in records and (record := self._record(key)):
                if (room := room - len(record)) < 0:
                    break
                records[key] = record
        totals = accumulate(len(key) + len(record) for key, record in records.items())
        records = {key: records[key] for key, total in zip(records, totals, strict=True) if total <= MAX_FOLDER_BYTES}
        # Windows does not replace a file that is mapped.
        self._data, self._batches, self._added = b"", [], None
        with suppress(OSError, RuntimeError):
            path = self._path()
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = path.with_name(f"draft-{os.urandom(6).hex()}{_SUFFIX}")
            try:
                with draft.open("xb") as stream:
                    stream.writelines(_batch(records))
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
            _evict(path)
        self._places = self._read_places()

    @cached_property
    def _places(self) -> dict[str, tuple[int, int]]:
        """Where each key's record starts and ends."""
        return self._read_places()

    def _read_places(self) -> dict[str, tuple[int, int]]:
        places: dict[str, tuple[int, int]] = {}
        with suppress(LookupError, OSError, RuntimeError, ValueError):
            with (path := self._path()).open("rb") as stream:
                self._data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
            with suppress(OSError):
                os.utime(path)
            ends = [0]
            while ends[-1] < len(self._data):
                keys, bounds = self._index_at(ends[-1])
                places.update(zip(keys, pairwise(bounds), strict=True))
                self._batches.append(keys)
                ends.append(bounds[-1])
            self._added = ends[-1] - ends[1]
        return places

    def _index_at(self, start: int) -> tuple[list[str], list[int]]:
        """A batch's keys, and the offsets between which their records lie. Raises `ValueError` if it is damaged."""
        header = self._data[start : start + _LONGEST_HEADER].partition(b"\n")[0] + b"\n"
        start += len(header)
        index = self._data[start : start + int(header.split()[2])]
        if header != _header(index):
            raise ValueError("the index is damaged")
        keys, sizes = _INDEX.decode(index)
        bounds = list(accumulate(sizes, initial=start + len(index)))
        if bounds[-1] > len(self._data):
            raise ValueError("the batch is cut off")
        return keys, bounds

    def _record(self, key: str) -> bytes | None:
        start, end = self._places[key]
        record = self._data[start:end]
        if record[:4] == _checksum(memoryview(record)[4:]):
            return record
        self._added = None
        return None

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
    files = list(_source_files(Path(__file__).parent.parent))
    for library, name in _LIBRARIES.items():
        spec = find_spec(library)
        files.append(os.fspath(Path((spec and spec.origin) or "").with_name(name)))
    hashed = sha256(sys.version.encode())
    for file in files:
        with FileIO(file) as stream:
            hashed.update(stream.readall())
    return hashed.hexdigest()[:24]


def _source_files(package: Path) -> Iterator[str]:
    """`Path.rglob` would take as long as reading and hashing them does."""
    for parent, folders, names in os.walk(package):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        yield from (f"{parent}/{name}" for name in sorted(names) if name.endswith(".py"))


def _batch(records: Mapping[str, bytes]) -> Iterable[bytes]:
    index = msgpack.encode((list(records), list(map(len, records.values()))))
    return [_header(index), index, *records.values()]


def _header(index: bytes) -> bytes:
    return f"lineage-gate {code_digest()} {len(index)} {crc32(index):08x}\n".encode()


def _record_of(results: Sequence[memoryview]) -> bytes:
    body = msgpack.encode(results)
    return _checksum(body) + body


def _checksum(body: bytes | memoryview) -> bytes:
    return crc32(body).to_bytes(4)


def _evict(kept: Path) -> None:
    """Removes the files that were used longest ago, and only our own: the folder may be one that holds others."""
    with os.scandir(kept.parent) as files:
        others = [(file.stat(), file.path) for file in files if file.name.endswith(_SUFFIX) and file.name != kept.name]
    room = MAX_FOLDER_BYTES - kept.stat().st_size
    for status, path in sorted(others, key=lambda other: -other[0].st_mtime):
        if (room := room - status.st_size) < 0:
            Path(path).unlink(missing_ok=True)
