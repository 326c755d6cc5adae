"""SQL with Liquid as plain SQL that takes every branch. No template is run.

A test or value that only the query knows becomes a call of the unknown function `LIQUID`, so that an edit to it shows.
Put in `@{constants}` first, as they may hold tags. `${references}` are kept, and `{{ field._sql }}` becomes one.
Liquid that cannot be read raises `Malformed` at the given line.
"""

from __future__ import annotations

import re

from lineage_gate.readers.semantic.bi.lookml.liquid.syntax import has_liquid, parse_template
from lineage_gate.readers.semantic.bi.lookml.liquid.variants import CLOSE, OPEN, Choices, LiquidVariant, variants_of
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


def _no_choices(_parameter: str) -> tuple[str, ...]:
    return ()


def plain_expression(text: str, dialect: str, line: int, choices: Choices = _no_choices) -> str:
    """One expression: a CASE over the branches, if there are any."""
    if not has_liquid(text):
        return text
    variants = _usable(plain_variants(text, line, choices), dialect)
    if len(variants) == 1 and not variants[0].when:
        return variants[0].text
    return (
        "CASE " + " ".join(f"WHEN {_call(own.when)} THEN ({own.text.strip() or 'NULL'}\n)" for own in variants) + " END"
    )


def plain_query(text: str, dialect: str, line: int, choices: Choices = _no_choices) -> str:
    """One query: a union of the branches, if there are any, with every column that one of them has."""
    if not has_liquid(text):
        return text
    variants = _usable(plain_variants(text, line, choices), dialect)
    return _union(variants, "({}\n) AS branch") if variants[1:] or variants[0].when else variants[0].text


def plain_table(text: str, dialect: str, line: int, choices: Choices = _no_choices) -> str:
    """What may follow FROM as a table's name or, if it has branches, as a query over them all."""
    if not has_liquid(text):
        return text
    variants = _usable(plain_variants(f"SELECT * FROM {text}", line, choices), dialect)
    if variants[1:] or variants[0].when:
        return _union(variants, "({}\n) AS branch")
    return variants[0].text.removeprefix("SELECT * FROM").strip()


def plain_variants(text: str, line: int, choices: Choices = _no_choices) -> list[LiquidVariant]:
    """The texts without Liquid, for SQL that is neither an expression nor a query."""
    variants = variants_of(parse_template(text, line), line, choices)
    for variant in variants:
        variant.text = _TOKEN.sub(_without_values, variant.text) if OPEN in variant.text else variant.text
    return variants


def _usable(variants: list[LiquidVariant], dialect: str) -> list[LiquidVariant]:
    """Leaves out what is no SQL and shows nothing new, as when none of a parameter's values is taken."""
    kept = [
        own
        for own in variants
        if own.adds_text or (own.text.strip() and syntax_of(_REFERENCE.sub("field", own.text), dialect) is not None)
    ]
    return kept or variants[:1]


def _union(variants: list[LiquidVariant], source: str) -> str:
    selects = (
        f"SELECT * FROM {source.format(own.text.strip().rstrip(';'))} WHERE {_call(own.when)}" for own in variants
    )
    return "\nUNION ALL BY NAME ".join(selects)


def _call(description: str) -> str:
    return "LIQUID('" + re.sub(rf"['\\$\n{OPEN}{CLOSE}]", lambda sign: _SPELLED.get(sign[0], " "), description) + "')"


_SPELLED = {"'": "`", "\\": "/", "$": "#", OPEN: "[", CLOSE: "]"}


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
