"""Test results from dbt and OpenLineage."""

import os
import subprocess

import pytest

from tests.explore.samples import asserted, json_lines, label, labels, run_event, run_results
from tests.explore.serving import API, client_for
from tests.support.cli import run
from tests.support.projects import write
from tests.support.tools import require

TRACE = ("lineage", "metric", "monthly_revenue")


def quality(ask, results, reference="monthly_revenue"):
    command = ("lineage", "column", reference, "--run-results", "results.json", "--format", "json")
    return ask(*command, files={"results.json": results}).json["quality"]


def causes(found):
    return {label(test): test["root_cause"] for test in found["failing"]}


def test_the_failure_farthest_upstream_is_the_root_cause(ask):
    results = run_results(
        not_null_fct_orders_order_total="fail",
        source_not_null_raw_orders_amount="fail",
        not_null_stg_orders_quantity="pass",
        not_null_stg_orders_note="fail",
        not_null_dim_people_email="fail",
    )
    found = quality(ask, results)
    assert causes(found) == {"raw.orders.amount": True, "fct_orders.order_total": False}
    statuses = {label(one): one["status"] for one in found["statuses"]}
    assert statuses == {"raw.orders.amount": "fail", "fct_orders.order_total": "fail", "stg_orders.quantity": "pass"}
    out = ask(*TRACE, "--run-results", "results.json").out
    assert "likely root cause: source_not_null_raw_orders_amount fails on raw.orders.amount" in out


def test_a_filter_or_a_whole_table_can_be_the_cause(ask):
    results = run_results(
        source_accepted_values_raw_orders_status__paid__void="fail", dbt_utils_recency_stg_orders_day__1="error"
    )
    assert causes(quality(ask, results)) == {"raw.orders.status": True, "stg_orders": False}


@pytest.mark.parametrize(
    ("statuses", "root"),
    [
        ("warn fail fail", "stg_orders.amount"),
        ("warn warn fail", "fct_orders.order_total"),
        ("fail warn fail", "raw.orders.amount"),
        ("warn fail warn", "stg_orders.amount"),
        ("warn warn warn", "raw.orders.amount"),
    ],
)
def test_a_warning_is_the_root_cause_only_where_nothing_fails(ask, statuses, root):
    tests = ("source_not_null_raw_orders_amount", "not_null_stg_orders_amount", "not_null_fct_orders_order_total")
    found = quality(ask, run_results(**dict(zip(tests, statuses.split(), strict=True))))
    assert [place for place, is_root in causes(found).items() if is_root] == [root]


def test_a_test_that_did_not_run_gives_no_status(ask):
    results = run_results(not_null_stg_orders_amount="success", not_null_stg_orders_quantity="skipped")
    result = ask(*TRACE, "--run-results", "results.json", files={"results.json": results})
    assert "tests pass" not in result.out
    assert "2 not run. `dbt docs generate` overwrites" in result.err


def test_a_test_on_nothing_here_is_counted(ask):
    result = ask(*TRACE, "--run-results", "results.json", files={"results.json": run_results(unique_gone_id="fail")})
    assert "1 on nothing in this lineage" in result.err


@pytest.mark.parametrize("text", ['{"results": [', "[]", '{"nodes": {}}', '{"results": [{"status": 1}]}', None])
def test_a_bad_file_is_an_error(ask, text):
    assert "results.json" in ask(*TRACE, "--run-results", "results.json", files={"results.json": text}, code=2).err


def test_openlineage_assertions_count_as_of_their_latest_run(ask):
    def found(*successes):
        events = [
            run_event("checks", [asserted("db.raw.orders", "AMOUNT", ok)], day=1 + n) for n, ok in enumerate(successes)
        ]
        return ask(*TRACE, "--openlineage", "e.json", "--format", "json", files={"e.json": json_lines(*events)}).json

    assert causes(found(True, False)["quality"]) == {"raw.orders.amount": True}
    assert causes(found(False, True)["quality"]) == {}
    assert "job:" not in ask("impact", "raw.orders.amount", "--openlineage", "e.json").out


DBT_PROJECT = {
    "dbt_project.yml": "name: shop\nprofile: shop\nflags: {send_anonymous_usage_stats: false}\n",
    "profiles.yml": "shop: {target: dev, outputs: {dev: {type: duckdb, path: shop.duckdb}}}\n",
    "seeds/sales.csv": "id,amount\n1,\n2,5\n",
    "models/stg_pay__sales.sql": "select id, amount from {{ ref('sales') }}",
    "models/totals.sql": "select id, amount * 2 as doubled from {{ ref('stg_pay__sales') }}",
    "tests/no_small_ids.sql": "{{ config(severity='warn') }} select id from {{ ref('totals') }} where id < 2",
    "models/tests.yml": """
        models:
          - name: stg_pay__sales
            columns:
              - {name: id, data_tests: [unique]}
              - {name: amount, data_tests: [{not_null: {config: {severity: warn}}}]}
          - name: totals
            columns:
              - {name: doubled, data_tests: [{not_null: {name: always_doubled}}]}
    """,
}


def test_the_results_and_manifest_of_real_dbt(tmp_path):
    project = write(tmp_path / "shop", DBT_PROJECT)
    command = [require("unshare"), "--map-root-user", "--net", require("dbt"), "build", "--profiles-dir", "."]
    done = subprocess.run(command, cwd=project, env=os.environ | {"DO_NOT_TRACK": "1"}, capture_output=True, text=True)
    assert "PASS=4 WARN=2 ERROR=1" in done.stdout, done.stdout + done.stderr

    def failing():
        command = ("lineage", "column", "totals.doubled", "--run-results", "target/run_results.json")
        found = run(*command, "--format", "json", cwd=project).json["quality"]["failing"]
        return {test["test"]: (label(test), test["status"], test["root_cause"]) for test in found}

    expected = {
        "not_null_stg_pay__sales_amount": ("stg_pay__sales.amount", "warn", False),
        "always_doubled": ("totals.doubled", "fail", True),
        "no_small_ids": ("totals", "warn", False),
    }
    assert failing() == expected
    with client_for(write(tmp_path / "served", {"one.sql": "select 1 as one"})) as client:
        client.post(f"{API}/dbt", content=(project / "target" / "manifest.json").read_bytes())
        assert "sales.amount" in labels(client.get(f"{API}/totals.doubled").json())
    (project / "target" / "manifest.json").unlink()
    assert failing() == expected | {"always_doubled": ("totals", "fail", True)}
