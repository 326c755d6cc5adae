"""Nodes that depend on themselves."""

from __future__ import annotations

from collections.abc import Mapping, Set
from graphlib import CycleError, TopologicalSorter


def find_cycles(parents: Mapping[str, Set[str]]) -> list[list[str]]:
    """Cycles that share no node. In each, a node reads the next, and the first is the one with the least id."""
    graph = {node: sorted(parents[node] - {node}) for node in sorted(parents)}
    cycles: list[list[str]] = []
    while True:
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            cycle = error.args[1][:0:-1]
            start = cycle.index(min(cycle))
            cycles.append(cycle[start:] + cycle[:start])
            graph |= {node: [] for node in cycle}
        else:
            return cycles


def parents_first(parents: Mapping[str, Set[str]]) -> list[str]:
    """All the nodes, each after its parents except within a cycle."""
    order: dict[str, None] = {}
    entered: set[str] = set()
    stack = sorted(parents, reverse=True)
    while stack:
        node = stack[-1]
        if node in entered:
            order.setdefault(stack.pop())
        else:
            entered.add(node)
            stack += sorted(parent for parent in parents.get(node, ()) if parent not in entered)
    return [node for node in order if node in parents]
