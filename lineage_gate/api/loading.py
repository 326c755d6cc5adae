"""From a side to its lineage."""

from __future__ import annotations

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from lineage_gate.api.options import DEFAULTS, Options
from lineage_gate.api.sides import Side, Spec, errors_in, index_side, open_project, open_side
from lineage_gate.artifact import REMEDY, dump_lineage, load_lineage, parse_json
from lineage_gate.model import Deferred, Definition, InputError, Lineage
from lineage_gate.workspace import NothingToRead, Project, decode, read_file

if TYPE_CHECKING:
    from lineage_gate.analysis import Memo


class Loader:
    """Loads the sides of one run, so that what they share is analysed once."""

    def __init__(self, options: Options) -> None:
        self._options = options
        if options.dialect is not None:
            from lineage_gate.sql import check_dialect

            check_dialect(options.dialect)

    @cached_property
    def memo(self) -> Memo:
        from lineage_gate.analysis import Memo

        return Memo()

    def load(self, side: Side) -> Lineage:
        """Raises `NothingToRead` where there is no project."""
        if side.document is not None:
            return self._from_document(side.document, side.label)
        assert side.project
        with errors_in(side.label, side.directory):
            return self.from_project(side.project)

    def empty(self) -> Lineage:
        from lineage_gate.analysis import analyse

        return analyse([])

    def from_project(self, project: Project) -> Lineage:
        from lineage_gate.analysis import analyse
        from lineage_gate.readers import read_project

        project = self._configured(project)
        reading = read_project(project, self._options.dialect)
        config = project.config
        entries = self._with_catalog(reading.entries)
        return analyse(entries, targets=config.targets, packages=reading.packages, prove=config.prove, memo=self.memo)

    def _configured(self, project: Project) -> Project:
        options, config = self._options, project.config
        if not (options.vars or options.tables):
            return project
        tables = {**config.tables, **{name: tuple(columns) for name, columns in options.tables.items()}}
        return project.with_config(replace(config, vars={**config.vars, **options.vars}, tables=tables))

    def _with_catalog(self, entries: Sequence[Definition | Deferred]) -> list[Definition | Deferred]:
        return list(entries)

    def _from_document(self, data: bytes, name: str) -> Lineage:
        with _no_collection():
            return load_lineage(parse_json(decode(data), name, REMEDY), name)


def load_side(spec: Spec | None = None, options: Options = DEFAULTS, *, staged: bool = False) -> Lineage:
    """The lineage of an artifact, manifest, directory or revision; by default, of the project's working tree."""
    if staged:
        side = replace(index_side(options.project if spec is None else Path(spec)), may_be_empty=False)
    elif spec is None:
        side = Side("the working tree", open_project(options.project), directory=options.project)
    else:
        side = open_side(spec, options.project)
    loader = Loader(options)
    try:
        return loader.load(side)
    except NothingToRead:
        if not side.may_be_empty:
            raise
        return loader.empty()


def holds_lineage(file: Path, lineage: Lineage) -> bool:
    """Whether an artifact is up to date. Its encoding, line ends and JSON layout do not count."""
    if not file.exists():
        return False
    stored, fresh = decode(read_file(file, str(file))), dump_lineage(lineage)
    try:
        return stored == fresh or bool(parse_json(stored, "", "") == parse_json(fresh, "", ""))
    except InputError:
        return False


@contextmanager
def _no_collection() -> Iterator[None]:
    """Loading makes many objects and no garbage, and looking for some would take most of its time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
