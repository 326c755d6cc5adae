"""All that a run asked about a project's files. Other files that give the same answers give the same results."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from lineage_gate.model import InputError
from lineage_gate.runtime import key_of

DOCUMENTATION = re.compile(
    r"(?:\.(?:md|mdx|rst|adoc|pdf|png|jpe?g|gif|svg|webp|drawio)|(?:^|/)(?:readme|licen[sc]e|notice|codeowners)(?:\.txt)?)$",
    re.IGNORECASE,
)


class FileQuestions(NamedTuple):
    """Paths start at the top of the tree."""

    folders: list[tuple[str, bool, tuple[str, ...]]]
    """Those that were listed, whether with their hidden folders, and the suffixes that were looked for."""
    files: list[str]
    ignorable: list[str]
    """The paths of which git was asked whether it ignores them."""


class Footprint:
    """The answers that one tree gave. A project's copies share it."""

    def __init__(self, known_ids: dict[str, str] | None = None) -> None:
        self.listings: dict[tuple[str, bool], list[str]] = {}
        self.suffixes: dict[tuple[str, bool], set[str]] = defaultdict(set)
        self.content_ids: dict[str, str] = {}
        self.ignored: dict[str, bool] = {}
        self.known_ids = {} if known_ids is None else known_ids
        """Also those that other footprints of this tree hold, so that no file is read twice for its id."""
        self.is_whole = True
        """False once a question ended in an error."""

    @contextmanager
    def asking(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            self.is_whole = False
            raise

    def questions(self) -> FileQuestions:
        folders = [(*own, tuple(sorted(self.suffixes[own]))) for own in sorted(self.listings)]
        return FileQuestions(folders, sorted(self.content_ids), sorted(self.ignored))

    def answers(self, questions: FileQuestions) -> str:
        """A digest of them. Documentation that nothing read or looked for does not count."""
        listings = ("\0".join(self._listed(*own)) for own in questions.folders)
        ids = "\0".join(map(self.content_ids.__getitem__, questions.files))
        return key_of(*listings, ids, repr([self.ignored[path] for path in questions.ignorable]))

    def _listed(self, folder: str, hidden: bool, suffixes: tuple[str, ...]) -> Iterator[str]:
        paths = self.listings[folder, hidden]
        return (own for own in paths if own.lower().endswith(suffixes) or not DOCUMENTATION.search(own))
