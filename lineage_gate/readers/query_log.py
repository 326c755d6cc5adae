"""Query-history exports of Snowflake, BigQuery and Postgres, as CSV, JSON Lines or a JSON list."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime, timedelta
from itertools import chain, islice
from typing import Any, NamedTuple

from lineage_gate.model import InputError

_TEXT = ("query_text", "query", "statement", "sql", "message")
_USER = ("user_name", "user_email", "usename", "rolname", "username", "user", "userid", "role_name")
_TIME = ("start_time", "creation_time", "log_time", "query_start", "timestamp", "end_time", "time", "date")
_TELLING_COLUMNS = {
    "query_text": "snowflake",
    **dict.fromkeys(("user_email", "creation_time"), "bigquery"),
    **dict.fromkeys(("usename", "rolname", "userid", "calls", "message"), "postgres"),
}
_DELIMITERS = ",;\t|"
_TITLE_LINES = 10
# Postgres writes its csvlog with no header. Later versions only append columns.
_CSVLOG = {"log_time": 0, "user_name": 1, "error_severity": 11, "message": 13}
_LOGGED_STATEMENT = re.compile(r"(?:duration: [\d.]+ ms\s+)?(?:statement|execute [^:]*): (.*)", re.DOTALL)
_DBT_COMMENT = re.compile(r'"app"\s*:\s*"dbt"')
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NAME = re.compile(
    rf"(?:(?P<before>\d\d?)[ -])?(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?[ -](?:(?P<after>\d\d?),? )?(?P<year>\d{{4}})",
    re.IGNORECASE,
)
_REMEDY = f"Export CSV with a header, or JSON Lines, with the SQL under one of: {', '.join(_TEXT)}."

Row = Mapping[str, Any]


class LoggedQuery(NamedTuple):
    sql: str
    """Empty for a record that cannot be read."""
    user: str = ""
    day: date | None = None
    calls: int = 1
    left_out: bool = False
    """It failed, or dbt sent it, so it shows no use."""
    schema: str = ""
    dialect: str = ""
    """That of the warehouse whose export has these columns."""


def read_query_log(text: str, path: str) -> Iterator[LoggedQuery]:
    text = text.replace("\0", "")
    rows = _json_rows(text, path) if text.lstrip().startswith(("{", "[")) else _csv_rows(text, path)
    for row in rows:
        sql = _first(row, _TEXT)
        if sql and not _first(row, _TEXT[:-1]):
            # A server log also holds connections, checkpoints and errors.
            if not (statement := _LOGGED_STATEMENT.match(sql)):
                continue
            sql = statement[1]
        status = _first(row, ("execution_status",)).lower()
        failed = status.startswith(("fail", "incident")) or _first(row, ("error_result", "error_result_reason"))
        calls = re.sub(r"\D", "", _first(row, ("calls",)).removesuffix(".0"))[:18]
        left_out = bool(failed or _DBT_COMMENT.search(sql))
        day, schema = _day(_first(row, _TIME)), _first(row, ("schema_name",))
        dialect = next((dialect for key, dialect in _TELLING_COLUMNS.items() if key in row), "")
        yield LoggedQuery(sql, _first(row, _USER), day, int(calls or 1), left_out, schema, dialect)


def _first(row: Row, keys: tuple[str, ...]) -> str:
    values = (str(row[key]).strip() for key in keys if row.get(key) not in (None, {}))
    return next((value for value in values if value and value.lower() not in ("null", "\\n")), "")


def _key(name: str) -> str:
    return re.sub(r"[\s.-]+", "_", name.strip().lower())


def _json_rows(text: str, path: str) -> list[Row]:
    whole = _json(text)
    records = [_json(line) for line in text.split("\n") if line.strip()] if whole is None else whole
    rows = [
        {_key(key): value for key, value in record.items()} if isinstance(record, dict) else {}
        for record in (records if isinstance(records, list) else [records])
    ]
    if rows and not any(key in row for row in rows for key in _TEXT):
        raise InputError("is not a query log: no record holds a query", remedy=_REMEDY, path=path)
    return list(rows)


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _csv_rows(text: str, path: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    stream = io.StringIO(text)
    if _is_csvlog(text):
        delimiter, positions, skipped = ",", _CSVLOG, 0
    else:
        delimiter, positions, skipped = _header(stream, path)
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True)
    line = skipped + 1
    for cells in reader:
        if any(cell.strip() for cell in cells):
            yield {key: cells[index] for key, index in positions.items() if index < len(cells)}
        line, last = skipped + reader.line_num + 1, line
        if stream.tell() == len(text) and _ends_in_open_quote(text, last, delimiter):
            remedy = "Export the log again: the file is cut off or its quoting is broken."
            raise InputError("a quoted value never ends", remedy=remedy, path=path, line=last)


def _ends_in_open_quote(text: str, line: int, delimiter: str) -> bool:
    """Whether the last record would swallow one more line, as it has then swallowed all that followed it."""
    lines = chain(islice(io.StringIO(text), line - 1, None), ["end\n"])
    return len(list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))) == 1


def _is_csvlog(text: str) -> bool:
    return bool(_YEAR_FIRST.match(text)) and len(next(csv.reader(io.StringIO(text)))) >= 22


def _header(stream: io.StringIO, path: str) -> tuple[str, dict[str, int], int]:
    """The delimiter, the position of each column, and the header's line. Titles may stand above it."""
    for number, line in enumerate(islice(stream, _TITLE_LINES), 1):
        for delimiter in _DELIMITERS:
            keys = [_key(cell) for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
            if any(key in keys for key in _TEXT):
                return delimiter, {key: index for index, key in enumerate(keys)}, number
    raise InputError("is not a query log: no column holds a query", remedy=_REMEDY, path=path, line=1)


def _day(text: str) -> date | None:
    """None for no date, and for one such as 01/02/2026 that can be read in two ways."""
    try:
        if match := _YEAR_FIRST.match(text):
            return date(*map(int, match.groups()))
        if match := _YEAR_LAST.match(text):
            first, second, year = int(match[1]), int(match[3]), int(match[4])
            if match[2] == "." or first > 12 or first == second:
                return date(year, second, first)
            return date(year, first, second) if second > 12 else None
        if match := _MONTH_NAME.search(text):
            month = _MONTHS.index(match["month"].lower()) + 1
            return date(int(match["year"]), month, int(match["before"] or match["after"] or 0))
        seconds = float(text)
        if 40_000 < seconds < 80_000:  # A spreadsheet's count of days.
            return date(1899, 12, 30) + timedelta(seconds)
        while 1e11 < seconds < 1e20:  # Milliseconds, microseconds or nanoseconds.
            seconds /= 1000
        return datetime.fromtimestamp(seconds, UTC).date() if seconds > 1e8 else None
    except (ValueError, OverflowError, OSError):
        return None
