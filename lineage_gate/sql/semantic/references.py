"""References in a member's SQL, such as `${cube.orders/total}`, which is our own notation and is not SQL.

The part before the slash is a node's id, or one of the owners below. With no name after it, a node's rows are meant.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from sqlglot import exp

from lineage_gate.sql.syntax.parsing import Parsed, Unanalysable, parse

OWN_TABLE = "table."
"""The base query, as the qualifier of a column."""
BASE_OF = "base."
"""Followed by another cube's name: a column of that cube's base query."""
INPUT = "input."
"""One of the formula's own inputs."""
MISSING = "missing."
"""A name that means nothing. The reader has reported it."""
UNKNOWN = "unknown."
"""SQL that cannot be known offline, which may read any column of the base query."""
VIA = "VIA"
"""A function of a reference and the alias under which its cube is joined. It is shown as `alias.member`."""

_REFERENCE = re.compile(r"\$\{([a-z]+\.[^/{}]*)/([^/{}]*)\}")
_RESERVED = re.compile(r"[%/{}'\"\n]")
_STAND_IN = re.compile(r"lgref(\d+)_*")

Naming = Callable[[Sequence[str]], tuple[str, int] | None]
"""Takes a dotted name's parts, in lower case unless quoted. Returns new text and how many leading parts it replaces."""


class Reference(NamedTuple):
    owner: str
    name: str = ""

    def __str__(self) -> str:
        owner, name = self
        if _RESERVED.search(owner + name):
            owner, name = (_RESERVED.sub(lambda sign: f"%{ord(sign[0]):02X}", part) for part in self)
        return f"${{{owner}/{name}}}"


def references_in(text: str) -> list[Reference]:
    return [Reference(unquote(owner), unquote(name)) for owner, name in _REFERENCE.findall(text)]


class Masked:
    """The text with a plain name of the same length for each reference, so that it is SQL."""

    def __init__(self, text: str) -> None:
        self.references: dict[str, Reference] = {}
        """The references, by the plain name that stands in for each."""
        self._names: dict[str, str] = {}
        self.text = _REFERENCE.sub(self._stand_in, text)

    def _stand_in(self, match: re.Match[str]) -> str:
        name = self._names.setdefault(match[0], f"lgref{len(self._names)}".ljust(len(match[0]), "_"))
        self.references[name] = Reference(unquote(match[1]), unquote(match[2]))
        return name

    def restore(self, text: str) -> str:
        return _STAND_IN.sub(lambda match: str(self.references.get(match[0], match[0])), text)


def parse_expression(text: str, dialect: str) -> tuple[Parsed, exp.Expr]:
    """Parses one expression. It is put in a SELECT, as a column called `comment` or `show` would begin a statement."""
    parsed = parse(f"SELECT ({text}\n)", dialect)
    select = parsed.statements[0]
    clauses = [key for key, held in select.args.items() if held]
    if parsed.statements[1:] or clauses != ["expressions"] or len(select.expressions) != 1 or not text.strip():
        raise Unanalysable("parse-error", "cannot parse the SQL: it is not one expression. Check its parentheses.")
    node = select.expressions[0]
    return parsed, node.this if isinstance(node, exp.Paren) else node


def syntax_of(text: str, dialect: str) -> exp.Expr | None:
    """The tree of an expression, with plain names in place of its references. None when it does not parse."""
    try:
        return parse_expression(Masked(text).text, dialect)[1]
    except Unanalysable:
        return None


def rewrite_names(text: str, dialect: str, naming: Naming) -> str:
    """Replaces names in an expression, but not those that its subqueries own. Text that does not parse is kept."""
    masked = Masked(text)
    try:
        parsed, root = parse_expression(masked.text, dialect)
    except Unanalysable:
        return text
    inner = {table.alias_or_name.lower() for table in root.find_all(exp.Table, exp.Subquery)}
    shift = parsed.text.index("(") + 1
    edits = []
    for column in root.find_all(exp.Column):
        parts = column.parts
        names = [part.name if part.args.get("quoted") else part.name.lower() for part in parts]
        select = column.find_ancestor(exp.Select)
        in_subquery = select is not parsed.statements[0] and (len(parts) == 1 or names[0].lower() in inner)
        if in_subquery or names[0] in masked.references or column.arg_key == "unit":
            continue
        if all("start" in part.meta for part in parts) and (found := naming(names)):
            edits.append((parts[0].meta["start"] - shift, parts[found[1] - 1].meta["end"] + 1 - shift, found[0]))
    text = masked.text
    for start, end, replacement in sorted(set(edits), reverse=True):
        text = text[:start] + replacement + text[end:]
    return masked.restore(text)


def tables_in(text: str, dialect: str) -> set[str] | None:
    """The lower-case dotted names of the tables in a query or an expression. None when it does not parse."""
    if (root := syntax_of(text, dialect)) is None:
        return None
    names = {".".join(part.name.lower() for part in table.parts) for table in root.find_all(exp.Table) if table.name}
    return names - {cte.alias.lower() for cte in root.find_all(exp.CTE)}
