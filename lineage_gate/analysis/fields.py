"""Saying which field of a BI view each of its problems is in."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Set
from dataclasses import replace

from lineage_gate.model import Definition, Diagnostic, Member, Place
from lineage_gate.sql.semantic.references import MISSING, references_in


def in_their_fields(view: Definition) -> Iterator[Diagnostic]:
    """The reader's problems, once for each field that names what is missing, or else that starts on their line."""
    missing = [(own, names) for own in (view.members if view.problems else ()) if (names := _missing_names(own))]
    for found in view.problems:
        naming = [own for own, names in missing if any(f"`{name}`" in found.message for name in names)]
        alike = [own for own in view.problems if own.message == found.message]
        members = [own for own in naming if _nearest(alike, own, view) is found]
        members = members or [own for own in naming or view.members if _distance(found, own, view) == (False, False, 0)]
        yield from [replace(found, member=own.name) for own in members if not found.member] or [found]


def _missing_names(member: Member) -> set[str]:
    """Each with its view, and without."""
    found = references_in(f"{member.sql.text} {member.settings}")
    return {name for own in found if own.owner == MISSING for name in (own.name, own.name.rpartition(".")[2])}


def _nearest(problems: Iterable[Diagnostic], member: Member, view: Definition) -> Diagnostic:
    return min(problems, key=lambda found: _distance(found, member, view))


def _distance(found: Diagnostic, member: Member, view: Definition) -> tuple[bool, bool, int]:
    """A field's problem is in its file, on its first line or soon after."""
    is_elsewhere = (found.path or view.path) != (member.path or view.path)
    return is_elsewhere, found.line < member.line, abs(found.line - member.line)


def less_unused(problems: Iterable[Diagnostic], view: Definition, read: Set[Place]) -> Iterator[Diagnostic]:
    """The problems, less those of the columns that the view only lists and that nothing reads."""
    unused = {own.name for own in view.members if own.is_listed and Place(view.id, own.name) not in read}
    return (found for found in problems if found.member not in unused)
