"""Finding OpenLineage events in files, and the consumers that they show."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from itertools import takewhile
from pathlib import Path

from pathspec import GitIgnoreSpec

from lineage_gate.consumers.jobs import with_events
from lineage_gate.consumers.outside_files import read_outside_file
from lineage_gate.model import Edge, InputError, Lineage, Node, Place, Use, reachable
from lineage_gate.readers.openlineage import Event, JobHistory, Name, parse_event, parse_event_file
from lineage_gate.workspace import Project

__all__ = [
    "Event",
    "JobHistory",
    "Name",
    "configured_events",
    "configured_files",
    "job_consumers",
    "parse_event",
    "read_event_files",
]

_SUFFIXES = (".json", ".jsonl", ".ndjson")


def configured_events(project: Project) -> list[Event]:
    """The events in the files that `openlineage:` names."""
    paths = configured_files(project)
    return [event for path in paths for event in parse_event_file(project.read_text(path) or "", path)]


def configured_files(project: Project) -> list[str]:
    config = project.config
    paths: set[str] = set()
    for glob in config.openlineage:
        pattern = glob.removeprefix("./")
        folder = "/".join(takewhile(lambda part: not set(part) & set("*?["), pattern.split("/")[:-1]))
        # Git's patterns cannot climb, so only the part below the fixed folder is matched.
        spec = GitIgnoreSpec.from_lines([pattern.removeprefix(folder) if folder else pattern])
        found = [path for path in project.files(folder) if spec.match_file(path.removeprefix(folder).lstrip("/"))]
        if not found:
            cause, remedy = f"no file matches `{glob}` under `openlineage`", "Correct the pattern, or remove it."
            raise InputError(cause, remedy=remedy, path=config.path, line=config.lines.get("openlineage"))
        paths.update(found)
    return sorted(paths)


def read_event_files(paths: Iterable[Path]) -> list[Event]:
    """The events in files, or in the JSON files below folders."""
    files = [file for path in paths for file in (_event_files(path) if path.is_dir() else [path])]
    return [event for file in files for event in parse_event_file(read_outside_file(file), str(file))]


def _event_files(folder: Path) -> list[Path]:
    if files := sorted(file for file in folder.rglob("*") if file.suffix.lower() in _SUFFIXES and file.is_file()):
        return files
    raise InputError("holds no event files", remedy=f"Their names end in {', '.join(_SUFFIXES)}.", path=str(folder))


def job_consumers(lineage: Lineage, events: Sequence[Event], namespace: str | None = None) -> list[Node]:
    """A consumer for each outside job that reads our columns, directly or through other jobs' datasets."""
    if not events:
        return []
    whole = with_events(lineage, events, namespace, guesses=False)
    jobs = [node for node in whole.nodes.values() if node.kind == "exposure" and node.id not in lineage.nodes]
    read = _read_by([job.id for job in jobs], whole.edges, lineage)
    return [
        replace(job, uses=(Use(read[job.id], date.fromisoformat(job.about["last_used"])),))
        for job in jobs
        if read[job.id]
    ]


def _read_by(jobs: Sequence[str], edges: Iterable[Edge], ours: Lineage) -> dict[str, frozenset[Place]]:
    """The nearest of our places upstream of each job. A column that its table does not list is in lower case.

    The search starts from ours, as jobs may form a long chain.
    """
    readers: dict[Place, list[Place]] = defaultdict(list)
    for edge in edges:
        if edge.target not in ours.nodes:
            readers[Place(edge.source, edge.source_column)].append(Place(edge.target, edge.target_column))
    for place in [place for place in readers if place.column is not None and place.node not in ours.nodes]:
        # What feeds the rows of a table feeds each of its columns.
        readers[Place(place.node, None)].append(place)
    found: dict[Place, set[Place]] = {Place(job, None): set() for job in jobs}
    for start in [place for place in readers if place.node in ours.nodes]:
        node, column = start
        spelled = start if not column or ours.nodes[node].column(column) else Place(node, column.lower())
        for place in filter(found.__contains__, reachable([start], lambda own: readers.get(own, ()))):
            found[place].add(spelled)
    return {job.node: _without_implied_rows(places) for job, places in found.items()}


def _without_implied_rows(places: set[Place]) -> frozenset[Place]:
    by_column = {place.node for place in places if place.column is not None}
    return frozenset(place for place in places if place.column is not None or place.node not in by_column)
