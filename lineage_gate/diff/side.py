"""One side of a diff. The diff asks it for one node at a time, and only `ids` and `graph` need all of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from lineage_gate.analysis import NodeCatalog, has_sql
from lineage_gate.model import Build, Column, Definition, Diagnostic, Edge, Graph, Lineage, Member, Node, Place, Shape
from lineage_gate.model.table_names import TableNames
from lineage_gate.sql import Plan, Unanalysable, plan_definition

_NO_BUILD = Build()


class DiffSide:
    """`lineage` is reconciled with the other side. `stated` is the same side as its own files give it."""

    def __init__(self, lineage: Lineage, stated: Lineage) -> None:
        self._lineage, self._stated = lineage, stated
        self.ids = lineage.nodes.keys()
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
        return node in self.ids

    def node(self, node: str) -> Node:
        return self._lineage.nodes[node]

    def stated(self, node: str) -> Node | None:
        """The node with the columns and types that this side alone declares. None if it came from the other side."""
        return self._stated.nodes.get(node)

    def stated_definition(self, node: str) -> Definition:
        """The definition as this side's own files give it, under the name that they use."""
        return self._stated.as_formerly_named(self._stated.definitions[node])

    def definition(self, node: str) -> Definition:
        return self._lineage.definitions[node]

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
        return self._diagnostics.get(node, [])

    def shape(self, node: str) -> Shape | None:
        if node not in self._shapes and node in self:
            self._shapes[node] = self.node(node).shape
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
        location, definition = self._lineage.locations[node], self._lineage.definitions[node]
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
        return TableNames(self._lineage.definitions.values())
