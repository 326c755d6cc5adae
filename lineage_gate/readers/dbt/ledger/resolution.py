"""Edits that change what dbt finds or which code it runs, where no node's definition would show them."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any

from lineage_gate.model import ANY_NODE, FilePart, digest, reachable
from lineage_gate.readers.dbt.definitions.tables import hook_text
from lineage_gate.readers.dbt.project.dbt_project import DbtProject
from lineage_gate.readers.dbt.project.macros import Macro
from lineage_gate.readers.dbt.project.package_versions import LOCK, asked_versions, locked_versions
from lineage_gate.readers.dbt.project.packages import Package
from lineage_gate.readers.dbt.project.relation import node_of
from lineage_gate.readers.ledger.dotenv import variable_parts
from lineage_gate.readers.protocol import Survey
from lineage_gate.readers.templates.tags import tags
from lineage_gate.readers.yaml_values import is_off, line_of, listed, mapping, named

_BUILT_IN = ("view", "table", "incremental", "materialized_view", "snapshot", "seed")
_ADAPTER = re.compile(r"""[^%]*%[^%]*?\badapter\s*=\s*['"](\w+)""")
_REF = re.compile(r"""(?<![\w.])ref\s*\(\s*['"](\w+)['"]\s*\)""")
_ENV_VAR = re.compile(r"""\benv_var\s*\(\s*\\?['"]+(\w+)""")

_BUILT_FROM = (".sql", ".py", ".csv", ".yml", ".yaml")


def resolution_parts(dbt: DbtProject, survey: Survey) -> Iterator[FilePart]:
    written = [package for package in dbt.packages.values() if not package.installed]
    for package in written:
        yield from _unread_packages(dbt, package)
        yield from _files_at_unknown_paths(package, written, survey)
        yield from _duplicate_macros(dbt, package)
        yield from _dangling_refs(dbt, package)
    yield from _second_entries(dbt)
    yield from _default_selector(dbt)
    yield from _dotenv(dbt, written)
    yield from _materializations(dbt, written, survey)
    yield from _search_orders(dbt, survey)
    yield from _versions_under_a_lock(dbt)
    yield from _source_options(dbt, survey)


def _unread_packages(dbt: DbtProject, package: Package) -> Iterator[FilePart]:
    read = {own.folder for own in dbt.packages.values()}
    if unread := sorted(set(package.local_folders()) - read):
        why, subject = "they are not in this repository", f"local packages of {package.name}"
        path = posixpath.join(package.folder, "packages.yml")
        yield FilePart(path, "unchecked", why, subject, digest(*unread), reaches=(ANY_NODE,))


def _files_at_unknown_paths(package: Package, written: list[Package], survey: Survey) -> Iterator[FilePart]:
    """The files that a path may mean, where its Jinja needs a value that the config does not give."""
    for key, folder in package.unknown_folders():
        known = tuple(f"{own}/" for each in written for own in each.known_folders())
        why = f"`{key}` may name its folder. Give the path's value under `vars` or `env` in lineage-gate.yml"
        for path in survey.project.files(folder, _BUILT_FROM):
            if "/" in path and not path.startswith(known):
                yield survey.unchecked_file(path, why, (ANY_NODE,))


def _duplicate_macros(dbt: DbtProject, package: Package) -> Iterator[FilePart]:
    for name, macros in dbt.macros.duplicates_in(package.name).items():
        why = f"{macros[0].path}:{macros[0].line} defines it too, so dbt refuses the project"
        content = digest(*sorted(own.ingredient(dbt.dialect).digest for own in macros))
        subject = f"second macro {package.name}.{name}"
        yield FilePart(macros[-1].path, "unchecked", why, subject, content, macros[-1].line, (ANY_NODE,))


def _second_entries(dbt: DbtProject) -> Iterator[FilePart]:
    """The YAML entries for a node that another entry describes already."""
    for node, entry in dbt.second_entries:
        if node.id in dbt.index.by_id and not entry.package.installed:
            why = f"{node.properties_path} describes it too, so dbt refuses the project"
            subject, content = f"second entry for {node.node_name}", digest(json.dumps(entry.value, sort_keys=True))
            yield FilePart(entry.path, "unchecked", why, subject, content, entry.value.line, (node.id,))


def _dangling_refs(dbt: DbtProject, package: Package) -> Iterator[FilePart]:
    """Each `ref` to a missing model in a run hook or an analysis. For one in a test, dbt only warns."""
    texts = [
        (package.path or "", line_of(package.settings, key), hook_text(hook))
        for key in ("on-run-start", "on-run-end")
        for hook in listed(package.settings.get(key))
    ]
    if "enabled" not in str(package.settings.get("analyses")):
        texts += [(path, 1, package.project.read_text(path) or "") for path in package.files("analysis", (".sql",))]
    for path, line, text in texts:
        code = [tag for tag in tags(text) if tag.kind in "{%"]
        for tag in () if any("enabled" in own.body for own in code) else code:
            for name in _REF.findall(tag.body):
                node = node_of(dbt.index.ref(name, None, None, package.name))
                # Other vars may enable a model that these disable.
                if node and node not in dbt.index.by_id and all(own.name != name for own in dbt.resources):
                    why, at = "no model has that name, so dbt refuses the project", text.count("\n", 0, tag.start)
                    yield FilePart(path, "unchecked", why, f"ref('{name}')", name, line + at, (ANY_NODE,))


def _default_selector(dbt: DbtProject) -> Iterator[FilePart]:
    """The selector that a plain `dbt run` follows, with those that it names. Others need `--selector`."""
    path = "selectors.yml"
    if path not in dbt.root.project.files("", (path,)):
        return
    yield FilePart(path, "harmless", "only a default selector decides what a plain run builds")
    selectors = {str(own["name"]): own for own in named(mapping(dbt.root.project.read_yaml(path)).get("selectors"))}
    texts = {
        name: json.dumps(dbt.root.scope.evaluate(own.get("definition")), sort_keys=True, default=str)
        for name, own in selectors.items()
    }

    def named_in(name: str) -> set[str]:
        return texts.keys() & re.findall(r'[^":]+', texts[name]) if "selector" in texts[name] else set()

    for name, own in selectors.items():
        if (switch := dbt.root.scope.evaluate(own.get("default"))) is not None and not is_off(switch):
            content = digest(*sorted(texts[each] for each in reachable([name], named_in)))
            why = "it decides which tables a plain `dbt run` builds"
            yield FilePart(path, "unchecked", why, "default selector", content, own.line, (ANY_NODE,))


def _dotenv(dbt: DbtProject, written: list[Package]) -> Iterator[FilePart]:
    """The variables of a committed `.env` that templates name. dbt loads the file, but the real environment wins."""
    path, project = ".env", dbt.root.project
    if path not in project.files("", (path,)):
        return
    yield FilePart(path, "harmless", "only the variables that a template names count")
    paths = [path for own in written for path in (own.path, *own.property_files, *own.files("macro", own.sql_suffixes))]
    texts = [*(own.text for own in dbt.resources), *(project.read_text(path) or "" for path in paths if path)]
    asked = {name for text in texts for name in _ENV_VAR.findall(text)}
    yield from variable_parts(project, path, {name for name in asked if not name.startswith("DBT_ENV_SECRET")}, "dbt")


def _materializations(dbt: DbtProject, written: list[Package], survey: Survey) -> Iterator[FilePart]:
    """The code of local packages with which nodes are built. The root project's own is among their ingredients."""
    macros = [own for package in written for own in dbt.macros.materializations_of(package.name)]
    if len(written) == 1 or not macros:
        return
    users: dict[str, list[str]] = {}
    for resource in dbt.index.resources:
        if (definition := survey.lineage.definitions.get(resource.id)) and resource.kind != "source":
            name = definition.settings.get("materialized") or resource.static_config.get("materialized")
            users.setdefault(str(name or resource.kind.replace("model", "view")), []).append(resource.id)
    is_open = dbt.root.flag("require_explicit_package_overrides_for_builtin_materializations") is False
    for macro in macros:
        name, is_root = macro.key.name.rpartition(".")[2], macro.package is dbt.root
        code = [own for own in (macro, *dbt.macros.reachable(macro.text)) if not own.package.installed]
        code = [own for own in code if not is_root or own.package is not dbt.root]
        if code and name in users and (is_root or is_open or name not in _BUILT_IN):
            yield _materialization(dbt, macro, code, users[name])


def _materialization(dbt: DbtProject, macro: Macro, code: list[Macro], nodes: list[str]) -> FilePart:
    adapter = found[1] if (found := _ADAPTER.match(macro.text)) else "default"
    is_ours = not dbt.dialect or f"{adapter}__" in dbt.macros.prefixes
    return FilePart(
        code[0].path,
        "unchecked" if is_ours else "other-branch",
        "it builds tables, and what it does to them is not worked out" if is_ours else "it is for another adapter",
        f"{macro.key}, {adapter}",
        digest(*sorted({own.ingredient(dbt.dialect).digest for own in code})),
        code[0].line,
        tuple(sorted(nodes)),
    )


def _search_orders(dbt: DbtProject, survey: Survey) -> Iterator[FilePart]:
    """The entries of `dispatch` that choose among macros which are not rendered: dbt's own, or a fetched package's."""
    written = {name for name, package in dbt.packages.items() if not package.installed}
    for namespace, order in dbt.macros.search_orders.items():
        if namespace == "dbt" and order != [dbt.root.name, "dbt"]:
            nodes = [ANY_NODE]
        elif set(order) - {namespace, *written}:
            used = ((node, key) for node, own in survey.lineage.definitions.items() for key in own.ingredients)
            nodes = sorted({node for node, key in used if key.name.partition(".")[0] == namespace})
        else:
            continue
        why, line = "it chooses among macros that are not read", line_of(dbt.root.settings, "dispatch")
        subject = f"dispatch.{namespace}"
        yield FilePart(dbt.root.path or "", "unchecked", why, subject, digest(*order), line, tuple(nodes))


def _versions_under_a_lock(dbt: DbtProject) -> Iterator[FilePart]:
    """The ranges and branches that the lock file settles. dbt locks again after any edit to one, even if it fits.

    The subject holds a digest of the lock, so the two sides have the same part only if the lock was left as it was.
    """
    locked = locked_versions(dbt.root)
    lock = digest(str(mapping(dbt.root.project.read_yaml(LOCK)).get("sha1_hash")), *sorted(locked.values()))[:7]
    for name, asked in asked_versions(dbt.packages.values()).items():
        if locked.get(name) == dbt.versions[name]:
            why = f"{LOCK} was not renewed, so `dbt deps` may install another version"
            subject = f"{name} (lock {lock})"
            yield FilePart("packages.yml", "unchecked", why, subject, digest(asked), reaches=(f"package.{name}",))


def _source_options(dbt: DbtProject, survey: Survey) -> Iterator[FilePart]:
    """The `meta` of a source where dbt-duckdb reads it: all of it for a plugin, else what the location quotes."""
    for source in dbt.index.resources if dbt.dialect in ("duckdb", "") else ():
        if source.kind == "source" and source.id in survey.lineage.definitions:
            meta = mapping(source.config_with().get("meta"))
            if options := _read_by_duckdb(meta, {**meta, **source.config_with()}):
                why, content = "dbt-duckdb finds the source's data by it", json.dumps(options, default=str)
                subject = f"sources.{source.node_name}.meta"
                yield FilePart(source.path, "unchecked", why, subject, digest(content), source.line, (source.id,))


def _read_by_duckdb(meta: Mapping[str, Any], options: Mapping[str, Any]) -> list[tuple[str, Any]]:
    if "plugin" in options:
        keys = {*meta, "plugin"} - {"owner"}
    else:
        keys = {"formatter", *re.findall(r"(?:[{$]|%\()(\w+)", str(options.get("external_location")))}
        keys &= {*meta, "formatter"} if "external_location" in options else set()
    return [(key, options[key]) for key in sorted(keys) if key in options]
