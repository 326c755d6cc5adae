"""The two sides as slices that hold the scope."""

from __future__ import annotations

import posixpath
from dataclasses import replace
from typing import NamedTuple

from lineage_gate.analysis.indexed_side import IndexedSide
from lineage_gate.model import FilePart, Lineage, LineageDiff
from lineage_gate.model.slicing.mentions import FILE_GLOB, word_of
from lineage_gate.project.loading import LoadedSide, Loader, with_facts_of_files
from lineage_gate.project.narrowing.scope import CheckScope, NeedsWhole
from lineage_gate.project.sides import OpenedSide, errors_in
from lineage_gate.readers import ProjectFiles
from lineage_gate.readers.ledger import by_key, file_parts
from lineage_gate.readers.protocol import Reading, Survey
from lineage_gate.workspace import Project


class _Side(NamedTuple):
    opened: OpenedSide
    files: ProjectFiles
    reading: Reading
    nodes: IndexedSide

    @property
    def project(self) -> Project:
        return self.files.project


class NarrowSides:
    """It raises `NeedsWhole` as soon as it finds that slices may not give the findings of a whole analysis."""

    def __init__(self, old: OpenedSide, new: OpenedSide, loader: Loader) -> None:
        earlier, sides, self._loader = None, [], loader
        for opened in (old, new):
            assert opened.project
            with errors_in(opened.label, opened.directory):
                files = loader.files_of(opened.project)
                reading, config = files.indexed(earlier), files.project.config
                assert reading.index
                if reading.index.needs_whole:
                    raise NeedsWhole
                nodes = IndexedSide(reading.index, loader.memo, config.patterns, config.prove)
            earlier = files
            sides.append(_Side(opened, files, reading, nodes))
        self._old, self._new = sides
        if self._old.reading.packages != self._new.reading.packages:
            raise NeedsWhole
        self._scope = CheckScope(self._old.nodes, self._new.nodes)
        self._old.nodes.share_facts(self._new.nodes, self._scope.nodes)
        unread = [{own for own in side.reading.diagnostics if own.code == "unread-file"} for side in sides]
        if unread[0] != unread[1]:
            raise NeedsWhole

    def loaded(self) -> tuple[LoadedSide, LoadedSide]:
        """The slices for the scope as it stands, once it holds each node that is read in another way."""
        while True:
            old, new = (self._slice(side) for side in (self._old, self._new))
            if not self._scope.widen(list(self._scope.changed_by_readers(old, new))):
                break
        self._refuse_cycles()
        before, after = self._leftovers(self._old, old, self._new), self._leftovers(self._new, new, self._old)
        if _digests(before) != _digests(after):
            raise NeedsWhole
        first, second = LoadedSide(replace(old, leftovers=before)), LoadedSide(replace(new, leftovers=after))
        return _as_opened(first, self._old.opened), _as_opened(second, self._new.opened)

    def widen(self, diff: LineageDiff) -> bool:
        """Adds to the scope what the comparison wanted. Returns whether it must therefore be made again."""
        self._refuse_cycles()
        reached = {node for own in diff.findings for node in own.reaches if node in self._new.nodes.index.ids}
        return self._scope.widen(self._old.nodes.wanted | self._new.nodes.wanted | reached)

    def keep(self, *, holds_files: bool) -> None:
        """Keeps what was worked out for later runs. With `holds_files`, `whole` no longer needs the disk or git."""
        for side in (self._old, self._new):
            side.nodes.keep_facts(self._scope.nodes)
            if holds_files:
                side.files.hold()

    def whole(self) -> tuple[LoadedSide, LoadedSide]:
        """The two sides with all their nodes."""
        return self._whole(self._old), self._whole(self._new)

    def _whole(self, side: _Side) -> LoadedSide:
        with errors_in(side.opened.label, side.opened.directory):
            return _as_opened(self._loader.from_files(side.files), side.opened)

    def _refuse_cycles(self) -> None:
        if self._old.nodes.has_met_a_cycle or self._new.nodes.has_met_a_cycle:
            raise NeedsWhole

    def _slice(self, side: _Side) -> Lineage:
        with errors_in(side.opened.label, side.opened.directory):
            lineage = side.nodes.slice(self._scope.nodes, side.reading.packages)
            return with_facts_of_files(lineage, side.reading, side.project)

    def _leftovers(self, side: _Side, lineage: Lineage, other: _Side) -> dict[str, FilePart]:
        """Those that may differ. The survey knows each node that may use an edited macro, or name a file."""
        index, paths = side.nodes.index, (*side.project.files_to_account_for(), *other.project.files_to_account_for())
        suffixes = {word_of(suffix) for suffix in {posixpath.splitext(path)[1] for path in paths} if suffix}
        nodes = {*self._scope.rendered, *index.mentioning({*suffixes, FILE_GLOB})} if index.needs_schema else index.ids
        known = {node: own for node in sorted(nodes) if (own := side.nodes.declared(node))}
        survey = Survey(side.project, replace(lineage, definitions=known), other=other.project)
        with errors_in(side.opened.label, side.opened.directory):
            return by_key(part for part in file_parts(side.reading, survey) if part.is_leftover)


def _as_opened(loaded: LoadedSide, side: OpenedSide) -> LoadedSide:
    return loaded._replace(files=side.files, config=side.project.config if side.project else None)


def _digests(leftovers: dict[str, FilePart]) -> dict[str, str]:
    return {key: part.digest for key, part in leftovers.items()}
