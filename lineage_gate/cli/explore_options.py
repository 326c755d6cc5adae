"""The options that the explore commands share, and the project that those commands read without one."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lineage_gate.cli import options as shared
from lineage_gate.cli.output import note
from lineage_gate.report import safe_line

if TYPE_CHECKING:
    from lineage_gate.explore.inputs import ExploreInputs


@dataclass(frozen=True)
class ExploreOptions:
    project: shared.ProjectOption = None
    artifact: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Read an artifact or dbt manifest, not the project's files.")
    ] = None
    query_log: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Query history: its users become consumers.")
    ] = None
    run_results: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="dbt's run_results.json: its tests give columns a status.")
    ] = None
    openlineage: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="OpenLineage events: their jobs join the lineage.")
    ] = None
    dialect: shared.DialectOption = None
    variables: shared.VarsOption = None
    catalog: shared.CatalogOption = None
    bi: shared.BiOption = None
    no_cache: shared.NoCacheOption = False

    def for_lineage(self, folder: Path | None = None) -> ExploreInputs:
        """The inputs of one lineage: that of the folder, or by default of the project here."""
        from lineage_gate.project.explored_folder import folder_to_explore

        if self.project or self.artifact:
            return self._inputs(self.project)
        return self._inputs(folder_to_explore(folder or shared.default_project(None, note), note))

    def for_check(self, new: str | None) -> ExploreInputs:
        """The inputs of two sides, in the project that `check` reads."""
        return self._inputs(self.project, new)

    def folder_to_show(self, side: str) -> Path | None:
        """The folder whose own lineage a lone argument asks for. None where it names an old side."""
        from lineage_gate.project.explored_folder import may_be_state_of
        from lineage_gate.project.project_files import is_project, project_around
        from lineage_gate.project.sides import open_side

        if self.project or self.artifact or not (os.access(side, os.F_OK) and Path(side).is_dir()):
            return None
        # This refuses a folder that is named like a revision, which would otherwise hide that revision's diff.
        folder = open_side(side, project := _project_here()).directory
        if not folder or may_be_state_of(folder, project):
            note(safe_line(f"Taking {side} for the old side. For its own lineage, name it with --project."))
            return None
        note(safe_line(f"Showing {side} alone. To compare it, name a second side."))
        around = None if is_project(folder) else project_around(folder.resolve())
        return Path(os.path.relpath(around)) if around else folder

    def database_here(self) -> Path | None:
        """The database of a server that read this whole folder. It stays in use when a project below is chosen."""
        from lineage_gate.project.project_files import SERVER_DATABASE

        is_here = not self.project and SERVER_DATABASE.is_file() and _project_here() == Path()
        return SERVER_DATABASE if is_here else None

    def _inputs(self, project: Path | None, side: str | None = None) -> ExploreInputs:
        from lineage_gate.explore.inputs import ExploreInputs

        options = shared.read_options(project, self.dialect, self.variables, self.catalog, self.no_cache, side, self.bi)
        logs, results, events = self.query_log or (), self.run_results or (), self.openlineage or ()
        return ExploreInputs(options, note, self.artifact, logs, results, events)


def _project_here() -> Path:
    return shared.default_project(None, lambda _: None)


def with_explore_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replaces a command's first parameter, an `ExploreOptions`, with the options that make one."""
    common = _parameters(ExploreOptions)

    @wraps(command)
    def run(**arguments: Any) -> None:
        given = ExploreOptions(**{parameter.name: arguments.pop(parameter.name) for parameter in common})
        command(given, **arguments)

    parameters = [*_parameters(command)[1:], *common]
    # typer has no groups of options: it reads each command's from its signature and annotations.
    run.__dict__["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    return list(inspect.signature(function, eval_str=True).parameters.values())
