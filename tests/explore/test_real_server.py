"""`serve` as a process of its own."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import httpx
from openlineage.client import OpenLineageClient
from openlineage.client.event_v2 import RunState
from openlineage.client.serde import Serde
from openlineage.client.transport.http import HttpConfig, HttpTransport
from openlineage.client.uuid import generate_new_uuid

from lineage_gate.explore.server.routes import EVENT_LIMIT
from tests.explore.samples import names, run_event, written
from tests.explore.serving import API, client_for, real_server


def test_the_real_openlineage_client_posts(project):
    with real_server(project, "--token", "s3cret") as (_, address):
        settings = {"url": address, "auth": {"type": "api_key", "apiKey": "s3cret"}}
        for job, more in (("a", {}), ("b", {"endpoint": f"{API}/openlineage", "compression": "gzip"})):
            client = OpenLineageClient(transport=HttpTransport(HttpConfig.from_dict(settings | more)))
            client.emit(run_event(job, ["fct_orders"], [written(f"ml.{job}", spend="fct_orders.order_total")]))
            for state in (RunState.START, RunState.FAIL):
                client.emit(run_event(job, ["fct_orders"], state=state, day=2))
            run = str(generate_new_uuid())
            client.emit(run_event(f"late_{job}", ["fct_orders"], ["ml.old"]))
            client.emit(run_event(f"late_{job}", run=run, day=3))
            client.emit(run_event(f"late_{job}", ["fct_orders"], ["ml.new"], run=run, state=RunState.START, day=2))
            client.close()
        reply = httpx.get(f"{address}{API}/impact?asset=raw.orders.quantity", auth=("", "s3cret"), trust_env=False)
    models = {model["name"]: model["columns"] for model in reply.json()["models"]}
    assert models["ml.a"] == models["ml.b"] == ["spend"]
    assert ("ml.new" in models, "ml.old" in models) == (True, False)


def test_a_server_killed_amid_concurrent_posts_loses_nothing_that_it_acknowledged(project):
    acknowledged, enough = [], threading.Event()

    def keep_posting(address, worker):
        with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
            try:
                for number in itertools.count():
                    job = f"j{worker}_{number}"
                    reply = client.post(f"{API}/openlineage", content=Serde.to_json(run_event(job, ["dim_people"])))
                    assert reply.is_success
                    acknowledged.append(f"job:spark/{job}")
                    if number % 5 == 0:
                        assert f"job:spark/{job}" in names(
                            client.get(f"{API}/impact?asset=dim_people").json()["consumers"]
                        )
                    if len(acknowledged) >= 60:
                        enough.set()
            except httpx.TransportError:
                return
            finally:
                enough.set()

    with ThreadPoolExecutor(6) as pool, real_server(project) as (process, address):
        workers = [pool.submit(keep_posting, address, worker) for worker in range(6)]
        enough.wait()
        process.kill()
    for worker in workers:
        worker.result()
    with client_for(project) as client:
        kept = names(client.get(f"{API}/impact?asset=dim_people").json()["consumers"])
    assert len(acknowledged) >= 60
    assert set(acknowledged) <= set(kept)


def test_a_client_that_sends_all_before_it_reads_still_gets_the_status(project):
    def status(body, **headers):
        with closing(HTTPConnection(address.removeprefix("http://"), timeout=60)) as connection:
            connection.request("POST", f"{API}/openlineage", body, {"Connection": "close", **headers})
            return connection.getresponse().status

    large, allowed = b" " * (3 * EVENT_LIMIT), {"Authorization": "Bearer s3cret"}
    with real_server(project, "--token", "s3cret") as (_, address):
        assert status(large, **allowed) == status(iter([large]), **allowed) == 413
        assert status(None, **allowed, **{"Content-Length": str(len(large))}) == 413
        assert status(large) == 401
