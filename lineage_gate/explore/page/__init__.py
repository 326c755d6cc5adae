"""The lineage page: one file with its data, style and script inside."""

from __future__ import annotations

import json
import re
from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.resources import files

from lineage_gate.explore.page.addresses import Addresses
from lineage_gate.explore.page.changes import ChangeMarks
from lineage_gate.explore.page.data import lineage_data
from lineage_gate.explore.page.review import review_data
from lineage_gate.explore.trace.as_json import Json
from lineage_gate.explore.view import LineageView
from lineage_gate.model import LineageDiff, Verdict
from lineage_gate.report import ReportContext, safe_line

_STYLES = ("theme.css", "frame.css", "canvas.css", "panel.css", "review.css")
# They share one scope, as tsconfig.json checks them. Each may use those before it at once, and the others later.
_SCRIPTS = (
    *("dom", "graph", "references", "findings", "trace", "state"),
    *("scene", "layout", "canvas", "viewport"),
    *("items", "details", "finding-panel", "overview", "panel"),
    *("search", "keys", "theme", "main"),
)


def asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text("utf-8")


def render_page(view: LineageView, title: str, diff: LineageDiff | None = None) -> str:
    """The page of one lineage, or of a diff to which no policy is applied."""
    if diff:
        return render_review(view, title, Verdict(diff, None), ReportContext())
    return _page(title, lineage_data(view, Addresses(view.lineage), ChangeMarks(None)))


def render_review(view: LineageView, title: str, verdict: Verdict, context: ReportContext) -> str:
    """The page of a check. `view` holds both of its sides."""
    addresses = Addresses(view.lineage)
    review = review_data(verdict, context, addresses)
    return _page(title, lineage_data(view, addresses, ChangeMarks(verdict)) | {"review": review})


def _page(title: str, content: Json) -> str:
    style = "\n".join(map(asset, _STYLES))
    script = "\n".join(['"use strict";', *(asset(f"{name}.js") for name in _SCRIPTS)])
    # With no `<`, nothing in the data can close its element. `#` could start a CI command when the page is printed.
    data = json.dumps(content, separators=(",", ":")).replace("<", "\\u003c").replace("#", "\\u0023")
    policy = f"default-src 'none'; img-src data:; base-uri 'none'; style-src {_hash(style)}; script-src {_hash(script)}"
    parts = {"policy": policy, "title": escape(safe_line(title)), "style": style, "data": data, "script": script}
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: parts[slot[1]], asset("page.html"))


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
