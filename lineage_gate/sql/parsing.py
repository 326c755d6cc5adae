"""Text to syntax trees and back, with guards against input that would hang or crash the parser."""

from __future__ import annotations

import logging
from contextlib import suppress
from dataclasses import dataclass

from sqlglot import exp
from sqlglot.errors import ErrorLevel, ParseError, SqlglotError, TokenError
from sqlglot.tokenizer_core import Token, TokenType

from lineage_gate.sql.dialects import GENERIC, load_dialect
from lineage_gate.sql.text import MAX_TOKENS, is_too_long

MAX_NESTING = 200
_MASK = "\0"
_ALSO_COLUMN_NAMES = frozenset(
    TokenType[name] for name in ("DATE", "JSON", "LIST", "NAME", "TEXT", "TIME", "TIMESTAMP", "UUID", "VECTOR")
)
_OPENERS = frozenset({TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.L_BRACE, TokenType.CASE})
_PREFIXES = frozenset({TokenType.NOT, TokenType.DASH, TokenType.PLUS, TokenType.TILDE, TokenType.INTERVAL})
_NESTING_WORDS = ("(", "[", "{", "case", "not", "!", "-", "+", "~", "interval")
_CLOSERS = frozenset({TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.R_BRACE, TokenType.END})

# sqlglot logs a warning for each statement that it cannot parse. We report those ourselves.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())


class Unanalysable(Exception):
    """SQL for which there is no plan at all."""

    def __init__(self, code: str, message: str, offset: int = 0) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.offset = offset


@dataclass(frozen=True, slots=True)
class Parsed:
    text: str
    dialect: str
    """The one whose grammar read the text."""
    tokens: list[Token]
    statements: list[exp.Expr]


def parse(text: str, dialect: str, start: int = 0) -> Parsed:
    """`start` is the text's offset within a script. Positions in the result are in that script."""
    return _parse(text, dialect, dialect, start)


def _parse(text: str, grammar: str, dialect: str, start: int) -> Parsed:
    if is_too_long(text):
        raise Unanalysable("limit-exceeded", f"the SQL has over {MAX_TOKENS:,} tokens. Split it up.", start)
    engine = load_dialect(grammar)
    tokenizer = engine.tokenizer()
    try:
        tokens = tokenizer.tokenize(text)
    except TokenError as error:
        read = tokenizer.tokens
        stop = len(text) - len(text[read[-1].end + 1 if read else 0 :].lstrip())
        raise _parse_error("a string, quoted name or comment is never closed", dialect, start + stop) from error
    is_masked = "[" in text and grammar != "materialize" and _mask_subscripted(tokens)
    if grammar == GENERIC and ":" in text and _has_path(tokens):
        with suppress(Unanalysable):
            return _parse(text, "snowflake", dialect, start)
    if start:
        text = " " * start + text
        for token in tokens:
            token.start += start
            token.end += start
    if sum(map(text[start:].lower().count, _NESTING_WORDS)) > MAX_NESTING:
        _check_nesting(tokens)
    try:
        # Some constructs make the parser backtrack exponentially; the cap on nodes ends that.
        statements = engine.parser(max_nodes=10 * len(tokens) + 1000).parse(tokens, text)
    except ParseError as error:
        raise _explained(error, tokens, dialect) from error
    except RecursionError as error:
        raise Unanalysable("limit-exceeded", "the SQL nests too deeply. Split it into CTEs or models.") from error
    except (SqlglotError, AssertionError, AttributeError, LookupError, TypeError, ValueError) as error:
        # The builders of some functions fail on arguments that they do not expect.
        raise _parse_error("a function has unexpected arguments", dialect, start) from error
    parsed = Parsed(text, grammar, tokens, [statement for statement in statements if statement is not None])
    for statement in parsed.statements if is_masked else ():
        for name in statement.find_all(exp.Identifier):
            name.set("this", name.name.removesuffix(_MASK))
    return parsed


def _has_path(tokens: list[Token]) -> bool:
    """Snowflake's `doc:field`, which the generic grammar accepts and misreads."""
    return any(
        colon.token_type is TokenType.COLON
        and before.end + 1 == colon.start == after.start - 1
        and TokenType.NUMBER not in {before.token_type, after.token_type}
        and before.token_type in {TokenType.VAR, TokenType.IDENTIFIER, TokenType.R_PAREN, TokenType.JSON}
        for before, colon, after in zip(tokens, tokens[1:], tokens[2:], strict=False)
    )


def _mask_subscripted(tokens: list[Token]) -> bool:
    """The parser takes `list[1]` for a literal and `text[1]` for a type, which loses the column."""
    is_masked = False
    for index, token in enumerate(tokens[1:-2], 1):
        if tokens[index + 1].token_type is TokenType.L_BRACKET and token.token_type in _ALSO_COLUMN_NAMES:
            is_type = tokens[index - 1].token_type in {TokenType.DCOLON, TokenType.ALIAS, TokenType.VAR}
            if not is_type and tokens[index + 2].token_type is not TokenType.R_BRACKET:
                token.token_type, token.text, is_masked = TokenType.VAR, token.text + _MASK, True
    return is_masked


def _check_nesting(tokens: list[Token]) -> None:
    """The compiled parser overflows the C stack on deep nesting, which no handler can catch."""
    depth = prefixes = 0
    for token in tokens:
        kind = token.token_type
        prefixes = prefixes + 1 if kind in _PREFIXES else 0
        if kind in _OPENERS:
            depth += 1
        elif kind in _CLOSERS and depth:
            depth -= 1
        if depth + prefixes > MAX_NESTING:
            message = f"the SQL nests more than {MAX_NESTING} levels deep. Split it into CTEs or models."
            raise Unanalysable("limit-exceeded", message, token.start)


def _explained(error: ParseError, tokens: list[Token], dialect: str) -> Unanalysable:
    detail = error.errors[0] if error.errors else {}
    description = str(detail.get("description") or error).splitlines()[0]
    if "Maximum number of AST nodes" in description:
        return Unanalysable("limit-exceeded", "the SQL takes too long to parse. Simplify its joins or nested calls.")
    at = next((t for t in tokens if (t.line, t.col) == (detail.get("line"), detail.get("col"))), tokens[-1])
    if "<" in description or description.startswith("Invalid expression"):
        description = "unexpected syntax"
    return _parse_error(f"{description[:1].lower()}{description[1:]} near `{at.text[:40]}`", dialect, at.start)


def _parse_error(cause: str, dialect: str, offset: int) -> Unanalysable:
    if dialect == GENERIC:
        remedy = "If it is valid, name your warehouse with --dialect or with `dialect:` in lineage-gate.yml."
    else:
        remedy = f"Fix it, or check that its dialect is {dialect}."
    return Unanalysable("parse-error", f"cannot parse the SQL: {cause}. {remedy}", offset)


def offset_of(node: exp.Expr | None) -> int | None:
    """Where a node starts. sqlglot places only names, literals and calls, so others borrow from within or around."""
    while node is not None:
        starts = []
        for inner in node.dfs():
            if (start := inner.meta_get("start")) is not None:
                starts.append(int(start))
                if not isinstance(inner, exp.Identifier) or len(starts) > 1 or inner.arg_key != "this":
                    break
        if starts:
            return min(starts)
        node = node.parent
    return None


def print_sql(node: exp.Expr, dialect: str, *, may_alter: bool = False) -> str:
    """A node as SQL. Generating can alter the tree, so it works on a copy unless the tree is no longer needed."""
    try:
        generator = load_dialect(dialect).generator(comments=False, unsupported_level=ErrorLevel.IGNORE)
        return generator.generate(node, copy=not may_alter)
    except (SqlglotError, ValueError, RecursionError):
        return "…"
