"""How unknown values appear in SQL: as calls of functions that nothing defines, which equal only themselves."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from lineage_gate.model import Sql
from lineage_gate.readers.templates import UNKNOWN_PREFIX, Cause, Output, Unknown, to_text
from lineage_gate.sql import tidy

_TOKEN = re.compile(r"""'(?:[^']|'')*'|"[^"]*"|`[^`]*`|\w+|\S""")
_BETWEEN_OPERANDS = frozenset(
    [
        "and",
        "or",
        "not",
        "is",
        "in",
        "like",
        "ilike",
        "between",
        "case",
        "when",
        "then",
        "else",
        "end",
        "as",
        "distinct",
        "interval",
        "over",
        "partition",
        "order",
        "by",
        "asc",
        "desc",
        "nulls",
        "first",
        "last",
        "rows",
        "range",
        "unbounded",
        "preceding",
        "following",
        "current",
        "row",
        "filter",
        "where",
        "within",
        "group",
        "at",
        "time",
        "zone",
        "from",
        "date",
        "timestamp",
        "year",
        "month",
        "week",
        "day",
        "hour",
        "minute",
        "second",
    ]
)
_NOT_COLUMNS = re.compile(
    r"(?:(?:micro|milli)?second|minute|hour|day|dayofweek|week|isoweek|month|quarter|year)s?"
    r"|string|varchar|int|integer|bigint|float|boolean|numeric|utc|[a-z]+(?:/[A-Z]\w+)+",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(rf"{UNKNOWN_PREFIX}\w+")
_NAME_POSITION = re.compile(r"""(?:[\w.'"`$@-]|::\s*|\b(?:as|from|join|table)\s+)\Z""", re.IGNORECASE)


def unknown_call(name: str, args: tuple[Any, ...], kwargs: Mapping[str, Any], cause: Cause) -> Unknown:
    """The arguments stay SQL where they look like it, so that the columns in them keep their lineage."""
    arguments = [sql for value in args for sql in _as_sql(value)]
    arguments += [sql for key in sorted(kwargs) for sql in (_literal(f"{key}="), *_as_sql(kwargs[key]))]
    function = repr(Unknown(name.replace(".", "__"), cause))
    return Unknown(function, cause, sql=f"{function}({', '.join(arguments)})")


def _as_sql(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = [part for key, item in value.items() for part in (_literal(f"{key}="), item)]
    if isinstance(value, (list, tuple)):
        yield f"{UNKNOWN_PREFIX}list({', '.join(sql for item in value for sql in _as_sql(item))})"
    elif isinstance(value, Unknown):
        yield str(value)
    elif value is None or isinstance(value, (bool, int, float)):
        yield "null" if value is None else str(value).lower()
    else:
        yield value.strip() if isinstance(value, str) and _is_expression(value.strip()) else _literal(to_text(value))


def _literal(text: str) -> str:
    return "'" + text.replace("\\", "/").replace("'", "`").replace("\n", " ") + "'"


def _is_expression(text: str) -> bool:
    if not text or _NOT_COLUMNS.fullmatch(text) or "--" in text or "/*" in text:
        return False
    depth, after_operand = 0, False
    for token in _TOKEN.findall(text):
        is_operand = len(token) > 1 or token.isalnum() or token == "_"
        if token.lower() in _BETWEEN_OPERANDS and token.lower() != text.lower():
            after_operand = False
            continue
        depth += (token in "([") - (token in ")]")
        if depth < 0 or (is_operand and after_operand) or token in "'\"`;{}#?\\@$" or (token == "," and not depth):
            return False
        after_operand = is_operand or token in ")]"
    ends_well = after_operand or token.lower() in _BETWEEN_OPERANDS
    return depth == 0 and ends_well and text[0] not in "*/%^&|<>=.:,"


def to_sql(output: Output, dialect: str) -> Sql:
    output = with_calls(output)
    return tidy(output.text, dialect, output.line_at)


def with_calls(output: Output) -> Output:
    """Adds `()` to each placeholder that stands for a whole value, which would otherwise read as a column."""
    if UNKNOWN_PREFIX not in output.text:
        return output
    text, start, pieces = output.text, 0, []

    def called(found: re.Match[str]) -> str:
        first, last = start + found.start(), start + found.end()
        is_name = _NAME_POSITION.search(text, max(first - 80, 0), first) or re.match(
            r"""[\w.('"`-]""", text[last : last + 1]
        )
        return found[0] if is_name else f"{found[0]}()"

    for piece, line, is_own in output.pieces:
        pieces.append((piece if is_own else _PLACEHOLDER.sub(called, piece), line, is_own))
        start += len(piece)
    return Output(pieces)
