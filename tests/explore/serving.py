"""The server, in this process or as a real one."""

import re
import subprocess
import sys
from contextlib import closing, contextmanager

from fastapi.testclient import TestClient
from openlineage.client.serde import Serde

from lineage_gate.api import Options
from lineage_gate.explore.inputs import ExploreInputs
from lineage_gate.explore.server import State, Store, create_app, default_database
from tests.explore.samples import names

API = "/api/v1/lineage"


@contextmanager
def client_for(project, token=None):
    with closing(Store(default_database(project))) as store:
        app = create_app(State(ExploreInputs(Options(project), print), store), token)
        with TestClient(app, base_url="http://localhost:8000") as client:
            yield client


@contextmanager
def real_server(project, *flags):
    """Yields the process and its address on loopback."""
    command = [sys.executable, "-m", "lineage_gate", "serve", "--port", "0", *flags]
    with subprocess.Popen(command, cwd=project, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stderr.readline()
            address = re.search(r"http://127\.0\.0\.1:\d+", line)
            assert address, line + process.stderr.read()
            yield process, address[0]
        finally:
            process.kill()


def post(client, *events):
    """Posts each event, and returns the last reply."""
    for event in events:
        reply = client.post(f"{API}/openlineage", content=Serde.to_json(event))
        assert reply.status_code == 200, reply.text
    return reply.json()


def impact(client, asset, group="models"):
    return names(client.get(f"{API}/impact", params={"asset": asset}).json()[group])
