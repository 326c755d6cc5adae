"""What a check worked out about the nodes outside its scope. It holds for both its sides, in any later run."""

from __future__ import annotations

from collections.abc import Set
from typing import NamedTuple

from lineage_gate.model import Shape
from lineage_gate.runtime import Cache, codec_for, key_of


class TableUse(NamedTuple):
    """What one node does with an open table, or with a node whose star hands that table on."""

    shows_more: bool = False
    """Whether it names a column that is not declared."""
    hands_on: bool = False


class SettledFacts(NamedTuple):
    """By node. The next check's old side is mostly one of this check's sides, and then renders none of these."""

    shapes: dict[str, Shape]
    """Only those with no unknown columns, which no reader can change."""
    uses: dict[str, dict[str, TableUse]]

    def outside(self, scope: Set[str]) -> SettledFacts:
        shapes = {node: shape for node, shape in self.shapes.items() if node not in scope}
        return SettledFacts(shapes, {node: dict(own) for node, own in self.uses.items() if node not in scope})


def settled_facts(cache: Cache, state: str) -> SettledFacts | None:
    """`state` stands for all the files of a side. It is empty where they are not known."""
    found: SettledFacts | None = cache.find(key_of("facts", state), codec_for(SettledFacts)) if state else None
    return found


def keep_facts(cache: Cache, state: str, facts: SettledFacts) -> None:
    if state and facts != settled_facts(cache, state):
        cache.keep(key_of("facts", state), codec_for(SettledFacts), facts)
