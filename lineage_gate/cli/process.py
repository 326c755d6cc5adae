"""Exit codes, and running a command so that a crash never reads as a verdict."""

from __future__ import annotations

import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path

PASSED, FAILED, COULD_NOT_CHECK, INTERRUPTED = 0, 1, 2, 130


def exit_code_of(command: Callable[[], int]) -> int:
    """The command's exit code, or 2 if it crashes. Python's own code for a crash, 1, would say that the gate failed."""
    try:
        _hear_from_children()
        return command()
    except KeyboardInterrupt:
        _say("Interrupted.")
        return INTERRUPTED
    except (Exception, SystemExit) as error:
        _say(f"error: {explain_failure(error)}")
        return COULD_NOT_CHECK


def explain_failure(error: BaseException) -> str:
    """What a user is told of an error. With `LINEAGE_GATE_DEBUG` set, its traceback is printed too."""
    import traceback

    from lineage_gate.model import InputError

    if os.environ.get("LINEAGE_GATE_DEBUG"):
        _say("".join(traceback.format_exception(error)).rstrip())
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        remedy = "List very large files under `exclude` in lineage-gate.yml. If there are none, report this as a bug."
        return f"lineage-gate ran out of memory, so nothing was checked. {remedy}"
    # pathlib raises this in place of the system's error for a circle of links.
    if type(error) is RuntimeError and isinstance(error.__context__, OSError):
        error = error.__context__
    if isinstance(error, OSError) and error.strerror:
        if _is_in_deleted_folder():
            return "the current folder has been deleted. Change to one that exists."
        place = f"{error.filename}: " if error.filename else ""
        return f"{place}{error.strerror}. The system refused a read or write, so the command did not finish."
    # The error's own text is left out, since it could quote a secret.
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"lineage-gate crashed ({type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}), so nothing was "
        "checked. Please report this as a bug, with what it prints under LINEAGE_GATE_DEBUG=1."
    )


def _is_in_deleted_folder() -> bool:
    try:
        Path.cwd()
    except FileNotFoundError:
        return True
    return False


def _hear_from_children() -> None:
    """Undoes an ignored SIGCHLD, which a caller hands down. It would hide the exit codes of git and the worker."""
    is_ignored = hasattr(signal, "SIGCHLD") and signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN
    if is_ignored and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)


def _say(text: str) -> None:
    from lineage_gate.cli.output import note

    note(text)


def run_supervised(command: Callable[[], int], *, may_give_up: bool = True) -> int:
    """Runs the command in a worker process under the kernel's limits, with a progress bar."""
    from lineage_gate.runtime.progress import shown_on
    from lineage_gate.runtime.worker import supervised

    def with_progress() -> int:
        # Under PYTHONUNBUFFERED, what typer prints would lose the rest of a short write.
        if isinstance(raw := getattr(sys.stdout, "buffer", None), io.FileIO):
            sys.stdout = io.TextIOWrapper(io.BufferedWriter(raw), "utf-8", line_buffering=True)
        with shown_on(sys.stderr):
            return command()

    # Else the collector would go over every object as this process exits, and write to the pages that the fork shared.
    gc.freeze()
    return exit_code_of(lambda: supervised(lambda: exit_code_of(with_progress), may_give_up=may_give_up))
