"""The lineage that the server answers from: the repository's, with what was posted."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from lineage_gate.api import lineage_from_json, lineage_json
from lineage_gate.consumers.datasets import OurTables
from lineage_gate.consumers.openlineage import Event, JobHistory, Name
from lineage_gate.explore.inputs import ExploreInputs
from lineage_gate.explore.page import render_page
from lineage_gate.explore.server import replies
from lineage_gate.explore.server.job_index import JobIndex
from lineage_gate.explore.server.own_project import baseline_of, is_uncompiled
from lineage_gate.explore.server.projects import Combined, with_earlier_sql, with_other_projects, with_own_project
from lineage_gate.explore.server.receipts import event_receipt, project_receipt
from lineage_gate.explore.server.store import PostedProject, Store
from lineage_gate.explore.view import LineageView
from lineage_gate.model import Definition, Lineage
from lineage_gate.project.loading import Loader
from lineage_gate.project.releases import Releases


@dataclass(frozen=True)
class Snapshot:
    view: LineageView
    releases: Releases
    title: str
    version: tuple[int, int | None]

    @cached_property
    def page(self) -> str:
        return render_page(self.view, self.title)


class ServedProject:
    """The served project as it was last read."""

    def __init__(self, inputs: ExploreInputs) -> None:
        self.lineage = inputs.lineage()
        self.name = inputs.dbt_project_name()
        self._options = inputs.options
        self._own: tuple[PostedProject | None, Combined] = (None, Combined(self.lineage, {}))

    def analyse(self, definitions: Sequence[Definition]) -> Lineage:
        base = self.lineage
        return Loader(self._options).analyse(definitions, base.patterns, base.packages, prove=base.prove)

    def with_posted(self, projects: Mapping[str, PostedProject]) -> Combined:
        own = Combined(self.lineage, {})
        if self.name and (posted := projects.get(self.name)):
            # Another thread may replace the pair at any time.
            combined_for, own = self._own
            if posted != combined_for:
                manifest, baseline = lineage_from_json(posted.artifact), posted.baseline or {}
                own = with_own_project(self.lineage, self.name, manifest, baseline, self.analyse)
                self._own = posted, own
        others = {name: lineage_from_json(one.artifact) for name, one in projects.items() if name != self.name}
        return with_other_projects(own, others)


class State:
    """The server's current lineage. An event only goes to the store, and the next read builds a new snapshot."""

    def __init__(self, inputs: ExploreInputs, store: Store) -> None:
        self.store = store
        self._inputs = inputs
        # Where several are held, they are taken in this order. An event waits only for the last.
        self._rebuilding, self._reading, self._lock = threading.Lock(), threading.Lock(), threading.Lock()
        self._indexed_at: int | None = None
        self.rebuild()

    @property
    def name(self) -> str | None:
        """The name of the served dbt project."""
        return self._repository.name

    def rebuild(self) -> None:
        """Reads the repository and the files again. When that fails, the answers stay as they were."""
        with self._rebuilding:
            repository = ServedProject(self._inputs)
            self._give_baseline(repository)
            projects = self.store.projects()
            lineage = repository.with_posted(projects).lineage
            overlays, releases = self._inputs.overlays(lineage), self._inputs.releases()
            with self._reading, self._lock:
                self._repository, self._overlays, self._releases = repository, overlays, releases
                self._use(projects, lineage)
                self._jobs, self._indexed_at = JobIndex(overlays.events), None
                self._snapshot: Snapshot | None = None

    def _give_baseline(self, repository: ServedProject) -> None:
        """Takes a post of the served project that has no baseline as made now, so that later edits show."""
        posted = self.store.projects().get(repository.name or "")
        if repository.name and posted and posted.baseline is None:
            self.store.put_project(repository.name, posted._replace(baseline=baseline_of(repository.lineage)))

    def _use(self, projects: Mapping[str, PostedProject], lineage: Lineage) -> None:
        self._projects, self._tables = projects, OurTables(lineage, self._overlays.namespace)

    def _catch_up(self) -> None:
        """Takes in a deleted project, and what another server has written to the database."""
        if (projects := self.store.projects()) != self._projects:
            self._use(projects, self._repository.with_posted(projects).lineage)
        if (version := self.store.version()[1]) != self._indexed_at:
            self._jobs.update_all(self.store.events())
            self._indexed_at = version

    def snapshot(self) -> Snapshot:
        with self._reading:
            with self._lock:
                version = self.store.version()
                if self._snapshot and self._snapshot.version == version:
                    return self._snapshot
                self._catch_up()
                lineage, events = self._tables.lineage, [*chain(self._overlays.events, *self.store.events().values())]
            view = LineageView(lineage, self._overlays._replace(events=events))
            self._snapshot = Snapshot(view, self._releases, self._inputs.title, version)
            return self._snapshot

    def post_event(self, event: Event, body: str) -> replies.EventReceipt:
        with self._lock:
            self._catch_up()
            events = self.store.events_of(event.job)
            if self._jobs.may_lag_behind(event, len(events)):
                self.store.add_event(event, body, drops_runs=False)
                alone = JobHistory([event])
                return event_receipt(event, alone, alone.current(), self._jobs, self._tables, is_kept=True)
            if event.is_telling:
                events = self.store.add_event(event, body)
            is_kept = event.is_telling and any(one.run == event.run for one in events)
            history = self._jobs.update(event.job, events)
            return event_receipt(
                event, history, self._jobs.run_of(event.job), self._jobs, self._tables, is_kept=is_kept
            )

    def post_project(self, name: str, sent: Lineage) -> replies.ProjectReceipt:
        with self._rebuilding:
            repository, projects = self._repository, self.store.projects()
            is_served, lineage, baseline = name == repository.name, sent, baseline_of(repository.lineage)
            if old := projects.get(name):
                earlier = lineage_from_json(old.artifact)
                lineage = with_earlier_sql(sent, earlier, repository.analyse, even_if_edited=not is_served)
                if old.baseline is not None and any(map(is_uncompiled, sent.definitions.values())):
                    # Such a post speaks only for the models that it has SQL for, and undoes no other edit.
                    compiled = (node for node, own in sent.definitions.items() if own.sql)
                    baseline = {**old.baseline, **{node: baseline.get(node, "") for node in compiled}}
            projects[name] = PostedProject(lineage_json(lineage), baseline if is_served else None)
            combined = repository.with_posted(projects)
            with self._lock:
                self.store.put_project(name, projects[name])
                self._use(projects, combined.lineage)
            return project_receipt(name, sent, lineage, combined, repository.lineage if is_served else None)

    def delete_job(self, job: Name) -> bool:
        """Returns whether event files name the job too, so that it stays in the lineage."""
        with self._lock:
            self.store.delete_job(job)
            self._jobs.update(job, ())
            return job in self._jobs.from_files

    def delete_project(self, name: str) -> None:
        with self._rebuilding:
            self.store.delete_project(name)
