from dataclasses import replace

import pytest

from lineage_gate.model import Diagnostic, Edge, EdgeChange, InputError, Place
from lineage_gate.report import FORMATS, ReportContext, render
from tests.report.samples import ADDED, BOARD, CHANGED, SHOP_EDGES, lineage, verdict

ACCEPTED = replace(CHANGED, accepted="Finance asked for the mean")


def lines(checked, **context):
    return render(checked, "text", ReportContext(**context)).splitlines()


def test_the_documented_form():
    assert lines(verdict(CHANGED, ADDED)) == [
        "breaking: changed edge raw.orders.amount -> totals.total_spent: SUM(amount) => AVG(amount) [column-changed]",
        "  at models/marts/totals.sql:4",
        "  reaches metric monthly_revenue, exposure finance_board (Finance), 3 columns in 2 models",
        "non-breaking: added column totals.max_amount [column-added]",
        "  added edge raw.orders.amount -> totals.max_amount",
        "Lineage check failed: 1 breaking lineage change (2 total).",
    ]


@pytest.mark.parametrize(
    ("findings", "fail_on", "closing"),
    [
        ((), "breaking", "Lineage check passed: 0 changes, 0 breaking."),
        ((ADDED,), "breaking", "Lineage check passed: 1 change, 0 breaking."),
        ((ADDED, ADDED), "breaking", "Lineage check passed: 2 changes, 0 breaking."),
        ((CHANGED, CHANGED), "breaking", "Lineage check failed: 2 breaking lineage changes (2 total)."),
        ((CHANGED, ACCEPTED), "breaking", "Lineage check failed: 1 breaking lineage change (2 total, 1 accepted)."),
        ((ACCEPTED,), "any", "Lineage check passed: 1 change, 0 breaking, 1 accepted."),
        ((ADDED,), "any", "Lineage check failed: 1 lineage change (0 breaking)."),
        ((CHANGED, ADDED), "none", "Lineage check passed: 2 changes, 1 breaking."),
        ((CHANGED, ADDED), None, "Lineage diff: 2 changes, 1 breaking."),
    ],
)
def test_closing_line(findings, fail_on, closing):
    assert lines(verdict(*findings, fail_on=fail_on))[-1] == closing


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_shows_reasons_notes_and_proofs(format):
    noted = replace(ACCEPTED, notes=("assumed that the key is unique",))
    report = render(verdict(noted, proven=("model.tiers",)), format, ReportContext())
    assert "Finance asked for the mean" in report
    assert "assumed that the key is unique" in report
    assert "proven" in report.lower()


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_a_metric_on_a_dashboard_is_named_as_people_know_it(format):
    shown = Edge("metric.monthly_revenue", "value", "exposure.finance_board", None, "direct")
    about = {shown.source: {"label": "Monthly Revenue"}, shown.target: BOARD | {"label": "Sales", "type": "dashboard"}}
    side, checked = lineage([*SHOP_EDGES, shown], about), verdict(CHANGED)
    checked = replace(checked, diff=replace(checked.diff, old=side, new=side))
    text = render(checked, format, ReportContext()).replace("\\", "")
    assert "This changes Monthly Revenue on the Sales dashboard (Finance)." in text


def test_a_wide_change_stays_short():
    edges = tuple(EdgeChange(Edge("model.a", f"c{n}", "model.b", f"c{n}", "direct"), "added") for n in range(500))
    impact = (
        *(Place(f"metric.m{n}", "value") for n in range(40)),
        *(Place(f"model.m{n}", column) for n in range(300) for column in "ab"),
        *(Place(f"model.whole{n}", None) for n in range(7)),
        Place("cube.orders", "revenue"),
    )
    assert lines(verdict(replace(CHANGED, edges=edges, impact=impact)))[5:-1] == [
        "  added edge a.c3 -> b.c3",
        "  and 496 more edges",
        "  reaches metric m0, metric m1, metric m10, 37 more metrics, 1 member in 1 cube, 600 columns in 300 models, "
        "all of 7 models",
    ]


def test_columns_are_named_when_no_metric_or_exposure_is_reached():
    impact = (Place("model.a", "x"), Place("model.a", "y"), Place("model.b", None), Place("model.c", "z"))
    assert "  reaches 3 columns in 2 models, all of 1 model: a.x, a.y, b, …" in lines(
        verdict(replace(CHANGED, impact=impact))
    )


def test_the_owner_of_a_removed_exposure_comes_from_the_old_side():
    assert "exposure finance_board (Finance)" in lines(verdict(CHANGED, new=lineage()))[2]


def test_gaps_take_one_line():
    gaps = [Diagnostic("parse-error", f"model.m{n // 2}", "no") for n in range(10)]
    assert lines(verdict(new=lineage(SHOP_EDGES, diagnostics=gaps)))[:-1] == [
        "Not fully analysed: m0, m1, m2 and 2 more. `lineage-gate doctor` says why."
    ]


def test_a_terminal_gets_colour_the_source_line_and_the_next_step():
    source = {("models/marts/totals.sql", 4): "    avg(amount) as total_spent \x1b[2J\r"}
    shown = lines(
        verdict(CHANGED), colour=True, source_line=lambda *place: source[place], accept_command="lineage-gate accept"
    )
    assert shown[0].startswith("\x1b[1;31mbreaking:\x1b[0m changed edge")
    assert shown[2] == "\x1b[2m     4 | avg(amount) as total_spent \\x1b[2J\x1b[0m"
    assert shown[-3] == "About the rule: lineage-gate explain column-changed"
    assert shown[-2].endswith(": lineage-gate accept")


def test_no_source_line_is_quoted_for_what_is_gone():
    shown = lines(verdict(replace(CHANGED, rule="column-removed")), source_line=lambda *_: "another column")
    assert not any("another column" in line for line in shown)


def test_an_unknown_format_is_refused():
    with pytest.raises(InputError, match="text, json"):
        render(verdict(), "xml", ReportContext())
