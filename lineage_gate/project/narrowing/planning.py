"""What a build plan needs to know of the nodes outside a slice."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from lineage_gate.analysis.indexed_side import IndexedSide
from lineage_gate.model import ANY_NODE, Definition, Lineage, LineageDiff, reachable
from lineage_gate.model.definition import BUILT_KINDS, unversioned
from lineage_gate.model.slicing.lineage_slice import surroundings_of
from lineage_gate.model.slicing.mentions import word_of
from lineage_gate.runtime import on_deep_stack


@on_deep_stack
def sides_to_plan_with(diff: LineageDiff) -> tuple[Lineage, Lineage] | None:
    """The aligned slices with those definitions added. None unless that is enough, as it is for dbt's plan."""
    assert diff.aligned
    old, new = diff.aligned
    side = surroundings_of(new)
    if not isinstance(side, IndexedSide) or any(ANY_NODE in own.reaches for own in diff.findings):
        return None
    if side.scope and not side.index.needs_schema:
        return None
    built = [own for own in new.definitions.values() if own.kind in BUILT_KINDS]
    others = [*_pasted_in(built, side), *_namesakes(built, side)]
    # A new node may take over the table of another.
    others += (other for own in built if own.id not in old.definitions for other in side.named(own.relation))
    added = {own.id: own for own in others if own.kind in BUILT_KINDS}
    first, second = (replace(own, definitions=dict(sorted({**own.definitions, **added}.items()))) for own in (old, new))
    return first, second


def _pasted_in(readers: list[Definition], side: IndexedSide) -> Iterator[Definition]:
    """The ephemeral models whose SQL becomes a part of theirs."""
    found = {own.id: own for own in readers}

    def ephemeral_parents(node: str) -> Iterable[str]:
        parents = filter(None, map(side.definition_of, found[node].relations.values()))
        pasted = {own.id: own for own in parents if own.build and own.build.materialized == "ephemeral"}
        found.update(pasted)
        return pasted

    return filter(None, map(side.definition_of, reachable(list(found), ephemeral_parents)))


def _namesakes(nodes: list[Definition], side: IndexedSide) -> Iterator[Definition]:
    """The nodes that a bare name would select too: those of that name, and those in a folder or package so called."""
    for own in nodes:
        name = (unversioned(own.id) or own.id).rpartition(".")[2]
        words = word_of(name), word_of(own.name.removeprefix(f"{own.package}.").replace(".", "_"))
        alike = side.index.named([*words, f"/{name}"])
        yield from filter(None, map(side.definition_of, (node for node in alike if not node.startswith("source."))))
