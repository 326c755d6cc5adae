"""Runs the repository's SQL on DuckDB, in a process of its own.

No query can be trusted to end, to stay small or not to crash, and DuckDB's threads do not survive a fork. So the
command never imports DuckDB: it talks to `sandbox.py`, which the kernel ends when a query passes its limits.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, Self

from lineage_gate.model import InputError
from lineage_gate.runtime.stack import stop_if_cancelled

QUERY_SECONDS = 1.0
"""The limit for one statement. It is processor time, so that a busy machine finds the same examples."""

_DUCKDB = "duckdb>=1.4,<2.1"
# What Python needs in order to start. A job's tokens stay outside.
_KEPT_VARIABLES = ("SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME", "PYTHONDONTWRITEBYTECODE")


class QueryFailed(Exception):
    """DuckDB rejected a statement, or failed on these rows. The message is not for a report."""


class QueryRefused(QueryFailed):
    """The SQL is not one SELECT, or its result depends on the machine, the clock or chance. No rows will mend that."""


class EngineStopped(QueryRefused):
    """A statement passed the limit on time or memory, or crashed DuckDB. The engine goes on, without its tables."""


class QueryResult(NamedTuple):
    columns: tuple[str, ...]
    types: tuple[str, ...]
    rows: list[tuple[Any, ...]]
    """As DuckDB gives them to Python, except that a value with a time zone is text, in UTC."""


def require_duckdb() -> None:
    if find_spec("duckdb") is None:
        remedy = f"Run `pip install '.[examples]'` in a clone of lineage-gate, or `pip install '{_DUCKDB}'` beside it."
        raise InputError("example rows need DuckDB, which the extra `examples` installs", remedy=remedy)


class Engine:
    """A database in memory. It starts at the first statement, which takes 0.2 seconds, so share one among findings."""

    def __init__(self, query_seconds: float = QUERY_SECONDS) -> None:
        self._query_seconds = query_seconds
        self._process: subprocess.Popen[bytes] | None = None
        self.seconds = 0.0
        """The processor time of all statements so far, which `time.process_time` does not count."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def select(self, sql: str) -> QueryResult:
        """Runs SQL that holds text of the repository."""
        return QueryResult(*self._ask("select", sql))

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> QueryResult:
        """Runs statements that we wrote, and gives the last one's result. Any name in them must be `quoted`."""
        return QueryResult(*self._ask("execute", sql, list(parameters)))

    def load(self, table: str, types: Mapping[str, str], rows: Sequence[Sequence[object]]) -> None:
        """Makes or replaces a table. `types` has the DuckDB type of each column, which may be the repository's text."""
        self._ask("load", quoted(table), {quoted(name): kind for name, kind in types.items()}, rows)

    def reset(self) -> None:
        """Forgets every table."""
        if self._process:
            self._ask("reset")

    def close(self) -> None:
        if process := self._process:
            self._process = None
            # Leaving the block closes the pipes, of which one may be broken, and waits.
            with suppress(OSError), process:
                process.kill()

    def _ask(self, *request: object) -> Any:
        stop_if_cancelled()
        try:
            process = self._process = self._process or self._start()
            assert process.stdin and process.stdout
            process.stdin.write(pickle.dumps(request))
            process.stdin.flush()
            outcome, answer, seconds = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            outcome, answer, seconds = "stopped", "the statement passed a limit", self._query_seconds
        self.seconds += seconds
        if outcome == "done":
            return answer
        if outcome == "stopped":
            self.close()
        raise {"failed": QueryFailed, "refused": QueryRefused, "stopped": EngineStopped}[outcome](answer)

    def _start(self) -> subprocess.Popen[bytes]:
        # The working directory is the repository, from which nothing may be imported.
        folders = [folder for folder in sys.path if Path(folder).is_absolute()]
        environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        return subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("sandbox.py")), str(self._query_seconds)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment | {"PYTHONPATH": os.pathsep.join(folders), "TZ": "UTC"},
        )


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
