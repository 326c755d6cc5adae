"""`impact`."""

from textwrap import dedent

import pytest

from tests.explore.samples import PROJECT, names
from tests.semantic.support import PROJECTS
from tests.support.cli import run
from tests.support.git import Repo
from tests.support.projects import write

JSON = ("--format", "json")


def test_impact_is_grouped_and_names_owners(ask):
    assert ask("impact", "raw.orders.amount").out == (
        "A change to raw.orders.amount reaches 2 models, 1 measure, 1 dimension, 1 metric, 1 consumer.\n"
        "\nModels\n  fct_orders  order_amount, order_total\n  stg_orders  amount\n"
        "\nMeasures\n  orders.total_revenue\n"
        "\nDimensions\n  orders.size\n"
        "\nMetrics\n  monthly_revenue\n"
        "\nConsumers\n  board  dashboard; owner Finance; https://bi.example.com/board\n"
        "\nOwners: Finance\n"
    )


def test_a_cubes_joins_are_not_listed_as_dimensions():
    found = run("impact", "shop.customers.home_id", *JSON, "--project", PROJECTS / "cube", "--no-cache").json
    assert names(found["dimensions"]) == ["sales.home_continent"]


def test_owners_come_from_meta_and_from_groups(tmp_path):
    properties = """
        groups: [{name: finance, owner: {email: finance@example.com}}]
        models:
          - {name: a, config: {group: finance}}
          - {name: b, config: {group: finance, meta: {owner: Growth}}}
        semantic_models: [{name: s, model: ref('a'), measures: [{name: x, agg: sum}]}]
        metrics: [{name: m, type: simple, type_params: {measure: x}, config: {group: finance}}]
    """
    models = {"models/a.sql": "select x from raw.t", "models/b.sql": "select x from {{ ref('a') }}"}
    write(tmp_path, models | {"dbt_project.yml": "name: shop", "models/a.yml": dedent(properties)})
    found = run("impact", "raw.t.x", *JSON, cwd=tmp_path).json
    owners = {entry["name"]: entry["owner"] for entry in found["models"] + found["metrics"]}
    assert owners == {"a": "finance@example.com", "b": "Growth", "m": "finance@example.com"}


def test_impact_follows_columns_and_widens_at_a_filter(ask):
    narrow = ask("impact", "raw.orders.note", *JSON).json
    assert [(model["name"], model["columns"]) for model in narrow["models"]] == [("stg_orders", ["note"])]
    assert narrow["metrics"] == narrow["consumers"] == []
    wide = ask("impact", "raw.orders.status", *JSON).json
    assert [model["columns"] for model in wide["models"]] == [None, None]
    assert names(wide["measures"] + wide["metrics"]) == ["orders.total_revenue", "monthly_revenue"]


def test_a_leaf_reaches_nothing(ask):
    assert ask("impact", "dim_people.email").out == "A change to dim_people.email reaches nothing else.\n"


def test_a_model_that_cannot_be_analysed_is_reached_and_named(ask):
    found = ask("impact", "stg_orders.note", *JSON, files={"models/odd.sql": "selec ((( {{ ref('stg_orders') }}"}).json
    assert names(found["models"]) == found["not_fully_analysed"] == ["odd"]


def test_releases_are_the_matching_tags_that_hold_something_affected(ask, project):
    repo = Repo(project)
    steps = [
        ("v0", dict.fromkeys(PROJECT) | {"README": "Nothing yet"}),
        ("v1", {name: PROJECT[name] for name in ("sources/raw.yml", "models/marts/dim_people.sql")}),
        ("v2", PROJECT | {"metrics/revenue.yml": None, "models/marts/marts.yml": None}),
        ("v3", {"lineage-gate.yml": "dialect: [broken"}),
        ("v4", PROJECT | {"lineage-gate.yml": "releases: ['v*']\n"}),
        ("nightly", {}),
    ]
    for tag, files in steps:
        repo.commit(files)
        repo.git("tag", "--annotate", "--message", tag, tag)
    releases = {release["name"]: release for release in ask("impact", "raw.orders.amount", *JSON).json["releases"]}
    assert list(releases) == ["v4", "v3", "v2"]
    assert "metric.monthly_revenue" in releases["v4"]["holds"]
    assert releases["v2"]["holds"] == ["cube.orders", "model.fct_orders"]
    assert "not valid YAML" in releases["v3"]["problem"]
    assert "2 releases" in ask("impact", "raw.orders.amount").out
    assert ask("impact", "raw.orders.note", *JSON).json["releases"] == []


def test_releases_outside_git_are_said_to_be_unchecked(ask):
    out = ask("impact", "monthly_revenue", files={"lineage-gate.yml": "releases: ['v*']\n"}).out
    assert "v*  not checked: the project is not in a git repository" in out


@pytest.mark.parametrize("format", ["tree", "dot", "mermaid"])
def test_impact_can_be_drawn(ask, format):
    drawn = ask("impact", "raw.orders.amount", "--format", format).out
    assert "monthly_revenue" in drawn
    assert drawn == ask("lineage", "column", "raw.orders.amount", "--downstream", "--format", format).out
