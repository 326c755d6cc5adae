"""The patterns of `targets` and `protect` that match nothing, as after a typo or a rename."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches

from lineage_gate.model import Definition, Diagnostic, Lineage, Patterns
from lineage_gate.model.slicing.lineage_slice import surroundings_of
from lineage_gate.runtime import on_deep_stack
from lineage_gate.workspace import Config


def idle_patterns(config: Config, *sides: Lineage) -> Iterator[Diagnostic]:
    """One diagnostic for each pattern that fits nothing on any of the sides."""
    if not (config.targets or config.protect):
        return
    nodes = _nodes(sides)
    for key, patterns in (("targets", config.targets), ("protect", _picking(config))):
        for pattern in Patterns(patterns).idle(nodes):
            nearest = _nearest(pattern, nodes)
            remedy = f"Did you mean `{nearest}`?" if nearest else "Check the spelling, or remove it."
            line = config.pattern_lines.get((key, pattern), 1)
            message = f"Under `{key}`, nothing matches `{pattern}`. {remedy}"
            yield Diagnostic("idle-pattern", "", message, config.path, line, pattern)


@on_deep_stack
def may_be_idle(config: Config, *slices: Lineage) -> bool:
    """False if each pattern fits a node of the slices, or one of the other nodes that are likeliest to."""
    outside = surroundings_of(slices[-1])
    if outside is None:
        return True

    def columns(node: str) -> Iterator[str]:
        alone = outside.lineage_of(node)
        yield from (column.name for column in (alone.nodes[node].columns if alone else ()))

    patterns = Patterns([*config.targets, *_picking(config)]).idle(_nodes(slices))
    return any(Patterns([own]).idle((each, columns(each.id)) for each in outside.like(own)) for own in patterns)


def _nodes(sides: Iterable[Lineage]) -> list[tuple[Definition, list[str]]]:
    return [
        (side.as_formerly_named(definition), [column.name for column in side.nodes[node].columns])
        for side in sides
        for node, definition in side.definitions.items()
    ]


def _picking(config: Config) -> list[str]:
    """Under `protect`, a `!` that matches nothing leaves nothing unguarded and no edit blocked in vain."""
    return [pattern for pattern in config.protect if not pattern.startswith("!")]


def _nearest(pattern: str, nodes: Sequence[tuple[Definition, Sequence[str]]]) -> str | None:
    """The name, column, tag or path that is spelled most like the pattern."""
    word = pattern.removeprefix("!").strip().lower()
    if word.startswith("tag:"):
        known = {f"tag:{tag}" for own, _ in nodes for tag in own.tags}
    elif "/" in word:
        paths = {own.path for own, _ in nodes}
        known = paths | {path[: at + 1] for path in paths for at, letter in enumerate(path) if letter == "/"}
    else:
        known = {name for own, _ in nodes for name in (own.name, own.id)}
        if word.endswith("_*"):
            known = {name[: at + 1] + "*" for name in known for at, letter in enumerate(name) if letter == "_"}
        elif owners := get_close_matches(word.rpartition(".")[0], sorted(known), n=1):
            known |= {
                f"{owners[0]}.{name}" for own, names in nodes if owners[0] in (own.name, own.id) for name in names
            }
    found = get_close_matches(word, sorted(name.lower() for name in known), n=1, cutoff=0.7)
    return "!" * pattern.startswith("!") + found[0] if found else None
