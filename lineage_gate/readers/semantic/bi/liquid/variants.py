"""The texts that a Liquid template may render to: enough of them to take each branch once.

Nothing is known of the query, so a test is assumed to hold, and a later rendering assumes that it does not. One
rendering gives a test the same answer everywhere, which keeps a column together with the join that supplies it.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from lineage_gate.model import digest
from lineage_gate.readers.semantic.bi.liquid.syntax import LiquidNode
from lineage_gate.readers.semantic.entry import Malformed

Choices = Callable[[str], Sequence[str]]
"""Takes a parameter's name. Returns its allowed values if it is unquoted, and else nothing."""
OPEN, CLOSE = "\ue000", "\ue001"
"""These surround the description of a value that only the query knows."""

_MOST_WORK = 2_000_000
_LONGEST_DESCRIPTION = 160


class _QueryValue(NamedTuple):
    description: str


_Value = str | list[str] | _QueryValue
_Test = tuple[str, str]
"""A subject and the literal that it equals, or any other test and the empty text."""

_FILTERS: dict[str, Callable[[str, str], _Value]] = {
    "split": lambda text, other: text.split(other) if other else list(text),
    "strip": lambda text, _: text.strip(),
    "upcase": lambda text, _: text.upper(),
    "downcase": lambda text, _: text.lower(),
}


@dataclass(slots=True)
class LiquidVariant:
    text: str
    when: str
    """The assumptions that give this text, in words."""
    shown: set[LiquidNode]
    """The texts and tags that went into it."""


def variants_of(
    nodes: list[LiquidNode], line: int, choices: Choices, is_sql: Callable[[str], bool]
) -> list[LiquidVariant]:
    renderer = _BranchRenderer(line, choices)
    found: dict[str, LiquidVariant] = {}
    first: dict[_Test, bool] | None = None
    while renderer.pending:
        site, assumed = renderer.pending.popleft()
        if site in renderer.taken:
            continue
        text = renderer.render(nodes, assumed)
        own = [_in_words(*fact) for fact in renderer.facts.items() if fact not in (first or {}).items()]
        first = renderer.facts if first is None else first
        variant = found.setdefault(text.strip(), LiquidVariant(text, "", set()))
        variant.shown |= renderer.shown
        variant.when += (" or " if variant.when else "") + " and ".join(own)
    variants = list(found.values())
    variants = _usable(variants, is_sql) if variants[1:] else variants
    shown = {node for own in variants for node in own.shown}
    # So that an edit shows even there.
    if skipped := [word for node in _leaves(nodes) if node not in shown for word in node.words]:
        variants[0].when += f" #{digest(*(' '.join(word.split()) for word in skipped))[:8]}"
    return variants


def _usable(variants: list[LiquidVariant], is_sql: Callable[[str], bool]) -> list[LiquidVariant]:
    """Leaves out what is no SQL and has no text of its own, as when none of a parameter's values is taken."""
    valid = {own.text for own in variants if is_sql(own.text)}
    shown = {node for own in variants if own.text in valid for node in own.shown}
    kept = [own for own in variants if own.text in valid or any(node.tag == "text" for node in own.shown - shown)]
    return kept or variants[:1]


def _leaves(nodes: list[LiquidNode]) -> Iterator[LiquidNode]:
    for node in nodes:
        if node.body or node.arms:
            yield from _leaves([*node.body, *node.arms])
        elif "".join(node.words).strip():
            yield node


def _in_words(test: _Test, holds: bool) -> str:
    subject, literal = test
    return f"{subject} {'==' if holds else '!='} {literal}" if literal else f"{'' if holds else 'not '}{subject}"


def _described(value: _Value) -> str:
    if isinstance(value, _QueryValue):
        return value.description
    return f"<{value if isinstance(value, str) else ', '.join(value)}>".replace(OPEN, "[").replace(CLOSE, "]")


def _as_text(value: _Value) -> str:
    return f"{OPEN}{value.description}{CLOSE}" if isinstance(value, _QueryValue) else "".join(value)


def _unless_known(value: _Value) -> _Value:
    """A text that holds a value of the query's is not known either."""
    return _QueryValue(_described(value)) if isinstance(value, str) and OPEN in value else value


def _split(words: Sequence[str], *separators: str) -> list[list[str]]:
    return [list(group) for apart, group in groupby(words, lambda word: word in separators) if not apart]


class _BranchRenderer:
    def __init__(self, line: int, choices: Choices) -> None:
        self.pending: deque[tuple[object, dict[_Test, bool]]] = deque([(None, {})])
        """The answers still to be given, each with the assumptions that lead to it."""
        self.taken: set[object] = set()
        self.shown: set[LiquidNode] = set()
        self.facts: dict[_Test, bool] = {}
        self._assumed: dict[_Test, bool] = {}
        self._planned: set[object] = set()
        self._variables: dict[str, _Value] = {}
        self._line, self._choices, self._work = line, choices, 0

    def render(self, nodes: list[LiquidNode], assumed: dict[_Test, bool]) -> str:
        self._assumed, self.facts, self._variables, self.shown = assumed, {}, {}, set()
        return self._text(nodes)

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > _MOST_WORK:
            raise Malformed("its Liquid has too many branches or loops to read them all. Simplify it", self._line)

    def _text(self, nodes: list[LiquidNode]) -> str:
        self._spend(10)
        return "".join(map(self._node, nodes))

    def _node(self, node: LiquidNode) -> str:
        self._spend(10 + sum(map(len, node.words)))
        if "".join(node.words).strip() and not node.body:
            self.shown.add(node)
        words = node.words
        match node.tag:
            case "text":
                return words[0]
            case "if" | "unless" | "case":
                return self._text(self._branch(node))
            case "for":
                return self._loop(node)
            case "assign" | "capture":
                value = self._value(words[2:]) if node.tag == "assign" else self._text(node.body)
                self._variables["".join(words[:1])] = value
                return ""
            case "condition" | "incrementcondition":
                return f"LIQUID('{' '.join([node.tag, *words]).replace(chr(39), '')}', {self._text(node.body)}\n)"
            case "raw" | "comment":
                return self._text(node.body)
            case "echo":
                return self._output(node, self._value(words))
            case "parameter":
                return self._output(node, _QueryValue(f"{''.join(words)}._parameter_value"))
        return f"{OPEN}{' '.join([node.tag, *words])}{CLOSE}"

    def _output(self, node: LiquidNode, value: _Value) -> str:
        if not isinstance(value, _QueryValue):
            self._spend(len(value))
            return "".join(value)
        if field := re.fullmatch(r"([\w.]+)\._sql", value.description):
            return f"${{{field[1]}}}"
        parameter = re.fullmatch(r"([\w.]+)\._parameter_value", value.description)
        if not (parameter and (allowed := sorted(self._choices(parameter[1])))):
            return _as_text(value)
        chosen = (own for own in allowed[:-1] if self._holds((node, own), (value.description, _described(own))))
        return next(chosen, allowed[-1])

    def _branch(self, node: LiquidNode) -> list[LiquidNode]:
        if node.tag != "case" and self._condition(node, node.words) == (node.tag == "if"):
            return node.body
        self.shown.update(node.body if node.tag == "case" else ())
        for arm in node.arms:
            tests = [word for own in _split(arm.words, ",", "or") for word in ("or", *node.words, "==", *own)]
            if arm.tag == "else" or self._condition(arm, tests[1:] if arm.tag == "when" else arm.words):
                return arm.body
        return []

    def _condition(self, node: LiquidNode, words: Sequence[str]) -> bool:
        """Liquid has no brackets, and groups `and` and `or` from the right."""
        links = [word for word in words if word in {"and", "or"}]
        holds = False
        for index, (own, link) in enumerate(zip(_split(words, "and", "or"), [*links, ""], strict=False)):
            holds = self._comparison(node, index, own)
            if holds == (link == "or"):
                break
        return holds

    def _comparison(self, node: LiquidNode, index: int, words: list[str]) -> bool:
        signs = [word for word in words if word in {"==", "!=", "<>", "<", ">", "<=", ">=", "contains"}]
        sides = [_unless_known(self._value(own)) for own in _split(words, *signs)]
        if not signs and sides[0] in ("true", "false"):
            return sides[0] == "true"
        if len(sides) != 2 or signs[0] not in {"==", "!=", "<>"}:
            return self._holds((node, index), (f" {' '.join(signs)} ".join(map(_described, sides)), ""))
        subject, other = sorted(sides, key=lambda side: not isinstance(side, _QueryValue))
        if not isinstance(subject, _QueryValue):
            return (subject == other) == (signs[0] == "==")
        test = (subject.description, _described(other))
        return self._holds((node, index), (" == ".join(test), "") if isinstance(other, _QueryValue) else test) == (
            signs[0] == "=="
        )

    def _holds(self, site: object, test: _Test) -> bool:
        """Answers the test, and plans one rendering in which this place gets the other answer."""
        known = self._assumed | self.facts
        self._spend(len(known))
        rivals = [other for other, holds in known.items() if holds and other != test and other[0] == test[0]]
        holds = self.facts.setdefault(test, known.get(test, not rivals))
        self.taken.add((site, holds))
        if (site, not holds) not in self._planned:
            self._planned.add((site, not holds))
            self.pending.append(((site, not holds), self.facts | dict.fromkeys(rivals, False) | {test: not holds}))
        return holds

    def _loop(self, node: LiquidNode) -> str:
        """A loop over what only the query knows is taken once, or not at all."""
        over = self._value(node.words[2:])
        items: Sequence[_Value] = over if isinstance(over, list) else []
        if not isinstance(over, list) and self._holds(node, (f"any of {_described(over)}", "")):
            items = [_QueryValue(f"one of {_described(over)}")]
        texts = []
        for index, item in enumerate(items, 1):
            place = {"index": index, "index0": index - 1, "first": index == 1, "last": index == len(items)}
            self._variables |= {f"forloop.{key}": str(value).lower() for key, value in place.items()}
            self._variables["".join(node.words[:1])] = item
            texts.append(self._text(node.body))
        return "".join(texts if items else (self._text(arm.body) for arm in node.arms))

    def _value(self, words: Sequence[str]) -> _Value:
        first, *filters = _split(words, "|") or [[]]
        value = self._term(first)
        for name, *rest in filters:
            argument = self._term(rest[1:])
            if name in ("append", "prepend"):
                texts = _as_text(value), _as_text(argument)
                value = "".join(texts if name == "append" else reversed(texts))
                self._spend(len(value))
            elif name in _FILTERS and isinstance(value, str) and isinstance(argument, str) and OPEN not in value:
                value = _FILTERS[name](value, argument)
                self._spend(len(value))
            else:
                text = f"{_described(value)} | {name} {_described(argument) if rest else ''}".strip()
                value = _QueryValue(text if len(text) <= _LONGEST_DESCRIPTION else f"{text[:40]} #{digest(text)[:8]}")
        return value

    def _term(self, words: Sequence[str]) -> _Value:
        match words:
            case []:
                return ""
            case [word] if word in self._variables:
                return self._variables[word]
            case [word] if word[0] in "'\"":
                return word[1:-1]
            case [word] if word in {"true", "false"} or re.fullmatch(r"-?\d+(\.\d+)?", word):
                return word
            case ["(", low, "..", high, ")"]:
                ends = [self._term([end]) for end in (low, high)]
                numbers = [int(end) for end in ends if isinstance(end, str) and re.fullmatch(r"\d{1,3}", end)]
                if len(numbers) == 2:
                    return [str(number) for number in range(numbers[0], numbers[1] + 1)]
            case [word]:
                head, dot, rest = word.partition(".")
                return _QueryValue(_described(self._variables[head]) + dot + rest if head in self._variables else word)
        text = "".join(_described(self._term([word])) for word in words)
        return _QueryValue(text if len(text) <= _LONGEST_DESCRIPTION else f"{text[:40]} #{digest(text)[:8]}")
