"""The jobs by the tables that they name, so that the reply to one event need not look at all of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from lineage_gate.consumers.datasets import last_part
from lineage_gate.consumers.openlineage import Event, JobHistory, Name
from lineage_gate.model import reachable

# A job with more events than this is merged anew only once they have grown by a share, so that posts stay cheap.
_LONG_HISTORY, _GROWTH = 200, 1.25


class JobIndex:
    def __init__(self, from_files: Iterable[Event]) -> None:
        self.from_files: dict[Name, list[Event]] = {}
        for event in from_files:
            self.from_files.setdefault(event.job, []).append(event)
        self._runs: dict[Name, Event] = {}
        self._jobs: dict[str, set[Name]] = defaultdict(set)
        self._linked: dict[str, set[str]] = defaultdict(set)
        self._posted: dict[Name, list[Event]] = {}
        self._long: dict[Name, JobHistory] = {}

    def update_all(self, posted: Mapping[Name, list[Event]]) -> None:
        for job in {*self.from_files, *self._posted, *posted}:
            if (events := posted.get(job, [])) != self._posted.get(job):
                self.update(job, events)

    def update(self, job: Name, posted: Sequence[Event]) -> JobHistory:
        """Takes all the posted events of one job."""
        self._posted[job] = list(posted)
        history = JobHistory([*self.from_files.get(job, ()), *posted])
        self._long.pop(job, None)
        if len(posted) > _LONG_HISTORY:
            self._long[job] = history
        if old := self._runs.pop(job, None):
            for name in old.dataset_names:
                self._jobs[last_part(name)].discard(job)
        if run := history.current():
            self._runs[job] = run
            for name in run.dataset_names:
                self._jobs[last_part(name)].add(job)
            for dataset in run.datasets:
                for other in dataset.other_names:
                    self._linked[last_part(dataset.name)].add(last_part(other))
                    self._linked[last_part(other)].add(last_part(dataset.name))
        return history

    def may_lag_behind(self, event: Event, stored: int) -> bool:
        """Whether the event, after so many stored ones, only adds to a long history, so that `update` can wait."""
        history = self._long.get(event.job)
        return bool(history and stored < _GROWTH * len(self._posted[event.job]) and history.is_only_added_to(event))

    def run_of(self, job: Name) -> Event | None:
        return self._runs.get(job)

    def runs_around(self, run: Event) -> list[Event]:
        """The runs that have a say in what this one's datasets are, itself among them."""
        tables = reachable(map(last_part, run.dataset_names), lambda table: self._linked.get(table, ()))
        jobs = {run.job, *(job for table in tables for job in self._jobs.get(table, ()))}
        return [run if job == run.job else self._runs[job] for job in sorted(jobs)]
