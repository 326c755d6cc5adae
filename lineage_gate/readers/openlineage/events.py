"""Reading OpenLineage events: the jobs outside the repository, their datasets, and what they assert about data."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple, TypeVar

from lineage_gate.model import InputError

_EVENT_TYPES = ("START", "RUNNING", "COMPLETE", "ABORT", "FAIL", "OTHER")
_STATIC = "STATIC"
STATES = (*_EVENT_TYPES, _STATIC)
"""What an event can say of its run, in the order of a run's life. A job event has no run, and is static."""
_EDGE_TYPES = {
    "IDENTITY": "direct",
    "AGGREGATION": "aggregated",
    "WINDOW": "aggregated",
    "JOIN": "join_key",
    "GROUP_BY": "grouped",
    "FILTER": "filtered",
}
_KIND_WORDS: dict[type, str] = {dict: "an object", list: "a list", str: "text", bool: "true or false"}
_REMEDY = "Give run or job events as the OpenLineage specification defines them."
_BLANK = re.compile(r"\s*")
_T = TypeVar("_T")


class Name(NamedTuple):
    namespace: str
    name: str


class FieldEdge(NamedTuple):
    """An input field that feeds the output's `target` column or, with no `target`, decides its rows."""

    dataset: Name
    field: str
    target: str | None
    type: str
    description: str


class Assertion(NamedTuple):
    name: str
    column: str | None
    success: bool
    severity: str


@dataclass(frozen=True, slots=True)
class Dataset:
    name: Name
    other_names: tuple[Name, ...] = ()
    fields: tuple[tuple[str, str], ...] = ()
    """Each a name and a type."""
    edges: tuple[FieldEdge, ...] = ()
    assertions: tuple[Assertion, ...] = ()


@dataclass(frozen=True, slots=True)
class Event:
    job: Name
    run: str
    """The run's id. A job event has none, so its time is used."""
    time: datetime
    inputs: tuple[Dataset, ...] = ()
    outputs: tuple[Dataset, ...] = ()
    owner: str = ""
    integration: str = ""
    state: str = "COMPLETE"
    parent: str = ""
    """The id of the run that started this one."""

    @property
    def is_final(self) -> bool:
        """Whether it closes a run that succeeded, or is a job event. Another run may not have reached all its data."""
        return self.state in ("COMPLETE", _STATIC)

    @property
    def is_telling(self) -> bool:
        """Whether it names a dataset, describes its job, or says that its run is complete or still alive."""
        return bool(self.datasets or self.owner or self.integration) or self.state in ("RUNNING", "COMPLETE")

    @property
    def datasets(self) -> tuple[Dataset, ...]:
        return self.inputs + self.outputs

    @property
    def input_names(self) -> list[Name]:
        """Its inputs, and the datasets that only its column lineage names."""
        traced = (edge.dataset for dataset in self.datasets for edge in dataset.edges)
        return list(dict.fromkeys((*(dataset.name for dataset in self.inputs), *traced)))

    @property
    def dataset_names(self) -> list[Name]:
        return [*self.input_names, *(dataset.name for dataset in self.outputs)]


def parse_event_file(text: str, path: str) -> list[Event]:
    """The events in a file that holds one event, a list of them, or one after another as in JSON Lines."""
    events: list[Event] = []
    for line, document in _documents(text, path):
        try:
            events += filter(None, map(parse_event, document if isinstance(document, list) else [document]))
        except InputError as error:
            raise InputError(error.cause, remedy=error.remedy, path=path, line=line) from error
    return events


def _documents(text: str, path: str) -> Iterator[tuple[int, Any]]:
    """Each JSON value in the text, with the line on which it starts."""
    decoder = json.JSONDecoder()
    start, end, line = 0, 0, 1
    while (blank := _BLANK.match(text, end)) and blank.end() < len(text):
        line += text.count("\n", start, blank.end())
        start = blank.end()
        try:
            document, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            cause = f"not valid JSON: {getattr(error, 'msg', 'it is too deep or large')}"
            raise InputError(cause, remedy=_REMEDY, path=path, line=line) from error
        yield line, document


def parse_event(document: Any) -> Event | None:
    """The run or job event in a JSON value. None for a dataset event, which names no job."""
    event = _Object(document, "")
    time = _time(event.need("eventTime", str))
    if event.get("dataset", dict) is not None and event.get("job", dict) is None:
        return None
    job = _Object(event.need("job", dict), "job")
    if event.get("eventType", str) not in (None, *_EVENT_TYPES):
        raise _malformed(f"`eventType` must be one of {', '.join(_EVENT_TYPES)}")
    facets = job.child("facets")
    is_run = event.get("eventType", str) is not None or event.get("run", dict) is not None
    return Event(
        job=_name(job),
        run=event.child("run").need("runId", str) if is_run else time.isoformat(),
        time=time,
        inputs=tuple(map(_dataset, event.children("inputs"))),
        outputs=tuple(map(_dataset, event.children("outputs"))),
        owner=", ".join(owner.need("name", str) for owner in facets.child("ownership").children("owners")),
        integration=(facets.child("jobType").get("integration", str) or "").lower(),
        state=(event.get("eventType", str) or "OTHER") if is_run else _STATIC,
        parent=_parent_run(event),
    )


def _parent_run(event: _Object) -> str:
    # A server's database may hold an event in which this facet is malformed, and must still open.
    with suppress(InputError):
        return event.child("run").child("facets").child("parent").child("run").need("runId", str)
    return ""


def _time(text: str) -> datetime:
    try:
        time = datetime.fromisoformat(text.upper())
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError) as error:
        raise _malformed("`eventTime` is not an ISO 8601 time") from error


def _name(holder: _Object) -> Name:
    return Name(holder.need("namespace", str), holder.need("name", str))


def _dataset(dataset: _Object) -> Dataset:
    facets = dataset.child("facets")
    assertions = [
        assertion
        for holder in (facets, dataset.child("inputFacets"))
        for assertion in holder.child("dataQualityAssertions").children("assertions")
    ]
    return Dataset(
        name=_name(dataset),
        other_names=tuple(map(_name, facets.child("symlinks").children("identifiers"))),
        fields=tuple(
            (field.need("name", str), field.get("type", str) or "")
            for field in facets.child("schema").children("fields")
        ),
        edges=tuple(_edges(facets.child("columnLineage"))),
        assertions=tuple(dict.fromkeys(map(_assertion, assertions))),
    )


def _assertion(assertion: _Object) -> Assertion:
    name = assertion.get("name", str) or assertion.need("assertion", str)
    severity = (assertion.get("severity", str) or "error").lower()
    return Assertion(name, assertion.get("column", str) or None, assertion.need("success", bool), severity)


def _edges(facet: _Object) -> Iterator[FieldEdge]:
    fields = facet.child("fields")
    for target in fields.value:
        for source in fields.child(target).children("inputFields"):
            yield from _field_edges(source, target, fields.child(target).get("transformationDescription", str) or "")
    for source in facet.children("dataset"):
        yield from _field_edges(source, None, "")


def _field_edges(source: _Object, target: str | None, description: str) -> Iterator[FieldEdge]:
    field = source.need("field", str)
    for step in source.children("transformations") or [_Object({}, "")]:
        kind = _EDGE_TYPES.get(step.get("subtype", str) or "", "derived" if target else "filtered")
        if kind == "direct" and target and target.lower() != field.lower():
            kind = "renamed"
        yield FieldEdge(_name(source), field, target, kind, step.get("description", str) or description)


def _malformed(cause: str) -> InputError:
    return InputError(f"not an OpenLineage event: {cause}", remedy=_REMEDY)


class _Object:
    """A JSON object with its path in the event, so that an error can name the key at fault."""

    def __init__(self, value: Any, where: str) -> None:
        if not isinstance(value, dict):
            raise _malformed(f"`{where}` must be an object" if where else "it must be an object")
        self.value: dict[str, Any] = value
        self._prefix = f"{where}." if where else ""

    def get(self, key: str, kind: type[_T]) -> _T | None:
        value = self.value.get(key)
        if value is not None and not isinstance(value, kind):
            raise _malformed(f"`{self._prefix}{key}` must be {_KIND_WORDS[kind]}")
        return value

    def need(self, key: str, kind: type[_T]) -> _T:
        value = self.get(key, kind)
        if value is None or (value == "" and key != "namespace"):
            raise _malformed(f"`{self._prefix}{key}` is missing")
        return value

    def child(self, key: str) -> _Object:
        return _Object(self.get(key, dict) or {}, self._prefix + key)

    def children(self, key: str) -> list[_Object]:
        return [_Object(item, f"{self._prefix}{key}[{index}]") for index, item in enumerate(self.get(key, list) or [])]
