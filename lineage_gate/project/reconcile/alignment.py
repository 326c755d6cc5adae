"""Removing the differences between two lineages that are not edits to the logic.

Another generator, a dialect that is now named, or a source that documents more columns would each make the same SQL
give other columns and edges. Both sides are then derived again, from definitions that agree on those things.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache

from lineage_gate.analysis import Memo, analyse, generator
from lineage_gate.analysis.targets import with_targets_of
from lineage_gate.diff.sameness import reads_other_version, same_source
from lineage_gate.model import (
    UNKNOWN_PREFIX,
    Build,
    Definition,
    Graph,
    IngredientKey,
    Lineage,
    Node,
    Settings,
    reachable,
)
from lineage_gate.model.slicing.lineage_slice import surroundings_of
from lineage_gate.project.reconcile.functions import edited_functions, with_edits_in_calls
from lineage_gate.project.reconcile.semantic_models import under_new_names

Fitting = Callable[[Definition, Definition], tuple[Definition, Definition]]
"""Makes a node's old and new definitions fit to compare, where the sides are of two kinds."""


def align(old: Lineage, new: Lineage, memo: Memo, fitted: Fitting | None = None) -> tuple[Lineage, Lineage]:
    """The two lineages, each analysed again if any of its definitions had to change."""
    if any(d.is_stand_in for side in (old, new) for d in side.definitions.values()):
        return old, new
    old_parts, new_parts = _not_installed(old, new), _not_installed(new, old)
    edits = edited_functions(old, new)
    # Logic may have moved to or from a node that only one side has.
    for index, (own, other_side, parts) in enumerate(((old, new, old_parts), (new, old, new_parts))):
        for alone in (own.definitions[node] for node in own.nodes.keys() - other_side.nodes.keys()):
            [fit] = with_edits_in_calls(edits, fitted(alone, alone)[index] if fitted else alone)
            if fit is not alone:
                parts[alone.id] = fit
    partial: set[str] = set()
    reshaped, former_ids = _reshaped_by_edits(old, new), set(old.former_ids.values())
    for node in old.nodes.keys() & new.nodes.keys():
        before, after = old.definitions[node], new.definitions[node]
        one, other = old.nodes[node], new.nodes[node]
        if before is after and one == other and old.generator == new.generator:
            continue
        before, after = with_edits_in_calls(edits, *(fitted(before, after) if fitted else (before, after)))
        adopted = _as_read_today(
            before,
            after,
            other_generator=old.generator != new.generator,
            other_inputs=not reshaped.isdisjoint(after.relations.values()),
        )
        # The new rendering would break the old side too, and so hide a `ref` that a rename left behind.
        if not former_ids.isdisjoint([*after.relations.values(), *(place.node for place in after.reads)]):
            adopted = before
        if adopted is not old.definitions[node]:
            old_parts[node] = adopted
        if after is not new.definitions[node]:
            new_parts[node] = after
        if _only_documents_columns(one, before) and _only_documents_columns(other, after) and one.shape != other.shape:
            columns = tuple({c.name.lower(): c for c in (*after.columns, *before.columns)}.values())
            old_parts[node] = replace(adopted, columns=columns, implicit=False)
            new_parts[node] = replace(after, columns=columns, implicit=False)
            # A table that one side shows to have more columns than it declares has them on both.
            if any(side.shape.remainder for side in (one, other)):
                partial.add(node)
    old_parts |= under_new_names({**old.definitions, **old_parts}, {**new.definitions, **new_parts})
    return _derived_again(old, old_parts, partial, memo), _derived_again(new, new_parts, partial, memo)


def _reshaped_by_edits(old: Lineage, new: Lineage) -> set[str]:
    """The nodes that list other columns because of an edit, and not because another generator read them."""
    pairs = ((one, new.nodes[node]) for node, one in old.nodes.items() if node in new.nodes)
    shapes = {one.id: (one.shape, other.shape) for one, other in pairs if one.columns != other.columns}
    differing = {node for node, (one, other) in shapes.items() if one.columns != other.columns}

    def is_edited(node: str) -> bool:
        before, after = old.definitions[node], new.definitions[node]
        if before.queries or after.queries:
            return not same_source(*_less_installed(_less_documented(before), _less_documented(after)))
        # Documenting a column of an open table does not add it.
        return not any(shape.open_tables for shape in shapes[node])

    graph = cache(lambda: Graph(new))
    return set(reachable(filter(is_edited, differing), lambda node: differing.intersection(graph().children(node))))


def _as_read_today(before: Definition, after: Definition, *, other_generator: bool, other_inputs: bool) -> Definition:
    """The old definition, with the new rendering if the source is the same, or else with the new dialect.

    `other_inputs` means that an edit gave an input other columns, which a template that lists them must show.
    """
    sources = _less_documented(before), _less_documented(after)
    if other_generator and (before.is_sample, before.opaque) != (after.unverifiable, after.opaque):
        sources = _less_possible(*sources)
    # A template that loops over an open table's columns renders those that happen to be documented.
    renders_otherwise = not other_inputs and (other_generator or before.ingredients != after.ingredients)
    renders_otherwise = renders_otherwise or sources[0].ingredients != sources[1].ingredients
    renders_otherwise = renders_otherwise or (before.opaque and not after.opaque) or before.dialect != after.dialect
    # A `ref` with no version follows the latest, with no edit to the source.
    renders_otherwise = renders_otherwise and not reads_other_version(before, after)
    if not (renders_otherwise and before.source_digest and same_source(*(comparable := _less_installed(*sources)))):
        return replace(before, dialect=after.dialect) if before.dialect != after.dialect and before.queries else before
    names = ("columns", "keys", "not_null", "settings", "other_settings", "build", "seed")
    declared = {name: getattr(before, name) for name in names}
    if comparable != sources and all(IngredientKey("its settings") in side.ingredients for side in sources):
        # The settings are written alike, and render differently only because one side lacks a package that they call.
        keys = {"pre_hook", "post_hook", "sql_header", *before.unknown_settings, *after.unknown_settings}
        for name in ("settings", "other_settings"):
            kept = {key: value for key, value in declared[name].items() if key not in keys}
            declared[name] = kept | {key: value for key, value in getattr(after, name).items() if key in keys}
        if before.build and after.build:
            declared["build"] = _rendered_as(before.build, after.build)
    return replace(after, **declared)


def _rendered_as(before: Build, after: Build) -> Build:
    """The old build, with the new one's value for each setting that either could not render."""

    def adopted(old: Settings, new: Settings) -> Settings:
        keys = {key for side in (old, new) for key, value in side.items() if UNKNOWN_PREFIX in str(value).lower()}
        return {key: old[key] for key in old if key not in keys} | {key: new[key] for key in new if key in keys}

    settings, unknown = adopted(before.settings, after.settings), adopted(before.unknown, after.unknown)
    shared = {key: before.read_by_code.get(key, value) for key, value in after.read_by_code.items()}
    return replace(before, settings=settings, unknown=unknown, read_by_code=shared)


def _less_documented(definition: Definition) -> Definition:
    kept = {name: part for name, part in definition.ingredients.items() if name.kind != "columns of"}
    return replace(definition, ingredients=kept)


def _less_possible(before: Definition, after: Definition) -> tuple[Definition, Definition]:
    """The two with only their shared ingredients, where one lists all that it might use and the other what it used.

    A var that only one has may have been set or unset, unless the SQL is the same.
    """
    shared = before.ingredients.keys() & after.ingredients.keys()
    has_other_vars = any(key.kind in ("var", "env") for key in before.ingredients.keys() ^ after.ingredients.keys())
    if has_other_vars and (before.opaque or (before.sql, before.incremental_sql) != (after.sql, after.incremental_sql)):
        return before, after
    one, other = (replace(own, ingredients={key: own.ingredients[key] for key in shared}) for own in (before, after))
    return one, other


def _less_installed(before: Definition, after: Definition) -> tuple[Definition, Definition]:
    """The two with only their shared ingredients, if just one has a package: the other cannot know its macros."""
    shared = before.ingredients.keys() & after.ingredients.keys()
    lacking = {n for n in shared if n.kind == "package" and before.ingredients[n] != after.ingredients[n]}
    if not lacking:
        return before, after
    one, other = (replace(d, ingredients={n: d.ingredients[n] for n in shared - lacking}) for d in (before, after))
    return one, other


def _not_installed(own: Lineage, other: Lineage) -> dict[str, Definition]:
    """The nodes of the packages that both sides ask for and only the other has."""
    if own.packages != other.packages:
        return {}
    present = {definition.package for definition in own.definitions.values()}
    return {
        node: definition
        for node, definition in other.definitions.items()
        if definition.installed and definition.package not in present and node not in own.nodes
    }


def _only_documents_columns(node: Node, definition: Definition) -> bool:
    return node.open_tables == (node.id,) and (node.analysis == "opaque" or not definition.queries)


def with_definitions(lineage: Lineage, parts: Mapping[str, Definition], memo: Memo) -> Lineage:
    """The side as it would have been read with these definitions."""
    if not parts or any(own.is_stand_in for own in lineage.definitions.values()):
        return lineage
    derived = _derived_again(lineage, parts, set(), memo)
    of_project = tuple(found for found in lineage.diagnostics if not found.node)
    names = ("generator", "disabled", "leftovers", "waivers", "bi_folders", "former_ids")
    kept = {name: getattr(lineage, name) for name in names}
    return replace(derived, diagnostics=(*of_project, *derived.diagnostics), **kept)


def _derived_again(lineage: Lineage, parts: Mapping[str, Definition], partial: set[str], memo: Memo) -> Lineage:
    if not parts and lineage.generator == generator():
        return lineage
    definitions = [own for own in {**lineage.definitions, **parts}.values() if not own.implicit]
    derived = analyse(
        definitions,
        patterns=lineage.patterns,
        packages=lineage.packages,
        prove=lineage.prove,
        memo=memo,
        partial=partial,
        outside=surroundings_of(lineage),
    )
    derived = with_targets_of(derived, lineage)
    # The second definition of a name is in no lineage, so only the first analysis could see it.
    duplicates = tuple(found for found in lineage.diagnostics if found.code == "duplicate-name")
    return replace(derived, diagnostics=tuple(dict.fromkeys((*derived.diagnostics, *duplicates))))
