"""Which nodes a check must compare."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby
from operator import attrgetter

from lineage_gate.analysis.indexed_side import IndexedSide
from lineage_gate.model import REMAINDER, Definition, Edge, Lineage, Shape, name_of
from lineage_gate.model.slicing.index import is_same
from lineage_gate.model.slicing.mentions import may_read, names_of, word_of

_SEMANTIC = ("cube.", "metric.")


class NeedsWhole(Exception):
    """Only a whole analysis can give the findings."""


class CheckScope:
    """The nodes that differ, and all that may read them. It only grows."""

    def __init__(self, old: IndexedSide, new: IndexedSide) -> None:
        self._sides, self._index = (old, new), new.index
        self.nodes: set[str] = set()
        self.rendered: set[str] = set()
        """Those, and the nodes that turned out to be the same on both sides."""
        self._pending: list[str] = []
        self._lost_names: set[str] = set()
        for node in sorted(new.index.suspects | (old.index.ids ^ new.index.ids)):
            self._examine(node)
        self.widen(())

    def widen(self, nodes: Iterable[str]) -> bool:
        """Adds the nodes and their readers. Returns whether any was new."""
        size = len(self.nodes)
        self._pending += nodes
        while self._pending:
            if (node := self._pending.pop()) not in self.nodes:
                self.nodes.add(node)
                self.rendered.add(node)
                self._pending += self._bound_to(node)
        return len(self.nodes) > size

    def _definitions(self, node: str) -> list[Definition]:
        return [own for side in self._sides if (own := side.declared(node))]

    def _names(self, node: str, definitions: list[Definition]) -> set[str]:
        return {node, *self._index.names_of(node), *(word for own in definitions for word in names_of(own))}

    def _differs(self, node: str) -> bool:
        self.rendered.add(node)
        return not is_same(*(side.declared(node) for side in self._sides))

    def _examine(self, suspect: str) -> None:
        """A template sees more of another node than its definition holds, so those that name it are compared too."""
        found = self._definitions(suspect)
        words = self._names(suspect, found)
        near = self._index.naming(words)
        if suspect.startswith("source."):
            near += self._index.named(words)
        self._pending += filter(self._differs, [suspect, *(own for own in near if own not in self.rendered)])
        before, after = (side.declared(suspect) for side in self._sides)
        if bool(before) != bool(after) and found[0].installed:
            raise NeedsWhole
        # The index of a dbt project lacks the tables that SQL names with no schema, which may be this one.
        if before and not after and before.deprecation_date and self._index.needs_schema:
            raise NeedsWhole
        if before and not (after and after.aliases == before.aliases):
            # Whether a table may go depends on all that has its name, and all that so much as mentions it.
            self._lost_names |= words
            self._pending += (*self._index.named(words), *self._index.mentioning(words))
        elif after and not before and (after.framework or not after.relation):
            # Its id may depend on its namesakes.
            self._pending += self._index.named(words)

    def _bound_to(self, node: str) -> Iterator[str]:
        """The nodes that must be in the scope if this one is."""
        tables = self._definitions(node) or [self._undeclared(node)]
        if self._index.needs_schema and node.startswith("source.") and "." not in name_of(node):
            raise NeedsWhole
        for other in self._index.naming(self._names(node, tables)):
            if other not in self.nodes and (self._differs(other) or self._may_read(other, node, tables)):
                yield other
        # A source that no YAML declares exists only if other SQL names its table outright.
        named = (parent for own in tables if self._index.needs_schema for parent in own.relations.values())
        yield from (own for own in named if own.startswith("source.") and own not in self._index.ids)
        # A BI tool's files refer to each other in ways that no edge shows, and cubes share their joins.
        if any(own.bi_tool for own in tables) or (node.startswith(_SEMANTIC) and self._differs(node)):
            yield from self._semantic_nodes
            self._semantic_nodes = []

    def _may_read(self, reader: str, node: str, tables: list[Definition]) -> bool:
        found = self._definitions(reader)
        return any(node in own.relations.values() or may_read(own, table) for own in found for table in tables)

    def _undeclared(self, node: str) -> Definition:
        """A table that only SQL names."""
        return Definition("source", name_of(node), implicit=True)

    @cached_property
    def _semantic_nodes(self) -> list[str]:
        nodes = (own for side in self._sides for own in side.index.ids if own.startswith((*_SEMANTIC, "exposure.")))
        return [
            own for own in nodes if own.startswith(_SEMANTIC) or any(each.bi_tool for each in self._definitions(own))
        ]

    def changed_by_readers(self, old: Lineage, new: Lineage) -> Iterator[str]:
        """The nodes outside these slices that differ for being read otherwise.

        A model may start or stop being a target, and an open table may be known to have other columns.
        """
        before, after = _edges_by_reader(old), _edges_by_reader(new)
        for reader in before.keys() | after.keys():
            edges = before.get(reader, ()), after.get(reader, ())
            is_other_reader = _reads_otherwise(old.definitions.get(reader), new.definitions.get(reader))
            if edges[0] == edges[1] and not (is_other_reader or self._lost_names):
                continue
            was, now = map(self._reads_from_outside, edges, self._sides)
            yield from (own for own, _ in was | now if is_other_reader or word_of(own) in self._lost_names)
            yield from (own for own, column in was ^ now if column or not self._keeps_its_role(own, reader))

    def _reads_from_outside(self, edges: Iterable[Edge], side: IndexedSide) -> set[tuple[str, str | None]]:
        """Each parent, and then each with a column that the edges name and the parent does not list."""
        places = {(own.source, own.source_column) for own in edges if own.source not in self.nodes}
        shapes = {parent: side.declared_shape(parent) or Shape() for parent in dict(places)}
        listed = {parent: {None, REMAINDER, *shape.columns} for parent, shape in shapes.items()}
        return {(parent, None) for parent in shapes} | {own for own in places if own[1] not in listed[own[0]]}

    def _keeps_its_role(self, parent: str, reader: str) -> bool:
        """Whether the parent is the same node with this reader and without."""
        side = self._sides[1]
        table = side.declared(parent)
        if table and table.kind != "model":
            return True
        if any(own.kind != "model" for own in self._definitions(reader)):
            return False
        if self._index.needs_schema and not table and "." not in name_of(parent):
            return False
        others = (own for own in side.readers(table or self._undeclared(parent)) if own.id not in self.nodes)
        return any(own.kind == "model" and not own.is_disabled and parent in side.parents(own) for own in others)


def _edges_by_reader(lineage: Lineage) -> dict[str, tuple[Edge, ...]]:
    return {reader: tuple(edges) for reader, edges in groupby(lineage.edges, attrgetter("target"))}


def _reads_otherwise(before: Definition | None, after: Definition | None) -> bool:
    """Whether the same edges into it may make a target of its input on one side alone."""
    if before is None or after is None:
        return False
    return before.is_disabled != after.is_disabled or (after.kind == "exposure" and not is_same(before, after))
