"""The unit of work that may fail by itself: reading, analysing or comparing one node."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from lineage_gate.runtime import worker
from lineage_gate.runtime.stack import stop_if_cancelled

UNREPEATABLE_CODES = frozenset({"internal-error", "limit-exceeded"})
"""The diagnostics that another run or machine may not give. No result that has one is stored."""

# Garbage is collected after this many new objects: so few that a syntax tree is still in the processor's cache.
_YOUNG_OBJECTS = 5000


class Overrun(Exception):
    """A task passed the limit on time, memory or stack. The message has no subject, as in "nests too deeply"."""


@contextmanager
def task(label: str, key: str) -> Iterator[None]:
    """Raises `Overrun` instead of running a task that has ended an earlier worker, or when memory runs out.

    `label` names the work for people, and `key` is a digest of what it works on.
    """
    stop_if_cancelled()
    watch = worker.current_watch()
    if watch and (cause := watch.refused.get(key)):
        raise Overrun(cause)
    if watch and _has_young(4 * _YOUNG_OBJECTS):
        # Objects made between tasks are results, which need no scanning. Only a worker freezes them: in a caller's
        # process they could not be thawed without thawing the caller's own.
        gc.freeze()
    outer = watch.enter(label, key) if watch else None
    try:
        yield
    except MemoryError:
        gc.collect()
        if watch:
            watch.refused[key] = worker.TOO_LARGE
        raise Overrun(worker.TOO_LARGE) from None
    finally:
        if watch and outer:
            watch.leave(outer)
        if _has_young(_YOUNG_OBJECTS):
            gc.collect(0)


def has_overrun() -> bool:
    """Whether a task of this command passed a limit, which it may not on another run."""
    return bool((watch := worker.current_watch()) and watch.refused)


def _has_young(objects: int) -> bool:
    return gc.get_count()[0] > objects and not gc.isenabled()
