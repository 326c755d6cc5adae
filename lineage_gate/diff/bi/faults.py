"""Which fields and charts cannot run, and which of those are new."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from lineage_gate.diff.bi.documented import was_stale_before
from lineage_gate.diff.bi.unread import is_among, made_with
from lineage_gate.diff.side import DiffSide
from lineage_gate.model import Diagnostic, Place, name_of, reachable
from lineage_gate.model.wording import are_of_one_group

_MISSING = ("unknown-column", "unknown-relation")
_ALTERNATIVES = re.compile(r"\b(?:LIQUID|ONE_OF) ?\(", re.IGNORECASE)
"""Readers write these where a query takes only one of several texts, so that a field may run in spite of a fault."""


def place_of(fault: Diagnostic) -> Place:
    return Place(fault.node, fault.member or None)


def gone_inputs(place: Place, old: DiffSide, new: DiffSide) -> list[Place]:
    """What the place read on the old side, and the new side lacks."""
    near = old.graph.edges_into(place.node) if place.column is None else old.edges_to(*place)
    edges = (edge for edge in near if place.column in (None, edge.target_column))
    return [source for source in dict.fromkeys(Place(*edge[:2]) for edge in edges) if not new.has(source)]


def missed_by(fault: Diagnostic, old: DiffSide, new: DiffSide) -> list[Place]:
    """Those of its gone inputs that the fault is about. A subject may have a view's name before the column's."""
    gone, subject = gone_inputs(place_of(fault), old, new), _name_at_fault(fault)
    named = [own for own in gone if own.node not in new or subject.endswith((own.column or "").lower())]
    # A field can also go missing with the join that led to it.
    return named or (gone if is_unedited_chart(fault.node, old, new) else [])


def is_unedited_chart(node: str, old: DiffSide, new: DiffSide) -> bool:
    if not (node in old and node in new) or (chart := new.definition(node)).kind != "exposure":
        return False
    return chart.noun != "dashboard" and bool(chart.settings) and chart.settings == old.definition(node).settings


def _name_at_fault(fault: Diagnostic) -> str:
    """Its subject. Where that is a sentence, the last name in it, as it may also name the view that inherits it."""
    return (fault.subject.split("`")[-2] if fault.subject.count("`") > 1 else fault.subject).lower()


def _key(fault: Diagnostic) -> tuple[str, str, str]:
    return fault.member.lower(), fault.code, _name_at_fault(fault)


def _text(place: Place, side: DiffSide) -> object:
    """What a field or chart keeps when it only gets another name."""
    if member := side.member(place):
        return member.role, member.sql.text
    definition = side.definition(place.node)
    return definition.settings if definition.kind == "exposure" else definition.kind


def _faults_of(side: DiffSide) -> list[Diagnostic]:
    return [found for node in sorted(side.bi_nodes) for found in side.diagnostics(node) if found.broken]


def _failing_fields(faults: Iterable[Diagnostic], side: DiffSide) -> dict[Place, Diagnostic]:
    """Each field that names something missing or is computed from one that does, with that fault."""

    def has_one_way(place: Place) -> bool:
        member = side.member(place) if place.node in side.bi_nodes else None
        return member is not None and not _ALTERNATIVES.search(member.sql.text)

    def readers(place: Place) -> Iterator[Place]:
        return filter(has_one_way, (Place(edge.target, edge.target_column) for edge in side.graph.edges_from(place)))

    direct = {place_of(fault): fault for fault in faults if fault.code in _MISSING and has_one_way(place_of(fault))}
    return {place: fault for start, fault in direct.items() for place in reachable([start], readers)} | direct


class Faults:
    def __init__(self, old: DiffSide, new: DiffSide) -> None:
        self._old, self._new = old, new
        self._before, self._after = _faults_of(old), _faults_of(new)
        self.failed = _failing_fields(self._before, old)
        self.failing = _failing_fields(self._after, new)
        self._known: dict[tuple[str, str], list[Diagnostic]] = defaultdict(list)
        # While a file could not be read, a missing name might have been in it.
        was_unsure = old.unread_files.keys() - new.unread_files.keys()
        for fault in (
            (found for node in old.bi_nodes for found in old.diagnostics(node)) if was_unsure else self._before
        ):
            self._known[_key(fault)[1:]].append(fault)
        self._written = {(fault.node, _key(fault), fault.path, fault.line) for fault in self._after}

    @cached_property
    def fresh(self) -> list[Diagnostic]:
        """The faults that the change brings. One that is in a chart or in all of a view has no member."""
        if next(self._old.definitions(), None) is None:
            # Nothing shows that a project's first commit broke what was written before it.
            return []
        new = [fault for fault in self._after if not (self._is_known(fault) or self._was_unseen(fault))]
        # A stale entry in a list of columns is the fault of whatever starts to use it.
        stale = {place_of(fault) for fault in new if self._was_idle(place_of(fault))}
        standing = {place: [place] for place in (self.failed.keys() & self.failing.keys()) | stale}
        for fault in self._after:
            if (place := place_of(fault)) in self.failing and not self._old.has(place):
                standing.setdefault(place, list(map(place_of, self._forerunners(fault))))
        uses = (use for place, was in sorted(standing.items()) if was for use in self._new_uses(place, was))
        return [*(fault for fault in new if place_of(fault) not in stale), *uses]

    def _was_idle(self, place: Place) -> bool:
        is_idle = not self._old.has(place) or self._old.is_idle(place)
        is_listed = is_idle and self._new.is_listed(place)
        return place in self.failing and (is_listed or was_stale_before(place, self._old, self._new))

    def _forerunners(self, fault: Diagnostic) -> Iterator[Diagnostic]:
        return (known for known in self._known.get(_key(fault)[1:], ()) if self._is_same(known, fault))

    def _is_known(self, fault: Diagnostic) -> bool:
        if any(self._forerunners(fault)):
            return True
        missed = missed_by(fault, self._old, self._new)
        return bool(missed) and all(place in self.failed for place in missed)

    def _is_same(self, known: Diagnostic, fault: Diagnostic) -> bool:
        """Whether an old fault about the same name is this one, also where it was renamed or is now inherited."""
        was, now, is_namesake = place_of(known), place_of(fault), _key(known) == _key(fault)
        if self._old.has(now):
            return is_namesake and known.node == fault.node
        is_one_text = (known.node, _key(known), fault.path, fault.line) in self._written
        if known.node == fault.node:
            is_timeframe = is_one_text and are_of_one_group(known.member, fault.member)
            return is_namesake or is_timeframe or self._is_renamed(was, now)
        is_moved = not self._new.has(was) if fault.member else self._is_renamed(was, now)
        return is_namesake and (is_moved or is_one_text or known.node in self._new.ancestry(fault.node))

    def _is_renamed(self, was: Place, now: Place) -> bool:
        return not self._new.has(was) and _text(was, self._old) == _text(now, self._new)

    def _was_unseen(self, fault: Diagnostic) -> bool:
        """Whether a file that could not be read hid the fault: it is in that file, or in what builds on it."""
        is_hidden = fault.path in self._old.unread_files or is_among(place_of(fault), self._unseen)
        return is_hidden and not self._misses_a_removal(fault)

    def _misses_a_removal(self, fault: Diagnostic) -> bool:
        """Whether the change takes the name at fault out of something that the fault's node reads."""
        name = _name_at_fault(fault).rpartition(".")[2]
        places = (Place(node, name) for node in self._new.graph.parents(fault.node))
        return any(self._old.has(place) and not self._new.has(place) for place in places)

    @cached_property
    def _unseen(self) -> set[Place]:
        mended = self._old.unread_files.keys() - self._new.unread_files.keys()
        return {place for path in mended for place in made_with(path, self._new, self._old)}

    def _new_uses(self, field: Place, formerly: Iterable[Place]) -> Iterator[Diagnostic]:
        """A fault for each field or chart that starts to read one that was broken already, in those former places."""
        old, new, fault = self._old, self._new, self.failing[field]
        earlier = {Place(*edge[2:4]) for place in formerly for edge in old.graph.edges_from(place)}
        gone = [place for place in earlier if not new.has(place)]
        readers = dict.fromkeys(Place(*edge[2:4]) for edge in new.graph.edges_from(field))
        for reader in readers:
            if reader.node not in new.bi_nodes or reader in earlier or reader in self.failed:
                continue
            path, line = new.place(*reader)
            is_inherited = reader.column in {own.column for own in (field, *earlier)} - {None}
            is_timeframe = (path, line) == new.place(*field) and are_of_one_group(
                reader.column or "", field.column or ""
            )
            is_renamed = any(self._is_renamed(was, reader) for was in gone)
            if not old.has(reader) and (is_inherited or is_timeframe or is_renamed):
                continue
            if path not in old.unread_files or self._misses_a_removal(fault):
                name = name_of(*field)
                message = f"it uses `{name}`, which cannot run: {fault.message}"
                member = reader.column or ""
                yield replace(
                    fault, node=reader.node, member=member, message=message, path=path, line=line, subject=name
                )
