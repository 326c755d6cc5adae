"""A rename that keeps its table gives the same findings from files, artifacts and the manifests of real dbt."""

import json

import pytest

from tests.support.cli import run
from tests.support.projects import write
from tests.support.real_dbt import compile_sides

SPEND = "select id, sum(amount) as revenue from raw.orders group by 1"
OLD = {
    "dbt_project.yml": "name: shop\nprofile: shop\nflags: {send_anonymous_usage_stats: false}",
    "profiles.yml": "shop: {target: prod, outputs: {prod: {type: duckdb, path: ':memory:'}}}",
    "models/spend.sql": "{{ config(schema='money') }}" + SPEND,
    "models/mean.sql": SPEND,
    "models/people.sql": "select id from raw.people",
    "models/top.sql": "select revenue from {{ ref('spend') }} join {{ ref('people') }} using (id)",
    "models/ids.sql": "select id from {{ ref('people') }}",
}
NEW = OLD | {
    "models/spend.sql": None,
    "models/customer_spend.sql": "{{ config(alias='spend', schema='money') }}" + SPEND,
    "models/mean.sql": None,
    "models/customer_mean.sql": "{{ config(alias='mean') }}" + SPEND.replace("sum", "avg"),
    "models/people.yml": "models: [{name: people, versions: [{v: 1, config: {alias: people}}]}]",
    "models/top.sql": OLD["models/top.sql"].replace("'spend'", "'customer_spend'"),
}
EXPECTED = {
    *(("node-renamed", f"model.{name}") for name in ("customer_spend", "customer_mean", "people.v1")),
    ("column-changed", "model.customer_mean"),
}


def found(folder, old, new):
    findings = run("diff", old, new, "--format", "json", cwd=folder).json["findings"]
    return {(each["rule"], each["node"]) for each in findings}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("renames")
    for side, files in (("old", OLD), ("new", NEW)):
        write(folder / side, files)
        run("extract", side, "--output", f"{side}.json", cwd=folder)
    return folder


@pytest.mark.parametrize("sides", [("./old", "./new"), ("old.json", "./new"), ("old.json", "new.json")])
def test_files_and_artifacts_agree(folder, sides):
    assert found(folder, *sides) == EXPECTED


def test_dbt_builds_the_same_tables_and_its_manifests_agree(folder):
    compile_sides(folder)
    old, new = (f"{side}-out/manifest.json" for side in ("old", "new"))
    nodes = [json.loads((folder / path).read_text())["nodes"].values() for path in (old, new)]
    assert {node["relation_name"] for node in nodes[0]} == {node["relation_name"] for node in nodes[1]}
    assert found(folder, old, new) == found(folder, old, "./new") == EXPECTED


def test_an_artifact_of_another_generator_does_not_hide_a_ref_that_was_left_behind(folder, tmp_path):
    artifact = json.loads((folder / "old.json").read_text())
    artifact["generator"]["sqlglot"] = "1.0.0"
    write(tmp_path, {"old.json": json.dumps(artifact)})
    write(tmp_path / "new", NEW | {"models/top.sql": OLD["models/top.sql"]})
    assert found(tmp_path, "old.json", "./new") == {*EXPECTED, ("broken-reference", "model.top")}
