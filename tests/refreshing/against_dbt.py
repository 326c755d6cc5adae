"""dbt-duckdb builds the old side, then makes one ordinary run of the new side. Each model holds one kind of edit."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml

from lineage_gate import extract_lineage, lineage_diff
from tests.refreshing.samples import COLUMN_EDITS, OLD
from tests.support.projects import write
from tests.support.tools import require

PROFILE = "shop: {target: a, outputs: {a: {type: duckdb, path: shop.duckdb, threads: 1}}}"
MODES = ("ignore", "fail", "append_new_columns", "sync_all_columns")
SEEDS = {"added": "id,amount,tip\n1,2,3\n", "values": "id,amount\n1,5\n"}
CONTRACTS = ("added", "removed", "renamed", "retyped", "reordered")


def incremental(columns, settings):
    later = "{% if is_incremental() %}where false{% endif %}"
    return f"{{{{ config(materialized='incremental', {settings}) }}}}\nselect {columns} {later}"


def project(is_new):
    def edited(edit):
        return COLUMN_EDITS[edit] if is_new else OLD

    models = {
        f"{mode}_{edit}": incremental(edited(edit), f"on_schema_change='{mode}'")
        for mode in MODES
        for edit in COLUMN_EDITS
    }
    models |= {"parent": f"select {edited('added')}", "star": incremental("* from {{ ref('parent') }}", "")}
    models |= {"rebuilt": incremental(edited("removed"), "full_refresh=true")}
    models |= {f"contract_{edit}": f"select {edited(edit)}" for edit in CONTRACTS}
    columns = [{"name": name, "data_type": "int"} for name in ("id", "amount")]
    promises = [
        {"name": f"contract_{edit}", "config": {"contract": {"enforced": True}}, "columns": columns}
        for edit in CONTRACTS
    ]
    return {
        "dbt_project.yml": "{name: shop, profile: shop}",
        "models/contracts.yml": yaml.dump(json.loads(json.dumps({"models": promises}))),
        **{f"models/{name}.sql": text for name, text in models.items()},
        **{f"seeds/seed_{edit}.csv": text if is_new else "id,amount\n1,2\n" for edit, text in SEEDS.items()},
    }


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    """The diff, and each table's columns, types and rows. None for a node whose run failed."""
    folder, python = tmp_path_factory.mktemp("runs"), Path(require("dbt")).resolve().with_name("python")
    sides = [write(folder / name, project(name == "new")) for name in ("old", "new")]
    diff = lineage_diff(*(extract_lineage(side, "duckdb") for side in sides))
    write(folder, {"profiles.yml": PROFILE})
    command = [python, Path(__file__).with_name("two_runs.py")]
    done = subprocess.run(command, cwd=folder, env=os.environ | {"DO_NOT_TRACK": "1"}, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()
    return diff, json.loads(done.stdout)


def named(diff, rule):
    return {own.node.partition(".")[2] for own in diff.findings if own.rule == rule}


def test_the_findings_are_the_runs_that_fail_or_leave_out_a_column(outcome):
    diff, tables = outcome
    failed = {name for name, table in tables.items() if table is None}
    given = {name.partition(".")[2]: set(node.shape.columns) for name, node in diff.new.nodes.items()}
    lacking = {name for name, table in tables.items() if table and given[name] - set(table[0])}
    assert named(diff, "broken-reference") == {name for name in failed if name.startswith("contract")}
    assert named(diff, "refresh-needed") == {name for name in failed | lacking if not name.startswith("contract")}


def test_the_refreshes_are_the_tables_that_a_build_from_nothing_would_make_otherwise(outcome):
    diff, tables = outcome
    fresh = {"id": ("INTEGER", 1), "amount": ("INTEGER", 2)}
    expected = {
        "added": fresh | {"tip": ("INTEGER", 3)},
        "removed": {"id": fresh["id"]},
        "renamed": {"id": fresh["id"], "total": fresh["amount"]},
        "retyped": fresh | {"amount": ("VARCHAR", "2")},
        "widened": fresh | {"amount": ("BIGINT", 2)},
        "reordered": fresh,
    }

    def held(table):
        return table and {
            name: (kind, value) for name, kind, value in zip(table[0], table[1], table[2][0], strict=True)
        }

    cells = {f"{mode}_{edit}": expected[edit] for mode in MODES for edit in COLUMN_EDITS}
    stale = {name for name, columns in cells.items() if held(tables[name]) != columns}
    # dbt converts the stored values here, but that it gets the query's results by doing so is not proven.
    unproven = {"sync_all_columns_retyped", "sync_all_columns_widened"}
    assert {own.node.partition(".")[2] for own in diff.refreshes} == stale | unproven | {"star", "seed_added"}
