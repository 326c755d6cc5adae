"""Nodes whose only edit is to read a model under its new name. No proof shows that across a model that keeps rows."""

from __future__ import annotations

import re

from lineage_gate.diff.ledger import Ledger
from lineage_gate.diff.side import DiffSide
from lineage_gate.model import digest

_DOTTED = re.compile(r"\w+(?:\.\w+)+")


class Renames:
    """`ledger` must already hold what differs in the inputs of a node that is asked about."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._digests: dict[tuple[DiffSide, str], str] = {}

    def only_follows(self, node: str) -> bool:
        old, new = self._ledger.old, self._ledger.new
        has_lost_input = any(parent not in new for parent in old.graph.parents(node))
        return has_lost_input and self._digest(node, old) == self._digest(node, new)

    def _digest(self, node: str, side: DiffSide) -> str:
        """Of how it is built, whatever it and its renamed inputs are called. In any doubt, it is one side's own."""
        if (side, node) in self._digests:
            return self._digests[side, node]
        self._digests[side, node] = self._unlike_the_other_side(node, side)
        own = side.definition(node)
        if own.kind == "model" and own.sql and not (own.unverifiable or own.variants or own.reads):
            inputs = {name: self._input(each, side) for name, each in own.relations.items() if each != node}
            names = dict.fromkeys(own.relations, "this") | inputs
            texts = (_DOTTED.sub(lambda found: names.get(found[0].lower(), found[0]), sql.text) for sql in own.queries)
            # An input that the SQL names outright is not among the relations.
            others = sorted(set(side.graph.parents(node)) - {node, *own.relations.values()})
            parts = (*sorted(inputs.values()), *(self._input(each, side) for each in others))
            self._digests[side, node] = digest(repr((own.settings, own.build, own.ingredients)), *parts, *texts)
        return self._digests[side, node]

    def _input(self, node: str, side: DiffSide) -> str:
        ledger = self._ledger
        if node not in ledger.old or node not in ledger.new:
            return self._digest(node, side) if node in side else self._unlike_the_other_side(node, side)
        may_differ = ledger.changed.get(node, node in ledger.old.ids)
        is_same = not may_differ and ledger.old.shape(node) == ledger.new.shape(node)
        return node if is_same else self._unlike_the_other_side(node, side)

    def _unlike_the_other_side(self, node: str, side: DiffSide) -> str:
        return f"{node} {side is self._ledger.old}"
