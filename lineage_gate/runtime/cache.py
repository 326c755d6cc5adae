"""Results by a digest of what they were made from: within a run, and with a file, between runs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from typing import TYPE_CHECKING, Any, TypeVar

from lineage_gate.runtime.codec import Codec

if TYPE_CHECKING:
    from lineage_gate.runtime.cache_file import CacheFile

_T = TypeVar("_T")

# One key has several results when they were made under different conditions, such as other input columns.
_MOST_RESULTS = 4
_SPARE_BYTES = 16 * 2**20


def key_of(*parts: str) -> str:
    """Unlike `digest`, it is in no artifact, so it may use the hash that processors compute fastest."""
    # No text in UTF-8 holds the byte between the parts.
    return sha256(b"\xff".join([part.encode("utf-8", "surrogatepass") for part in parts])).hexdigest()[:24]


@dataclass(slots=True)
class _Result:
    value: Any = None
    stored: memoryview | None = None
    codec: Codec | None = None
    """For a new result that is to be stored."""


class Cache:
    def __init__(self, file: CacheFile | None = None) -> None:
        self._file = file
        self._used: dict[str, list[_Result]] = {}
        self._unused: dict[str, list[memoryview]] | None = None
        self._has_news = False
        self._new: list[tuple[str, _Result]] = []
        self.made = 0
        """How many results have been worked out rather than found."""

    def find(self, key: str, codec: Codec | None, holds: Callable[[Any], bool] = lambda _: True) -> Any:
        """The latest result whose conditions still hold, or None. With no codec, only those of this run count."""
        for result in self._results(key):
            if result.value is None and result.stored is not None and codec:
                result.value = _loaded(result.stored, codec)
            if result.value is not None and holds(result.value):
                return result.value
        return None

    def keep(self, key: str, codec: Codec | None, value: _T) -> _T:
        """With no codec, the value is never written to the disk."""
        self._results(key).insert(0, result := _Result(value, codec=codec))
        self._new.append((key, result))
        self._has_news |= codec is not None
        self.made += 1
        return value

    def take_new(self) -> Iterator[tuple[str, memoryview]]:
        """What has been kept since the last call, for another process to `add`."""
        new, self._new = self._new, []
        return ((key, stored) for key, result in new if (stored := _dumped(result)))

    def add(self, entries: Mapping[str, list[memoryview]]) -> None:
        for key, results in entries.items():
            self._results(key)[:0] = [_Result(stored=stored) for stored in results]
        self._has_news |= bool(entries)

    def save(self) -> None:
        """Writes what this run used, then as much again of what earlier ones did, the latest first."""
        if not (self._file and self._has_news):
            return
        entries = [
            (key, stored)
            for key, results in self._used.items()
            for result in results[:_MOST_RESULTS]
            if (stored := _dumped(result))
        ]
        room = max(sum(len(stored) for _, stored in entries), _SPARE_BYTES)
        for key, earlier in (self._unused or {}).items():
            if (room := room - sum(map(len, earlier))) < 0:
                break
            entries += [(key, stored) for stored in earlier]
        self._file.write(entries)
        self._has_news = False

    def _results(self, key: str) -> list[_Result]:
        if key not in self._used:
            if self._unused is None:
                self._unused = self._file.read() if self._file else {}
            self._used[key] = [_Result(stored=stored) for stored in self._unused.pop(key, ())]
        return self._used[key]


def _loaded(stored: memoryview, codec: Codec) -> Any:
    import orjson

    try:
        return codec.load(orjson.loads(stored))
    except (AttributeError, LookupError, TypeError, ValueError):
        return None


def _dumped(result: _Result) -> memoryview | None:
    import orjson

    if result.codec:
        # What JSON cannot hold, such as a huge number, is made again in each run.
        with suppress(TypeError, RecursionError):
            # orjson leaves spare room behind its result, and the copy does not.
            result.stored = memoryview(bytearray(orjson.dumps(result.codec.dump(result.value))))
        result.codec = None
    return result.stored
