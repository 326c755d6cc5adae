"""The time from which a dbt model may be removed."""

from __future__ import annotations

from datetime import datetime, time, timedelta, timezone
from functools import lru_cache


@lru_cache(1024)
def deadline(written: str) -> datetime | None:
    """A `deprecation_date` as a time. None if it is empty, cannot be read, or lacks its year, month or day.

    dbt reads it with the same parser. It takes a missing zone from the machine, where UTC gives all the same result.

    >>> str(deadline("Jan 5 2030")), str(deadline("2030-01-31 12:00:00.5 -08:00"))
    ('2030-01-05 00:00:00+00:00', '2030-01-31 12:00:00.500000-08:00')
    >>> deadline("soon"), deadline("March 2030"), deadline("2030-01-31 12:00+99:00")
    (None, None, None)
    """
    if not written:
        return None
    from dateutil.parser import parse

    try:
        one, other = (
            parse(written, default=default, tzinfos=lambda _, seconds: timezone(timedelta(seconds=seconds or 0)))
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except (ValueError, ArithmeticError):
        return None
    return one if one == other else None


def in_words(moment: datetime) -> str:
    """The day, with the time and zone unless it is midnight."""
    return str(moment.date()) if moment.time() == time() else moment.isoformat(" ", "minutes")
