"""A stack deep enough for generated SQL, and equally deep whoever calls."""

from __future__ import annotations

import gc
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from functools import wraps
from typing import ParamSpec, TypeVar

_P = ParamSpec("_P")
_T = TypeVar("_T")

MAX_FRAMES = 100_000
# The most that Windows allows. Only the pages that are used take memory.
_STACK_BYTES = 255 * 2**20
# The recursion limit and the collector belong to the whole process, so callers take turns.
_TURN = threading.Lock()


class _DeepThread(threading.Thread):
    is_cancelled = False


def on_deep_stack(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """Runs the function in a thread of its own, since the stack of a running thread cannot grow."""

    @wraps(function)
    def call(*args: _P.args, **kwargs: _P.kwargs) -> _T:
        if isinstance(threading.current_thread(), _DeepThread):
            return function(*args, **kwargs)
        with _TURN, _deep_settings():
            return _in_thread(lambda: function(*args, **kwargs))

    return call


def stop_if_cancelled() -> None:
    """Only the main thread hears Ctrl-C, so ours asks between tasks."""
    thread = threading.current_thread()
    if isinstance(thread, _DeepThread) and thread.is_cancelled:
        raise KeyboardInterrupt


@contextmanager
def _deep_settings() -> Iterator[None]:
    """The collector would scan the growing lineage again and again. Tasks collect their own garbage instead."""
    frames, collects = sys.getrecursionlimit(), gc.isenabled()
    sys.setrecursionlimit(MAX_FRAMES)
    gc.disable()
    try:
        yield
    finally:
        sys.setrecursionlimit(frames)
        if collects:
            gc.enable()


def _in_thread(work: Callable[[], _T]) -> _T:
    results: list[_T] = []
    errors: list[BaseException] = []
    finished = threading.Event()

    def run() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)
        finally:
            finished.set()

    thread = _DeepThread(target=copy_context().run, args=(run,), daemon=True)
    usual = threading.stack_size(_STACK_BYTES)
    try:
        thread.start()
        threading.stack_size(usual)
        # In rounds, because Windows does not interrupt a wait.
        while not finished.wait(0.5):
            pass
    except BaseException:
        threading.stack_size(usual)
        thread.is_cancelled = True
        if thread.ident is not None:
            finished.wait()
        raise
    if errors:
        raise errors.pop()
    return results[0]
