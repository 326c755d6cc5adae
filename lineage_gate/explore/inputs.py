"""What the explore commands read, and how it becomes a view."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lineage_gate.api import Options, load_side, open_project
from lineage_gate.consumers.openlineage import configured_events, read_event_files
from lineage_gate.consumers.quality import Check, read_test_run
from lineage_gate.consumers.usage import logged_consumers
from lineage_gate.explore.respelling import respelled
from lineage_gate.explore.union import united
from lineage_gate.explore.view import LineageView, Overlays
from lineage_gate.model import Lineage, LineageDiff, Node
from lineage_gate.project.releases import Releases


@dataclass(frozen=True, slots=True)
class ExploreInputs:
    options: Options
    tell: Callable[[str], None]
    """Is called with a summary of each file that was read."""
    artifact: Path | None = None
    query_logs: Sequence[Path] = ()
    run_results: Sequence[Path] = ()
    openlineage: Sequence[Path] = ()

    @property
    def title(self) -> str:
        return self.artifact.stem if self.artifact else self.options.project.resolve().name

    def lineage(self) -> Lineage:
        return load_side(self.artifact, self.options)

    def overlays(self, lineage: Lineage) -> Overlays:
        project = open_project(self.options.project)
        events = [*configured_events(project), *read_event_files(self.openlineage)]
        users, checks = list[Node](), list[Check]()
        if self.query_logs:
            users, summary = logged_consumers(self.query_logs, lineage, self.options.dialect)
            self.tell(summary)
        if self.run_results:
            checks, summary = read_test_run(self.run_results, lineage)
            self.tell(summary)
        return Overlays(events, project.config.openlineage_namespace, users, checks)

    def view(self) -> LineageView:
        lineage = self.lineage()
        return LineageView(lineage, self.overlays(lineage))

    def view_of_diff(self, diff: LineageDiff) -> LineageView:
        """A view of both sides together. It prints no summaries, since making the diff already did."""
        lineage = united(respelled(diff.old, diff.new), diff.new)
        return LineageView(lineage, replace(self, tell=lambda _: None).overlays(lineage))

    def dbt_project_name(self) -> str | None:
        settings = open_project(self.options.project).read_yaml("dbt_project.yml")
        return str(settings["name"]) if isinstance(settings, dict) and "name" in settings else None

    def releases(self) -> Releases:
        return Releases(open_project(self.options.project).config.releases, self.options)
