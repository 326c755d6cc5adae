"""The dbt commands that build some nodes, and give only some of those a full refresh."""

from __future__ import annotations

import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from lineage_gate.deploy.selectors import Selectors
from lineage_gate.deploy.tables import Tables

_MOST_LISTED = 25


@dataclass(frozen=True, slots=True)
class DbtCall:
    """What a diff does not show of how to call dbt."""

    flags: tuple[str, ...] = ()
    """Words for every command, such as `--project-dir` and its value."""
    project_name: str | None = None


def dbt_commands(
    tables: Tables, build: Sequence[str], refreshed: Collection[str], selectors: Selectors, flags: Sequence[str]
) -> Iterator[str]:
    """Lines for a POSIX shell, to run in order."""

    def command(verb: str, nodes: Sequence[str], *switches: str) -> str:
        if "--full-refresh" in switches:
            words = [selectors.of(tables.new[node], is_costly=True) for node in nodes]
        else:
            words = _shortened(tables, {node: selectors.of(tables.new[node]) for node in nodes})
        if verb == "build":
            words += function_selectors(tables, {node: selectors.of(tables.new[node]) for node in nodes}).values()
        return shlex.join(["dbt", verb, *switches, "--select", *words, *flags])

    stages = min((_stages(tables, build, refreshed, first) for first in (False, True)), key=len)
    # A test on two tables would run as soon as one is built, and fail on the other. So with several stages tests wait.
    waiting = ("--indirect-selection", "empty") if stages[1:] else ()
    for nodes in stages:
        yield command("build", nodes, *["--full-refresh"] * (nodes[0] in refreshed), *waiting)
    if waiting:
        yield command("test", build)


def function_selectors(tables: Tables, selectors: Mapping[str, str]) -> dict[str, str]:
    """For those of the nodes that call an edited function, the selector of the functions above them."""
    return {node: f"+{own},resource_type:function" for node, own in selectors.items() if tables.new_functions(node)}


def _stages(tables: Tables, build: Sequence[str], refreshed: Collection[str], first: bool) -> list[list[str]]:
    """Ordinary builds and full refreshes by turns, each node as early as its ancestors allow."""
    wanted, numbers = set(build), dict[str, int]()
    stages: dict[int, list[str]] = {}
    for node in tables.order:
        number = max((numbers.get(parent, 0) for parent in tables.parents[node]), default=0)
        # dbt does not know that a source waits for the node that builds its table.
        number += tables.makers.get(node) in wanted
        if node in wanted:
            number += (node in refreshed) != (first != number % 2)
            stages.setdefault(number, []).append(node)
        numbers[node] = number
    return [stages[number] for number in sorted(stages)]


def _shortened(tables: Tables, selectors: Mapping[str, str]) -> list[str]:
    """In a long list, `name+` stands for a node and all below it, where those are all in the list."""
    if len(selectors) <= _MOST_LISTED:
        return list(selectors.values())
    is_whole: dict[str, bool] = {}
    for node in reversed(tables.order):
        is_fine = node in selectors or not tables.is_stored(tables.new[node])
        is_whole[node] = is_fine and all(is_whole.get(child) for child in tables.children[node])
    words, below = [], set[str]()
    for node in tables.order:
        # dbt follows only `ref`, and not a table that the SQL names outright.
        refs = (parent for name, parent in tables.new[node].relations.items() if name.startswith("dbt_ref."))
        if not below.isdisjoint(refs):
            below.add(node)
        elif selector := selectors.get(node):
            has_readers = any(tables.new[child].relation for child in tables.children[node])
            if is_whole[node] and has_readers and "," not in selector:
                below.add(node)
            words.append(f"{selector}+" if node in below else selector)
    return words
