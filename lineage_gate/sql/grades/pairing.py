"""Hashing one side's terms while its atoms are paired with those of another side, whose rows differ."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from copy import copy
from typing import TypeVar

from lineage_gate.model import digest
from lineage_gate.sql import operators as ops
from lineage_gate.sql.canonical.hashing import Hasher, Labelling
from lineage_gate.sql.canonical.terms import Atom, Binder, Term, Terms

_Value = TypeVar("_Value")
_MOST_COPIED = 128


class PairedSide(Hasher):
    """Equal hashes on the two sides mean equal values in a row that both have. Each change gives a new object.

    A column of a barrier holds the barrier's rows. Where those differ, the barrier is opened, and its columns go by
    their expressions alone. An aggregate or a window keeps the rows that it sees, so it still differs.
    """

    def __init__(self, budget: Terms, name: str) -> None:
        super().__init__(budget)
        self._name = name
        self._paired = Labelling(outer=self._top)
        self.size = 0
        """How many atoms have a label."""
        self._opened: MutableMapping[Atom, Atom | None] = {}
        """Each opened barrier, with the branch that stands for it if it is a union and only one does."""
        self._unwrapped: frozenset[Atom] = frozenset()
        self._groups: frozenset[Atom] = frozenset()
        self._matched: frozenset[Term] = frozenset()

    def labelled(self, labels: Mapping[Atom, str]) -> PairedSide:
        other = copy(self)
        other._paired = Labelling(_extended(self._paired.labels, labels), self._top)
        other.size += sum(not self.has(atom) for atom in labels)
        return other

    def opened(self, atom: Atom, label: str, *, is_group: bool = False) -> PairedSide:
        other = self.labelled({atom: label})
        other._opened = _extended(self._opened, {atom: None})
        other._groups = self._groups | {atom} if is_group else self._groups
        return other

    def unwrapped(self, atom: Atom, branch: Atom | None = None) -> PairedSide:
        """With a barrier that the other side lacks taken away: a LIMIT, or a union of which one branch stays."""
        other = self.alone([atom])
        other._opened, other._unwrapped = _extended(self._opened, {atom: branch}), self._unwrapped | {atom}
        return other

    def matched(self, rows: Term) -> PairedSide:
        """With only those rows of an outer join in which this optional side has a match."""
        other = self.labelled({})
        other._matched = self._matched | {rows}
        return other

    def alone(self, atoms: Iterable[Atom]) -> PairedSide:
        """With atoms that have no partner."""
        return self.labelled({atom: f"{self._name}:{self.size + number}" for number, atom in enumerate(atoms)})

    def has(self, atom: Atom) -> bool:
        return atom in self._paired.labels

    def of(self, term: Term) -> str | None:
        """None while it reads an atom that has no label."""
        return self._hash(term, self._paired) if all(map(self.has, term.free)) else None

    def _hash(self, term: Term, labelling: Labelling) -> str:
        owner = labelling
        while owner.outer and owner.labels.keys().isdisjoint(term.free):
            owner = owner.outer
        if owner is self._paired and term not in owner.hashes and (found := self._looked_into(term)):
            owner.hashes[term] = found
        return super()._hash(term, owner)

    def _looked_into(self, term: Term) -> str | None:
        if term.op == ops.NULLABLE and term.args[0] in self._matched:
            return self._hash(term.args[1], self._paired)
        if ops.family(term.op) == ops.UNKNOWN_FUNCTION and not term.free.isdisjoint(self._groups):
            # It may be an aggregate.
            return self._name
        atom = term.tag
        if not (term.op == ops.COLUMN and isinstance(atom, Atom) and atom in self._opened):
            return None
        body = term.args[0].args[0]
        if not is_union(atom):
            inner = self.of(body) or self._name
        elif branch := self._opened[atom]:
            # The column that holds a union's order has a part only for each branch that is sorted.
            parts = (self.of(part.args[0].args[0]) for part in body.args if part.tag is branch)
            inner = next(parts, None) or self._name
        else:
            inner = digest(*sorted(filter(None, map(self.of, body.args))))
        return inner if atom in self._unwrapped else digest(self._paired.labels[atom], inner)


def _extended(known: MutableMapping[Atom, _Value], more: Mapping[Atom, _Value]) -> MutableMapping[Atom, _Value]:
    """Both in a new mapping. A large one shares its older entries, as each branch of a union adds to it."""
    if not isinstance(known, ChainMap):
        return {**known, **more} if len(known) < _MOST_COPIED else ChainMap(dict(more), known)
    recent, older = known.maps
    return ChainMap({**recent, **more}, older) if len(recent) < _MOST_COPIED else {**older, **recent, **more}


def inner_rows(atom: Atom) -> Term | None:
    """The rows inside a barrier or a union's branch."""
    binder = atom.rows.tag
    return binder.rows if isinstance(binder, Binder) and binder.rows.op == ops.ROWS else None


def is_union(atom: Atom) -> bool:
    return isinstance(atom.rows.tag, Binder) and atom.rows.tag.rows.op == ops.UNION


def branches_of(atom: Atom) -> list[Atom]:
    return list(atom.rows.tag.atoms) if isinstance(atom.rows.tag, Binder) and is_union(atom) else []


def step_of(atom: Atom) -> Term | None:
    """What a barrier does to the rows inside it, such as its grouping."""
    return atom.rows.args[0] if inner_rows(atom) and atom.rows.args else None


def is_limit(step: Term | None) -> bool:
    return step is not None and step.op == "first" and ops.family(step.args[0].op) == ops.LIMIT


def atoms_in(term: Term) -> list[Atom]:
    """The atoms that some rows or one of their items bring in, in the order in which the query reads them."""
    items = sorted(_plain_items(term), key=lambda item: item.serial)
    return [item.tag for item in items if isinstance(item.tag, Atom)]


def _plain_items(term: Term) -> Iterator[Term]:
    if term.op == ops.FROM:
        yield term
    elif term.op in {ops.BAG, ops.LIST}:
        yield from (item for part in term.args for item in _plain_items(part))
    else:
        yield from _plain_items(term.args[0])
