"""The projects that newcomers meet first."""

import pytest

from lineage_gate import extract_lineage
from lineage_gate.model import Edge
from tests.gate.samples import EXAMPLES, findings
from tests.support.cli import run
from tests.support.projects import write

FACTS = "models/marts/fct_orders.sql"
# It has no dbt_project.yml, and its source does not declare `order_id`.
SMALLEST = {
    "sources/raw.yml": "sources: [{name: raw, tables: [{name: orders, columns: [{name: amount}, {name: quantity}]}]}]",
    "models/staging/stg_orders.sql": "SELECT order_id, amount, quantity FROM {{ source('raw', 'orders') }}",
    FACTS: "SELECT order_id, amount AS order_amount, amount * quantity AS order_total FROM {{ ref('stg_orders') }}",
    "cubes/orders.yml": """cubes: [{name: orders, sql: "SELECT * FROM {{ ref('fct_orders') }}", """
    "measures: [{name: total_revenue, type: sum, sql: order_total}]}]",
    "metrics/revenue.yml": "metrics: [{name: monthly_revenue, expression: orders.total_revenue, time_grain: month}]",
}


def test_the_smallest_project_traces_from_source_to_metric(tmp_path):
    lineage = extract_lineage(write(tmp_path, SMALLEST))
    assert lineage.diagnostics == ()
    assert {
        Edge("source.raw.orders", "amount", "model.stg_orders", "amount", "direct"),
        Edge("model.stg_orders", "amount", "model.fct_orders", "order_total", "derived"),
        Edge("model.fct_orders", "order_total", "cube.orders", "total_revenue", "measure_source"),
        Edge("cube.orders", "total_revenue", "metric.monthly_revenue", "value", "metric_source"),
    } <= set(lineage.edges)


def check_smallest(tmp_path, before, after, *flags):
    old = write(tmp_path / "old", SMALLEST)
    new = write(tmp_path / "new", SMALLEST | {FACTS: SMALLEST[FACTS].replace(before, after)})
    return run("check", old, new, "--format", "json", *flags, cwd=tmp_path)


def test_another_operator_is_one_break_that_reaches_the_metric(tmp_path):
    result = check_smallest(tmp_path, "*", "+")
    assert (result.code, findings(result)) == (1, [("column-changed", "breaking", "model.fct_orders", "order_total")])
    assert {"node": "metric.monthly_revenue", "column": "value"} in result.json["findings"][0]["impact"]


@pytest.mark.parametrize(("flags", "code"), [([], 0), (["--fail-on", "any"], 1)])
def test_a_new_column_fails_only_when_any_change_does(tmp_path, flags, code):
    assert check_smallest(tmp_path, " FROM", ", quantity FROM", *flags).code == code


def test_the_two_shops_differ_in_one_function():
    shop, breaking = (
        {path.relative_to(root).as_posix(): path.read_text() for path in root.rglob("*") if path.is_file()}
        for root in (EXAMPLES / "shop", EXAMPLES / "shop-breaking")
    )
    assert shop[FACTS].count("sum(amount)") == 1
    assert breaking == shop | {FACTS: shop[FACTS].replace("sum(amount)", "avg(amount)")}


def test_the_shop_is_analysed_in_full():
    lineage = extract_lineage(EXAMPLES / "shop")
    assert lineage.diagnostics == ()
    assert {node.kind for node in lineage.nodes.values()} == {"source", "seed", "model", "cube", "metric", "exposure"}


def test_the_breaking_shop_fails_at_its_line_and_reaches_two_metrics_and_the_board():
    result = run("check", "shop", "shop-breaking", "--format", "json", cwd=EXAMPLES)
    [finding] = result.json["findings"]
    assert (result.code, finding["column"], finding["path"], finding["line"]) == (1, "order_total", FACTS, 6)
    reached = {place["node"] for place in finding["impact"] if place["node"].startswith(("metric.", "exposure."))}
    assert reached == {"metric.monthly_revenue", "metric.revenue_per_customer", "exposure.finance_board"}
