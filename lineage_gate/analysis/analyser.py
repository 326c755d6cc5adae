"""Building and analysing definitions in the order in which they need each other."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain

from lineage_gate.analysis.memo import Analysed, Memo
from lineage_gate.analysis.node_catalog import NodeCatalog, open_shape
from lineage_gate.model import REMAINDER, Deferred, Definition, Shape, generations
from lineage_gate.model.slicing.lineage_slice import SliceSurroundings
from lineage_gate.model.table_names import TableNames
from lineage_gate.runtime import counting, in_parallel


def has_sql(definition: Definition) -> bool:
    return not definition.opaque and bool(definition.sql or definition.members)


class Analyser:
    """Finds each node's shape, parents first. It is also the `Neighbours` that deferred definitions are built with."""

    def __init__(
        self,
        entries: Iterable[Definition | Deferred],
        memo: Memo,
        partial: Iterable[str] = (),
        outside: SliceSurroundings | None = None,
    ) -> None:
        """With `outside`, the entries are only some of a project's."""
        self.outside = outside
        self.definitions: dict[str, Definition] = {}
        self.duplicates: list[Definition] = []
        self.analysed: dict[str, Analysed] = {}
        self.memo = memo
        self._partial = set(partial)
        self._waiting: dict[str, Deferred] = {}
        self._shapes: dict[str, Shape] = {}
        self._under_way: set[str] = set()
        self._repeated: list[Definition | Deferred] = []
        for entry in entries:
            if (node := entry.id) in self.definitions or node in self._waiting:
                self._repeated.append(entry)
            elif isinstance(entry, Deferred):
                self._waiting[node] = entry
            else:
                self.definitions[node] = entry
        self._names = self._table_names()

    def _table_names(self) -> TableNames:
        if (outside := self.outside) is None:
            return TableNames(self.definitions.values())
        return TableNames(
            self.definitions.values(),
            lambda name: (own for own in outside.named(name) if own.id not in self.definitions),
        )

    def run(self) -> None:
        if self._waiting:
            # Otherwise the templates that ask for columns would have their ancestors analysed one at a time.
            self._settle_generations()
        for node in counting("Rendering", sorted(self._waiting)):
            self.definition_of(node)
        for entry in self._repeated:
            definition = entry.build(self) if isinstance(entry, Deferred) else entry
            # It is no duplicate if the first definition with this id turned out to be disabled.
            if definition and self.definitions.setdefault(definition.id, definition) is not definition:
                self.duplicates.append(definition)
        self._names = self._table_names()
        # SQL that names an undeclared column changes what every star over that table means, so repeat until stable.
        while True:
            self._shapes, self.analysed = {}, {}
            self._settle_generations()
            for node in counting("Analysing", sorted(self.definitions.keys() - self._shapes.keys())):
                self.shape_of(node)
            for node, definition in self.definitions.items():
                if has_sql(definition) and node not in self.analysed:
                    self._analyse(definition)
            if not (found := self._seen_to_be_partial() - self._partial):
                return
            self._partial |= found

    def _settle_generations(self) -> None:
        """Finds shapes a generation at a time, in parallel. Skips nodes below a cycle or an unbuilt definition."""
        known = self.definitions.keys() | self._waiting.keys()
        parents = {node: known.intersection(own.relations.values()) - {node} for node, own in self.definitions.items()}
        groups = generations(parents)
        settled = chain.from_iterable(in_parallel(self.shape_of, group, self.memo.cache) for group in groups)
        deque(counting("Analysing", settled, sum(map(len, groups))), maxlen=0)

    def definition_of(self, node: str) -> Definition | None:
        if (deferred := self._waiting.pop(node, None)) and (definition := deferred.build(self)):
            self.definitions[node] = definition
        return self.definitions.get(node)

    def columns_of(self, node: str) -> Shape | None:
        shape = self.shape_of(node)
        is_unknown = node in self._under_way or (shape == open_shape(node) and not node.startswith("source."))
        return None if is_unknown else shape

    def shape_of(self, node: str) -> Shape | None:
        if node in self._under_way:
            return open_shape(node)
        if node not in self._shapes and self.definition_of(node):
            self._settle(node)
        return self._shapes.get(node)

    def _settle(self, first: str) -> None:
        """Finds the shapes of a node and its ancestors, with no recursion, as a chain of models can be very long.

        The order cannot be worked out ahead: a deferred definition shows its parents only once it is built.
        """
        stack = [first]
        while stack:
            node = stack[-1]
            definition = self.definitions[node]
            if not self._is_begun(node):
                self._under_way.add(node)
                parents = sorted(set(self._inputs(definition)), reverse=True)
                stack += [p for p in parents if not self._is_begun(p) and self.definition_of(p)]
                continue
            if node not in self._shapes:
                self._shapes[node] = self._shape(definition)
                self._under_way.discard(node)
            stack.pop()

    def _inputs(self, definition: Definition) -> Iterable[str]:
        """The nodes whose shapes its own may need."""
        return () if definition.has_members else definition.relations.values()

    def _query_shape(self, definition: Definition) -> Shape | None:
        return self._analyse(definition).summary.shape

    def _is_partial(self, node: str) -> bool:
        return node in self._partial

    def _is_begun(self, node: str) -> bool:
        return node in self._shapes or node in self._under_way

    def _shape(self, definition: Definition) -> Shape:
        # Cubes may refer to each other's members, so their shapes must not wait for their plans.
        if definition.has_members:
            return Shape(tuple(member.name for member in definition.members))
        if has_sql(definition) and (shape := self._query_shape(definition)):
            # Where an unknown value steered the template, the warehouse may give it other columns.
            is_unsure = definition.unverifiable and not shape.open_tables
            return replace(shape, open_tables=(definition.id,)) if is_unsure else shape
        declared = tuple(dict.fromkeys([*(column.name for column in definition.columns), *definition.extra_columns]))
        if definition.sql or definition.opaque:
            return open_shape(definition.id, declared)
        if definition.closed or definition.kind in {"exposure", "cube", "metric"}:
            return Shape(declared)
        return Shape(declared, (definition.id,), remainder=not declared or self._is_partial(definition.id))

    def _analyse(self, definition: Definition) -> Analysed:
        def over(other_shape: Callable[[str], Shape | None]) -> Analysed:
            catalog = NodeCatalog(definition, self._names, lambda node: self.shape_of(node) or other_shape(node))
            return self.memo.analyse(definition, catalog)

        if (outside := self.outside) is None:
            analysed = self.memo.analyse(definition, NodeCatalog(definition, self._names, self.shape_of))
        # Only all of a source's readers show whether it has undeclared columns, and to most SQL it is all one.
        elif (analysed := over(outside.declared_shape)).summary != over(outside.widest_shape).summary:
            analysed = over(outside.shape_of)
        self.analysed[definition.id] = analysed
        return analysed

    def _seen_to_be_partial(self) -> set[str]:
        """The tables that must have more columns than they declare, because some SQL names one."""
        shapes = self._shapes
        return {
            shapes[parent].open_tables[0]
            for analysed in self.analysed.values()
            for parent in analysed.parents
            if parent in shapes and shows_more_columns(analysed, parent, shapes[parent])
        }


def shows_more_columns(reader: Analysed, parent: str, shape: Shape) -> bool:
    """Whether the reader names a column that the parent's one open table must have, though it seemed to list all."""
    if len(shape.open_tables) != 1 or shape.remainder:
        return False
    listed = {None, REMAINDER, *shape.columns}
    return any(edge.source == parent and edge.source_column not in listed for edge in reader.summary.edges)
