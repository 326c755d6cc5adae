"""Showing from slices alone that each pattern of `targets` and `protect` matches something."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from lineage_gate.model import Definition, Lineage, Patterns
from lineage_gate.model.slicing.lineage_slice import SliceSurroundings
from lineage_gate.runtime import on_deep_stack
from lineage_gate.workspace import Config


@on_deep_stack
def may_be_idle(config: Config, outside: SliceSurroundings, *slices: Lineage) -> bool:
    """False if each pattern fits a node of the slices, or one of the other nodes that are likeliest to."""

    def columns(node: str) -> Iterator[str]:
        alone = outside.lineage_of(node)
        yield from (column.name for column in (alone.nodes[node].columns if alone else ()))

    patterns = [*config.targets, *picking_patterns(config)]
    idle = Patterns(patterns).idle(nodes_with_columns(slices)) if patterns else ()
    return any(Patterns([own]).idle((each, columns(each.id)) for each in outside.like(own)) for own in idle)


def nodes_with_columns(sides: Iterable[Lineage]) -> list[tuple[Definition, list[str]]]:
    return [
        (side.as_formerly_named(definition), [column.name for column in side.nodes[node].columns])
        for side in sides
        for node, definition in side.definitions.items()
    ]


def picking_patterns(config: Config) -> list[str]:
    """Under `protect`, a `!` that matches nothing leaves nothing unguarded and no edit blocked in vain."""
    return [pattern for pattern in config.protect if not pattern.startswith("!")]
