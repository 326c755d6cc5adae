"""The values that a column may get: plain ones, those that its literals suggest, and awkward ones."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache, reduce

from lineage_gate.model.consequences.example import Cell
from lineage_gate.sql.runnable import Domain

_FIRST_DAY = datetime.fromisoformat("2024-01-01")
_MOMENTS = (
    *("2024-01-01 12:30:00", "2024-01-02 06:00:00", "2024-01-07 00:00:00", "2024-02-15 00:00:00"),
    "2024-01-20 00:00:00",
    *("2023-12-31 23:59:59", "2024-03-31 18:30:45", "2024-07-20 00:00:00", "2025-01-01 00:00:00"),
)
_AWKWARD: dict[str, tuple[Cell, ...]] = {
    "integer": (0, -1, 5, 7, 10, 100),
    "fractional number": (0.0, -10.0, 2.5, 0.25, 1.75, 12.34, 100.0, 1000.0, 0.125),
    "text": ("A", "", " a ", "Ab Cd", "a-b", "ab", "1", "abcdefghijklmnop"),
    "timestamp": _MOMENTS,
    "date": tuple(dict.fromkeys(moment[:10] for moment in _MOMENTS)),
    "time": ("00:00:00", "12:30:00", "23:59:59"),
}
_ZONES = ("UTC", "Asia/Tokyo", "America/Lima")
_ZONE_NAME = re.compile(r"time_?zone$|(^|_)tz$")
_MONEY_NAME = re.compile(r"(^|_)(amount|price|cost|revenue)$")
_SCALE = re.compile(r"decimal\(\d+, ?(\d+)\)", re.IGNORECASE)
_LENGTH = re.compile(r"\w+\((\d+)\)")
_JSON_PATH = re.compile(r"\$(\.\w+)+")
_LONGEST_TEXT = 80
_MOST_LITERALS = 40


def plain(domain: Domain, index: int) -> Cell:
    """The simplest values in order, such as 1, 2, 3. None for a type of which we can make no value."""
    if domain.family == "text" and _ZONE_NAME.search(domain.group.column):
        return _ZONES[index % len(_ZONES)]
    if domain.family == "integer" and _MONEY_NAME.search(domain.group.column):
        # Beside ids and counts of 1 and 2, a reader can tell where a 10 went.
        return 10 * (index + 1)
    if domain.type.upper() == "UUID":
        return f"00000000-0000-0000-0000-{index + 1:012}"
    return _fitted(domain, _plain_values(index).get(domain.spells or domain.family))


@cache
def _plain_values(index: int) -> dict[str, Cell]:
    day = _FIRST_DAY + timedelta(days=index)
    return {
        "text": chr(ord("a") + index % 26) * (index // 26 + 1),
        "integer": index + 1,
        "fractional number": 10.0 * (index + 1),
        "boolean": index % 2 == 0,
        "timestamp": str(day),
        "date": str(day.date()),
        "time": f"{(index + 8) % 24:02}:00:00",
        "interval": f"{index + 2} days",
        "JSON": json.dumps({"a": index + 1}),
    }


def named(domain: Domain) -> list[Cell]:
    """The literals that it is compared with, as values of its type."""
    return _distinct(domain, (_converted(domain, text) for text in domain.compared[:_MOST_LITERALS]))


def suggested(domain: Domain) -> list[Cell]:
    """Neighbours of its literals, and values that match its patterns."""
    texts = (*domain.compared[:_MOST_LITERALS], *domain.nearby[:_MOST_LITERALS])
    return _distinct(domain, (value for text in texts for value in _around(domain, text)))


def awkward(domain: Domain) -> list[Cell]:
    return _distinct(domain, iter(_AWKWARD.get(domain.spells or domain.family, ())))


def _distinct(domain: Domain, values: Iterator[Cell]) -> list[Cell]:
    return [own for own in dict.fromkeys(_fitted(domain, value) for value in values) if own is not None]


def _fitted(domain: Domain, value: Cell) -> Cell:
    """The value as the column stores it, so that an example shows what was loaded."""
    if isinstance(value, float) and (scale := _SCALE.fullmatch(domain.type)):
        return round(value, int(scale[1]))
    if value is None or domain.family != "text":
        return value
    text, length = str(value).lower() if isinstance(value, bool) else str(value), _LENGTH.fullmatch(domain.type)
    return text if len(text) <= (int(length[1]) if length else _LONGEST_TEXT) and text.isprintable() else None


def _number(text: str) -> float | None:
    with suppress(ValueError):
        return number if math.isfinite(number := float(text)) and abs(number) < 2**31 - 1 else None
    return None


def _moment(domain: Domain, text: str, shift: timedelta = timedelta()) -> Cell:
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text).replace(tzinfo=None) + shift
        return str(moment.date() if "date" in {domain.family, domain.spells} else moment)
    return None


def _converted(domain: Domain, text: str) -> Cell:
    family, number = domain.spells or domain.family, _number(text)
    if family in {"date", "timestamp"}:
        return _moment(domain, text)
    if family in {"integer", "fractional number"} and number is not None:
        return math.floor(number) if family == "integer" else number
    return text if family == "text" else None


def _around(domain: Domain, text: str) -> Iterator[Cell]:
    family, value = domain.spells or domain.family, _converted(domain, text)
    if isinstance(value, int | float):
        yield from (value, value + 1, value - 1)
    elif family in {"date", "timestamp"}:
        yield from (_moment(domain, text, timedelta(hours=hours)) for hours in (0, 24, -24, 12))
        if (count := _number(text.partition(" ")[0])) is not None:
            shifts = (timedelta(days=min(abs(count), 10_000) + step) for step in (0, 1, -1))
            yield from (_moment(domain, str(_FIRST_DAY), shift) for shift in shifts)
    elif family == "JSON" and _JSON_PATH.fullmatch(text):
        for leaf in ("1", *domain.compared[:_MOST_LITERALS]):
            yield reduce(lambda inner, key: f'{{"{key}": {inner}}}', reversed(text.split(".")[1:]), json.dumps(leaf))
    elif family == "text" and text.isdecimal():
        yield from (("abcdefghij" * 8)[: min(int(text[:3]), 79) + 1], text)
    elif family == "text":
        core = text.replace("%", "")
        yield from (core, text.replace("%", "a"), f"a{core}b", core.upper(), core.lower(), f"a{core}b{core}c")
