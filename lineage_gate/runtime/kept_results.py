"""Thousands of small results as one entry of the cache, which is many times faster to load than an entry for each."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice
from typing import Generic, TypeVar

from lineage_gate.runtime.cache import Cache, codec_for

_T = TypeVar("_T")

_LEAST_SPARE = 100


class KeptResults(Generic[_T]):
    def __init__(self, cache: Cache, key: str, kind: type[_T]) -> None:
        self._cache, self._key, self._codec = cache, key, codec_for(dict[str, kind])  # type: ignore[valid-type]
        self._stored: dict[str, _T] = cache.find(key, self._codec) or {}
        self._used: dict[str, _T] = {}
        self._has_new = False

    def find(self, key: str) -> _T | None:
        if (found := self._stored.get(key)) is not None:
            self._used[key] = found
        return found

    def keep(self, key: str, result: _T) -> _T:
        self._has_new |= self._stored.get(key) is not result
        self._used[key] = self._stored[key] = result
        return result

    def get(self, key: str, make: Callable[[], _T]) -> _T:
        found = self.find(key)
        return self.keep(key, make()) if found is None else found

    def save(self) -> None:
        """Some that were not used stay too, such as those of the other side."""
        if self._has_new:
            others = (pair for pair in self._stored.items() if pair[0] not in self._used)
            kept = self._used | dict(islice(others, len(self._used) // 10 + _LEAST_SPARE))
            self._cache.keep(self._key, self._codec, kept)
            self._has_new = False
