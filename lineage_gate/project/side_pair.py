"""Finding the two sides that a command names, and loading them for the comparison."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from lineage_gate.deploy.refresh_need import may_need_refresh
from lineage_gate.model import FilePart, InputError, Lineage, LineageDiff, Node
from lineage_gate.project.bi.folders import BiFolders, with_folders_of
from lineage_gate.project.bi.gaps import (
    imported_faults,
    refuse_bare_bi,
    refuse_blind_edit,
    unread_by_artifact,
    unreviewed_checkout,
)
from lineage_gate.project.bi.review import bi_review
from lineage_gate.project.bi.stored import folder_of, untracked_folders
from lineage_gate.project.loading import LoadedSide, Loader
from lineage_gate.project.moves import moved_from
from lineage_gate.project.narrowing import Narrowing
from lineage_gate.project.narrowing.kept_diffs import NearDiff
from lineage_gate.project.options import Options
from lineage_gate.project.project_files import configs_below
from lineage_gate.project.sides import (
    OpenedSide,
    Spec,
    base_side,
    branch_base,
    errors_in,
    index_side,
    open_project,
    open_side,
    working_side,
)
from lineage_gate.workspace import GitTree, NothingToRead, Project, find_repository

_NOT_IN_A_MANIFEST = (
    "Only one side is a dbt manifest, so these are not compared: templated hooks and names, package versions, "
    "vars outside the compiled SQL, and semantic files other than dbt's."
)
_NO_LIGHTDASH = (
    "Between a dbt manifest and an artifact, edits to Lightdash's fields cannot be seen. "
    "Name the project's folder in place of the artifact."
)
_CHECK_IT_OUT = "Run `git submodule update --init`, or list it under `exclude` in lineage-gate.yml."
_MODEL_FOLDERS = ("models", "macros", "seeds", "snapshots", "definitions", "includes")
_NO_LEFTOVERS = (
    "An earlier release wrote {}, so edits to run hooks and to files and keys that are not read cannot be seen. "
    "Write it again with `lineage-gate extract`."
)
_NO_FRAMEWORK = (
    "{} was written by a release that did not read {}, so edits to that project may not be seen. "
    "Name a revision as the old side, or write it again there with `lineage-gate extract`."
)


class SidePair:
    """The old and the new side of a run. A side that is None is the default one."""

    def __init__(
        self,
        old: Spec | OpenedSide | None,
        new: Spec | OpenedSide | None,
        options: Options,
        *,
        staged: bool = False,
        merge_base: bool = False,
        loader: Loader | None = None,
    ) -> None:
        if staged and new is not None:
            raise InputError("--staged makes the index the new side", remedy="Leave out NEW, or --staged.")
        if merge_base and new is not None:
            raise InputError("--merge-base is about the branch that is checked out", remedy="Leave out NEW.")
        self.notices: list[str] = []
        """Sentences about the run itself, for a log."""
        self.options = options
        self._loader = loader or Loader(options)
        self._given = {Path(options.catalog): "--catalog"} if options.catalog else {}
        review = bi_review(options, old, new)
        folder = review.home if review else options.project
        if new is not None:
            self.new = open_side(new, folder)
            # In `check main dbt/`, the revision's `dbt/` is meant.
            is_in_git = self.new.project and self.new.project.working_tree
            is_default = set(folder.parts) <= {".."}
            folder = self.new.directory if self.new.directory and is_in_git and is_default else folder
        else:
            self.new = index_side(folder) if staged else working_side(folder)
        if merge_base:
            old = branch_base(folder, old, self.notices)
        self.old = base_side(folder, staged=staged) if old is None else open_side(old, folder)
        self.cautions: list[str] = []
        """Sentences on what the verdict could not check."""
        self._unseen: list[str] = []
        self._narrowing: Narrowing | None = None
        self.near: NearDiff | None = None
        """The diff of slices, if one was made."""
        if review:
            self.old, self.new = review.laid_over(self.old), review.laid_over(self.new)
            review.refuse_empty([self.old, self.new])
            self.notices.append(f"The sides are this repository's BI files, and {options.project} serves both.")
        else:
            self.old = self._read_like_new(self.old)
            self._read_same_bi(may_lack=staged)
        self.home = self.new.directory or folder
        """The folder that waivers are written to."""
        self.staged = staged
        if old is None and not staged:
            self.notices.append(f"Comparing {self.new.label} with {self.old.label}.")
            if _head_is_base(folder):
                self.notices.append("That is HEAD, so only uncommitted edits are checked. Name OLD to check commits.")
        if self.new.directory and self.new.files and self.new.files.working_tree:
            self.notices += _unfinished_operation(self.new.directory)
        elif staged and merge_base:
            self.notices += _unfinished_operation(folder)
        if self.new.files and (below := _dbt_project_below(self.new.files)):
            self.notices.append(f"There is no dbt_project.yml here, but there is one in {below}/. See --project.")
        for path in configs_below(self.new.files) if self.new.files else ():
            self.notices.append(f"{path} and the waivers beside it count only with --project for that folder.")

    @property
    def prefix(self) -> str:
        """The project's folder from the repository's root."""
        if self.new.reviewed:
            return self.new.reviewed.folder
        repository = find_repository(self.home)
        return repository.folder_of(self.home) if repository else ""

    @property
    def waiver_homes(self) -> tuple[Path, ...]:
        """The folders on the disk whose waivers count."""
        return (self.home,) if self.new.holder else (self.home, self.options.project)

    @property
    def old_waivers(self) -> set[str] | None:
        """The paths of the waivers that the old side holds. None for a manifest or an earlier release's artifact."""
        held = set(self.old.reviewed.waiver_paths()) if self.old.reviewed else None
        stored = self._loaded[0].content if self.old.document else None
        if isinstance(stored, Lineage) and stored.leftovers is not None:
            return {*stored.waivers, *(held or ())}
        return held

    def is_foreign(self, path: str) -> bool:
        """Whether a file of the project lies in another repository than the one under review."""
        mounts = [mount for side in (self.new, self.old) if side.project for mount in side.project.mounts]
        if self.new.holder:
            return not any(mount.read(path) is not None for mount in mounts if not mount.is_shared)
        contents = self.near.diff.near if self.near else (own.content for own in self._loaded)
        stored = [own for own in contents if isinstance(own, Lineage)]
        return any(folder_of(own, path) in untracked_folders(own) for own in stored)

    def source_line(self, path: str, line: int) -> str | None:
        try:
            text = self.new.files.read_text(path) if self.new.files else None
        except InputError:
            return None
        lines = (text or "").split("\n")
        return lines[line - 1] if text and 0 < line <= len(lines) else None

    def diff(
        self, query_logs: Sequence[Path] = (), openlineage: Sequence[Path] = (), *, whole: bool = False
    ) -> LineageDiff:
        """Only the nodes near the edit are analysed where that is enough, unless the caller needs the `whole` sides."""
        self._given |= dict.fromkeys(query_logs, "--query-log") | dict.fromkeys(openlineage, "--openlineage")
        self._refuse_unseen_submodules()
        diff = None if whole or query_logs or openlineage else self._near_diff()
        diff = diff or self._whole_diff(query_logs, openlineage)
        return self._with_refresh_command(diff) if may_need_refresh(diff) else diff

    def _whole_diff(self, query_logs: Sequence[Path], openlineage: Sequence[Path]) -> LineageDiff:
        # Imported here, so that what only extracts or loads a lineage does not pay for the diff.
        from lineage_gate.project.pipeline import compare_sides

        consumers_of = partial(self._consumers, query_logs, openlineage)
        diff = compare_sides(*self._loaded, self._loader, consumers_of, self.new.time)
        if diff.old.nodes and diff.old.leftovers is None and diff.new.leftovers and not self._loaded[0].manifest:
            self.notices.append(_NO_LEFTOVERS.format(self.old.label))
        self._account_for_bi(diff)
        self._account_for_frameworks()
        return diff

    def _near_diff(self) -> LineageDiff | None:
        self._narrowing = Narrowing.of(self.old, self.new, self._loader)
        if not (self._narrowing and (near := self._narrowing.near)):
            return None
        self.near = near
        self.cautions += near.cautions
        self._refuse_blind_edit(self._unseen, near.diff)
        return self._narrowing.with_whole_sides(near.diff)

    def to_plan_with(self, diff: LineageDiff) -> LineageDiff:
        """The diff, with slices for its sides if a build plan can be made from those."""
        return self._narrowing.to_plan_with(diff) if diff.slices and self._narrowing else diff

    @cached_property
    def project_name(self) -> str | None:
        """The new side's name in `dbt_project.yml`, if known. For an artifact, that of the folder to build in."""
        settings = None
        with suppress(InputError):
            files = self.new.files or open_project(self.options.project)
            settings = files.read_yaml("dbt_project.yml") if files.read_bytes("dbt_project.yml") else None
        name = settings.get("name") if isinstance(settings, dict) else None
        return name if isinstance(name, str) and "{" not in name else None

    def _with_refresh_command(self, diff: LineageDiff) -> LineageDiff:
        from lineage_gate.deploy.refresh_command import with_refresh_command
        from lineage_gate.deploy.tools.protocol import ToolCall

        call = ToolCall(vars=self.options.vars, project_name=self.project_name)
        planned = with_refresh_command(self.to_plan_with(diff), call)
        return replace(planned, old=diff.old, new=diff.new, aligned=diff.aligned)

    def _read_same_bi(self, *, may_lack: bool) -> None:
        folders = BiFolders([self.new, self.old], self.options.bi, may_lack=may_lack)
        if self.old.project and self.new.project:
            before, after = self.old.project.config, self.new.project.config
            if set(before.bi_paths) - set(after.bi_paths):
                file = after.path or before.path
                self.cautions.append(f"This change takes a folder out of `bi_paths` in {file}. It still counts here.")
        self.new, self.old = folders.applied_to(self.new), folders.applied_to(self.old)
        self.notices += folders.notices
        self.cautions += unreviewed_checkout(self.new, self.options.reviewed)
        self._unseen = folders.unseen

    def _account_for_frameworks(self) -> None:
        from lineage_gate.project.reconcile.earlier_frameworks import frameworks_unknown_to

        old, new = (own.content for own in self._loaded)
        if self.old.document and isinstance(old, Lineage) and isinstance(new, Lineage):
            self.cautions += [_NO_FRAMEWORK.format(self.old.label, own) for own in frameworks_unknown_to(old, new)]

    def _account_for_bi(self, diff: LineageDiff) -> None:
        old, new = (own.content for own in self._loaded)
        unseen = self._unseen
        if isinstance(old, Lineage) and isinstance(new, Lineage):
            if self.old.document:
                self.cautions += unread_by_artifact(self.old.label, old, new)
                unseen = [folder for folder in unseen if folder not in (old.bi_folders or ())]
            if self.new.document:
                self.cautions += unread_by_artifact(self.new.label, new, old)
            self.cautions += imported_faults(old, new, self.new.files.config.bi_paths if self.new.files else ())
        self._refuse_blind_edit(unseen, diff)

    def _refuse_blind_edit(self, unseen: Sequence[str], diff: LineageDiff) -> None:
        try:
            refuse_blind_edit(unseen, diff)
        except InputError as error:
            # A hook must let a colleague who has no checkout commit.
            if not self.staged:
                raise
            self.cautions.append(f"Not checked here: {error}")

    def ledger(self, diff: LineageDiff) -> list[FilePart] | None:
        """What became of each edited file and key. None unless both sides are read from files."""
        from lineage_gate.project.edit_ledger import edit_ledger

        homes = [folder.resolve() for folder in (self.home, self.old.directory) if folder]
        files = ((path.resolve(), flag) for path, flag in self._given.items())
        given = {f.relative_to(home).as_posix(): flag for f, flag in files for home in homes if f.is_relative_to(home)}
        return edit_ledger(*self._loaded, diff, given)

    def _consumers(self, query_logs: Sequence[Path], event_files: Sequence[Path], old: Lineage) -> list[Node]:
        """The users in the query logs and the jobs in the OpenLineage events."""
        projects = [(side, side.project) for side in (self.old, self.new) if side.project]
        if not (query_logs or event_files or any(project.config.openlineage for _, project in projects)):
            return []
        from lineage_gate.consumers.openlineage import configured_events, job_consumers, read_event_files
        from lineage_gate.consumers.usage import logged_consumers

        users, summary = logged_consumers(query_logs, old, self.options.dialect)
        if query_logs:
            self.notices.append(summary)
        events, namespace = read_event_files(event_files), None
        # The events of both sides count, so that deleting a job's events does not hide it.
        for side, project in projects:
            namespace = namespace or project.config.openlineage_namespace
            with errors_in(side.label, side.directory):
                events += configured_events(project)
        return users + job_consumers(old, events, namespace)

    @cached_property
    def _loaded(self) -> tuple[LoadedSide, LoadedSide]:
        """Both sides. One is empty where git shows that the project was not there yet, or is gone."""
        old = self._load(self.old)
        if self.old.document and isinstance(old, LoadedSide) and isinstance(old.content, Lineage):
            self.new = with_folders_of(self.new, old.content)
        new = self._load(self.new)
        if isinstance(new, NothingToRead):
            # Only git can show that a project was deleted. Otherwise this is the wrong folder.
            was_deleted = self.old.may_be_empty and not isinstance(old, NothingToRead)
            if not (was_deleted or self._is_yet_to_be_staged()):
                raise new
            new = LoadedSide(self._loader.analyse([]), files=self.new.files)
        if isinstance(old, NothingToRead):
            self.notices.append(f"There is no project in {self.old.label}, so everything counts as added.")
            old = LoadedSide(self._loader.analyse([]), files=self.old.files)
        if not (old.files or new.files):
            old, new = map(self._loader.with_given_bi, (old, new))
        if bool(old.manifest) != bool(new.manifest):
            self.notices.append(_NOT_IN_A_MANIFEST)
            other = new if old.manifest else old
            stored = (
                other.content.definitions.values() if isinstance(other.content, Lineage) and not other.files else ()
            )
            if any(own.bi_tool == "Lightdash" for own in stored):
                self.cautions.append(_NO_LIGHTDASH)
        return old, new

    def _load(self, side: OpenedSide) -> LoadedSide | NothingToRead:
        try:
            loaded = self._loader.load(side)
            if isinstance(loaded.content, Lineage):
                refuse_bare_bi(side, loaded.content, self.options.project)
            return loaded
        except NothingToRead as error:
            if not side.may_be_empty:
                raise
            return error

    def _is_yet_to_be_staged(self) -> bool:
        """Whether the SQL is on the disk but not yet staged. A hook must let such early commits through."""
        return (
            self.staged
            and self.home.is_dir()
            and bool(open_project(self.home).files(suffixes=(".sql", ".sqlx", ".lkml")))
        )

    def _read_like_new(self, old: OpenedSide) -> OpenedSide:
        """The old side, from its own folder if the project has moved, in the new side's dialect if it named none."""
        before, after = old.files, self.new.project
        if before is None or after is None:
            return old
        if old.may_be_empty and (folder := moved_from(before, after)) is not None:
            self.notices.append(f"The project has moved: reading the old side from {folder or '.'}/.")
            with errors_in(old.label):
                before = before.at(folder)
        if after.config.dialect and before.config.dialect is None and before.read_bytes("profiles.yml") is None:
            from lineage_gate.sql import known_dialect

            before = before.with_config(replace(before.config, dialect=known_dialect(after.config.dialect)))
        return replace(old, project=before)

    def _refuse_unseen_submodules(self) -> None:
        """Refuses a changed submodule that is not checked out: it reads as empty, so its edits would pass."""
        before, after = self.old.files, self.new.files
        if not (before and after and isinstance(before.tree, GitTree) and isinstance(after.tree, GitTree)):
            return
        old, new = before.tree.absent_submodules(), after.tree.absent_submodules()
        for path in sorted(new.keys() - before.tree.pins().keys()):
            if new[path] not in old.values() and after.holds(path):
                self._refuse_added_submodule(path, after)
        for path in sorted(old):
            if old[path] not in new.values() and before.with_config(after.config).holds(path):
                if path not in new:
                    remedy = "List it under `exclude` in lineage-gate.yml, or name a checkout of the old side as OLD."
                    raise InputError(
                        "this submodule is gone, so its old files cannot be read", path=path, remedy=remedy
                    )
                raise InputError("this submodule has changed, and is not checked out", path=path, remedy=_CHECK_IT_OUT)

    def _refuse_added_submodule(self, path: str, project: Project) -> None:
        """Refuses one in a folder of SQL. Any other is likely to be an application's, and only gets a notice."""
        top, _, rest = posixpath.relpath(f"/{path}", f"/{project.folder}").partition("/")
        if top in _MODEL_FOLDERS or (rest and project.files(top, (".sql",))):
            raise InputError("this submodule is new, and is not checked out", path=path, remedy=_CHECK_IT_OUT)
        self.notices.append(f"The new submodule {path} is not checked out, so any SQL in it is not checked.")


def _unfinished_operation(folder: Path) -> list[str]:
    """A notice of a merge, rebase or the like that is under way. Refuses one with a conflict in the project."""
    if not ((repository := find_repository(folder)) and (operation := repository.operation)):
        return []
    pathspec = f":(literal){repository.folder_of(folder) or '.'}"
    if path := repository.git("ls-files", "-z", "--unmerged", "--", pathspec).partition("\t")[2].partition("\0")[0]:
        cause = f"has an unresolved merge conflict, and a {operation} is under way"
        raise InputError(cause, path=path, remedy=f"Resolve it and `git add` it, or run `git {operation} --abort`.")
    return [f"A {operation} is under way: only what it has applied so far is checked."]


def _head_is_base(folder: Path) -> bool:
    repository = find_repository(folder)
    return bool(repository and (head := repository.commit("HEAD")) and head == repository.default_base())


def _dbt_project_below(project: Project) -> str | None:
    """The folder of a dbt project further down. Read from above, it would lack its settings, vars and macros."""
    if project.config.path or project.read_bytes("dbt_project.yml") is not None:
        return None
    folders = [posixpath.dirname(path) for path in project.files(suffixes=("/dbt_project.yml",))]
    return min(folders, key=lambda folder: folder.count("/"), default=None)
