"""A dbt project as a `Reading`. Its nodes are rendered when they are asked for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from lineage_gate.model import Deferred, Definition, Diagnostic, FilePart
from lineage_gate.model.slicing.index import NodeIndex
from lineage_gate.model.slicing.mentions import word_of
from lineage_gate.readers.dbt.definitions.disabled import mostly_disabled, switched_off
from lineage_gate.readers.dbt.definitions.models import attempt
from lineage_gate.readers.dbt.definitions.versions import unreadable_dates
from lineage_gate.readers.dbt.indexing.indexer import DbtIndexer
from lineage_gate.readers.dbt.jinja.renderer import NodeRenderer
from lineage_gate.readers.dbt.jinja.warehouse import NoNeighbours
from lineage_gate.readers.dbt.ledger import dbt_parts
from lineage_gate.readers.dbt.nodes import DbtNodes
from lineage_gate.readers.dbt.project.dbt_project import DbtProject
from lineage_gate.readers.dbt.project.detection import profile_problems
from lineage_gate.readers.dbt.project.refs import lookup_name
from lineage_gate.readers.dbt.project.resources import Resource
from lineage_gate.readers.declared import with_declared
from lineage_gate.readers.placeholders import finished
from lineage_gate.readers.protocol import Reading, Survey
from lineage_gate.runtime import counting, in_parallel
from lineage_gate.workspace import Project


class Rendered(NamedTuple):
    text: str
    """Empty when the template does not render."""
    relations: Mapping[str, str]
    """The ids of the nodes that the text reads, by their name in the SQL."""
    problems: tuple[Diagnostic, ...]
    """The diagnostics. Their `node` is empty, for the caller to fill."""
    untaken: frozenset[str]
    """The digests of the branches that the rendering left out."""


class DbtReading(Reading):
    """`declared` are the tables that the config lists."""

    def __init__(self, dbt: DbtProject, declared: Sequence[Definition] = ()) -> None:
        self._dbt, self._declared, self._nodes = dbt, declared, DbtNodes(dbt)
        self.configs = dbt.configs
        self.group_owners = dbt.group_owners
        self.homes = {path: package for package in dbt.packages.values() for path in package.property_files}
        """The package of each properties file, the root project's and all others'."""
        self.property_files = list(dbt.root.property_files)
        self.resources = dbt.index.resources
        self.packages, self.accounts = dbt.versions, [self._parts]
        self.projects = [package.project for package in dbt.packages.values()]
        self._ceded: set[tuple[str, str]] = set()
        self._indexer: DbtIndexer | None = None

    @cached_property
    def entries(self) -> Sequence[Definition | Deferred]:  # type: ignore[override]
        nodes, cache = self._nodes, self._dbt.root.project.cache
        found = counting("Reading", in_parallel(nodes.entry_of, nodes.resources, cache), len(nodes.resources))
        return with_declared([*filter(None, found), *nodes.pointers()], self._declared)

    def indexed(self, earlier: Reading | None) -> NodeIndex:
        if "entries" in vars(self):
            return super().indexed(earlier)
        index = self.index = NodeIndex(earlier.index if earlier else None, needs_schema=True)
        indexer = earlier._indexer if isinstance(earlier, DbtReading) else None
        self._indexer = DbtIndexer(self._dbt, self._nodes, index, indexer)
        if earlier and not indexer:
            index.suspects.update(index.ids)
        index.add_entries(self._nodes.pointers())
        tables = index.named(word_of(own.name) for own in self._declared)
        sources = [own for node in tables if node.startswith("source.") and (own := index.entry(node))]
        index.replace_entries(with_declared(sources, self._declared))
        return index

    @cached_property
    def _built(self) -> list[Resource]:
        if self._indexer:
            return list(self._indexer.built())
        return [own for own in self._nodes.resources if self._nodes.entry_of(own)]

    @cached_property
    def disabled(self) -> Mapping[str, str]:  # type: ignore[override]
        return switched_off(self._dbt, {own.path for own in self._built})

    @cached_property
    def diagnostics(self) -> Sequence[Diagnostic]:  # type: ignore[override]
        dbt = self._dbt
        found = [*mostly_disabled(dbt, {own.id for own in self._built}), *unreadable_dates(dbt)]
        return found if dbt.dialect else found + profile_problems(dbt.root.project)

    def may_have_keys(self, resource: Resource, keys: Sequence[str]) -> bool:
        """Whether its config or YAML may have one of the keys, which are among the outline's `HINTS`."""
        if any(self._dbt.may_configure(resource, key) for key in keys):
            return True
        return self._indexer.may_use(resource, keys) if self._indexer else any(key in resource.text for key in keys)

    def render(self, text: str, path: str, line: int) -> Rendered:
        """Renders text from elsewhere in the project, such as a cube's SQL, as if it were a model's."""
        home = self.homes.get(path, self._dbt.root)
        context = NodeRenderer(self._dbt, Resource("cube", "", home, path, (home.name, "")), NoNeighbours())
        result = attempt(context, text, line)
        rendered = finished(result.output).text if result.output else ""
        untaken = frozenset(context.branches - context.taken)
        return Rendered(rendered, context.relations, tuple(result.problems("", path)), untaken)

    def table_of(self, resource: Resource) -> tuple[str, str]:
        """The name of a node's table in `relations`, and in SQL, as a `ref` to it gives them."""
        relation = self._dbt.index.relation(resource)
        return lookup_name(relation), relation.render()

    def cede_meta(self, resources: Iterable[Resource]) -> None:
        """Leaves the `meta` of these nodes and their columns to the account of the reader that gives it a meaning."""
        self._ceded |= {(own.properties_path, own.name) for own in resources}

    def _parts(self, survey: Survey) -> Iterator[FilePart]:
        for part in dbt_parts(self._dbt, survey, self._nodes.cache):
            if not (part.subject.endswith(".meta") and (part.path, part.subject.split(".")[1]) in self._ceded):
                yield part


def read_dbt(project: Project, dialect: str, declared: Sequence[Definition] = ()) -> DbtReading:
    return DbtReading(DbtProject(project, dialect), declared)
