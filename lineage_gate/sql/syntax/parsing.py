"""Text to syntax trees and back, with guards against input that would hang or crash the parser."""

from __future__ import annotations

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from sqlglot import exp
from sqlglot.errors import ErrorLevel, ParseError, SqlglotError, TokenError
from sqlglot.tokenizer_core import Token, TokenType

from lineage_gate.sql.syntax.dialects import GENERIC, load_dialect
from lineage_gate.sql.syntax.pipes import UnreadStep, without_pipes
from lineage_gate.sql.syntax.quoted_code import may_quote_code, unquoted
from lineage_gate.sql.syntax.text import MAX_BRANCHES, MAX_TOKENS, has_too_many_branches, is_too_long
from lineage_gate.sql.syntax.tokens import has_colon_path, mask, token_before_gap, unmask

MAX_NESTING = 200
_OPENERS = frozenset({TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.L_BRACE, TokenType.CASE})
_PREFIXES = frozenset({TokenType.NOT, TokenType.DASH, TokenType.PLUS, TokenType.TILDE, TokenType.INTERVAL})
_NESTING_WORDS = ("(", "[", "{", "case", "not", "!", "-", "+", "~", "interval")
_CLOSERS = frozenset({TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.R_BRACE, TokenType.END})

# sqlglot logs a warning for each statement that it cannot parse. We report those ourselves.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())


class Unanalysable(Exception):
    """Raised for SQL that cannot be planned at all. `code` is a diagnostic's code, and `offset` is into the text."""

    def __init__(self, code: str, message: str, offset: int = 0) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.offset = offset


@dataclass(frozen=True, slots=True)
class Parsed:
    text: str
    dialect: str
    """The dialect whose grammar read the text. For generic SQL that may be Snowflake's."""
    tokens: list[Token]
    """In standard syntax, if the text has pipes."""
    statements: list[exp.Expr]


def parse(text: str, dialect: str, start: int = 0, *, is_strict: bool = False) -> Parsed:
    """The syntax trees of the statements in a text. Raises `Unanalysable`.

    `start` is the text's offset within a script, and positions in the result count from the script's beginning.
    With `is_strict`, an empty list item or clause is an error too. Leave it off for a template with unknown values,
    which can leave such a gap.

    >>> [statement.key for statement in parse("select 1; drop table t", "duckdb").statements]
    ['select', 'drop']
    """
    return _parse(text, dialect, dialect, start, is_strict=is_strict)


def selected_names(text: str, dialect: str) -> list[tuple[str, bool]]:
    """Each column's name in a query's select list, and whether it is quoted. Empty unless the text names them all.

    >>> selected_names('select t.a, 1 as "B" from t', "duckdb"), selected_names("select a, * from t", "duckdb")
    ([('a', False), ('B', True)], [])
    """
    try:
        statements = parse(text, dialect).statements
    except Unanalysable:
        return []
    if len(statements) != 1 or not isinstance(query := statements[0], exp.Query):
        return []
    if any(union.args.get("by_name") for union in query.find_all(exp.SetOperation)) or query.find(exp.Columns):
        return []
    names = [item.this if isinstance(item, exp.Column) else item.args.get("alias") for item in query.selects]
    listed = [(name.name, name.quoted) for name in names if isinstance(name, exp.Identifier)]
    return listed if len(listed) == len(names) else []


def check_length(text: str, start: int = 0) -> None:
    if is_too_long(text):
        raise Unanalysable("limit-exceeded", f"the SQL has over {MAX_TOKENS:,} tokens. Split it up.", start)
    if has_too_many_branches(text):
        message = f"the SQL has over {MAX_BRANCHES:,} branches of set operations. Split it up, or make it a seed."
        raise Unanalysable("limit-exceeded", message, start)


def _parse(text: str, grammar: str, dialect: str, start: int, *, is_strict: bool) -> Parsed:
    """Parses with the `grammar` of one dialect. Error messages name `dialect`, which the user chose."""
    check_length(text, start)
    engine = load_dialect(grammar)
    tokenizer = engine.tokenizer()
    try:
        tokens = tokenizer.tokenize(text)
    except TokenError as error:
        read = tokenizer.tokens
        stop = len(text) - len(text[read[-1].end + 1 if read else 0 :].lstrip())
        raise _parse_error("a string, quoted name or comment is never closed", dialect, start + stop) from error
    if grammar == GENERIC and ":" in text and has_colon_path(tokens):
        with suppress(Unanalysable):
            return _parse(text, "snowflake", dialect, start, is_strict=is_strict)
    lowered = text.lower()
    if start:
        text = " " * start + text
        for token in tokens:
            token.start += start
            token.end += start
    if sum(map(lowered.count, _NESTING_WORDS)) > MAX_NESTING:
        _check_nesting(tokens)
    if is_strict and tokens and (lacking := token_before_gap(tokens, lowered, grammar)):
        raise _parse_error(f"something is missing after `{lacking.text}`", dialect, lacking.start)
    if may_quote_code(lowered):
        tokens = unquoted(tokens, grammar)
        _check_nesting(tokens)
    masked = mask(tokens, lowered, grammar)
    if "|>" in text:
        masked, tokens = _in_standard_syntax(masked, grammar), _in_standard_syntax(tokens, grammar)
    try:
        # Some constructs make the parser backtrack exponentially; the cap on nodes ends that.
        statements = engine.parser(max_nodes=10 * len(masked) + 1000).parse(masked, text)
    except ParseError as error:
        raise _explained(error, tokens, dialect) from error
    except RecursionError as error:
        raise Unanalysable("limit-exceeded", "the SQL nests too deeply. Split it into CTEs or models.") from error
    except (SqlglotError, AssertionError, AttributeError, LookupError, TypeError, ValueError) as error:
        # The builders of some functions fail on arguments that they do not expect.
        raise _parse_error("a function has unexpected arguments", dialect, start) from error
    parsed = Parsed(text, grammar, tokens, [statement for statement in statements if statement is not None])
    for statement in parsed.statements if masked is not tokens else ():
        unmask(statement)
    return parsed


def _in_standard_syntax(tokens: list[Token], grammar: str) -> list[Token]:
    try:
        tokens = without_pipes(tokens, grammar)
    except UnreadStep as step:
        message = f"cannot analyse the pipe step at `{step.token.text[:40]}`. An edit to the query fails the gate."
        raise Unanalysable("unsupported-statement", message, step.token.start) from step
    _check_nesting(tokens)
    return tokens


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
    """Where a node starts. Only names, literals and calls have a position, so others take a child's or a parent's."""
    while node is not None:
        # Most select items are a bare name.
        if (
            type(node) is exp.Column
            and not node.args.get("table")
            and (start := node.this.meta_get("start")) is not None
        ):
            return int(start)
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


def print_sql(node: exp.Expr, dialect: str) -> str:
    """A node as SQL. Generating can alter the tree, so it works on a copy."""
    return printer(dialect, copy=True)(node)


def printer(dialect: str, *, copy: bool = False) -> Callable[[exp.Expr], str]:
    """A faster `print_sql` for many nodes: it makes one generator and no copies, so it may alter their tree."""
    generator = load_dialect(dialect).generator(comments=False, unsupported_level=ErrorLevel.IGNORE)

    def printed(node: exp.Expr) -> str:
        try:
            return generator.generate(node, copy=copy)
        except (SqlglotError, ValueError, RecursionError):
            return "…"

    return printed
