"""Superset's Jinja. A viewer's filters decide its branches, so it is rendered until each has been taken."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from lineage_gate.model import UNKNOWN_PREFIX, InputError
from lineage_gate.readers.semantic.bi.superset.exports import JINJA_GLOBALS
from lineage_gate.readers.semantic.sql_text import literal
from lineage_gate.readers.templates import Run, Unknown, UnknownCause, failure_of, has_jinja, shown, to_text
from lineage_gate.readers.templates.tags import tags

MAX_RENDERINGS = 64

# What superset/jinja_context.py offers whose value depends on the viewer, and a deployment's `env_var`.
_PER_VIEWER = {
    *("filter_values", "get_filters", "get_time_filter", "url_param", "env_var"),
    *("current_user_id", "current_username", "current_user_email", "current_user_roles", "current_user_rls_rules"),
}
_CAUSE = UnknownCause("", "", "")
_RAW = re.compile(r"\{%([-+]?)\s*(?:end)?raw\s*([-+]?)%\}")
_FALLBACK = re.compile(r"\b(?:or|and)\b|\|\s*d(?:efault)?\s*\(")
_TOKEN = re.compile(r"'[^']*'|[\w.]+|[^\s\w']")
_CALLED = re.compile(r"(?<![\w.])(\w+)\s*\(")
# They only format a value, and the sandbox lacks them.
_FORMATTING = re.compile(r"""\|\s*(?:where_in|to_datetime)\b(?:\s*\((?:[^()'"]|'[^']*'|"[^"]*")*\))?""")
_PLACEHOLDER = re.compile(rf"{UNKNOWN_PREFIX}(\w+?)(?:___[0-9a-f]{{8}}|\b)")
_WORDS = re.compile(r"""--.*|/\*(?s:.*?)(?:\*/|\Z)|'(?:[^']|'')*'|"[^"]*"|`[^`]*`|[\w.]+""")


@dataclass(slots=True)
class Renderings:
    texts: list[str]
    """Between them, they take each branch that a viewer can reach."""
    conditions: list[str] = field(default_factory=list)
    """What chooses among them."""
    untaken: set[str] = field(default_factory=set)
    bare: str = ""
    """What is left without the branches of the first text. No viewer may ever get that, so it need not be valid."""


def render(text: str, known: Mapping[str, Any], columns: Collection[str], quote: Callable[[str], str]) -> Renderings:
    """The SQL that a template may give. `known` has its functions and parameters. Raises `InputError` if it fails.

    A function that is not known, such as a deployment's own, is taken to read the `columns` that it is given by name.
    """
    if not has_jinja(text):
        return Renderings([text])
    written = text
    # A deployment renders the file first, and leaves its raw blocks to Superset. Here one pass does both.
    text = _RAW.sub(lambda tag: f"{{#{tag[1]} {tag[2]}#}}", text)
    text = re.sub(r"""\{\{\s*['"](\{[{%]|[}%]\})['"]\s*\}\}""", r"\1", text)
    statements = [tag for tag in tags(text) if tag.kind in "{%"]
    for tag in reversed([tag for tag in statements if _FORMATTING.search(tag.body)]):
        text = text[: tag.start] + _FORMATTING.sub("", text[tag.start : tag.end]) + text[tag.end :]
    called = {name for tag in statements for name in _CALLED.findall(tag.body)}

    def call(name: str, *args: Any, **kwargs: Any) -> str:
        values = [*args, *(value for _, value in sorted(kwargs.items()))]
        texts = (quote(own) if type(own) is str and own in columns else literal(to_text(own)) for own in values)
        return f"{name}({', '.join(texts)})"

    def value_of(name: str) -> Any:
        if name in known or name in JINJA_GLOBALS:
            return known.get(name)
        if name == "cache_key_wrapper":
            return lambda value: value
        return partial(call, name) if name in called - _PER_VIEWER else Unknown(name, _CAUSE, shown=name)

    # A fallback is no branch, so no rendering shows it.
    fallbacks = [
        tag.body for tag in statements if _FALLBACK.search(tag.body) and not tag.body.startswith(("if", "elif"))
    ]
    conditions = [" ".join(_TOKEN.findall(body.replace('"', "'"))) for body in fallbacks]
    try:
        return _every_branch(text, value_of, Renderings([], conditions))
    except InputError:
        # Templating may be switched off, and `'{{1,2},{3,4}}'` is an array.
        if has_jinja(_WORDS.sub("", written)):
            raise
        return Renderings([written])


def _every_branch(text: str, value_of: Callable[[str], Any], result: Renderings) -> Renderings:
    branches: set[str] = set()
    taken: set[str] = set()
    pending: deque[dict[str, bool]] = deque([{}])
    opposite: dict[str, bool] | None = None
    failure = None
    for _ in range(MAX_RENDERINGS):
        with Run(value_of) as run:
            run.choices.given = pending.popleft()
            try:
                sql = _without_placeholders(run.render(text).text, run.choices.symbols, result.conditions)
            except InputError:
                raise
            except Exception as error:
                failure = failure or failure_of(error, run)
                if failure.code == "limit-exceeded":
                    raise InputError(failure.message) from error
            else:
                if not (result.texts and run.taken <= taken):
                    result.texts.append(sql)
                    result.conditions += _answers(run)
                elif run.choices.given is opposite:
                    result.bare = sql
                taken |= run.taken
        branches |= run.branches
        pending += run.choices.others()
        if opposite is None and run.choices.made:
            # An `if` with no `else` has one branch, so only the opposite answers show what is left without it.
            pending.appendleft(opposite := {question: not answer for question, answer in run.choices.made.items()})
        elif not pending or (result.texts and branches <= taken):
            break
    if failure and not result.texts:
        raise InputError(failure.message)
    result.untaken = branches - taken
    return result


def _answers(run: Run) -> list[str]:
    """What a rendering took the viewer's values to be, as one condition, if it asked."""
    asked = ((shown(run.choices.symbols[name]), answer) for name, answer in run.choices.made.items())
    answers = sorted(text if answer else f"not {text}" for text, answer in asked)
    return [" and ".join(answers)] if answers else []


def _without_placeholders(sql: str, symbols: Mapping[str, Any], conditions: list[str]) -> str:
    """The SQL with a name for each unknown value in a table's name, and elsewhere a string that quotes its Jinja.

    A limit must be a number, so its Jinja is added to `conditions`.
    """

    def as_jinja(found: re.Match[str]) -> str:
        return "{{ " + re.sub(r"['\\]", '"', shown(symbols[found[0]]) if found[0] in symbols else found[1]) + " }}"

    def replaced(word: re.Match[str]) -> str:
        if UNKNOWN_PREFIX not in word[0] or word[0].startswith(("--", "/*")):
            return word[0]
        if word[0].startswith("'"):
            return _PLACEHOLDER.sub(as_jinja, word[0])
        before = (sql[max(word.start() - 200, 0) : word.start()].lower().split() or [""])[-1]
        if before in ("from", "join") or not (whole := _PLACEHOLDER.fullmatch(word[0])):
            return as_names(word[0])
        if before in ("limit", "offset", "top"):
            conditions.append(f"{before} {as_jinja(whole)}")
            return "1"
        return f"('{as_jinja(whole)}')" if before == "in" else f"'{as_jinja(whole)}'"

    return _WORDS.sub(replaced, sql) if UNKNOWN_PREFIX in sql else sql


def as_names(text: str) -> str:
    """The text with a plain name for each placeholder."""
    return text.replace(UNKNOWN_PREFIX, "")
