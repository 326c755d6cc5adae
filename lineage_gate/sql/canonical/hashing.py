"""Hashes of terms that do not depend on the order in which tables were written.

Within a scope each atom gets a label of its own, from its rows and its role in the conditions. Any such labelling is
sound, because the row set and every column use the same one. Only atoms that nothing tells apart need a tie-break.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import MutableMapping
from dataclasses import dataclass, field
from typing import Literal

from lineage_gate.model import digest
from lineage_gate.sql import operators as ops
from lineage_gate.sql.canonical.terms import BAGS, SETS, Atom, Binder, Term, Terms

TieBreak = Literal["written", "content", "reversed"]


@dataclass(eq=False, slots=True)
class Labelling:
    """The labels of one scope's atoms, and the hashes that were computed under them."""

    labels: MutableMapping[Atom, str] = field(default_factory=dict)
    outer: Labelling | None = None
    level: int = 0
    hashes: dict[Term, str] = field(default_factory=dict)
    inner: dict[Binder, Labelling] = field(default_factory=dict)


def _home(term: Term, labelling: Labelling) -> Labelling:
    """The outermost scope that binds all the term's atoms. Its hash is kept there, so that every use shares it."""
    while labelling.outer and labelling.labels.keys().isdisjoint(term.free):
        labelling = labelling.outer
    return labelling


def _clauses_by_atom(binder: Binder) -> dict[Atom, list[Term]]:
    """The items and conditions that read each atom."""
    rows = binder.rows
    found: dict[Atom, list[Term]] = defaultdict(list)
    for clause in [own for group in rows.args for own in group.args] if rows.op == ops.ROWS else [rows]:
        for atom in clause.free:
            found[atom].append(clause)
    return found


class Hasher:
    """Hashes the terms of one side. `met_tie` says whether another tie-break could give other hashes."""

    def __init__(self, terms: Terms, tie_break: TieBreak = "written") -> None:
        self.met_tie = False
        self._terms = terms
        self._tie_break = tie_break
        self._top = Labelling()
        self._volatile: dict[object, int] = {}

    def hash(self, term: Term) -> str:
        return self._hash(term, self._top)

    def paired(self, one: Term, other: Term) -> list[tuple[Atom, Atom]] | None:
        """If two terms are the same, the atoms that the one binds, each with its like in the other."""
        free = sorted(one.free | other.free, key=lambda atom: self._terms.item(atom).serial)
        top = Labelling({atom: f"outer#{at}" for at, atom in enumerate(free)})
        if self._hash(one, top) != self._hash(other, top):
            return None
        pairs, pending = [], [(one, top, other, top)]
        while pending:
            self._terms.spend()
            one, around_one, other, around_other = pending.pop()
            if isinstance(one.tag, Binder) and isinstance(other.tag, Binder):
                first = self._label(one.tag, _home(one, around_one))
                second = self._label(other.tag, _home(other, around_other))
                named = {label: atom for atom, label in second.labels.items()}
                for atom, label in first.labels.items():
                    if (like := named.get(label)) is None:
                        return None
                    pairs.append((atom, like))
                    pending.append((atom.rows, first, like.rows, second))
        return pairs

    def _hash(self, term: Term, labelling: Labelling) -> str:
        labelling = _home(term, labelling)
        known = labelling.hashes.get(term)
        if known is None:
            self._terms.spend()
            known = labelling.hashes[term] = digest(term.op, *self._parts(term, labelling))
        return known

    def _parts(self, term: Term, labelling: Labelling) -> list[str]:
        tag = term.tag
        if isinstance(tag, Binder):
            inner = self._label(tag, labelling)
            return [self._hash(part, inner) for part in (tag.rows, *term.args)]
        parts = [self._hash(arg, labelling) for arg in term.args]
        if isinstance(tag, Atom):
            while tag not in labelling.labels and labelling.outer:
                labelling = labelling.outer
            return [labelling.labels[tag], *parts]
        if term.op == ops.VOLATILE:
            return [str(self._volatile.setdefault(tag, len(self._volatile))), *parts]
        if term.op == ops.FEEDBACK and isinstance(tag, tuple):
            # A column of a recursion goes by its name, or failing that by its position.
            self.met_tie = True
            return [str(tag[self._tie_break == "content"])]
        return sorted(set(parts)) if term.op in SETS else sorted(parts) if term.op in BAGS else parts

    def _label(self, binder: Binder, outer: Labelling) -> Labelling:
        if binder not in outer.inner:
            level = outer.level + 1
            colours = self._colours(binder, outer)
            alike: dict[str, list[Atom]] = defaultdict(list)
            for atom in binder.atoms:
                alike[colours[atom]].append(atom)
            labels = {
                atom: f"{colour}#{index}"
                for colour, atoms in alike.items()
                for index, atom in enumerate(self._in_order(atoms, outer))
            }
            outer.inner[binder] = Labelling(labels, outer, level)
        return outer.inner[binder]

    def _colours(self, binder: Binder, outer: Labelling) -> dict[Atom, str]:
        """A label for each atom, equal only for those with the same rows and the same part in the conditions."""
        level = outer.level + 1
        bound = frozenset(binder.atoms)
        colours = {
            atom: f"{level}:{self._hash(atom.rows, outer) if atom.rows.free.isdisjoint(bound) else 'lateral'}"
            for atom in binder.atoms
        }
        clauses = _clauses_by_atom(binder) if binder.related and len(set(colours.values())) < len(colours) else None
        while clauses is not None:
            counts = Counter(colours.values())
            refined = dict(colours)
            # What does not read the atom that is singled out is hashed once for all of them.
            plain = Labelling(colours, outer, level)
            whole = self._hash(binder.rows, plain) if len(counts) < len(colours) else ""
            for atom, colour in colours.items():
                if counts[colour] > 1:
                    self._terms.spend(len(clauses[atom]))
                    singled_out = Labelling({atom: f"{colour}!"}, plain, level)
                    own = sorted({self._hash(clause, singled_out) for clause in clauses[atom]})
                    refined[atom] = f"{level}:{digest(whole, *own)}"
            if len(set(refined.values())) == len(counts):
                break
            colours = refined
        return colours

    def _in_order(self, atoms: list[Atom], outer: Labelling) -> list[Atom]:
        if len(atoms) == 1:
            return atoms
        self.met_tie = True
        if self._tie_break == "content":
            return sorted(atoms, key=lambda atom: self._content(atom, outer))
        return atoms[::-1] if self._tie_break == "reversed" else atoms

    def _content(self, atom: Atom, outer: Labelling) -> list[str]:
        """A sort key for a union's branch. Literals lead, as they most often tell branches apart after an edit."""
        columns = [column for column in (atom.content() if atom.content else ()) if not column.free]
        literals = [c.args[0].op for c in columns if ops.is_literal(c.args[0].op)]
        return [*literals, *sorted(self._hash(column, outer) for column in columns)]
