"""The columns that stop being a target, so that a later change to them would pass."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lineage_gate.analysis.targets import convention_of, is_exposing
from lineage_gate.diff.cause import Cause
from lineage_gate.diff.side import DiffSide
from lineage_gate.diff.targets.marks import is_consumed
from lineage_gate.model import REMAINDER, Definition, Node, Place, TargetPatterns
from lineage_gate.model.wording import some_of

_MOST_COLUMNS, _MOST_READERS = 8, 3


class _Reason(NamedTuple):
    words: str
    remedy: str = ""


def lost_targets(old: DiffSide, new: DiffSide) -> Iterator[Cause]:
    for node in sorted(old.ids & new.ids):
        was, now = old.stated(node), new.stated(node)
        if not (was and now) or now.target or not was.is_target_at(None):
            continue
        columns = [name for name in _unmarked(was, now) if not _reaches_a_consumer(new, Place(node, name))]
        # With no reason, the sides were only read in different ways, as by two releases.
        if columns and (reason := next(_reasons(node, columns, old, new), None)):
            yield _cause(now, columns, reason, new.place(node))


def _cause(node: Node, columns: Sequence[str], reason: _Reason, place: tuple[str, int]) -> Cause:
    message = f"{node.name} is no longer a target{' in full' * node.is_target_at(None)}: {reason.words}"
    names = ["the columns that its star carries" if name == REMAINDER else name for name in columns]
    notes = (
        f"A later change to {some_of(names, _MOST_COLUMNS)} will pass.",
        reason.remedy or f"If it is read from outside the project, add `{node.name}` to `targets`.",
    )
    # A finding with no column would say that all of the node has changed.
    return Cause("target-lost", node.id, REMAINDER, message, place, notes=notes, content=tuple(map(str.lower, columns)))


def _unmarked(was: Node, now: Node) -> list[str]:
    """The columns that stay, and are targets on the old side only."""
    before = {own.name.lower() for own in was.columns if was.target or own.target}
    return [own.name for own in now.columns if own.name.lower() in before and not own.target and own.role != "join"]


def _reaches_a_consumer(side: DiffSide, start: Place) -> bool:
    seen, pending = {start}, [start]
    while pending:
        for edge in side.graph.edges_from(pending.pop()):
            if (place := Place(edge.target, edge.target_column)) not in seen:
                if is_consumed(side, place):
                    return True
                seen.add(place)
                pending.append(place)
    return False


def _reasons(node: str, columns: Sequence[str], old: DiffSide, new: DiffSide) -> Iterator[_Reason]:
    """The edits that end the protection, the most telling first."""
    before, after = old.stated_definition(node), new.stated_definition(node)
    if old.patterns is not None and new.patterns is not None:
        yield from _config_reasons(columns, (before, old.patterns), (after, new.patterns))
    if (convention := convention_of(before)) and not convention_of(after):
        if after.settings.get("materialized") == "ephemeral":
            yield _Reason("it is now ephemeral", "If it is read from outside the project, keep its table.")
        else:
            yield _Reason(f"it {'moved out of' if 'folder' in convention else 'lost'} {convention}")
    if before.protection and not after.protection:
        yield _Reason(f"it was one because it {before.protection}")
    readers = [[side.definition(own) for own in side.graph.children(node)] for side in (old, new)]
    was_exposed, is_exposed = (
        [own.name for own in found if own.id in side and is_exposing(own, side.patterns or TargetPatterns())]
        for side, found in zip((old, new), readers, strict=True)
    )
    if old.patterns is None:
        was_exposed = [name for name in was_exposed if all(own.name != name for own in readers[1])]
    if was_exposed and not is_exposed:
        yield _Reason(f"it no longer feeds {some_of(was_exposed, _MOST_READERS)}")
    was_read, is_read = ([own.name for own in found if own.kind == "model"] for found in readers)
    if is_read and not was_read:
        yield _Reason(f"it is now read by {some_of(is_read, _MOST_READERS)}")
    if old.patterns is not None and before.target and not after.target:
        yield _Reason("nothing in the project declares it as one any more")


def _config_reasons(
    columns: Sequence[str], old: tuple[Definition, TargetPatterns], new: tuple[Definition, TargetPatterns]
) -> Iterator[_Reason]:
    (before, old_patterns), (after, new_patterns) = old, new
    for _, pattern in filter(None, new_patterns.deciding(after, columns)):
        remedy = "If it is read from outside the project, narrow that pattern."
        yield _Reason(f"`{pattern}` under `targets` takes it out", remedy)
    for key, pattern in filter(None, old_patterns.deciding(before, columns)):
        if pattern not in getattr(new_patterns, key):
            yield _Reason(f"`{pattern}` is gone from `{key}`")
        else:
            edit = "rename" if before.name != after.name else "move" if before.path != after.path else "change"
            yield _Reason(f"after this {edit}, `{pattern}` under `{key}` does not pick it")
