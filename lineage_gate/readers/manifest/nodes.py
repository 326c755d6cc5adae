"""A manifest's nodes as definitions."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from lineage_gate.model import DeclaredColumn, Definition, Diagnostic, Ingredient, IngredientKey, SeedData, digest
from lineage_gate.model.definition import latest_relations
from lineage_gate.readers.dbt.definitions.keys import firm_keys, lax_keys, not_null_columns
from lineage_gate.readers.dbt.definitions.settings import (
    builds_on_last_run,
    content_settings,
    exposure_protection,
    external_settings,
    with_config_fields,
)
from lineage_gate.readers.dbt.definitions.tables import whole_nodes
from lineage_gate.readers.dbt.jinja.warehouse import mentions
from lineage_gate.readers.dbt.project.configuration import LATE
from lineage_gate.readers.dbt.project.resources import versioned_alias
from lineage_gate.readers.manifest.builds import source_build, stated_config, table_build
from lineage_gate.readers.manifest.compiled import EPHEMERAL_PREFIX, compiled_sql, incremental_blocks
from lineage_gate.readers.manifest.document import Entry, Manifest, depends_on, raw_code, text, well_formed
from lineage_gate.readers.manifest.functions import ManifestFunctions
from lineage_gate.readers.manifest.semantics import read_semantics
from lineage_gate.readers.templates import source_digest
from lineage_gate.readers.yaml_values import owner_of, tags_of
from lineage_gate.sql.syntax.lexer import plain_words

NAMING, INCREMENTAL = "naming macros", "is_incremental() blocks"
"""The keys of two settings that hold digests of code whose effect a manifest shows only in part."""
_NAMING_MACROS = (IngredientKey("macro", "generate_database_name"), IngredientKey("macro", "generate_schema_name"))
_QUERIES = re.compile(r"\b(?:run_query|statement)\s*\(")
_VERSIONED = re.compile(r"model\..+\.v\d[\w.]*")
_NOT_COMPILED = "The manifest has no compiled SQL for it, so only its parents are known. Run `dbt compile` first."
_LARGE_SEED = "The seed is too large for dbt's checksum, so the manifest cannot show an edit to it."
_PYTHON = "A Python model is not analysed, so only its parents are known."


def read_manifest(manifest: Manifest) -> list[Definition]:
    definitions, functions = [], ManifestFunctions(manifest)
    for key, entry in manifest.tables.items():
        with well_formed(manifest.path, key):
            definitions.append(_with_functions(_table(manifest, key, entry), manifest, entry, functions))
    with well_formed(manifest.path, "an exposure"):
        definitions += [_exposure(manifest, entry) for entry in manifest.section("exposures").values()]
    return definitions + read_semantics(manifest)


def _table(manifest: Manifest, key: str, entry: Entry) -> Definition:
    kind = entry["resource_type"]
    config = {name.replace("-", "_"): value for name, value in (entry.get("config") or {}).items()}
    name = text(entry.get("identifier") if kind == "source" else entry.get("alias")) or text(entry["name"])
    place = [part for part in (text(entry.get("database")), text(entry.get("schema")), name) if part]
    about = {"group": text(config.get("group")), "owner": owner_of(config.get("meta"), entry.get("meta"))}
    table = Definition(
        kind,
        manifest.ids[key].partition(".")[2],
        manifest.path_of(entry),
        dialect=manifest.dialect,
        aliases=tuple(dict.fromkeys(".".join(place[start:]).lower() for start in (-2, -3))),
        columns=_columns(entry, config),
        keys=firm_keys(keys := manifest.keys_of(key)),
        lax_keys=lax_keys(keys),
        not_null=not_null_columns(manifest.tested_for_nulls.get(key, ())),
        labels={fact: value for fact, value in about.items() if value},
        tags=tags_of(config, entry),
        deprecation_date=text(entry.get("deprecation_date")),
        relation=".".join(place),
        package="" if entry["package_name"] == manifest.project else text(entry["package_name"]),
    )
    if kind == "source":
        return replace(table, settings=_source_settings(entry), build=source_build(entry))
    table = _configured(table, manifest, entry, config)
    if kind == "seed":
        checksum = entry.get("checksum") or {}
        unseen = [Diagnostic("large-seed", table.id, _LARGE_SEED, table.path)] if checksum.get("name") == "path" else []
        return replace(table, seed=SeedData(text(checksum.get("checksum"))), problems=tuple(unseen))
    return manifest.indirect_code.added_to(
        _with_logic(table, manifest, entry), str(config.get("materialized")), lambda: raw_code(entry)
    )


def _with_functions(table: Definition, manifest: Manifest, entry: Entry, functions: ManifestFunctions) -> Definition:
    if called := functions.called_by(entry):
        macros = [macro for function in called for macro in manifest.macros_of(function)]
        used = {manifest.macro_key(macro): manifest.ingredient(macro) for macro in macros} if table.opaque else {}
        sql = table.sql and functions.with_plain_calls(table.sql, entry)
        table = replace(table, sql=sql, ingredients={**table.ingredients, **used})
    return functions.added_to(table, lambda: manifest.templates_of(entry))


def _columns(entry: Entry, config: Entry) -> tuple[DeclaredColumn, ...]:
    types = {text(name): text(column.get("data_type")) for name, column in (entry.get("columns") or {}).items()}
    types |= {text(name): str(kind) for name, kind in (config.get("column_types") or {}).items()}
    # `address.city` documents a field of the column `address`.
    names = dict.fromkeys(name.partition(".")[0] for name in types)
    return tuple(DeclaredColumn(name.strip('"`'), types.get(name) or None) for name in names)


def _source_settings(entry: Entry) -> dict[str, Any]:
    """A source's settings as written, where the manifest has that, since the resolved names depend on the target."""
    settings = {"database": entry.get("unrendered_database"), "identifier": entry.get("identifier")}
    settings["schema"] = entry.get("unrendered_schema", entry.get("schema"))
    defaults = {"schema": entry["source_name"], "identifier": entry["name"]}
    place = {key: text(value) for key, value in settings.items() if value and value != defaults.get(key)}
    meta = {**(entry.get("source_meta") or {}), **(entry.get("config") or {}), **(entry.get("meta") or {})}
    return place | external_settings(entry.get("external") or {}, meta)


def _name_settings(manifest: Manifest, entry: Entry, config: Entry) -> dict[str, Any]:
    """The settings that decide a built table's name."""
    settings: dict[str, Any] = {key: config.get(f"target_{key}") or config.get(key) for key in ("database", "schema")}
    usual_alias = versioned_alias(entry["name"], entry.get("version"))
    settings["alias"] = None if entry.get("alias") == usual_alias else entry.get("alias")
    naming = [manifest.ingredient(manifest.macros[name]).digest for name in _NAMING_MACROS if name in manifest.macros]
    settings[NAMING] = naming and digest(*naming)[:8]
    return {key: value for key, value in settings.items() if value}


def _configured(table: Definition, manifest: Manifest, entry: Entry, config: dict[str, Any]) -> Definition:
    config["access"] = entry.get("access") or config.get("access")
    settings = _name_settings(manifest, entry, config) | content_settings(table.kind, config, manifest.dialect)
    if builds_on_last_run(settings) and (blocks := incremental_blocks(manifest.templates_of(entry))):
        called = [macro["macro_sql"] for macro in manifest.macros_called_in(blocks)]
        settings[INCREMENTAL] = source_digest("\n".join([blocks, *called]), manifest.dialect)[:8]
    scripts = {key: _statements(config.get(key) or (), manifest.dialect) for key in LATE}
    stated = stated_config(entry, config)
    table = with_config_fields(replace(table, settings=settings), stated, scripts)
    return replace(table, build=table_build(table, manifest, entry, stated))


def _statements(hooks: Any, dialect: str) -> list[str]:
    hooks = [hooks] if isinstance(hooks, str) else hooks
    return [plain_words(hook if isinstance(hook, str) else hook["sql"], dialect) for hook in hooks]


def _with_logic(table: Definition, manifest: Manifest, entry: Entry) -> Definition:
    is_python = entry.get("language") == "python"
    source = raw_code(entry)
    parents = [key for key in depends_on(entry, "nodes") if key in manifest.tables]
    ingredients = {manifest.macro_key(macro): manifest.ingredient(macro) for macro in manifest.macros_of(entry)}
    ingredients |= {
        IngredientKey("input", node): Ingredient("") for node in versioned(manifest.ids[key] for key in parents)
    }
    table = replace(
        table,
        source_digest=digest(source) if is_python else source_digest(source, manifest.dialect, with_config=False),
        ingredients=ingredients,
    )
    if (sql := compiled_sql(entry, manifest.dialect)) is None:
        code, message = ("python-model", _PYTHON) if is_python else ("not-compiled", _NOT_COMPILED)
        reads = whole_nodes(manifest.ids[key] for key in parents)
        return replace(table, opaque=True, reads=reads, problems=(Diagnostic(code, table.id, message, table.path),))
    relations = {_name_in_sql(manifest.tables[key]): manifest.ids[key] for key in parents}
    if table.stateful and text(entry.get("relation_name")) in sql.text:
        relations[_name_in_sql(entry)] = table.id
    # A parent that the SQL does not name was read by a hook, or by a query whose result is now part of the SQL.
    unnamed = {node for name, node in relations.items() if not mentions(sql.text, name)}
    has_read = unnamed and (any(key in table.settings for key in LATE) or _QUERIES.search(manifest.templates_of(entry)))
    return replace(
        table, sql=sql, relations=dict(sorted(relations.items())), reads=whole_nodes(unnamed if has_read else ())
    )


def versioned(nodes: Iterable[str]) -> set[str]:
    """The versioned models among the nodes. The version that a bare `ref` means can change with no edit to it."""
    return {node for node in nodes if _VERSIONED.fullmatch(node)}


def _name_in_sql(entry: Entry) -> str:
    if (entry.get("config") or {}).get("materialized") == "ephemeral":
        return f"{EPHEMERAL_PREFIX}{entry.get('alias') or entry['name']}".lower()
    return re.sub(r'["`\[\]]', "", text(entry.get("relation_name"))).lower()


def _is_followed(table: Entry | None, exposure: Entry) -> bool:
    """Whether the table is the latest version of a model that the exposure names with no version."""
    bare = [ref.get("name") for ref in exposure.get("refs") or () if isinstance(ref, dict) and not ref.get("version")]
    return table is not None and table["name"] in bare and str(table.get("version")) == str(table.get("latest_version"))


def _exposure(manifest: Manifest, entry: Entry) -> Definition:
    facts = {key: entry.get(key) for key in ("label", "url", "type")} | {"owner": owner_of(entry)}
    ids = manifest.ids | {key: f"metric.{metric['name']}" for key, metric in manifest.section("metrics").items()}
    parents = [key for key in depends_on(entry, "nodes") if key in ids]
    return Definition(
        "exposure",
        text(entry["name"]),
        manifest.path_of(entry),
        dialect=manifest.dialect,
        relations=latest_relations(ids[key] for key in parents if _is_followed(manifest.tables.get(key), entry)),
        reads=whole_nodes(ids[key] for key in parents),
        labels={key: text(fact) for key, fact in facts.items() if fact},
        tags=tags_of(entry.get("config"), entry),
        protection=exposure_protection(entry),
    )
