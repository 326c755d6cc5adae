"""The routes of `serve`."""

import gzip
import json
import socket
import sqlite3
from contextlib import closing
from urllib.parse import quote

import pytest
from openlineage.client.event_v2 import RunState
from openlineage.client.serde import Serde

from lineage_gate.explore.server.routes import EVENT_LIMIT, MANIFEST_LIMIT
from tests.explore.samples import labels, manifest, names, run_event
from tests.explore.serving import API, client_for, impact, post
from tests.support.projects import write

EVENT = Serde.to_dict(run_event("export", ["fct_orders"], ["crm.orders"]))


@pytest.fixture
def client(project):
    with client_for(project) as client:
        yield client


def stored(project):
    with closing(sqlite3.connect(project / ".lineage-gate" / "posted.db")) as database:
        return list(database.iterdump())


def test_the_reply_has_the_published_shape(client):
    reply = client.get(f"{API}/model.fct_orders.order_total?direction=both&column=&max_depth=10&max_nodes=1000").json()
    assert list(reply) == ["root", "nodes", "edges", "computed_at", "depth", "truncated"]
    root = {
        "artifact_id": "model.fct_orders",
        "artifact_type": "model_column",
        "artifact_name": "fct_orders",
        "column_name": "order_total",
    }
    assert reply["root"] == root
    source = root | {"artifact_id": "model.stg_orders", "artifact_name": "stg_orders", "column_name": "amount"}
    edge = {"source": source, "target": root, "edge_type": "derived", "transformation": "amount * quantity"}
    assert edge in reply["edges"]
    types = {node["artifact_type"] for node in reply["nodes"]}
    assert types == {"source_column", "model_column", "cube_measure", "metric", "exposure"}


@pytest.mark.parametrize("ref", ["source.raw.orders.amount", "metric.monthly_revenue", "table:db/raw/orders"])
def test_the_command_line_gives_the_same(client, ask, monkeypatch, ref):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1")
    assert client.get(f"{API}/{ref}").json() == ask("lineage", "column", ref, "--format", "json").json
    assert client.get(f"{API}/impact?asset={ref}").json() == ask("impact", ref, "--format", "json").json


def test_column_direction_and_limits(client):
    def get(query):
        reply = client.get(f"{API}/model.stg_orders?column=quantity&{query}").json()
        return labels(reply) - {"stg_orders.quantity"}, reply["truncated"]

    assert get("direction=upstream") == ({"raw.orders.quantity"}, False)
    assert get("direction=downstream&max_depth=1") == ({"fct_orders.order_total"}, True)
    assert get("max_nodes=3") == ({"raw.orders.quantity", "fct_orders.order_total"}, True)
    assert get("max_nodes=1") == (set(), True)


@pytest.mark.parametrize(
    "path", ["model.fct_orders.order_totl", "fct_orders?column=order_totl", "impact?asset=order_total"]
)
def test_an_unknown_asset_is_404_with_suggestions(client, path):
    reply = client.get(f"{API}/{path}")
    assert (reply.status_code, reply.json()["suggestions"][0]) == (404, "fct_orders.order_total")


@pytest.mark.parametrize(
    "query", ["max_depth=0", "max_depth=51", "max_nodes=0", "max_nodes=10001", "max_depth=x", "direction=up"]
)
def test_a_value_out_of_range_is_422(client, query):
    reply = client.get(f"{API}/fct_orders?{query}")
    assert reply.status_code == 422
    assert reply.json()["detail"].startswith(query.partition("=")[0])


def test_bad_posts_change_nothing(client, project):
    post(client, run_event("export", ["dim_people"], ["crm.people"]))
    client.post(f"{API}/dbt", json=manifest("web", visits="select id from db.raw.events"))
    before = stored(project)
    packed = {"content-encoding": "gzip"}
    edits = [{"eventTime": "soon"}, {"job": None}, {"run": {}}, {"run": None}, {"eventType": "DONE"}]
    edits += [{"inputs": "x"}, {"x": "\ud800"}]
    bodies = [b"", b"{", b"[]", b"\xff\xfe\xfa", b"[" * 100_000]
    cases = [
        *(("openlineage", json.dumps(EVENT | edit), {}, 422) for edit in edits),
        *((route, body, {}, 422) for body in bodies for route in ("openlineage", "dbt")),
        ("dbt", json.dumps(EVENT), {}, 422),
        ("dbt", json.dumps(manifest("web") | {"nodes": {"model.web.x": 1}}), {}, 422),
        ("openlineage", b"plain", packed, 422),
        ("openlineage", json.dumps(EVENT) + " " * EVENT_LIMIT, {}, 413),
        ("openlineage", iter([b" " * EVENT_LIMIT, b"{}"]), {}, 413),
        ("openlineage", gzip.compress(b" " * (EVENT_LIMIT + 1), mtime=0), packed, 413),
        ("dbt", b"{}", {"content-length": str(MANIFEST_LIMIT + 1)}, 413),
    ]
    statuses = [
        client.post(f"{API}/{route}", content=body, headers=headers).status_code for route, body, headers, _ in cases
    ]
    assert statuses == [status for *_, status in cases]
    assert stored(project) == before


def test_a_run_replaces_only_its_own_job(client):
    post(client, run_event("a", ["dim_people"], ["out.a1"]), run_event("b", ["dim_people"], ["out.b"]))
    assert impact(client, "dim_people") == ["out.a1", "out.b"]
    post(client, run_event("a", ["dim_people"], ["out.a2"], day=3), run_event("a", ["dim_people"], ["out.late"], day=2))
    post(client, run_event("b", state=RunState.START, day=4))
    assert impact(client, "dim_people") == ["out.a2", "out.b"]


def test_overlapping_runs_keep_their_own_events(client):
    runs = [f"0190a3a0-0000-7000-8000-00000000000{n}" for n in (1, 2)]
    post(
        client,
        *(run_event("a", ["dim_people"], state=RunState.START, run=run, day=1 + n) for n, run in enumerate(runs)),
    )
    post(client, *(run_event("a", [], [f"out.t{n}"], run=run, day=3 + n) for n, run in enumerate(runs)))
    assert impact(client, "dim_people") == ["out.t1"]


def test_old_runs_do_not_pile_up(client, project):
    post(client, *(run_event("a", ["dim_people"], [f"out.t{day}"], day=day) for day in range(1, 26)))
    assert sum('INTO "events"' in line for line in stored(project)) == 20
    assert impact(client, "dim_people") == ["out.t25"]


def test_a_manifest_replaces_only_its_own_project_and_survives_a_restart(project):
    query = "select id from db.raw.events"
    with client_for(project) as client:
        for document in (manifest("web", visits=query, clicks=query), manifest("app", visits=query)):
            assert client.post(f"{API}/dbt", json=document).json()["project"] == document["metadata"]["project_name"]
        assert impact(client, "raw.events.id") == ["app.visits", "clicks", "visits"]
        client.post(f"{API}/dbt", json=manifest("web", sessions=query))
        assert impact(client, "raw.events.id") == ["sessions", "visits"]
    with client_for(project) as client:
        assert impact(client, "raw.events.id") == ["sessions", "visits"]
        assert impact(client, "raw.orders.amount", "metrics") == ["monthly_revenue"]


def test_a_manifest_of_the_served_project_takes_its_place(tmp_path):
    files = {"dbt_project.yml": "name: web\n", "models/old.sql": "select id from raw.events"}
    with client_for(write(tmp_path, files)) as client:
        client.post(f"{API}/dbt", json=manifest("web", new="select id from db.raw.events"))
        assert impact(client, "raw.events.id") == ["new"]


def test_one_projects_model_feeds_anothers_source(client):
    reader = json.dumps(manifest("app", totals="select id from db.web.visits"))
    reader = reader.replace('"db.raw.events"', '"db.web.visits"').replace('"schema": "raw"', '"schema": "web"')
    client.post(f"{API}/dbt", content=reader.replace('"identifier": "events"', '"identifier": "visits"'))
    client.post(f"{API}/dbt", json=manifest("web", visits="select id from db.raw.events"))
    assert "totals" in impact(client, "visits.id")


def test_rebuild_reads_the_repository_again_and_keeps_posts(client, project):
    post(client, run_event("a", ["dim_people"], ["out.a"]))
    write(project, {"models/mails.sql": "select email from {{ ref('dim_people') }}"})
    assert impact(client, "dim_people") == ["out.a"]
    assert client.post(f"{API}:rebuild").status_code == 200
    assert impact(client, "dim_people") == ["mails", "out.a"]

    write(project, {"lineage-gate.yml": "dialect: [broken"})
    reply = client.post(f"{API}:rebuild")
    assert (reply.status_code, "lineage-gate.yml" in reply.json()["detail"]) == (422, True)
    assert impact(client, "dim_people") == ["mails", "out.a"]


def test_what_is_listed_can_be_deleted(project):
    odd = run_event("dags/é ?#.task", ["dim_people"], ["out.odd"])
    odd.job.namespace = "airflow://host:8080/"
    with client_for(project) as client:
        post(client, odd, run_event("b", ["dim_people"], ["out.b"]))
        client.post(f"{API}/dbt", json=manifest("a/b", visits="select id from db.raw.events"))
        listed = client.get(f"{API}:posted").json()
        assert impact(client, "dim_people") == ["out.b", "out.odd"]
        assert listed["projects"] == [{"project": "a/b", "served": False}]
        job = listed["jobs"][0]["job"]
        assert client.delete(f"{API}/openlineage/{quote(job)}").json() == {"deleted": job, "remains": None}
        assert client.delete(f"{API}/dbt/a/b").status_code == 200
        assert (impact(client, "dim_people"), client.get(f"{API}/visits").status_code) == (["out.b"], 404)
    with client_for(project) as client:
        listed = client.get(f"{API}:posted").json()
        assert (names(listed["jobs"]), listed["projects"]) == (["b"], [])
        for path, suggestions in (("openlineage/spark/c", ["spark/b"]), ("dbt/a/b", [])):
            reply = client.delete(f"{API}/{path}")
            assert (reply.status_code, reply.json()["suggestions"]) == (404, suggestions)


def test_of_two_jobs_with_one_joined_name_the_namespace_picks_one(client):
    first, second = run_event("a/b", ["dim_people"]), run_event("b", ["dim_people"])
    second.job.namespace = "spark/a"
    post(client, first, second)
    assert "`spark` or `spark/a`" in client.delete(f"{API}/openlineage/spark/a/b").json()["detail"]
    assert client.delete(f"{API}/openlineage/job:spark/a/b?namespace=spark").status_code == 200
    assert names(client.get(f"{API}:posted").json()["jobs"]) == ["b"]


def test_deleting_a_job_that_files_name_too_says_that_it_stays(project):
    write(project, {"lineage-gate.yml": "openlineage: [e.json]", "e.json": json.dumps(EVENT)})
    with client_for(project) as client:
        post(client, run_event("export", ["fct_orders"], ["crm.new"], day=2))
        assert "event files" in client.delete(f"{API}/openlineage/spark/export").json()["remains"]
        assert impact(client, "fct_orders") == ["crm.orders"]


def test_two_servers_on_one_database_see_each_others_posts(client, project):
    with client_for(project) as other:
        post(other, run_event("a", ["dim_people"], ["out.a"]))
        reply = post(client, run_event("b", ["out.a"], ["out.b"]))
        assert reply["datasets"][0]["node"] == "model.out.a"
        assert impact(other, "dim_people") == ["out.a", "out.b"]


def test_the_page_and_the_docs_are_served(client):
    post(client, run_event("nightly_export", ["dim_people"]))
    assert "nightly_export" in client.get("/").text
    paths = client.get("/openapi.json").json()["paths"]
    ends = ("/{ref}", "/impact", "/openlineage", "/openlineage/{job}", "/dbt", "/dbt/{project}", ":rebuild", ":posted")
    assert set(paths) == {API + end for end in ends}
    docs = client.get("/docs").text
    assert all(path in docs for path in paths)
    assert "<script" not in docs


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://elsewhere.example"},
        {"origin": "http://localhost:9000"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "script"},
        {"host": "rebound.example:8000", "origin": "http://rebound.example:8000"},
    ],
)
def test_another_origin_can_neither_read_nor_post(client, project, headers):
    post(client, run_event("a", ["dim_people"]))
    before = stored(project)
    replies = [client.get(path, headers=headers) for path in ("/", f"{API}/fct_orders", f"{API}:posted")]
    replies += [client.delete(API + end, headers=headers) for end in ("/openlineage/spark/a", "/dbt/web")]
    replies += [client.post(API + end, json=EVENT, headers=headers) for end in ("", "/openlineage", ":rebuild")]
    assert {reply.status_code for reply in replies} == {403}
    assert stored(project) == before


def test_our_own_origin_and_links_to_the_page_are_answered(client):
    assert client.post(f"{API}/openlineage", json=EVENT, headers={"origin": "http://localhost:8000"}).status_code == 200
    assert client.get("/", headers={"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}).status_code == 200


def test_a_token_guards_every_route(project):
    with client_for(project, token="s3cret") as client:
        for path in ("/", "/docs", "/openapi.json", f"{API}/fct_orders"):
            for wrong in ("", "Bearer s3cre", "Basic ???", "s3cret"):
                assert client.get(path, headers={"authorization": wrong}).status_code == 401
            assert client.get(path, headers={"authorization": "Bearer s3cret", "host": "lineage.example"}).is_success
        assert client.get("/", auth=("anyone", "s3cret")).is_success
        assert client.post(f"{API}/openlineage", json=EVENT).status_code == 401
        assert {client.delete(API + end).status_code for end in ("/openlineage/a/b", "/dbt/web")} == {401}


def test_binding_beyond_loopback_needs_a_token(ask, monkeypatch):
    monkeypatch.delenv("LINEAGE_GATE_TOKEN", raising=False)
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("It was about to listen."))
    assert "Set LINEAGE_GATE_TOKEN" in ask("serve", "--host", "0.0.0.0", "--token", "", code=2).err


def test_a_busy_port_is_an_error(ask):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot listen" in ask("serve", "--port", taken.getsockname()[1], code=2).err


def test_a_file_that_is_not_our_database_is_left_alone(ask, project):
    with closing(sqlite3.connect(project / "other.db")) as other:
        other.execute("create table t (a)")
    for name, message in (("other.db", "another program's"), ("sources/raw.yml", "cannot be used as a database")):
        before = (project / name).read_bytes()
        assert message in ask("serve", "--port", "0", "--database", name, code=2).err
        assert (project / name).read_bytes() == before


@pytest.mark.parametrize("path", ["model.zzz.q", "impact?asset=zzz", "domain:zzz", "table:db/raw/order"])
def test_even_a_far_name_gets_suggestions_that_exist(client, path):
    suggestions = client.get(f"{API}/{path}").json()["suggestions"]
    assert suggestions
    assert all("*" not in name and client.get(f"{API}/{name}").status_code == 200 for name in suggestions)


def test_a_manifest_need_not_repeat_what_its_keys_say(client):
    document = manifest("web", visits="select id as visit from db.raw.events")
    del document["metadata"]["project_name"]
    for entry in (*document["nodes"].values(), *document["sources"].values()):
        for key in ("resource_type", "package_name", "name", "alias", "source_name", "relation_name"):
            entry.pop(key, None)
    assert client.post(f"{API}/dbt", json=document).json()["project"] == "web"
    assert labels(client.get(f"{API}/raw.events.id").json()) == {"raw.events.id", "visits.visit"}
