"""SQL with Liquid as plain SQL that takes every branch. No template is run.

A test or value that only the query knows becomes a call of the unknown function `LIQUID`, so that an edit to it shows.
Put in `@{constants}` first, as they may hold tags. `${references}` are kept, and `{{ field._sql }}` becomes one.
Liquid that cannot be read raises `Malformed` at the given line.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache, partial

from lineage_gate.readers.semantic.bi.liquid.syntax import has_liquid, parse_template
from lineage_gate.readers.semantic.bi.liquid.variants import CLOSE, OPEN, Choices, LiquidVariant, variants_of
from lineage_gate.sql.semantic.references import UNKNOWN, Reference, syntax_of

__all__ = ["Choices", "has_liquid", "plain_expression", "plain_query", "plain_table", "plain_variants"]

_VALUE = f"{OPEN}[^{OPEN}{CLOSE}]*{CLOSE}"
_TOKEN = re.compile(
    rf"""(?P<comment>--[^\n]*|/\*.*?\*/)
    |(?P<typed>\b(?:interval|date|timestamp)\s+)?(?P<string>'(?:{_VALUE}|\\.|[^'\\{OPEN}])*')
    |(?P<quoted>"(?:{_VALUE}|[^"{OPEN}])*"|`(?:{_VALUE}|[^`{OPEN}])*`)
    |(?P<table>\b(?:from|join)\s+)?(?P<name>(?:{_VALUE}|\$\{{[\w.]*\}}|[\w.])+)""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_REFERENCE = re.compile(r"\$\{[^{}]*\}")
_SPELLED = {"'": "`", "\\": "/", "$": "#", OPEN: "[", CLOSE: "]"}


def _no_choices(_parameter: str) -> tuple[str, ...]:
    return ()


def plain_expression(text: str, dialect: str, line: int, choices: Choices = _no_choices) -> str:
    """One expression: a CASE over the branches, if there are any."""
    if not has_liquid(text):
        return text
    variants = _variants(text, line, choices, partial(_is_sql, dialect))
    if len(variants) == 1 and not variants[0].when:
        return variants[0].text
    return (
        "CASE " + " ".join(f"WHEN {_call(own.when)} THEN ({own.text.strip() or 'NULL'}\n)" for own in variants) + " END"
    )


def plain_query(text: str, dialect: str, line: int, choices: Choices = _no_choices) -> str:
    """One query: a union of the branches, if there are any, with every column that one of them has."""
    if not has_liquid(text):
        return text
    variants = _variants(text, line, choices, partial(_is_sql, dialect))
    return _union(variants) if variants[1:] or variants[0].when else variants[0].text


def plain_table(text: str, dialect: str, line: int, choices: Choices = _no_choices) -> str:
    """What may follow FROM as a table's name or, if it has branches, as a query over them all."""
    if not has_liquid(text):
        return text
    variants = _variants(f"SELECT * FROM {text}", line, choices, partial(_is_sql, dialect))
    if variants[1:] or variants[0].when:
        return _union(variants)
    return variants[0].text.removeprefix("SELECT * FROM").strip()


def plain_variants(text: str, line: int, choices: Choices = _no_choices) -> list[LiquidVariant]:
    """The texts without Liquid, for SQL that is neither an expression nor a query."""
    return _variants(text, line, choices, lambda _: True)


def _variants(text: str, line: int, choices: Choices, is_sql: Callable[[str], bool]) -> list[LiquidVariant]:
    variants = variants_of(parse_template(text, line), line, choices, is_sql)
    for variant in variants:
        variant.text = _plain(variant.text)
    return variants


def _plain(text: str) -> str:
    return _TOKEN.sub(_without_values, text) if OPEN in text else text


@lru_cache(maxsize=1024)
def _is_sql(dialect: str, text: str) -> bool:
    return syntax_of(_REFERENCE.sub("field", _plain(text)).rstrip().rstrip(";"), dialect) is not None


def _union(variants: list[LiquidVariant]) -> str:
    queries = ((own.text.strip().rstrip(";"), _call(own.when)) for own in variants)
    selects = (f"SELECT * FROM ({query}\n) AS branch WHERE {test}" for query, test in queries)
    return "\nUNION ALL BY NAME ".join(selects)


def _call(description: str) -> str:
    return "LIQUID('" + re.sub(rf"['\\$\n{OPEN}{CLOSE}]", lambda sign: _SPELLED.get(sign[0], " "), description) + "')"


def _without_values(token: re.Match[str]) -> str:
    """The token with SQL in place of the values that only the query knows."""
    text = token[0]
    if OPEN not in text or token["comment"]:
        return text.replace(OPEN, "").replace(CLOSE, "")
    as_names = re.sub(_VALUE, lambda value: "_" + "_".join(re.findall(r"[^\W_]+", value[0])) + "_", text)
    if token["string"]:
        # As a literal it would be proven unequal to any other, and what it guards would count as dead.
        return as_names if token["typed"] else _call(token["string"][1:-1])
    name = token["name"]
    if token["quoted"] or token["table"]:
        return as_names
    if name.startswith(f"{OPEN}_view._name{CLOSE}.") and name.count(OPEN) == 1:
        return "${TABLE}" + name.partition(CLOSE)[2]
    if name.startswith("${TABLE}."):
        return str(Reference(UNKNOWN, as_names.removeprefix("${TABLE}.")))
    return _call(name[1:-1]) if re.fullmatch(_VALUE, name) else as_names
