"""SQL without its comments and layout: the text that definitions store, and a digest of it."""

from __future__ import annotations

import re
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import Token, TokenType

from lineage_gate.model import Mark, Sql, digest
from lineage_gate.sql.syntax import traits
from lineage_gate.sql.syntax.dialects import load_dialect
from lineage_gate.sql.syntax.lexer import has_more_tokens, rough_tokens
from lineage_gate.sql.syntax.plain_text import is_plain, tidy_plain

Origin = Callable[[int], int]
"""Maps an offset in the given text to a line of its source file."""

MAX_TOKENS = 250_000
MAX_BRANCHES = 20_000

_NO_SPACE_BEFORE = frozenset({TokenType.R_PAREN, TokenType.COMMA, TokenType.SEMICOLON})
_SET_OPERATORS = ("union", "intersect", "except", "minus")
_WORD = re.compile(r"[^\W\d][\w$ ]*")


def tidy(
    text: str, dialect: str, origin: Origin | None = None, *, first_line: int = 1, breaks: Iterable[int] | None = None
) -> Sql:
    r"""The SQL on one line and without comments, with marks that give the source line of each part.

    It never raises: text that does not tokenize is kept whole. `breaks` are the offsets, in order, at which `origin`
    may give another line. Without them it is called for each token.

    >>> sql = tidy("SELECT a ,b  -- why\nFROM t;", "postgres")
    >>> sql.text, [mark.line for mark in sql.marks]
    ('SELECT a, b FROM t', [1, 2])
    """
    if is_too_long(text):
        return Sql(text, (Mark(0, origin(0) if origin else first_line),))
    if origin is None:
        breaks = newlines = _after_newlines(text)

        def origin(offset: int) -> int:
            return first_line + bisect_right(newlines, offset)

    if breaks is not None and is_plain(text):
        return tidy_plain(text, origin, breaks)
    try:
        tokens = load_dialect(dialect).tokenize(text)
    except TokenError:
        return Sql(
            text, tuple(Mark(start, origin(start)) for start in (0, *_after_newlines(text)) if start < len(text))
        )
    while tokens and tokens[-1].token_type is TokenType.SEMICOLON:
        tokens.pop()
    changes = iter(range(len(text)) if breaks is None else breaks)
    return _join(text, tokens, origin, changes, load_dialect(dialect).tokenizer_class.COMMANDS)


def is_too_long(text: str) -> bool:
    """Whether the text has over `MAX_TOKENS` tokens, by a rough count: each real token takes hundreds of bytes."""
    return len(text) > MAX_TOKENS and has_more_tokens(text, MAX_TOKENS)


def has_too_many_branches(text: str) -> bool:
    """Whether it has over `MAX_BRANCHES`. Short ones fit within `MAX_TOKENS`, yet could not be compared in time."""
    if len(text) < MAX_BRANCHES or sum(map(text.lower().count, _SET_OPERATORS)) < MAX_BRANCHES:
        return False
    return sum(word in _SET_OPERATORS for word, _ in rough_tokens(text.lower())) >= MAX_BRANCHES


def _join(text: str, tokens: list[Token], origin: Origin, breaks: Iterator[int], commands: set[TokenType]) -> Sql:
    pieces: list[str] = []
    marks: list[Mark] = []
    size = end = line = next_break = 0
    # Looking up a member of an enum is slow, and this loop sees every token of the project.
    opening, comma, string, hint = TokenType.L_PAREN, TokenType.COMMA, TokenType.STRING, TokenType.HINT
    previous = opening
    for token in tokens:
        kind, start, stop = token.token_type, token.start, token.end + 1
        if kind is string and previous in commands:
            # The rest of an unparsed command is one token, whose start is that of its last word.
            start = len(text) - len(text[end:].lstrip())
        if stop <= end or kind is hint:
            continue
        piece = text[start if start > end else end : stop]
        if "\n" in piece or "  " in piece:
            # A keyword of several words, such as `GROUP  BY`, is one token.
            piece = " ".join(piece.split()) if _WORD.fullmatch(" ".join(piece.split())) and len(piece) < 200 else piece
        if (start > end or previous is comma) and previous is not opening and kind not in _NO_SPACE_BEFORE:
            pieces.append(" ")
            size += 1
        if start >= next_break:
            while start >= next_break:
                next_break = next(breaks, sys.maxsize)
            if (source_line := origin(start)) != line:
                line = source_line
                marks.append(Mark(size, line))
        pieces.append(piece)
        size += len(piece)
        end, previous = stop, kind
    return Sql("".join(pieces), tuple(marks))


def _after_newlines(text: str) -> list[int]:
    return [match.end() for match in re.finditer("\n", text)]


@lru_cache(4)  # A finding and its identity both ask about the two sides.
def text_digest(text: str, dialect: str) -> str:
    """A digest that is equal for two texts that differ only in comments, layout and the case of unquoted words.

    >>> text_digest("SUM( a )  -- total", "postgres") == text_digest("sum(a)", "postgres")
    True
    """
    if is_too_long(text):
        return digest(text)
    try:
        words = [text[token.start : token.end + 1] for token in _covering_tokens(text, dialect)]
    except TokenError:
        words = [word for word, is_comment in rough_tokens(text) if not is_comment]
    keeps_case = dialect in traits.NAMES_KEEP_CASE
    return digest(*(word.lower() if not keeps_case and _WORD.fullmatch(word) else word for word in words))


def _covering_tokens(text: str, dialect: str) -> list[Token]:
    """Tokens whose spans cover all of the text but its comments and layout."""
    tokens = [token for token in load_dialect(dialect).tokenize(text) if token.token_type is not TokenType.HINT]
    commands = load_dialect(dialect).tokenizer_class.COMMANDS
    for previous, token in pairwise(tokens):
        if token.token_type is TokenType.STRING and previous.token_type in commands:
            token.start = previous.end + 1
    return tokens
