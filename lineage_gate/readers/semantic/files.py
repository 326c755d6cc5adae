"""Telling the semantic layer's files from all other YAML by their text, so that foreign files are never parsed."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Literal

from lineage_gate.readers.dbt import DbtReading
from lineage_gate.workspace import Project

Format = Literal["cube", "metrics", "datasets", "script", "python"]
"""`metrics` is both dbt's semantic layer and the metrics of our simple form, which may share a file."""

_YAML = (".yml", ".yaml")
_NOT_THE_PROJECT = ("dbt_packages/", "dbt_modules/", "target/", "dbt_internal_packages/")
_SETTINGS_FILES = ("dbt_project", "lineage-gate", "profiles", "packages", "selectors", "vars")
_CUBE_FOLDERS = {"model", "schema", "cube", "cubes", "views"}
_DATASET_FOLDERS = {"osi", "ossie", "semantic", "semantic_models", "semantic_views"}
_HINT = re.compile(r"cubes|views|metrics|semantic_model|saved_queries|time_spine|datasets|base_?[tT]able")
_FIRST_KEY = re.compile(r"^([ \t]*)(?![#%{-])\S", re.MULTILINE)


def find_files(project: Project, dbt: DbtReading | None) -> Mapping[Format, list[str]]:
    found: dict[Format, list[str]] = defaultdict(list)
    properties = set(dbt.property_files) if dbt else set()
    for path in project.files(suffixes=(*_YAML, ".jinja", ".json", ".js", ".py")):
        *folders, name = path.lower().split("/")
        if path.startswith(_NOT_THE_PROJECT) or (not folders and name.rpartition(".")[0] in _SETTINGS_FILES):
            continue
        if name.endswith(".py"):
            found["python"] += [path] if name == "globals.py" or "model" in folders else []
        elif name.endswith(".js"):
            found["script"] += [path] if _CUBE_FOLDERS.intersection(folders) else []
        elif (
            not name.endswith(".json") or _DATASET_FOLDERS.intersection(folders) or "osi" in name or "semantic" in name
        ):
            for format in _formats(project.read_text(path) or "", name, folders, path in properties):
                found[format].append(path)
    return found


def _formats(text: str, name: str, folders: list[str], is_property_file: bool) -> list[Format]:
    if not _HINT.search(text):
        return []
    first = _FIRST_KEY.search(text)
    is_flow = re.match(r"(?:\s|#.*\n|---)*\{\s*[\w\"']", text) is not None
    top = r"[{,]\s*" if is_flow else rf"^{first[1] if first else ''}"

    def has(keys: str, where: str = r"(?<![\w.-])") -> bool:
        return re.search(rf"""{where}["']?(?:{keys})["']?[ \t]*:""", text, re.MULTILINE) is not None

    has_cubes = has("cubes", top) and ("cubes" in folders or has("sql|sql_?[tT]able|extends|measures|dimensions"))
    has_cubes = has_cubes or (has("cubes", top) and "{{" in text and "model" in folders)
    has_views = has("views", top) and has("join_?[pP]ath|includes|extends|measures")
    if name.endswith(".jinja"):
        return ["cube"] if has_cubes or has_views else []
    is_osi = has("semantic_model|datasets", top) and has("datasets") and has("dialects|source")
    if (is_osi and has("fields|metrics|relationships|version")) or (has("tables", top) and has("base_?[tT]able")):
        return ["datasets"]
    if name.endswith(".json"):
        return []
    formats: list[Format] = ["cube"] if has_cubes or has_views else []
    is_dbt = has("semantic_models|saved_queries", top) or (has("models", top) and has("semantic_model|time_spine"))
    listed = re.search(rf"""{top}["']?metrics["']?[ \t]*:(?:\s|#.*\n)*[-\[]""", text, re.MULTILINE)
    in_place = "metrics" in folders or name.startswith("metrics.")
    has_metrics = listed and (is_property_file or has("expression|type_params") or (in_place and has("name")))
    return [*formats, "metrics"] if has_metrics or is_dbt else formats
