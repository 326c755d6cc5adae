"""The root project and its packages: where their files are."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from lineage_gate.model import InputError
from lineage_gate.readers.dbt.project.invocation import Invocation, Setting, YamlScope
from lineage_gate.readers.templates import UNKNOWN_PREFIX, to_text
from lineage_gate.readers.templates.tags import TopLevelBlock, blocks
from lineage_gate.readers.yaml_values import entries, is_on, line_of, listed, mapping
from lineage_gate.workspace import Project
from lineage_gate.workspace.yaml_outline import YamlOutline

_FOLDERS = {
    "model": ("model-paths", "source-paths", "models"),
    "seed": ("seed-paths", "data-paths", "seeds"),
    "snapshot": ("snapshot-paths", "", "snapshots"),
    "macro": ("macro-paths", "", "macros"),
    "function": ("function-paths", "", "functions"),
    "analysis": ("analysis-paths", "", "analyses"),
    "test": ("test-paths", "", "tests"),
}
_NOT_MODELS = ("macros/", "functions/", "snapshots/", "analyses/", "analysis/", "tests/")
_BUILT = ("target/", "dbt_packages/", "dbt_modules/", "logs/")
_JINJA_SUFFIXES = (".sql.j2", ".sql.jinja", ".sql.jinja2")
_PROPERTY_KEY = re.compile(
    r"""^[{\s]*["']?(?:sources|models|seeds|snapshots|exposures|semantic_models)["']?\s*:""", re.M
)
_UNRENDERED = re.compile(rf"\{{[{{%]|{UNKNOWN_PREFIX}")


def project_file(project: Project, folder: str) -> str | None:
    paths = (posixpath.join(folder, name) for name in ("dbt_project.yml", "dbt_project.yaml"))
    return next((path for path in paths if project.read_bytes(path) is not None), None)


@dataclass(eq=False)
class Package:
    """One dbt project. All paths are from the root project's folder."""

    project: Project
    folder: str
    path: str | None
    """The path of its `dbt_project.yml`, if it has one."""
    invocation: Invocation
    root: Package | None = None
    """The root project. None if this is it."""
    installed: bool = False
    """Whether `dbt deps` put it there, as opposed to its being written in this repository."""
    settings: Mapping[str, Any] = field(init=False)
    """Its `dbt_project.yml` as written."""
    name: str = field(init=False)
    _outlines: dict[str, YamlOutline] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        document = self.project.read_yaml(self.path) if self.path else None
        if document is not None and not isinstance(document, dict):
            raise InputError("is not a mapping of settings", path=self.path or "", remedy="Start it with `name:`.")
        self.settings = mapping(document)
        self.name = str(self.setting("name") or posixpath.basename(self.folder) or "project")

    @cached_property
    def scope(self) -> YamlScope:
        """Renders its `dbt_project.yml` and `packages.yml`, which dbt does before it knows their `vars`.

        The root project has the vars of `vars.yml` and of the command line, and a package has none. Where dbt would
        stop for want of a var, the run must be given it somehow, and the written value is the best guess.
        """
        config, name = self.invocation.config, str(self.settings.get("name"))
        given = {key: Setting(value, config.path, 1) for key, value in config.vars.items()}
        written = self.written_vars(name)
        if config.as_first_release:
            return YamlScope(self.invocation, written | (self.root or self).written_vars(name) | given)
        if self.root:
            return YamlScope(self.invocation, {}, written | self.root.written_vars(name) | given)
        from_file = {key: setting for key, setting in self.written_vars("").items() if setting.path == "vars.yml"}
        return YamlScope(self.invocation, from_file | given, written)

    def setting(self, key: str) -> Any:
        """A value of its `dbt_project.yml`, rendered."""
        return self.scope.evaluate(self.settings.get(key))

    def flag(self, name: str) -> Any:
        """A behaviour flag. Only the root project's count, and dbt does not render them."""
        return mapping((self.root or self).settings.get("flags")).get(name)

    def written_vars(self, reader: str) -> dict[str, Setting]:
        """The vars that it sets for the nodes of the package `reader`."""
        path, written = self.path or "", mapping(self.settings.get("vars"))
        if not (written or self.root):
            path, written = "vars.yml", mapping(mapping(self.project.read_yaml("vars.yml")).get("vars"))
        levels = (written, mapping(written.get(reader)))
        return {name: Setting(value, path, line_of(level, name)) for level in levels for name, value in level.items()}

    @property
    def sql_suffixes(self) -> tuple[str, ...]:
        return (".sql", *_JINJA_SUFFIXES) if is_on(self.flag("allow_jinja_file_extensions")) else (".sql",)

    def files(self, kind: str, suffixes: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
        """The files of one kind of resource, each with the folders between its configured path and itself."""
        if self.path is None and kind == "model":
            return self._loose_models(suffixes)
        found: dict[str, tuple[str, ...]] = {}
        for folder in self._folders(kind):
            # dbt reads hidden folders too. Those at the top of a project belong to other tools.
            hidden = folder != self.folder and not self.invocation.config.as_first_release
            for path in self.project.files(folder, suffixes, hidden=hidden):
                *folders, name = path[len(folder) + 1 if folder else 0 :].split("/")
                if not name.startswith((".", "#", "~")) and not self._is_ignored(path, folder):
                    found.setdefault(path, tuple(folders))
        return found

    def blocks_in(self, path: str) -> Iterable[TopLevelBlock]:
        """A file's macros or snapshots. An unreadable file is refused, or edits to them would pass unseen."""
        if "\0" in (text := self.project.read_text(path) or ""):
            remedy = "Save it as UTF-8, or list it under `exclude` in lineage-gate.yml."
            raise InputError("is binary, or UTF-16 with no byte order mark", path=path, remedy=remedy)
        return blocks(text)

    @cached_property
    def property_files(self) -> dict[str, tuple[str, ...]]:
        found: dict[str, tuple[str, ...]] = {}
        for kind in _FOLDERS:
            if kind != "test" or not self.invocation.config.as_first_release:
                found |= self.files(kind, (".yml", ".yaml"))
        if self.path is None:
            return {path: found[path] for path in found if _PROPERTY_KEY.search(self.project.searchable_text(path))}
        return {path: folders for path, folders in found.items() if path != self.path}

    def outline_of(self, path: str) -> YamlOutline:
        """One of its properties files."""
        if path not in self._outlines:
            self._outlines[path] = YamlOutline(self.project, path)
        return self._outlines[path]

    def _loose_models(self, suffixes: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
        """With no project file, all SQL outside dbt's other folders is a model, and any YAML may hold properties."""
        skipped = _BUILT if ".yml" in suffixes else _BUILT + _NOT_MODELS
        paths = [path for path in self.project.files("", suffixes) if not path.startswith(skipped)]
        return {
            path: tuple(path.removeprefix("models/").split("/")[:-1])
            for path in paths
            if (path.startswith("models/") or not path.lower().endswith(".py")) and not self._is_ignored(path, "")
        }

    def _folders(self, kind: str) -> list[str]:
        key, old_key, default = _FOLDERS[kind]
        folders = []
        for written in listed(self.settings.get(key, self.settings.get(old_key, default))):
            if not isinstance(written, str):
                cause, line = f"`{key}` must list folders", line_of(self.settings, key)
                raise InputError(cause, path=self.path or "", line=line, remedy=f"Write `{key}: [{default}]`.")
            folder = self._inner(written)
            folders.append("" if folder == "." else folder)
        return folders

    def _inner(self, written: Any) -> str:
        rendered = str(to_text(self.scope.evaluate(written)))
        return posixpath.normpath(posixpath.join(self.folder, rendered.replace("\\", "/")))

    def known_folders(self) -> list[str]:
        return [folder for kind in _FOLDERS for folder in self._folders(kind) if not _UNRENDERED.search(folder)]

    def unknown_folders(self) -> Iterator[tuple[str, str]]:
        """The key of each path to built resources whose Jinja has no known value, and the folder that it is in."""
        for kind in (own for own in _FOLDERS if own not in ("analysis", "test")):
            for unknown in filter(None, map(_UNRENDERED.search, self._folders(kind))):
                yield _FOLDERS[kind][0], posixpath.dirname(unknown.string[: unknown.start()])

    def local_folders(self) -> list[str]:
        """The folders of the local packages that it asks for."""
        return [self._inner(entry["local"]) for entry in self.dependencies() if "local" in entry]

    def _is_ignored(self, path: str, folder: str) -> bool:
        inner = path[len(self.folder) + 1 if self.folder else 0 :]
        if folder == self.folder and inner.startswith(_BUILT):
            return True
        return self._ignored is not None and self._ignored(inner)

    @cached_property
    def _ignored(self) -> Callable[[str], bool] | None:
        """The test of `.dbtignore`. The last pattern that fits a file decides, though git may go by its folder."""
        path = posixpath.join(self.folder, ".dbtignore")
        try:
            if not (text := self.project.read_text(path)):
                return None
            from pathspec import GitIgnoreSpec, PathSpec

            return PathSpec(GitIgnoreSpec.from_lines(text.splitlines()).patterns).match_file
        except ValueError as error:
            raise InputError(f"has a bad pattern: {error}", path=path, remedy="Correct it.") from error

    def excluded_names(self) -> set[str]:
        """The names of the nodes that our config's `exclude` hides. dbt knows them, so reading one is no error."""
        if not self.project.config.exclude:
            return set()
        whole = replace(self, project=self.project.with_config(replace(self.project.config, exclude=())))
        kinds = (("model", (".sql", ".py")), ("seed", (".csv",)), ("snapshot", (".sql",)))
        paths = [path for kind in kinds for path in whole.files(*kind).keys() - self.files(*kind).keys()]
        return {posixpath.basename(path).rpartition(".")[0] for path in paths}

    def dependencies(self, *files: str) -> list[Mapping[str, Any]]:
        paths = [posixpath.join(self.folder, name) for name in files or ("packages.yml", "dependencies.yml")]
        return [entry for path in paths for entry in entries(mapping(self.project.read_yaml(path)).get("packages"))]


def files_in_dbts_paths(project: Project) -> set[str]:
    """What dbt builds from in the folders that the root's project file gives it. With no such file, nothing."""
    if (settings := project_file(project, "")) is None:
        return set()
    root = Package(project, "", settings, Invocation(project.config, ""))
    suffixes, kinds = (*root.sql_suffixes, ".csv", ".py", ".yml", ".yaml"), _FOLDERS.keys() - {"analysis", "test"}
    return {path for kind in kinds for path in root.files(kind, suffixes)}


def find_packages(project: Project, dialect: str) -> dict[str, Package]:
    """All packages by name, the root project first. A local package is read in place, so it follows each revision."""
    root = Package(project, "", project_file(project, ""), Invocation(project.config, dialect))
    packages, pending = {root.name: root}, [root]
    while pending:
        for folder in pending.pop(0).local_folders():
            if folder != "." and _is_inside(project, folder) and (path := project_file(project, folder)):
                package = Package(project, folder, path, root.invocation, root)
                if packages.setdefault(package.name, package) is package:
                    pending.append(package)
    for package in _installed(root):
        packages.setdefault(package.name, package)
    return packages


def _is_inside(project: Project, folder: str) -> bool:
    return not f"{posixpath.normpath(posixpath.join(project.folder, folder))}/".startswith(("../", "/"))


def _installed(root: Package) -> list[Package]:
    """The packages that `dbt deps` installed. Git usually ignores their folder, so all sides share the disk's copy."""
    project, written = root.project, str(to_text(root.setting("packages-install-path") or "dbt_packages"))
    top = "dbt_packages" if _UNRENDERED.search(written) else posixpath.normpath(written)
    if not _is_inside(project, top):
        return []
    for holder in filter(None, (project, project.untracked())):
        paths = [path for path in holder.files(top, ("/dbt_project.yml",)) if path[len(top) :].count("/") == 2]
        if paths:
            return [
                Package(holder, posixpath.dirname(own), own, root.invocation, root, installed=True) for own in paths
            ]
    return []
