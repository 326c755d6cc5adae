"""From a stream of events to what each job does today."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from lineage_gate.readers.openlineage.events import Dataset, Event, Name


def current_runs(events: Iterable[Event]) -> list[Event]:
    """For each job, the events of its latest run as one. A run that names no dataset yet does not count."""
    runs: dict[tuple[Name, str], list[Event]] = defaultdict(list)
    latest: dict[Name, str] = {}
    for event in sorted(events, key=lambda event: event.time):
        runs[event.job, event.run].append(event)
        if event.inputs or event.outputs:
            latest[event.job] = event.run
    return [_as_one(runs[job, run]) for job, run in sorted(latest.items())]


def _as_one(events: list[Event]) -> Event:
    return replace(
        events[-1],
        inputs=_merged(dataset for event in events for dataset in event.inputs),
        outputs=_merged(dataset for event in events for dataset in event.outputs),
        owner=next((event.owner for event in reversed(events) if event.owner), ""),
        integration=next((event.integration for event in reversed(events) if event.integration), ""),
    )


def _merged(datasets: Iterable[Dataset]) -> tuple[Dataset, ...]:
    """A later facet replaces an earlier one, and a facet that is left out stays."""
    merged: dict[Name, Dataset] = {}
    for new in datasets:
        old = merged.get(new.name, new)
        merged[new.name] = Dataset(
            new.name,
            new.other_names or old.other_names,
            new.fields or old.fields,
            new.edges or old.edges,
            new.assertions or old.assertions,
        )
    return tuple(merged.values())
