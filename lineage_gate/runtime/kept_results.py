"""Thousands of small results as one entry of the cache, which is many times faster to load than an entry for each."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, TypeVar

from lineage_gate.runtime.cache import Cache, codec_for, key_of

_T = TypeVar("_T")

_MOST_LATEST = 300


class KeptResults(Generic[_T]):
    """The latest few have an entry of their own, so that a run which adds one does not write all of them again."""

    def __init__(self, cache: Cache, key: str, kind: type[_T]) -> None:
        self._cache, self._codec = cache, codec_for(dict[str, kind])  # type: ignore[valid-type]
        self._keys = key, key_of(key, "latest")
        most, latest = (cache.find(own, self._codec) or {} for own in self._keys)
        self._most: dict[str, _T] = most
        self._latest: dict[str, _T] = dict(latest)
        self._used: dict[str, _T] = {}
        self._has_new = False

    def find(self, key: str) -> _T | None:
        if (found := self._latest.get(key, self._most.get(key))) is not None:
            self._used[key] = found
        return found

    def keep(self, key: str, result: _T) -> _T:
        if self.find(key) != result:
            self._used[key] = self._latest[key] = result
            self._has_new = True
        return result

    def get(self, key: str, make: Callable[[], _T]) -> _T:
        found = self.find(key)
        return self.keep(key, make()) if found is None else found

    def save(self) -> None:
        """Once the latest are many, they join the others, and those that this run did not use go."""
        if not self._has_new:
            return
        if len(self._latest) > _MOST_LATEST:
            self._most, self._latest = self._cache.keep(self._keys[0], self._codec, dict(self._used)), {}
        self._cache.keep(self._keys[1], self._codec, dict(self._latest))
        self._has_new = False
