"""The order of nodes, and those that depend on themselves."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Set
from graphlib import CycleError, TopologicalSorter
from itertools import chain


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


def generations(parents: Mapping[str, Set[str]]) -> list[list[str]]:
    """Groups whose parents are all in earlier groups. A node below a cycle or an unlisted parent is in none."""
    children = defaultdict(list)
    for node, own in parents.items():
        for parent in own:
            children[parent].append(node)
    awaited = {node: len(own) for node, own in parents.items()}
    groups = [sorted(node for node, count in awaited.items() if not count)]
    while groups[-1]:
        ready = []
        for child in chain.from_iterable(children[node] for node in groups[-1]):
            awaited[child] -= 1
            if not awaited[child]:
                ready.append(child)
        groups.append(sorted(ready))
    return groups[:-1]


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
