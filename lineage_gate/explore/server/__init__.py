"""The HTTP API and the page, on FastAPI."""

from __future__ import annotations

import socket
from contextlib import closing
from pathlib import Path

import uvicorn

from lineage_gate.explore.inputs import ExploreInputs
from lineage_gate.explore.server.guard import is_loopback
from lineage_gate.explore.server.routes import create_app
from lineage_gate.explore.server.state import State
from lineage_gate.explore.server.store import Store, default_database
from lineage_gate.model import InputError


def run_server(inputs: ExploreInputs, *, host: str, port: int, token: str | None, database: Path | None) -> None:
    if not token and not is_loopback(host):
        remedy = "Set LINEAGE_GATE_TOKEN or give --token, or leave out --host."
        raise InputError(f"`{host}` is beyond loopback, where anyone could read and post", remedy=remedy)
    with _listen(host, port) as listener, closing(Store(database or default_database(inputs.options.project))) as store:
        app = create_app(State(inputs, store), token)
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        inputs.tell(f"Serving the lineage page at {address}/ and the API's docs at {address}/docs")
        uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none", lifespan="off")).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    """Opens the socket before uvicorn starts, to report a busy port ourselves and to learn which port 0 gave."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = f"cannot listen on {host}, port {port}: {str(error.strerror).partition(' (')[0]}"
        raise InputError(cause, remedy="Choose another with --port or --host.") from error
    # asyncio sets this only on sockets that it opens. Without it, each reply waits for the client's delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
