"""Whether a column is computed the same way on two sides whose rows differ.

A column's term holds the rows that it is over, so a new filter changes every term. Here both sides' terms lose the
clauses that the change to the rows added or removed. A difference that is left belongs to the column.

>>> joined = "from orders o join customers c on c.name = o.status"
>>> compare_sql(f"select o.id, o.amount {joined}", f"select c.id, o.amount {joined} where amount > 0").changed
['id']

This is no proof that values are kept: it only says which findings an edit has, besides the one about the rows.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cache, cached_property
from itertools import product
from math import prod

from lineage_gate.sql import operators as ops
from lineage_gate.sql.canonical.terms import BAGS, SETS, Atom, Binder, Term, Terms, TooComplex
from lineage_gate.sql.canonical.view import unmarked

RowsAndColumns = tuple[Term, Mapping[str, Term]]
_UNION = "branches"
_MOST_OUTLINES = 64
# Each full join holds all those before it. In a longer chain, to follow each one down takes the cube of its length.
_DEEPEST_JOINS = 16
_ITEMS = {ops.FROM, ops.OPTIONAL, "full", "other"}
"""What a row set may have in FROM. The last two are kinds of join."""


def tables_deciding_rows(attempts: Iterable[Iterable[RowsAndColumns]]) -> set[str]:
    """The tables that the rows are made of in every attempt at a proof. One attempt may show another to be a lookup."""
    found = [set(_tables(_reached([rows for rows, _ in sides]))) for sides in attempts]
    return set.intersection(*found) if found else set()


class ColumnsWithoutRows:
    def __init__(self, old: RowsAndColumns, new: RowsAndColumns, deciding: Set[str]) -> None:
        terms = Terms()
        in_rows = [_reached([rows]) for rows, _ in (old, new)]
        everything = [_reached([rows, *columns.values()]) for rows, columns in (old, new)]
        anywhere = [_tables(own) for own in everything]
        # To put one table in place of another is one edit to the rows, and not one to each column that it gives.
        gone, come = (
            [table for table in _tables(own) if table in deciding and table not in other]
            for own, other in zip(in_rows, anywhere[::-1], strict=True)
        )
        swapped = {table: at * (len(gone) == len(come)) for side in (gone, come) for at, table in enumerate(side)}
        bare = _Stripper(terms, swapped)
        before, after = (Counter(map(bare.strip, _clauses(reached))) for reached in in_rows)
        edited = {clause for clause in before | after if before[clause] != after[clause]}
        self.edited_clauses = len(edited)
        is_nested = any(sum(map(_holds_both_sides, reached)) > _DEEPEST_JOINS for reached in in_rows)
        repeated = {name for own in everything for name in _read_twice(own)} if is_nested else None
        self._old, self._new = (_RoleKeeper(bare, edited, reached, repeated) for reached in in_rows)
        _tell_apart(self._old, self._new)
        self._old_columns, self._new_columns = old[1], new[1]
        self._terms = terms
        self._alike = cache(self._are_alike)
        self._outlines = cache(self._find_outlines)

    def are_same(self, old_name: str, new_name: str) -> bool:
        old, new = self._old_columns.get(old_name), self._new_columns.get(new_name)
        return bool(old and new and self._alike(self._old.strip(old), self._new.strip(new)))

    def columns_like(self, old_name: str) -> Iterable[str]:
        """The new columns that `are_same` may accept for an old one."""
        if old_name not in self._old_columns:
            return ()
        if (outlines := self._outlines_of(self._old, self._old_columns[old_name])) is None:
            return self._new_columns
        return (name for outline in (None, *outlines) for name in self._new_by_outline.get(outline, ()))

    @cached_property
    def _new_by_outline(self) -> dict[int | None, list[str]]:
        found: dict[int | None, list[str]] = defaultdict(list)
        for name, column in self._new_columns.items():
            for outline in self._outlines_of(self._new, column) or (None,):
                found[outline].append(name)
        return found

    def _outlines_of(self, side: _Stripper, column: Term) -> frozenset[int] | None:
        try:
            return self._outlines(side.strip(column))
        except (TooComplex, RecursionError):
            return None

    def _find_outlines(self, term: Term) -> frozenset[int] | None:
        """Hashes of which two alike terms share one: one for each way to pick a union's branch. None if too many."""
        if ops.family(term.op) == ops.STORED:
            return frozenset({hash(term.op)})
        is_union = term.op == _UNION
        parts = [self._outlines(arg.args[-1] if is_union else arg) for arg in term.args]
        known = [part for part in parts if part]
        if len(known) < len(parts):
            return None
        if is_union:
            return frozenset().union(*known) or None
        if prod(map(len, known)) > _MOST_OUTLINES:
            return None
        arranged = sorted if term.op in SETS or term.op in BAGS else list
        return frozenset(hash((term.op, *arranged(choice))) for choice in product(*known))

    def has_window(self, old_name: str) -> bool:
        return any(part.op == ops.WINDOW for part in _reached([self._old_columns[old_name]]))

    def _are_alike(self, one: Term, other: Term) -> bool:
        self._terms.spend()
        if one is other:
            return True
        if _UNION in (one.op, other.op):
            # A branch that comes or goes is a change to the rows.
            if one.op == other.op:
                return self._all_found(*sorted((one.args, other.args), key=len))
            union, alone = (one, other) if one.op == _UNION else (other, one)
            return any(self._alike(branch.args[-1], alone) for branch in union.args)
        if one.op != other.op or len(one.args) != len(other.args):
            # A name with no known table, as after a join with an open one, may still be the same column.
            return one.op == other.op and ops.family(one.op) == ops.STORED
        if one.op in SETS or one.op in BAGS:
            return self._all_found(one.args, other.args)
        return all(map(self._alike, one.args, other.args))

    def _all_found(self, few: Sequence[Term], many: Sequence[Term]) -> bool:
        """Whether each of the few is like another one of the many."""
        left = list((Counter(many) - Counter(few)).elements())
        for term in (Counter(few) - Counter(many)).elements():
            if (twin := next((other for other in left if self._alike(term, other)), None)) is None:
                return False
            left.remove(twin)
        return True


class _Stripper:
    """Copies terms of either side into one store, without their rows and with barriers looked through."""

    def __init__(self, terms: Terms, swapped: Mapping[str, int]) -> None:
        self.terms = terms
        self.swapped = swapped
        self.strip = cache(self._strip)
        self.keeps_nulls = False
        """Whether the copy shows where an outer join or a ROLLUP makes a value null."""

    def role(self, table: Atom) -> Iterable[Term]:
        """What tells this use of a table from another."""
        return ()

    def kept(self, rows: Term, *, is_subquery: bool) -> Iterable[Term]:
        """The clauses of these rows that stay in the copy."""
        return ()

    def _strip(self, term: Term) -> Term:
        make, op, args, tag = self.terms.make, term.op, term.args, term.tag
        if _is_stored(term) and isinstance(tag, Atom):
            return make(unmarked(args[0].op), [self.strip(tag.rows), make(ops.SET, self.role(tag))])
        if op == ops.UNRESOLVED:
            return make(f"{ops.STORED}:{args[0].op.partition(':')[2]}")
        if ops.family(op) in {ops.NULLABLE, ops.KEY}:
            return make(op, [self.strip(args[-1])]) if self.keeps_nulls else self.strip(args[-1])
        if op == ops.COLUMN or (op == ops.LIST and _is_loose(args)):
            return self.strip(args[0])
        if isinstance(tag, Binder):
            return self._scope(term, tag)
        if op == ops.ROWS:
            return make(ops.SET, self.kept(term, is_subquery=False))
        if op == ops.VOLATILE:
            return make(op, map(self.strip, args[:2]))
        if op == ops.FEEDBACK and isinstance(tag, tuple):
            return make(f"{op}:{tag[0]}")
        if ops.family(op) == ops.TABLE:
            return make(f"swapped:{self.swapped[name]}" if (name := unmarked(op)) in self.swapped else name)
        return make(ops.LIST if op == ops.LOOSELY else op, map(self.strip, args))

    def _scope(self, term: Term, binder: Binder) -> Term:
        make, body = self.terms.make, term.args
        if _is_subquery(term):
            own, inner = make(ops.SET, self.kept(binder.rows, is_subquery=True)), self.strip(body[0])
            return inner.args[0] if inner.op == ops.LOOKUP and not own.args else make(ops.SCOPE, [own, inner])
        if not binder.related and len(body) == 1 and body[0].op == ops.BAG:
            scopes = [column.args[0] for column in body[0].args]
            branches = [make(ops.LIST, map(self.strip, (_rows_of(scope), scope))) for scope in scopes]
            return make(_UNION, sorted(branches, key=lambda branch: branch.serial))
        return self.strip(body[0]) if len(body) == 1 else make(binder.rows.op, map(self.strip, body))


class _RoleKeeper(_Stripper):
    """Strips one side's terms of the `edited` clauses alone. `in_rows` are all the terms that its rows are made of.

    A table's role is its part in the conditions that were not edited. It tells the sides of a self-join apart.
    Where `repeated` names the tables that are read twice, only the conditions on those are followed, each by itself.
    """

    def __init__(self, bare: _Stripper, edited: Set[Term], in_rows: Set[Term], repeated: Set[str] | None) -> None:
        super().__init__(bare.terms, bare.swapped)
        self._bare, self._edited, self.in_rows = bare, edited, in_rows
        # With another join or grouping, a value may become nullable by the change to the rows alone.
        self.keeps_nulls = all(ops.family(clause.op) not in _ITEMS for clause in edited)
        self._clauses_of = cache(lambda rows: _clauses(_reached([rows])))
        self.roles: dict[object, list[Term]] = defaultdict(list)
        """By use of a table: its part in join conditions, and whatever `_tell_apart` adds."""
        self.filters: dict[object, list[Term]] = defaultdict(list)
        self._follows_rows = repeated is None
        for clause in _clauses(in_rows):
            if repeated is not None and not any(unmarked(atom.rows.op) in repeated for atom in clause.free):
                continue
            if (test := bare.strip(clause)) not in edited and clause.op not in {ops.FROM, ops.OPTIONAL}:
                self._add_parts(clause, test, self.roles if len(clause.free) > 1 else self.filters)

    def _add_parts(self, term: Term, within: Term, parts: dict[object, list[Term]]) -> None:
        """Notes each table's part in a condition: the way down to the operand that reads it alone."""
        for position, operand in enumerate(term.args):
            if operand.op == ops.ROWS and not self._follows_rows:
                continue
            place = "" if term.op in SETS or term.op in BAGS else position
            part = self.terms.make(f"operand:{place}", [within, self._bare.strip(operand)])
            if len(operand.free) > 1 and operand.tag is None:
                self._add_parts(operand, part, parts)
                continue
            for column in filter(_is_stored, _reached([operand], rows=False)):
                parts[column.tag].append(part)

    def twins(self, row_sets: Iterable[Iterable[Term]]) -> dict[tuple[Term, object], list[Atom]]:
        """The uses of one table within one of the row sets that have the same role, by that table and role."""
        found: dict[tuple[Term, object], list[Atom]] = {}
        for items in row_sets:
            alike: dict[tuple[Term, frozenset[Term]], list[Atom]] = defaultdict(list)
            for use in (item.tag for item in items if item.op == ops.FROM and isinstance(item.tag, Atom)):
                alike[self._bare.strip(use.rows), frozenset(self.roles[use])].append(use)
            found |= {(table, (role, len(uses))): uses for (table, role), uses in alike.items() if uses[1:]}
        return found

    def add_filters(self, tables: Set[Term]) -> None:
        for use, filters in self.filters.items():
            self.roles[use] += filters if isinstance(use, Atom) and self._bare.strip(use.rows) in tables else []

    def role(self, table: Atom) -> Iterable[Term]:
        return self.roles[table]

    def kept(self, rows: Term, *, is_subquery: bool) -> Iterable[Term]:
        # A lookup that a filter reads is part of the rows already, as it would be as an inner join.
        clauses = [clause for clause in self._clauses_of(rows) if not (is_subquery and clause in self.in_rows)]
        # A condition means another thing within an outer join than after it.
        joined = _clauses(_reached([clause for clause in clauses if is_subquery and clause.op == ops.OPTIONAL]))
        return {
            self.terms.make(ops.OPTIONAL, [bare]) if clause in joined else bare
            for clause in clauses
            if (bare := self._bare.strip(clause)) not in self._edited
        }


def _tell_apart(*sides: _RoleKeeper) -> None:
    """Where joins give two uses of a table the same role, their filters count, then outer joins, then written order."""
    tied = {table for side in sides for table, _ in side.twins([side.in_rows])}
    for side in sides:
        side.add_filters(tied)
    _mark_optional(sides)
    twins = [side.twins(_row_sets(side.in_rows)) for side in sides]
    for side, own in zip(sides, twins, strict=True):
        for group in twins[0].keys() & twins[1].keys():
            for position, use in enumerate(own[group]):
                side.roles[use].append(side.terms.make(f"twin:{position}"))


def _row_sets(in_rows: Set[Term]) -> Iterator[Sequence[Term]]:
    """The items of each FROM, and those of all the branches of each union, in written order."""
    for term in sorted(in_rows, key=lambda own: own.serial):
        if term.op == ops.ROWS:
            yield term.args[0].args
        elif isinstance(term.tag, Binder) and term.tag.rows.op == ops.UNION:
            branches = (branch.rows.tag for branch in term.tag.atoms)
            yield [item for own in branches if isinstance(own, Binder) for item in own.rows.args[0].args]


def _mark_optional(sides: Sequence[_RoleKeeper]) -> None:
    """Tells the null-filled uses of a table from the others, where both sides have as many of those."""
    groups = []
    for side in sides:
        within = _reached([term for term in side.in_rows if term.op == ops.OPTIONAL])
        optional = {term.tag for term in within if term.op == ops.FROM}
        groups.append({key: optional.intersection(uses) for key, uses in side.twins([side.in_rows]).items()})
    for side, own, other in zip(sides, groups, groups[::-1], strict=True):
        for key, uses in own.items():
            for use in uses if len(uses) == len(other.get(key, ())) else ():
                side.roles[use].append(side.terms.make(ops.OPTIONAL))


def _holds_both_sides(term: Term) -> bool:
    return ops.family(term.op) in {"full", "other"}


def _read_twice(terms: Iterable[Term]) -> list[str]:
    """The ops of the tables, and of all kinds of subquery, that stand in FROM more than once."""
    uses = Counter(unmarked(term.args[0].op) for term in terms if term.op == ops.FROM)
    return [name for name, count in uses.items() if count > 1]


def _is_stored(term: Term) -> bool:
    return term.op == ops.COLUMN and ops.family(term.args[0].op) == ops.STORED


def _rows_of(scope: Term) -> Term:
    assert isinstance(scope.tag, Binder)
    return scope.tag.rows


def _is_loose(sort_keys: Sequence[Term]) -> bool:
    return len(sort_keys) == 1 and sort_keys[0].op == ops.LOOSELY


def _is_subquery(scope: Term) -> bool:
    return bool(scope.args) and scope.args[0].op in {ops.LOOKUP, ops.SUBQUERY}


def _reached(starts: Sequence[Term], *, rows: bool = True) -> set[Term]:
    """The terms within these. With `rows`, also those that make the rows of their subqueries and of what is in FROM."""
    found, pending = set(starts), list(starts)
    while pending:
        term = pending.pop()
        parts = list(term.args[-1:] if term.op == ops.NULLABLE else () if term.op == ops.UNRESOLVED else term.args)
        scope = parts[0] if term.op == ops.FROM else term
        if rows and isinstance(scope.tag, Binder) and (scope is not term or not term.args or _is_subquery(term)):
            parts.append(scope.tag.rows)
        new = {part for part in parts if rows or part.op != ops.ROWS} - found
        found |= new
        pending += new
    return found


def _clauses(terms: Iterable[Term]) -> set[Term]:
    """The tables, joins, groupings and conditions of the row sets among these terms."""
    return {clause for term in terms if term.op == ops.ROWS for group in term.args for clause in group.args}


def _tables(terms: Iterable[Term]) -> dict[str, None]:
    """Their names, in the order in which the query first reads them."""
    tables = sorted((term for term in terms if ops.family(term.op) == ops.TABLE), key=lambda term: term.serial)
    return dict.fromkeys(unmarked(term.op) for term in tables)
