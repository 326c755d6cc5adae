"""SQL as text: tokens, and the form without comments and layout in which definitions are kept."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import pairwise

from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import Token, TokenType

from lineage_gate.model import Mark, Sql, digest
from lineage_gate.sql.dialects import load_dialect

Origin = Callable[[int], int]
"""Maps an offset in the given text to a line of its source file."""

_NO_SPACE_AFTER = frozenset({TokenType.L_PAREN})
_NO_SPACE_BEFORE = frozenset({TokenType.R_PAREN, TokenType.COMMA, TokenType.SEMICOLON})
_WORD = re.compile(r"[^\W\d][\w$ ]*")
# For text that the tokenizer refuses: quoted text, a comment, a word, or any other character.
_ROUGH_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|--[^\n]*|/\*.*?\*/|\w+|\S""", re.DOTALL)


def tidy(text: str, dialect: str, origin: Origin | None = None, *, first_line: int = 1) -> Sql:
    """The SQL as written, less comments and layout. It never raises: text that does not tokenize is kept whole."""
    origin = origin or _own_lines(text, first_line)
    try:
        tokens = load_dialect(dialect).tokenize(text)
    except TokenError:
        starts = [0, *(match.end() for match in re.finditer("\n", text))]
        return Sql(text, tuple(Mark(start, origin(start)) for start in starts if start < len(text)))
    while tokens and tokens[-1].token_type is TokenType.SEMICOLON:
        tokens.pop()
    return _join(text, tokens, origin, load_dialect(dialect).tokenizer_class.COMMANDS)


def _join(text: str, tokens: list[Token], origin: Origin, commands: set[TokenType]) -> Sql:
    pieces: list[str] = []
    marks: list[Mark] = []
    size = end = line = 0
    previous = TokenType.L_PAREN
    for token in tokens:
        kind, start = token.token_type, token.start
        if kind is TokenType.STRING and previous in commands:
            # The rest of an unparsed command is one token, whose start is that of its last word.
            start = len(text) - len(text[end:].lstrip())
        if token.end < end or kind is TokenType.HINT:
            continue
        piece = text[max(start, end) : token.end + 1]
        if "\n" in piece or "  " in piece:
            piece = " ".join(piece.split()) if _WORD.fullmatch(" ".join(piece.split())) and len(piece) < 200 else piece
        if (start > end or previous is TokenType.COMMA) and not (
            previous in _NO_SPACE_AFTER or kind in _NO_SPACE_BEFORE
        ):
            pieces.append(" ")
            size += 1
        if (source_line := origin(start)) != line:
            line = source_line
            marks.append(Mark(size, line))
        pieces.append(piece)
        size += len(piece)
        end, previous = token.end + 1, kind
    return Sql("".join(pieces), tuple(marks))


def _own_lines(text: str, first_line: int) -> Origin:
    position, line = 0, first_line

    def line_at(offset: int) -> int:
        nonlocal position, line
        if offset < position:
            position, line = 0, first_line
        line += text.count("\n", position, offset)
        position = offset
        return line

    return line_at


def text_digest(text: str, dialect: str) -> str:
    """Equal for two texts that differ only in comments, layout and the case of unquoted words."""
    try:
        words = [text[token.start : token.end + 1] for token in _plain_tokens(text, dialect)]
    except TokenError:
        words = [word for word in _ROUGH_TOKEN.findall(text) if not word.startswith(("--", "/*"))]
    keeps_case = dialect == "clickhouse"
    return digest(*(word.lower() if not keeps_case and _WORD.fullmatch(word) else word for word in words))


def _plain_tokens(text: str, dialect: str) -> list[Token]:
    """Tokens whose spans cover all of the text but its comments and layout."""
    tokens = [token for token in load_dialect(dialect).tokenize(text) if token.token_type is not TokenType.HINT]
    commands = load_dialect(dialect).tokenizer_class.COMMANDS
    for previous, token in pairwise(tokens):
        if token.token_type is TokenType.STRING and previous.token_type in commands:
            token.start = previous.end + 1
    return tokens
