"""Only a complete run replaces a job's lineage, in whatever order its events come, in files as on the server."""

import random
from contextlib import closing
from itertools import permutations
from uuid import UUID

import pytest
from openlineage.client.event_v2 import DatasetEvent, Job, JobEvent, RunState, StaticDataset
from openlineage.client.facet_v2 import parent_run
from openlineage.client.serde import Serde

from lineage_gate.explore.server import Store
from lineage_gate.readers.openlineage import current_runs, parse_event
from tests.explore.samples import WAREHOUSE, names, run_event, written
from tests.explore.serving import API, client_for, impact, post


def event(run, state, day, *outputs, inputs=None, parent=None):
    inputs = ["dim_people"] * bool(outputs) if inputs is None else inputs
    made = run_event("a", inputs, outputs, run=str(UUID(int=run)), state=RunState[state], day=day)
    if parent:
        facet = parent_run.ParentRunFacet(parent_run.Run(str(UUID(int=parent))), parent_run.Job("spark", "dag"))
        made.run.facets = {"parent": facet}
    return made


def at(time, made):
    made.eventTime = time
    return made


def static(day, *outputs):
    made = event(1, "COMPLETE", day, *outputs)
    return JobEvent(
        eventTime=made.eventTime, producer="urn:t", job=Job("spark", "a"), inputs=made.inputs, outputs=made.outputs
    )


def parsed(events):
    return [parse_event(Serde.to_dict(one)) for one in events]


def tables(events):
    return "".join(sorted(output.name.name for run in current_runs(events) for output in run.outputs))


FIRST = event(1, "COMPLETE", 2, "a")
STORIES = {
    **{
        f"{state} with no outputs": ([FIRST, event(2, state, 3, inputs=["dim_people"])], "a")
        for state in ("START", "RUNNING", "FAIL", "ABORT", "OTHER")
    },
    "a failed run adds": ([FIRST, event(2, "START", 3, "b"), event(2, "FAIL", 4)], "ab"),
    "until the next is complete": ([FIRST, event(2, "FAIL", 3, "b"), event(3, "COMPLETE", 4, "c")], "c"),
    "datasets on START alone": ([FIRST, event(2, "START", 3, "b"), event(2, "COMPLETE", 4)], "b"),
    "events add up": (
        [FIRST, event(2, "OTHER", 3, "b"), event(2, "RUNNING", 4, "c"), event(2, "COMPLETE", 5, "d")],
        "bcd",
    ),
    "a complete run that names nothing": ([FIRST, event(2, "START", 3), event(2, "COMPLETE", 4)], "a"),
    "OTHER after the end": ([event(2, "COMPLETE", 3, "b"), event(2, "OTHER", 4, "b"), FIRST], "b"),
    "OTHER revives no run": ([FIRST, event(2, "COMPLETE", 3, "b"), event(1, "OTHER", 4, "c")], "b"),
    "overlap": ([event(2, "START", 1, "b"), FIRST, event(2, "COMPLETE", 3)], "b"),
    "one time for a whole run": ([FIRST, event(2, "START", 3, "b"), event(2, "COMPLETE", 3, "b")], "b"),
    "a failure at the same time": ([FIRST, event(2, "FAIL", 2, "b")], "ab"),
    "time zones": ([FIRST, at("2026-03-02T09:00:00+02:00", event(2, "COMPLETE", 2, "b"))], "a"),
    "a job event replaces": ([FIRST, static(3, "b"), static(4), event(2, "FAIL", 5, "c")], "bc"),
    "a stream": ([event(2, "START", 1, "b"), event(2, "RUNNING", 3), event(3, "RUNNING", 4, "c")], "bc"),
    "children of one run": (
        [FIRST, event(2, "COMPLETE", 3, "b", parent=9), event(3, "COMPLETE", 4, "c", parent=9)],
        "bc",
    ),
    "children of two runs": ([event(2, "COMPLETE", 3, "b", parent=8), event(3, "COMPLETE", 4, "c", parent=9)], "c"),
    "a parent of the same job": ([FIRST, event(2, "COMPLETE", 3, "b", parent=9), event(9, "COMPLETE", 4, "c")], "bc"),
}


@pytest.mark.parametrize(("events", "expected"), STORIES.values(), ids=STORIES)
def test_every_order_of_arrival_and_any_repeat_gives_the_same(events, expected):
    orders = list(permutations(parsed(events)))
    assert {tables([*order, *order[:repeats]]) for order in orders for repeats in (0, 1, 2)} == {expected}


def test_the_server_agrees_with_files_across_a_restart(project, ask):
    chance, sent, expected = random.Random(1), [], []
    for number, (events, outputs) in enumerate(STORIES.values()):
        documents = [
            Serde.to_json(one).replace(
                '"name": "a", "namespace": "spark"', f'"name": "j{number}", "namespace": "spark"'
            )
            for one in events
        ]
        for table in "abcd":
            documents = [text.replace(f'"name": "{table}"', f'"name": "t{number}{table}"') for text in documents]
        sent += [*documents, chance.choice(documents)]
        expected += [f"t{number}{table}" for table in outputs]
    chance.shuffle(sent)
    for half in (sent[::2], sent[1::2]):
        with client_for(project) as client:
            assert all(client.post(API, content=text).is_success for text in half)
            served = client.get(f"{API}/impact?asset=dim_people").json()
    assert names(served["models"]) == sorted(expected)
    assert (
        served
        == ask("impact", "dim_people", "--openlineage", "e", "--format", "json", files={"e": "\n".join(sent)}).json
    )


def stored_tables(path, events):
    with closing(Store(path)) as store:
        for one in events:
            store.add_event(parse_event(Serde.to_dict(one)), Serde.to_json(one))
    with closing(Store(path)) as store:
        [kept] = store.events().values()
    assert tables(kept) == tables(parsed(events))
    return tables(kept), len(kept)


def test_no_number_of_failures_evicts_the_complete_run(tmp_path):
    failures = [event(10 + n, "FAIL", 4, inputs=["dim_people"]) for n in range(110)]
    assert stored_tables(tmp_path / "db", [FIRST, event(2, "FAIL", 3, "b"), *failures]) == ("ab", 102)


def test_a_long_run_outlasts_many_short_ones(tmp_path):
    short = [event(10 + n, "COMPLETE", 2 + n, "a") for n in range(25)]
    assert stored_tables(tmp_path / "db", [event(2, "START", 1, "b"), *short, event(2, "COMPLETE", 28, "c")])[0] == "bc"


def test_of_two_runs_that_complete_at_one_time_the_later_arrival_counts_and_a_repeat_is_none(tmp_path):
    assert stored_tables(tmp_path / "db", [FIRST, event(2, "COMPLETE", 2, "b"), FIRST]) == ("b", 2)


@pytest.mark.parametrize("whole", [written("t", x="fct_orders.order_id", y="fct_orders.order_total"), "t", None])
def test_the_column_lineage_of_a_failed_run_narrows_nothing(project, whole):
    with client_for(project) as client:
        post(client, event(1, "COMPLETE", 1, *filter(None, [whole]), inputs=["fct_orders"]))
        post(client, event(2, "FAIL", 2, written("t", x="fct_orders.order_id"), inputs=["fct_orders"]))
        assert "job:spark/a" in impact(client, "fct_orders.order_total", "consumers")


def test_the_column_lineage_of_a_sibling_run_narrows_nothing():
    traced = event(1, "COMPLETE", 1, written("t", x="dim_people.email"), parent=9)
    [run] = current_runs(parsed([traced, event(2, "COMPLETE", 2, "t", parent=9)]))
    assert run.outputs[0].edges == ()


def test_the_reply_says_what_became_of_the_event(project):
    def outcome(one):
        reply = post(client, one)
        return reply["stored"], reply["effect"], " ".join(entry["reason"] for entry in reply["left_out"])[:18]

    about_data = DatasetEvent(eventTime=FIRST.eventTime, producer="urn:t", dataset=StaticDataset(WAREHOUSE, "t"))
    with client_for(project) as client:
        assert outcome(FIRST) == (True, "replaced", "")
        assert outcome(event(2, "START", 3)) == (False, "none", "It names no input ")
        assert outcome(event(2, "FAIL", 4, "b")) == (True, "added", "")
        assert outcome(event(3, "COMPLETE", 1, "c")) == (True, "none", "The run 00000000-0")
        assert outcome(about_data) == (False, "none", "A dataset event na")


def test_a_long_run_is_not_merged_for_each_post_and_loses_nothing(project, monkeypatch):
    monkeypatch.setattr("lineage_gate.explore.server.job_index._LONG_HISTORY", 8)
    with client_for(project) as client:
        replies = [post(client, event(1, "RUNNING", 2, f"t{number}")) for number in range(10)]
        assert [(reply["effect"], len(reply["datasets"])) for reply in replies[-2:]] == [("added", 10), ("added", 2)]
        assert {f"t{number}" for number in range(10)} <= set(impact(client, "dim_people"))
        assert len(post(client, event(1, "COMPLETE", 3, "t0"))["datasets"]) == 11
