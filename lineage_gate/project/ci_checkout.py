"""A CI job's clone, which usually holds one commit. This is the only code that fetches."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from lineage_gate.model import InputError
from lineage_gate.project.ci_access import Settings, credentials, variables_for
from lineage_gate.workspace import CommitTree, Repository, find_repository, require_repository, split_steps

_FETCH_MORE = "Check out with `fetch-depth: 0`, or name another revision in the `base` input."
_CHECK_OUT = "Run actions/checkout before this Action. In a container, install git before that."
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules")


def first_with_commit(folders: Sequence[Path], commits: Sequence[str]) -> Path | None:
    """The first folder whose clone has one of the commits checked out, or as a parent of that one."""
    for folder in folders:
        with suppress(InputError):
            checkout = CiCheckout(folder)
            if {checkout.head, *checkout.parents()}.intersection(commits):
                return folder
    return None


class CiCheckout:
    def __init__(self, folder: Path, server_url: str = "", token: str = "") -> None:
        """The token is sent to the server alone, and only when a fetch without it fails."""
        try:
            self._repository = require_repository(folder)
        except InputError as error:
            # git's own words on a checkout of another user's hold the remedy.
            raise InputError(error.cause, remedy="" if "safe.directory" in error.cause else _CHECK_OUT) from error
        self._server_url = server_url
        self._credentials = credentials(server_url, token)
        self._complaint = ""
        self._home = "origin"
        """The remote or URL that has the target branch. Empty if there is none that can be trusted."""
        if (head := self._repository.commit("HEAD")) is None:
            raise InputError("the repository has no commit", remedy=_CHECK_OUT)
        self.head = head
        self.folder_of = self._repository.folder_of

    def parents(self) -> list[str]:
        """HEAD's parents, read from the commit itself, because git hides the parents at the edge of a shallow clone."""
        header = self._repository.git("cat-file", "commit", self.head).partition("\n\n")[0]
        return re.findall(r"^parent (\w+)$", header, re.MULTILINE)

    def holds(self, commit: str) -> bool:
        """Whether the commit is HEAD or one before it."""
        if commit == self.head or commit in self.parents():
            return True
        self._fetch_history("origin", self.head)
        return self._repository.is_ancestor(commit, self.head)

    def has_file(self, commit: str, path: str) -> bool:
        """Asks the tree, since a partial clone may lack the file's content."""
        entry = self._repository.ask("ls-tree", "--full-tree", commit, "--", f":(literal){path}") or ""
        return entry.split(" ")[1:2] == ["blob"]

    def target_repository(self, name: str, pull_request: object) -> None:
        """Takes branches from the repository `OWNER/NAME` from now on. `origin` may be a fork, with its own `main`."""
        url = (self._repository.ask("config", "remote.origin.url") or "").lower().rstrip("/").removesuffix(".git")
        if not name or url.endswith((f"/{name.lower()}", f":{name.lower()}")):
            return
        # Under another address, such as a mirror's, the repository shows itself by the pull request's refs.
        is_on_server = urlsplit(self._server_url).hostname in re.split("[/@:]", url)
        refs = f"refs/pull/{pull_request}/*"
        if is_on_server or (pull_request and not self._ask_remote("ls-remote", "origin", refs)):
            self._home = f"{self._server_url}/{name}" if self._server_url else ""

    def obtain(self, revision: str) -> str:
        """The commit that a revision names, fetched if the clone lacks it."""
        name, steps = split_steps(revision)
        commit = self._tip(name)
        if commit and steps and self._repository.commit(f"{commit}{steps}") is None:
            self._fetch_history(self._home or "origin", commit)
        if commit and steps:
            commit = self._repository.commit(f"{commit}{steps}")
        if commit is None:
            raise self._missing(f"the base `{revision}` is not in this clone and cannot be fetched")
        return commit

    def merge_base(self, branch: str, known_tip: str = "") -> str:
        """Where HEAD left the branch. `known_tip` serves when the branch cannot be had, or has taken HEAD in since."""
        if tip := self._branch_tip(branch):
            base = self._merge_base(tip, branch)
            if base != self.head or not known_tip:
                return base
        return self._merge_base(self.obtain(known_tip or f"refs/remotes/origin/{branch}"), branch)

    def lazy_fetch_settings(self) -> Settings:
        """The credentials, if this is a partial clone whose missing files git cannot fetch without them."""
        is_partial = self._repository.ask("config", "--type=bool", "remote.origin.promisor") == "true"
        if is_partial and self._credentials and self._repository.ask("ls-remote", "origin", "HEAD") is None:
            return self._credentials
        return []

    def complete(self, base: str, project: Path) -> None:
        """Fetches what the clone lacks of the base's files. What cannot be had is an error only if it is read."""
        if self._repository.ask("config", "remote.origin.promisor"):
            # For a diff, git fetches the missing files in one request. Reading them would make one for each.
            folder = f":(literal){self.folder_of(project) or '.'}"
            self._ask_remote("diff-tree", "-r", "--shortstat", base, self.head, "--", folder)
        self._fetch_pins(self._repository, base)

    def _fetch_pins(self, repository: Repository, commit: str) -> None:
        if not (repository.top / ".gitmodules").exists():
            return
        for path, pin in CommitTree(repository, commit).pins().items():
            own = find_repository(repository.top / path)
            if own and own.top == repository.top / path and (own.commit(pin) or self._fetch_tip("origin", pin, own)):
                self._fetch_pins(own, pin)

    def _tip(self, name: str) -> str | None:
        """The commit of a name. A branch is the remote's, and comes before a tag, which git itself would prefer."""
        if re.fullmatch("[A-Z_]*HEAD|@", name):
            return self._repository.commit(name)
        if re.fullmatch("[0-9a-f]{40,}", name):
            fetched = (self._fetch_tip(source, name) for source in dict.fromkeys((self._home, "origin")))
            return self._repository.commit(name) or next(filter(None, fetched), None)
        branch = re.sub("^(?:(?:refs/remotes/)?origin|refs/heads)/", "", name)
        if tip := self._branch_tip(branch):
            return tip
        if self._home != "origin" and self._repository.refs(f"refs/heads/{branch}", f"refs/remotes/origin/{branch}"):
            return None
        self._repository.refuse_ambiguous(name)
        return self._repository.commit(name) or (self._fetch_tip(self._home, name) if branch == name else None)

    def _branch_tip(self, branch: str) -> str | None:
        ref = f"refs/remotes/origin/{branch}"
        copy = self._repository.refs(ref).get(ref) if self._home == "origin" else None
        # A shallow checkout renews no other branch, so a runner that keeps its workspace may have a stale copy.
        if copy and not self._repository.is_shallow:
            return copy
        return self._fetch_tip(self._home, f"refs/heads/{branch}") or copy

    def _merge_base(self, tip: str, branch: str) -> str:
        if tip == self.head or self.parents() == [tip]:
            return tip
        # Across a shallow edge git finds no common commit, or one that is too old.
        if self._home not in ("", "origin"):
            self._fetch_history("origin", self.head)
        self._fetch_history(self._home or "origin", tip)
        if base := self._repository.merge_base(tip):
            return base
        raise self._missing(f"cannot find the commit where HEAD left `{branch}`")

    def _missing(self, cause: str) -> InputError:
        return InputError(f"{cause} ({self._complaint})" if self._complaint else cause, remedy=_FETCH_MORE)

    def _fetch_tip(self, source: str, name: str, submodule: Repository | None = None) -> str | None:
        # A colon or star would make the name a refspec that writes to the clone's branches.
        if not (source and name) or re.search(r"[:*]|^[+-]", name):
            return None
        clone = submodule or self._repository
        # With a depth, git would make a whole clone shallow.
        depth = ["--depth=1"] if clone.is_shallow else []
        is_fetched = self._ask_remote(*_FETCH, *depth, source, name, clone=clone) is not None
        return clone.commit("FETCH_HEAD") if is_fetched else None

    def _fetch_history(self, source: str, commit: str) -> None:
        if self._repository.is_shallow and self._ask_remote(*_FETCH, "--unshallow", source, commit) is None:
            self._ask_remote(*_FETCH, "--unshallow", source)

    def _ask_remote(self, *arguments: str, clone: Repository | None = None) -> str | None:
        """What a command prints, or None if it fails with the token too."""
        clones = [clone := clone or self._repository]
        if self._credentials:
            environment = {**clone.environment, **variables_for(self._credentials, clone.environment)}
            clones.append(replace(clone, environment=environment))
        for each in clones:
            try:
                return each.git(*arguments)
            except InputError as error:
                self._complaint = error.cause
        return None
