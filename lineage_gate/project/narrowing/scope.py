"""Which nodes a check must compare."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

from lineage_gate.analysis.indexed_side import IndexedSide
from lineage_gate.model import REMAINDER, Definition, Lineage, name_of
from lineage_gate.model.slicing.index import is_same
from lineage_gate.model.slicing.mentions import may_read, names_of, word_of

_SEMANTIC = ("cube.", "metric.")


class NeedsWhole(Exception):
    """Only a whole analysis can give the findings."""


class Scope:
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

    def _differs(self, node: str) -> bool:
        self.rendered.add(node)
        return not is_same(*(side.declared(node) for side in self._sides))

    def _examine(self, suspect: str) -> None:
        """A template sees more of another node than its definition holds, so those that name it are compared too."""
        found = self._definitions(suspect)
        words = {word for own in found for word in names_of(own)} or {suspect}
        near = self._index.naming(words)
        if suspect.startswith("source."):
            near += self._index.named(words)
        self._pending += filter(self._differs, [suspect, *(own for own in near if own not in self.rendered)])
        before, after = (side.declared(suspect) for side in self._sides)
        if bool(before) != bool(after) and found[0].installed:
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
        words = {word for own in tables for word in (node, *names_of(own))}
        for other in self._index.naming(words):
            if other not in self.nodes and (self._differs(other) or self._may_read(other, node, tables)):
                yield other
        # A BI tool's files refer to each other in ways that no edge shows, and cubes share their joins.
        if any(own.bi_tool for own in tables) or (node.startswith(_SEMANTIC) and self._differs(node)):
            yield from self._semantic_nodes
            self._semantic_nodes = []

    def _may_read(self, reader: str, node: str, tables: list[Definition]) -> bool:
        found = self._definitions(reader)
        return any(node in own.relations.values() or may_read(own, table) for own in found for table in tables)

    def _undeclared(self, node: str) -> Definition:
        """A table that only SQL names."""
        if self._index.needs_schema and node.startswith("source.") and "." not in name_of(node):
            raise NeedsWhole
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
        reads = [self._reads_from_outside(own, side) for own, side in zip((old, new), self._sides, strict=True)]
        for parent, reader, column in reads[0] ^ reads[1]:
            if column or not self._keeps_its_role(parent, reader):
                yield parent
        yield from (parent for parent, _, _ in reads[0] | reads[1] if word_of(parent) in self._lost_names)
        for node in old.nodes.keys() & new.nodes.keys():
            before, after = old.definitions[node], new.definitions[node]
            if (after.kind == "exposure" and not is_same(before, after)) or before.is_disabled != after.is_disabled:
                yield from (place for place, reader, _ in reads[0] if reader == node)

    def _reads_from_outside(self, lineage: Lineage, side: IndexedSide) -> set[tuple[str, str, str | None]]:
        """Each parent with its reader, and then with each column that the reader names and the parent does not list."""
        edges = {(own.source, own.target, own.source_column) for own in lineage.edges if own.source not in self.nodes}
        shapes = {parent: side.shape_of(parent) for parent, _, _ in edges}
        listed = {parent: {REMAINDER, *shape.columns} if shape else {REMAINDER} for parent, shape in shapes.items()}
        return {(parent, reader, None if column in listed[parent] else column) for parent, reader, column in edges}

    def _keeps_its_role(self, parent: str, reader: str) -> bool:
        """Whether the parent is the same node with this reader and without."""
        side = self._sides[1]
        table = side.declared(parent)
        if table and table.kind != "model":
            return True
        if any(own.kind != "model" for own in self._definitions(reader)):
            return False
        others = (own for own in side.readers(table or self._undeclared(parent)) if own.id not in self.nodes)
        return any(own.kind == "model" and not own.is_disabled and parent in side.parents(own) for own in others)
