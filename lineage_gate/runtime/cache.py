"""Results, each found by a digest of its inputs. They last for one run, or between runs if there is a file."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from typing import Any, NamedTuple, TypeVar

from msgspec import msgpack

from lineage_gate.runtime.cache_file import CacheFile, StoredResult

_T = TypeVar("_T")

# One key has several results when they were made under different conditions, such as other input columns.
_MOST_RESULTS = 4
_SPARE_BYTES = 16 * 2**20


def key_of(*parts: str) -> str:
    """A key for the cache. Unlike `digest`, it is in no artifact, so it may use whichever hash is fastest."""
    # No text in UTF-8 holds the byte between the parts.
    return sha256(b"\xff".join([part.encode("utf-8", "surrogatepass") for part in parts])).hexdigest()[:24]


class Codec(NamedTuple):
    """How the cache turns one type of result into bytes and back."""

    dump: Callable[[Any], bytes]
    load: Callable[[memoryview], Any]


@cache
def codec_for(kind: Any) -> Codec:
    """MessagePack, read by the type's annotations. Whatever the bytes are, they can only become that type."""
    decoder = msgpack.Decoder(kind)

    def dump(value: Any) -> bytes:
        # A tuple in a field of type `Any`, for one, would come back as a list.
        if decoder.decode(stored := msgpack.encode(value)) != value:
            raise ValueError("the value would not come back the same")
        return stored

    return Codec(dump, decoder.decode)


@dataclass(slots=True)
class _CachedResult:
    value: Any = None
    stored: memoryview | None = None
    codec: Codec | None = None
    """Set while a new result is waiting to be stored."""


class Cache:
    def __init__(self, file: CacheFile | None = None) -> None:
        self._file = file
        self._used: dict[str, list[_CachedResult]] = {}
        self._unsaved: set[str] = set()
        self._unconditional: set[str] = set()
        """The keys of which only the latest result is ever wanted."""
        self._new: list[tuple[str, _CachedResult]] = []
        self._is_private = False
        self.made = 0
        """How many results have been worked out rather than found."""

    def find(self, key: str, codec: Codec | None, holds: Callable[[Any], bool] | None = None) -> Any:
        """The latest result whose conditions still hold, or None. With no codec, only those of this run count."""
        if holds is None:
            self._unconditional.add(key)
        for result in self._results(key):
            if result.value is None and result.stored is not None and codec:
                try:
                    result.value = codec.load(result.stored)
                except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
                    continue
            if result.value is not None and (holds is None or holds(result.value)):
                return result.value
        return None

    def keep(self, key: str, codec: Codec | None, value: _T) -> _T:
        """Remembers the value and returns it. With no codec, it is never written to the disk."""
        self._results(key).insert(0, result := _CachedResult(value, codec=codec))
        self._new.append((key, result))
        if codec:
            self._unsaved.add(key)
        self.made += 1
        return value

    def keep_private(self) -> None:
        """From now on, no result leaves this process."""
        self._is_private = True

    def take_new(self) -> list[StoredResult]:
        """The results kept since the last call, for another process to `add`."""
        new, self._new = [] if self._is_private else self._new, []
        return [(key, stored) for key, result in new if (stored := _dumped(result))]

    def add(self, entries: Iterable[StoredResult]) -> None:
        for key, stored in entries:
            self._results(key).insert(0, _CachedResult(stored=stored))
            self._unsaved.add(key)

    def save(self) -> None:
        """Adds the new results to the file. One that has grown too much is cut down to this run's and the latest."""
        if self._is_private or not self._file:
            return
        new = self._stored(key for key in self._used if key in self._unsaved)
        if new and not self._file.append(new, _SPARE_BYTES):
            self._file.replace(self._stored(self._used), _SPARE_BYTES)
        self._unsaved.clear()

    def _stored(self, keys: Iterable[str]) -> dict[str, list[memoryview]]:
        latest = ((key, self._used[key][: 1 if key in self._unconditional else _MOST_RESULTS]) for key in keys)
        return {key: stored for key, results in latest if (stored := [*filter(None, map(_dumped, results))])}

    def _results(self, key: str) -> list[_CachedResult]:
        if (results := self._used.get(key)) is None:
            earlier = self._file.results(key) if self._file else ()
            results = self._used[key] = [_CachedResult(None, stored) for stored in earlier]
        return results


def _dumped(result: _CachedResult) -> memoryview | None:
    if result.codec:
        # What MessagePack cannot hold, such as a huge number or a lone surrogate, is made again in each run.
        with suppress(OverflowError, RecursionError, TypeError, ValueError):
            result.stored = memoryview(result.codec.dump(result.value))
        result.codec = None
    return result.stored
