"""Resolves the names that people type to nodes and columns."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

from lineage_gate.explore.steps import settled
from lineage_gate.model import REMAINDER, InputError, Lineage, Node, Place, name_of
from lineage_gate.model.table_names import TableNames, warehouse_name

# Where a name has several meanings, the one nearest to the SQL wins: the others mostly lie downstream of it.
_KIND_ORDER = ("model", "snapshot", "seed", "source", "cube", "metric", "exposure")
_SUGGESTIONS = 5


class UnknownReference(InputError):
    def __init__(self, reference: str, suggestions: Sequence[str], what: str = "nothing in the lineage") -> None:
        names = ", ".join(f"`{name}`" for name in suggestions)
        remedy = f"Did you mean {names}?" if names else "Write TABLE, TABLE.COLUMN or a metric's name."
        super().__init__(f"{what} is called `{reference}`", remedy=remedy)
        self.suggestions = list(suggestions)


class Subject(NamedTuple):
    """What a reference means: one place, or the tables of a domain."""

    places: tuple[Place, ...]
    domain: str | None = None
    others: tuple[Place, ...] = ()
    """What the same name could also have meant."""

    @property
    def name(self) -> str:
        return f"domain:{self.domain}" if self.domain else label(self.places[0])


def label(place: Place) -> str:
    return name_of(place.node, None if place.node.startswith("metric.") else place.column)


def full_reference(place: Place) -> str:
    return f"{place.node.partition('.')[0]}.{label(place)}"


class References:
    def __init__(self, lineage: Lineage) -> None:
        self._lineage = lineage
        self._by_name: dict[str, list[Node]] = defaultdict(list)
        named = [*((node.name, node) for node in lineage.nodes.values()), *short_names(lineage)]
        for name, node in sorted(named, key=lambda pair: _KIND_ORDER.index(pair[1].kind)):
            self._by_name[name.lower()].append(node)
        for node in lineage.nodes.values():
            self._by_name[node.id.lower()].insert(0, node)

    def resolve(self, reference: str, column: str | None = None) -> Subject:
        if column is not None:
            table = self.resolve(reference)
            if table.domain:
                raise InputError(f"`{reference}` is a domain, which has no columns", remedy="Leave out the column.")
            tables = [self._lineage.nodes[place.node] for place in (*table.places, *table.others)]
            if place := next(filter(None, (_place(node, column) for node in tables)), None):
                return Subject((place,))
            raise UnknownReference(f"{tables[0].name}.{column}", self._nearest(f"{tables[0].id}.{column}"))
        text = reference.strip()
        prefix, _, rest = text.partition(":")
        if not (places := self._dotted(text)):
            if prefix.lower() == "domain":
                return self._domain(rest, text)
            places = self._prefixed(prefix.lower(), rest.split("/"))
        if not (places := places or self._titled(text)):
            kept = {"column": 3, "table": 2, "entity": 1, "metric": 1}.get(prefix.lower())
            raise UnknownReference(text, self._nearest(".".join(rest.split("/")[-kept:]) if kept else text))
        return Subject((places[0],), others=tuple(places[1:]))

    def resolve_metric(self, reference: str) -> Subject:
        """Resolves a metric, or a cube's measure, since some semantic layers have only measures."""
        text = reference.strip()
        places = self._dotted(text.removeprefix("metric:").rpartition("/")[2])
        metrics = {label(place): place for place in self._metrics()}
        if found := [place for place in places if metrics.get(label(place)) == place]:
            return Subject((found[0],))
        raise UnknownReference(text, _closest(text, metrics) or sorted(metrics)[:_SUGGESTIONS], "no metric")

    def _metrics(self) -> Iterator[Place]:
        for node in self._lineage.nodes.values():
            if node.kind == "metric":
                yield settled(Place(node.id, None))
            yield from (Place(node.id, column.name) for column in node.columns if column.role == "measure")

    def _splits(self, text: str) -> Iterator[tuple[Node, str | None]]:
        """Each way to read the text as a node and a column. Both may hold dots."""
        cuts = [len(text), *(index for index in reversed(range(len(text))) if text[index] == ".")]
        for cut in cuts:
            nodes = self._by_name.get(text[:cut].lower(), [])
            for node in sorted(nodes, key=lambda node: not f".{node.id}".endswith(f".{text[:cut]}")):
                yield node, text[cut + 1 :] if cut < len(text) else None

    def _dotted(self, text: str) -> list[Place]:
        places = (_place(node, column) for node, column in self._splits(text))
        return list(dict.fromkeys(filter(None, places)))

    @cached_property
    def _titles(self) -> list[tuple[str, str]]:
        exposures = (node for node in self._lineage.nodes.values() if node.kind == "exposure")
        return [(title, node.id) for node in exposures if (title := node.about.get("label"))]

    def _titled(self, text: str) -> list[Place]:
        """The charts, dashboards and other exposures with this title. Those with the same capitals come first."""
        found = [(title != text, node) for title, node in self._titles if title.lower().split() == text.lower().split()]
        return [Place(node, None) for _, node in sorted(found)]

    def _prefixed(self, prefix: str, parts: list[str]) -> list[Place]:
        if prefix in ("entity", "metric"):
            kinds = ("cube", "model") if prefix == "entity" else ("metric",)
            found = [place for kind in kinds for place in self._dotted(f"{kind}.{parts[-1]}")]
            return found[:1] or self._dotted(f"cube.{'.'.join(parts[-2:])}")
        if prefix not in ("table", "column"):
            return []
        column = parts.pop() if prefix == "column" else None
        if not parts:
            return []
        # The first part is a dbt source's name, or a store's, which a repository does not know.
        names = (".".join(parts), ".".join(parts[1:]))
        ids = (
            self._tables.find(names[0], least_parts=2),
            f"source.{parts[0]}.{parts[-1]}",
            *map(self._tables.find, names),
        )
        node = next((self._lineage.nodes[node] for node in ids if node and node in self._lineage.nodes), None)
        return [place] if node and (place := _place(node, column)) else []

    @cached_property
    def _tables(self) -> TableNames:
        return TableNames.of(self._lineage)

    def _domain(self, name: str, reference: str) -> Subject:
        """The nodes of the dbt group with this name, or else of the folder."""
        groups: dict[str, list[str]] = defaultdict(list)
        folders: dict[str, list[str]] = defaultdict(list)
        for node in self._lineage.nodes.values():
            if group := node.about.get("group"):
                groups[group.lower()].append(node.id)
            parts = self._lineage.locations[node.id].path.lower().split("/")[:-1]
            for folder in {"/".join(parts[start:end]) for end in range(len(parts) + 1) for start in range(end)}:
                folders[folder].append(node.id)
        key = name.strip("/").lower()
        if nodes := groups.get(key) or folders.get(key):
            return Subject(tuple(settled(Place(node, None)) for node in nodes), domain=name)
        known = [*sorted(groups), *sorted(folders)]
        nearest = _closest(key, known) or known[:_SUGGESTIONS]
        raise UnknownReference(reference, [f"domain:{near}" for near in nearest], "no domain")

    def _nearest(self, text: str) -> list[str]:
        """Names to suggest for a reference that means nothing."""
        text = text[:300]
        kind, _, rest = text.partition(".")
        text = rest if kind.lower() in _KIND_ORDER and rest else text
        titles = _closest(text, dict(self._titles)) if " " in text else []
        return self._near_columns(text) or titles or _near_names(text, self._lineage.nodes.values())

    def _near_columns(self, text: str) -> list[str]:
        """Suggestions for a text that starts with the name of a node, from that node's columns."""
        names = {f"{node.name}.{one.name}": one.name for node, _ in self._splits(text) for one in node.columns}
        near = _closest(text.rpartition(".")[2], names.values())
        return [name for one in near for name in names if names[name] == one][:_SUGGESTIONS]


def short_names(lineage: Lineage) -> Iterator[tuple[str, Node]]:
    """A framework's nodes by their tables, and the sources that BI views read by the ends of their names.

    The schemas of those sources are often only placeholders.
    """
    for own in (own for own in lineage.definitions.values() if own.framework and own.id in lineage.nodes):
        parts = warehouse_name(own).split(".")
        yield from ((".".join(parts[start:]), lineage.nodes[own.id]) for start in range(len(parts)))
    views = {node for node, definition in lineage.definitions.items() if definition.bi_tool}
    tables = {edge.source for edge in lineage.edges if edge.target in views} if views else set()
    for node in (lineage.nodes[table] for table in sorted(tables) if table.startswith("source.")):
        parts = node.name.split(".")
        yield from ((".".join(parts[start:]), node) for start in range(1, len(parts)))


def _near_names(text: str, nodes: Collection[Node]) -> list[str]:
    """Suggestions from all nodes. Only the closest nodes' columns are compared, since a large project has too many."""
    table, _, column = text.rpartition(".")
    names = [node.name for node in nodes]
    close = set(_closest(table, names)) if table else set()
    columns = [f"{node.name}.{one.name}" for node in nodes if node.name in close for one in node.columns]
    near = _closest(text, names + columns)
    same_column = [f"{node.name}.{one.name}" for node in nodes for one in node.columns if one.name == column]
    found = (near + same_column if table else same_column[:3] + near) or get_close_matches(text, names, 3, cutoff=0)
    return [name for name in dict.fromkeys(found) if not name.endswith(f".{REMAINDER}")][:_SUGGESTIONS]


def _place(node: Node, column: str | None) -> Place | None:
    if column is None:
        return settled(Place(node.id, None))
    return Place(node.id, found.name) if (found := node.column(column)) else None


def _closest(text: str, names: Iterable[str]) -> list[str]:
    spelled = {name.lower(): name for name in sorted(names)}
    holding = [name for name in spelled if text and text.lower() in name]
    near = dict.fromkeys([*get_close_matches(text.lower(), spelled, _SUGGESTIONS), *holding])
    return [spelled[name] for name in near][:_SUGGESTIONS]
