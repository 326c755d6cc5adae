"""The routes of the HTTP API."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Awaitable, Callable
from importlib.resources import files
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Depends, FastAPI, Path, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from jinja2 import Environment

from lineage_gate.api import lineage_json, project_from_manifest
from lineage_gate.consumers.openlineage import parse_event
from lineage_gate.explore.impact import impact_json
from lineage_gate.explore.page import asset as page_asset
from lineage_gate.explore.references import UnknownReference
from lineage_gate.explore.server import guard, replies
from lineage_gate.explore.server.state import State
from lineage_gate.explore.trace.as_json import Json, trace_json
from lineage_gate.explore.trace.walk import Direction, trace
from lineage_gate.model import InputError, __version__

EVENT_LIMIT = 8 * 2**20
MANIFEST_LIMIT = 128 * 2**20

_MALFORMED: dict[int | str, Json] = {422: {"model": replies.Problem, "description": "Malformed or out of range"}}
_READS = {404: {"model": replies.NotFound, "description": "No such asset"}, **_MALFORMED}
_POSTS = {413: {"model": replies.Problem, "description": "The body is too large"}, **_MALFORMED}
_JSON_BODY = {"requestBody": {"required": True, "content": {"application/json": {"schema": {"type": "object"}}}}}
_REFERENCE = "Such as model.fct_orders.order_total, source.raw.orders.amount or metric.monthly_revenue."

_router = APIRouter(prefix="/api/v1")


def _state(request: Request) -> State:
    state: State = request.app.state.lineage
    return state


def _body(limit: int) -> Any:
    async def read(request: Request) -> bytes:
        return await guard.read_body(request, limit)

    return Depends(read)


CurrentState = Annotated[State, Depends(_state)]


@_router.get("/lineage/impact", response_model=replies.Impact, response_model_exclude_unset=True, responses=_READS)
def read_impact(
    state: CurrentState, asset: Annotated[str, Query(min_length=1, max_length=2000, description=_REFERENCE)]
) -> Json:
    """Everything downstream of an asset, grouped, with owners and releases."""
    snapshot = state.snapshot()
    return impact_json(snapshot.view, snapshot.view.references.resolve(asset), snapshot.releases)


@_router.get("/lineage/{ref:path}", response_model=replies.Trace, response_model_exclude_unset=True, responses=_READS)
def read_lineage(
    state: CurrentState,
    ref: Annotated[str, Path(min_length=1, max_length=2000, description=_REFERENCE)],
    direction: Direction = "both",
    column: Annotated[str, Query(max_length=2000, description="A column of the table that ref names.")] = "",
    max_depth: Annotated[int, Query(ge=1, le=50)] = 10,
    max_nodes: Annotated[int, Query(ge=1, le=10_000)] = 1000,
    rows: Annotated[bool, Query(description="Upstream, also follow filters, join keys and grouping.")] = False,
) -> Json:
    """Where a column, table or metric comes from, and what it feeds."""
    view = state.snapshot().view
    subject = view.references.resolve(ref, column or None)
    return trace_json(trace(view, subject, direction, max_depth=max_depth, max_nodes=max_nodes, rows=rows))


# OpenLineage clients post to this path unless they are told another.
@_router.post("/lineage", include_in_schema=False)
@_router.post("/lineage/openlineage", responses=_POSTS, openapi_extra=_JSON_BODY)
def post_event(state: CurrentState, body: Annotated[bytes, _body(EVENT_LIMIT)]) -> replies.EventReceipt:
    """Takes an OpenLineage run or job event, of up to 8 MiB. A job's latest run replaces its earlier ones."""
    document = _json(body)
    if (event := parse_event(document)) is None:
        return replies.EventReceipt(job=None, stored=False)
    try:
        # It refuses broken Unicode and deep nesting, which would fail every later read if they were stored.
        text = orjson.dumps(document).decode()
    except orjson.JSONEncodeError as error:
        raise InputError(f"the event cannot be stored: {error}") from error
    if stored := bool(event.inputs or event.outputs):
        state.store.add_event(event, text)
    return replies.EventReceipt(job="/".join(event.job), stored=stored)


@_router.post("/lineage/dbt", responses=_POSTS, openapi_extra=_JSON_BODY)
def post_manifest(state: CurrentState, body: Annotated[bytes, _body(MANIFEST_LIMIT)]) -> replies.ProjectReceipt:
    """Takes dbt's manifest.json, of up to 128 MiB. It replaces the project of the same name."""
    project, lineage = project_from_manifest(body)
    if not (project and project.isprintable()):
        raise InputError("the manifest has no `metadata.project_name`", remedy="Write it with dbt 1.6 or later.")
    state.store.put_project(project, lineage_json(lineage))
    return replies.ProjectReceipt(
        project=project, nodes=len(lineage.nodes), edges=len(lineage.edges), diagnostics=len(lineage.diagnostics)
    )


@_router.post("/lineage:rebuild", responses=_MALFORMED)
def rebuild(state: CurrentState) -> replies.Size:
    """Reads the repository and the given files again. What was posted stays."""
    state.rebuild()
    lineage = state.snapshot().view.lineage
    return replies.Size(nodes=len(lineage.nodes), edges=len(lineage.edges))


def _json(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the body is not valid JSON: {error}") from error


def create_app(state: State, token: str | None = None) -> FastAPI:
    # FastAPI's own docs load their script from the internet.
    app = FastAPI(title="lineage-gate", version=__version__, docs_url=None, redoc_url=None)
    app.state.lineage = state
    app.include_router(_router)
    for kind in (InputError, RequestValidationError, sqlite3.DatabaseError):
        app.add_exception_handler(kind, _explain)

    @app.get("/", include_in_schema=False)
    def page() -> HTMLResponse:
        return HTMLResponse(state.snapshot().page)

    @app.get("/docs", include_in_schema=False)
    def docs() -> HTMLResponse:
        text = files(__package__).joinpath("api_docs.html").read_text("utf-8")
        template = Environment(autoescape=True).from_string(text)
        return HTMLResponse(template.render(api=app.openapi(), theme=page_asset("theme.css")))

    @app.middleware("http")
    async def check_caller(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        if response := guard.refusal(request, token):
            await guard.discard_body(request)
        else:
            response = await answer(request)
        response.headers.update(guard.HEADERS)
        return response

    return app


def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, UnknownReference):
        return JSONResponse({"detail": str(error), "suggestions": error.suggestions}, 404)
    if isinstance(error, RequestValidationError):
        return JSONResponse({"detail": "; ".join(f"{one['loc'][-1]}: {one['msg']}" for one in error.errors())}, 422)
    if isinstance(error, sqlite3.DatabaseError):
        return JSONResponse({"detail": f"The database failed, and nothing was stored: {error}"}, 503)
    return JSONResponse({"detail": str(error).encode(errors="backslashreplace").decode()}, 422)
