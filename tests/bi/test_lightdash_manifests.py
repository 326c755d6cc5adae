"""Lightdash's tables in the manifests of real dbt."""

import pytest

from tests.bi.test_lightdash import ORDERS, PEOPLE, SHOP, edited
from tests.support.cli import run
from tests.support.projects import write
from tests.support.real_dbt import compile_sides

BEFORE = SHOP | {
    "dbt_project.yml": SHOP["dbt_project.yml"] + "\nprofile: shop\nflags: {send_anonymous_usage_stats: false}",
    "profiles.yml": "shop: {target: prod, outputs: {prod: {type: duckdb, path: ':memory:', schema: elsewhere}}}",
    "cubes/taken.yml": "cubes: [{name: people, sql: select 1 as id}]",
    "models/m_v1.sql": "select 1 as id",
    "models/m_v2.sql": "{{ config(meta={'sql_filter': 'id > 0'}) }} select 1 as id, 2 as a, current_date as day",
    "models/m.yml": """
        models:
          - name: m
            versions: [{v: 1}, {v: 2}]
            columns:
              - {name: day, data_type: date}
              - name: a
                meta:
                  metrics: {few: {type: sum, filters: [{day: 2024-01-01}, {a: 0.00001}]}}
                  dimension:
                    sql: "{% raw %}{% if ld.parameters.big > 1 %}${TABLE}.id{% else %}${TABLE}.a{% endif %}{% endraw %}"
        """,
    "models/moved.sql": "select 1 as id",
    "models/moved.yml": "models: [{name: moved, meta: {sql_from: '{{ target.schema }}.t'}, columns: [{name: id}]}]",
}
AFTER = edited(
    BEFORE,
    (ORDERS, "takings: {type: sum", "takings: {type: average"),
    ("models/people.sql", ", name", ""),
    (PEOPLE, "{name: code}", "{name: code, description: Of the country}"),
)
OLD, NEW = "old-out/manifest.json", "new-out/manifest.json"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manifests")
    write(folder / "old", BEFORE)
    write(folder / "new", AFTER)
    compile_sides(folder)
    return folder


@pytest.mark.parametrize("sides", [(OLD, "./old"), ("./old", OLD), (OLD, OLD)])
def test_an_unchanged_project_gives_nothing(folder, sides):
    assert run("check", *sides, "--format", "json", cwd=folder).json["findings"] == []


@pytest.mark.parametrize("sides", [("./old", "./new"), (OLD, "./new"), ("./old", NEW), (OLD, NEW)])
def test_an_edited_metric_and_a_lost_column_fail_as_between_files(folder, sides):
    findings = run("check", *sides, "--format", "json", cwd=folder).json["findings"]
    assert sorted((own["rule"], own["node"], own["column"], own["severity"]) for own in findings) == [
        ("column-changed", "cube.orders", "takings", "breaking"),
        ("column-removed", "model.people", "name", "breaking"),
    ]


def test_against_an_artifact_the_report_says_that_fields_are_not_compared(folder):
    run("extract", "old", "-o", "old.json", cwd=folder)
    result = run("check", OLD, "old.json", cwd=folder)
    assert (result.code, "edits to Lightdash's fields cannot be seen" in result.out + result.err) == (0, True)
