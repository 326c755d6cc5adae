"""One side of a diff. It may be a slice, and then still answers for any node that it is asked about by its id."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from lineage_gate.analysis import NodeCatalog, has_sql
from lineage_gate.model import Build, Column, Definition, Diagnostic, Edge, Graph, Lineage, Member, Node, Place, Shape
from lineage_gate.model.slicing.lineage_slice import surroundings_of
from lineage_gate.model.slicing.mentions import word_of
from lineage_gate.model.table_names import TableNames
from lineage_gate.sql import Plan, Unanalysable, plan_definition

_NO_BUILD = Build()


class DiffSide:
    """`lineage` is reconciled with the other side. `stated` is the same side as its own files give it."""

    def __init__(self, lineage: Lineage, stated: Lineage) -> None:
        self._lineage, self._stated = lineage, stated
        self._outside = surroundings_of(lineage)
        self.ids = lineage.nodes.keys()
        """The nodes to compare. In a slice, any other is the same on both sides."""
        self.graph = Graph(lineage)
        self.may_prove = lineage.prove
        self.packages, self.disabled, self.leftovers = stated.packages, stated.disabled, stated.leftovers
        self.former_ids, self.patterns = stated.former_ids, stated.patterns
        self._diagnostics: dict[str, list[Diagnostic]] = defaultdict(list)
        for diagnostic in lineage.diagnostics:
            self._diagnostics[diagnostic.node].append(diagnostic)
        self._plans: dict[str, list[Plan]] = {}
        self._shapes: dict[str, Shape] = {}
        self._edges_by_column: dict[str, dict[str | None, list[Edge]]] = {}
        self._members: dict[str, dict[str, list[Member]]] = {}
        self.bi_nodes = {node for node, definition in lineage.definitions.items() if definition.bi_tool}
        self.unread_files = {found.path: found for found in stated.diagnostics if found.code == "unread-file"}

    def __contains__(self, node: str) -> bool:
        return node in self.ids or self._other(node) is not None

    def _other(self, node: str) -> Definition | None:
        return self._outside.definition_of(node) if self._outside and node not in self.ids else None

    def _holding(self, node: str, lineage: Lineage) -> Lineage:
        return (self._outside and node not in self.ids and self._outside.lineage_of(node)) or lineage

    def node(self, node: str) -> Node:
        return self._holding(node, self._lineage).nodes[node]

    def stated(self, node: str) -> Node | None:
        """The node with the columns and types that this side alone declares. None if it came from the other side."""
        return self._holding(node, self._stated).nodes.get(node)

    def stated_definition(self, node: str) -> Definition:
        """The definition as this side's own files give it, under the name that they use."""
        return self._other(node) or self._stated.as_formerly_named(self._stated.definitions[node])

    def definition(self, node: str) -> Definition:
        return self._other(node) or self._lineage.definitions[node]

    def definitions(self) -> Iterator[Definition]:
        """All of the project's. Beyond a slice, each is rendered as it is reached."""
        yield from self._lineage.definitions.values()
        yield from self._outside.definitions() if self._outside else ()

    def named(self, table: str, *, may_be_undeclared: bool) -> Iterator[Definition]:
        """At least the nodes that have this table name, in any schema."""
        if self._outside and may_be_undeclared:
            self._outside.want_undeclared(table)
        yield from self._by_word.get(word_of(table), ())
        yield from self._outside.named(table) if self._outside else ()

    @cached_property
    def _by_word(self) -> dict[str, list[Definition]]:
        found = defaultdict(list)
        for definition in self._lineage.definitions.values():
            for word in {word_of(name) for name in (definition.name, *definition.aliases)}:
                found[word].append(definition)
        return found

    def is_known_column(self, node: str, name: str) -> bool:
        """Whether the node lists it, or any of its readers names it."""
        if self.column(node, name):
            return True
        is_open = self._other(node) and self.node(node).open_tables
        if self._outside and is_open and self._outside.may_be_asked_for(node, name):
            self._outside.want(node)
        return False

    def has(self, place: Place) -> bool:
        """Whether the node is there, and lists the column."""
        if place.node not in self or place.column is None:
            return place.node in self
        return bool(
            self.member(place) or ((column := self.node(place.node).column(place.column)) and not column.inferred)
        )

    def column(self, node: str, name: str) -> Column | None:
        """None if the node is not there."""
        return self.node(node).column(name) if node in self else None

    def declared_type(self, node: str, name: str) -> str | None:
        """As the `type` of `column`. A node beyond a slice is not analysed for it."""
        if self._outside and (other := self._other(node)) and not other.has_members:
            stated = {own.name.lower(): own.type for own in other.columns}.get(name.lower())
            shape = self._outside.declared_shape(node) if stated else None
            return stated if shape and name.lower() in map(str.lower, shape.columns) else None
        return column.type if (column := self.column(node, name)) else None

    def edges_to(self, node: str, column: str | None) -> Sequence[Edge]:
        """The edges into a column, whatever its case, or with None into the rows."""
        if node not in self._edges_by_column:
            index = self._edges_by_column[node] = {}
            for edge in self.graph.edges_into(node):
                index.setdefault(edge.target_column and edge.target_column.lower(), []).append(edge)
        return self._edges_by_column[node].get(column and column.lower(), ())

    def member(self, place: Place) -> Member | None:
        return next(reversed(self.members_named(place.node, place.column or "")), None)

    def members_named(self, node: str, name: str) -> Sequence[Member]:
        """Those of this name, whatever its case."""
        if node not in self._members:
            index = self._members[node] = {}
            for member in self.definition(node).members if node in self else ():
                index.setdefault(member.name.lower(), []).append(member)
        return self._members[node].get(name.lower(), ())

    def is_listed(self, place: Place) -> bool:
        """Whether it is a column that a dataset only lists or, with no column, a dataset of nothing else."""
        if place.node not in self.bi_nodes:
            return False
        members = [self.member(place)] if place.column else self.definition(place.node).members
        return bool(members) and all(member and member.is_listed for member in members)

    def is_idle(self, place: Place) -> bool:
        """Whether it is only listed, and nothing uses it."""
        return self.is_listed(place) and not any(self.graph.edges_from(place))

    def is_read(self, place: Place) -> bool:
        """Whether anything reads it. A dataset that only lists it does not."""
        return not all(self.is_idle(Place(edge.target, edge.target_column)) for edge in self.graph.edges_from(place))

    def ancestry(self, node: str) -> list[str]:
        """The cubes that it extends, nearest first."""
        found: list[str] = []
        while node in self and (node := f"cube.{self.definition(node).extends}") in self and node not in found:
            found.append(node)
        return found

    def build(self, node: str) -> Build:
        """An empty one for a node that has none."""
        return self.definition(node).build or _NO_BUILD

    def diagnostics(self, node: str) -> Sequence[Diagnostic]:
        if self._other(node):
            return self._holding(node, self._lineage).diagnostics
        return self._diagnostics.get(node, [])

    def shape(self, node: str) -> Shape | None:
        if node not in self._shapes and node in self:
            known = self._outside.shape_of(node) if self._outside and node not in self.ids else None
            self._shapes[node] = known or self.node(node).shape
        return self._shapes.get(node)

    def plans(self, node: str) -> list[Plan]:
        """The plan of each of its queries. Empty for a node with no SQL, or with SQL that cannot be analysed."""
        if node not in self._plans:
            definition = self.definition(node)
            try:
                catalog = NodeCatalog(definition, self._names, self.shape)
                self._plans[node] = plan_definition(definition, catalog, exact=True) if has_sql(definition) else []
            except (Unanalysable, RecursionError):
                self._plans[node] = []
        return self._plans[node]

    def forget_plans(self, node: str) -> None:
        """Frees them, with their syntax trees. Call it only between comparisons, which know a plan by its identity."""
        self._plans.pop(node, None)

    def follows_from_sql(self, node: str) -> bool:
        """Whether the node's SQL is fully understood, and nothing else decides its content."""
        if node not in self or not has_sql(definition := self.definition(node)):
            return False
        is_doubtful = definition.stateful or definition.unverifiable or definition.incremental_sql
        # What a star carries is compared like any column, so that diagnostic leaves nothing out. Nor does one in a
        # BI field, whose text then stands for its value.
        gaps = (found for found in self.diagnostics(node) if found.code != "unexpanded-star" and not found.member)
        return not is_doubtful and not any(gaps)

    def place(self, node: str, column: str | None = None) -> tuple[str, int]:
        """The file and line of a node or column."""
        location, definition = self._holding(node, self._lineage).locations[node], self.definition(node)
        members = [member for member in self.members_named(node, column or "") if member.name == column]
        if any(member.path for member in members):
            places = ((member.path or definition.path, member.line) for member in members if member.line)
            return next(places, (definition.path, definition.line))
        return location.path, location.columns.get(column or "", location.line)

    def has_ingredient(self, name: str) -> bool:
        """Whether any node uses it. The name is as a message spells it, such as `macro to_cents`."""
        return name in self._ingredient_names

    @cached_property
    def _ingredient_names(self) -> set[str]:
        return set(
            map(str, {key for definition in self._stated.definitions.values() for key in definition.ingredients})
        )

    @cached_property
    def _names(self) -> TableNames:
        return TableNames(self._lineage.definitions.values(), self._outside.named if self._outside else None)
