"""Finding the SQLMesh and Dataform projects in a folder."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from lineage_gate.model.definition import DATAFORM, SQLMESH
from lineage_gate.workspace import Project


class Layout(NamedTuple):
    """Where a framework looks for things, below a project's folder."""

    settings_files: tuple[str, ...]
    model_suffix: str
    folders: tuple[str, ...]
    """The first holds the models."""


# [ALL_CONFIG_FILENAMES and core/loader.py in SQLMesh; core/workflow_settings.ts and core/main.ts in Dataform]
LAYOUTS = {
    DATAFORM: Layout(("workflow_settings.yaml", "dataform.json"), ".sqlx", ("definitions", "includes")),
    SQLMESH: Layout(
        ("config.py", "config.yaml", "config.yml", "sqlmesh.yaml", "sqlmesh.yml"),
        ".sql",
        ("models", "audits", "macros", "metrics", "seeds", "external_models", "materializations", "signals"),
    ),
}
SETTINGS_FILES = tuple(name for layout in LAYOUTS.values() for name in layout.settings_files)

_DBT_PROJECTS = ("dbt_project.yml", "dbt_project.yaml")
_FETCHED = frozenset({"dbt_packages", "dbt_modules", "dbt_internal_packages"})
_FOR_TESTS = frozenset({"test", "tests", "fixtures", "testdata", "examples"})
_HEADER = re.compile(r"\A(?:\s|--.*+|#.*+|//.*+|/\*(?s:.*?)\*/)*+model\s*\(", re.IGNORECASE)
_IMPORTS_SQLMESH = re.compile(r"^[ \t]*(?:from|import)[ \t]+sqlmesh\b", re.MULTILINE)
_SETS_CONFIG = re.compile(r"^config[ \t]*(?::.*)?=|^[ \t]+config[ \t]*=[ \t]*Config\(", re.MULTILINE)
_DATAFORM_KEY = re.compile(r"default(?:Project|Dataset|Database|Schema|Location)|dataformCoreVersion|warehouse")
_DEFAULTS, _ENGINE, _START = (
    re.compile(rf"""(?:^|[{{,])[ \t]*["']?(?:{keys})["']?[ \t]*:""", re.MULTILINE)
    for keys in ("model_defaults", "dialect|gateways", "start")
)
# Every SQL model of SQLMesh has a header, so a few files settle it, and other projects pay next to nothing.
_MODELS_TRIED = 5


@dataclass(frozen=True, slots=True)
class Home:
    """The folder of one SQLMesh or Dataform project. Its paths start at the folder of `project`, as all paths do."""

    project: Project
    framework: str
    folder: str
    """Empty if it is the folder of `project`."""
    settings_paths: tuple[str, ...]
    """Empty where only its models show it, as when its settings hold secrets and are not committed."""

    def path(self, own: str) -> str:
        """The path of a file that the framework names from its own folder."""
        return posixpath.normpath(posixpath.join(self.folder, own))

    def files(self, folder: str, suffixes: tuple[str, ...] = ("",)) -> list[str]:
        """The files below one of its folders, such as `models`."""
        return self.project.files(self.path(folder), suffixes)

    @property
    def own_folders(self) -> tuple[str, ...]:
        """The folders that the framework reads, each with a slash at its end."""
        return tuple(f"{self.path(folder)}/" for folder in LAYOUTS[self.framework].folders)

    @property
    def is_for_tests(self) -> bool:
        return is_for_tests(self.folder)


def is_for_tests(folder: str) -> bool:
    """Whether the folder's path shows that it holds tests or examples."""
    return not _FOR_TESTS.isdisjoint(folder.split("/"))


def homes_in(project: Project) -> list[Home]:
    """The projects at any depth, the outermost first, and those that serve as tests or examples last."""
    if project.config.as_first_release:
        return []
    homes: list[Home] = []
    for home in sorted(_candidates(project), key=lambda own: (len(own.folder.split("/")), own.folder)):
        # A framework takes all the files in its folders for its own, whatever else lies there.
        is_inside = any(f"{home.folder}/".startswith(outer.own_folders) for outer in homes)
        if not is_inside and _FETCHED.isdisjoint(home.folder.split("/")):
            homes.append(home)
    return sorted(homes, key=lambda own: own.is_for_tests)


def settings_for_dbt(project: Project) -> list[str]:
    """The settings with which SQLMesh runs a dbt project. Its models are dbt's, and are read as such."""
    paths = project.files(suffixes=LAYOUTS[SQLMESH].settings_files)
    beside_dbt = [path for path in paths if _has_dbt(project, posixpath.dirname(path)) and _is_sqlmeshs(project, path)]
    native = {path for home in homes_in(project) for path in home.settings_paths} if beside_dbt else set()
    return [path for path in beside_dbt if path not in native]


def is_sqlmesh_model(project: Project, path: str) -> bool:
    """Whether the file shows by itself that it is SQLMesh's, as a model in SQL or in Python does."""
    if path.lower().endswith(".py"):
        return bool(_IMPORTS_SQLMESH.search(project.searchable_text(path)))
    return path.lower().endswith(".sql") and has_model_header(project, path)


def _candidates(project: Project) -> Iterator[Home]:
    for framework, layout in LAYOUTS.items():
        listed: dict[str, list[str]] = defaultdict(list)
        for path in project.files(suffixes=layout.settings_files):
            if posixpath.basename(path) in layout.settings_files:
                listed[posixpath.dirname(path)].append(path)
        models = _models_by_home(project, layout)
        for folder in listed.keys() | models.keys():
            paths, own = listed[folder], models.get(folder, ())
            home = Home(project, framework, folder, tuple(paths))
            if framework == DATAFORM and _is_dataform(home):
                yield home
            elif framework == SQLMESH and _is_sqlmesh(home, own):
                # Another program's `config.py` may lie beside SQLMesh's `config.yaml`.
                yield replace(home, settings_paths=tuple([own for own in paths if _is_sqlmeshs(project, own)] or paths))


def _models_by_home(project: Project, layout: Layout) -> dict[str, list[str]]:
    """The first few files that may be models, by the folder that would be their project's."""
    found: dict[str, list[str]] = defaultdict(list)
    step = f"/{layout.folders[0]}/"
    for folder, paths in groupby(project.files(suffixes=(layout.model_suffix,)), lambda own: own.rpartition("/")[0]):
        parts, first = f"/{folder}/".split(step), list(paths)[:_MODELS_TRIED]
        for depth in range(1, len(parts)):
            found[step.join(parts[:depth])[1:]] += first
    return found


def _is_dataform(home: Home) -> bool:
    texts = map(home.project.searchable_text, home.settings_paths)
    return bool(home.files("definitions", (".sqlx", ".js")) or home.files("includes")) or any(
        map(_DATAFORM_KEY.search, texts)
    )


def _is_sqlmesh(home: Home, models: Sequence[str]) -> bool:
    project, settings = home.project, home.settings_paths
    has_dbt = _has_dbt(project, home.folder)
    if has_dbt and not settings:
        return False
    if any(has_model_header(project, path) for path in models[:_MODELS_TRIED]):
        return True
    return not has_dbt and any(_is_sqlmeshs(project, path) for path in settings)


def has_model_header(project: Project, path: str) -> bool:
    return project.fact_of(path, "model header", bool, lambda: bool(_HEADER.match(project.read_text(path) or "")))


def _is_sqlmeshs(project: Project, path: str) -> bool:
    """Whether a settings file shows by itself that it is SQLMesh's. It goes by the text, which may not parse."""
    folder, name = posixpath.split(path)
    if name not in LAYOUTS[SQLMESH].settings_files:
        return False
    text = project.searchable_text(path)
    if name == "config.py":
        return bool(_IMPORTS_SQLMESH.search(text) and _SETS_CONFIG.search(text))
    if _DEFAULTS.search(text) and _ENGINE.search(text):
        return True
    # The rest may be another program's, or a manifest that deploys SQLMesh, so there must be something to run.
    if name.startswith("sqlmesh."):
        return _has_dbt(project, folder) or bool(project.files(posixpath.join(folder, "models")))
    return bool(_DEFAULTS.search(text) and _START.search(text)) and _has_dbt(project, folder)


def _has_dbt(project: Project, folder: str) -> bool:
    return any(project.read_bytes(posixpath.join(folder, name)) is not None for name in _DBT_PROJECTS)
