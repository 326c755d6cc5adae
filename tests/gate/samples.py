"""A project small enough to read at a glance, and edits to it."""

from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
TOTALS = "models/marts/totals.sql"
STAGING = "models/staging/stg_orders.sql"


def totals(total="sum(amount)", extra=""):
    lines = ["select", "    customer_id,", f"    {total} as total_spent,", f"    count(*) as order_count{extra}"]
    return {TOTALS: "\n".join([*lines, "from {{ ref('stg_orders') }}", "group by customer_id", ""])}


PROJECT = {
    "dbt_project.yml": "name: shop\n",
    "models/sources.yml": "sources:\n  - name: raw\n    tables:\n      - name: orders\n",
    STAGING: "select id, customer_id, amount\nfrom {{ source('raw', 'orders') }}\n",
} | totals()
BREAK = totals("avg(amount)")
ADDITION = totals(extra=",\n    max(amount) as max_amount")


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def findings(result):
    return [(f["rule"], f["severity"], f["node"], f["column"]) for f in result.json["findings"]]


CHANGED = [("column-changed", "breaking", "model.totals", "total_spent")]
