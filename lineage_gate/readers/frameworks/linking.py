"""Joining what was read from several projects in one folder, so that each id is one node and readers find tables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from lineage_gate.model import Deferred, Definition, FilePart, Place, Shape, name_of
from lineage_gate.model.definition import Neighbours
from lineage_gate.model.table_names import NameIndex, name_parts, warehouse_name
from lineage_gate.readers.protocol import Account, Reading, Survey
from lineage_gate.sql.canonical import normal_type
from lineage_gate.sql.precision import widens

Entry = Definition | Deferred


@dataclass(eq=False)
class Tenant:
    """One project's reading."""

    reading: Reading
    label: str
    """It goes in front of a name that another project keeps."""
    rank: tuple[int, ...]
    """Of those that use one id, the lowest keeps it. In a tie none does, so that no id depends on the alphabet."""
    is_plain: bool = False
    new_ids: dict[str, str] = field(default_factory=dict)

    def id_of(self, node: str) -> str:
        return self.new_ids.get(node, node)


def linked(tenants: Sequence[Tenant]) -> Reading:
    """All the readings as one."""
    readings = [own.reading for own in tenants]
    if len(filled := [own for own in tenants if own.reading.entries]) > 1:
        _tell_apart(filled)
        entries = _with_one_of_each_source(_Crossings(filled).entries())
    else:
        entries = [entry for own in readings for entry in own.entries]
    return Reading(
        entries,
        packages={name: version for own in readings for name, version in own.packages.items()},
        diagnostics=[found for own in readings for found in own.diagnostics],
        disabled={path: source for own in readings for path, source in own.disabled.items()},
        accounts=[partial(_parts, own, account) for own in tenants for account in own.reading.accounts],
        loads=[(own.id_of(node), text) for own in tenants for node, text in own.reading.loads],
    )


def _is_source(node: str) -> bool:
    return node.startswith("source.")


def _tell_apart(tenants: Sequence[Tenant]) -> None:
    users = defaultdict(list)
    for tenant in tenants:
        for node in {entry.id for entry in tenant.reading.entries if not _is_source(entry.id)}:
            users[node].append(tenant)
    for node, sharing in users.items():
        first, *others = sorted(sharing, key=lambda own: own.rank)
        for tenant in sharing if others and others[0].rank == first.rank else others:
            tenant.new_ids[node] = f"{node.partition('.')[0]}.{tenant.label}/{name_of(node)}"


class _Crossings:
    """Points a name that one project takes for an outside table at the node of the project that builds it."""

    def __init__(self, tenants: Sequence[Tenant]) -> None:
        self._tenants = tenants
        built = [(own, entry) for own in tenants for entry in own.reading.entries if not _is_source(entry.id)]
        self._built = NameIndex((_table_of(entry), (own, own.id_of(entry.id))) for own, entry in built)
        self._entries = {(own, entry.id): entry for own in tenants for entry in own.reading.entries}
        stated = (entry for own, entry in built if isinstance(entry, Definition) and not own.is_plain)
        self._aliases = {alias for entry in stated for alias in entry.aliases}

    def entries(self) -> Iterator[Entry]:
        for tenant in self._tenants:
            for entry in tenant.reading.entries:
                if isinstance(entry, Deferred):
                    yield Deferred(tenant.id_of(entry.id), partial(self._build, tenant, entry))
                elif not (entry.implicit and self._builder(tenant, _table_of(entry))):
                    yield self._linked(tenant, entry)

    def _build(self, tenant: Tenant, entry: Deferred, neighbours: Neighbours) -> Definition | None:
        definition = entry.build(_Translated(self, tenant, neighbours))
        return definition and self._linked(tenant, definition)

    def _builder(self, asker: Tenant, table: tuple[str, ...]) -> str | None:
        """The node of another project that builds the table, unless the asker outranks it. Both name its schema."""
        fits = [found for agreed, found in self._built.matches(table) if agreed > 1]
        best = min((own.rank for own, _ in fits), default=None)
        nodes = {node for own, node in fits if own.rank == best and own is not asker}
        return nodes.pop() if len(nodes) == 1 else None

    def meant(self, tenant: Tenant, node: str, name: str = "") -> str:
        """The id of what a project reads as this node, under this name in its SQL."""
        entry = self._entries.get((tenant, node))
        if not tenant.is_plain and entry and not _is_source(node):
            return tenant.id_of(node)
        # Plain SQL takes `shop.orders` for a file `orders.sql` only for want of a better fit.
        table = name_parts(name) if tenant.is_plain and name else _table_of(entry or node)
        return self._builder(tenant, table) or tenant.id_of(node)

    def _linked(self, tenant: Tenant, own: Definition) -> Definition:
        node = tenant.id_of(own.id)
        relations = {
            name: node if read == own.id else self.meant(tenant, read, name) for name, read in own.relations.items()
        }
        reads = tuple(dict.fromkeys(Place(self.meant(tenant, place.node), place.column) for place in own.reads))
        # The tool's command line knows it by its own name.
        labels = {"name": own.name, **own.labels} if own.framework and node != own.id else own.labels
        own = replace(own, name=name_of(node), relations=relations, reads=reads, labels=labels)
        if (tenant.is_plain or _is_source(node)) and self._builder(tenant, _table_of(own, tenant.label)):
            # Its readers now read the other node, yet a script that writes the table still changes what they get.
            return replace(own, aliases=(), target=own.target or own.sql is not None)
        if tenant.is_plain:
            return replace(own, aliases=tuple(alias for alias in own.aliases if alias not in self._aliases))
        return own


@dataclass(frozen=True, slots=True)
class _Translated:
    """The neighbours, for a reader that asks by its own project's ids."""

    links: _Crossings
    tenant: Tenant
    neighbours: Neighbours

    def definition_of(self, node: str) -> Definition | None:
        return self.neighbours.definition_of(self.links.meant(self.tenant, node))

    def columns_of(self, node: str) -> Shape | None:
        return self.neighbours.columns_of(self.links.meant(self.tenant, node))


def _table_of(entry: Entry | str, label: str = "") -> tuple[str, ...]:
    if isinstance(entry, Definition):
        name = warehouse_name(entry)
    else:
        name = name_of(entry if isinstance(entry, str) else entry.id)
    return name_parts(name.removeprefix(f"{label}/").lower())


def _with_one_of_each_source(entries: Iterable[Entry]) -> list[Entry]:
    """Where projects declare the same table, DDL is believed. Else it has the columns that any of them gives it."""
    others: list[Entry] = []
    sources: dict[str, Definition] = {}
    for entry in entries:
        if not (isinstance(entry, Definition) and entry.kind == "source"):
            others.append(entry)
        elif (first := sources.setdefault(entry.id, entry)) is entry:
            continue
        elif not (first.framework or entry.framework or first.implicit or entry.implicit):
            others.append(entry)
        else:
            sources[entry.id] = _merged(*sorted((first, entry), key=lambda own: (own.implicit, bool(own.framework))))
    return [*sources.values(), *others]


def _merged(first: Definition, second: Definition) -> Definition:
    aliases = tuple(dict.fromkeys((*first.aliases, *second.aliases)))
    if second.implicit or (first.closed and not first.framework):
        return replace(first, aliases=aliases)
    columns = {column.name.lower(): column for column in first.columns}
    for column in second.columns:
        known = columns.setdefault(column.name.lower(), column)
        columns[column.name.lower()] = replace(known, type=_joint_type(known.type, column.type, first.dialect))
    return replace(first, aliases=aliases, columns=tuple(columns.values()), closed=first.closed or second.closed)


def _joint_type(one: str | None, other: str | None, dialect: str) -> str | None:
    """The wider of two declared types. Where neither is, it names both, so that an edit to either shows."""
    if not (one and other) or normal_type(one, dialect) == normal_type(other, dialect) or widens(other, one, dialect):
        return one or other
    return other if widens(one, other, dialect) else f"either {one} or {other}"


def _parts(tenant: Tenant, account: Account, survey: Survey) -> Iterator[FilePart]:
    for part in account(_as_seen_by(survey, tenant.new_ids)):
        yield replace(part, reaches=tuple(map(tenant.id_of, part.reaches))) if tenant.new_ids else part


def _as_seen_by(survey: Survey, new_ids: Mapping[str, str]) -> Survey:
    """The survey in which a project finds its nodes under the ids that it gave them."""
    lineage = survey.lineage
    former = {was: now for was, now in new_ids.items() if now in lineage.definitions}
    if not former:
        return survey
    definitions = {**lineage.definitions, **{was: lineage.definitions[now] for was, now in former.items()}}
    return replace(survey, lineage=replace(lineage, definitions=definitions))
