"""The program behind `engine.py`: a DuckDB that can reach nothing, and that answers pickled requests until they end.

It imports nothing of lineage-gate, so that it starts quickly.
"""

from __future__ import annotations

import json
import os
import pickle
import re
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import duckdb

MAX_ROWS = 10_000
MAX_ANSWER_BYTES = 2**23
# DuckDB's own limit covers only its buffers, and not such things as one long string.
MAX_MEMORY = 2**30

SETTINGS: dict[str, Any] = {
    "threads": 1,
    "memory_limit": "256MB",
    "temp_directory": "",
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "allow_persistent_secrets": False,
    "python_enable_replacements": False,
}
# These need a running database. The first one turns off both files and the network.
LAST_SETTINGS = (
    "set enable_external_access = false; set TimeZone = 'UTC'; set Calendar = 'gregorian';"
    "set enable_progress_bar = false; set lock_configuration = true"
)

_TABLE_FUNCTIONS = {"unnest", "range", "generate_series", "json_each", "json_tree", "repeat", "repeat_row"}
_UNREPEATABLE_FUNCTION = re.compile(
    r"(current|get_current|pg|duckdb|pragma|txid|json_serialize)_\w+|getenv|getvariable|version|get_block_size|stats"
    r"|vector_type|path_join|write_log|sleep_ms|now|today|ago|transaction_timestamp|random|setseed|(gen_random_)?uuid(v\d)?"
)
_CLOCK_WORDS = {"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"}
_SYSTEM_SCHEMAS = {"system", "information_schema", "pg_catalog"}
_SYSTEM_PREFIXES = ("duckdb_", "pg_", "pragma_", "sqlite_")

_Answer = tuple[tuple[str, ...], tuple[str, ...], list[tuple[Any, ...]]]


class _NotAllowed(Exception):
    pass


class _Database:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._connection = duckdb.connect(":memory:", config=SETTINGS)
        self._connection.execute(LAST_SETTINGS)
        self._vetted: dict[str, duckdb.Statement] = {}

    def execute(self, sql: str, parameters: list[object]) -> _Answer:
        self._connection.execute(sql, parameters)
        return self._fetch(sql)

    def select(self, sql: str) -> _Answer:
        if sql not in self._vetted:
            self._vetted[sql] = self._vet(sql)
        self._connection.execute(self._vetted[sql])
        return self._fetch(sql)

    def load(self, table: str, types: dict[str, str], rows: Sequence[Sequence[object]]) -> None:
        parsed = [str(self._connection.sqltype(kind)) for kind in types.values()]
        columns = ", ".join(f"{name} {kind}" for name, kind in zip(types, parsed, strict=True))
        self._connection.execute(self._only(f"create or replace table {table} ({columns})"))
        if rows:
            row = "(" + ", ".join(f"cast(? as {kind})" for kind in parsed) + ")"
            insert = self._only(f"insert into {table} values {', '.join([row] * len(rows))}")
            self._connection.execute(insert, [value for values in rows for value in values])

    def _fetch(self, sql: str) -> _Answer:
        described = self._connection.description or []
        names, types = tuple(column[0] for column in described), tuple(str(column[1]) for column in described)
        if any("TIME ZONE" in kind for kind in types):
            # Python would need pytz for these.
            values = (f"#{n}::varchar" if "TIME ZONE" in kind else f"#{n}" for n, kind in enumerate(types, 1))
            self._connection.execute(f"select {', '.join(values)} from query(?)", [sql])
        rows = self._connection.fetchmany(MAX_ROWS + 1)
        if len(rows) > MAX_ROWS:
            raise _NotAllowed(f"the result has over {MAX_ROWS} rows")
        return names, types, rows

    def _only(self, sql: str) -> duckdb.Statement:
        statements = self._connection.extract_statements(sql)
        if len(statements) != 1:
            raise _NotAllowed("the SQL is not one statement")
        return statements[0]

    def _vet(self, sql: str) -> duckdb.Statement:
        """Judges the tree of DuckDB's own parser, so that no spelling can mean one thing here and another there."""
        tree = json.loads(self._connection.execute("select json_serialize_sql(?::varchar)", [sql]).fetchall()[0][0])
        if tree["error"]:
            raise _NotAllowed(tree["error_message"])
        for part in _parts(tree):
            if cause := self._objection(part):
                raise _NotAllowed(f"the result depends on {cause}")
        return self._only(sql)

    def _objection(self, part: dict[str, Any]) -> str | None:
        kind, function = part.get("type"), str(part.get("function_name", "")).lower()
        if kind == "SHOW_REF":
            return "the catalog"
        if part.get("sample"):
            return "a sample"
        if kind == "TABLE_FUNCTION":
            function = part["function"].get("function_name", "").lower()
            return None if function in _TABLE_FUNCTIONS else f"{function}()"
        if kind == "BASE_TABLE":
            return part["table_name"] if self._is_system_table(part) else None
        if kind == "COLUMN_REF":
            return "the clock" if part["column_names"][-1].lower() in _CLOCK_WORDS else None
        if function == "age" and len(part.get("arguments") or part.get("children") or ()) < 2:
            return "the clock"
        return f"{function}()" if _UNREPEATABLE_FUNCTION.fullmatch(function) else None

    def _is_system_table(self, table: dict[str, Any]) -> bool:
        name = table["table_name"].lower()
        if _SYSTEM_SCHEMAS & {table.get(key, "").lower() for key in ("catalog_name", "schema_name")}:
            return True
        views = "select 1 from duckdb_views() where internal and view_name = ?"
        return name.startswith(_SYSTEM_PREFIXES) and bool(self._connection.execute(views, [name]).fetchall())


def _parts(tree: object) -> Iterator[dict[str, Any]]:
    waiting = [tree]
    while waiting:
        if isinstance(part := waiting.pop(), dict):
            yield part
            waiting += part.values()
        elif isinstance(part, list):
            waiting += part


@contextmanager
def _limited(seconds: float) -> Iterator[None]:
    """Ends the process when time is up. Windows has no timer for processor time, so there the clock counts."""
    if sys.platform == "win32":
        timer = threading.Timer(5 * seconds, os._exit, [1])
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
    else:
        signal.setitimer(signal.ITIMER_PROF, seconds)
        # For a statement that waits, and so uses no processor time.
        signal.setitimer(signal.ITIMER_REAL, 60 * seconds)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
            signal.setitimer(signal.ITIMER_REAL, 0)


def _limit_process() -> None:
    if sys.platform != "win32":
        import resource

        for number in (signal.SIGPROF, signal.SIGALRM):
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        for kind, most in ((resource.RLIMIT_DATA, MAX_MEMORY), (resource.RLIMIT_CORE, 0)):
            with suppress(OSError, ValueError):
                resource.setrlimit(kind, (most, most))


def _answer(database: _Database, method: str, *arguments: object) -> tuple[str, object]:
    try:
        return "done", getattr(database, method)(*arguments)
    except _NotAllowed as refusal:
        return "refused", str(refusal)
    except (MemoryError, duckdb.OutOfMemoryException, duckdb.FatalException, duckdb.InternalException) as error:
        return "stopped", str(error)
    except Exception as error:
        return "failed", str(error)


def _serve(seconds: float) -> None:
    # The module's own connection starts a thread for each core, and their stacks would count as our memory.
    duckdb.default_connection().close()
    _limit_process()
    database, answers = _Database(), os.fdopen(os.dup(1), "wb")
    # Whatever DuckDB prints must stay out of the answers.
    os.dup2(2, 1)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        request, start = pickle.load(sys.stdin.buffer), time.process_time()
        with _limited(seconds):
            answer = pickle.dumps((*_answer(database, *request), time.process_time() - start))
        if len(answer) > MAX_ANSWER_BYTES:
            answer = pickle.dumps(("refused", "the result is too large", time.process_time() - start))
        answers.write(answer)
        answers.flush()


if __name__ == "__main__":
    _serve(float(sys.argv[1]))
