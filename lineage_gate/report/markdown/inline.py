"""Repository text as Markdown that stays text.

Backslashes do not stop GitHub from turning `@name`, `#12`, `:emoji:` or an address into something else. A code span
does, so everything but ordinary words goes into one.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby
from urllib.parse import quote

from lineage_gate.report.escape import safe_line
from lineage_gate.report.wording import shortened

_WORD = re.compile(r"""[("']?(?:[^\W_]+(?:['-][^\W\d_]+)*)[)"']?[.,;:?]?""")
_HANDLE = re.compile(r"@[^\W_]+(?:(?:-+|[_./])[^\W_]+)*-?", re.ASCII)
_WEB_ADDRESS = re.compile(r"https?://[^\s/]", re.IGNORECASE)


def code(text: str, limit: int = 160) -> str:
    text = shortened(safe_line(text), limit) or " "
    ticks = "`" * (_longest_tick_run(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"{ticks}{text}{ticks}"


def prose(text: str, limit: int = 400) -> str:
    """Words as they are, and each run of anything else as code. It must not open a line."""
    tokens = shortened(safe_line(" ".join(text.split())), limit).split()
    runs = groupby(tokens, key=lambda token: _WORD.fullmatch(token) is not None)
    return " ".join(" ".join(run) if words else _code_run(" ".join(run), limit) for words, run in runs)


def sentence(text: str, limit: int = 400) -> str:
    """`prose` for text whose author marked code with backticks."""
    pieces = re.split(r"(?<!\S)`([^`]+)`([.,;:?]?)(?!\S)", shortened(text, limit))
    parts = [prose(pieces[0])]
    for marked, stop, words in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        parts += [code(marked, limit) + stop, prose(words)]
    return " ".join(filter(None, parts))


def mention(handle: str) -> str:
    """A login or team, so that it is notified. Anything else stays text."""
    return handle if _HANDLE.fullmatch(handle) and len(handle) <= 160 else code(handle)


def link(markdown: str, address: str) -> str:
    """The Markdown as a link, or unchanged if the address is not that of a web page."""
    if not _WEB_ADDRESS.match(address) or len(address) > 500:
        return markdown
    return f"[{markdown}]({quote(address, safe='/:?=&#%+,;~', errors='replace')})"


def fenced(language: str, lines: Sequence[str]) -> str:
    """A code block. The lines must have passed through `safe_line`."""
    body = "\n".join(lines)
    fence = "`" * max(_longest_tick_run(body) + 1, 3)
    return f"{fence}{language}\n{body}\n{fence}"


def _code_run(run: str, limit: int) -> str:
    stop = run[-1] if len(run) > 1 and run[-1] in ".,;:" and run[-2] != "." else ""
    if run.removesuffix(stop)[1:].endswith(")") and run.count(")") > run.count("("):
        stop = f"){stop}"
    return code(run.removesuffix(stop), limit + 10) + stop


def _longest_tick_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
