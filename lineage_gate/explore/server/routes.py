"""The routes of the HTTP API."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Awaitable, Callable, Iterable
from difflib import get_close_matches
from importlib.resources import files
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Depends, FastAPI, Path, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from jinja2 import Environment

from lineage_gate.api import project_from_manifest
from lineage_gate.consumers.openlineage import parse_event
from lineage_gate.explore.impact import impact_json
from lineage_gate.explore.page import asset as page_asset
from lineage_gate.explore.references import UnknownReference
from lineage_gate.explore.server import guard, replies
from lineage_gate.explore.server.receipts import DATASET_EVENT
from lineage_gate.explore.server.state import State
from lineage_gate.explore.trace.as_json import Json, trace_json
from lineage_gate.explore.trace.walk import Direction, trace
from lineage_gate.model import InputError, __version__

EVENT_LIMIT = 8 * 2**20
MANIFEST_LIMIT = 128 * 2**20

_MALFORMED: dict[int | str, Json] = {422: {"model": replies.Problem, "description": "Malformed or out of range"}}
_READS = {404: {"model": replies.NotFound, "description": "No such asset"}, **_MALFORMED}
_POSTS = {413: {"model": replies.Problem, "description": "The body is too large"}, **_MALFORMED}
_DELETES = {404: {"model": replies.NotFound, "description": "Nothing of that name was posted"}, **_MALFORMED}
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
    """Takes an OpenLineage run or job event, of up to 8 MiB. Only a complete run replaces a job's lineage."""
    document = _json(body)
    if (event := parse_event(document)) is None:
        return DATASET_EVENT
    try:
        # It refuses broken Unicode and deep nesting, which would fail every later read if they were stored.
        text = orjson.dumps(document).decode()
    except orjson.JSONEncodeError as error:
        raise InputError(f"the event cannot be stored: {error}") from error
    return state.post_event(event, text)


@_router.post("/lineage/dbt", responses=_POSTS, openapi_extra=_JSON_BODY)
def post_manifest(state: CurrentState, body: Annotated[bytes, _body(MANIFEST_LIMIT)]) -> replies.ProjectReceipt:
    """Takes dbt's manifest.json, of up to 128 MiB. A model with no compiled SQL keeps the lineage that it had."""
    project, lineage = project_from_manifest(body)
    if not (project and project.isprintable()):
        raise InputError("the manifest has no `metadata.project_name`", remedy="Write it with dbt 1.6 or later.")
    return state.post_project(project, lineage)


@_router.get("/lineage:posted")
def read_posts(state: CurrentState) -> replies.Posts:
    """The jobs and projects that were posted, under the names by which they can be deleted."""
    jobs = [
        replies.ListedJob(
            job="/".join(job),
            namespace=job.namespace,
            name=job.name,
            runs=len({event.run for event in events}),
            last_event=max(event.time for event in events).isoformat(),
        )
        for job, events in sorted(state.store.events().items())
    ]
    projects = [replies.ListedProject(project=name, served=name == state.name) for name in state.store.projects()]
    return replies.Posts(jobs=jobs, projects=projects)


@_router.delete("/lineage/openlineage/{job:path}", responses=_DELETES)
def delete_job(
    state: CurrentState,
    job: Annotated[str, Path(min_length=1, description="NAMESPACE/NAME. Both may hold slashes.")],
    namespace: Annotated[str | None, Query(description="Tells apart two jobs with one NAMESPACE/NAME.")] = None,
) -> replies.DeletionReceipt:
    """Deletes all the posted events of a job."""
    posted = {one: "/".join(one) for one in state.store.events()}
    for spelling in (job, job.removeprefix("exposure.").removeprefix("job:")):
        if found := [one for one, name in posted.items() if name == spelling and namespace in (None, one.namespace)]:
            break
    else:
        raise _not_posted("job", job, posted.values())
    if len(found) > 1:
        choices = " or ".join(f"`{one.namespace}`" for one in sorted(found))
        raise InputError(f"several jobs are called `{job}`", remedy=f"Give `namespace` as {choices}.")
    remains = "The server's event files name this job too." if state.delete_job(found[0]) else None
    return replies.DeletionReceipt(deleted=posted[found[0]], remains=remains)


@_router.delete("/lineage/dbt/{project:path}", responses=_DELETES)
def delete_project(
    state: CurrentState, project: Annotated[str, Path(min_length=1, description="The name of the dbt project.")]
) -> replies.DeletionReceipt:
    """Deletes a posted project. For the served one, the repository's own lineage counts again."""
    if project not in (posted := state.store.projects()):
        raise _not_posted("project", project, posted)
    state.delete_project(project)
    remains = "The repository's own lineage of this project." if project == state.name else None
    return replies.DeletionReceipt(deleted=project, remains=remains)


def _not_posted(kind: str, name: str, names: Iterable[str]) -> UnknownReference:
    error = UnknownReference(name, get_close_matches(name[:200], set(names), n=5, cutoff=0), f"no posted {kind}")
    if not error.suggestions:
        error.remedy = f"No {kind} has been posted."
    return error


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
