"""A small project, and files from outside it."""

import json
from datetime import UTC, datetime, timedelta

from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState
from openlineage.client.facet_v2 import column_lineage_dataset, data_quality_assertions_dataset, ownership_job
from openlineage.client.serde import Serde
from openlineage.client.uuid import generate_new_uuid

FCT_ORDERS = "SELECT order_id, amount AS order_amount, amount * quantity AS order_total FROM {{ ref('stg_orders') }}"
STG_ORDERS = "SELECT order_id, amount, quantity, note FROM {{ source('raw', 'orders') }}\nWHERE status <> 'void'"
PROJECT = {
    "sources/raw.yml": """
        sources:
          - name: raw
            tables:
              - name: orders
                columns: [{name: order_id}, {name: amount}, {name: quantity}, {name: status}, {name: note}]
              - {name: people, columns: [{name: email}]}
    """,
    "models/staging/stg_orders.sql": STG_ORDERS,
    "models/marts/fct_orders.sql": FCT_ORDERS,
    "models/marts/dim_people.sql": "SELECT lower(email) AS email FROM {{ source('raw', 'people') }}",
    "models/marts/marts.yml": """
        models: [{name: dim_people, config: {group: growth}}]
        exposures:
          - name: board
            type: dashboard
            url: https://bi.example.com/board
            owner: {name: Finance}
            depends_on: ["metric('monthly_revenue')"]
    """,
    "cubes/orders.yml": """
        cubes:
          - name: orders
            sql: "SELECT * FROM {{ ref('fct_orders') }}"
            measures: [{name: total_revenue, type: sum, sql: order_total}]
            dimensions: [{name: size, type: number, sql: order_amount}]
    """,
    "metrics/revenue.yml": "metrics: [{name: monthly_revenue, expression: orders.total_revenue, time_grain: month}]",
}

HOSTILE = [
    "</script><script>window.hacked=1</script>",
    "<img src=x onerror=window.hacked=1>",
    "a\\N]; x -> y [label=&lt;",
    "<!-- end ##[error] `b` |c| %%",
]
HOSTILE_PROJECT = {
    "lineage-gate.yml": "dialect: duckdb\n",
    "views/odd.sql": "SELECT "
    + ", ".join(f"amount || '</pre>{name}' AS \"{name}\"" for name in HOSTILE)
    + ', amount AS "say ""hi""" FROM raw.orders',
}

WAREHOUSE = "snowflake://acme"


def days_ago(days):
    return datetime.now(UTC) - timedelta(days=days)


def run_event(job, inputs=(), outputs=(), *, run=None, state=RunState.COMPLETE, day=1, owner=None):
    """Made by OpenLineage's own client. A dataset is a table's name, or what `written` or `asserted` returns."""
    facets = {"ownership": ownership_job.OwnershipJobFacet([ownership_job.Owner(owner)])} if owner else {}
    return RunEvent(
        eventType=state,
        eventTime=f"2026-03-{day:02}T08:00:00+00:00",
        run=Run(run or str(generate_new_uuid())),
        job=Job("spark", job, facets),
        inputs=[InputDataset(WAREHOUSE, one) if isinstance(one, str) else one for one in inputs],
        outputs=[OutputDataset(WAREHOUSE, one) if isinstance(one, str) else one for one in outputs],
        producer="https://example.com/tests",
    )


def written(name, **columns):
    """An output whose every column comes from one `TABLE.COLUMN`."""
    facet = column_lineage_dataset
    fields = {
        column: facet.Fields([facet.InputField(WAREHOUSE, *source.rsplit(".", 1))])
        for column, source in columns.items()
    }
    return OutputDataset(WAREHOUSE, name, facets={"columnLineage": facet.ColumnLineageDatasetFacet(fields)})


def asserted(name, column, success):
    facet = data_quality_assertions_dataset
    assertions = facet.DataQualityAssertionsDatasetFacet([facet.Assertion("not_null", success, column=column)])
    return InputDataset(WAREHOUSE, name, inputFacets={"dataQualityAssertions": assertions})


def json_lines(*events):
    return "".join(f"{Serde.to_json(event)}\n" for event in events)


def run_results(**statuses):
    results = [{"unique_id": f"test.shop.{name}.0a1b2c3d4e", "status": status} for name, status in statuses.items()]
    return json.dumps({"results": results})


def manifest(project, **models):
    """The least that dbt writes for compiled models over the source `raw.events`."""
    common = {"package_name": project, "database": "db"}
    source = {
        "resource_type": "source",
        "source_name": "raw",
        "name": "events",
        "schema": "raw",
        "identifier": "events",
    }
    nodes = {
        f"model.{project}.{name}": common
        | {
            "unique_id": f"model.{project}.{name}",
            "resource_type": "model",
            "name": name,
            "alias": name,
            "schema": project,
            "relation_name": f"db.{project}.{name}",
            "original_file_path": f"models/{name}.sql",
            "language": "sql",
            "raw_code": sql,
            "compiled_code": sql,
            "config": {"materialized": "view"},
            "depends_on": {"nodes": [f"source.{project}.raw.events"]},
        }
        for name, sql in models.items()
    }
    source_id = f"source.{project}.raw.events"
    return {
        "metadata": {
            "dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json",
            "adapter_type": "duckdb",
            "project_name": project,
        },
        "nodes": nodes,
        "sources": {source_id: common | source | {"unique_id": source_id, "relation_name": "db.raw.events"}},
    }


def label(asset):
    """A node of a trace's JSON, as people type it."""
    is_plain = asset["column_name"] is None or asset["artifact_type"] == "metric"
    return asset["artifact_name"] if is_plain else f"{asset['artifact_name']}.{asset['column_name']}"


def labels(trace):
    return {label(asset) for asset in trace["nodes"]}


def names(entries):
    return [entry["name"] for entry in entries]
