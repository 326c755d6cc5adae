"""The patterns of `targets` and `protect`, which pick nodes and columns."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache

from lineage_gate.model.definition import REMAINDER, Definition, unversioned


class Patterns:
    """Each is a glob over a name or id, a column as `NAME.COLUMN`, `tag:NAME`, or a path as in .gitignore.

    The last one that fits decides, and one with a leading `!` decides against. Letter case does not count.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self._last_first = [_NodePattern(text) for text in reversed(texts)]

    def deciding(self, definition: Definition, columns: Sequence[str | None]) -> list[str | None]:
        """The last pattern that fits each column. None among the columns stands for the node as a whole."""
        whole, of_columns = None, []
        for own in self._last_first:
            if own.fits_node(definition):
                whole = own.text
                break
            if own.names_columns_of(definition):
                of_columns.append(own)
        return [next((own.text for own in of_columns if name and own.fits_column(name)), whole) for name in columns]

    def picking(self, definition: Definition, column: str | None = None) -> str | None:
        """The pattern that picks the column, or with no column the node as a whole."""
        [last] = self.deciding(definition, [column])
        return last if last and not last.startswith("!") else None

    def idle(self, nodes: Iterable[tuple[Definition, Iterable[str]]]) -> list[str]:
        """The patterns that fit none of these nodes and their columns. It takes no more nodes than it needs."""
        idle, nodes = self._last_first[::-1], iter(nodes)
        while idle and (node := next(nodes, None)):
            idle = [own for own in idle if not own.fits_any(*node)]
        return [own.text for own in idle]


_compiled = lru_cache(maxsize=64)(Patterns)


@dataclass(frozen=True, slots=True)
class TargetPatterns:
    """What a config says about targets. What `protect` picks is one, even if `targets` takes it out."""

    targets: tuple[str, ...] = ()
    protect: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # A bad pattern is refused where it is read.
        _compiled(self.targets)
        _compiled(self.protect)

    def __bool__(self) -> bool:
        return bool(self.targets or self.protect)

    def deciding(self, definition: Definition, columns: Sequence[str | None]) -> list[tuple[str, str] | None]:
        """For each column, the config's key and the pattern that makes it a target or takes it out."""
        of_targets, of_protect = (_compiled(own).deciding(definition, columns) for own in (self.targets, self.protect))
        return [
            ("protect", guard) if guard and not guard.startswith("!") else ("targets", own) if own else None
            for own, guard in zip(of_targets, of_protect, strict=True)
        ]

    def verdicts(self, definition: Definition, columns: Sequence[str | None]) -> list[bool | None]:
        """For each column, whether it is made a target or is taken out. None where no pattern says."""
        return [None if own is None else not own[1].startswith("!") for own in self.deciding(definition, columns)]


class _NodePattern:
    def __init__(self, text: str) -> None:
        # Imported here, since most configs have no pattern.
        from pathspec import GitIgnoreSpec

        self.text = text
        self._glob = text.removeprefix("!").strip().lower()
        self._node, _, self._column = self._glob.rpartition(".")
        self._path = GitIgnoreSpec.from_lines([self._glob.removeprefix("./")])

    def fits_any(self, definition: Definition, columns: Iterable[str]) -> bool:
        if self.fits_node(definition):
            return True
        return self.names_columns_of(definition) and any(own == REMAINDER or self.fits_column(own) for own in columns)

    def fits_node(self, definition: Definition) -> bool:
        if self._glob.startswith("tag:"):
            return any(fnmatchcase(tag.lower(), self._glob.removeprefix("tag:").strip()) for tag in definition.tags)
        path = definition.path.lower()
        return _names(self._glob, definition) or fnmatchcase(path, self._glob) or self._path.match_file(path)

    def names_columns_of(self, definition: Definition) -> bool:
        return bool(self._node) and _names(self._node, definition)

    def fits_column(self, column: str) -> bool:
        if column == REMAINDER:
            # What a star carries may hold the named column, and always holds others.
            return self._column == "*" or not self.text.startswith("!")
        return fnmatchcase(column.lower(), self._column)


def _names(glob: str, definition: Definition) -> bool:
    """Whether it fits the node's name or id. A model's name stands for all its versions."""
    ids = filter(None, (definition.id, unversioned(definition.id)))
    names = [name for own in ids for name in (own, own.partition(".")[2])]
    if definition.framework and definition.kind != "source":
        # Whether its id has the schema depends on the tool, and on its namesakes.
        table = definition.relation.split(".")
        names += [table[-1], ".".join(table[-2:]), f"{definition.kind}.{table[-1]}"]
    return any(fnmatchcase(name.lower(), glob) for name in names)
