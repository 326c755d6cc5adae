"""Saying what differs between two plans, in the user's own SQL."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from lineage_gate.model import name_of
from lineage_gate.sql.compare.comparison import Comparison
from lineage_gate.sql.compare.outline import Clause, Outline, Spot, place_of
from lineage_gate.sql.compare.terms import BAGS, SETS, Terms
from lineage_gate.sql.plan import Call, Join, Ref, Stacked, Stored, Value, sources_in
from lineage_gate.sql.summary import computing_output

_SHORT = 60
_LONGEST = 200
_MOST_PHRASES = 3
_ORDER = ("join", "set operation", "table", "grain", "DISTINCT", "filter", "join condition")
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Difference:
    text: str
    path: str
    line: int
    before: str | None = None
    after: str | None = None
    notes: tuple[str, ...] = ()


class Describer:
    def __init__(self, comparison: Comparison) -> None:
        terms = Terms()
        self._old, self._new = Outline(comparison.old, terms), Outline(comparison.new, terms)

    def _spot(self, side: Outline, name: str) -> Spot:
        return Spot(side.form.outputs[name].value, side.form.plan)

    def look_alike(self, old_name: str, new_name: str) -> bool:
        """Whether two columns are computed the same way, if perhaps over other rows."""
        return self._values(self._spot(self._old, old_name), self._spot(self._new, new_name)) is None

    def column(self, name: str) -> Difference:
        old, new = self._spot(self._old, name), self._spot(self._new, name)
        if found := self._values(old, new) or self._clauses(lambda _: True, by_text=False):
            return found
        items = [computing_output(side.form.outputs[name]) for side in (self._old, self._new)]
        before, after = Spot(items[0].value, old.plan).text, Spot(items[1].value, new.plan).text
        place = place_of(items[1].node, new.plan)
        if before != after:
            return _change("", before, after, place)
        return self._clauses(lambda _: True, by_text=True) or Difference(f"{_cut(after)} is over other rows", *place)

    def rows(self) -> Difference:
        for by_text in (False, True):
            if found := self._clauses(lambda clause: clause.decides_rows, by_text=by_text):
                return found
        old, new = self._old.form.plan, self._new.form.plan
        same = _shared_opening(*(plan.sql.text if plan.sql else "" for plan in (old, new)))
        return Difference("its filters, joins and grouping apply differently", *new.place(same))

    def _values(self, old: Spot, new: Spot, label: str = "") -> Difference | None:
        """The smallest part that differs, with as much around it as stays short."""
        trail = self._trail(old, new, [])
        if trail is None:
            return None
        texts = [(one.text, other.text) for one, other in trail or [(old, new)]]
        texts = [pair for pair in texts if pair[0] != pair[1] and all(pair)] or texts
        before, after = next((pair for pair in texts if max(map(len, pair)) <= _SHORT), texts[-1])
        placed = next((spot for _, spot in reversed(trail) if spot.value.node), new)
        return _change(label, before, after, place_of(placed.value.node, placed.plan))

    def _trail(self, old: Spot, new: Spot, trail: list[tuple[Spot, Spot]]) -> list[tuple[Spot, Spot]] | None:
        """The nested pairs that hold the difference, outermost first, within one select item."""
        if self._old.look(old) is self._new.look(new):
            return None
        old_inner, new_inner = self._old.behind(old), self._new.behind(new)
        if old_inner and new_inner and old_inner[0].name.lower() == new_inner[0].name.lower():
            return self._trail(Spot(old_inner[0].value, old_inner[1]), Spot(new_inner[0].value, new_inner[1]), [])
        trail = [*trail, (old, new)]
        one, other = self._computed(self._old, old), self._computed(self._new, new)
        if (one, other) != (old, new) and not (old_inner and new_inner):
            return self._trail(one, other, [] if one.value.node and other.value.node else trail)
        old_parts, new_parts = self._old.parts(old), self._new.parts(new)
        op = old.value.op if isinstance(old.value, Call) else "bag"
        if type(old.value) is not type(new.value) or (isinstance(new.value, Call) and new.value.op != op):
            return trail
        is_union = isinstance(old.value, Stacked)
        if op in SETS or op in BAGS or op == "in":
            old_parts, new_parts = _uncommon(old_parts, new_parts, self._old.look, self._new.look)
        if len(old_parts) != len(new_parts) or not old_parts:
            # A branch that comes or goes is a change to the rows.
            return None if is_union else trail
        pairs = zip(old_parts, new_parts, strict=True)
        differing = [(a, b) for a, b in pairs if self._old.look(a) is not self._new.look(b)]
        return self._trail(*differing[0], trail) if len(differing) == 1 or is_union else trail

    def _computed(self, side: Outline, spot: Spot) -> Spot:
        """The expression behind a reference. A plain column stays as it was written."""
        inner = spot
        while behind := side.behind(inner):
            inner = Spot(behind[0].value, behind[1])
        return spot if isinstance(inner.value, Stored) else inner

    @cached_property
    def _all_clauses(self) -> tuple[list[Clause], list[Clause]]:
        return self._old.clauses(), self._new.clauses()

    def _clauses(self, matters: Callable[[Clause], bool], *, by_text: bool) -> Difference | None:
        def key(clause: Clause) -> Hashable:
            return clause.kind, clause.text if by_text else clause.key

        gone, come = _uncommon(*self._all_clauses, key, key)
        kinds = dict.fromkeys([*_ORDER, *(clause.kind for clause in (*gone, *come))])
        found: list[Difference] = []
        explained: set[str] = set()
        for kind in kinds:
            if kind in explained or (kind in {"input order", "compared columns"} and found):
                continue
            old, new = ([clause for clause in side if clause.kind == kind] for side in (gone, come))
            for one, other in _pairs(old, new):
                if any(clause and matters(clause) for clause in (one, other)) and (phrase := self._phrase(one, other)):
                    found.append(phrase)
            if kind in {"join", "set operation"} and found and (old or new):
                explained |= {"table"} if kind == "join" else set()
                gone, come = _less_own_conditions(gone, old, new), _less_own_conditions(come, new, old)
        return _together(found)

    def _phrase(self, old: Clause | None, new: Clause | None) -> Difference | None:
        if old and new:
            label = "" if new.kind in {"join", "set operation", "limit"} else f"{new.kind}: "
            if len(old.values) == len(new.values) == 1 and new.kind not in {"DISTINCT", "compared columns"}:
                one, other = Spot(old.values[0], old.plan), Spot(new.values[0], new.plan)
                if old.key is not new.key:
                    return self._values(one, other, label)
            if old.text == new.text:
                inner = zip(old.values, new.values, strict=False)
                return next(
                    filter(None, (self._values(Spot(a, old.plan), Spot(b, new.plan), label) for a, b in inner)), None
                )
            return _change(label, old.text or "one row", new.text or "one row", place_of(new.node, new.plan))
        if new:
            text, notes = _cut(new.text or "one row"), _fan_out(new.join) if new.decides_rows else ()
            kind = "join condition" if new.kind == "filter" and _in_join(new) else new.kind
            risk = ", so rows may multiply" if notes else ""
            return Difference(f"{kind} added: {text}{risk}", *place_of(new.node, new.plan), None, text, notes)
        assert old is not None
        text = _cut(old.text or "one row")
        return Difference(f"{old.kind} removed: {text}", *self._counterpart(old), text, None)

    def _counterpart(self, clause: Clause) -> tuple[str, int]:
        """Where a clause that is gone would stand: at the new query that is most like the one that had it."""
        table, names = self._old.first_table(clause.owner), {output.name.lower() for output in clause.owner.outputs}

        def likeness(other: Clause) -> tuple[bool, int]:
            differing = names ^ {output.name.lower() for output in other.owner.outputs}
            return self._new.first_table(other.owner) == table, -len(differing)

        best = max(self._all_clauses[1], key=likeness, default=None)
        plan = self._new.form.plan
        return place_of(best.node, best.plan) if best else plan.place(None)


def _uncommon(
    old: Sequence[T], new: Sequence[T], old_key: Callable[[T], Hashable], new_key: Callable[[T], Hashable]
) -> tuple[list[T], list[T]]:
    def beyond(items: Sequence[T], key: Callable[[T], Hashable], others: Counter[Hashable]) -> list[T]:
        left = []
        for item in items:
            others[key(item)] -= 1
            if others[key(item)] < 0:
                left.append(item)
        return left

    return beyond(old, old_key, Counter(map(new_key, new))), beyond(new, new_key, Counter(map(old_key, old)))


def _pairs(old: list[Clause], new: list[Clause]) -> list[tuple[Clause | None, Clause | None]]:
    if len(old) == len(new) and (len(old) < 2 or old[0].kind != "join"):
        return list(zip(old, new, strict=True))
    waiting = list(new)
    pairs: list[tuple[Clause | None, Clause | None]] = []
    for clause in old:
        twin = next((other for other in waiting if _subject(other) == _subject(clause)), None)
        waiting = [other for other in waiting if other is not twin]
        pairs.append((clause, twin))
    return [*pairs, *((None, clause) for clause in waiting)]


def _subject(clause: Clause) -> str:
    return clause.text.partition(" JOIN ")[2] if clause.join else clause.text


def _in_join(clause: Clause) -> bool:
    node = clause.node
    while node is not None and node.key not in {"join", "select"}:
        node = node.parent
    return node is not None and node.key == "join"


def _less_own_conditions(clauses: list[Clause], joins: list[Clause], others: list[Clause]) -> list[Clause]:
    """A join that comes, goes or changes its kind takes its conditions with it."""
    kept = {clause.key[0] for clause in others if clause.join and isinstance(clause.key, tuple)}
    moved = [clause.join for clause in joins if clause.join and clause.join.kind.upper() not in kept]
    tests = {test for join in moved for test in join.conditions}
    return [clause for clause in clauses if not (clause.values and clause.values[0] in tests)]


def _fan_out(join: Join | None) -> tuple[str, ...]:
    """For a LEFT JOIN that is no lookup: the test that would make it one."""
    if join is None or join.kind != "left":
        return ()
    right = set(sources_in(join.right))
    equalities = [test for test in join.conditions if isinstance(test, Call) and test.op == "eq"]
    keys = [arg for test in equalities for arg in test.args if isinstance(arg, Ref) and arg.source in right]
    stored = [_stored(key) for key in keys]
    if not keys or not all(stored):
        return ("Nothing shows that the joined rows are unique on the join's keys. Group or deduplicate them first.",)
    names = " and ".join(dict.fromkeys(name_of(column.table, column.column) for column in stored if column))
    test = f"A `unique` test on {names}" if len(stored) == 1 else f"A test that {names} are unique together"
    return (f"Nothing shows that the joined rows are unique on the join's keys. {test} would settle it.",)


def _stored(value: Value) -> Stored | None:
    while isinstance(value, Ref):
        value = value.output.value
    return value if isinstance(value, Stored) else None


def _change(label: str, before: str, after: str, place: tuple[str, int]) -> Difference:
    # Two long texts often share their opening.
    skip = max(_shared_opening(before, after) - _SHORT, 0) if max(len(before), len(after)) > _LONGEST else 0
    before, after = (_cut(f"…{text[skip:]}" if skip else text) for text in (before, after))
    return Difference(f"{label}{before} => {after}", *place, before, after)


def _shared_opening(one: str, other: str) -> int:
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…"


def _together(found: list[Difference]) -> Difference | None:
    if not found:
        return None
    phrases = list(dict.fromkeys(difference.text for difference in found))
    more = f"; and {len(phrases) - _MOST_PHRASES} more" if len(phrases) > _MOST_PHRASES else ""
    notes = tuple(dict.fromkeys(note for difference in found for note in difference.notes))
    first = found[0]
    return Difference(
        "; ".join(phrases[:_MOST_PHRASES]) + more, first.path, first.line, first.before, first.after, notes
    )
