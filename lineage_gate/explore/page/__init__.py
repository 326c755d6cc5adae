"""The lineage page: one file with its data, style and script inside."""

from __future__ import annotations

import json
import re
from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.resources import files

from lineage_gate.explore.page.data import page_data
from lineage_gate.explore.view import LineageView
from lineage_gate.model import LineageDiff, Verdict
from lineage_gate.report import ReportContext, safe_line

_STYLES = ("theme.css", "frame.css", "canvas.css", "panel.css")
# They share one scope, as tsconfig.json checks them, and main.js must come last.
_SCRIPTS = (
    "dom",
    "graph",
    "trace",
    "state",
    "scene",
    "layout",
    "canvas",
    "viewport",
    "panel",
    "search",
    "keys",
    "main",
)


def asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text("utf-8")


def render_page(view: LineageView, title: str, diff: LineageDiff | None = None) -> str:
    style = "\n".join(map(asset, _STYLES))
    script = "\n".join(['"use strict";', *(asset(f"{name}.js") for name in _SCRIPTS)])
    # With no `<`, nothing in the data can close its element. `#` could start a CI command when the page is printed.
    data = json.dumps(page_data(view, diff), separators=(",", ":")).replace("<", "\\u003c").replace("#", "\\u0023")
    policy = f"default-src 'none'; img-src data:; base-uri 'none'; style-src {_hash(style)}; script-src {_hash(script)}"
    parts = {"policy": policy, "title": escape(safe_line(title)), "style": style, "data": data, "script": script}
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: parts[slot[1]], asset("page.html"))


def render_review(view: LineageView, title: str, verdict: Verdict, context: ReportContext) -> str:
    """The page of a check. `view` holds both of its sides."""
    return render_page(view, title, verdict.diff)


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
