"""Text to syntax trees and back, with guards against input that would hang or crash the parser."""

from __future__ import annotations

import logging
from contextlib import suppress
from dataclasses import dataclass

from sqlglot import exp
from sqlglot.errors import ErrorLevel, ParseError, SqlglotError, TokenError
from sqlglot.tokenizer_core import Token, TokenType

from lineage_gate.sql.dialects import GENERIC, is_date_part, load_dialect

MAX_NESTING = 200
_TRIED_FOR_GENERIC = ("snowflake",)
_PART_FIRST = frozenset({"DATEADD", "DATEDIFF", "DATE_PART", "TIMEADD", "TIMEDIFF", "TIMESTAMPADD", "TIMESTAMPDIFF"})
_OPENERS = frozenset({TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.L_BRACE, TokenType.CASE})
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
    try:
        return _parse(text, dialect, dialect, start)
    except Unanalysable as error:
        # With no dialect named, the commonest extensions are worth a second try.
        for other in _TRIED_FOR_GENERIC if dialect == GENERIC and error.code == "parse-error" else ():
            with suppress(Unanalysable):
                return _parse(text, other, dialect, start)
        raise


def _parse(text: str, grammar: str, dialect: str, start: int) -> Parsed:
    engine = load_dialect(grammar)
    tokenizer = engine.tokenizer()
    try:
        tokens = tokenizer.tokenize(text)
    except TokenError as error:
        read = tokenizer.tokens
        stop = len(text) - len(text[read[-1].end + 1 if read else 0 :].lstrip())
        raise _parse_error("a string, quoted name or comment is never closed", dialect, start + stop) from error
    if grammar == GENERIC and _has_path_or_date_part(tokens):
        with suppress(Unanalysable):
            return _parse(text, "snowflake", dialect, start)
    if start:
        text = " " * start + text
        for token in tokens:
            token.start += start
            token.end += start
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
    return Parsed(text, grammar, tokens, [statement for statement in statements if statement is not None])


def _has_path_or_date_part(tokens: list[Token]) -> bool:
    """Snowflake's `doc:field` and `DATEDIFF(day, a, b)`, which the generic grammar accepts and misreads."""
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if token.token_type is TokenType.COLON and before.token_type is TokenType.VAR:
            if before.end + 1 == token.start == after.start - 1 and after.token_type is not TokenType.NUMBER:
                return True
        elif token.token_type is TokenType.L_PAREN and before.text.upper() in _PART_FIRST and is_date_part(after.text):
            return True
    return False


def _check_nesting(tokens: list[Token]) -> None:
    """The compiled parser overflows the C stack on deep nesting, which no handler can catch."""
    if len(tokens) <= MAX_NESTING:
        return
    depth = 0
    for token in tokens:
        if token.token_type in _OPENERS:
            depth += 1
            if depth > MAX_NESTING:
                message = f"the SQL nests more than {MAX_NESTING} levels deep. Split it into CTEs or models."
                raise Unanalysable("limit-exceeded", message, token.start)
        elif token.token_type in _CLOSERS and depth:
            depth -= 1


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
            if (start := inner.meta.get("start")) is not None:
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
