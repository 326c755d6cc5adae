"""Names as the warehouse stores them, and as SQL in which they stay names whatever they hold."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from sqlglot import exp
from sqlglot.dialects.duckdb import DuckDB

from lineage_gate.model import Definition
from lineage_gate.sql.plan import Output, Ref, Stacked, Stored
from lineage_gate.sql.scripts.names import read_name
from lineage_gate.sql.scripts.words import read_words, unquoted
from lineage_gate.sql.syntax import traits
from lineage_gate.sql.syntax.dialects import load_dialect, stored_name

_PLAIN = re.compile(r"[^\W\d][\w$]*")
_PART = re.compile(r'(?:"((?:[^"]|"")*)"|`((?:[^`]|``)*)`|\[((?:[^\]]|\]\])*)\]|([^.]*))(?:(\.)|\Z)')
_UNSAFE_IN_COMMENT = re.compile(r"[^\w .,:(){}=+-]|\{(?=\{)")
_BEFORE_A_MADE_TABLE = {"DICTIONARY", "EXISTS", "INTO", "OVERWRITE", "TABLE", "TO", "VIEW"}


class SqlName(NamedTuple):
    """A name as it was written, less its quotes."""

    text: str
    quoted: bool = False

    def stored(self, dialect: str) -> str:
        """With the letter case that the warehouse gives it. A name that is no plain word must have had quotes."""
        if self.quoted or dialect not in traits.QUOTED_NAMES_KEEP_CASE or not _PLAIN.fullmatch(self.text):
            return self.text
        return stored_name(dialect, self.text, quoted=False)

    def sql(self, dialect: str) -> str:
        """In quotes, unless they would fix its letter case in a warehouse that we do not know."""
        is_word = _PLAIN.fullmatch(self.text) and self.text.lower() not in DuckDB.generator_class.RESERVED_KEYWORDS
        if dialect in traits.FOLDING_IS_UNKNOWN and is_word and not self.quoted:
            return self.text
        return exp.to_identifier(self.stored(dialect), quoted=True).sql(load_dialect(dialect))


def dotted_names(text: str, dialect: str) -> list[SqlName]:
    """The parts between the dots. Quotes count only around a whole part.

    >>> [tuple(name) for name in dotted_names('my db."a.b"', "postgres")]
    [('my db', False), ('a.b', True)]
    """
    names = []
    for part in _PART.finditer(text):
        *inside, bare, dot = part.groups()
        own = [
            SqlName(own.replace(2 * end, end), True) for own, end in zip(inside, '"`]', strict=True) if own is not None
        ]
        if part[2] and dialect in traits.BACKTICKS_HOLD_DOTTED_NAMES:
            own = [SqlName(piece, True) for piece in own[0].text.split(".")]
        names += own or [SqlName(bare)]
        if not dot:
            break
    return names


def literal(text: str, dialect: str) -> str:
    prefix = "N" if dialect in traits.UNICODE_TEXT_NEEDS_N and not text.isascii() else ""
    return prefix + exp.Literal.string(text).sql(load_dialect(dialect))


def comment(text: str) -> str:
    """One line. It spells out any sign that could end it, or that a client might take for a quote or a variable.

    >>> comment("a;\\nb")
    '-- a<3b><0a>b'
    """
    return "-- " + _UNSAFE_IN_COMMENT.sub(lambda sign: f"<{ord(sign[0]):02x}>", text)


def created_name(table: Definition) -> list[SqlName]:
    """A plain SQL table's name as its script writes it. The definition's own is in lower case, and has no quotes."""
    words = read_words(table.sql.text, table.dialect) if table.sql else []
    for start in (at + 1 for at, word in enumerate(words) if word.key in _BEFORE_A_MADE_TABLE):
        parts, end = read_name(words, start)
        if parts and f".{table.name}".lower().endswith("." + ".".join(parts)):
            own = dotted_names("".join(word.text for word in words[start:end]), table.dialect)
            if tuple(name.text.lower() for name in own) == parts:
                return [*map(SqlName, filter(None, table.name[: -len(".".join(parts))].split("."))), *own]
    return list(map(SqlName, table.name.split(".")))


def named_by(output: Output, definition: Definition) -> SqlName | Stored:
    """The name that the query gives a column, or the column of another node whose name a star hands on."""
    name, dialect = output.name, definition.dialect
    while output.stored_name is None:
        value = output.value
        if isinstance(value, Stored):
            return value
        inner = value.output if isinstance(value, Ref) else value.branches[0] if isinstance(value, Stacked) else None
        if inner is None or inner.name != name:
            return SqlName(name, name in quoted_words(definition))
        output = inner
    return SqlName(output.stored_name, True) if dialect in traits.QUOTED_NAMES_KEEP_CASE else SqlName(name)


def quoted_words(definition: Definition) -> Iterable[str]:
    words = read_words(definition.sql.text, definition.dialect) if definition.sql else []
    return (unquoted(word) for word in words if word.kind == "quoted")
