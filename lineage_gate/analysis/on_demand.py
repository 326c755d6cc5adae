"""Finding the shape of one node, with as few of its ancestors as will do."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

from lineage_gate.analysis.analyser import Analyser, has_sql
from lineage_gate.analysis.memo import Analysed, Memo
from lineage_gate.model import Deferred, Definition, Shape
from lineage_gate.model.slicing.index import NodeIndex
from lineage_gate.model.slicing.mentions import word_of, words_in
from lineage_gate.model.table_names import TableNames

_AS_VALUE = re.compile(r"\bselect\s+(?:(?:all|distinct)\s+)?as\s+value\b", re.IGNORECASE)


class OnDemand(Analyser):
    """An analyser that takes its nodes from an index, and looks only at those that it is asked about.

    With no `builder`, it builds the deferred definitions itself. As in a whole analysis, their names are then unknown.
    """

    def __init__(
        self,
        index: NodeIndex,
        memo: Memo,
        builder: OnDemand | None = None,
        is_partial: Callable[[str], bool] = lambda _: False,
    ) -> None:
        super().__init__((), memo)
        self._index, self._builder, self._shows_more = index, builder, is_partial
        self._names = TableNames((), self._named)
        self._asked: set[str] = set()
        self._building: set[str] = set()
        self._own_shapes: dict[str, Shape | None] = {}
        self.has_met_a_cycle = False
        """What a cycle's nodes get depends on where the analysis enters it, so only a whole one can tell."""

    def definition_of(self, node: str) -> Definition | None:
        self.has_met_a_cycle |= node in self._building
        if node not in self._asked:
            self._asked.add(node)
            if definition := self._builder.definition_of(node) if self._builder else self._built(node):
                self.definitions[node] = definition
        return self.definitions.get(node)

    def _built(self, node: str) -> Definition | None:
        if not isinstance(entry := self._index.entry(node), Deferred):
            return entry
        self._building.add(node)
        try:
            return entry.build(self)
        finally:
            self._building.discard(node)

    def _named(self, name: str) -> Iterator[Definition]:
        lookup: Callable[[str], object] = self.definition_of if self._builder else self._index.entry
        found = map(lookup, self._index.named([word_of(name)]))
        return (own for own in found if isinstance(own, Definition))

    def shape_of(self, node: str) -> Shape | None:
        self.has_met_a_cycle |= node in self._under_way
        return super().shape_of(node)

    def analysis_of(self, definition: Definition) -> Analysed:
        """The node's columns and edges, from the shapes of its inputs."""
        self.shape_of(definition.id)
        return self.analysed.get(definition.id) or self._analyse(definition)

    def _is_partial(self, node: str) -> bool:
        return self._shows_more(node)

    def _inputs(self, definition: Definition) -> Iterable[str]:
        return () if self._own_shape(definition) else super()._inputs(definition)

    def _query_shape(self, definition: Definition) -> Shape | None:
        return self._own_shape(definition) or super()._query_shape(definition)

    def _own_shape(self, definition: Definition) -> Shape | None:
        """The shape, if the node's SQL alone shows it. A column that it hands on keeps its input's spelling."""
        if (node := definition.id) not in self._own_shapes:
            may_tell = has_sql(definition) and not definition.has_members and not self._index.waiting
            shape = self.memo.shape_over_unknown_inputs(definition) if may_tell else None
            self._own_shapes[node] = shape if shape and self._is_sure(shape, definition) else None
        return self._own_shapes[node]

    def _is_sure(self, shape: Shape, definition: Definition) -> bool:
        """A name may turn out to be a whole row, which `unnest(r)` and `select as value r` open into its columns."""
        names = " ".join(shape.columns)
        if shape.open_tables or shape.remainder or "(" in names or _AS_VALUE.search(definition.queries[0].text):
            return False
        return names == names.lower() and self._index.is_spelled_alike(words_in(names))
