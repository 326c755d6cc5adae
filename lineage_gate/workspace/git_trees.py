"""A commit, the index and the checkout as file trees.

All three list paths, follow links and enter submodules by the same code, so a clean checkout equals its commit.
"""

from __future__ import annotations

import os
import posixpath
import stat
from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, partial

from lineage_gate.model import InputError
from lineage_gate.workspace.blobs import Blobs
from lineage_gate.workspace.git import Repository, find_repository
from lineage_gate.workspace.tree import leaves_repository, read_file, without_skipped

_FILE, _LINK, _SUBMODULE = "100644", "120000", "160000"
_NO_FILE = ("", _LINK, _SUBMODULE)
_MOST_LINKS = 40

_Entry = tuple[str, str]
"""A mode and an object id."""
_ABSENT: _Entry = ("", "")


class GitTree(ABC):
    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self._blobs = Blobs(repository)
        self._submodules: dict[str, GitTree | None] = {}
        self._last_sql = ""
        self.consulted: set[str] = set()
        """The files and folders that were asked for, present or not, and the links and submodules on the way."""

    @cached_property
    def _recorded(self) -> dict[str, _Entry]:
        """What git has on record, by path."""
        return dict(self._list())

    @cached_property
    def _sorted_paths(self) -> list[str]:
        return sorted(self._recorded)

    @abstractmethod
    def _list(self) -> Iterator[tuple[str, _Entry]]: ...

    def _entry(self, path: str) -> _Entry:
        return self._recorded.get(path, _ABSENT)

    def _candidates(self, folder: str) -> Iterable[str]:
        """The paths below a folder that may have an entry."""
        return _starting_at(folder, self._sorted_paths)

    def commit_of(self, folder: str) -> str | None:
        """The commit that holds the folder as this tree does. None if it has edits that are not committed."""
        return None

    def files(self, folder: str, *, hidden: bool = False) -> list[str]:
        real = self._resolve(folder)
        if real is None:
            raise leaves_repository(folder)
        self.consulted.add(real)
        prefix = f"{folder}/" if folder else ""
        paths = sorted(without_skipped(self._below(real), hidden=hidden))
        return [prefix + path for path in paths] if prefix else paths

    def read(self, path: str) -> bytes | None:
        real = self._resolve(path)
        if real is None:
            raise leaves_repository(path)
        self.consulted.add(real)
        mode, oid = self._entry(real)
        if mode not in _NO_FILE:
            return self._content(real, oid)
        submodule, rest = self._submodule_holding(real)
        return submodule.read(rest) if submodule else None

    def stored_id(self, path: str) -> str | None:
        mode, oid = self._entry(path)
        if oid and mode not in _NO_FILE and self._blobs.are_as_stored:
            self.consulted.add(path)
            return oid
        return None

    def absent_submodules(self) -> dict[str, str]:
        """The commit of each submodule that is not checked out, and so counts as empty."""
        return {path: oid for path, oid in self.pins().items() if self._checkout_of(path) is None}

    def paths(self) -> set[str]:
        """Every path, also those in the hidden folders that `files` leaves out."""
        return {*(path for path in self._candidates("") if self._entry(path) != _ABSENT), *self.files("")}

    def pins(self) -> dict[str, str]:
        """The commit of each submodule."""
        return {path: oid for path, (mode, oid) in self._recorded.items() if mode == _SUBMODULE}

    def _below(self, folder: str) -> list[str]:
        submodule, rest = self._submodule_holding(folder)
        if submodule:
            return submodule._below(rest)
        names, start = [], len(folder) + 1 if folder else 0
        for path in self._candidates(folder):
            mode = self._entry(path)[0]
            # Like dbt, we follow a link to a file and not one to a folder. One out of the repository fails when read.
            if mode not in _NO_FILE or (mode == _LINK and (self._resolve(path) is None or self.read(path) is not None)):
                names.append(path[start:])
            elif mode == _SUBMODULE and without_skipped([f"{path[start:]}/"]) and (submodule := self._submodule(path)):
                names += (f"{path[start:]}/{inner}" for inner in submodule._below(""))
        return names

    def _resolve(self, path: str) -> str | None:
        """The path with its links followed. None if one leaves the repository."""
        if self._entry(path)[0] not in ("", _LINK):
            return path
        done, rest, links = "", path.split("/")[::-1], 0
        while rest:
            step = posixpath.normpath(posixpath.join(done, rest.pop()))
            if step == "..":
                return None
            mode, oid = self._entry(step)
            if mode == _LINK and links < _MOST_LINKS:
                self.consulted.add(step)
                target = self._link_target(step, oid)
                if posixpath.isabs(target):
                    return None
                rest += target.split("/")[::-1]
                links += 1
            else:
                done = "" if step == "." else step
        return done

    def _link_target(self, path: str, oid: str) -> str:
        return os.fsdecode(self._content(path, oid))

    def _content(self, path: str, oid: str) -> bytes:
        if (data := self._blobs.read(oid, partial(self._models_after, path))) is None:
            remedy = "Fetch it with `git fetch --refetch --no-filter`."
            raise InputError("its content is missing from this clone", path=path, remedy=remedy)
        self._last_sql = path if path.endswith(".sql") else self._last_sql
        return data

    @cached_property
    def _stored_sql(self) -> list[str]:
        return [path for path in self._sorted_paths if path.endswith(".sql")]

    def _models_after(self, path: str) -> list[str]:
        """The object ids of the SQL files that follow one in its folder, if a reader is going through them in order."""
        start, folder = bisect_right(self._stored_sql, path), posixpath.dirname(path)
        is_in_order = self._stored_sql[max(start - 2, 0) : start] == [self._last_sql, path]
        following = self._stored_sql[start : start + 50] if is_in_order else []
        return [oid for each in following if each.rpartition("/")[0] == folder and (oid := self._entry(each)[1])]

    def _submodule_holding(self, path: str) -> tuple[GitTree | None, str]:
        top = path
        while top and self._recorded.get(top, _ABSENT)[0] != _SUBMODULE:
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
        pinned = self._recorded[path][1]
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

    def _list(self) -> Iterator[tuple[str, _Entry]]:
        for record in self._records("ls-tree", "-r", "-z", "--full-tree", self._commit):
            details, _, path = record.partition("\t")
            mode, _, oid = details.split()
            yield path, (mode, oid)


class IndexTree(GitTree):
    """What the next commit would hold."""

    def _list(self) -> Iterator[tuple[str, _Entry]]:
        # `git add --intent-to-add` leaves an empty entry, which no commit takes.
        intended = set(self._records("diff-files", "-z", "--name-only", "--diff-filter=A"))
        for record in self._records("ls-files", "-z", "--stage"):
            details, _, path = record.partition("\t")
            mode, oid, stage = details.split()
            if stage != "0":
                raise InputError("has an unresolved merge conflict", path=path, remedy="Resolve it and `git add` it.")
            if path not in intended:
                yield path, (mode, oid)


class CheckoutTree(GitTree):
    """What a commit would hold after `git add --all`. An entry with no object id is read from the disk.

    It looks at the disk only where it is asked to, since a check of two commits wants nothing of it but the waivers.
    """

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository)
        self._top = os.fspath(repository.top)
        self._seen: dict[str, _Entry] = {}
        self._sparse: set[str] = set()
        """The files that a sparse checkout may leave out without deleting them."""

    def commit_of(self, folder: str) -> str | None:
        edits = self.repository.ask("status", "--porcelain", "-unormal", "--", f":(literal){folder or '.'}")
        return self.repository.commit("HEAD") if edits == "" else None

    def _list(self) -> Iterator[tuple[str, _Entry]]:
        for record in self._records("ls-files", "-z", "-t", "--stage"):
            details, _, path = record.partition("\t")
            status, mode, oid, _ = details.split()
            if status == "S":
                self._sparse.add(path)
            yield path, (mode, oid)

    @cached_property
    def _untracked(self) -> set[str]:
        return set(self._records("ls-files", "-z", "--others", "--exclude-standard"))

    @cached_property
    def _has_plain_links(self) -> bool:
        """Where git may not make links, it writes each as a file that holds the link's target."""
        return self.repository.ask("config", "--type=bool", "core.symlinks") == "false"

    def _candidates(self, folder: str) -> Iterable[str]:
        others = sorted(self._untracked) if os.access(f"{self._top}/{folder}", os.F_OK) else []
        return [*super()._candidates(folder), *_starting_at(folder, others)]

    def _entry(self, path: str) -> _Entry:
        if (entry := self._seen.get(path)) is None:
            entry = self._seen[path] = self._looked_up(path)
        return entry

    def _looked_up(self, path: str) -> _Entry:
        mode, _ = recorded = self._recorded.get(path, _ABSENT)
        on_disk = _mode_of(f"{self._top}/{path}")
        if mode == _SUBMODULE or (on_disk is None and path in self._sparse):
            return recorded
        if not (on_disk and (mode or path in self._untracked)):
            return _ABSENT
        return recorded if mode == _LINK and self._has_plain_links else (on_disk, "")

    def _link_target(self, path: str, oid: str) -> str:
        return super()._link_target(path, oid) if oid else (self.repository.top / path).readlink().as_posix()

    def _content(self, path: str, oid: str) -> bytes:
        return super()._content(path, oid) if oid else read_file(f"{self._top}/{path}", path)

    def _open_submodule(self, checkout: Repository, path: str) -> GitTree:
        return CheckoutTree(checkout)


def _starting_at(folder: str, paths: list[str]) -> list[str]:
    """Those of the sorted paths that lie below the folder."""
    # `0` is the character after `/`.
    return paths[bisect_left(paths, f"{folder}/") : bisect_left(paths, f"{folder}0")] if folder else paths


def _mode_of(file: str) -> str | None:
    try:
        mode = os.lstat(file).st_mode
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
    except OSError:
        return _FILE  # Reading it will say what is wrong.
    return _LINK if stat.S_ISLNK(mode) else _FILE if stat.S_ISREG(mode) else None
