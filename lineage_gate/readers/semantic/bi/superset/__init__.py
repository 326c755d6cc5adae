"""Superset's exports. A dataset is a cube, and charts and dashboards are exposures. All are known by their UUIDs."""

from __future__ import annotations

from lineage_gate.readers.semantic.bi.superset.finding import may_be_exports
from lineage_gate.readers.semantic.layer import Layer
from lineage_gate.workspace import Project


def included_files(project: Project) -> set[str]:
    """The paths of the files that exports include."""
    if not (paths := may_be_exports(project)):
        return set()
    from lineage_gate.readers.semantic.bi.superset.includes import Includes

    includes = Includes(project)
    return {own for path in paths for own in includes.named_in(path)}


class SupersetReader:
    def __init__(self, layer: Layer) -> None:
        self._layer = layer

    def read(self) -> None:
        if paths := may_be_exports(self._layer.project):
            # Imported here, so that a project without Superset does not pay for it.
            from lineage_gate.readers.semantic.bi.superset.reading import read_exports

            read_exports(self._layer, paths)

    def link(self) -> None:
        """Nothing of Superset's refers to another format."""
