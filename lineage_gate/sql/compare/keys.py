"""Which rows a set of values picks out: the reasoning behind lookups and determined grouping columns."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from lineage_gate.sql.compare.terms import Atom, Binder, Block, Proof, Term, Terms
from lineage_gate.sql.compare.types import family_of_kind

_FIRST_ROW_ONLY = {("lte", "number:1"), ("lt", "number:2")}


def type_of(term: Term) -> str | None:
    """The family of a value's type, where it is evident."""
    if isinstance(term.tag, Atom):
        return term.tag.relation.type_of(term.args[0]) if term.tag.relation else None
    if term.op == "cast":
        return family_of_kind(term.args[1].op.split(":")[1])
    if term.op in {"nullable", "scope", "lookup"} and term.args:
        return type_of(term.args[-1])
    return "number" if term.op.startswith("number:") else None


class Knowledge:
    """What follows within a block once some values are fixed. Whatever is outside the block counts as fixed."""

    def __init__(self, block: Block, values: Iterable[Term] = (), atoms: Iterable[Atom] = ()) -> None:
        self._block = block
        self._local = frozenset(block.atoms)
        self._values = set(values)
        self.atoms = set(atoms)
        """Those of which one row is picked."""
        self.proof: Proof = frozenset()
        self._unknown: set[Term] = set()
        self._known: set[Term] = set()

    def knows(self, term: Term) -> bool:
        if term in self._values or term in self._known:
            return True
        if term in self._unknown or term.op == "volatile":
            return False
        if isinstance(term.tag, Atom) and term.tag in self._local:
            known = term.tag in self.atoms
        elif term.free.isdisjoint(self._local):
            known = True
        else:
            parts = (*term.args, term.tag.rows) if isinstance(term.tag, Binder) else term.args
            known = all(self.knows(part) for part in parts)
        (self._known if known else self._unknown).add(term)
        return known

    def deduce(self) -> Knowledge:
        size = -1
        while size != len(self._values) + len(self.atoms):
            size = len(self._values) + len(self.atoms)
            for step in (self._follow_conditions, self._follow_row_numbers, self._follow_keys):
                self._unknown.clear()
                step()
        return self

    def picks_one_row(self) -> Proof | None:
        return self.proof if self.deduce().atoms >= self._local else None

    def _follow_conditions(self) -> None:
        for test in self._block.conditions:
            if test.op == "eq":
                one, other = test.args
                if self.knows(one) != self.knows(other) and len({type_of(one), type_of(other)} - {None}) < 2:
                    self._values.update(test.args)
            elif len(test.args) == 2 and (test.op, test.args[1].op) in _FIRST_ROW_ONLY and _numbers_rows(test.args[0]):
                self._values.add(test.args[0])

    def _follow_row_numbers(self) -> None:
        for term in self._values:
            if _numbers_rows(term) and isinstance(term.tag, tuple):
                call, numbered_rows = term.args
                outside = (numbered_rows.free & self._local).difference(term.tag)
                if outside <= self.atoms and all(self.knows(key) for key in call.args[1].args):
                    self.atoms.update(term.tag)

    def _follow_keys(self) -> None:
        # Only atoms that are always present: the null row of an outer join may look like one of their own.
        for item in self._block.items:
            atom = item.tag
            if isinstance(atom, Atom) and atom not in self.atoms and atom.relation and self.knows(atom.rows):
                proof = atom.relation.is_unique_on(atom, self._values)
                if proof is not None:
                    self.atoms.add(atom)
                    self.proof |= proof
        for fact in self._block.facts:
            if not self.atoms.issuperset(fact.atoms) and all(self.knows(column) for column in fact.columns):
                self.atoms.update(fact.atoms)
                self.proof |= fact.proof


def _numbers_rows(term: Term) -> bool:
    return term.op == "window" and term.args[0].op == "over" and term.args[0].args[0].op == "rownumber"


def grain(terms: Terms, block: Block, keys: Sequence[Term]) -> tuple[Term, Proof]:
    """The grouping that these keys make, in a form to which a key that the others determine adds nothing."""
    everything = Knowledge(block, keys).deduce()
    whole = [atom for atom in block.atoms if atom in everything.atoms]
    given_whole = Knowledge(block, atoms=whole)
    rest = {key for key in keys if not given_whole.knows(key)}
    derived = {key for key in rest if key.op != "column" and Knowledge(block, rest - {key}, whole).knows(key)}
    return terms.make("set", [*map(terms.item, whole), *(rest - derived)]), everything.proof
