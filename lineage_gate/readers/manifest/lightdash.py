"""The Lightdash tables in a manifest's `meta`. Like its semantic models, they are written back as YAML and read."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import yaml

from lineage_gate.model import Definition
from lineage_gate.readers import read_project
from lineage_gate.readers.manifest.document import Entry, Manifest, text, well_formed
from lineage_gate.readers.semantic.bi.lightdash.signs import files_by_form, has_lightdash_meta
from lineage_gate.readers.templates import has_jinja
from lineage_gate.workspace import Config, MemoryTree, Project

_Dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


def read_lightdash(manifest: Manifest, project: Project | None, taken: Iterable[str]) -> list[Definition]:
    """The cubes of its models and seeds. `taken` holds the names of other formats' cubes.

    A manifest lacks Lightdash's own files, which decide which tables are used and their defaults. A project lends them.
    """
    lent = _own_files(project) if project else {}
    with well_formed(manifest.path, "a model's `meta`"):
        tables = _documented(manifest)
        own = (entry for _, entry in tables.values() if entry["package_name"] == manifest.project)
        if not (lent or any(has_lightdash_meta(entry, entry["columns"].values()) for entry in own)):
            return []
        contents = {"dbt_project.yml": "name: manifest"}
        paths, ids = {}, {}
        for name, (node, entry) in tables.items():
            kind = entry["resource_type"]
            contents[f"{kind}s/{name}.{'csv' if kind == 'seed' else 'sql'}"] = "select 1"
            columns = [_properties(column) for column in entry["columns"].values()]
            document = {f"{kind}s": [_properties(entry) | {"columns": columns}]}
            contents[f"{kind}s/{name}.yml"] = yaml.dump(document, Dumper=_Dumper, sort_keys=False)
            written = text(entry.get("patch_path")).rpartition("://")[2] or entry.get("original_file_path")
            paths[f"{kind}s/{name}.yml"] = manifest.path_of({**entry, "original_file_path": written})
            ids[f"{kind}.{name}"] = node

    contents["cubes.yml"] = yaml.safe_dump({"cubes": [{"name": name, "sql": "select 1"} for name in taken]})
    files = {path: content.encode() for path, content in (contents | lent).items()}
    return [
        replace(
            found,
            path=paths[found.path],
            relations={name: ids.get(node, node) for name, node in found.relations.items()},
            problems=tuple(replace(problem, path=paths[found.path]) for problem in found.problems),
        )
        for found in read_project(Project(MemoryTree(files), "", Config()), manifest.dialect).entries
        if isinstance(found, Definition) and found.bi_tool and found.path in paths
    ]


def _own_files(project: Project) -> dict[str, str]:
    """The texts of Lightdash's files, under paths that keep the config which counts before the others."""
    found = (path for paths in files_by_form(project).values() for path in paths)
    return {
        f"lightdash/{number:06}/{posixpath.basename(path)}": project.searchable_text(path)
        for number, path in enumerate(sorted(found, key=lambda path: (path.count("/"), path)))
    }


def _documented(manifest: Manifest) -> dict[str, tuple[str, Entry]]:
    """By name, the id and entry of each node that can be a table. The project's own come before a package's."""
    found: dict[str, tuple[str, Entry]] = {}
    for key, node in manifest.ids.items():
        entry = manifest.tables[key]
        is_built = (entry.get("config") or {}).get("materialized") != "ephemeral"
        is_latest = str(entry.get("version")) == str(entry.get("latest_version"))
        if entry["resource_type"] in ("model", "seed") and entry.get("columns") and is_built and is_latest:
            found.setdefault(text(entry["name"]), (node, entry))
    return found


def _properties(entry: Entry) -> dict[str, Any]:
    """What Lightdash takes from a model or a column."""
    metas = {"meta": entry.get("meta") or {}, "config": {"meta": (entry.get("config") or {}).get("meta") or {}}}
    return {"name": entry["name"], "data_type": entry.get("data_type"), **_raw(metas)}


def _raw(value: Any) -> Any:
    """dbt has rendered it already, so what looks like Jinja is Liquid."""
    if isinstance(value, dict):
        return {key: _raw(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_raw, value))
    return f"{{% raw %}}{value}{{% endraw %}}" if isinstance(value, str) and has_jinja(value) else value
