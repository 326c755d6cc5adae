"""LookML text to parameters, with lkml. It is imported only for a file that the cache does not hold."""

from __future__ import annotations

import re
from typing import Any

from lkml import tokens, tree
from lkml.lexer import Lexer
from lkml.parser import Parser

from lineage_gate.model import InputError
from lineage_gate.readers.semantic.bi.lookml.syntax import Parameter

# lkml's list of the keys whose value ends in `;;` lacks some. All of Looker's begin with one of these words.
_TAKES_CODE = re.compile(r"(?:sql\w*|html|expression(?:_custom_filter)?) *:")
_WORD = re.compile(r"(?:- +)?[^\0 \n\t:}{,\]#]+(?: +(?=:))?")
_INDENT = re.compile(r"^[^\S\n]+", re.MULTILINE)
_ESCAPE = re.compile(r'\\(["\\])')


def parse_lookml(text: str, path: str) -> Parameter:
    lexer = _LookmlLexer(_plain(text))
    try:
        stream = [token for token in lexer.scan() if not isinstance(token, tokens.TriviaToken)]
    except IndexError:
        raise _fault("a quote is never closed, or `;;` is missing", path, lexer.tokens[-1].line_number) from None
    except SyntaxError:
        raise _fault("a `;` is out of place", path, lexer.line_number) from None
    parser = _LookmlParser(stream)
    try:
        items = parser.parse().container.items
        if parser.check(tokens.StreamEndToken):
            return Parameter("", "", path, 1, tuple(_parameter(item, path) for item in items))
    except (SyntaxError, RecursionError):
        pass
    line = stream[min(max(parser.progress, parser.index), len(stream) - 1)].line_number
    raise _fault("a key, value or bracket is missing or out of place", path, line)


def _plain(text: str) -> str:
    """The text with only the line ends and indents that lkml knows. Pasted code often has no-break spaces."""
    text = text.replace("\r\n", "\n").replace("\0", " ")
    return _INDENT.sub(lambda indent: " " * len(indent[0]), text) if "\xa0" in text else text


def _fault(cause: str, path: str, line: int) -> InputError:
    return InputError(f"it is not valid LookML: {cause}", path=path, line=line, remedy="Correct it.")


class _LookmlLexer(Lexer):
    def peek_multiple(self, length: int) -> str:
        ahead = self.text[self.index : self.index + length]
        if length == 2 and ahead[:1] == ";" and ahead != ";;":
            raise SyntaxError  # lkml would never move past it.
        return ahead

    @staticmethod
    def check_for_expression_block(string: str) -> bool:
        return _TAKES_CODE.match(string) is not None

    def scan_literal(self) -> tokens.LiteralToken:
        word = _WORD.match(self.text, self.index)
        if word is None:
            raise SyntaxError
        self.index = word.end()
        return tokens.LiteralToken(word[0].replace(" ", ""), self.line_number)

    def scan_expression_block(self) -> tokens.ExpressionBlockToken:
        if (end := self.text.find(";;", self.index)) < 0:
            raise IndexError
        code, self.index = self.text[self.index : end], end
        while self.text.startswith(";;;", self.index):
            self.index += 1
        # The parser strips the code, so the token's line is where its first word stands.
        token = tokens.ExpressionBlockToken(code, self.line_number + code[: -len(code.lstrip())].count("\n"))
        self.line_number += code.count("\n")
        return token


class _LookmlParser(Parser):
    """Takes tokens without layout, and lets a key stand twice in a block, as Looker does."""

    def consume_trivia(self, only_newlines: bool = False) -> str:
        return ""

    def check(self, *token_types: type[tokens.Token], skip_trivia: bool = False) -> bool:
        return self.index < len(self.tokens) and isinstance(self.tokens[self.index], token_types)

    def parse_container(self) -> tree.ContainerNode:
        items = []
        while not self.check(tokens.StreamEndToken, tokens.BlockEndToken):
            ahead = [type(token) for token in self.tokens[self.index + 2 : self.index + 4]]
            is_list, is_block = ahead[:1] == [tokens.ListStartToken], tokens.BlockStartToken in ahead
            if not (item := self.parse_list() if is_list else self.parse_block() if is_block else self.parse_pair()):
                raise SyntaxError
            items.append(item)
        return tree.ContainerNode(tuple(items), top_level=True)


def _parameter(node: Any, path: str) -> Parameter:
    if isinstance(node, tree.SyntaxToken):
        return Parameter("", _text(node), path, node.line_number or 1)
    key, line = node.type.value, node.type.line_number
    if isinstance(node, tree.PairNode):
        skipped = node.value.line_number - line if isinstance(node.value, tree.ExpressionSyntaxToken) else 0
        return Parameter(key, _text(node.value), path, line, (), skipped)
    if isinstance(node, tree.ListNode):
        return Parameter(key, "", path, line, tuple(_parameter(item, path) for item in node.items))
    inner = tuple(_parameter(item, path) for item in node.container.items)
    return Parameter(key, node.name.value if node.name else "", path, line, inner)


def _text(token: tree.SyntaxToken) -> str:
    return _ESCAPE.sub(r"\1", token.value) if isinstance(token, tree.QuotedSyntaxToken) else token.value
