"""Putting analysed definitions together as a lineage."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from importlib.metadata import version
from itertools import chain

from lineage_gate.analysis.analyser import Analyser
from lineage_gate.analysis.description import Description, describe_declared
from lineage_gate.analysis.fields import in_their_fields, less_unused
from lineage_gate.analysis.inference import infer_columns
from lineage_gate.analysis.node_catalog import open_shape
from lineage_gate.analysis.targets import is_default_target, with_patterns
from lineage_gate.model import (
    REMAINDER,
    WAREHOUSE_VALUE,
    Analysis,
    Column,
    Definition,
    Diagnostic,
    Edge,
    Lineage,
    Node,
    Place,
    Shape,
    TargetPatterns,
    __version__,
    find_cycles,
    name_of,
)
from lineage_gate.model.definition import DATAFORM
from lineage_gate.model.slicing.lineage_slice import LineageSlice
from lineage_gate.sql import place_in


@cache
def generator() -> Mapping[str, str]:
    return {"lineage-gate": __version__, "sqlglot": version("sqlglot")}


class Assembly:
    def __init__(self, analyser: Analyser) -> None:
        self._memo = analyser.memo
        self._duplicates = analyser.duplicates
        self._summaries = {node: analysed.summary for node, analysed in analyser.analysed.items()}
        self._definitions = dict(analyser.definitions)
        self._shapes = {node: analyser.shape_of(node) or Shape() for node in self._definitions}
        self._outside = analyser.outside
        self._parents: dict[str, set[str]] = {node: set() for node in self._definitions}
        for node, analysed in analyser.analysed.items():
            self._parents[node].update(analysed.parents)
        self._edges_beside_sql = [edge for each in self._definitions.values() for edge in self._edges_without_sql(each)]
        for edge in self._edges_beside_sql:
            self._parents[edge.target].add(edge.source)
        for reader, parents in sorted(self._parents.items()):
            for parent in parents.difference(self._definitions):
                if not self._shape_of(parent):
                    self._add_undeclared_source(parent, self._definitions[reader])

    def _shape_of(self, node: str) -> Shape | None:
        """In a slice, `_shapes` also gets those of the other nodes that are read."""
        if node not in self._shapes and self._outside and (shape := self._outside.declared_shape(node)):
            self._shapes[node] = shape
        return self._shapes.get(node)

    def _is_opaque(self, definition: Definition) -> bool:
        summary = self._summaries.get(definition.id)
        return definition.opaque or (summary is not None and summary.shape is None)

    def _edges_without_sql(self, definition: Definition) -> Iterator[Edge]:
        """The edges of `reads`. An opaque node also counts as reading every column of each table that it names."""
        node, is_opaque = definition.id, self._is_opaque(definition)
        places = {*definition.reads, *(Place(parent, None) for parent in definition.relations.values() if is_opaque)}
        for parent, column in places:
            shape = self._shape_of(parent)
            if shape and not column and self._outside and parent not in self._definitions:
                shape = self._outside.shape_of(parent) or shape
            if shape is None or parent == node:
                continue
            columns = [column] if column else [*shape.columns, *([REMAINDER] if shape.remainder else [])]
            yield Edge(parent, None, node, None, "rows")
            kind = "direct" if definition.kind == "exposure" else "derived"
            yield from (Edge(parent, name, node, None, kind) for name in columns)

    def _add_undeclared_source(self, node: str, reader: Definition) -> None:
        source = Definition("source", name_of(node), reader.path, reader.line, implicit=True)
        self._shapes[node] = open_shape(node)
        if self._outside and node not in self._outside.scope:
            self._outside.undeclared(node, source)
        else:
            self._definitions[node] = source

    def lineage(self, patterns: TargetPatterns, packages: Mapping[str, str], prove: bool) -> Lineage:
        inferred, carried = infer_columns(self._edges_of_open_readers(), self._shapes)
        carried += (edge for node, names in inferred.items() for edge in self._edges_to_unnamed(node, names))
        readers = self._readers()
        definitions = dict(sorted(self._definitions.items()))
        diagnostics = {found for definition in definitions.values() for found in self._reported(definition)}
        diagnostics |= {*self._cycles(), *self._duplicated()}
        diagnosed = {diagnostic.node for diagnostic in diagnostics}
        nodes, locations = {}, {}
        for node, definition in definitions.items():
            analysis: Analysis = "partial" if node in diagnosed or definition.unverifiable else "complete"
            shape = self._shapes[node]
            columns, locations[node] = self._description(definition)
            nodes[node] = Node(
                id=node,
                name=definition.name,
                kind=definition.kind,
                target=is_default_target(definition, readers[node], patterns),
                analysis="opaque" if self._is_opaque(definition) else analysis,
                columns=columns + tuple(Column(name, inferred=True) for name in sorted(inferred[node])),
                open_tables=shape.open_tables,
                hidden=shape.hidden,
                settings=definition.settings,
                about=definition.about,
            )
            nodes[node] = with_patterns(nodes[node], definition, patterns)
        lineage = Lineage(
            generator=generator(),
            nodes=nodes,
            edges=self._sorted_edges(carried),
            diagnostics=tuple(sorted(diagnostics, key=lambda found: (found.node, found.path, found.line, found))),
            definitions=definitions,
            locations=locations,
            packages=dict(sorted(packages.items())),
            prove=prove,
            patterns=patterns,
        )
        return LineageSlice.of(lineage, self._outside) if self._outside else lineage

    def _readers(self) -> dict[str, list[Definition]]:
        found = defaultdict(list)
        for node, parents in self._parents.items():
            for parent in parents - {node}:
                found[parent].append(self._definitions[node])
        # Dataform's tables may read each other. None of them would then be the last, and so a target.
        may_loop = (node for node in sorted(self._parents) if self._definitions[node].framework == DATAFORM)
        enabled = (node for node in may_loop if not self._definitions[node].is_disabled)
        for cycle in find_cycles({node: sorted(self._parents[node] - {node}) for node in enabled}):
            found.update({node: [] for node in cycle})
        return found

    def _edges_to_unnamed(self, node: str, names: set[str]) -> Iterator[Edge]:
        """A column that only readers name may be any of those that the warehouse names, as in a pivot.

        It may also be any that a framework's code writes, where that code stands for a list of columns.
        """
        for edge in self._summaries[node].edges if node in self._summaries and names else ():
            is_made = edge.target_column == REMAINDER and (edge.source_column != REMAINDER or edge.type == "derived")
            if (is_made and self._definitions[node].framework) or WAREHOUSE_VALUE.search(edge.target_column or ""):
                yield from (edge._replace(target_column=name) for name in names)

    def _description(self, definition: Definition) -> Description:
        summary = self._summaries.get(definition.id)
        if summary is None or self._is_opaque(definition):
            return describe_declared(definition, self._shapes[definition.id])
        return self._memo.describe(definition, summary)

    def _edges_of_open_readers(self) -> Iterator[Edge]:
        """The edges that may come from a node that has more columns than it lists."""
        open_nodes = {node for node, shape in self._shapes.items() if shape.open_tables}
        own = (each.edges for node, each in self._summaries.items() if not open_nodes.isdisjoint(self._parents[node]))
        return chain(*own, self._edges_beside_sql)

    def _sorted_edges(self, carried: Sequence[Edge]) -> tuple[Edge, ...]:
        """All edges, in order. Each summary's are sorted already, so only nodes with further edges are sorted again."""
        by_target = {node: summary.edges for node, summary in self._summaries.items()}
        added: dict[str, set[Edge]] = defaultdict(set)
        for edge in chain(self._edges_beside_sql, carried):
            added[edge.target].add(edge)
        for node, edges in added.items():
            by_target[node] = tuple(sorted(edges.union(by_target.get(node, ())), key=Edge.sort_key))
        return tuple(chain.from_iterable(by_target[node] for node in sorted(by_target)))

    def _reported(self, definition: Definition) -> Iterable[Diagnostic]:
        found = list(self._diagnostics(definition))
        has_list = found and any(member.is_listed for member in definition.members)
        return less_unused(found, definition, self._read_fields) if has_list else found

    @cached_property
    def _read_fields(self) -> set[Place]:
        views = (own.edges for node, own in self._summaries.items() if self._definitions[node].has_members)
        return {Place(edge.source, edge.source_column) for edge in chain(self._edges_beside_sql, *views)}

    def _diagnostics(self, definition: Definition) -> Iterator[Diagnostic]:
        for found in in_their_fields(definition) if definition.bi_tool else definition.problems:
            yield replace(found, node=definition.id, path=found.path or definition.path)
        summary = self._summaries.get(definition.id)
        for index, problem in summary.problems if summary else ():
            path, line = place_in(definition, definition.queries[index] if definition.sql else None, problem.offset)
            if problem.member:
                path, line = definition.place_of(problem.member)
            found = Diagnostic(
                problem.code, definition.id, problem.message, path, line, problem.subject, problem.broken
            )
            yield replace(found, member=problem.member) if definition.bi_tool else found
        for parent in {place.node for place in definition.reads}.difference(self._definitions):
            if self._outside and self._outside.definition_of(parent):
                continue
            subject = name_of(parent)
            message = f"`{subject}` does not exist or is disabled. Restore it, or point this at something else."
            yield Diagnostic(
                "unknown-relation", definition.id, message, definition.path, definition.line, subject, True
            )

    def _cycles(self) -> Iterator[Diagnostic]:
        """A diagnostic for each cycle. Cubes may join each other and loaded tables feed each other, so are exempt.

        So are Dataform's actions, whose reader knows which of their references set an order.
        """
        may_not_loop = {
            node: sorted(parents - {node})
            for node, parents in sorted(self._parents.items())
            if self._definitions[node].kind != "cube" and not self._definitions[node].loaded
            if self._definitions[node].framework != DATAFORM
        }
        for cycle in find_cycles(may_not_loop):
            first = self._definitions[cycle[0]]
            route = " -> ".join(map(name_of, [*cycle, cycle[0]]))
            message = f"a cycle: {route}. Each reads the next; remove one of these references."
            offset = first.sql.text.lower().find(name_of(cycle[1]).lower()) if first.sql else 0
            yield Diagnostic("cycle", first.id, message, *place_in(first, first.sql, offset), route, broken=True)

    def _duplicated(self) -> Iterator[Diagnostic]:
        for twin in self._duplicates:
            first = self._definitions[twin.id]
            message = f"`{twin.name}` is already defined in {first.path}. Rename or remove one of the two."
            yield Diagnostic("duplicate-name", twin.id, message, twin.path, twin.line, twin.source_digest, broken=True)
