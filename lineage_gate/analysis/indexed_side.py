"""One side of a check, of which only the nodes in a scope are analysed for their own sake."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from functools import cache, cached_property
from itertools import chain

from lineage_gate.analysis.analyser import Analyser, has_sql, shows_more_columns
from lineage_gate.analysis.assembly import Assembly
from lineage_gate.analysis.memo import Memo
from lineage_gate.analysis.on_demand import OnDemand
from lineage_gate.analysis.settled_facts import SettledFacts, TableUse, keep_facts, settled_facts
from lineage_gate.model import REMAINDER, Definition, Lineage, Shape, TargetPatterns, reachable
from lineage_gate.model.slicing.index import NodeIndex
from lineage_gate.model.slicing.mentions import may_read, names_of, word_of, words_in
from lineage_gate.model.table_names import TABLE_KINDS
from lineage_gate.runtime import counting, has_overrun


class IndexedSide:
    """It is the `SliceSurroundings` of its slices.

    A whole analysis goes over the nodes three times, and so does this: to render them, with the columns that sources
    declare, and again with those sources open that some SQL shows to have more.
    """

    def __init__(self, index: NodeIndex, memo: Memo, patterns: TargetPatterns, prove: bool) -> None:
        self.index, self._memo, self._patterns, self._prove = index, memo, patterns, prove
        self._builder = OnDemand(index, memo)
        self._as_declared = OnDemand(index, memo, self._builder)
        self._widest = OnDemand(index, memo, self._builder, lambda _: True)
        self._final = OnDemand(index, memo, self._builder, cache(self._is_partial))
        self.scope: Set[str] = frozenset()
        self.wanted: set[str] = set()
        self._undeclared: dict[str, Definition] = {}
        self._lineages: dict[str, Lineage] = {}
        self._read: dict[tuple[str, str], set[str]] = {}
        self._has_unseen_cycle = False
        self._facts = SettledFacts({}, {})
        self._edited: Set[str] = frozenset()
        """The nodes that differ between the sides, and all below them."""
        index.settle(self._builder.definition_of)

    @property
    def has_met_a_cycle(self) -> bool:
        stages = self._builder, self._as_declared, self._widest, self._final
        return self._has_unseen_cycle or any(own.has_met_a_cycle for own in stages)

    def share_facts(self, new: IndexedSide, scope: Set[str]) -> None:
        """Lets this side and the new one share what is known of the nodes outside the scope, also from earlier runs."""
        known = (settled_facts(self._memo.cache, own.index.state) for own in (self, new))
        for facts in (own.outside(scope) for own in known if own):
            self._facts.shapes.update(facts.shapes)
            self._facts.uses.update(facts.uses)
        new._facts, self._edited = self._facts, frozenset(scope)
        new._edited = self._edited

    def keep_facts(self, scope: Set[str]) -> None:
        if not has_overrun():
            self.index.keep(scope)
            keep_facts(self._memo.cache, self.index.state, self._facts)

    def declared(self, node: str) -> Definition | None:
        """The definition that the project's files give, in the scope or outside it."""
        return self._builder.definition_of(node)

    def readers(self, table: Definition) -> Iterator[Definition]:
        """All that may read it, each rendered as it is reached."""
        found = map(self.declared, self.index.naming(names_of(table)))
        return (own for own in found if own and own.id != table.id and may_read(own, table))

    def parents(self, definition: Definition) -> set[str]:
        """The nodes that its edges start at."""
        in_sql = self._as_declared.analysis_of(definition).parents if has_sql(definition) else ()
        return {*in_sql, *(place.node for place in definition.reads)}

    def slice(self, scope: Set[str], packages: Mapping[str, str]) -> Lineage:
        self.scope, self.wanted = scope, set()
        definitions = filter(None, map(self.declared, counting("Rendering", sorted(scope))))
        analyser = Analyser(definitions, self._memo, outside=self)
        analyser.run()
        return Assembly(analyser).lineage(self._patterns, packages, self._prove)

    def definition_of(self, node: str) -> Definition | None:
        return None if node in self.scope else self.declared(node) or self._undeclared.get(node)

    def shape_of(self, node: str) -> Shape | None:
        return self._shape_in(self._final, node)

    def declared_shape(self, node: str) -> Shape | None:
        return self._shape_in(self._as_declared, node)

    def widest_shape(self, node: str) -> Shape | None:
        return self._shape_in(self._widest, node)

    def _shape_in(self, stage: OnDemand, node: str) -> Shape | None:
        if node in self.scope:
            return None
        if shape := self._facts.shapes.get(node):
            return shape
        if (shape := self._as_declared.shape_of(node)) is None or shape.open_tables:
            return shape and stage.shape_of(node)
        if self._is_settled(node):
            self._facts.shapes[node] = shape
        return shape

    def _is_settled(self, node: str) -> bool:
        """Whether the side's `state` covers all that it is made from, and the other side has it alike."""
        return node.partition(".")[0] in TABLE_KINDS and node not in self._edited

    def undeclared(self, node: str, source: Definition) -> None:
        self._undeclared.setdefault(node, source)

    def lineage_of(self, node: str) -> Lineage | None:
        if node not in self._lineages and (definition := self.definition_of(node)):
            self._has_unseen_cycle |= self._is_in_a_cycle(definition)
            self._lineages[node] = self._alone(node, definition)
        return None if node in self.scope else self._lineages.get(node)

    def _alone(self, node: str, definition: Definition) -> Lineage:
        shape = None if has_sql(definition) else self.shape_of(node)
        analyser = Analyser((), self._memo, [node] if shape and shape.remainder else (), outside=self)
        # An undeclared table keeps the id by which it is read, which need not be a source's.
        analyser.definitions[node] = definition
        analyser.run()
        return Assembly(analyser).lineage(self._patterns, {}, self._prove)

    def _is_in_a_cycle(self, definition: Definition) -> bool:
        """The index is asked first, since it rules most nodes out with no rendering."""
        if definition.kind not in ("model", "snapshot") or definition.loaded:
            return False
        node = definition.id
        below = set(reachable(self.index.readers_of(node), self.index.readers_of))

        def parents(own: str) -> Iterable[str]:
            found = self.declared(own)
            return (self.parents(found) - {own}) & below if found else ()

        return node in below and node in reachable(parents(node), parents)

    def named(self, name: str) -> Iterator[Definition]:
        return filter(None, map(self.definition_of, self.index.named([word_of(name)])))

    def like(self, pattern: str) -> Iterator[Definition]:
        words = sorted(re.findall(r"\w+", pattern.lower()), key=len, reverse=True)
        in_names = (node for word in words for node in self.index.ids if word in node.lower())
        marked = self.index.named([pattern.removeprefix("!").lower(), *(f"/{word}" for word in words)])
        nodes = chain(marked, self.index.mentioning(set(words))) if ":" in pattern or "/" in pattern else in_names
        return filter(None, map(self.definition_of, nodes))

    def definitions(self) -> Iterator[Definition]:
        return filter(None, map(self.definition_of, sorted(self.index.ids)))

    def may_be_asked_for(self, table: str, column: str) -> bool:
        seen, pending = {table}, [table]
        while pending:
            carrier = self.declared(node := pending.pop()) or self._undeclared.get(node)
            if carrier is None or (carrier.implicit and "." not in carrier.name):
                return True
            for reader in self.readers(carrier):
                names = self._columns_read(reader, node)
                if column.lower() in names:
                    return True
                if REMAINDER in names and reader.id not in seen:
                    seen.add(reader.id)
                    pending.append(reader.id)
        return False

    def _columns_read(self, reader: Definition, table: str) -> set[str]:
        """In lower case, whether or not the sources have more columns than they declare."""
        if (key := (reader.id, table)) not in self._read:
            stages = (self._as_declared, self._widest) if has_sql(reader) else ()
            edges = (edge for stage in stages for edge in stage.analysis_of(reader).summary.edges)
            places = {*reader.reads, *((edge.source, edge.source_column) for edge in edges)}
            self._read[key] = {column.lower() for node, column in places if node == table and column}
        return self._read[key]

    def want(self, node: str) -> None:
        self.wanted.add(node)

    def want_undeclared(self, name: str) -> None:
        word = word_of(name)
        parents = (parent for own in self._by_word_in_sql.get(word, ()) for parent in self.parents(own))
        self.wanted.update(own for own in parents if word_of(own) == word and own not in self.index.ids)

    @cached_property
    def _by_word_in_sql(self) -> dict[str, list[Definition]]:
        found = defaultdict(list)
        for own in filter(None, map(self.declared, sorted(self.index.ids))):
            for word in words_in(" ".join(sql.text for sql in own.queries)):
                found[word].append(own)
        return found

    def _is_partial(self, table: str) -> bool:
        """Whether some SQL names a column that the table does not declare, there or behind a star."""
        seen, pending = {table}, [table]
        while pending:
            if (carrier := self.declared(pending.pop())) is None:
                continue
            for reader in self.index.naming(names_of(carrier)):
                use = self._use(reader, carrier, table)
                if use.shows_more:
                    return True
                if use.hands_on and reader not in seen:
                    seen.add(reader)
                    pending.append(reader)
        return False

    def _use(self, node: str, carrier: Definition, table: str) -> TableUse:
        if known := self._facts.uses.get(node, {}).get(carrier.id):
            return known
        stage, reader, use = self._as_declared, self.declared(node), TableUse()
        if reader and has_sql(reader) and may_read(reader, carrier):
            own, read = stage.shape_of(node), stage.shape_of(carrier.id)
            shows_more = bool(read and shows_more_columns(stage.analysis_of(reader), carrier.id, read))
            use = TableUse(shows_more, bool(own and own.open_tables == (table,) and not own.remainder))
        if self._is_settled(node) and self._is_settled(carrier.id):
            self._facts.uses.setdefault(node, {})[carrier.id] = use
        return use
