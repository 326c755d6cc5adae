"""What the reader of a kind of project, such as dbt or plain SQL, must provide."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cache

from lineage_gate.model import Deferred, Definition, Diagnostic, FilePart, Lineage, digest
from lineage_gate.model.slicing.index import NodeIndex
from lineage_gate.model.slicing.mentions import word_of
from lineage_gate.model.table_names import TableNames
from lineage_gate.workspace import Project


@dataclass(frozen=True, slots=True)
class Survey:
    """A request to account for a project's files, once they have been analysed."""

    project: Project
    lineage: Lineage
    is_whole: bool = False
    """Whether compared and harmless keys are wanted too. Without them, one part for each such file is enough."""
    other: Project | None = None
    """The other side, if only the parts that may differ from its own are wanted. `lineage` may then be a slice."""

    def is_unchanged(self, path: str) -> bool:
        return self.other is not None and self.other.content_id(path) == self.project.content_id(path)

    def unchecked_file(self, path: str, why: str, reaches: tuple[str, ...]) -> FilePart:
        """The part for a file that is not read. Any edit to it counts, except to its encoding and line ends."""
        lines = (self.project.read_text(path) or "").splitlines()
        return FilePart(path, "unchecked", why, digest=digest(*lines), reaches=reaches)


Account = Callable[[Survey], Iterable[FilePart]]
"""Gives the parts of the files that one reader speaks for, and at least one for each."""


@dataclass(eq=False)
class Reading:
    """All that was read from a project."""

    entries: Sequence[Definition | Deferred]
    packages: Mapping[str, str] = field(default_factory=dict)
    """The version of each package that the project asks for."""
    diagnostics: Sequence[Diagnostic] = ()
    """Problems of the project as a whole, which belong to no node."""
    disabled: Mapping[str, str] = field(default_factory=dict)
    """The source digests, by path, of the models that the settings switch off."""
    accounts: Sequence[Account] = ()
    loads: Sequence[tuple[str, str]] = ()
    """Pairs of a node and a text that names files which fill it, where its definition does not hold that text."""
    projects: Sequence[Project] = ()
    """Those besides the project's own that its files come from, such as that of the installed packages."""
    index: NodeIndex | None = None
    """Set by `indexed`. It may spare the rendering of all `entries`."""

    def indexed(self, earlier: Reading | None) -> NodeIndex:
        """The index of its nodes. `earlier` is the old side's reading, if this is the new side's."""
        index = self.index = NodeIndex(earlier.index if earlier else None)
        index.add_entries(self.entries)
        return index

    def ids(self) -> Set[str]:
        return self.index.ids if self.index else {entry.id for entry in self.entries}

    def table_names(self) -> Callable[[str], TableNames]:
        """For a table's name, the names of at least the nodes that matter to looking it up."""
        if (index := self.index) is None:
            whole = cache(lambda: TableNames(self.entries))
            return lambda _: whole()

        @cache
        def about(word: str) -> TableNames:
            return TableNames(filter(None, map(index.entry, sorted({*index.named([word]), *index.mentioning({word})}))))

        return lambda name: about(word_of(name))


@dataclass(frozen=True, slots=True)
class ProjectReader:
    """Each module in `readers.PROJECT_READERS` has one of these, named `READER`."""

    recognises: Callable[[Project], bool]
    read: Callable[[Project, str, Sequence[Definition]], Reading]
    """Takes the project, its dialect, and the tables that the config declares, which belong in the result."""
    dialect: Callable[[Project], str | None] = lambda _: None
    """The dialect that the project's own files name, if any."""
