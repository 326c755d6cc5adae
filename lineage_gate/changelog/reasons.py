"""Finding the waiver that covered a change, also where its file came later or has been pruned."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from lineage_gate.model import Finding, FindingKey, InputError, LineageDiff
from lineage_gate.policy.waivers import VERSION, Waiver, parse_waiver, places_of
from lineage_gate.project.options import Options
from lineage_gate.project.side_pair import SidePair
from lineage_gate.workspace import WAIVER_FOLDER, Commit, Repository


@dataclass(slots=True)
class Explained:
    finding: Finding
    reason: str | None = None
    """That of its waiver."""


class _WaiverLine(NamedTuple):
    waiver: Waiver
    key: FindingKey
    commit: str | None
    """The one that wrote this state of the file. None for a file that is only known as the new side has it."""


class Reasons:
    """Commits must be asked about from the latest back, since an entry is spent on the last change before it."""

    def __init__(self, sides: SidePair, held: Iterable[Waiver]) -> None:
        self._sides = sides
        self._repository: Repository | None = None
        self._entries: dict[FindingKey, list[_WaiverLine]] = defaultdict(list)
        """By rule, node and column. The latest come first."""
        self._reasons: dict[str, str] = {}
        """The last wording in each file."""
        self._spent: set[tuple[str, FindingKey]] = set()
        self._waiting: dict[tuple[str, FindingKey], list[Explained]] = defaultdict(list)
        """The findings that may turn out to be part of what an entry names."""
        for waiver in held:
            self._add(waiver, None)

    def add_committed(self, repository: Repository, start: str, end: str) -> None:
        """Adds every state of the waivers that came after `start`, on whichever branch."""
        self._repository, prefix = repository, self._sides.prefix
        folder = f":(literal){posixpath.join(prefix, WAIVER_FOLDER)}"
        earlier = self._sides.old_waivers or set()
        for commit in repository.git(
            "rev-list", "--full-history", "--topo-order", end, f"^{start}", "--", folder
        ).split():
            # Of a merge, `-c` lists only the files that it takes from no parent.
            form = ("-r", "-c", "-z", "--root", "--name-only", "--no-commit-id")
            for file in repository.git("diff-tree", *form, commit, "--", folder).split("\0"):
                path = file.removeprefix(f"{prefix}/")
                if path.endswith((".yml", ".yaml")) and path not in earlier:
                    # A file that is gone or malformed there covered nothing.
                    with suppress(InputError):
                        self._add(parse_waiver(repository.git("cat-file", "blob", f"{commit}:{file}"), path), commit)

    def for_whole_range(self, diff: LineageDiff) -> list[Explained]:
        """The findings between the ends, with the reason of a waiver that covers exactly that."""

        def reason(finding: Finding) -> str | None:
            entries = (own for own in self._at(finding, diff) if own.waiver.version == VERSION or not self._repository)
            return next((self._reasons[own.waiver.path] for own in entries if _names(own, finding, diff)), None)

        return [Explained(own, reason(own)) for own in diff.findings]

    def for_commit(self, diff: LineageDiff, commit: Commit | None) -> list[Explained]:
        """Its findings with their reasons. With no commit, they are of edits that are not committed."""
        between = cache(self._between)
        return [self._explained(replace(own, edges=()), diff, commit, between) for own in diff.findings]

    def _explained(
        self,
        finding: Finding,
        diff: LineageDiff,
        commit: Commit | None,
        between: Callable[[str, str | None], LineageDiff | None],
    ) -> Explained:
        explained = Explained(finding)
        if not finding.grade:
            return explained
        entries = [own for own in self._at(finding, diff) if (own.waiver.path, own.key) not in self._spent]
        entries = [own for own in reversed(entries) if self._is_no_earlier(own, commit)]
        found = next((own for own in entries if _names(own, finding, diff)), None)
        covered = [explained]
        if not found and entries and commit and commit.parent:
            # A waiver for a branch of several commits names their sum, which starts at this commit or before it.
            nearest = entries[0]
            covered = self._waiting[nearest.waiver.path, nearest.key]
            covered.append(explained)
            span = between(commit.parent, nearest.commit)
            found = nearest if span and any(_names(nearest, own, span) for own in span.findings) else None
        if found:
            self._spent.add((found.waiver.path, found.key))
            for own in covered:
                own.reason = self._reasons[found.waiver.path]
        return explained

    def _between(self, start: str, end: str | None) -> LineageDiff | None:
        try:
            return SidePair(start, end, history_options(self._sides)).diff(whole=True)
        except InputError:
            return None

    def _is_no_earlier(self, entry: _WaiverLine, commit: Commit | None) -> bool:
        """Whether the file was still new. One that the commit's parent holds was for another change."""
        assert self._repository
        parent = commit.parent if commit else "HEAD"
        file = posixpath.join(self._sides.prefix, entry.waiver.path)
        if not parent:
            return True
        if self._repository.ask("cat-file", "-e", f"{parent}:{file}") is not None:
            return False
        return not (entry.commit and self._repository.is_ancestor(entry.commit, parent))

    def _at(self, finding: Finding, diff: LineageDiff) -> Iterator[_WaiverLine]:
        keys = (place for key in (finding.key, *finding.parts) for place in places_of(key, diff.old))
        return (entry for place in dict.fromkeys(keys) for entry in self._entries.get(place, ()))

    def _add(self, waiver: Waiver, commit: str | None) -> None:
        self._reasons.setdefault(waiver.path, waiver.reason)
        for key in waiver.entries:
            self._entries[key._replace(digest="")].append(_WaiverLine(waiver, key, commit))


def _names(entry: _WaiverLine, finding: Finding, diff: LineageDiff) -> bool:
    return entry.key in entry.waiver.matching([finding], diff.old)


def history_options(sides: SidePair) -> Options:
    """The options under which other revisions of the same project are read."""
    return sides.options if sides.new.holder else replace(sides.options, project=sides.home)
