"""Looker's filter expressions, such as `-NULL` or `paid,shipped`, in one spelling. Their meaning is not worked out."""

from __future__ import annotations

import re

_ESCAPES = re.compile(r"""["^\\{]|[\[(].*,""")


def spelled_filter(value: str) -> str:
    """The filter with its alternatives in order, unless a comma may be part of a value or a range."""
    if _ESCAPES.search(value):
        return value.strip()
    items = (own.strip() for own in value.split(","))
    return ", ".join(sorted({own.lower() if own.lower() in ("yes", "no") else own for own in items}))


def filter_test(sql: str, value: str) -> str:
    return f"MATCHES_FILTER({sql}, {plain_literal(spelled_filter(value))})"


def plain_literal(text: str) -> str:
    """A string for any dialect. They differ in how they escape quotes and backslashes, so look-alikes stand in."""
    return "'" + " ".join(text.split("\n")).translate({ord("'"): "\u2019", ord("\\"): "\u2216"}) + "'"
