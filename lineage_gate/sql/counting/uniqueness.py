"""Whether a query's own SQL shows that some of its columns are a key."""

from __future__ import annotations

from collections.abc import Iterable

from lineage_gate.sql.canonical.barriers import Evaluated
from lineage_gate.sql.canonical.evaluation import Evaluator
from lineage_gate.sql.canonical.keys import Knowledge
from lineage_gate.sql.canonical.terms import TooComplex
from lineage_gate.sql.canonical.view import View
from lineage_gate.sql.planner import Plan


class Uniqueness:
    """It goes by groupings, DISTINCT, deduplications, and the keys of the inputs that the joins keep."""

    def __init__(self, plan: Plan, view: View) -> None:
        self._plan, self._view = plan, view
        self._evaluated: Evaluated | None = None

    def holds_for(self, columns: Iterable[str]) -> bool:
        query = self._plan.query
        try:
            self._evaluated = self._evaluated or Evaluator(self._view, self._plan.definition.dialect).evaluate(query)
            values = [self._evaluated.column(output) for name in columns if (output := query.named(name))]
            return Knowledge(self._evaluated.block, values).picks_one_row() is not None
        except (TooComplex, RecursionError):
            return False
