"""What a model's `deprecation_date` means for its removal. The old side's date counts, so no change exempts itself."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, cached_property

from lineage_gate.diff.cause import Cause
from lineage_gate.diff.ledger import Changed, Ledger
from lineage_gate.model import Definition, Lineage, Place, name_of
from lineage_gate.model.consequences.deprecation import deadline, in_words
from lineage_gate.model.definition import LATEST, unversioned
from lineage_gate.model.wording import some_of

_MOST_NAMED = 3
_TABLE_READ = re.compile(r"""\b(?:from|join|using)\s+(?:[^\s.()]+\.)*["`\[]?(\w+)""", re.IGNORECASE)
_DATA_CHANGES = ("rows-changed", "column-changed", "column-removed", "column-renamed", "type-changed")
_DOUBTS = ("model-unverified", "broken-reference")


class Deprecations:
    """`today` may have to ask git, so it is called only where a date matters."""

    def __init__(self, ledger: Ledger, causes: Sequence[Cause], today: Callable[[], datetime]) -> None:
        self._old, self._new, self._changed = ledger.old, ledger.new, ledger.changed
        self._causes, self._today = causes, cache(today)

    def causes(self) -> list[Cause]:
        """The causes, with each removal judged by its date."""
        return [self._removal(own) if own.rule == "node-removed" else own for own in self._causes]

    def backdated(self, old: Lineage, new: Lineage) -> Iterator[Cause]:
        """The models whose date this change puts in the past, so that the next one could remove them unannounced."""
        dated = {node: date for node, own in new.definitions.items() if (date := deadline(own.deprecation_date))}
        # An artifact of an earlier release has no dates.
        if old.generator != new.generator and not any(own.deprecation_date for own in old.definitions.values()):
            return
        for node, date in dated.items():
            if node not in old.definitions or node not in self._new:
                continue
            was = deadline(old.definitions[node].deprecation_date)
            if was != date and date <= self._today() and not (was and was <= self._today()):
                message = f"{name_of(node)} gets a deprecation date that has already passed: {in_words(date)}"
                note = "Once nothing in the project reads it, a later change may remove it with no further notice."
                yield Cause("deprecation-backdated", node, None, message, self._new.place(node), notes=(note,))

    def _removal(self, cause: Cause) -> Cause:
        def noted(note: str) -> Cause:
            return replace(cause, notes=(*cause.notes, note))

        node, written = cause.node, self._written_date(cause.node)
        if not written:
            return cause
        if not (date := deadline(written)):
            return noted(f"Its deprecation date, `{written}`, cannot be read, so it counts as none.")
        start = f"Its deprecation date, {in_words(date)},"
        if date > self._today():
            return noted(f"{start} has not come yet.")
        if readers := self._staying_readers(cause):
            names = some_of([self._title(reader) for reader in readers], _MOST_NAMED)
            return noted(f"{start} has passed, but it is still read by {names}.")
        if moved := [own for own in self._old.graph.children(node) if self._differs_unreported(own)]:
            names = some_of([self._title(reader) for reader in moved], _MOST_NAMED)
            return noted(f"{start} has passed, but what takes its place may give other results in {names}.")
        if heir := self._heir(node):
            return noted(f"{start} has passed, but whoever still queries its table would now get {name_of(heir)}.")
        return replace(noted(f"{start} has passed, and nothing reads it any more."), is_harmless=True)

    def _written_date(self, node: str) -> str:
        """The name that a model's versions share goes only with the last of them, and so has the latest date."""
        definition = self._old.definition(node)
        if LATEST not in definition.relations:
            return definition.deprecation_date
        versions = [own for own in self._old.ids if unversioned(own) == node]
        dates = list(filter(None, (deadline(self._old.definition(own).deprecation_date) for own in versions)))
        is_over = len(dates) == len(versions) and not any(unversioned(own) == node for own in self._new.ids)
        return max(dates).isoformat() if dates and is_over else ""

    def _staying_readers(self, cause: Cause) -> list[str]:
        """Those that still name it. A reader that goes too is judged by a finding of its own."""
        old, new, node = self._old, self._new, cause.node
        readers = {own for own in old.graph.children(node) if self._stays_with(own)}
        name = _table_name(old.definition(node))
        # SQL that spells out the table's name now reads a source. One that the model was made from is another table.
        for table in self._tables_named.get(name, ()):
            if new.definition(table).kind == "source" and not self._is_made_from(node, table):
                readers.update(new.graph.children(table))
        for gone in (node, unversioned(node), name):
            if gone and gone not in new:
                readers.update(self._mentions.get(gone, ()))
        return sorted(readers | {*new.graph.children(node), *(place.node for place in cause.breaks)})

    def _stays_with(self, reader: str) -> bool:
        before = self._old.definition(reader)
        if reader not in self._new:
            # Only the old side has those that a log shows.
            return before.implicit
        return before == self._new.definition(reader) or any(own.broken for own in self._new.diagnostics(reader))

    def _is_made_from(self, node: str, table: str) -> bool:
        return table in self._old and node in dict(self._old.graph.impact([Place(table, None)]))

    @cached_property
    def _mentions(self) -> dict[str, set[str]]:
        """Who names each id, also with no edge, as in `run_query`. For a hook that spells one out, by table name."""
        found = defaultdict(set)
        for own in map(self._new.definition, self._new.ids):
            hooks = " ".join(str(own.settings.get(key, "")) for key in ("pre_hook", "post_hook"))
            tables = _TABLE_READ.findall(hooks.replace("\\n", " ").lower())
            for named in (*own.relations.values(), *dict(own.reads), *tables):
                found[named].add(own.id)
        return found

    def _differs_unreported(self, reader: str) -> bool:
        """Whether only the removal accounts for a difference, as in a model that follows the latest version."""
        if reader not in self._new or self._new.definition(reader).kind == "exposure":
            return False
        return bool(self._changed[reader] - self._reported.get(reader, set()))

    @cached_property
    def _reported(self) -> dict[str, Changed]:
        found: dict[str, Changed] = defaultdict(set)
        for cause in self._causes:
            if cause.may_break and cause.rule in _DATA_CHANGES:
                found[cause.node].add(cause.column and cause.column.lower())
            elif cause.rule in _DOUBTS:
                found[cause.node].update(self._changed.get(cause.node, ()))
        return found

    def _heir(self, node: str) -> str | None:
        """The node that builds a table of the very same name on the new side."""
        before = self._old.definition(node)
        others = map(self._new.definition, self._tables_named.get(_table_name(before), ()))
        return next((own.id for own in others if own.kind != "source" and own.aliases[:1] == before.aliases[:1]), None)

    @cached_property
    def _tables_named(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for node in self._new.ids:
            if (definition := self._new.definition(node)).kind in ("source", "model", "seed", "snapshot"):
                found[_table_name(definition)].append(node)
        return found

    def _title(self, node: str) -> str:
        definition = (self._new if node in self._new else self._old).definition(node)
        return f"{definition.noun} {definition.title}"


def _table_name(table: Definition) -> str:
    return (table.aliases[0] if table.aliases else table.name).rpartition(".")[2].lower()
