"""OpenLineage events, in and out."""

import json

import pytest
from openlineage.client.event_v2 import InputDataset, Job, JobEvent, OutputDataset, RunState
from openlineage.client.facet_v2 import column_lineage_dataset, schema_dataset, symlinks_dataset
from openlineage.client.serde import Serde

from tests.explore.samples import PROJECT, STG_ORDERS, WAREHOUSE, json_lines, labels, names, run_event, written
from tests.support.projects import write

JSON = ("--format", "json")
RUN = "0190a3a0-0000-7000-8000-000000000001"
SCORES = run_event(
    "score",
    ["prod.analytics.stg_orders"],
    [written("prod.ml.scores", mood="prod.analytics.stg_orders.NOTE")],
    owner="ML",
)


def impact(ask, reference, *events):
    return ask("impact", reference, "--openlineage", "events", *JSON, files={"events": json_lines(*events)}).json


def jobs(found):
    return [name.removeprefix("job:spark/") for name in names(found["consumers"]) if name.startswith("job:")]


def test_impact_crosses_jobs_column_by_column(ask):
    events = [SCORES, run_event("mail", ["prod.ml.scores"], ["prod.crm.letters"])]
    found = impact(ask, "raw.orders.note", *events)
    assert {model["name"]: model["columns"] for model in found["models"]} == {
        "stg_orders": ["note"],
        "prod.ml.scores": ["mood"],
        "prod.crm.letters": None,
    }
    assert (jobs(found), found["owners"]) == (["mail", "score"], ["ML"])
    assert jobs(impact(ask, "raw.orders.quantity", *events)) == []
    assert jobs(impact(ask, "raw.orders.status", *events)) == ["mail", "score"]


def test_a_job_that_loads_a_source_carries_impact_into_the_project(ask):
    load = run_event("load", ["app.public.sales"], [written("prod.raw.orders", amount="app.public.sales.cents")])
    assert names(impact(ask, "app.public.sales.cents", load)["metrics"]) == ["monthly_revenue"]
    assert "app.public.sales.cents" in labels(
        ask("lineage", "metric", "monthly_revenue", "--openlineage", "events", *JSON).json
    )


def test_a_job_that_closes_a_cycle_ends_the_walk(ask):
    loop = run_event("loop", ["fct_orders"], [written("raw.orders", amount="fct_orders.order_total")])
    assert jobs(impact(ask, "raw.orders.amount", loop)) == ["loop"]
    assert "(see above)" in ask("lineage", "column", "raw.orders.amount", "--openlineage", "events").out


def test_the_events_of_a_run_add_up_and_the_latest_run_counts(ask):
    events = [
        run_event("export", [], ["crm.people"], run=RUN, day=3),
        run_event("export", ["dim_people"], state=RunState.START, run=RUN, day=2),
        run_event("export", ["fct_orders"], ["crm.orders"], day=1),
        run_event("export", state=RunState.START, day=4),
    ]
    assert names(impact(ask, "dim_people.email", *events)["models"]) == ["crm.people"]
    assert jobs(impact(ask, "fct_orders", *events)) == []


def test_a_path_is_a_table_only_through_a_symlink(ask):
    link = symlinks_dataset.SymlinksDatasetFacet([symlinks_dataset.Identifier("hive://m", "gold.fct_orders", "TABLE")])
    events = [
        run_event("linked", [InputDataset("s3://lake", "tables/a1", facets={"symlinks": link})]),
        run_event("file", [InputDataset("s3://lake", "fct_orders")]),
    ]
    assert jobs(impact(ask, "fct_orders.order_id", *events)) == ["linked"]


def test_our_namespace_keeps_out_the_same_name_in_another_store(ask, project):
    events = [
        run_event("ours", ["a.b.fct_orders"]),
        run_event("theirs", [InputDataset("postgres://app", "a.b.fct_orders")]),
    ]
    assert jobs(impact(ask, "fct_orders", *events)) == ["ours", "theirs"]
    write(project, {"lineage-gate.yml": f"openlineage_namespace: {WAREHOUSE}\n"})
    assert jobs(impact(ask, "fct_orders", *events)) == ["ours"]


def test_a_run_of_our_own_model_does_not_blur_its_columns(ask):
    assert impact(ask, "raw.orders.note", run_event("dbt", ["stg_orders"], ["fct_orders"])) == impact(
        ask, "raw.orders.note"
    )


@pytest.mark.parametrize("glob", ["events/*.json", "**/score.json", "./events/score.json", "events"])
def test_the_config_names_event_files_which_never_enter_the_artifact(ask, glob):
    before = ask("extract").out
    files = {"lineage-gate.yml": f"openlineage: ['{glob}']\n", "events/score.json": json_lines(SCORES)}
    assert jobs(ask("impact", "stg_orders.note", *JSON, files=files).json) == ["score"]
    assert ask("extract").out == before


@pytest.mark.parametrize(
    "data",
    [
        json.dumps(Serde.to_dict(SCORES), indent=2).encode("utf-16"),
        json.dumps([Serde.to_dict(SCORES)], indent=2).replace("\n", "\r\n").encode("utf-8-sig"),
    ],
    ids=["one event", "a list"],
)
def test_forms_of_event_files(ask, data):
    assert jobs(ask("impact", "stg_orders.note", "--openlineage", "in", *JSON, files={"in/é 1.JSON": data}).json) == [
        "score"
    ]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"e.json": json_lines(SCORES) + '\n{"eventTime": '}, "e.json:3: not valid JSON"),
        ({"e.json": '{"eventTime": "2026-01-01T00:00:00Z"}'}, "e.json:1: not an OpenLineage event: `job` is missing"),
        (
            {"e.json": json.dumps(Serde.to_dict(SCORES) | {"inputs": [{"namespace": "a"}]})},
            "`inputs[0].name` is missing",
        ),
        ({}, "lineage-gate.yml:1: no file matches `e.json`"),
    ],
)
def test_bad_events_are_an_error(ask, files, message):
    files = files | {"lineage-gate.yml": "openlineage: [e.json]\n"}
    assert message in ask("impact", "fct_orders", files=files, code=2).err


def test_a_column_that_a_job_reads_is_consumed(ask, tmp_path):
    old = write(tmp_path / "old", PROJECT)
    files = {"models/staging/stg_orders.sql": STG_ORDERS.replace(", note", ""), "events": json_lines(SCORES)}
    ask("check", old, ".", files=files)
    [finding] = ask("check", old, ".", "--openlineage", "events", *JSON, code=1).json["findings"]
    assert finding["notes"] == ["Read by job:spark/score (last on 2026-03-01)."]


def export(ask):
    return ask("extract", "--format", "openlineage", "--namespace", WAREHOUSE, "--event-time", "2026-03-01T08:00Z").out


def test_the_export_is_what_the_real_client_writes(ask):
    facet, fields = column_lineage_dataset, schema_dataset.SchemaDatasetFacetFields
    events = {event["job"]["name"]: event for event in map(json.loads, export(ask).splitlines())}
    ours = events["model.dim_people"]
    producer = ours["producer"]
    schema = schema_dataset.SchemaDatasetFacet([fields("email")], producer=producer)
    step = facet.Transformation("DIRECT", "TRANSFORMATION", "LOWER(email)")
    columns = {"email": facet.Fields([facet.InputField(WAREHOUSE, "raw.people", "email", [step])])}
    facets = {"schema": schema, "columnLineage": facet.ColumnLineageDatasetFacet(columns, producer=producer)}
    theirs = JobEvent(
        eventTime="2026-03-01T08:00:00Z",
        producer=producer,
        job=Job("lineage-gate", "model.dim_people"),
        inputs=[InputDataset(WAREHOUSE, "raw.people", facets={"schema": schema})],
        outputs=[OutputDataset(WAREHOUSE, "dim_people", facets=facets)],
    )
    del ours["job"]["facets"]
    assert filled(ours) == filled(Serde.to_dict(theirs))


def filled(value):
    """Less the empty lists and objects, which say nothing."""
    if isinstance(value, dict):
        return {key: filled(item) for key, item in value.items() if item not in ([], {})}
    return list(map(filled, value)) if isinstance(value, list) else value


def test_filters_are_exported_for_the_whole_dataset(ask):
    [event] = [
        event for event in map(json.loads, export(ask).splitlines()) if event["job"]["name"] == "model.stg_orders"
    ]
    [field] = event["outputs"][0]["facets"]["columnLineage"]["dataset"]
    assert (field["field"], field["transformations"][0]["subtype"]) == ("status", "FILTER")


def test_reading_our_own_export_adds_nothing(ask):
    with_export = ask("impact", "raw.orders.amount", "--openlineage", "events", *JSON, files={"events": export(ask)})
    assert with_export.json == ask("impact", "raw.orders.amount", *JSON).json


def test_another_project_can_follow_our_export(ask, tmp_path):
    other = write(tmp_path / "other", {"copy.sql": "select order_total from fct_orders", "events": export(ask)})
    trace = ask("lineage", "column", "copy.order_total", "--project", other, "--openlineage", other / "events", *JSON)
    assert {"raw.orders.amount", "raw.orders.quantity"} <= labels(trace.json)
