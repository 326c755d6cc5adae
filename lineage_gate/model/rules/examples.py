"""For each rule, a whole small project and an edit that gives that rule alone. The tests run every one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple


class Example(NamedTuple):
    before: Mapping[str, str]
    edits: Mapping[str, str | None]
    """The new text of each file that differs. None deletes the file."""


def _edit(path: str, text: str, old: str, new: str, others: Mapping[str, str] | None = None) -> Example:
    return Example({path: text, **(others or {})}, {path: text.replace(old, new)})


_TOTALS = "models/totals.sql"
_TOTALS_SQL = """\
select
    customer_id,
    sum(amount) as total_spent
from raw.orders
group by customer_id
"""
_CONFIG = {"dbt_project.yml": "name: shop\n"}
_PAID = {"models/paid.sql": "select id, amount from raw.orders where status = 'paid'\n"}
_REVENUE = "models/revenue.sql"
_REVENUE_SQL = "select sum(amount) as revenue from {{ ref('paid') }}\n"
_SOURCES = """\
sources:
  - name: raw
    tables:
      - name: orders
        columns:
          - name: amount
            data_type: decimal(12, 2)
"""
_BY_TARGET = """\
select id from raw.orders
{% if target.name == 'dev' %}
limit 100
{% endif %}
"""
_FROM_THE_WAREHOUSE = """\
{% set answer = run_query('select max(day) from raw.loads') %}
select id from raw.orders
{% if answer %}
where day = '{{ answer[0][0] }}'
{% endif %}
"""
_PACKAGES = """\
packages:
  - package: dbt-labs/dbt_utils
    version: 1.1.1
"""

EXAMPLES: Mapping[str, Example] = {
    "node-added": Example({_TOTALS: _TOTALS_SQL}, _PAID),
    "column-added": _edit(_TOTALS, _TOTALS_SQL, "    sum(", "    max(amount) as largest_order,\n    sum("),
    "node-removed": Example(
        {_TOTALS: _TOTALS_SQL, "models/order_count.sql": "select count(*) as orders from raw.orders\n"},
        {"models/order_count.sql": None},
    ),
    "column-removed": _edit(
        "models/orders.sql", "select\n    id,\n    status,\n    amount\nfrom raw.sales\n", "    status,\n", ""
    ),
    "column-renamed": _edit(_TOTALS, _TOTALS_SQL, "total_spent", "lifetime_value"),
    "column-changed": _edit(_TOTALS, _TOTALS_SQL, "sum(", "avg("),
    "rows-changed": _edit(
        "models/order_regions.sql",
        "select o.id, c.region\nfrom raw.orders as o\nleft join raw.customers as c on c.id = o.customer_id\n",
        "left join",
        "inner join",
    ),
    "type-changed": _edit(
        "models/sources.yml",
        _SOURCES,
        "decimal(12, 2)",
        "integer",
        {_REVENUE: "select sum(amount) as revenue from {{ source('raw', 'orders') }}\n"},
    ),
    "settings-changed": _edit(
        _TOTALS, "{{ config(schema='finance') }}\n" + _TOTALS_SQL, "'finance'", "'reporting'", _CONFIG
    ),
    "seed-data-changed": _edit(
        "seeds/tax_rates.csv",
        "country,rate\nDE,0.19\nFR,0.20\n",
        "0.19",
        "0.16",
        {"models/taxes.sql": "select country, rate from {{ ref('tax_rates') }}\n", **_CONFIG},
    ),
    "broken-reference": Example(
        {**_PAID, _REVENUE: _REVENUE_SQL},
        {"models/tips.sql": "select sum(tip) as tips from {{ ref('paid') }}\n"},
    ),
    "model-unverified": _edit("models/latest_orders.sql", _FROM_THE_WAREHOUSE, "max(day)", "min(day)", _CONFIG),
    "branch-unchecked": _edit("models/order_ids.sql", _BY_TARGET, "100", "500", _CONFIG),
    "packages-changed": _edit("packages.yml", _PACKAGES, "1.1.1", "1.3.0", {_TOTALS: _TOTALS_SQL, **_CONFIG}),
    "rerouted": Example(
        {**_PAID, _REVENUE: "select sum(amount) as revenue from raw.orders where status = 'paid'\n"},
        {_REVENUE: _REVENUE_SQL},
    ),
    "columns-reordered": _edit("models/orders.sql", "select id, amount from raw.sales\n", "id, amount", "amount, id"),
}
