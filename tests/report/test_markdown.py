import re
from dataclasses import replace
from itertools import pairwise

import pytest

from lineage_gate.model import Diagnostic, Edge, Graph, Place
from lineage_gate.report import ReportContext, render
from tests.report.samples import ADDED, BOARD, CHANGED, SHOP_EDGES, lineage, verdict
from tests.support.mermaid import parse_mermaid


def markdown(checked, **context):
    return render(checked, "markdown", ReportContext(**context))


def graph_in(report):
    return re.search(r"```mermaid\n(.*?)\n```", report, re.DOTALL)[1]


def test_the_order_in_which_a_reviewer_needs_it():
    new = lineage(
        SHOP_EDGES, {"exposure.finance_board": BOARD}, [Diagnostic("parse-error", "model.old", "no", "o.sql")]
    )
    report = markdown(verdict(CHANGED, ADDED, new=new), prefix="shop", blob_url="https://example.com/blob/1")
    parts = [
        "## ❌ Lineage check failed: 1 breaking lineage change (2 total)",
        "[`shop/models/marts/totals.sql:4`](https://example.com/blob/1/shop/models/marts/totals.sql#L4)",
        "- SUM(amount)\n+ AVG(amount)",
        "`monthly_revenue`",
        "[`finance_board`](https://bi.example.com/boards/7) (Finance board, owned by Finance)",
        "`customers` (`tier`, `value`)",
        "```mermaid",
        "<summary>1 non-breaking change</summary>",
        "<summary>1 node not fully analysed</summary>",
        "lineage-gate accept --reason",
    ]
    places = [report.index(part) for part in parts]
    assert places == sorted(places)
    assert places[0] == 0


def test_the_widest_break_comes_first_below_all_that_the_breaks_reach():
    narrow = replace(CHANGED, column="narrow", impact=(Place("metric.margin", "value"),))
    overview, first, second, *_ = markdown(verdict(narrow, CHANGED)).split("\n### ")
    assert "**Reaches 2 metrics:** `margin`, `monthly_revenue`\n- **Reaches 1 exposure:**" in overview
    assert first.startswith("`totals.total_spent` is computed differently\n")
    assert second.startswith("`totals.narrow`")


def test_nothing_changed_is_one_line():
    assert markdown(verdict()) == "## ✅ Lineage check passed: 0 changes, 0 breaking\n"


def test_what_fails_is_never_folded_away():
    report = markdown(verdict(ADDED, fail_on="any"))
    assert "<details>" not in report
    assert "max_amount" in report


def test_a_pull_request_cannot_add_a_link():
    new = lineage(SHOP_EDGES, {"exposure.finance_board": BOARD | {"url": "https://elsewhere.example.com"}})
    assert "elsewhere" not in markdown(verdict(CHANGED, new=new))


def test_an_override_is_said_first():
    report = markdown(verdict(CHANGED), override_label="agreed", overridden=True)
    assert report.startswith("## ⚠️ Lineage check overridden: 1 breaking lineage change (1 total)\n\nThe label `agreed`")
    assert "lineage-gate accept" not in report


@pytest.mark.parametrize("letter", ["x", "😀", "\u202e", "`"])
def test_any_number_of_findings_fits_a_comment_and_the_rest_is_counted(letter):
    name = letter * 300
    edges = [Edge("model.totals", "total_spent", f"model.{name}{n}", name, "direct") for n in range(50)]
    side = lineage(edges, diagnostics=[Diagnostic("parse-error", f"model.m{n}", name, name) for n in range(99)])
    impact = tuple(Place(edge.target, name) for edge in edges)
    wide = replace(CHANGED, impact=impact, before=name * 9, after=name * 9, message=name, notes=(name,))
    findings = [wide, replace(wide, accepted=name), replace(wide, severity="non-breaking")] * 200
    report = markdown(verdict(*findings, old=side, proven=tuple(side.nodes)))
    assert len(report.encode()) < 64_000
    shown = report.count("- `column-changed`") + report.count("rule `column-changed`")
    *left_out, gaps = map(int, re.findall(r"(\d+) more left out", report))
    assert shown + sum(left_out) == 600
    assert report.count("· `parse-error`") + gaps == 99
    assert "lineage-gate accept" in report


def test_mermaid_parses_the_graph_and_a_large_one_keeps_its_metric():
    chain = ["model.totals", *(f"model.step{n}" for n in range(40)), "metric.end"]
    edges = [Edge(source, "total_spent", target, "total_spent", "direct") for source, target in pairwise(chain)]
    edges += [Edge("model.totals", "total_spent", f"model.fan{n}", "x", "derived") for n in range(600)]
    side = lineage(edges)
    impact = tuple(Graph(side).impact([Place("model.totals", "total_spent")]))
    large = markdown(verdict(replace(CHANGED, impact=impact), old=side))

    shop, cut = parse_mermaid(graph_in(markdown(verdict(CHANGED))), graph_in(large))

    assert shop["edges"] == 4
    assert set(shop["labels"]) == {
        "totals\ntotal_spent",
        "customers\ntier\nvalue",
        "tiers\ntier",
        "metric\nmonthly_revenue",
        "exposure\nfinance_board",
    }
    assert (len(cut["labels"]), cut["edges"]) == (16, 15)
    assert "metric\nend" in cut["labels"]
    assert "leaves out 626 affected nodes" in large


def test_the_graph_of_a_macro_edit_starts_in_every_model_that_it_changes():
    side = lineage([*SHOP_EDGES, Edge("model.refunds", "amount", "model.losses", "amount", "direct")])
    impact = (*CHANGED.impact, Place("model.losses", "amount"), Place("model.refunds", "amount"))
    report = markdown(verdict(replace(CHANGED, impact=impact), old=side))
    assert 'n1["<b>refunds</b><br/>amount"]' in report
    assert "class n0,n1 changed" in report
    assert "leaves out" not in report


def test_a_break_that_reaches_nothing_is_drawn_with_what_it_reads():
    graph = graph_in(markdown(verdict(replace(CHANGED, impact=()))))
    [drawn] = parse_mermaid(graph)
    assert (drawn["edges"], len(drawn["labels"])) == (1, 2)
    assert "n0 --> n1" in graph
    assert graph.endswith("class n1 changed")
