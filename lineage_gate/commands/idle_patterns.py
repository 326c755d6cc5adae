"""The patterns of `targets` and `protect` that match nothing, as after a typo or a rename."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from lineage_gate.model import Definition, Diagnostic, Lineage, Patterns
from lineage_gate.project.narrowing.idle_patterns import nodes_with_columns, picking_patterns
from lineage_gate.workspace import Config


def idle_patterns(config: Config, *sides: Lineage) -> Iterator[Diagnostic]:
    """One diagnostic for each pattern that fits nothing on any of the sides."""
    if not (config.targets or config.protect):
        return
    nodes = nodes_with_columns(sides)
    for key, patterns in (("targets", config.targets), ("protect", picking_patterns(config))):
        for pattern in Patterns(patterns).idle(nodes):
            nearest = _nearest(pattern, nodes)
            remedy = f"Did you mean `{nearest}`?" if nearest else "Check the spelling, or remove it."
            line = config.pattern_lines.get((key, pattern), 1)
            message = f"Under `{key}`, nothing matches `{pattern}`. {remedy}"
            yield Diagnostic("idle-pattern", "", message, config.path, line, pattern)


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
