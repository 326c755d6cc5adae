"""Two datasets do not collapse into one of our tables, and the reply says what each became."""

import random

import pytest
from openlineage.client.event_v2 import InputDataset, OutputDataset
from openlineage.client.facet_v2 import job_type_job, symlinks_dataset
from openlineage.client.serde import Serde

from lineage_gate.api import extract_lineage
from lineage_gate.consumers.openlineage import job_consumers, parse_event
from tests.explore.samples import PROJECT, STG_ORDERS, WAREHOUSE, json_lines, manifest, run_event, written
from tests.explore.serving import API, client_for, impact, post
from tests.support.projects import write

CRM = "postgres://crm:5432"
OURS, COPY = "PROD.ANALYTICS.FCT_ORDERS", (CRM, "crm.public.fct_orders")
CONFIGS = pytest.mark.parametrize("config", ["", f"openlineage_namespace: {WAREHOUSE}"], ids=["unset", "set"])


def job(name, inputs=(), outputs=(), integration=None):
    """A dataset is a name in our warehouse, or a namespace and a name."""
    inputs = [InputDataset(*one) if isinstance(one, tuple) else one for one in inputs]
    made = run_event(name, inputs, [OutputDataset(*one) if isinstance(one, tuple) else one for one in outputs])
    if integration:
        made.job.facets["jobType"] = job_type_job.JobTypeJobFacet("BATCH", integration)
    return made


def nodes(reply):
    return [dataset["node"] for dataset in reply["datasets"]]


@CONFIGS
@pytest.mark.parametrize(
    "copy",
    [COPY, (CRM, "crm.analytics.fct_orders"), (WAREHOUSE, "PROD.BACKUP.FCT_ORDERS"), (CRM, "crm.public.dim_people")],
)
def test_a_copy_and_its_readers_lie_downstream(project, config, copy):
    with client_for(write(project, {"lineage-gate.yml": config})) as client:
        post(client, job("mail", [copy], ["out.letters"]))
        reply = post(client, job("copy", [OURS], [copy]))
        assert (nodes(reply), reply["node"]) == (["model.fct_orders", f"model.{copy[1]}"], "exposure.job:spark/copy")
        assert {copy[1], "out.letters"} <= set(impact(client, "raw.orders.amount"))


def test_another_spelling_of_a_copy_is_the_copy(project):
    with client_for(project) as client:
        reply = post(client, job("copy", [OURS], [COPY]), job("mail", [(CRM, "PUBLIC.FCT_ORDERS")]))
    assert nodes(reply) == ["model.crm.public.fct_orders"]


@pytest.mark.parametrize(
    ("config", "more"),
    [(f"openlineage_namespace: {WAREHOUSE}", []), ("", [job("dbt", ["PROD.RAW.ORDERS"], ["stg_orders"], "DBT")])],
    ids=["the config", "dbt's run"],
)
def test_what_shows_that_a_source_is_copied_out(project, config, more):
    with client_for(write(project, {"lineage-gate.yml": config})) as client:
        reply = post(client, *more, job("copy", ["PROD.RAW.ORDERS"], [(CRM, "crm.raw.orders")]))
    assert nodes(reply) == ["source.raw.orders", "model.crm.raw.orders"]


def test_a_copy_that_is_made_through_a_file_lies_downstream(project):
    file = ("s3://lake", "out/orders")
    with client_for(project) as client:
        post(client, job("load", [file], [COPY]), job("unload", [OURS], [file]))
        assert impact(client, "model.fct_orders") == [COPY[1], "s3://lake/out/orders"]


def test_a_table_that_is_copied_out_and_back_keeps_its_jobs(project):
    with client_for(project) as client:
        reply = post(client, job("out", [OURS], [COPY]), job("back", [COPY], [OURS]))
        assert all(dataset["ambiguous"] for dataset in reply["datasets"])
        assert {"job:spark/out", "job:spark/back"} <= set(impact(client, "model.fct_orders", "consumers"))


def test_a_guess_is_called_one_until_its_remedy_is_applied(project):
    def doubt(config):
        with client_for(write(project, {"lineage-gate.yml": config})) as client:
            return post(client, job("copy", [OURS], [COPY]))["datasets"][1]["ambiguous"]

    assert "Set `openlineage_namespace`" in doubt("")
    assert doubt(f"openlineage_namespace: {WAREHOUSE}") is None


def test_a_manifests_full_names_settle_which_is_ours(project):
    with client_for(project) as client:
        client.post(f"{API}/dbt", json=manifest("web", visits="select id from db.raw.events"))
        reply = post(client, job("restore", ["db.backup.visits"], ["db.web.visits"]))
    assert nodes(reply) == ["source.db.backup.visits", "model.visits"]
    assert [dataset["ambiguous"] for dataset in reply["datasets"]] == [None, None]


@CONFIGS
@pytest.mark.parametrize("table", ["app.raw.orders", "app.public.orders"])
def test_an_applications_table_feeds_our_source(project, config, table):
    files = {"lineage-gate.yml": config, "models/orders.sql": "select * from {{ ref('stg_orders') }}"}
    with client_for(write(project, files)) as client:
        assert nodes(post(client, job("load", [(CRM, table)], ["PROD.RAW.ORDERS"]))) == [
            f"source.{table}",
            "source.raw.orders",
        ]
        assert impact(client, table, "metrics") == ["monthly_revenue"]
        assert "raw.orders" not in impact(client, "model.orders")


def test_a_copy_of_a_copy_is_a_third_table(project):
    with client_for(project) as client:
        post(client, job("second", [COPY], [("mysql://shop", "shop.fct_orders")]), job("first", [OURS], [COPY]))
        assert impact(client, "model.fct_orders") == [COPY[1], "shop.fct_orders"]


def test_two_readers_that_nothing_tells_apart_both_count_and_the_reply_says_so(project):
    with client_for(project) as client:
        [dataset] = post(client, job("a", [OURS]), job("b", [COPY]))["datasets"]
    assert dataset["node"] == "model.fct_orders"
    assert OURS in dataset["ambiguous"]
    assert "Set `openlineage_namespace`" in dataset["ambiguous"]


def test_a_name_that_fits_two_tables_is_neither(project):
    with client_for(write(project, {"models/x.sql": "select 1 as a from old.people"})) as client:
        [dataset] = post(client, job("a", ["people"]))["datasets"]
    assert "source.old.people and source.raw.people" in dataset["ambiguous"]


@CONFIGS
def test_dbts_own_runs_add_nothing(project, config):
    files = {"lineage-gate.yml": config, "models/orders.sql": "select * from {{ source('raw', 'orders') }}"}
    builds = [
        job(
            f"{schema}.{made}",
            [f"{schema}.{one}" if "." not in one else one for one in read],
            [f"{schema}.{made}"],
            "DBT",
        )
        for schema in ("PROD.ANALYTICS", "DEV.ALICE")
        for made, read in [
            ("FCT_ORDERS", ["STG_ORDERS", "FCT_ORDERS"]),
            ("ORDERS", ["PROD.RAW.ORDERS"]),
            ("DIM_PEOPLE", ["STG_ORDERS"]),
        ]
    ]
    with client_for(write(project, files)) as client:
        before = client.get(f"{API}/impact?asset=raw.orders.note").json()
        for reply in [post(client, build) for build in builds]:
            assert (reply["node"], [entry["name"] for entry in reply["left_out"]]) == (None, ["the job"])
            assert not any(dataset["ambiguous"] for dataset in reply["datasets"])
        assert client.get(f"{API}/impact?asset=raw.orders.note").json() == before


def test_a_job_that_writes_our_model_from_no_parent_of_it_is_shown(project):
    with client_for(project) as client:
        post(client, job("patch", [OURS], ["PROD.ANALYTICS.DIM_PEOPLE"]))
        assert impact(client, "fct_orders") == ["dim_people"]


@pytest.mark.parametrize(
    "events",
    [
        [job("copy", ["PROD.ANALYTICS.STG_ORDERS"], [(CRM, "crm.public.stg_orders")])],
        [job("copy", ["PROD.ANALYTICS.STG_ORDERS"], [(CRM, "crm.raw.stg_orders")])],
    ],
    ids=["taken for ours", "taken for an application's"],
)
def test_check_counts_the_read_of_a_copying_job_whichever_way_the_guess_goes(ask, tmp_path, events):
    more = {"models/x.sql": "select 1 as a from raw.stg_orders"}
    old = write(tmp_path / "old", PROJECT | more)
    files = more | {"models/staging/stg_orders.sql": STG_ORDERS.replace(", note", ""), "e": json_lines(*events)}
    assert "job:spark/copy" in ask("check", old, ".", "--openlineage", "e", files=files, code=1).out


def test_no_guess_hides_a_reader_from_check(project):
    part = written("PROD.BACKUP.FCT_ORDERS", order_id=f"{OURS}.order_id")
    events = [job("copy", [OURS], [part]), job("mail", [part.name], [written("t", x=f"{part.name}.order_total")])]
    consumers = job_consumers(extract_lineage(project), [parse_event(Serde.to_dict(one)) for one in events])
    assert {one.name: {place.column for place in one.uses[0].places} - {None} for one in consumers} == {
        "job:spark/copy": {"order_id"},
        "job:spark/mail": {"order_total"},
    }


def test_each_reply_names_the_nodes_that_the_whole_lineage_has(project):
    link = symlinks_dataset.SymlinksDatasetFacet([symlinks_dataset.Identifier("hive://m", "gold.fct_orders", "TABLE")])
    tables = [f"{schema}.{table}" for schema in ("a.raw", "b") for table in ("fct_orders", "orders", "dim_people", "t")]
    datasets = [("s3://lake", "p/1"), InputDataset("s3://lake", "p/1", facets={"symlinks": link})]
    datasets += [(namespace, table) for namespace in (WAREHOUSE, CRM) for table in tables]
    chance = random.Random(1)
    with client_for(project) as client:
        for _ in range(40):
            reply = post(client, job(f"j{chance.randrange(8)}", chance.sample(datasets, 2), chance.sample(datasets, 1)))
            lineage = client.app.state.lineage.snapshot().view.lineage
            assert set(nodes(reply)) <= lineage.nodes.keys()
            read = {edge.source for edge in lineage.edges if edge.target == f"exposure.job:{reply['job']}"}
            assert read == (set(nodes(reply)[:-1]) if reply["node"] else set())
