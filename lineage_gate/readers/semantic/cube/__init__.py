"""Cube's YAML. The cubes of our simple form are a subset of it, plus dbt's Jinja, so one reader serves both."""

from __future__ import annotations

from lineage_gate.readers.semantic.files import own_files
from lineage_gate.readers.semantic.layer import Layer, SemanticReader
from lineage_gate.workspace import Project

_SCRIPT_FOLDERS = {"model", "schema", "cube", "cubes", "views"}


class CubeReader(SemanticReader):
    def __init__(self, layer: Layer) -> None:
        self._reading = None
        scripts, python = _code_files(layer.project)
        if scripts or layer.files["cube"]:
            # Imported here, so that a project without cubes does not pay for it.
            from lineage_gate.readers.semantic.cube.reading import CubeReading

            self._reading = CubeReading(layer, scripts, python)

    def read(self) -> None:
        if self._reading:
            self._reading.read()


def _code_files(project: Project) -> tuple[list[str], list[str]]:
    """The JavaScript files that may define cubes, and the Python files that may feed Cube's templates."""
    paths, scripts, python = own_files(project, (".js", ".py")), [], []
    for path in paths:
        *folders, name = path.lower().split("/")
        if name.endswith(".js") and (not folders or _SCRIPT_FOLDERS.intersection(folders)):
            scripts.append(path)
        elif name == "globals.py" and "TemplateContext" in (project.read_text(path) or ""):
            python += [own for own in paths if own.startswith(path[: -len(name)]) and own.endswith(".py")]
    return scripts, python
