"""Today's code reads all that the release wrote."""

import json
import sqlite3
from contextlib import closing

import pytest

from lineage_gate import extract_lineage, lineage_from_json, lineage_json
from lineage_gate.artifact import load_lineage
from lineage_gate.explore.server import default_database
from lineage_gate.workspace import Config, open_directory
from tests.explore.serving import API, client_for
from tests.support.cli import run


def test_the_artifact_is_read_whole(released):
    text = (released / "lineage.json").read_text("utf-8")
    assert lineage_json(lineage_from_json(released / "lineage.json")) == text
    assert lineage_json(load_lineage(json.loads(text), "lineage.json")) == text


def test_a_definition_has_the_about_of_the_artifact(released):
    stored = json.loads((released / "lineage.json").read_text("utf-8"))["definitions"]
    definitions = extract_lineage(released / "shop").definitions
    assert "relation" in definitions["model.orders"].about
    assert {node: own.about for node, own in definitions.items()} == {
        node: own.get("about", {}) for node, own in stored.items()
    }


def test_the_artifact_shows_no_change_in_its_own_project(released):
    result = run("check", "../lineage.json", "--format", "json", cwd=released / "shop")
    assert (result.code, result.json["findings"]) == (0, [])


def test_the_artifact_shows_an_edit(released):
    model = released / "shop/models/revenue.sql"
    model.write_text(model.read_text().replace("sum(", "avg("))
    result = run("check", "../lineage.json", "--format", "json", cwd=released / "shop")
    assert result.code == 1
    assert [(found["node"], found["column"]) for found in result.json["findings"]] == [("model.revenue", "revenue")]


def test_the_config_is_read_whole(released):
    config = open_directory(released / "shop").config
    assert config == Config(
        path="lineage-gate.yml",
        lines=config.lines,
        dialect="duckdb",
        fail_on="breaking",
        tables={"raw.refunds": ("id", "amount")},
        targets=("orders",),
        exclude=("models/scratch/**",),
        vars={"minimum": 5},
        env={"REGION": "eu"},
        target="prod",
        rules={"column-added": "breaking"},
        prove=True,
        consumers=({"name": "export", "reads": ["orders.total"], "owner": "Finance"},),
        semantic_paths=("model",),
        releases=("v*",),
        openlineage=("events/*.json",),
        openlineage_namespace="snowflake://acme",
    )


@pytest.fixture
def database(released):
    return (released / "posted.db").rename(default_database(released / "shop"))


def rows(database):
    with closing(sqlite3.connect(database)) as connection:
        return [connection.execute(f"select * from {table}").fetchall() for table in ("events", "projects")]


def test_the_server_answers_from_the_database_as_the_release_did(released, database):
    expected, before = json.loads((released / "impact.json").read_text("utf-8")), rows(database)
    with client_for(released / "shop") as client:
        found = {asset: client.get(f"{API}/impact", params={"asset": asset}).json() for asset in expected}
    for consumer in (own for impact in found.values() for own in impact["consumers"]):
        del consumer["label"], consumer["tool"]
    assert found == expected
    assert rows(database) == before


def test_an_event_in_the_database_is_known_when_it_is_posted_again(released, database):
    [event], [(_, artifact)] = rows(database)
    with client_for(released / "shop") as client:
        assert client.post(f"{API}/openlineage", content=event[-1]).json()["stored"]
    assert rows(database)[0] == [event]
    assert lineage_json(lineage_from_json(artifact)) == artifact


def test_the_untaken_branch_of_a_cube_is_stored_as_released(tmp_path):
    (tmp_path / "cubes").mkdir()
    (tmp_path / "cubes/a.yml").write_text(
        "cubes:\n  - name: a\n    sql_table: t\n    measures:\n      - name: m\n        type: sum\n"
        '{% if env_var("X","a") == "b" %}\n        sql: x\n{% else %}\n        sql: y\n{% endif %}\n'
    )
    text = lineage_json(extract_lineage(tmp_path))
    assert json.loads(text)["definitions"]["cube.a"]["unchecked_digest"] == "ef886b3a2c8c5a30073c25ea"
    assert lineage_json(lineage_from_json(text)) == text
