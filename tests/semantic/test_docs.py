"""The reference page's examples work as written."""

import re

import yaml
from jsonschema import validate

from lineage_gate.schemas import load_schema
from tests.semantic.support import columns_behind, findings, lineage_of
from tests.support.tools import ROOT

EXAMPLE, FILTERS = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/cubes-and-metrics.md").read_text(), re.DOTALL)
PROJECT = {
    "fct_orders.sql": "select customer_id, order_total, status, ordered_on, note from raw.orders",
    "dim_customers.sql": "select customer_id, region from raw.customers",
    "shop.yml": EXAMPLE,
}


def test_the_example():
    validate(yaml.safe_load(EXAMPLE), load_schema("semantic"))
    lineage = lineage_of(PROJECT)
    assert lineage.diagnostics == ()
    assert columns_behind(lineage, "metric.northern_revenue_per_customer") == {
        *(f"raw.orders.{name}" for name in ("customer_id", "order_total", "status", "ordered_on")),
        *(f"raw.customers.{name}" for name in ("customer_id", "region")),
    }


def test_the_four_filters_are_the_same():
    metrics = [
        {"name": "m", "expression": "orders.refunds", "filters": [f]} for f in yaml.safe_load(FILTERS)["filters"]
    ]
    validate({"metrics": metrics}, load_schema("semantic"))
    first, *others = (PROJECT | {"m.yml": yaml.safe_dump({"metrics": [metric]})} for metric in metrics)
    assert lineage_of(first).diagnostics == ()
    assert [findings(first, other) for other in others] == [(), (), ()]
