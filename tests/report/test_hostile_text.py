import json
import re
import unicodedata

import pytest
from markdown_it import MarkdownIt

from lineage_gate.report import (
    FORMATS,
    ReportContext,
    mermaid_label,
    render,
    render_markdown_error,
    safe_line,
    safe_text,
)
from tests.report.samples import HOSTILE, hostile_verdict
from tests.support.mermaid import parse_mermaid
from tests.support.runner_log import commands_in

GFM = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def report(text, format):
    context = ReportContext(text, False, lambda *_: text, text, "https://example.com/blob/1", text)
    return render(hostile_verdict(text), format, context)


def structure(markdown):
    """The blocks, and all markup in them but code spans."""
    blocks = GFM.parse(markdown)
    inline = [child.type for block in blocks for child in block.children or ()]
    html = [block.content for block in blocks if block.type == "html_block"]
    return [block.type for block in blocks], [kind for kind in inline if kind not in ("text", "code_inline")], html


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("text", HOSTILE, ids=range(len(HOSTILE)))
def test_no_command_or_control_character_gets_through(text, format):
    printed = report(text, format)
    expected = ["error", "warning", "warning"] if format == "github" else []
    assert [command.name for command in commands_in(printed)] == expected
    assert not {unicodedata.category(one) for one in printed.replace("\n", "")} & {"Cc", "Cf", "Cs", "Zl"}


@pytest.mark.parametrize("text", HOSTILE, ids=range(len(HOSTILE)))
def test_json_keeps_the_text_exactly(text):
    assert json.loads(report(text, "json"))["findings"][0]["column"] == text


@pytest.mark.parametrize("text", HOSTILE, ids=range(len(HOSTILE)))
def test_text_adds_no_line_and_no_markup(text):
    assert report(text, "text").count("\n") == report("plain", "text").count("\n")
    assert structure(report(text, "markdown")) == structure(report("plain", "markdown"))
    errors = [render_markdown_error(one, ReportContext(one)) for one in (text, "plain")]
    assert structure(errors[0]) == structure(errors[1])


def test_what_github_would_link_or_notify_lies_in_code():
    blocks = GFM.parse(report(" ".join(HOSTILE[6:9]), "markdown"))
    words = " ".join(child.content for block in blocks for child in block.children or () if child.type == "text")
    assert not re.search(r"[@#$]|GH-|:tada|example\.com", words)


def test_mermaid_shows_hostile_names_as_they_are():
    names = [text[:36].rstrip() for text in HOSTILE]
    graphs = [
        block.content for name in names for block in GFM.parse(report(name, "markdown")) if block.info == "mermaid"
    ]
    for name, graph in zip(names, parse_mermaid(*graphs), strict=True):
        assert graph["edges"] == 2
        assert graph["labels"][0] == f"{safe_line(name)}\n{safe_line(name)}"


def test_mermaid_finds_no_formula_or_icon_once_it_has_decoded_a_label():
    decoded = re.sub(r"#(\d+);", lambda code: chr(int(code[1])), mermaid_label("$$$x$$ fab:fa-user"))
    assert not re.search(r"\$\$|fa\w?:fa-", decoded)
    assert decoded.replace("<b></b>", "") == "$$$x$$ fab:fa-user"


def test_the_filter_leaves_ordinary_text_alone_and_may_be_applied_twice():
    ordinary = "select a::int, 'größe', '売上'\n\tfrom t -- # [x]\n"
    assert safe_text(ordinary) == ordinary
    assert all(safe_text(safe_text(text)) == safe_text(text) for text in HOSTILE)
