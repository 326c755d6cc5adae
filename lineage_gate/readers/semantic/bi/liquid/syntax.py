"""The tree of a Liquid template, with Looker's own tags."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from lineage_gate.readers.semantic.entry import Malformed

_MARKUP = re.compile(r"\{%(-?)((?:(?!\{%).)*?)(-?)%\}|\{\{(-?)((?:(?!\{\{).)*?)(-?)\}\}", re.DOTALL)
_ENVIRONMENT = re.compile(r"--[ \t]*if[ \t]+(prod|dev)[ \t]*--(.*)", re.IGNORECASE)
_WORD = re.compile(r"""'[^']*'|"[^"]*"|[=!<>]=|<>|\.\.|[\w-]+(?:\.\w+)*\??|\S""")
_BLOCKS = {"if", "unless", "case", "for", "capture", "condition", "incrementcondition", "comment", "raw"}
_ARMS = {"if": {"elsif", "else"}, "unless": {"elsif", "else"}, "case": {"when", "else"}, "for": {"else"}}
_TAGS = {"assign", "parameter", "date_start", "date_end", "table_date_range", "table_date_range_last", "echo"}
_DEEPEST = 50


@dataclass(eq=False, slots=True)
class LiquidNode:
    """A tag, or `text`. `{{ x }}` is the tag `echo`."""

    tag: str
    words: tuple[str, ...]
    body: list[LiquidNode] = field(default_factory=list)
    arms: list[LiquidNode] = field(default_factory=list)
    """Its `elsif`, `when` and `else` tags."""


def has_liquid(text: str) -> bool:
    return "{%" in text or "{{" in text or ("--" in text and _ENVIRONMENT.search(text) is not None)


def parse_template(text: str, line: int) -> list[LiquidNode]:
    """The template's nodes. Raises `Malformed` at `line` if its tags do not pair up."""
    text = _ENVIRONMENT.sub(lambda found: f"{{% if _mode == '{found[1].lower()}' %}}{found[2]}\n{{% endif %}}", text)
    blocks = [LiquidNode("", ())]
    position, trims = 0, False
    for found in _MARKUP.finditer(text):
        block = blocks[-1]
        body = (block.arms or [block])[-1].body
        words = tuple(_WORD.findall(found[2] if found[5] is None else f"echo {found[5]}")) or ("",)
        node = LiquidNode(words[0], words[1:])
        if block.tag in {"raw", "comment"} and node.tag != f"end{block.tag}":
            continue
        before = text[position : found.start()].lstrip() if trims else text[position : found.start()]
        body.append(LiquidNode("text", (before.rstrip() if found[1] or found[4] else before,)))
        position, trims = found.end(), bool(found[3] or found[6])
        if node.tag in _BLOCKS or node.tag in _TAGS:
            body.append(node)
            blocks += [node] * (node.tag in _BLOCKS)
        elif node.tag in _ARMS.get(block.tag, ()):
            block.arms.append(node)
        elif block.tag and node.tag == f"end{block.tag}":
            if blocks.pop().tag == "comment":
                body.clear()
        elif node.tag != "#":
            raise Malformed(f"the Liquid tag `{node.tag}` is unknown or out of place. Check the tags around it", line)
        if len(blocks) > _DEEPEST:
            raise Malformed(f"its Liquid is nested more than {_DEEPEST} deep. Simplify it", line)
    if tag := blocks[-1].tag:
        raise Malformed(f"the Liquid tag `{tag}` is never closed. Add `{{% end{tag} %}}`", line)
    return [*blocks[0].body, LiquidNode("text", (text[position:].lstrip() if trims else text[position:],))]
