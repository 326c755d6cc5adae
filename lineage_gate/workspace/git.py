"""Asking git about a repository. Nothing here changes it."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from lineage_gate.model import InputError

# A hook inherits these. They describe the repository that is committing, and would mislead git in any other.
_HOOK_VARIABLES = frozenset(
    f"GIT_{name}"
    for name in (
        *("DIR", "WORK_TREE", "COMMON_DIR", "INDEX_FILE", "PREFIX"),
        *("OBJECT_DIRECTORY", "ALTERNATE_OBJECT_DIRECTORIES"),
    )
)
_USUAL_BRANCHES = ("main", "master", "trunk", "develop")
_NAME_A_BASE = "Name the old side, as in `lineage-gate check origin/main`"
_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_LOGIN_IN_URL = re.compile(r"(?<=://)[^/\s]*@")


class Commit(NamedTuple):
    id: str
    parent: str | None
    """The first one, which a shallow clone may lack."""
    date: str
    subject: str


class NoMergeBase(InputError):
    """The commit where HEAD left the default branch cannot be found."""


@dataclass(frozen=True)
class Repository:
    top: Path
    git_folder: Path
    common_folder: Path
    """What the checkouts of one clone share, such as the objects."""
    environment: Mapping[str, str] = field(repr=False, compare=False)

    def git(self, *arguments: str) -> str:
        """What a command prints, less the last line end."""
        done = _run(self.top, self.environment, arguments)
        if done.returncode:
            raise InputError(f"`git {arguments[0]}` failed: {_error_text(done)}", path=str(self.top))
        return _printed(done)

    def ask(self, *arguments: str) -> str | None:
        """What a command prints, or None if it fails, for commands that answer "no" that way."""
        done = _run(self.top, self.environment, arguments)
        return None if done.returncode else _printed(done)

    def folder_of(self, path: Path) -> str:
        """A folder of the checkout as a path from its top."""
        return "/".join(path.resolve().relative_to(self.top).parts)

    def ignores(self, folder: str) -> bool:
        return bool(folder) and self.ask("check-ignore", "--quiet", "--", f"./{folder}") is not None

    def tracked(self, folder: Path) -> set[Path]:
        """The index's files in the topmost folder on the way to this one. A link or submodule counts as a file."""
        first = folder.relative_to(self.top).parts[:1] or (".",)
        return {self.top / path for path in self.git("ls-files", "-z", "--", f":(literal){first[0]}").split("\0")[:-1]}

    def commit(self, revision: str) -> str | None:
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def time_of(self, commit: str) -> datetime:
        """When it was committed, which for a rebased or squashed commit is later than when it was written."""
        return datetime.fromtimestamp(int(self.git("rev-list", "-1", "--timestamp", commit).split()[0]), UTC)

    def last_commit(self, tip: str, paths: Sequence[str]) -> Commit | None:
        """The latest commit, from the tip along first parents, that edits one of the paths."""
        form = ("--max-count=1", "--first-parent", "--encoding=UTF-8", "--format=%cs %s")
        if not (listed := self.git("rev-list", *form, tip, "--", *(f":(literal){path}" for path in paths))):
            return None
        _, commit, date, subject = re.split("[ \n]", listed, maxsplit=3)
        # Only the object itself still names a parent that a shallow clone has cut off.
        parent = re.match(r"tree \w+\nparent (\w+)", self.git("cat-file", "commit", commit))
        return Commit(commit, parent[1] if parent else None, date, subject)

    def refs(self, *names: str) -> dict[str, str]:
        """The commit of each of these full names that exists. Unlike `commit`, it takes no other ref in its place."""
        listed = self.git("for-each-ref", "--format=%(refname) %(objectname) %(*objectname)", "--", *names)
        return {row[0]: row[2] or row[1] for row in (line.split(" ") for line in listed.split("\n")) if row[0] in names}

    def refuse_ambiguous(self, revision: str) -> None:
        """Refuses a name for which git would silently take a stray tag or branch, such as a tag `main`."""
        name = split_steps(revision)[0]
        if name in ("", "HEAD"):
            return
        found = self.refs(*(f"refs/{kind}/{name}" for kind in ("heads", "remotes", "tags")))
        if found and re.fullmatch("[0-9a-f]{7,39}", name):
            found |= {oid: oid for oid in self.git("rev-parse", f"--disambiguate={name}").split()}
        if len(set(found.values())) > 1:
            remedy = f"Write {' or '.join(f'`{ref}`' for ref in found)}."
            raise InputError("is ambiguous: it names more than one commit", path=name, remedy=remedy)
        remote, _, branch = name.partition("/")
        if found and branch and f"refs/remotes/{name}" not in found and remote in self.git("remote").split():
            remedy = f"Fetch `{branch}` from {remote}, or write `{next(iter(found))}`."
            raise InputError("is a local branch or tag, and not the remote's branch", path=name, remedy=remedy)

    def is_ancestor(self, commit: str, of: str) -> bool:
        return self.ask("merge-base", "--is-ancestor", "--end-of-options", commit, of) is not None

    @property
    def operation(self) -> str | None:
        """What git has begun and not finished, such as `merge` or `rebase`."""
        return next((name for file, name in _OPERATIONS.items() if (self.git_folder / file).exists()), None)

    @property
    def has_temporary_index(self) -> bool:
        """Whether this is a hook of `git commit --all` or `git commit FILE`, whose index is dropped if it fails."""
        return self.environment.get("GIT_INDEX_FILE", "").endswith(".lock")

    def merge_base(self, tip: str) -> str | None:
        """Where the checkout left a branch. While a merge is under way, the files hold the merged commits too."""
        file = self.git_folder / "MERGE_HEAD"
        merging = file.read_text(encoding="ascii", errors="replace").split() if file.is_file() else []
        return self.ask("merge-base", "--end-of-options", tip, "HEAD", *merging)

    def tags(self, globs: Sequence[str]) -> list[str]:
        """The tags that match a glob, newest first."""
        if not globs:
            return []
        order = ("--sort=-version:refname", "--sort=-creatordate")
        return self.git("tag", "--list", "--no-column", *order, "--", *globs).splitlines()

    @property
    def is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    def unknown_revision(self, revision: str) -> InputError:
        name = revision.removeprefix("origin/")
        if ".." in revision:
            remedy = "A range is not a side: name the old and the new one apart, as in `lineage-gate check main HEAD`."
        elif self.is_shallow and any(mark in revision for mark in "~^"):
            remedy = "This clone is shallow: fetch its history with `git fetch --unshallow`."
        elif self.commit(f"origin/{revision}"):
            remedy = f"Did you mean `origin/{revision}`?"
        elif self.is_shallow:
            # A clone of one branch keeps no other under `origin/` unless it is told to.
            wanted = name if name == revision else f"{name}:refs/remotes/{revision}"
            remedy = f"Check the spelling. This clone is shallow, so it may need `git fetch --depth=1 origin {wanted}`."
        else:
            remedy = "Check the spelling, or run `git fetch` if it is new."
        return InputError("no such file, directory or git revision", path=revision, remedy=remedy)

    def default_branch(self) -> str | None:
        """The branch that pull requests go to, such as `origin/main`. A remote's copy comes before the local one."""
        return (ref := self._default_ref()) and ref.split("/", 2)[2]

    def default_tip(self) -> str | None:
        return (ref := self._default_ref()) and self.refs(ref).get(ref)

    def _default_ref(self) -> str | None:
        refs = self.git("for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes")
        targets = dict(line.split(" ") for line in refs.splitlines())
        remotes = sorted({ref.split("/")[2] for ref in targets if ref.startswith("refs/remotes/")})
        remotes.sort(key=lambda remote: remote != "origin")
        candidates = [targets.get(f"refs/remotes/{remote}/HEAD") for remote in remotes]
        for name in (*_USUAL_BRANCHES, self.ask("config", "init.defaultBranch")):
            candidates += [*(f"refs/remotes/{remote}/{name}" for remote in remotes), f"refs/heads/{name}"]
        # The only branch of a clone may well be the one under review, and would pass against itself.
        if len(targets) == 1 and not self.ask("remote"):
            candidates += targets
        return next((ref for ref in candidates if ref in targets), None)

    def default_base(self) -> str | None:
        """The merge base of HEAD and the default branch. None before the first commit."""
        ref = self._default_ref()
        if ref is None and self.commit("HEAD") is None:
            return None
        in_ci = "In CI, fetch the whole history (`fetch-depth: 0`)."
        if ref is None:
            raise NoMergeBase("cannot tell which branch is the default one", remedy=f"{_NAME_A_BASE}. {in_ci}")
        if base := self.merge_base(ref):
            return base
        branch = self.default_branch()
        if self.is_shallow:
            cause = f"this shallow clone lacks the commit where HEAD left {branch}"
            raise NoMergeBase(cause, remedy=f"Run `git fetch --unshallow`. {in_ci}")
        raise NoMergeBase(f"HEAD shares no history with {branch}", remedy=f"{_NAME_A_BASE}.")


def split_steps(revision: str) -> tuple[str, str]:
    """The name that a revision starts from, and the steps from there.

    >>> split_steps("origin/main~2")
    ('origin/main', '~2')
    """
    name, steps = re.split(r"(?=[~^]|@\{)|$", revision, maxsplit=1)
    return name, steps


def find_repository(folder: Path) -> Repository | None:
    """The repository whose checkout holds the folder, or would if the folder existed."""
    try:
        return require_repository(folder)
    except InputError:
        return None


def require_repository(folder: Path) -> Repository:
    """The repository that holds the folder. Raises `InputError` with git's own reason when there is none."""
    folder = folder.resolve()
    start = next(path for path in (folder, *folder.parents) if path.is_dir())
    inherited = {**os.environ, "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}
    clean = {name: value for name, value in inherited.items() if name not in _HOOK_VARIABLES}
    found = _run(start, clean, ("rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir"))
    if found.returncode:
        raise InputError(_error_text(found))
    top, git_folder, common = ((start / line).resolve() for line in _printed(found).split("\n"))
    if clean != inherited:
        committing = _run(Path.cwd(), inherited, ("rev-parse", "--absolute-git-dir"))
        if not committing.returncode and Path(_printed(committing)).resolve() == git_folder:
            placed = inherited | {"GIT_DIR": str(git_folder), "GIT_WORK_TREE": str(top)}
            return Repository(top, git_folder, common, placed)
    return Repository(top, git_folder, common, clean)


def _run(
    folder: Path, environment: Mapping[str, str], arguments: tuple[str, ...]
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            ["git", *arguments], cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True
        )
    except OSError as error:
        raise InputError(f"git cannot be run: {error.strerror}", remedy="Install git.") from error


def _printed(done: subprocess.CompletedProcess[bytes]) -> str:
    return os.fsdecode(done.stdout).removesuffix("\n")


def _error_text(done: subprocess.CompletedProcess[bytes]) -> str:
    return _LOGIN_IN_URL.sub("", " ".join(done.stderr.decode(errors="replace").split()).removeprefix("fatal: "))
