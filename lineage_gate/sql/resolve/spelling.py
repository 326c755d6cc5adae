"""What the parser forgets. It reads some different functions and types alike, and rewrites or drops some literals."""

from __future__ import annotations

from collections import defaultdict
from functools import cache

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from lineage_gate.sql.dialects import load_dialect
from lineage_gate.sql.parsing import Parsed

# Each of these means the same as the plain name of the node that it is parsed to, in every dialect that has both.
FUNCTION_SYNONYMS = {
    "coalesce": {"ifnull", "nvl"},
    "if": {"iff", "iif"},
    "substring": {"substr"},
    "ceil": {"ceiling"},
    "pow": {"power"},
    "lower": {"lcase"},
    "upper": {"ucase"},
}
TYPE_SYNONYMS = {
    "INT": {"INTEGER", "INT4"},
    "BIGINT": {"INT8", "INT64"},
    "SMALLINT": {"INT2"},
    "DECIMAL": {"NUMERIC", "NUMBER"},
    "DOUBLE": {"DOUBLE PRECISION", "FLOAT8", "FLOAT64"},
    "BOOLEAN": {"BOOL"},
    "VARCHAR": {"CHARACTER VARYING"},
    "TEXT": {"STRING", "VARCHAR"},
}
_LITERALS = frozenset({TokenType.STRING, TokenType.NUMBER})
_OPENERS = frozenset({TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.L_BRACE})
_CLOSERS = frozenset({TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.R_BRACE})


class Spellings:
    def __init__(self, parsed: Parsed) -> None:
        self._tokens = tokens = parsed.tokens
        self._calls = {
            token.start: index
            for index, token in enumerate(tokens[:-1])
            if tokens[index + 1].token_type is TokenType.L_PAREN
        }
        self._kept = {
            (literal.meta.get("start"), literal.name)
            for statement in parsed.statements
            for literal in statement.find_all(exp.Literal)
        }
        self._types: dict[str, list[str]] = defaultdict(list)
        type_tokens = load_dialect(parsed.dialect).parser_class.TYPE_TOKENS
        for index, token in enumerate(tokens):
            if token.token_type in type_tokens and self._is_cast_target(index):
                kind, word = _type_of(token.text.upper(), parsed.dialect), token.text.upper()
                self._types[kind].append(kind if word in TYPE_SYNONYMS.get(kind, ()) else word)

    def _is_cast_target(self, index: int) -> bool:
        before = self._tokens[max(index - 2, 0) : index]
        after = [token.token_type for token in self._tokens[index + 1 : index + 2]]
        if not before or before[-1].token_type is TokenType.DCOLON:
            return bool(before)
        if before[-1].token_type is TokenType.ALIAS:
            return after in ([TokenType.R_PAREN], [TokenType.L_PAREN])
        return before[-1].token_type is TokenType.L_PAREN and before[0].text.upper().endswith("CONVERT")

    def of_type(self, kind: str) -> str:
        """Empty for a type's plain name. A type has no position, so mixed spellings of one count all together."""
        words = self._types.get(kind, [])
        if len(set(words)) > 1:
            return ",".join(words)
        return words[0] if words and words[0] != kind else ""

    def of_call(self, node: exp.Expr) -> str:
        """Empty for a node that is no call, or a call by its plain name whose literals are all in the tree."""
        index = self._calls.get(node.meta.get("start", -1))
        if index is None or isinstance(node, exp.Identifier | exp.Literal | exp.Star | exp.Anonymous):
            return ""
        name = self._tokens[index].text.lower()
        is_plain = name.replace("_", "") == node.key or name in FUNCTION_SYNONYMS.get(node.key, ())
        # A date part is rewritten to its standard form, which loses nothing.
        lost = [] if node.args.get("unit") else self._lost_literals(index + 1)
        return "" if is_plain and not lost else repr([name, *lost])

    def _lost_literals(self, opening: int) -> list[str]:
        lost: list[Token] = []
        depth = 0
        for index in range(opening, len(self._tokens)):
            token = self._tokens[index]
            depth += (token.token_type in _OPENERS) - (token.token_type in _CLOSERS)
            if depth == 0:
                break
            is_argument = self._tokens[index - 1].token_type in {TokenType.L_PAREN, TokenType.COMMA}
            if depth == 1 and is_argument and token.token_type in _LITERALS:
                lost += [token] if (token.start, token.text) not in self._kept else []
        return [token.text for token in lost]


@cache
def _type_of(word: str, dialect: str) -> str:
    try:
        return str(exp.DataType.build(word, dialect=load_dialect(dialect)).this.name)
    except (SqlglotError, AttributeError, ValueError):
        return word
