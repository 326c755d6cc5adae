"""Matching a table name, as SQL, a warehouse or another tool writes it, with a node of the project.

A repository rarely knows the database and schema that its models are built in, so names are compared from the end:
`prod.analytics.orders` can mean a node that the project only calls `orders`.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from typing import Generic, TypeVar

from lineage_gate.model.definition import Deferred, Definition
from lineage_gate.model.lineage import Lineage, Node, name_of

TABLE_KINDS = ("model", "snapshot", "seed", "source")
_PART = re.compile(r'"([^"]*)"|\[([^\]]*)\]|([^."\[]+)')
_QUOTES = re.compile(r'["`\[\]]')
_Value = TypeVar("_Value")


def name_parts(name: str) -> tuple[str, ...]:
    """`("PROD", "raw", "Orders")` for `"PROD".raw.[Orders]`."""
    return tuple("".join(groups).strip() for groups in _PART.findall(name.replace("`", "")))


def warehouse_name(node: Node | Definition) -> str:
    """The dotted name of the node's table, without quotes."""
    return ".".join(name_parts(node.relation or node.name))


class NameIndex(Generic[_Value]):
    """Values filed under the parts of a table name, such as `("raw", "orders")`."""

    def __init__(self, named: Iterable[tuple[tuple[str, ...], _Value]]) -> None:
        self._by_last_part: dict[str, list[tuple[tuple[str, ...], _Value]]] = defaultdict(list)
        for parts, value in named:
            if parts:
                self._by_last_part[parts[-1]].append((parts, value))

    def matches(self, wanted: tuple[str, ...], *, must_agree: int | None = None) -> Iterator[tuple[int, _Value]]:
        """Each value whose name fits, after the number of parts in which the two names agree, counted from the end.

        A name fits when it agrees in all the parts that both names have, or in the last `must_agree` of those.
        """
        for parts, value in self._by_last_part.get(wanted[-1], ()) if wanted else ():
            agreements = [own == other for own, other in zip(reversed(parts), reversed(wanted), strict=False)]
            if all(agreements[:must_agree]):
                yield [*agreements, False].index(False), value


class TableNames:
    """The project's nodes by the names of their tables. The three lookups differ in how much they may guess."""

    def __init__(
        self, entries: Iterable[Definition | Deferred], others: Callable[[str], Iterable[Definition]] | None = None
    ) -> None:
        """`others` gives the further nodes that may have a name. Only `read_by_sql` asks it."""
        self._others = others and cache(lambda table: list(others(table)))
        self._entries = list(entries)
        self._definitions = [entry for entry in self._entries if isinstance(entry, Definition)]
        self._by_alias: dict[str, list[str]] = defaultdict(list)
        for definition in self._definitions:
            for alias in set(definition.aliases):
                self._by_alias[alias].append(definition.id)

    @classmethod
    def of(cls, lineage: Lineage) -> TableNames:
        """Names come from the nodes, as a lineage that joins several projects renames nodes but not definitions."""
        aliases = {node: definition.aliases for node, definition in lineage.definitions.items()}
        return cls(
            Definition(node.kind, node.name, relation=node.relation, aliases=aliases.get(node.id, ()))
            for node in lineage.nodes.values()
        )

    def read_by_sql(self, name: str) -> str:
        """The node that the project's own SQL means: the only one with that alias, else a source of that name."""
        tail = name
        # A database in front may be dropped, but a schema in front makes it another table.
        while len(nodes := self._with_alias(tail)) != 1 and tail.count(".") > 1:
            tail = tail.partition(".")[2]
        return nodes[0] if len(nodes) == 1 else f"source.{name}"

    def _with_alias(self, alias: str) -> list[str]:
        others = self._others(alias.rpartition(".")[2]) if self._others else ()
        return [*self._by_alias.get(alias, ()), *(own.id for own in others if alias in own.aliases)]

    def read_by_semantic_layer(self, name: str) -> str | None:
        """The node that a cube or BI model means by a lower-case name: the one with that alias, else the one built so.

        A cube must spell out a schema that the project may not know, so `analytics.orders` means the model `orders`,
        unless that model has a schema of its own or the project's SQL itself reads `analytics.orders`.
        """
        parts = tuple(name.split("."))
        qualified = ".".join(parts[-2:])
        if not (nodes := self._by_alias.get(name) or self._by_alias.get(qualified)):
            nodes = [node for agreed, node in self._built.matches(parts) if agreed == 1]
            is_named = nodes and parts[1:] and qualified in self._all_sql
            if is_named and re.search(rf"(?<!\w)(?<!dbt_source\.){re.escape(qualified)}(?!\w)", self._all_sql):
                return None
        return nodes[0] if len(nodes) == 1 else None

    def read_by_bi_tool(self, name: str) -> str | None:
        """As `read_by_semantic_layer`, but a source that only declares one of the project's models means that model.

        It is one if its table has the model's name, and its schema ends as dbt ends the model's own.
        """
        node = self.read_by_semantic_layer(name)
        *_, schema, table = f".{name}".split(".")
        if not (node and node.startswith("source.")):
            return node
        endings = (schema[at:] for at, sign in enumerate(schema) if sign == "_")
        models = {own for end in endings for own in self._by_alias.get(f"target_schema{end}.{table}", ())}
        if len(models) != 1 or any(own.id in models and node in own.relations.values() for own in self._definitions):
            return node
        return models.pop()

    def find(self, name: str, *, least_parts: int = 1) -> str | None:
        """The node that a name from outside the repository fits in the most parts. None for no fit, or for a tie."""
        agreed, nodes = self.best_fits(name)
        return nodes[0] if len(nodes) == 1 and agreed >= least_parts else None

    def best_fits(self, name: str) -> tuple[int, list[str]]:
        """The most parts in which any node fits a name from outside the repository, and the nodes that do so."""
        ranked: dict[tuple[int, bool], set[str]] = defaultdict(set)
        for agreed, node in self._every_name.matches(name_parts(name.lower())):
            # `analytics.orders` fits the model `orders` better than a source that is also called `orders`.
            ranked[agreed, not node.startswith("source.")].add(node)
        best = max(ranked, default=(0, False))
        return best[0], sorted(ranked[best])

    def spellings(self) -> Iterator[tuple[tuple[str, ...], str]]:
        """The lower-case parts of each name that `find` knows, with its node."""
        for definition in self._definitions:
            if definition.kind in TABLE_KINDS:
                names = (warehouse_name(definition), definition.name, *definition.aliases)
                yield from dict.fromkeys((name_parts(name.lower()), definition.id) for name in names)

    @cached_property
    def _every_name(self) -> NameIndex[str]:
        return NameIndex(self.spellings())

    @cached_property
    def _built(self) -> NameIndex[str]:
        """The nodes that the project builds, by their table and any schema that the node's own name has."""
        named = []
        for entry in self._entries:
            if entry.id.startswith(("model.", "seed.", "snapshot.")):
                *schemas, table = name_of(entry.id).lower().split(".")
                if isinstance(entry, Definition):
                    table = _QUOTES.sub("", entry.relation or table).lower().rpartition(".")[2]
                named.append(((*filter(None, schemas[-1:]), table), entry.id))
        return NameIndex(named)

    @cached_property
    def _all_sql(self) -> str:
        return _QUOTES.sub("", " ".join(sql.text for each in self._definitions for sql in each.queries)).lower()
