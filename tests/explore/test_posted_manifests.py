"""A posted manifest takes no lineage away, and hides no later edit."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from lineage_gate.api import project_from_manifest
from lineage_gate.explore.server import default_database
from tests.explore.samples import labels, manifest
from tests.explore.serving import API, client_for, impact
from tests.support.projects import write

POSTED = Path(__file__).parent / "posted"
PARTIAL = pytest.mark.parametrize("command", ["parse", "test", "run_report"])
AMOUNT = {"raw.orders.amount"}
EDITS = {
    "model": {"models/fct_orders.sql": "select id, quantity as total from {{ ref('stg_orders') }}"},
    "macro": {"macros/cents.sql": "{% macro cents(x) %}quantity{% endmacro %}"},
    "var": {"dbt_project.yml": "name: shop\nprofile: shop\nvars: {rate: quantity}"},
}


@pytest.fixture
def shop(tmp_path):
    return Path(shutil.copytree(POSTED / "shop", tmp_path / "shop"))


def written_by(command):
    return json.loads((POSTED / f"{command}.json").read_text("utf-8"))


def send(client, document):
    reply = client.post(f"{API}/dbt", json=written_by(document) if isinstance(document, str) else document)
    assert reply.status_code == 200, reply.text
    return reply.json()


def origins(reply):
    return {model["name"]: model["origin"] for model in reply["models"] if model["node"].startswith("model.")}


def sources(client, column="report.total"):
    trace = client.get(f"{API}/{column}?direction=upstream").json()
    return {label for label in labels(trace) if label.startswith("raw.orders.")}


def rebuild(client):
    assert client.post(f"{API}:rebuild").status_code == 200


@PARTIAL
def test_models_without_compiled_sql_keep_the_repositorys_analysis(shop, command):
    with client_for(shop) as client:
        reply = send(client, command)
        assert origins(reply) == dict.fromkeys(("stg_orders", "fct_orders"), "repository") | {
            "report": "manifest" if command == "run_report" else "repository"
        }
        assert "no compiled SQL" in {entry["name"]: entry["reason"] for entry in reply["left_out"]}["model.fct_orders"]
        assert (reply["served"], sources(client)) == (True, AMOUNT)
        assert {model["analysis"] for model in reply["models"]} == {"complete"}
        assert client.get(f"{API}/codes.b").status_code == 200
        assert impact(client, "raw.orders.amount", "consumers") == ["board"]
    with client_for(write(shop, EDITS["model"])) as client:
        assert sources(client) == {"raw.orders.quantity"}


@PARTIAL
def test_in_another_project_they_keep_what_an_earlier_post_gave(tmp_path, command):
    with client_for(write(tmp_path, {"a.sql": "select 1 as a"})) as client:
        assert "only its parents are known" in send(client, command)["left_out"][0]["reason"]
        send(client, "compile")
        for _ in range(2):
            assert origins(send(client, command))["fct_orders"] == "earlier post"
    with client_for(tmp_path) as client:
        assert sources(client) == AMOUNT


def test_earlier_sql_of_an_edited_model_is_marked_as_a_gap(tmp_path):
    edited = written_by("parse")
    edited["nodes"]["model.shop.fct_orders"]["raw_code"] += " where id > 0"
    with client_for(write(tmp_path, {"a.sql": "select 1 as a"})) as client:
        send(client, "compile")
        assert "edited since" in json.dumps(send(client, edited)["left_out"])
        assert sources(client) == AMOUNT
        assert client.get(f"{API}/impact?asset=raw.orders.amount").json()["not_fully_analysed"] == ["fct_orders"]


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_an_edit_shows_after_a_full_manifest_and_one_without_sql_does_not_undo_it(shop, edit):
    with client_for(shop) as client:
        assert set(origins(send(client, "compile")).values()) == {"manifest"}
        write(shop, edit)
        rebuild(client)
        assert "raw.orders.quantity" in sources(client)
        assert origins(send(client, "test"))["fct_orders"] == "repository"
    with client_for(shop) as client:
        assert "raw.orders.quantity" in sources(client)


@pytest.mark.parametrize("command", ["compile", "test"])
def test_added_and_deleted_models_show(shop, command):
    with client_for(shop) as client:
        send(client, command)
        (shop / "models/report.sql").unlink()
        write(shop, {"models/summary.sql": "select * from {{ ref('fct_orders') }}"})
        rebuild(client)
        assert impact(client, "fct_orders.total") == ["summary"]
        assert "has deleted it" in json.dumps(send(client, "test")["left_out"])
        assert impact(client, "fct_orders.total") == ["summary"]


def test_a_manifest_that_is_ahead_of_the_repository_counts_until_it_is_deleted(shop):
    ahead = written_by("compile")
    del ahead["nodes"]["model.shop.report"]
    model = ahead["nodes"]["model.shop.fct_orders"]
    model |= {key: model[key].replace("amount", "quantity") for key in ("raw_code", "compiled_code")}
    with client_for(shop) as client:
        hidden = {entry["name"]: entry["reason"] for entry in send(client, ahead)["left_out"]}
        assert (list(hidden), "other code" in hidden["model.fct_orders"]) == (
            ["model.fct_orders", "model.report"],
            True,
        )
    # A new checkout has the same files with later times.
    shop = shutil.copytree(shop, shop.with_name("clone"), copy_function=shutil.copy)
    with client_for(shop) as client:
        assert (sources(client, "fct_orders.total"), impact(client, "fct_orders")) == ({"raw.orders.quantity"}, [])
        assert "repository" in client.delete(f"{API}/dbt/shop").json()["remains"]
        assert sources(client) == AMOUNT


def test_the_public_reader_gives_a_pair_whose_size_the_reply_repeats(shop):
    name, lineage = project_from_manifest((POSTED / "test.json").read_bytes())
    with client_for(shop) as client:
        reply = send(client, "test")
    sizes = {key: len(getattr(lineage, key)) for key in ("nodes", "edges", "diagnostics")}
    assert reply == reply | sizes | {"project": name}


def test_a_model_that_only_dbt_can_render_keeps_its_posted_sql(shop):
    code = "select {{ absent.total() }} from {{ ref('stg_orders') }} {{ exceptions.raise_compiler_error('x') }}"
    documents = [written_by(command) for command in ("compile", "test")]
    for document in documents:
        document["nodes"]["model.shop.fct_orders"]["raw_code"] = code
    with client_for(write(shop, {"models/fct_orders.sql": code})) as client:
        assert "fct_orders" in client.get(f"{API}/impact?asset=stg_orders").json()["not_fully_analysed"]
        assert [origins(send(client, one))["fct_orders"] for one in documents] == ["manifest", "earlier post"]
        assert sources(client) == AMOUNT


def test_another_projects_stub_of_our_model_leaves_it_alone(project):
    full = manifest("web", visits="select id as visit from db.raw.events")
    stub = json.loads(json.dumps(full).replace('"project_name": "web"', '"project_name": "app"'))
    del stub["nodes"]["model.web.visits"]["compiled_code"]
    with client_for(project) as client:
        send(client, full)
        assert origins(send(client, stub)) == {"visits": "another project"}
        assert labels(client.get(f"{API}/raw.events.id").json()) == {"raw.events.id", "visits.visit"}


def test_the_releases_database_opens_whole_and_gives_back_what_it_had_lost(shop):
    with closing(sqlite3.connect(default_database(shop))) as database:
        database.executescript((POSTED / "release.sql").read_text("utf-8"))
    with client_for(shop) as client:
        listed = client.get(f"{API}:posted").json()
        assert [(job["job"], job["runs"]) for job in listed["jobs"]] == [("spark/copy", 1), ("spark/export", 2)]
        assert [project["project"] for project in listed["projects"]] == ["shop", "web"]
        assert impact(client, "fct_orders") == ["crm.letters", "crm.public.fct_orders", "report"]
        assert (sources(client), impact(client, "raw.events.id")) == (AMOUNT, ["visits"])
    with client_for(write(shop, EDITS["model"])) as client:
        assert sources(client) == {"raw.orders.quantity"}
    with closing(sqlite3.connect(default_database(shop))) as database:
        assert database.execute("pragma user_version").fetchone() == (1,)
