"""The time from which a dbt model may be removed."""

from __future__ import annotations

import re
from datetime import UTC, datetime, time

_ONE_DIGIT = re.compile(r"(?<![\d.])(?=\d(?!\d))")
_BEFORE_ZONE = re.compile(r"\s+(?=[-+Z])")


def deadline(written: str) -> datetime | None:
    """A `deprecation_date` as a time. None if it is empty or cannot be read.

    Where it names no zone, dbt takes the machine's. UTC gives every machine the same result.

    >>> str(deadline("2030-1-31")), str(deadline("2030-01-31 12:00:00.5 -08:00")), deadline("soon")
    ('2030-01-31 00:00:00+00:00', '2030-01-31 12:00:00.500000-08:00', None)
    """
    text = _BEFORE_ZONE.sub("", written.strip().upper().replace("UTC", "Z"))
    try:
        moment = datetime.fromisoformat(_ONE_DIGIT.sub("0", text))
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def in_words(moment: datetime) -> str:
    """The day, with the time and zone unless it is midnight."""
    return str(moment.date()) if moment.time() == time() else moment.isoformat(" ", "minutes")
