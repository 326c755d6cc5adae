"""The keys and types of another node: those that it declares, and those that follow from its SQL."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import contextmanager
from typing import TypeVar

from lineage_gate.model import name_of
from lineage_gate.sql.canonical.barriers import Evaluated
from lineage_gate.sql.canonical.grain.surrogates import is_unnamed, surrogate_key
from lineage_gate.sql.canonical.inference.nulls import is_never_null_in
from lineage_gate.sql.canonical.inference.term_types import is_computed, likely_type
from lineage_gate.sql.canonical.keys import Knowledge, is_collated
from lineage_gate.sql.canonical.terms import Atom, Block, Proof, Term, columns_of
from lineage_gate.sql.canonical.types import Type
from lineage_gate.sql.canonical.view import View, output_named
from lineage_gate.sql.plan import Query

_Key = TypeVar("_Key")
_Fact = TypeVar("_Fact")


def declared_key(node: str, key: Sequence[str]) -> Proof:
    """A proof that rests on one declared key, named as messages show it."""
    return frozenset({name_of(node, key[0]) if len(key) == 1 else f"{name_of(node)} ({', '.join(key)})"})


@contextmanager
def _provisional(known: dict[_Key, _Fact], key: _Key, *, value: _Fact) -> Iterator[None]:
    """An entry that ends the search if the node reads itself. It goes if the search runs out of work."""
    known[key] = value
    try:
        yield
    except BaseException:
        del known[key]
        raise


class StoredTable:
    """The keys and types of a node that is read as a table. `look` evaluates its SQL, when that is first needed."""

    def __init__(self, node: str, view: View, look: Callable[[], tuple[Query, Evaluated] | None]) -> None:
        self._tables, self._facts = view.tables, view.facts
        self._node = node
        self._look = look
        self._has_looked = False
        self._inside: tuple[Query, Evaluated] | None = None
        self._proofs: dict[tuple[object, ...], Proof | None] = {}
        self._never_null: dict[Term, bool] = {}
        self._filled: dict[Term, bool] = {}

    def _terms_inside(self, columns: Sequence[Term]) -> list[Term]:
        if not self._has_looked:
            self._has_looked = True
            self._inside = self._look()
        if self._inside is None:
            return []
        query, evaluated = self._inside
        return [evaluated.column(output) for column in columns if (output := output_named(query, str(column.tag)))]

    def is_unique_on(self, atom: Atom, values: Set[Term], present: Set[Term]) -> Proof | None:
        columns = columns_of(atom, values)
        proof = self._derived(columns, columns_of(atom, present), None)
        names = {str(column.tag).lower() for column in columns}
        keys = [key for key in self._tables.keys_of(self._node) if names.issuperset(map(str.lower, key))]
        return declared_key(self._node, keys[0]) if keys and proof != frozenset() else proof

    def determines(self, atom: Atom, values: Set[Term], present: Set[Term], column: Term) -> Proof | None:
        return self._derived(columns_of(atom, values), columns_of(atom, present), column)

    def _derived(self, columns: tuple[Term, ...], present: tuple[Term, ...], wanted: Term | None) -> Proof | None:
        """The proof from the node's SQL that the columns fix the wanted one, or with None the row."""
        if (question := (columns, present, wanted)) not in self._proofs:
            # The first entry ends the search if the node reads itself.
            self._proofs[question] = None
            known, values = self._terms_inside(columns), self._terms_inside([wanted] if wanted else [])
            if self._inside and (values or not wanted):
                knowledge = Knowledge(self._inside[1].block, known, present=self._terms_inside(present))
                proof = knowledge.determines(values[0]) if wanted else knowledge.picks_one_row()
                self._proofs[question] = proof and self._with_names(proof, columns)
        return self._proofs[question]

    def _with_names(self, proof: Proof, columns: Sequence[Term]) -> Proof:
        """The proof with its surrogate key named by the node's column, if only one column is in question."""
        if len(columns) != 1 or not any(map(is_unnamed, proof)):
            return proof
        named = surrogate_key(name_of(self._node, str(columns[0].tag)))
        return named.union(key for key in proof if not is_unnamed(key))

    def origins(self, column: Term) -> Sequence[tuple[Block, Term]]:
        values = self._terms_inside([column])
        return [(self._inside[1].block, values[0])] if values and self._inside else []

    def is_never_null(self, column: Term) -> bool:
        if column not in self._never_null:
            name, keys = str(column.tag).lower(), self._tables.keys_of(self._node)
            self._never_null[column] = False
            self._never_null[column] = any([part.lower() for part in key] == [name] for key in keys) or any(
                Knowledge(block).is_never_null(value) for block, value in self.origins(column)
            )
        return self._never_null[column]

    def is_collated(self, column: Term) -> bool:
        known, key = self._facts.collated, (self._node, column.dialect, str(column.tag))
        if key not in known:
            with _provisional(known, key, value=False):
                known[key] = self._tables.may_hide_collation(self._node) or any(
                    map(is_collated, self._terms_inside([column]))
                )
        return known[key]

    def has_no_nulls(self, column: Term) -> bool:
        if column not in self._filled:
            # The first entry ends the search if the node reads itself.
            self._filled[column] = False
            self._filled[column] = self._tables.is_not_null(self._node, str(column.tag)) or any(
                is_never_null_in(block, value) for block, value in self.origins(column)
            )
        return self._filled[column]

    def type_of(self, column: Term) -> Type | None:
        known, key = self._facts.types, (self._node, column.dialect, str(column.tag))
        if key not in known:
            with _provisional(known, key, value=None):
                known[key] = self._type(column)
        return known[key]

    def _type(self, column: Term) -> Type | None:
        """Unless the table is made from it, a declaration may be out of date, and so may not contradict the SQL.

        Nor does it vouch for a computed value: a ratio may be documented as INT, and a truncated time as DATE.
        """
        declared = self._tables.type_of(self._node, str(column.tag))
        if declared and self._tables.enforces_types(self._node):
            return declared
        inside = self._terms_inside([column])
        found = likely_type(inside[0]) if inside else None
        if not (declared and inside):
            return found or declared
        if found and found.family != declared.family:
            return Type(found.family, is_guess=True)
        if found and not found.is_guess:
            return found if declared.exact in {"", found.exact} else Type(found.family)
        if declared.family == "boolean" or not is_computed(inside[0]):
            return declared
        return Type(declared.family, is_guess=declared.is_guess or declared.family != "text")
