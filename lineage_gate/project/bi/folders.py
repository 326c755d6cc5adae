"""Finding the folders that `bi_paths` and `--bi` name, and giving each side of a run the same ones."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lineage_gate.model import InputError, Lineage
from lineage_gate.project.sides import OpenedSide
from lineage_gate.workspace import BiMount, CommitTree, Config, ForeignTree, GitTree, Project, bi_files_in, path_below

NO_BI_FILE = "holds no LookML, Lightdash or Superset file"
# Without git nothing marks the repository's root, and a project lies at most two folders below it.
_MOST_STEPS_UP = 3


class _Named(NamedTuple):
    """A folder, and who names it."""

    text: str
    """As `--bi` has it, or as a path from the project."""
    side: OpenedSide
    """The side whose config names it. For `--bi`, the leading one."""
    is_flag: bool = False
    is_former: bool = False
    """Whether only the old side's config names it."""


class BiFolders:
    """The BI folders of one run. The first side leads: it is the new one, where there are two."""

    def __init__(self, sides: Sequence[OpenedSide], given: Sequence[Path], *, may_lack: bool = False) -> None:
        """With `may_lack`, a folder of the config that is not checked out gives a notice, and no error."""
        self.notices: list[str] = []
        self.unseen: list[str] = []
        """The folders that only the old side names, and that neither side has."""
        self._sides = [side for side in sides if side.files and side.files.top]
        self._paths: dict[int, list[str]] = {id(side): [] for side in self._sides}
        self._mounts: dict[int, list[BiMount]] = {id(side): [] for side in self._sides}
        self._on_disk: dict[Path, BiMount] = {}
        if not self._sides:
            return
        for path in given:
            self._add(_Named(os.fspath(path), self._sides[0], is_flag=True), may_lack=False)
        # CI can check out only inside its workspace, so there `--bi` names what the config has beside the checkout.
        configured = list(self._configured(sides))
        places = {self._place(named, self._sides[0]) for named in configured}
        self._stand_ins = [mount for place, mount in self._on_disk.items() if place not in places]
        for named in configured:
            self._add(named, may_lack=may_lack)

    def applied_to(self, side: OpenedSide) -> OpenedSide:
        """The side with every folder of the run."""
        if not (self._paths.get(id(side)) or (side.files and side.files.config.bi_paths and id(side) in self._paths)):
            return side
        return replace(side, project=_files(side).with_bi(self._paths[id(side)], self._mounts[id(side)]))

    def _configured(self, sides: Sequence[OpenedSide]) -> Iterator[_Named]:
        seen: set[str] = set()
        for side in (own for own in sides if own.project and own.project.top):
            assert side.project
            is_former = side is not sides[0] and bool(sides[0].project)
            for text in _listed(side.project):
                if text not in seen:
                    seen.add(text)
                    yield _Named(text, side, is_former=is_former)

    def _add(self, named: _Named, *, may_lack: bool) -> None:
        places = [self._place(named, side) for side in self._sides]
        mounts = [self._mount(named, side, place) for side, place in zip(self._sides, places, strict=True)]
        found = []
        for side, place, mount in zip(self._sides, places, mounts, strict=True):
            project = _files(side)
            # Of two directories in no repository, each may have its own copy beside it.
            shared = mounts[0] if project.working_tree or not mount else mount
            is_own = _has_own(project, place, is_on_disk=bool(shared or mount))
            if not is_own and (shared := shared or mount or mounts[-1]):
                self._mounts[id(side)].append(shared)
                self._paths[id(side)].append(shared.folder)
            elif place.is_relative_to(_top(project)):
                self._paths[id(side)].append(_from_project(project, place))
            found.append(is_own or bool(shared))
        if not found[0]:
            self._lacks(named, places[0], was_there=any(found), may_lack=may_lack)

    def _place(self, named: _Named, side: OpenedSide) -> Path:
        """Where on the disk the side would have the folder. Links are not followed."""
        if named.is_flag:
            path = Path(named.text).resolve()
            if not path.is_relative_to(_top(_files(side))):
                holder = next((own for own in self._sides if path.is_relative_to(_top(_files(own)))), None)
                return _beside(side, _from_project(_files(holder), path)) if holder else path
            return path
        project = _files(side)
        are_directories = side.directory and named.side.directory
        if are_directories or _top(_files(named.side)) != _top(project) or named.text in _listed(project):
            return _beside(side, named.text)
        # A project that has moved names the folder from where it lies on that side.
        return _beside(named.side, named.text)

    def _mount(self, named: _Named, side: OpenedSide, place: Path) -> BiMount | None:
        """The folder as it is on the disk, if it holds BI files and the side's repository tracks none of them."""
        project = _files(side)
        top, home = _top(project), _beside(side, ".")
        is_inside = place.is_relative_to(top)
        if is_inside and (home.is_relative_to(place) or not isinstance(project.tree, GitTree)):
            return None
        if not named.is_flag:
            _refuse_far(named, project, place)
        if place in self._on_disk or not place.is_dir():
            return self._on_disk.get(place)
        root = _root_of(place, top, is_flag=named.is_flag)
        inner = "/".join(place.relative_to(root).parts)
        if is_inside:
            assert isinstance(project.tree, GitTree)
            tracked = project.tree.repository.tracked(place)
            if _has_tracked_link(place, top, tracked):
                return None
            mount = BiMount(ForeignTree(root), _from_project(project, root), inner, True, _from_project(project, place))
            if any((root / path) in tracked for path in mount.bi_files()):
                return None
        else:
            holds = "/".join(top.relative_to(root).parts) if top.is_relative_to(root) else None
            is_own_copy = not (named.is_flag or project.working_tree or os.path.lexists(root / ".git"))
            name = self._name_of(root, project, named)
            mount = BiMount(ForeignTree(root), name, inner, project=holds, is_own_copy=is_own_copy)
        if not any(mount.bi_files()):
            return None
        return self._on_disk.setdefault(place, mount)

    def _name_of(self, root: Path, project: Project, named: _Named) -> str:
        """The path by which a folder outside the repository goes. Wherever `--bi` finds it, it is as if beside it."""
        if not named.is_flag:
            return _from_project(project, root)
        name = posixpath.join(_from_project(project, _top(project)), "..", root.name or "bi")
        taken = {own.root for own in self._on_disk.values() if getattr(own.tree, "top", None) != root}
        names = (posixpath.normpath(name + suffix) for suffix in ("", *(f"-{n}" for n in range(2, len(taken) + 2))))
        return next(own for own in names if own not in taken)

    def _lacks(self, named: _Named, place: Path, *, was_there: bool, may_lack: bool) -> None:
        """Says what it means that the leading side has no BI file in the folder."""
        lead = self._sides[0]
        project = _files(lead)
        is_inside = place.is_relative_to(_top(project))
        if was_there and (named.is_former or named.is_flag):
            return
        if is_inside and isinstance(project.tree, CommitTree) and not named.is_former and _has_on_disk(place):
            self.notices.append(f"{named.text} holds no BI file in {lead.label}.")
            return
        if is_inside and place.is_dir() and _beside(lead, ".").is_relative_to(place) and named.is_flag:
            self.notices.append(f"{named.text} {NO_BI_FILE}, unless the project's dbt properties are Lightdash's.")
            return
        state = NO_BI_FILE if place.is_dir() else "is not a folder" if place.exists() else "does not exist"
        if named.is_flag:
            raise InputError(state, path=named.text, remedy="Give --bi the folder of the BI files, checked out.")
        if self._stand_ins and not (was_there or (place.is_dir() and any(place.iterdir()))):
            stand_in = self._stand_ins.pop()
            self.notices.append(
                f"{named.text} is not checked out, so the folder of --bi, {stand_in.folder}, stands in."
            )
        elif named.is_former:
            self.unseen.append(named.text)
        elif may_lack and not was_there:
            self.notices.append(
                f"`bi_paths` names {named.text}, which {state}, so what its BI files read is NOT checked here. "
                "Check it out there to have it checked."
            )
        else:
            remedy = "Check it out there, name another checkout with --bi or the Action's `bi`, or correct `bi_paths`."
            raise _config_error(named, f"which {state}", remedy)


def with_folders_of(side: OpenedSide, artifact: Lineage) -> OpenedSide:
    """The side with the repository's folders that an artifact read, so that an edit to one, or its removal, shows."""
    if not ((project := side.files) and project.top):
        return side
    listed = project.config.bi_paths
    tracked = (own for own, origin in (artifact.bi_folders or {}).items() if origin == "tracked" and own not in listed)
    folders = [own for own in tracked if _beside(side, own).is_relative_to(project.top)]
    return replace(side, project=project.with_bi([*listed, *folders], ())) if folders else side


def project_of(given: Sequence[Path]) -> Project:
    """A project that has nothing but these folders of BI files."""
    # No folder lies in a file, so each counts as one outside the repository.
    side = OpenedSide("", Project(ForeignTree(Path(os.devnull)), "", Config()))
    return _files(BiFolders([side], given).applied_to(side))


def _files(side: OpenedSide) -> Project:
    assert side.project
    return side.project


def _listed(project: Project) -> list[str]:
    return [posixpath.normpath(own) for own in project.config.bi_paths]


def _top(project: Project) -> Path:
    assert project.top
    return project.top


def _beside(side: OpenedSide, path: str) -> Path:
    project = _files(side)
    return Path(os.path.normpath(_top(project) / project.folder / path))


def _from_project(project: Project, place: Path) -> str:
    return Path(os.path.relpath(place, _top(project) / project.folder)).as_posix()


def _has_own(project: Project, place: Path, *, is_on_disk: bool) -> bool:
    """Whether the side's own tree has BI files there. If an untracked copy is on the disk, only a commit can."""
    tree = project.tree
    if not place.is_relative_to(_top(project)) or (
        is_on_disk and project.working_tree and not isinstance(tree, CommitTree)
    ):
        return False
    folder = "/".join(place.relative_to(_top(project)).parts)
    pins = tree.pins() if isinstance(tree, GitTree) and is_on_disk else {}
    if any(path_below(pin, folder) is not None or path_below(folder, pin) is not None for pin in pins):
        return False
    return any(bi_files_in(tree, folder))


def _has_on_disk(place: Path) -> bool:
    return place.is_dir() and any(bi_files_in(ForeignTree(place), ""))


def _has_tracked_link(place: Path, top: Path, tracked: set[Path]) -> bool:
    return any(own in tracked and own.is_symlink() for own in (place, *place.parents) if own.is_relative_to(top))


def _root_of(place: Path, top: Path, *, is_flag: bool) -> Path:
    """The top of the checkout that holds a folder. Its BI files may include SQL from anywhere in that."""
    around = [own for own in (place, *place.parents) if not top.is_relative_to(own)]
    if not around:
        return place
    checkouts = [own for own in around if os.path.lexists(own / ".git")]
    if place.is_relative_to(top):
        # The outermost, since a link in a submodule may lead to any other checkout.
        return checkouts[-1] if checkouts else place
    if not is_flag:
        return around[-1]
    return checkouts[0] if checkouts else (around[-1] if around[-1].parent == top.parent else place)


def _refuse_far(named: _Named, project: Project, place: Path) -> None:
    """Any pull request can edit `bi_paths`, so it reaches only into the repository and the folders beside that."""
    top = _top(project)
    steps = Path(os.path.relpath(place, top)).parts
    ups = steps.count("..")
    is_far = ups > (1 if isinstance(project.tree, GitTree) else _MOST_STEPS_UP) or (ups and ups == len(steps))
    is_hidden = ".git" in steps or (ups and any(step.startswith(".") for step in steps[ups:]))
    # Without git, a link that came with the project cannot be told from one that the user made.
    is_linked = not isinstance(project.tree, GitTree) and place.resolve() != place
    if is_far or is_hidden or is_linked or Path(named.text).anchor or named.text.startswith("~"):
        remedy = "Write a path from the project to a folder in the repository or beside it, or give it with --bi."
        raise _config_error(named, "which is out of its reach", remedy)


def _config_error(named: _Named, cause: str, remedy: str) -> InputError:
    config, side = _files(named.side).config, named.side
    path = os.path.normpath(side.directory / config.path) if side.directory else config.path
    start = "" if side.directory else f"in {side.label}, "
    line = config.lines.get("bi_paths")
    return InputError(f"{start}`bi_paths` names {named.text}, {cause}", path=path, line=line, remedy=remedy)
