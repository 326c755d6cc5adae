"""`lineage column` and `lineage metric`."""

import subprocess
from xml.etree import ElementTree

import pytest

from tests.explore.samples import HOSTILE, HOSTILE_PROJECT, label, labels
from tests.support.cli import run
from tests.support.mermaid import parse_mermaid
from tests.support.projects import write
from tests.support.tools import require

JSON = ("--format", "json")
UPSTREAM = {"stg_orders.amount", "stg_orders.quantity", "raw.orders.amount", "raw.orders.quantity"}
DOWNSTREAM = {"orders.total_revenue", "monthly_revenue", "board"}


def test_the_tree_gives_each_edge_with_its_type_and_expression(ask):
    assert ask("lineage", "column", "fct_orders.order_total").out == (
        "fct_orders.order_total = amount * quantity  (model, models/marts/fct_orders.sql:1)\n"
        "\n"
        "Upstream\n"
        "├─ stg_orders.amount  [derived: amount * quantity]\n"
        "│  └─ raw.orders.amount  [direct]\n"
        "└─ stg_orders.quantity  [derived: amount * quantity]\n"
        "   └─ raw.orders.quantity  [direct]\n"
        "\n"
        "Downstream\n"
        "└─ cube orders.total_revenue  [measure_source: SUM(order_total)]\n"
        "   └─ metric monthly_revenue  [metric_source: orders.total_revenue [time_grain: month]]\n"
        "      └─ exposure board  [read]  (owner Finance)\n"
        "\n"
        "Filters, joins or grouping decide the rows on the way; --rows shows their columns.\n"
    )


@pytest.mark.parametrize(
    ("flags", "expected", "depth", "truncated"),
    [
        ([], UPSTREAM | DOWNSTREAM, 3, False),
        (["--upstream"], UPSTREAM, 2, False),
        (["--downstream"], DOWNSTREAM, 3, False),
        (["--upstream", "--depth", "2"], UPSTREAM, 2, False),
        (["--depth", "1"], {"stg_orders.amount", "stg_orders.quantity", "orders.total_revenue"}, 1, True),
        (
            ["--upstream", "--rows"],
            UPSTREAM | {"fct_orders", "stg_orders", "raw.orders", "raw.orders.status"},
            2,
            False,
        ),
    ],
)
def test_direction_and_depth(ask, flags, expected, depth, truncated):
    trace = ask("lineage", "column", "fct_orders.order_total", *JSON, *flags).json
    assert labels(trace) == expected | {"fct_orders.order_total"}
    assert (trace["depth"], trace["truncated"]) == (depth, truncated)
    assert {label(edge[end]) for edge in trace["edges"] for end in ("source", "target")} <= labels(trace)


def test_a_filter_column_reaches_all_of_what_lies_downstream(ask):
    trace = ask("lineage", "column", "raw.orders.status", *JSON).json
    assert labels(trace) == {"raw.orders.status", "stg_orders", "fct_orders", "orders", "monthly_revenue", "board"}


def test_a_metric_has_a_summary(ask):
    trace = ask("lineage", "metric", "monthly_revenue", "--upstream", *JSON).json
    assert trace["sources"] == ["raw.orders.amount", "raw.orders.quantity"]
    assert trace["path"][0] == (
        "raw.orders.amount → stg_orders.amount → fct_orders.order_total → orders.total_revenue → monthly_revenue"
    )
    assert trace["edge_summary"] == {"derived": 2, "direct": 2, "measure_source": 1, "metric_source": 1}


def test_an_artifact_gives_the_same_bytes_as_its_project(ask, project, tmp_path):
    ask("extract", "-o", tmp_path / "lineage.json")
    command, pinned = ("lineage", "metric", "monthly_revenue", *JSON), {"SOURCE_DATE_EPOCH": "0"}
    stored = run(*command, "--artifact", "lineage.json", cwd=tmp_path, env=pinned)
    assert stored == run(*command, cwd=project, env=pinned)
    assert stored.json["computed_at"] == "1970-01-01T00:00:00Z"


@pytest.mark.parametrize(
    ("reference", "node", "column"),
    [
        ("fct_orders.order_total", "model.fct_orders", "order_total"),
        ("model.fct_orders.order_total", "model.fct_orders", "order_total"),
        ("FCT_ORDERS.Order_Total", "model.fct_orders", "order_total"),
        ("fct_orders", "model.fct_orders", None),
        ("raw.orders.amount", "source.raw.orders", "amount"),
        ("source.raw.orders.amount", "source.raw.orders", "amount"),
        ("monthly_revenue", "metric.monthly_revenue", "value"),
        ("table:warehouse/raw/orders", "source.raw.orders", None),
        ("table:raw/public/orders", "source.raw.orders", None),
        ("table:warehouse/analytics/fct_orders", "model.fct_orders", None),
        ("column:warehouse/raw/orders/amount", "source.raw.orders", "amount"),
        ("entity:shop/orders", "cube.orders", None),
        ("metric:shop/monthly_revenue", "metric.monthly_revenue", "value"),
        ("metric:orders/total_revenue", "cube.orders", "total_revenue"),
        ("domain:marts", "domain.marts", None),
    ],
)
def test_references(ask, reference, node, column):
    root = ask("lineage", "column", reference, *JSON).json["root"]
    assert (root["artifact_id"], root["column_name"]) == (node, column)


@pytest.mark.parametrize(
    ("domain", "expected"),
    [("growth", {"dim_people", "raw.people"}), ("models/staging", {"stg_orders", "raw.orders"})],
)
def test_a_domain_is_a_group_or_a_folder(ask, domain, expected):
    assert labels(ask("lineage", "column", f"domain:{domain}", "--upstream", *JSON).json) == expected


@pytest.mark.parametrize(
    ("command", "typo", "meant"),
    [
        ("column", "fct_orders.order_totl", "fct_orders.order_total"),
        ("column", "fct_order.order_total", "fct_orders.order_total"),
        ("column", "model.fct_ordrs", "fct_orders"),
        ("column", "order_total", "fct_orders.order_total"),
        ("column", "table:warehouse/raw/ordres", "raw.orders"),
        ("column", "column:warehouse/raw/orders/amont", "raw.orders.amount"),
        ("column", "domain:mart", "domain:marts"),
        ("metric", "montly_revenue", "monthly_revenue"),
    ],
)
def test_a_typo_gets_the_nearest_name_first(ask, command, typo, meant):
    assert f"Did you mean `{meant}`" in ask("lineage", command, typo, code=2).err


@pytest.mark.parametrize("reference", ["", ".", "column:", "table:", "metric:/", "domain:", "entity:"])
def test_an_empty_reference_is_an_error(ask, reference):
    assert "is called" in ask("lineage", "column", reference, code=2).err


def test_a_name_with_two_meanings_tells_of_the_other(ask):
    result = ask("lineage", "column", "orders", *JSON, files={"models/orders.sql": "select 1 as id"})
    assert result.json["root"]["artifact_id"] == "model.orders"
    assert "also fits cube.orders" in result.err


def test_a_ladder_of_diamonds_is_printed_once(tmp_path):
    files = {f"m{n}.sql": f"select a + b as a, a - b as b from m{n - 1}" for n in range(1, 31)}
    out = run("lineage", "column", "m30.a", cwd=write(tmp_path, files)).out
    assert out.count("\n") < 130
    assert "(see above)" in out
    assert "m0.b" in out


def svg_of(dot):
    done = subprocess.run([require("dot"), "-Tsvg"], input=dot, capture_output=True, encoding="utf-8", check=True)
    assert done.stderr == ""
    svg = ElementTree.fromstring(done.stdout)
    groups = {kind: svg.findall(f".//{{*}}g[@class='{kind}']") for kind in ("node", "edge")}
    return {kind: [group.find(".//{*}text").text for group in found] for kind, found in groups.items()}


def test_graphviz_renders_the_dot(ask):
    drawn = svg_of(ask("lineage", "metric", "monthly_revenue", "--format", "dot").out)
    assert set(drawn["node"]) == {
        *("amount", "quantity", "order_total", "total_revenue"),
        *("metric monthly_revenue", "exposure board"),
    }
    assert sorted(drawn["edge"]) == [*["derived"] * 2, *["direct"] * 3, "measure_source", "metric_source"]


def test_names_stay_text_in_dot(tmp_path):
    drawn = svg_of(
        run("lineage", "column", "raw.orders.amount", "--format", "dot", cwd=write(tmp_path, HOSTILE_PROJECT)).out
    )
    # The filter for printed text breaks up what a CI runner would take for a command.
    assert set(drawn["node"]) == {"amount", 'say "hi"', *(name.replace("##[", "##[\\") for name in HOSTILE)}
    assert len(drawn["edge"]) == len(HOSTILE) + 1


def test_names_stay_text_in_mermaid(tmp_path):
    out = run("lineage", "column", "raw.orders.amount", "--format", "mermaid", cwd=write(tmp_path, HOSTILE_PROJECT)).out
    [parsed] = parse_mermaid(out)
    assert {"amount", 'say "hi"', *HOSTILE[:3]} <= set(parsed["labels"])
    assert parsed["edges"] == len(HOSTILE) + 1
