"""Reading a side, and analysing it into a lineage."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lineage_gate.artifact import REMEDY, ArtifactReader, dump_lineage, load_lineage, parse_json
from lineage_gate.model import Deferred, Definition, FilePart, InputError, Lineage, TargetPatterns
from lineage_gate.project.bi.folders import BiFolders, project_of
from lineage_gate.project.bi.stored import origins_in, tracked_part, untracked_folders
from lineage_gate.project.dbt_files import dbt_file_kind, load_catalog
from lineage_gate.project.options import DEFAULTS, Options
from lineage_gate.project.sides import OpenedSide, Spec, errors_in, index_side, open_project, open_side
from lineage_gate.runtime import Cache, on_deep_stack
from lineage_gate.runtime.cache_file import CacheFile
from lineage_gate.workspace import Config, NothingToRead, Project, decode, read_file

if TYPE_CHECKING:
    from lineage_gate.analysis import Memo
    from lineage_gate.readers import ProjectFiles
    from lineage_gate.readers.catalog import WarehouseCatalog
    from lineage_gate.readers.manifest import Manifest
    from lineage_gate.readers.protocol import Reading

Entries = Sequence[Definition | Deferred]


class LoadedSide(NamedTuple):
    """A side that has been read, and is yet to be reconciled with the other."""

    content: Lineage | list[Definition]
    """Its lineage. For a dbt manifest, only its definitions, since reconciling replaces most of their SQL."""
    manifest: Manifest | None = None
    files: Project | None = None
    """The project that it was read from, if any."""
    config: Config | None = None
    """That project's config, or the one that was committed beside the artifact or manifest."""
    file_parts: Callable[[], Iterable[FilePart]] = tuple
    """Gives every part of that project's files, with what would become of an edit to it."""


class Loader:
    """Loads the sides of one run, so that what they share is analysed once."""

    def __init__(self, options: Options, catalog: WarehouseCatalog | None = None) -> None:
        self._artifacts = ArtifactReader()
        self.options = options
        self.folder = options.project
        self.cache = Cache(CacheFile(options.project) if options.cache else None)
        self._catalog = catalog or (load_catalog(options.catalog) if options.catalog else None)
        if options.dialect is not None:
            from lineage_gate.sql import check_dialect

            check_dialect(options.dialect)

    @cached_property
    def memo(self) -> Memo:
        from lineage_gate.analysis import Memo

        return Memo(self.cache)

    def load(self, side: OpenedSide) -> LoadedSide:
        """Raises `NothingToRead` where there is no project."""
        if isinstance(side.document, bytes):
            loaded = self._from_document(side.document, side.label)
        elif side.document:
            loaded = LoadedSide(side.document)
        else:
            assert side.project
            with errors_in(side.label, side.directory):
                loaded = self.from_files(self.files_of(side.project))
        return loaded._replace(files=side.files, config=side.project.config if side.project else None)

    def lineage_of(self, side: LoadedSide) -> Lineage:
        """The side's own lineage, not reconciled with any other."""
        return side.content if isinstance(side.content, Lineage) else self.analyse(side.content)

    def read(self, side: OpenedSide, without_checkout: Callable[[str], None] | None = None) -> Lineage:
        """The lineage of a side that is compared with nothing.

        A folder of `bi_paths` that is not checked out is an error, unless `without_checkout` takes a notice of it.
        """
        folders = BiFolders([side], self.options.bi, may_lack=without_checkout is not None)
        if without_checkout:
            for notice in folders.notices:
                without_checkout(notice)
        return self.lineage_of(self.with_given_bi(self.load(folders.applied_to(side))))

    @on_deep_stack
    def with_given_bi(self, side: LoadedSide) -> LoadedSide:
        """An artifact or manifest with the files of `--bi`, for a run in which no side is read from files."""
        if side.files or not self.options.bi:
            return side
        from lineage_gate.project.reconcile.bi_sides import with_given_bi

        bi = project_of(self.options.bi).with_cache(self.cache)
        return side._replace(content=with_given_bi(side.content, bi, self.options.dialect, self.memo))

    def from_project(self, project: Project) -> Lineage:
        return self.lineage_of(self.from_files(self.files_of(project)))

    @on_deep_stack
    def files_of(self, project: Project) -> ProjectFiles:
        from lineage_gate.readers import ProjectFiles

        return ProjectFiles(self._configured(project.with_cache(self.cache)), self.options.dialect)

    @property
    def has_catalog(self) -> bool:
        return self._catalog is not None

    @on_deep_stack
    def from_files(self, files: ProjectFiles) -> LoadedSide:
        from lineage_gate.readers.ledger import by_key, file_parts
        from lineage_gate.readers.protocol import Survey

        project, reading, config = files.project, files.whole(), files.project.config
        lineage = self.analyse(reading.entries, config.patterns, reading.packages, prove=config.prove, may_save=False)
        lineage = with_facts_of_files(lineage, reading, project)
        leftovers = by_key(part for part in file_parts(reading, Survey(project, lineage)) if part.is_leftover)
        self.cache.save()
        every_part = partial(file_parts, reading, Survey(project, lineage, is_whole=True))
        return LoadedSide(replace(lineage, leftovers=leftovers), file_parts=every_part)

    def _configured(self, project: Project) -> Project:
        options, config = self.options, project.config
        if not (options.vars or options.tables or options.dialect is not None):
            return project
        tables = {**config.tables, **{name: tuple(columns) for name, columns in options.tables.items()}}
        dialect = config.dialect if options.dialect is None else options.dialect
        return project.with_config(
            replace(config, vars={**config.vars, **options.vars}, tables=tables, dialect=dialect)
        )

    @on_deep_stack
    def analyse(
        self,
        entries: Entries,
        patterns: TargetPatterns | None = None,
        packages: Mapping[str, str] | None = None,
        *,
        prove: bool = True,
        may_save: bool = True,
    ) -> Lineage:
        """The lineage of the entries, with the columns that the catalog gives to their sources."""
        from lineage_gate.analysis import analyse

        def analysed(entries: Entries) -> Lineage:
            lineage = analyse(entries, patterns=patterns, packages=packages, prove=prove, memo=self.memo)
            if may_save:
                self.cache.save()
            return lineage

        if (catalog := self._catalog) is None:
            return analysed(entries)
        entries = [catalog.closed(entry) if isinstance(entry, Definition) else entry for entry in entries]
        lineage = analysed(entries)
        # Only analysis shows which undeclared tables the SQL reads.
        undeclared = (d for d in lineage.definitions.values() if d.implicit and not d.closed)
        found = [closed for closed in map(catalog.closed, undeclared) if closed.closed]
        return analysed([*entries, *found]) if found else lineage

    @on_deep_stack
    def _from_document(self, data: bytes, name: str) -> LoadedSide:
        if (lineage := self._artifacts.read(data)) is None:
            remedy = "Have dbt write it again." if b"dbt_schema_version" in data[:200] else REMEDY
            document = parse_json(data, decode, name, remedy)
            if kind := dbt_file_kind(document):
                return self._from_dbt(document, kind, name)
            lineage = load_lineage(document, name)
        if self._catalog is not None:
            from lineage_gate.analysis.targets import with_targets_of

            definitions = list(lineage.definitions.values())
            closed = self.analyse(definitions, lineage.patterns, lineage.packages, prove=lineage.prove)
            closed = with_targets_of(closed, lineage)
            kept = {name: getattr(lineage, name) for name in ("disabled", "leftovers", "waivers", "bi_folders")}
            lineage = replace(closed, **kept)
        return LoadedSide(lineage)

    def _from_dbt(self, document: object, kind: str, name: str) -> LoadedSide:
        from lineage_gate.readers.manifest import Manifest, read_manifest

        if kind != "manifest":
            remedy = "Use `lineage-gate drift`, or --catalog." if kind == "catalog" else "Name its manifest.json."
            raise InputError(f"is dbt's {kind}, which holds no lineage", path=name, remedy=remedy)
        manifest = Manifest(document, name, self.options.dialect)
        return LoadedSide(read_manifest(manifest), manifest)


def with_facts_of_files(lineage: Lineage, reading: Reading, project: Project) -> Lineage:
    """The lineage with what its files say apart from its nodes."""
    return replace(
        lineage,
        diagnostics=(*reading.diagnostics, *lineage.diagnostics),
        disabled=reading.disabled,
        waivers=tuple(sorted(project.waiver_paths())),
        bi_folders=origins_in(project),
    )


def load_side(
    spec: Spec | None = None,
    options: Options = DEFAULTS,
    *,
    staged: bool = False,
    without_checkout: Callable[[str], None] | None = None,
) -> Lineage:
    """The lineage of an artifact, manifest, directory or revision; by default, of the project's working tree."""
    if staged:
        side = replace(index_side(options.project if spec is None else Path(spec)), may_be_empty=False)
    elif spec is None:
        side = OpenedSide("the working tree", open_project(options.project), directory=options.project)
    else:
        side = open_side(spec, options.project)
    loader = Loader(options)
    try:
        return loader.read(side, without_checkout)
    except NothingToRead:
        if not side.may_be_empty:
            raise
        return loader.analyse([])


def holds_lineage(file: Path, lineage: Lineage) -> bool:
    """Whether an artifact is up to date. Its encoding, line ends and JSON layout do not count.

    Nor does its list of waivers. One that it lacks is for a change that it has, and the next change writes it again.
    Nor do the BI files that the repository does not track, since a check reads those afresh.
    """
    if not file.exists():
        return False
    stored, fresh = read_file(file, str(file)), dump_lineage(lineage).encode()
    try:
        if stored == fresh or _without_waivers(stored) == _without_waivers(fresh):
            return True
        held = load_lineage(parse_json(stored, decode, "", ""), "")
        has_untracked = bool(untracked_folders(held) or untracked_folders(lineage))
        return has_untracked and dump_lineage(tracked_part(held)) == dump_lineage(tracked_part(lineage))
    except InputError:
        return False


def _without_waivers(artifact: bytes) -> object:
    document = parse_json(artifact, decode, "", "")
    return {"bi_folders": {}} | document | {"waivers": None} if isinstance(document, dict) else document
