"""Removing the differences between a dbt manifest and the other side that are not edits.

Compiled SQL holds one target's names, the time of the run and one branch of each incremental model, and a project's
files hold things that no manifest records. So a node whose source is the same on both sides takes the other's logic.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache
from hashlib import sha256
from typing import Any

from lineage_gate.model import Definition, IngredientKey, Lineage, Settings
from lineage_gate.model.definition import LATEST
from lineage_gate.project.loading import LoadedSide, Loader
from lineage_gate.project.reconcile.renames import twins_by_table
from lineage_gate.readers.dbt.definitions.names import QUOTED
from lineage_gate.readers.dbt.project.configuration import LATE
from lineage_gate.readers.dbt.project.macros import words_in_tags
from lineage_gate.readers.manifest.compiled import incremental_blocks
from lineage_gate.readers.manifest.document import Entry, Manifest, raw_code
from lineage_gate.readers.manifest.lightdash import read_lightdash
from lineage_gate.readers.manifest.nodes import INCREMENTAL, NAMING, versioned
from lineage_gate.readers.templates import has_jinja, source_digest
from lineage_gate.workspace import CONFIG_NAMES, Project

_FILLING = "fill_nulls_with"
_READS_SETTINGS = re.compile(r"\b(?:(?:env_)?var\s*\(|config\.(?:meta|get|require)|model\.(?:config|meta|columns)\b)")
_READS_TARGET = re.compile(r"\{[{%][^}]*\btarget\b")
_ONLY_IN_FILES = ("statements", "event times of inputs", QUOTED)
_LOGIC = (
    *("sql", "incremental_sql", "variants", "symbols", "relations", "reads", "opaque", "unverifiable"),
    *("source_digest", "untaken", "problems"),
)


def manifest_definitions(side: LoadedSide, other_side: LoadedSide, other: Lineage, loader: Loader) -> list[Definition]:
    """The definitions of a side that is a manifest, made fit to compare with `other`, the other side's lineage."""
    manifest, definitions = side.manifest, side.content
    assert manifest
    assert isinstance(definitions, list)
    # Only a template that asks for a table's columns needs the manifest to be analysed as it stands.
    narrower = cache(lambda: _lacking_a_column(loader.lineage_of(side), other))
    entries = {manifest.ids[key]: entry for key, entry in manifest.tables.items()}
    unfilled = {f"metric.{entry['name']}" for entry in manifest.section("metrics").values() if _lacks_filling(entry)}

    def reconciled(own: Definition, twin: Definition) -> Definition:
        if not (entry := entries.get(own.id)):
            return _with_filling_of(own, twin) if own.id in unfilled and not other_side.manifest else own
        templates = manifest.templates_of(entry)
        lost_column = "get_columns_in_relation" in templates and not narrower().isdisjoint(own.relations.values())
        if other_side.manifest:
            return _beside_manifest(own, twin, lost_column or bool(_READS_SETTINGS.search(templates)))
        return _beside_project(own, twin, manifest, entry, other_side.files, lost_column=lost_column)

    # Of two definitions with one id, the first counts.
    by_id = dict(sorted({definition.id: definition for definition in reversed(definitions)}.items()))
    twins = {**({} if other_side.manifest else twins_by_table(by_id, other.definitions)), **other.definitions}
    found = [reconciled(own, twin) if (twin := twins.get(node)) else own for node, own in by_id.items()]
    return found if other_side.manifest else found + _beyond_dbt(other.definitions.values(), by_id)


def with_lightdash(side: LoadedSide, project: Project | None = None, other: Lineage | None = None) -> LoadedSide:
    """A manifest with its Lightdash tables, to compare with another manifest or with a project and its lineage."""
    definitions = side.content
    assert side.manifest
    assert isinstance(definitions, list)
    twins = other.definitions if other else {}
    known = (*definitions, *(own for own in twins.values() if own.bi_tool != "Superset"))
    taken = {own.name for own in known if own.kind == "cube" and own.bi_tool != "Lightdash"}
    cubes = []
    for own in read_lightdash(side.manifest, project, sorted(taken)):
        if project and (twin := twins.get(own.id)):
            # The manifest has the values of its own target.
            by_target = _READS_TARGET.search(project.searchable_text(twin.path))
            cubes.append(twin if by_target else replace(own, untaken=twin.untaken))
        else:
            cubes.append(own)
    return side._replace(content=[*definitions, *cubes])


def names_called(manifest: Manifest) -> Callable[[str], set[str]]:
    """A function that gives the names that a node's templates use, less any adapter's prefix."""
    entries = {manifest.ids[key]: entry for key, entry in manifest.tables.items()}

    @cache
    def names(node: str) -> set[str]:
        words = words_in_tags(manifest.templates_of(entries[node])) if node in entries else ()
        return {word.rpartition("__")[2] for word in words}

    return names


def _lacking_a_column(lineage: Lineage, other: Lineage) -> set[str]:
    """The nodes that lack, in `other`, a column that they have in `lineage`."""

    def names(side: Lineage, node: str) -> set[str]:
        return {name.lower() for name in side.nodes[node].shape.columns}

    return {node for node in lineage.nodes.keys() & other.nodes.keys() if names(lineage, node) - names(other, node)}


def _beyond_dbt(others: Iterable[Definition], own: Mapping[str, Definition]) -> list[Definition]:
    """The other side's definitions that no manifest holds: the config's, version pointers and outside semantic files.

    The manifest's side takes them too, so they do not count as removed, and what they read counts as consumed.
    """
    folders = {definition.path.partition("/")[0] for definition in own.values()}
    return [
        one
        for one in others
        if one.id not in own
        and not one.bi_tool
        and (
            one.path in CONFIG_NAMES
            or one.relations.get(LATEST) in own
            or (one.kind in ("cube", "metric") and one.path.partition("/")[0] not in folders)
        )
    ]


def _lacks_filling(metric: Entry) -> bool:
    """Whether it is a simple metric embedded in a model, whose `fill_nulls_with` dbt 1.12 leaves out."""
    params = metric.get("type_params") or {}
    return bool(params.get("metric_aggregation_params")) and params.get(_FILLING) is None


def _with_filling_of(own: Definition, other: Definition) -> Definition:
    filling = other.members[0].settings.get("options", {}).get(_FILLING) if other.members else None
    if filling is None or not own.members:
        return own
    value = own.members[0]
    options = {**value.settings.get("options", {}), _FILLING: filling}
    return replace(own, members=(replace(value, settings={**value.settings, "options": options}),))


def _with_logic_of(own: Definition, other: Definition) -> Definition:
    unseen = {key: part for key, part in own.ingredients.items() if not key.shows_in_sql}
    logic = {name: getattr(other, name) for name in _LOGIC}
    return replace(own, **logic, ingredients={**other.ingredients, **unseen})


def _is_decided_by_source(own: Definition, other: Definition, uses_more: bool) -> bool:
    """Whether equal source proves equal logic.

    `uses_more` means that the node reads a var, a config or an input's columns. Then its SQL must be compared instead.
    """
    versions = [versioned([*each.relations.values(), *(place.node for place in each.reads)]) for each in (own, other)]
    is_same = own.source_digest == other.source_digest and versions[0] - {own.id} == versions[1] - {own.id}
    return is_same and not (uses_more and own.sql and other.sql)


def _beside_manifest(own: Definition, other: Definition, uses_more: bool) -> Definition:
    is_same = own.ingredients == other.ingredients and _is_decided_by_source(own, other, uses_more)
    return _with_logic_of(own, other) if is_same else own


def _beside_project(
    own: Definition, other: Definition, manifest: Manifest, entry: Entry, project: Project | None, *, lost_column: bool
) -> Definition:
    """A manifest's definition, made fit to compare with one from the project's files or from their artifact."""
    source = project.read_text(other.path) if project and other.path else None
    own = replace(_with_build_of(own, other, entry), untaken=other.untaken)
    settings = _settings(own, other, entry)
    if own.kind == "source":
        return replace(own, settings=settings)
    if own.kind == "seed":
        is_same = source is None or (own.seed and own.seed.whole in _checksums(source, other.path))
        seed = other.seed if is_same else own.seed
        return replace(own, settings=settings, seed=seed, columns=other.columns, closed=other.closed)
    if own.kind == "model":
        own = replace(own, extra_columns=other.extra_columns)
    compared = replace(own, source_digest=other.source_digest) if _is_same_python(entry, source) else own
    edited = _edited_macros(other, manifest)
    if _same_blocks(compared, other, entry, source) and not (edited and edited & _incremental_macros(manifest, entry)):
        settings.pop(INCREMENTAL, None)
    uses_more = lost_column or any(key.kind in ("var", "env", "config") for key in other.ingredients)
    if not edited and _is_decided_by_source(compared, other, uses_more):
        own = _with_logic_of(own, other)
    elif own.sql and other.unverifiable:
        # The manifest has the SQL for one of the warehouse's answers, and does not say which.
        own = replace(own, unverifiable=True)
    elif own.sql and other.incremental_sql:
        own = _with_both_runs(own, other)
    return replace(own, settings=settings)


def _with_build_of(own: Definition, other: Definition, entry: Entry) -> Definition:
    """The definition, with the other side's value for each setting that is templated or that only one side records."""
    own = replace(own, other_settings=_agreed(own.other_settings, other.other_settings, lambda key: key not in LATE))
    ours, theirs = own.build, other.build
    if not (ours and theirs):
        return own
    # dbt fills in defaults of its own, and more with each release.
    written = {"columns", "meta", *entry.get("unrendered_config", ours.unknown)}
    unknown = _agreed(ours.unknown, theirs.unknown, lambda key: key in theirs.unknown or key.split(".")[0] in written)
    shared = ours.read_by_code.keys() & theirs.read_by_code.keys()
    build = replace(
        ours,
        # A manifest lacks a seed's header.
        settings=_agreed(ours.settings, theirs.settings, lambda key: not fnmatchcase(key, "columns.*.name")),
        unknown=unknown,
        read_by_code=_agreed(ours.read_by_code, theirs.read_by_code, shared.__contains__),
        full_refresh=theirs.full_refresh,
        picks_from=theirs.picks_from,
        partitioning=theirs.partitioning if "{{" in ours.partitioning else ours.partitioning,
    )
    return replace(own, build=build)


def _agreed(ours: Settings, theirs: Settings, is_comparable: Callable[[str], bool]) -> Settings:
    kept = {key for key in {**ours, **theirs} if is_comparable(key) and not has_jinja(str(ours.get(key)))}
    return {key: theirs[key] for key in theirs if key not in kept} | {key: ours[key] for key in ours if key in kept}


def _is_same_python(entry: Entry, source: str | None) -> bool:
    return source is not None and entry.get("language") == "python" and source.strip() == raw_code(entry).strip()


def _same_blocks(own: Definition, other: Definition, entry: Entry, source: str | None) -> bool:
    """Whether the node's `is_incremental()` blocks are the same in the manifest and in its file."""
    ours, theirs = (source_digest(incremental_blocks(code or ""), own.dialect) for code in (raw_code(entry), source))
    return own.source_digest == other.source_digest or ours == theirs


def _with_both_runs(own: Definition, other: Definition) -> Definition:
    """A manifest has the SQL of either the full or the incremental run. This adds the other side's for the other."""
    if own.id in own.relations.values():
        return replace(own, sql=other.sql, incremental_sql=own.sql, relations={**other.relations, **own.relations})
    return replace(own, incremental_sql=other.incremental_sql, relations={**other.relations, **own.relations})


def _incremental_macros(manifest: Manifest, entry: Entry) -> set[IngredientKey]:
    """The macros that may write SQL for the run that the manifest does not have."""
    called = manifest.macros_called_in(incremental_blocks(manifest.templates_of(entry)))
    asking = [macro for macro in manifest.macros_of(entry) if incremental_blocks(macro["macro_sql"])]
    return set(map(manifest.macro_key, [*called, *asking]))


def _edited_macros(other: Definition, manifest: Manifest) -> set[IngredientKey]:
    """The macros that the other side's rendering called, and that differ in the manifest or are missing from it."""
    called = {key: part for key, part in other.ingredients.items() if key.kind == "macro" and key.shows_in_sql}
    known = {key: manifest.ingredient(manifest.macros[key]) for key in called.keys() & manifest.macros.keys()}
    # A package that is not installed lends no macro, so only the project's own must all be there.
    return {key for key, part in called.items() if known.get(key) != part and (key in known or "." not in key.name)}


def _checksums(source: str, path: str) -> list[str]:
    """The checksums that dbt may give a seed, with either kind of line end. For a large seed, dbt writes its path."""
    texts = [source.strip(), source.strip().replace("\n", "\r\n")]
    return [path, *(sha256(f"{mark}{text}".encode()).hexdigest() for text in texts for mark in ("", "\ufeff"))]


def _settings(own: Definition, other: Definition, entry: Entry) -> dict[str, Any]:
    """The manifest's settings, with the other side's where they differ only by target or by not being rendered."""
    settings = {key: value for key, value in own.settings.items() if key != NAMING}
    for key in ("database", "schema", *LATE, *_ONLY_IN_FILES, "begin"):
        ours, theirs = settings.get(key), other.settings.get(key)
        if key in ("database", "schema"):
            is_resolved_alike = str(theirs).lower() == str(entry.get(key)).lower()
            is_custom_alike = bool(ours and theirs) and str(theirs).endswith(str(ours))
            agrees = is_resolved_alike or is_custom_alike or NAMING in own.settings or "{" in str(ours)
        elif key == "begin":
            # dbt writes it out in full, as in `2024-01-01T00:00:00`.
            agrees = re.sub(r"\D", "", str(ours)).rstrip("0") == re.sub(r"\D", "", str(theirs)).rstrip("0")
        else:
            agrees = key in _ONLY_IN_FILES or "{" in str(ours)
        if agrees:
            settings.pop(key, None)
            settings |= {} if theirs is None else {key: theirs}
    return settings
