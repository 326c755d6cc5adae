"""How the reports show an example, whatever found it."""

import json
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from lineage_gate import extract_lineage, lineage_diff
from lineage_gate.model import Verdict
from lineage_gate.model.consequences.example import ExampleRows, ExampleTable, NestedCell
from lineage_gate.report import ReportContext, render
from tests.support.runner_log import commands_in

SQL = "select customer_id, {}(amount) as revenue from orders group by 1"
DIFF = lineage_diff(*(extract_lineage({"totals": SQL.format(function)}) for function in ("sum", "avg")))
[FINDING] = DIFF.findings


def table(columns, *rows):
    return ExampleTable(tuple(columns.split()), rows)


ORDERS = ("source.orders", table("customer_id amount", (1, 10), (1, 20)))
HALVED = ExampleRows((ORDERS,), table("customer_id revenue", (1, 30)), table("customer_id revenue", (1, 15.0)))


def report(format, *findings, colour=False):
    return render(Verdict(replace(DIFF, findings=findings), "breaking"), format, ReportContext(colour=colour))


def shown(format, **changes):
    return report(format, replace(FINDING, example=replace(HALVED, **changes)))


def results(old, new, columns="id revenue"):
    return shown("text", old=table(columns, *old), new=table(columns, *new))


def test_the_terminal():
    assert (
        "  example: for these 2 rows of orders, revenue was 30 and is now 15\n"
        "    input orders\n"
        "           | customer_id | amount\n"
        "           | 1           | 10\n"
        "           | 1           | 20\n"
        "    result totals\n"
        "           | customer_id | revenue\n"
        "       old | 1           | 30 *\n"
        "       new | 1           | 15 *\n"
        "Lineage check failed"
    ) in shown("text")
    assert "| \x1b[1;31m30 *\x1b[0m" in report("text", replace(FINDING, example=HALVED), colour=True)


def test_the_comment():
    assert (
        "**Example:** for these 2 rows of `orders`, `revenue` was `30` and is now `15`.\n\n"
        "Input `orders`\n\n| `customer_id` | `amount` |\n| --- | --- |\n| 1 | 10 |\n| 1 | 20 |\n\n"
        "Result `totals`\n\n|  | `customer_id` | `revenue` |\n| --- | --- | --- |\n"
        "| old | 1 | **30** ◀ |\n| new | 1 | **15** ◀ |\n"
    ) in shown("markdown")
    assert "<summary>Example" not in shown("markdown")


def test_the_json():
    assert json.loads(shown("json"))["findings"][0]["example"] == {
        "inputs": [{"node": "source.orders", "columns": ["customer_id", "amount"], "rows": [[1, 10], [1, 20]]}],
        "old": {"columns": ["customer_id", "revenue"], "rows": [[1, 30]]},
        "new": {"columns": ["customer_id", "revenue"], "rows": [[1, 15]]},
        "translated_from": None,
    }


@pytest.mark.parametrize(
    ("old", "new", "summary"),
    [
        ([(1, None)], [(1, "NULL")], "revenue was NULL and is now 'NULL'"),
        ([(1, "")], [(1, "it's ")], "revenue was '' and is now 'it''s '"),
        ([(1, 1)], [(1, True)], "revenue was 1 and is now true"),
        ([(1, 1)], [(2, "1")], "revenue was 1 and is now '1'"),
        ([(1, 5), (2, 0.5)], [(2, 0.25), (1, 5.0)], "revenue was 0.5 and is now 0.25"),
        ([(1, "x" * 99 + "a")], [(1, "x" * 99 + "b")], "revenue was ...xxxxxxxxxxa' and is now ...xxxxxxxxxxb'"),
        ([(1, NestedCell('["a"]'))], [(1, NestedCell("[]"))], 'revenue was ["a"] and is now []'),
        ([(1, 5), (2, 6)], [(1, 6), (2, 5)], "totals differs in 2 rows"),
        ([(1, 5)], [(1, 5), (1, 5)], "totals had 1 row and now has 2"),
        ([(1, 5)], [], "totals had 1 row and now has none"),
        ([], [(1, 5)], "totals had no rows and now has 1"),
    ],
)
def test_the_summary(old, new, summary):
    assert f"of orders, {summary}\n" in results(old, new)


def test_each_old_row_stands_above_the_new_one_that_is_most_like_it():
    assert (
        "       old | 1  | 'a'  | 5 *\n"
        "       new | 1  | 'a'  | 6 *\n"
        "       old | 2  | 'b'  | 7\n"
        "      both | 3  | '名' | 8\n"
    ) in results([(3, "名", 8), (2, "b", 7), (1, "a", 5)], [(1, "a", 6), (3, "名", 8)], "id name revenue")


def test_a_column_of_one_side_is_blank_on_the_other():
    text = shown("text", old=table("a revenue revenue", (1, 2, 3)), new=table("REVENUE b", (4, None)))
    assert "old | 1 | 2 *     | 3       |\n       new |   | 4 *     |         | NULL\n" in text


def test_a_wide_and_long_result_keeps_what_differs():
    columns, same = " ".join(f"c{n}" for n in range(30)), [(n,) * 30 for n in range(20)]
    text = results([*same, (*[77] * 29, 1)], [*same, (*[77] * 29, 2)], columns)
    assert "| c6 | c29\n       old | 77 " in text
    assert "and 10 more rows and 22 more columns" in text


def test_empty_inputs_and_the_translation_are_named():
    inputs = (("source.refunds", table("id")), ("model.days", table("", ())))
    text, markdown = (shown(format, inputs=inputs, translated_from="bigquery") for format in ("text", "markdown"))
    assert "for this row of days," in text
    assert "1 row of NULLs" in text
    assert "(refunds has no rows)\n    (translated from bigquery, and run on DuckDB)\n" in text
    assert "Note: `refunds` has no rows; translated from `bigquery`, and run on DuckDB." in markdown
    assert "with no input rows, revenue" in shown("text", inputs=())


@pytest.mark.parametrize(
    "text",
    [
        "a|b\\|c\\\\|d",
        "`` @octocat #1 <img src=x> [a](b)",
        "\n::error::x\r\x1b[2J\0\u202e",
        "::error::x ##[error]y",
        "</details>\n\n# x",
        "**\ud800\\",
    ],
    ids=ascii,
)
def test_names_and_values_stay_text(text):
    old, new = (ExampleTable((text, "n"), ((value, 1),)) for value in (text, None))
    changes = {"inputs": ((f"source.{text}", old),), "old": old, "new": new, "translated_from": text}
    printed = shown("text", **changes)
    assert not commands_in(printed)
    assert all(line.isprintable() for line in printed.split("\n"))
    assert printed.count("\n") == shown("text").count("\n")

    def structure(markdown):
        tokens = MarkdownIt().enable("table").parse(markdown)
        inner = [child for token in tokens for child in token.children or ()]
        words = "".join(child.content for child in inner if child.type == "text")
        return [token.type for token in tokens], {child.type for child in inner} - {"em_open", "em_close"}, words

    def plain(own):
        return replace(own, columns=("a", "n"), rows=tuple((value and "a", n) for value, n in own.rows))

    harmless = {"inputs": (("source.a", plain(old)),), "old": plain(old), "new": plain(new), "translated_from": "a"}
    assert structure(shown("markdown", **changes)) == structure(shown("markdown", **harmless))


def test_an_entry_for_several_findings_shows_the_example_of_any_under_its_own_node():
    first, second = (replace(FINDING, node=node, origin="macro cents") for node in ("model.a", "model.b"))
    findings = replace(first, effects=(first,)), replace(second, effects=(second,), example=HALVED)
    assert "    result b\n" in report("text", *findings)
    assert "Result `b`" in report("markdown", *findings)


def test_a_finding_on_one_line_has_its_example_in_a_folded_section():
    markdown = report("markdown", replace(FINDING, example=HALVED, accepted="Intended"))
    assert "<summary>Example rows for 1 change</summary>\n\n**Example of `totals.revenue`:** for these" in markdown


def test_examples_fit_the_comment_and_push_nothing_out():
    wide = ExampleTable(tuple("名" * 50 + str(n) for n in range(20)), (("値" * 500,) * 20,) * 8)
    example = ExampleRows((("source.orders", wide),), wide, replace(wide, rows=()))
    findings = [replace(FINDING, column=f"c{n}") for n in range(100)]
    markdown = report("markdown", *(replace(finding, example=example) for finding in findings))
    assert 40_000 < len(markdown.encode()) < 65_000
    assert set(report("markdown", *findings).splitlines()) <= set(markdown.splitlines())
    assert "left out for lack of space.** `lineage-gate diff --examples`" in markdown
