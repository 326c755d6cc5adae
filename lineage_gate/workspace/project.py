"""A project's files as readers see them."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import GenericAlias
from typing import Any, TypeVar

from lineage_gate.model import InputError
from lineage_gate.runtime import Cache, Codec, codec_for, key_of
from lineage_gate.workspace.bi_files import BiMount, bi_tool_of
from lineage_gate.workspace.config import Config
from lineage_gate.workspace.config_file import CONFIG_NAMES, parse_config, path_matcher
from lineage_gate.workspace.footprint import FileQuestions, Footprint
from lineage_gate.workspace.text import decode
from lineage_gate.workspace.tree import DirectoryTree, FileTree, MemoryTree, blob_id, without_skipped
from lineage_gate.workspace.yaml_text import YAML_CODEC, load_yaml

_T = TypeVar("_T")

WAIVER_FOLDER = "ci/accepted"
_MAY_HOLD_SECRETS = re.compile(r"(?:^|/)(?:profiles|packages|package-lock|dependencies)\.ya?ml$", re.IGNORECASE)


class NothingToRead(InputError):
    """The folder holds no project. For a base from before the project began, that is an empty side."""


class _Listing:
    """Sorted paths. Each reader looks for its own suffixes, and need not go through the files of the others."""

    def __init__(self, paths: list[str], asked: set[str]) -> None:
        """`asked` gets each suffix that is looked for."""
        self.paths, self._asked = paths, asked
        self._by_extension: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            self._by_extension[path.rpartition(".")[2].lower()].append(path)

    def ending_in(self, suffixes: tuple[str, ...]) -> list[str]:
        self._asked.update(suffixes)
        if "" in suffixes:
            return list(self.paths)
        paths = self.paths
        if all("." in suffix for suffix in suffixes):
            extensions = {suffix.rpartition(".")[2] for suffix in suffixes}
            paths = sorted(path for extension in extensions for path in self._by_extension[extension])
        return [path for path in paths if path.lower().endswith(suffixes)]


class Project:
    """A folder of a file tree, with its config. Paths are relative to it. They may go up, but not out of the tree."""

    def __init__(
        self,
        tree: FileTree,
        folder: str,
        config: Config,
        working_tree: FileTree | None = None,
        is_ignored: Callable[[str], bool] | None = None,
        cache: Cache | None = None,
        mounts: Sequence[BiMount] = (),
        left_out: frozenset[str] = frozenset(),
        footprints: tuple[Footprint, Footprint] | None = None,
    ) -> None:
        self.tree = tree
        self.folder = folder
        self.config = config
        self.working_tree = working_tree
        """In a git repository: the untracked files on the disk, such as an ignored `dbt_packages/`."""
        self.cache = cache or Cache()
        """Readers' results by file content, shared by both sides of a check."""
        self.mounts = mounts
        """The BI folders that come from elsewhere than the tree."""
        self.footprints = footprints or (Footprint(), Footprint())
        """What was asked of the tree, and of the working tree."""
        self._footprint = self.footprints[0]
        self._is_ignored = is_ignored
        self._left_out = left_out
        self._is_excluded = path_matcher(tuple(config.exclude))
        self._listings: dict[tuple[str, bool], _Listing] = {}
        self._yaml_texts: dict[str, str] = {}
        """Every reader searches these, and they can be most of a project's bytes, so all share one copy."""
        self._content_ids: dict[str, str] = {}
        self._held: dict[str, bytes | None] = {}
        self._waivers: list[str] | None = None
        self._documents: dict[str, Any] = {}
        self._has_arrows: dict[str, bool] = {}
        self._in_bi_paths: set[str] | None = None

    def with_config(self, config: Config) -> Project:
        return self._with(config=config)

    def with_cache(self, cache: Cache) -> Project:
        return self._with(cache=cache)

    def without(self, paths: Iterable[str]) -> Project:
        """The project with these files left out of its listings."""
        return self._with(left_out=self._left_out.union(paths))

    def with_new_footprints(self) -> Project:
        return self._with(footprints=(Footprint(), Footprint()))

    def _with(self, **changes: Any) -> Project:
        kept = {"config": self.config, "cache": self.cache, "mounts": self.mounts, "left_out": self._left_out}
        given: dict[str, Any] = {"folder": self.folder, "footprints": self.footprints, **kept, **changes}
        return Project(self.tree, working_tree=self.working_tree, is_ignored=self._is_ignored, **given)

    def untracked(self) -> Project | None:
        """The same folder of the working tree."""
        if self.working_tree is None:
            return None
        footprints = self.footprints[1], Footprint()
        return Project(self.working_tree, self.folder, self.config, cache=self.cache, footprints=footprints)

    def asked(self, of_tree: FileQuestions, of_working_tree: FileQuestions) -> tuple[Footprint, Footprint]:
        """New footprints that have the answers to these."""
        footprints = tuple(Footprint(own.known_ids) for own in self.footprints)
        top = self._with(folder="", config=Config(), footprints=footprints)
        on_disk = top.untracked() or Project(MemoryTree({}), "", Config(), footprints=top.footprints[::-1])
        for project, questions in ((top, of_tree), (on_disk, of_working_tree)):
            for folder, hidden, _ in questions.folders:
                project._listed(folder, hidden)
            for path in questions.files:
                project.content_id(path)
            for path in questions.ignorable:
                project.ignores(path)
        return top.footprints

    def with_bi(self, folders: Sequence[str], mounts: Sequence[BiMount]) -> Project:
        """The project with these in place of its `bi_paths`. The mounts give the files of some."""
        mounts = [*self.mounts, *mounts]
        paths = dict.fromkeys([*(mount.folder for mount in mounts), *(own for own in folders if own != ".")])
        config = replace(self.config, bi_paths=tuple(paths))
        return self._with(config=config, mounts=mounts)

    @property
    def top(self) -> Path | None:
        """Where the tree's top is on the disk, or would be if it were checked out."""
        return next((own.top for own in (self.working_tree, self.tree) if isinstance(own, DirectoryTree)), None)

    def at(self, folder: str) -> Project:
        """The project in another folder of the same tree, with the config that is there."""
        project = self._with(folder=folder, config=Config(), mounts=(), left_out=frozenset())
        found = {name: data for name in CONFIG_NAMES if (data := project.read_bytes(name)) is not None}
        if len(found) > 1:
            raise InputError(f"{CONFIG_NAMES[1]} is there too", path=CONFIG_NAMES[0], remedy="Keep one of the two.")
        return next((project.with_config(parse_config(data, name)) for name, data in found.items()), project)

    def holds(self, path_in_tree: str) -> bool:
        """Whether a folder of the tree lies in this project's, and is not hidden or excluded."""
        path = posixpath.relpath(f"/{path_in_tree}", f"/{self.folder}") + "/"
        return bool(without_skipped([path])) and not self._is_excluded(path)

    def ignores(self, path: str) -> bool:
        """Whether git would leave the file out of a commit."""
        full = self._in_tree(path)
        return self._footprint.ignored.setdefault(full, self._is_ignored is not None and self._is_ignored(full))

    def files(self, folder: str = "", suffixes: tuple[str, ...] = ("",), *, hidden: bool = False) -> list[str]:
        """The files below a folder that end in one of the lower-case suffixes, in any case, less `exclude`."""
        return self._listing(folder, hidden).ending_in(suffixes)

    def files_to_account_for(self) -> Sequence[str]:
        """All of them, for a caller that takes any documentation to be harmless. So it is in no footprint."""
        return self._listing("", hidden=False).paths

    def _listing(self, folder: str, hidden: bool) -> _Listing:
        if (folder, hidden) not in self._listings:
            asked = self._footprint.suffixes[self._in_tree(folder), hidden]
            self._listings[folder, hidden] = _Listing(self._listed(folder, hidden), asked)
        return self._listings[folder, hidden]

    def _listed(self, folder: str, hidden: bool) -> list[str]:
        top, shown = self._in_tree(folder), posixpath.normpath(folder)
        skip, prefix = len(top) + 1 if top else 0, "" if shown == "." else f"{shown}/"
        with self._footprint.asking():
            paths = self._footprint.listings.get((top, hidden)) or self.tree.files(top, hidden=hidden)
        self._footprint.listings[top, hidden] = paths
        paths = [prefix + path[skip:] for path in paths] if top != prefix[:-1] else paths
        paths = [path for path in paths if path not in self._left_out] if self._left_out else paths
        paths = [path for path in paths if not self._is_replaced(path)] if self.mounts else paths
        return [path for path in paths if not self._is_excluded(path)] if self.config.exclude else paths

    def files_in_bi_paths(self, suffixes: tuple[str, ...]) -> set[str]:
        """As `files`, for those folders. Only this lists what a mount gives, so only the BI readers come by it."""
        if self._in_bi_paths is None:
            self._in_bi_paths = {path for folder in self.config.bi_paths for path in self._in_bi_folder(folder)}
        return {path for path in self._in_bi_paths if path.lower().endswith(suffixes)}

    def _in_bi_folder(self, folder: str) -> Iterator[str]:
        mounts = [mount for mount in self.mounts if mount.folder == folder]
        yield from (path for mount in mounts for path in mount.files() if not self._is_excluded(path))
        if not any(mount.is_shared for mount in mounts):
            yield from self.files(folder)

    def _is_replaced(self, path: str) -> bool:
        return any(mount.replaces(path) for mount in self.mounts) and bool(bi_tool_of(self.tree, self._in_tree(path)))

    def comes_back(self, path: str) -> bool:
        """Whether a path that starts by going up comes back into the project's folder, as `../dbt/a.yml` may."""
        return (
            path.startswith("../") and not self._is_outside(path) and self._in_tree(path).startswith(f"{self.folder}/")
        )

    def waiver_paths(self) -> list[str]:
        # A project may well exclude `ci/` from what is analysed.
        if self._waivers is None:
            self._waivers = self.with_config(Config()).files(WAIVER_FOLDER, (".yml", ".yaml"))
        return [path for path in self._waivers if not path.rpartition("/")[2].startswith(".")]

    def read_bytes(self, path: str) -> bytes | None:
        """None for a missing file. A git-ignored one, such as `profiles.yml`, comes from the disk for every side."""
        if path in self._held:
            return self._held[path]
        with self._footprint.asking():
            data = self._read_anywhere(path)
        content = "" if data is None else self._stored_id(path) or blob_id(data)
        if self._noted(path, content) != content:
            # The file was edited during the run, so results of its new content may be kept under its old id.
            self.cache.keep_private()
        return data

    def _noted(self, path: str, content: str) -> str:
        """The first id that the file was seen to have."""
        if not self.mounts:
            full = self._joined(path)
            content = self._footprint.content_ids[full] = self._footprint.known_ids.setdefault(full, content)
        return self._content_ids.setdefault(path, content)

    def hold(self) -> None:
        """Keeps the files that were asked about so far, so that they stay as they are if the folder changes or goes."""
        self._held = {path: self.read_bytes(path) for path in list(self._content_ids)}

    def _read_anywhere(self, path: str) -> bytes | None:
        if not (mounts := [mount for mount in self.mounts if mount.covers(path)]):
            return self._read_own(path)
        data = next((found for mount in mounts if (found := mount.read(path)) is not None), None)
        return data if data is not None or self._is_outside(path) else self._read_own(path)

    def read_included(self, path: str, by: str) -> str | None:
        """The text of a file that the BI file `by` includes. Another checkout gives one only to its own BI files."""
        for mount in self.mounts:
            if (data := mount.read_included(path, by)) is not None:
                return decode(data)
        return None if self._is_outside(path) else self.read_text(path)

    def _read_own(self, path: str) -> bytes | None:
        full = self._in_tree(path)
        if (data := self.tree.read(full)) is not None or self.working_tree is None:
            return data
        data = self.working_tree.read(full)
        return data if data is not None and self.ignores(path) else None

    def read_text(self, path: str) -> str | None:
        if path in self._yaml_texts:
            return self._yaml_texts[path]
        data = self.read_bytes(path)
        if data is None:
            return None
        text = decode(data)
        if path.endswith((".yml", ".yaml")):
            self._yaml_texts[path] = text
        self._has_arrows[path] = "<<<<<<< " in text or ">>>>>>> " in text
        return text

    def content_id(self, path: str) -> str:
        """Files with the same one have the same content. A committed file is not read. Empty for a missing file."""
        if path not in self._content_ids:
            known = None if self.mounts else self._footprint.known_ids.get(self._joined(path))
            if (known := self._stored_id(path) if known is None else known) is None:
                self.read_bytes(path)
            else:
                self._noted(path, known)
        return self._content_ids[path]

    def _stored_id(self, path: str) -> str | None:
        if self.mounts and any(mount.covers(path) for mount in self.mounts):
            return None
        if "./" in path:
            return None if self._is_outside(path) else self.tree.stored_id(self._in_tree(path))
        return self.tree.stored_id(self._joined(path))

    def _joined(self, path: str) -> str:
        """The path in the tree, not normalised, since that takes longer than finding a file's id."""
        return f"{self.folder}/{path}" if self.folder else path

    def fact_of(self, path: str, question: str, kind: Any, work: Callable[[], _T]) -> _T:
        """What `work` finds in a file: a `kind`, or None. It runs once for each content and `question`."""
        key, codec = key_of(question, self.content_id(path)), _codec_of_fact(kind)
        known: tuple[_T] = self.cache.find(key, codec) or self.cache.keep(key, codec, (work(),))
        return known[0]

    def search(self, path: str, question: str, kind: Any, work: Callable[[str], _T]) -> _T:
        """As `fact_of`, for work on the file's `searchable_text`."""
        return self.fact_of(path, question, kind, lambda: work(self.searchable_text(path)))

    def may_have_conflict(self, path: str) -> bool:
        """Whether the file has anything like git's conflict markers. One that a reader has read is not read again."""

        def has_arrows() -> bool:
            if path not in self._has_arrows:
                self.read_text(path)
            return self._has_arrows.get(path, False)

        return self.fact_of(path, "arrows", bool, has_arrows)

    def searchable_text(self, path: str) -> str:
        """The text without zero bytes, so that a file in UTF-16 with no mark is found and refused, not overlooked."""
        return self.read_keyed(path)[0].replace("\0", "")

    def read_keyed(self, path: str) -> tuple[str, str]:
        """The text, empty for a missing file, and its `content_id`."""
        return self.read_text(path) or "", self.content_id(path)

    def read_yaml(self, path: str) -> Any:
        """The file's document, or None if it is missing or empty. Readers share it, so none may change it."""
        if path not in self._documents:
            key, codec = key_of("yaml", self.content_id(path)), None if may_hold_secrets(path) else YAML_CODEC
            if not (document := self.cache.find(key, codec)):
                document = load_yaml(self.read_keyed(path)[0], path)
                if document:
                    self.cache.keep(key, codec, document)
            self._documents[path] = document
        return self._documents[path]

    def _in_tree(self, path: str) -> str:
        full = posixpath.normpath(posixpath.join(self.folder, path))
        if _leaves(full):
            raise InputError("lies outside the repository", path=path, remedy="Use a path inside it.")
        return "" if full == "." else full

    def _is_outside(self, path: str) -> bool:
        return _leaves(posixpath.normpath(posixpath.join(self.folder, path)))


def may_hold_secrets(path: str) -> bool:
    """Nothing of such a file goes into the cache on the disk."""
    return bool(_MAY_HOLD_SECRETS.search(path))


@cache
def _codec_of_fact(kind: Any) -> Codec:
    """A fact is kept in a tuple, since the cache takes None for no result."""
    return codec_for(GenericAlias(tuple, kind | None))


def _leaves(path_in_tree: str) -> bool:
    return path_in_tree == ".." or path_in_tree.startswith(("../", "/"))
