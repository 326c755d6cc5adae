"""A side's nodes by the words that they go by and that they mention, before most of them are rendered."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import fields
from functools import partial
from operator import attrgetter

from lineage_gate.model.definition import Deferred, Definition
from lineage_gate.model.slicing.mentions import Mentions, mentions_of, word_of

Entry = Definition | Deferred

_FIELDS = attrgetter(*(own.name for own in fields(Definition)))


class _Words:
    """The two sides share one. It holds what either mentions, which is at least what each does."""

    def __init__(self) -> None:
        self.named: dict[str, list[str]] = defaultdict(list)
        self.naming: dict[str, list[str]] = defaultdict(list)
        self.others: list[tuple[str, str]] = []
        self.capitals: set[str] = set()
        self.disabled: dict[str, list[str]] = {}
        self._latest: dict[str, Mentions] = {}

    def names_of(self, node: str) -> list[str]:
        """Less those of its folders and tags."""
        names = self._latest[node].names.split("\n") if node in self._latest else []
        return [own for own in (*names, *self.disabled.get(node, ())) if not own.startswith(("/", "tag:"))]

    def add(self, node: str, mentions: Mentions) -> None:
        if self._latest.get(node) == mentions:
            return
        self._latest[node] = mentions
        for found, words in ((self.named, mentions.names), (self.naming, mentions.reads)):
            for word in words.split("\n"):
                found[word].append(node)
        if mentions.others:
            self.others.append((node, mentions.others))
        if mentions.capitals:
            self.capitals.update(mentions.capitals.split("\n"))


class NodeIndex:
    """The new side's index is made with the old side's as `earlier`."""

    def __init__(self, earlier: NodeIndex | None = None, *, needs_schema: bool = False) -> None:
        self.earlier = earlier
        self.needs_schema = needs_schema
        """Whether a table's name counts as mentioned only after a dot."""
        self.suspects: set[str] = set()
        """The nodes whose definitions may differ from the earlier side's, whatever their inputs are."""
        self.waiting: dict[str, Callable[[Definition | None], Mentions]] = {}
        """The nodes whose mentions are known only once they are built, each with what then gives them."""
        self.needs_whole = False
        """Whether the index cannot stand for the side, as where two nodes have one id."""
        self.keep: Callable[[Set[str]], None] = lambda _: None
        """Stores what only holds while all ancestors stay the same. It is given the scope."""
        self.state = ""
        """A digest of all that the side's tables are made from. Empty where the reader cannot tell."""
        self._entries: dict[str, Callable[[str], Entry | None]] = {}
        self._words: _Words = earlier._words if earlier else _Words()

    @property
    def ids(self) -> Set[str]:
        """A deferred node is among them even if it turns out to be disabled."""
        return self._entries.keys()

    def add(self, node: str, entry_of: Callable[[str], Entry | None], mentions: Mentions) -> None:
        self.needs_whole |= node in self._entries
        self._entries[node] = entry_of
        self._words.add(node, mentions)

    def add_disabled(self, node: str, names: Iterable[str]) -> None:
        """It is no node, but a `ref` to it differs from one to nothing."""
        self._words.disabled[node] = list(names)

    def add_entries(self, entries: Iterable[Entry]) -> None:
        """For entries that cost nothing more to make. They are compared with the earlier side's at once."""
        for entry in entries:
            before = self.earlier.entry(entry.id) if self.earlier else None
            if isinstance(entry, Definition) and isinstance(before, Definition) and is_same(before, entry):
                self.needs_whole |= entry.id in self._entries
                self._entries[entry.id] = partial(_given, entry)
                continue
            self.suspects.add(entry.id)
            if isinstance(entry, Deferred):
                self.waiting[entry.id] = partial(_mentions, entry.id)
            self.add(entry.id, partial(_given, entry), _mentions(entry.id, entry))

    def replace_entries(self, entries: Sequence[Entry]) -> None:
        """As `add_entries`, but they take the place of any with the same id."""
        for entry in entries:
            self._entries.pop(entry.id, None)
        self.add_entries(entries)

    def settle(self, definition_of: Callable[[str], Definition | None]) -> None:
        """Builds the waiting nodes, and adds what they mention."""
        for node in sorted(self.waiting):
            self._words.add(node, self.waiting[node](definition_of(node)))
        self.waiting.clear()

    def entry(self, node: str) -> Entry | None:
        return self._entries[node](node) if node in self._entries else None

    def named(self, words: Iterable[str]) -> list[str]:
        """The nodes of either side that may go by one of the words."""
        return sorted({node for word in words for node in self._words.named.get(word, ())})

    def naming(self, words: Iterable[str]) -> list[str]:
        """The nodes of either side that may mention one of the words."""
        return sorted({node for word in words for node in self._words.naming.get(word, ())})

    def mentioning(self, words: Set[str]) -> list[str]:
        """As `naming`, and those that have one of the words without reading a node by it. It looks at every node."""
        wanted = re.compile("|".join(f"^{re.escape(word)}$" for word in words), re.MULTILINE)
        others = (node for node, own in self._words.others if any(word in own for word in words) and wanted.search(own))
        return sorted({*self.naming(words), *others})

    def names_of(self, node: str) -> list[str]:
        """The words by which a template may refer to it."""
        return self._words.names_of(node)

    def readers_of(self, node: str) -> list[str]:
        """The nodes that may mention it, going by the index alone."""
        return self.naming(self.names_of(node))

    def is_spelled_alike(self, words: Set[str]) -> bool:
        """Whether every node writes these words in lower case. It cannot be told while some are waiting."""
        return not self.waiting and self._words.capitals.isdisjoint(words)


def _given(entry: Entry, _node: str) -> Entry:
    return entry


def _mentions(node: str, entry: Entry | None) -> Mentions:
    return mentions_of(entry) if isinstance(entry, Definition) else Mentions.of([node, word_of(node)])


def is_same(one: Definition | None, other: Definition | None) -> bool:
    """Whether they agree in every field. Equality leaves out paths, tags and more, which findings also depend on."""
    if one is other or one is None or other is None:
        return one is other
    pairs = zip(_FIELDS(one), _FIELDS(other), strict=True)
    return all(first is second or (first == second and repr(first) == repr(second)) for first, second in pairs)
