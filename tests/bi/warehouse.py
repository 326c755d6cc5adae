"""A small dbt project, and LookML that reads a model which is no target by itself."""

ORDERS = "models/staging/orders.sql"
WAREHOUSE = {
    "dbt_project.yml": "name: shop\n",
    ORDERS: "select id, amount, coupon from raw.orders\n",
    "models/totals.sql": "select count(id) as orders from {{ ref('orders') }}\n",
}
DROPS_AMOUNT = {ORDERS: "select id, coupon from raw.orders\n"}
DROPS_COUPON = {ORDERS: "select id, amount from raw.orders\n"}
VIEW = "views/orders.view.lkml"


def view(*columns, measure="sum"):
    """The view, with a dimension on each column. `long_gone` has been broken for a long time."""
    dimensions = [f"  dimension: {name} {{ sql: ${{TABLE}}.{name} ;; }}" for name in ("long_gone", *columns)]
    total = f"  measure: revenue {{ type: {measure} sql: ${{TABLE}}.amount ;; }}"
    return {VIEW: "\n".join(["view: sales {", "  sql_table_name: analytics.orders ;;", total, *dimensions, "}\n"])}


def below(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


def found(result):
    """The rule and subject of each finding in a JSON report."""
    return sorted((own["rule"], own["node"], own["column"]) for own in result.json["findings"])
