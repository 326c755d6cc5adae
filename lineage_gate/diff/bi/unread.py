"""Edits to a BI file that one side, or both, cannot read."""

from __future__ import annotations

from collections.abc import Iterator, Set
from dataclasses import replace

from lineage_gate.diff.cause import Cause
from lineage_gate.diff.side import DiffSide
from lineage_gate.model import ANY_NODE, Place

_UNKNOWN_REACH = "The fields and charts that it defines are not known, so it may change any of them."


def with_unread_files(causes: list[Cause], old: DiffSide, new: DiffSide) -> list[Cause]:
    """The causes, where that of such a file gives its error, and stands for all that went missing with the file."""
    paths = {f"file.{path}": path for side in (old, new) for path in side.unread_files}
    edits = {paths[cause.node]: cause for cause in causes if cause.node in paths}
    unknown: set[Place] = set()
    told = []
    for path, cause in edits.items():
        readable, other = (old, new) if path in new.unread_files else (new, old)
        unknown |= made_with(path, readable, other)
        if not _is_moved(path, old, new):
            told.append(_told(cause, path, old, new))

    def is_told(cause: Cause) -> bool:
        return cause.node in paths or (
            cause.rule not in ("node-added", "broken-reference") and is_among(Place(cause.node, cause.column), unknown)
        )

    return [*told, *(cause for cause in causes if not is_told(cause))]


def is_among(place: Place, places: Set[Place]) -> bool:
    return place in places or Place(place.node, None) in places


def made_with(path: str, side: DiffSide, other: DiffSide) -> set[Place]:
    """What a file defines on the side that can read it, and what the other side cannot make sense of without that."""
    defined = set(_defined_in(path, side))
    readers = {Place(*edge[2:4]) for place in defined for edge in side.graph.edges_from(place)}
    heirs = {Place(node, None) for node in side.bi_nodes for base in side.ancestry(node) if (base, None) in defined}
    in_doubt = {Place(node, gap.member or None) for node in other.bi_nodes for gap in other.diagnostics(node)}
    return (
        defined
        | heirs
        | {place for place in readers if is_among(place, in_doubt) or place.node.startswith("exposure.")}
    )


def _defined_in(path: str, side: DiffSide) -> Iterator[Place]:
    for node in side.bi_nodes:
        own = side.definition(node)
        if path == own.path or any(mark.path == path for sql in own.queries for mark in sql.marks):
            yield Place(node, None)
        else:
            yield from (Place(node, one.name) for one in own.members if path in (one.path, *one.key_paths.values()))


def _is_moved(path: str, old: DiffSide, new: DiffSide) -> bool:
    own, other = (old, new) if path in old.unread_files else (new, old)
    before, after = own.leftovers or {}, other.leftovers or {}
    twins = (after[name] for name in other.unread_files.keys() - own.unread_files.keys() if name in after)
    return path in before and path not in after and any(twin.digest == before[path].digest for twin in twins)


def _told(cause: Cause, path: str, old: DiffSide, new: DiffSide) -> Cause:
    if error := new.unread_files.get(path):
        lost = sorted({place.node for place in _defined_in(path, old)})
        done = "can no longer be read" if lost else "was edited and cannot be read"
        message, place = f"{path} {done}: {error.message.rstrip('.')}", (path, error.line)
        notes = ("What it defined was not compared.",) if lost else (_UNKNOWN_REACH,)
        return replace(cause, message=message, place=place, notes=notes, reaches=(ANY_NODE, *lost))
    if any(_defined_in(path, new)):
        message = f"{path} can be read again. It has no readable old version to compare with"
        return replace(cause, message=message, notes=(), is_harmless=True)
    message = f"{path} could not be read, and is now gone or defines no view or chart of its own"
    return replace(cause, message=message, notes=(_UNKNOWN_REACH,))
