"""The lineage of the nodes near an edit, and the whole one behind it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import dataclass, field, fields
from typing import Any, Protocol

from lineage_gate.model.definition import Definition, Shape
from lineage_gate.model.lineage import Lineage


class SliceSurroundings(Protocol):
    """The nodes outside a slice, each worked out when it is asked for. Both sides have them alike.

    None of them reads a node of the slice. Who reads them is not known, so neither is whether they are targets, nor
    which columns only their readers name. A caller that needs any of that says so with `want`.
    """

    scope: Set[str]
    """The ids that belong to the slice, on either side. All that follows is about other ids."""

    def definition_of(self, node: str) -> Definition | None: ...

    def shape_of(self, node: str) -> Shape | None:
        """None for a table that no file declares. It may take all the readers of the sources behind its star."""

    def declared_shape(self, node: str) -> Shape | None:
        """The same columns, as if no source had more than it declares."""

    def widest_shape(self, node: str) -> Shape | None:
        """The same columns, as if every open source had more."""

    def undeclared(self, node: str, source: Definition) -> None:
        """Notes that SQL reads a table which no file declares, so that it is a node too."""

    def lineage_of(self, node: str) -> Lineage | None:
        """A lineage of just this node."""

    def named(self, name: str) -> Iterable[Definition]:
        """The nodes that may have this table name, in any schema."""

    def like(self, pattern: str) -> Iterator[Definition]:
        """Nodes that have a part of the pattern in their name, folder or tags. It may miss some that it fits."""

    def definitions(self) -> Iterator[Definition]:
        """All of them. Each is rendered as it is reached."""

    def may_be_asked_for(self, table: str, column: str) -> bool:
        """False if no reader names this column of the open table, there or behind a star. It analyses those readers."""

    def want(self, node: str) -> None:
        """Notes that the node belongs in the slice. The comparison is then made again."""

    def want_undeclared(self, name: str) -> None:
        """As `want`, for the tables of this name that SQL reads and no file declares. It renders every node."""


@dataclass(frozen=True, slots=True)
class LineageSlice(Lineage):
    """Some nodes, with all that read them. Its edges may start at other nodes."""

    surroundings: SliceSurroundings = field(kw_only=True, repr=False, compare=False)

    @classmethod
    def of(cls, lineage: Lineage, surroundings: SliceSurroundings) -> LineageSlice:
        return cls(**_values(lineage), surroundings=surroundings)


def without_surroundings(lineage: Lineage) -> Lineage:
    """Plain data, which a caller can copy and pickle."""
    return Lineage(**_values(lineage))


def surroundings_of(lineage: Lineage) -> SliceSurroundings | None:
    """None for a whole lineage."""
    return lineage.surroundings if isinstance(lineage, LineageSlice) else None


class _Unloaded(Lineage):
    """Its fields are unset, but for the one that holds its loader. Reading any other makes it a plain `Lineage`."""

    __slots__ = ()

    def __getattribute__(self, name: str) -> Any:
        loaded = object.__getattribute__(self, "former_ids")()
        for key, value in _values(loaded).items():
            object.__setattr__(self, key, value)
        object.__setattr__(self, "__class__", Lineage)
        return getattr(self, name)


def on_first_use(load: Callable[[], Lineage]) -> Lineage:
    """A lineage that is loaded when something is first read from it."""
    lineage = object.__new__(_Unloaded)
    object.__setattr__(lineage, "former_ids", load)
    return lineage


def _values(lineage: Lineage) -> dict[str, Any]:
    return {own.name: getattr(lineage, own.name) for own in fields(Lineage)}
