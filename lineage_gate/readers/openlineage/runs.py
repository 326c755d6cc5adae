"""Which runs of a job give its lineage. Only a complete run replaces any: every other can only add to it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from lineage_gate.readers.openlineage.events import STATES, Dataset, Event, Name

# An event can come late, so a run that does not count today may yet do so.
_COMPLETE_RUNS_KEPT, _OTHER_RUNS_KEPT = 20, 100


class JobRun(NamedTuple):
    whole: Event
    """Its events added up."""
    is_complete: bool
    rank: tuple[datetime, int]
    """When it completed, or else was last heard of. Then the order of arrival, which decides between equal times."""

    @property
    def family(self) -> str:
        return self.whole.parent or self.whole.run


class JobHistory:
    """The runs of one job, from its events in the order of their arrival."""

    def __init__(self, events: Iterable[Event]) -> None:
        by_run: dict[str, list[tuple[int, Event]]] = defaultdict(list)
        for arrival, event in enumerate(events):
            if event.is_telling:
                by_run[event.run].append((arrival, event))
        self._runs = sorted(map(_run, by_run.values()), key=lambda run: run.rank)
        named = [run for run in self._runs if run.whole.datasets]
        self.last_complete = last = next((run for run in reversed(named) if run.is_complete), None)
        # Airflow's mapped tasks and a Spark application's actions are several runs of one job under one parent run.
        self.counting = [
            run
            for run in named
            if last is None or run.family == last.family or (not run.is_complete and run.rank[0] >= last.rank[0])
        ]

    def current(self) -> Event | None:
        """The runs that count, as one event. None if none of them names a dataset."""
        if not self.counting:
            return None
        merged = _as_one(sorted((run.whole for run in self.counting), key=lambda run: run.time), adds_facets=True)
        complete = [run.whole for run in self.counting if run.is_complete]
        return _without_narrowing(merged, complete) if len(self.counting) > 1 else merged

    def is_only_added_to(self, event: Event) -> bool:
        """Whether a further event is certain to count, and to replace no run."""
        if event.state not in ("START", "RUNNING") or not event.datasets:
            return False
        is_late = self.last_complete is not None and event.time < self.last_complete.rank[0]
        return not (is_late or any(run.is_complete and run.whole.run == event.run for run in self._runs))

    def runs_to_keep(self) -> set[str]:
        """The ids of the recent runs, and of those that count, less any that a later one only repeats."""
        complete = [run for run in self._runs if run.is_complete][-_COMPLETE_RUNS_KEPT:]
        others = [run for run in self._runs if not run.is_complete][-_OTHER_RUNS_KEPT:]
        distinct = {
            (run.is_complete, replace(run.whole, run="", time=datetime.min, parent="")): run for run in self.counting
        }
        return {run.whole.run for run in (*complete, *others, *distinct.values())}


def current_runs(events: Iterable[Event]) -> list[Event]:
    """For each job that names a dataset, the runs that count as one event."""
    by_job: dict[Name, list[Event]] = defaultdict(list)
    for event in events:
        by_job[event.job].append(event)
    return [run for job in sorted(by_job) if (run := JobHistory(by_job[job]).current())]


def _run(arrivals: list[tuple[int, Event]]) -> JobRun:
    first: dict[Event, int] = {}
    for arrival, event in arrivals:
        first.setdefault(event, arrival)
    events = sorted(first, key=lambda event: (event.time, STATES.index(event.state)))
    # OTHER may come long after the end, and must not make an old run the latest.
    deciding = max(reversed(events), key=lambda event: (event.is_final, event.state != "OTHER"))
    return JobRun(_as_one(events, adds_facets=False), deciding.is_final, (deciding.time, first[deciding]))


def _without_narrowing(merged: Event, complete: Iterable[Event]) -> Event:
    """The merged runs, less the column lineage from each input of which a complete run may read every column."""
    untraced: dict[Name | None, set[Name]] = defaultdict(set)
    for run in complete:
        inputs = {dataset.name for dataset in run.inputs}
        if not run.outputs:
            untraced[None] |= inputs
        for output in run.outputs:
            untraced[output.name] |= inputs - {edge.dataset for edge in output.edges}

    def widened(output: Dataset) -> Dataset:
        whole = untraced[output.name] | untraced[None]
        return replace(output, edges=tuple(edge for edge in output.edges if edge.dataset not in whole))

    return replace(merged, outputs=tuple(map(widened, merged.outputs)))


def _as_one(events: Sequence[Event], *, adds_facets: bool) -> Event:
    if len(events) == 1 and len({dataset.name for dataset in events[0].datasets}) == len(events[0].datasets):
        return events[0]
    return replace(
        events[-1],
        inputs=_merged((dataset for event in events for dataset in event.inputs), adds_facets),
        outputs=_merged((dataset for event in events for dataset in event.outputs), adds_facets),
        owner=next((event.owner for event in reversed(events) if event.owner), ""),
        integration=next((event.integration for event in reversed(events) if event.integration), ""),
        parent=next((event.parent for event in reversed(events) if event.parent), ""),
    )


def _merged(datasets: Iterable[Dataset], adds_facets: bool) -> tuple[Dataset, ...]:
    """One dataset for each name. Within a run a later facet replaces an earlier one, and between runs they add up."""
    merged: dict[Name, Dataset] = {}
    for new in datasets:
        old = merged.get(new.name, new)
        merged[new.name] = Dataset(
            new.name,
            tuple(dict.fromkeys(old.other_names + new.other_names))
            if adds_facets
            else new.other_names or old.other_names,
            tuple(dict(old.fields + new.fields).items()) if adds_facets else new.fields or old.fields,
            tuple(dict.fromkeys(old.edges + new.edges)) if adds_facets else new.edges or old.edges,
            new.assertions or old.assertions,
        )
    return tuple(merged.values())
