"""A commit, the index and the checkout as file trees.

All three list paths, follow links and enter submodules by the same code, so a clean checkout equals its commit.
"""

from __future__ import annotations

import os
import posixpath
import stat
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

from lineage_gate.model import InputError
from lineage_gate.workspace.blobs import Blobs
from lineage_gate.workspace.git import Repository, find_repository
from lineage_gate.workspace.tree import leaves_repository, read_file, without_skipped

_FILE, _LINK, _SUBMODULE = "100644", "120000", "160000"
_MOST_LINKS = 40


class _TreeEntry(NamedTuple):
    mode: str
    oid: str


class GitTree(ABC):
    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self._blobs = Blobs(repository)
        self._submodules: dict[str, GitTree | None] = {}
        self.consulted: set[str] = set()
        """The files and folders that were asked for, present or not, and the links and submodules on the way."""

    @cached_property
    def _entries(self) -> dict[str, _TreeEntry]:
        return dict(self._list())

    @abstractmethod
    def _list(self) -> Iterator[tuple[str, _TreeEntry]]: ...

    def commit_of(self, folder: str) -> str | None:
        """The commit that holds the folder as this tree does. None if it has edits that are not committed."""
        return None

    def files(self, folder: str, *, hidden: bool = False) -> list[str]:
        real = self._resolve(folder)
        if real is None:
            raise leaves_repository(folder)
        self.consulted.add(real)
        prefix = f"{folder}/" if folder else ""
        return [prefix + path for path in sorted(without_skipped(list(self._below(real)), hidden=hidden))]

    def read(self, path: str) -> bytes | None:
        real = self._resolve(path)
        if real is None:
            raise leaves_repository(path)
        self.consulted.add(real)
        if (entry := self._entries.get(real)) and entry.mode not in (_LINK, _SUBMODULE):
            return self._content(real, entry)
        submodule, rest = self._submodule_holding(real)
        return submodule.read(rest) if submodule else None

    def stored_id(self, path: str) -> str | None:
        if (entry := self._entries.get(path)) and entry.oid and entry.mode not in (_LINK, _SUBMODULE):
            self.consulted.add(path)
            return entry.oid
        return None

    def absent_submodules(self) -> dict[str, str]:
        """The commit of each submodule that is not checked out, and so counts as empty."""
        return {path: oid for path, oid in self.pins().items() if self._checkout_of(path) is None}

    def paths(self) -> set[str]:
        """Every path, also those in the hidden folders that `files` leaves out."""
        return {*self._entries, *self.files("")}

    def pins(self) -> dict[str, str]:
        """The commit of each submodule."""
        return {path: entry.oid for path, entry in self._entries.items() if entry.mode == _SUBMODULE}

    def _below(self, folder: str) -> Iterator[str]:
        submodule, rest = self._submodule_holding(folder)
        if submodule:
            yield from submodule._below(rest)
            return
        prefix = f"{folder}/" if folder else ""
        for path, entry in self._entries.items():
            if not path.startswith(prefix):
                continue
            name = path[len(prefix) :]
            if entry.mode == _SUBMODULE:
                if without_skipped([f"{name}/"]) and (submodule := self._submodule(path)):
                    yield from (f"{name}/{inner}" for inner in submodule._below(""))
            # Like dbt, we follow a link to a file and not one to a folder. One out of the repository fails when read.
            elif entry.mode != _LINK or self._resolve(path) is None or self.read(path) is not None:
                yield name

    def _resolve(self, path: str) -> str | None:
        """The path with its links followed. None if one leaves the repository."""
        if (entry := self._entries.get(path)) and entry.mode != _LINK:
            return path
        done, rest, links = "", path.split("/")[::-1], 0
        while rest:
            step = posixpath.normpath(posixpath.join(done, rest.pop()))
            if step == "..":
                return None
            if (entry := self._entries.get(step)) and entry.mode == _LINK and links < _MOST_LINKS:
                self.consulted.add(step)
                target = self._link_target(step, entry)
                if posixpath.isabs(target):
                    return None
                rest += target.split("/")[::-1]
                links += 1
            else:
                done = "" if step == "." else step
        return done

    def _link_target(self, path: str, entry: _TreeEntry) -> str:
        return os.fsdecode(self._content(path, entry))

    def _content(self, path: str, entry: _TreeEntry) -> bytes:
        if (data := self._blobs.read(entry.oid, partial(self._models_after, path))) is None:
            remedy = "Fetch it with `git fetch --refetch --no-filter`."
            raise InputError("its content is missing from this clone", path=path, remedy=remedy)
        return data

    @cached_property
    def _stored_sql(self) -> list[str]:
        return sorted(path for path, entry in self._entries.items() if entry.oid and path.endswith(".sql"))

    def _models_after(self, path: str) -> list[str]:
        """The object ids of the SQL files that follow one in its folder. Readers go through them in order."""
        start, folder = bisect_right(self._stored_sql, path), posixpath.dirname(path)
        following = self._stored_sql[start : start + 50] if path.endswith(".sql") else []
        return [self._entries[each].oid for each in following if each.rpartition("/")[0] == folder]

    def _submodule_holding(self, path: str) -> tuple[GitTree | None, str]:
        top = path
        while top and not ((entry := self._entries.get(top)) and entry.mode == _SUBMODULE):
            top = posixpath.dirname(top)
        return (self._submodule(top), path[len(top) + 1 :]) if top else (None, path)

    def _submodule(self, path: str) -> GitTree | None:
        self.consulted.add(path)
        if path not in self._submodules:
            checkout = self._checkout_of(path)
            self._submodules[path] = self._open_submodule(checkout, path) if checkout else None
        return self._submodules[path]

    def _checkout_of(self, submodule: str) -> Repository | None:
        folder = self.repository.top / submodule
        found = find_repository(folder)
        return found if found and found.top == folder else None

    def _open_submodule(self, checkout: Repository, path: str) -> GitTree:
        pinned = self._entries[path].oid
        if checkout.commit(pinned) is None:
            remedy = f"Run `git -C {path} fetch origin {pinned}`."
            raise InputError(f"the submodule lacks commit {pinned[:12]}", path=path, remedy=remedy)
        return CommitTree(checkout, pinned)

    def _records(self, *arguments: str) -> list[str]:
        return self.repository.git(*arguments).split("\0")[:-1]


class CommitTree(GitTree):
    def __init__(self, repository: Repository, commit: str) -> None:
        super().__init__(repository)
        self._commit = commit

    def commit_of(self, folder: str) -> str:
        return self._commit

    def _list(self) -> Iterator[tuple[str, _TreeEntry]]:
        for record in self._records("ls-tree", "-r", "-z", "--full-tree", self._commit):
            details, _, path = record.partition("\t")
            mode, _, oid = details.split()
            yield path, _TreeEntry(mode, oid)


class IndexTree(GitTree):
    """What the next commit would hold."""

    def _list(self) -> Iterator[tuple[str, _TreeEntry]]:
        # `git add --intent-to-add` leaves an empty entry, which no commit takes.
        intended = set(self._records("diff-files", "-z", "--name-only", "--diff-filter=A"))
        for record in self._records("ls-files", "-z", "--stage"):
            details, _, path = record.partition("\t")
            mode, oid, stage = details.split()
            if stage != "0":
                raise InputError("has an unresolved merge conflict", path=path, remedy="Resolve it and `git add` it.")
            if path not in intended:
                yield path, _TreeEntry(mode, oid)


class CheckoutTree(GitTree):
    """What a commit would hold after `git add --all`. An entry with no object id is read from the disk."""

    def commit_of(self, folder: str) -> str | None:
        edits = self.repository.ask("status", "--porcelain", "-unormal", "--", f":(literal){folder or '.'}")
        return self.repository.commit("HEAD") if edits == "" else None

    def _list(self) -> Iterator[tuple[str, _TreeEntry]]:
        top = os.fspath(self.repository.top)
        # Where git may not make links, it writes each as a file that holds the link's target.
        plain_links = self.repository.ask("config", "--type=bool", "core.symlinks") == "false"
        for record in self._records("ls-files", "-z", "-t", "--stage"):
            details, _, path = record.partition("\t")
            status, mode, oid, _ = details.split()
            on_disk = _mode_of(f"{top}/{path}")
            if mode == _SUBMODULE or (on_disk is None and status == "S"):
                # A sparse checkout leaves files out without deleting them.
                yield path, _TreeEntry(mode, oid)
            elif on_disk:
                yield path, _TreeEntry(_LINK, oid) if plain_links and mode == _LINK else _TreeEntry(on_disk, "")
        for path in self._records("ls-files", "-z", "--others", "--exclude-standard"):
            if on_disk := _mode_of(f"{top}/{path}"):
                yield path, _TreeEntry(on_disk, "")

    def _link_target(self, path: str, entry: _TreeEntry) -> str:
        return super()._link_target(path, entry) if entry.oid else (self.repository.top / path).readlink().as_posix()

    def _content(self, path: str, entry: _TreeEntry) -> bytes:
        return super()._content(path, entry) if entry.oid else read_file(self.repository.top / path, path)

    def _open_submodule(self, checkout: Repository, path: str) -> GitTree:
        return CheckoutTree(checkout)


def _mode_of(file: str) -> str | None:
    try:
        mode = os.lstat(file).st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return _FILE  # Reading it will say what is wrong.
    return _LINK if stat.S_ISLNK(mode) else _FILE if stat.S_ISREG(mode) else None
