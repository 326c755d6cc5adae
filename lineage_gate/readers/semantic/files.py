"""Finding the semantic layers' files. They are recognised by their text, so that other YAML is never parsed."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal

from lineage_gate.readers.dbt.project.packages import project_file
from lineage_gate.readers.dbt.reading import DbtReading
from lineage_gate.readers.yaml_values import listed, mapping
from lineage_gate.workspace import Project

Format = Literal["cube", "dbt", "metrics", "datasets"]
"""`metrics` is a file with `metrics:` that shows no sign of dbt's forms."""

_SUFFIXES = (".yml", ".yaml", ".jinja", ".json")
_NOT_THE_PROJECT: tuple[str, ...] = ("dbt_packages/", "dbt_modules/", "dbt_internal_packages/", "target/")
_SETTINGS_FILE = re.compile(r"(?:^(?:lineage-gate|profiles|packages|selectors|vars)|(?:^|/)dbt_project)\.\w+$")
_JSON_PATH = re.compile(r"(?<![a-z])(?:osi|ossie|semantic)(?![a-z])")
_HINTS = ("cubes", "views", "metrics", "semantic_model", "saved_queries", "time_spine", "datasets", "base_table")
_FIRST_KEY = re.compile(r"^([ \t]*)(?![#%{-])\S", re.MULTILINE)
FLOW_START = re.compile(r"(?:\s|#.*\n|---)*+\{\s*[\w\"']")


def own_files(project: Project, suffixes: tuple[str, ...]) -> list[str]:
    """The files that may hold a semantic layer: all in `semantic_paths`, and the project's less packages and output."""
    skipped = _NOT_THE_PROJECT
    # With no project file of its own, the folder is read as one project, the SQL of those below it included.
    if project_file(project, "") is not None:
        nested = (path for path in project.files(suffixes=(".yml",)) if path.endswith("/dbt_project.yml"))
        skipped += tuple(path.removesuffix("dbt_project.yml") for path in nested)
    paths = project.files(suffixes=suffixes)
    paths = [path for path in paths if not path.startswith(skipped) and not _SETTINGS_FILE.search(path)]
    return sorted({*paths, *(path for own in project.config.semantic_paths for path in project.files(own, suffixes))})


def files_by_format(project: Project, dbt: DbtReading | None) -> Mapping[Format, list[str]]:
    """The YAML and JSON files of each format. These formats share one scan, as one file can hold several of them."""
    settings = project_file(project, "")
    osi_paths = listed(mapping(project.read_yaml(settings)).get("osi-paths")) if settings else []
    osi_folders = tuple(f"{posixpath.normpath(str(folder))}/" for folder in osi_paths)
    properties = set(dbt.property_files) if dbt else set()
    found: dict[Format, list[str]] = defaultdict(list)
    for path in own_files(project, _SUFFIXES):
        if not path.lower().endswith(".json") or _JSON_PATH.search(path.lower()) or path.startswith(osi_folders):
            for format in _known_formats(project, path, path in properties):
                found[format].append(path)
    # What dbt itself would not read, such as an archived copy, must not stand beside what it does.
    found["dbt"] = [path for path in found["dbt"] if settings and path in properties] or found["dbt"]
    for path, home in dbt.homes.items() if dbt else ():
        if path not in properties and {"dbt", "metrics"} & {*_known_formats(home.project, path, True)}:
            found["dbt"].append(path)
    return found


def is_listed(project: Project, path: str) -> bool:
    """Whether an imported file may be read: only those in the project and its `semantic_paths` may."""
    return any(path in project.files(folder) for folder in ("", *project.config.semantic_paths))


def _known_formats(project: Project, path: str, is_property_file: bool) -> tuple[Format, ...]:
    question, kind = f"formats {is_property_file} {path}", tuple[Format, ...]
    return project.search(path, question, kind, lambda text: tuple(_formats(text, path, is_property_file)))


def _formats(text: str, path: str, is_property_file: bool) -> Iterator[Format]:
    *folders, name = path.lower().split("/")
    if not any(hint in text for hint in _HINTS):
        return
    keys = _YamlKeys(text)
    if not name.endswith(".json") and keys.show_cubes("cubes" in folders or ("model" in folders and "{{" in text)):
        yield "cube"
    if not name.endswith(".jinja") and keys.show_datasets():
        yield "datasets"
    elif not name.endswith((".jinja", ".json")):
        yield from keys.metrics_format(is_property_file or "metrics" in folders or name.startswith("metrics."))


class _YamlKeys:
    """Searches unparsed YAML for keys. `is_in_place` says that the file lies where such a format usually does."""

    def __init__(self, text: str) -> None:
        self._text = text
        first = _FIRST_KEY.search(text)
        # What looks like the first key may be the inside of a Jinja tag, so the margin always counts too.
        self._top = r"[{,]\s*" if FLOW_START.match(text) else rf"^(?:{first[1] if first else ''})?"

    def _has(self, keys: str, where: str = r"(?<![\w.-])", then: str = "") -> bool:
        # A search for each bare key comes first: it is many times faster, and most files have none.
        present = (key for key in keys.split("|") if not key.isidentifier() or key in self._text)
        if not any(re.search(rf"""{key}["']?[ \t]*:""", self._text) for key in present):
            return False
        return re.search(rf"""{where}["']?(?:{keys})["']?[ \t]*:{then}""", self._text, re.MULTILINE) is not None

    def show_cubes(self, is_in_place: bool) -> bool:
        has, top = self._has, self._top
        has_cubes = has("cubes", top) and (is_in_place or has("sql|sql_?[tT]able|extends|measures|dimensions"))
        return has_cubes or (has("views", top) and has("join_?[pP]ath|includes|extends"))

    def show_datasets(self) -> bool:
        has, top = self._has, self._top
        is_osi = has("semantic_model|datasets", top) and has("datasets") and has("dialects|semantic_model")
        return is_osi or (has("tables", top) and has("base_table"))

    def metrics_format(self, is_in_place: bool) -> Iterator[Format]:
        has, top = self._has, self._top
        has_list = has("metrics", top, r"(?:\s|#.*\n)*+[-\[]")
        is_embedded = has("models", top) and has("semantic_model|time_spine")
        if is_embedded or has("semantic_models|saved_queries", top) or (has_list and has("type_params")):
            yield "dbt"
        elif has("table_name", top) and has("uuid|database_uuid", top):
            return  # One of Superset's datasets.
        elif has_list and (has("expression") or (is_in_place and has("name"))):
            yield "metrics"
