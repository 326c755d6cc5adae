"""What an example has to show for one finding, and which of the result's columns show it."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass

from lineage_gate.example_rows.trials import Result, ResultPair

_USUAL_WIDTH = 3


@dataclass(frozen=True, slots=True)
class Question:
    """All names are in lower case."""

    column: str | None
    """None asks for other rows."""
    changed: Collection[str]
    """The node's columns that have findings of their own, so that they cannot tell which row is which."""
    key: Sequence[str]
    words: Collection[str]
    """Those of the edit."""

    def anchors(self, outcome: ResultPair) -> list[str]:
        """The columns that mean the same on both sides, the most telling first."""
        old, new = outcome
        shared = [name for name in new.names if name in old.names and name not in {*self.changed, self.column}]
        first = shared[:1]
        return sorted(shared, key=lambda name: (name not in self.key, name not in first, name not in self.words))

    def is_answered(self, outcome: ResultPair, anchors: Sequence[str]) -> bool:
        """For a column, a row that both sides have must differ in it. A row that only one side has does not count."""
        if self.column is None:
            return outcome.old.bag(anchors) != outcome.new.bag(anchors)
        if not all(self.column in result.names for result in outcome):
            return False
        old, new = (_by_anchor(result, anchors, self.column) for result in outcome)
        return any(old[row] - new[row] and new[row] - old[row] for row in old.keys() & new.keys())

    def has_same_answer(self, outcome: ResultPair) -> bool:
        """Whether the sides have the same rows, in the column and in all the anchors."""
        columns = self.with_column(self.anchors(outcome))
        has_columns = all(name in result.names for result in outcome for name in columns)
        return has_columns and outcome.old.bag(columns) == outcome.new.bag(columns)

    def columns_to_show(self, outcome: ResultPair, anchors: Sequence[str]) -> list[str]:
        """A few anchors that have values, and further ones only if the difference needs them."""
        filled = [name for name in anchors if not has_null(outcome, [name])]
        chosen = filled[: 1 if self.column else _USUAL_WIDTH - 1]
        chosen += [name for name in anchors if name not in chosen and (name in self.words or name in self.key)]
        chosen = chosen[: _USUAL_WIDTH - bool(self.column)]
        rest = [name for name in anchors if name not in chosen]
        if not self.is_answered(outcome, chosen):
            for name in reversed(rest.copy()):
                if self.is_answered(outcome, [*chosen, *(own for own in rest if own != name)]):
                    rest.remove(name)
            chosen += rest
        if not (chosen or self.column):
            chosen = [*anchors, *(name for name in outcome.new.names if name in outcome.old.names)][:1]
        return [name for name in outcome.new.names if name in chosen]

    def with_column(self, anchors: Sequence[str]) -> list[str]:
        return [*anchors, self.column] if self.column else list(anchors)


def has_null(outcome: ResultPair, columns: Sequence[str]) -> bool:
    return any(None in row for result in outcome for row in result.rows(columns))


def can_be_shown(outcome: ResultPair, column: str) -> bool:
    """Whether JSON can hold its values."""
    try:
        json.dumps([result.cells(column) for result in outcome], allow_nan=False)
    except ValueError:
        return False
    return True


def agree(one: ResultPair, other: ResultPair | None, columns: Sequence[str]) -> bool:
    if other is None or not all(name in result.names for result in other for name in columns):
        return False
    return all(own.bag(columns) == theirs.bag(columns) for own, theirs in zip(one, other, strict=True))


def _by_anchor(result: Result, anchors: Sequence[str], column: str) -> dict[Hashable, Counter[Hashable]]:
    found: dict[Hashable, Counter[Hashable]] = defaultdict(Counter)
    for row in result.rows([*anchors, column]):
        found[row[:-1]][row[-1]] += 1
    return found
