"""Turning definitions into a lineage: each node's columns, and the edges between them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from lineage_gate.analysis.analyser import Analyser, has_sql
from lineage_gate.analysis.assembly import Assembly, generator
from lineage_gate.analysis.memo import Memo
from lineage_gate.analysis.node_catalog import NodeCatalog
from lineage_gate.analysis.queries import QueryReader
from lineage_gate.model import Deferred, Definition, Lineage, TargetPatterns
from lineage_gate.model.slicing.lineage_slice import SliceSurroundings
from lineage_gate.runtime import on_deep_stack

__all__ = ["Memo", "NodeCatalog", "QueryReader", "analyse", "generator", "has_sql"]


@on_deep_stack
def analyse(
    entries: Iterable[Definition | Deferred],
    *,
    patterns: TargetPatterns | None = None,
    packages: Mapping[str, str] | None = None,
    prove: bool = True,
    memo: Memo | None = None,
    partial: Iterable[str] = (),
    outside: SliceSurroundings | None = None,
) -> Lineage:
    """The lineage of these definitions. `partial` names tables that are known to declare only some of their columns."""
    analyser = Analyser(entries, memo or Memo(), partial, outside)
    analyser.run()
    return Assembly(analyser).lineage(patterns or TargetPatterns(), packages or {}, prove)
