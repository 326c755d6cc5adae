"""Rendering a model or snapshot into its definition."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from jinja2 import UndefinedError

from lineage_gate.model import (
    Definition,
    Diagnostic,
    Ingredient,
    IngredientKey,
    Neighbours,
    Place,
    Sql,
    digest,
    name_of,
)
from lineage_gate.readers.dbt.definitions.ingredients import possible_ingredients, untaken_branches, used_ingredients
from lineage_gate.readers.dbt.definitions.tables import table_definition, whole_nodes
from lineage_gate.readers.dbt.jinja.context import NodeContext
from lineage_gate.readers.dbt.jinja.helpers import Return
from lineage_gate.readers.dbt.jinja.renderer import NodeRenderer
from lineage_gate.readers.dbt.jinja.variants import Attempt, query_of, variants_of, with_other_answers
from lineage_gate.readers.dbt.jinja.warehouse import NeedsNeighbours, mentions
from lineage_gate.readers.dbt.project.dbt_project import DbtProject
from lineage_gate.readers.dbt.project.refs import lookup_name
from lineage_gate.readers.dbt.project.relation import node_of
from lineage_gate.readers.dbt.project.resources import Resource
from lineage_gate.readers.placeholders import has_unknown_name, renumbered, to_sql
from lineage_gate.readers.templates import (
    RenderFailure,
    failure_of,
    literal_arguments,
    shown,
    source_digest,
)
from lineage_gate.readers.yaml_values import is_off

_LITERAL_RELATION = re.compile(r"""\b(ref|source)\s*\(\s*['"]([^'"]+)['"]\s*(?:,\s*['"]([^'"]+)['"]\s*)?[,)]""")
_NEVER_INCREMENTAL = ("None", "view", "table", "ephemeral")
_STAR = re.compile(r"(?:\bselect|\bdistinct|[,.])\s*\*|\bstar\(", re.IGNORECASE)
_CONFLICT = re.compile(r"^(?:<{7}|>{7}) ", re.MULTILINE)


def attempt(context: NodeContext, text: str, line: int) -> Attempt:
    try:
        with context:
            return Attempt(context, context.render(text, line))
    except Return:
        failure = RenderFailure("render-error", "`return` is used outside a macro.", context.line)
        return Attempt(context, failure=failure)
    except NeedsNeighbours:
        if not is_off(context.config.get("enabled")):
            raise
        return Attempt(context)
    except Exception as error:
        if context.is_paused:
            raise
        return Attempt(context, failure=failure_of(error, context), is_undefined=isinstance(error, UndefinedError))


def model_definition(dbt: DbtProject, resource: Resource, neighbours: Neighbours | None) -> Definition | None:
    """Renders a model or snapshot. None if it is disabled. Raises `NeedsNeighbours` if it needs them and has none."""

    def render(incremental: bool, answers: Mapping[str, bool]) -> Attempt:
        context = NodeRenderer(dbt, resource, neighbours, incremental=incremental)
        context.choices.given = answers
        return attempt(context, resource.text, resource.line)

    first = render(False, {})
    # Where rendering stopped before `config()`, its literal arguments are still known.
    own = first.context.own_config or (literal_arguments(resource.text, "config") if first.failure else [])
    config = resource.config_with(*own)
    if is_off(config.get("enabled")):
        return None
    attempts, runs = [first], [with_other_answers(first, render)]
    asked_incremental = any(each.context.asked_incremental for each in runs[0] or attempts)
    if asked_incremental and str(config.get("materialized")) not in _NEVER_INCREMENTAL:
        attempts.append(render(True, {}))
        runs.append(with_other_answers(attempts[-1], render))
    whole = [run for run in runs if run] if all(runs) and all(each.output for each in attempts) else []
    statements = dict.fromkeys(sql for each in attempts for sql in each.context.warehouse.statements)
    table = table_definition(dbt, resource, config, neighbours, statements, first.context.packages)
    table = _with_renderings(table, attempts, whole, config)
    if table.build and not table.opaque and any(each.context.asked_full_refresh for each in attempts):
        context = NodeRenderer(dbt, resource, neighbours)
        context.is_full_refresh = True
        # Some templates refuse a full refresh by raising an error.
        if attempt(context, resource.text, resource.line).output:
            own_code = _used_only_by(context, [each.context for each in attempts])
            return replace(table, build=replace(table.build, full_refresh=own_code))
    return table


def _used_only_by(context: NodeContext, others: list[NodeContext]) -> str:
    """A digest of the branches, macros and vars that no other rendering used. Empty if there are none."""
    left_out = {key for other in others for key in used_ingredients(other)}
    # An installed package goes by its version, and another checkout may lack it.
    left_out |= {macro.key for macro in context.macros if macro.package.installed}
    used = used_ingredients(context).items()
    parts = [part.digest for key, part in used if key not in left_out and key.kind != "package"]
    parts += context.taken.difference(*(other.taken for other in others))
    return digest(*sorted(parts)) if parts else ""


def _with_renderings(
    table: Definition, attempts: list[Attempt], runs: list[list[Attempt]], config: Mapping[str, Any]
) -> Definition:
    """The table with its SQL and inputs. `attempts` has the full run, then any incremental one.

    `runs` has each of them with its renderings for the warehouse's other answers, if all are known.
    """
    usual = [each.context for each in attempts]
    dbt, resource = usual[0].dbt, usual[0].resource
    outputs = [each.output for each in attempts if each.output is not None]
    steered = any(context.steered for context in usual) or any(map(has_unknown_name, outputs))
    is_varied = any(context.choices.has_answers and (steered or context.choices.unseen) for context in usual)
    variants = variants_of(runs) if is_varied else ()
    contexts = [each.context for run in runs for each in run] if variants else usual
    is_sample = steered and not variants
    queries = [
        query_of(output, dbt.dialect) if variants else to_sql(renumbered(output) if steered else output, dbt.dialect)
        for output in outputs
    ]
    unreadable = _unreadable(table, resource)
    opaque = len(queries) < len(attempts) or unreadable is not None
    is_exact = not (opaque or steered or any(context.choices.was_guess for context in usual))
    reads = _reads(table, contexts, opaque)
    ingredients = _ingredients(table, usual, config, is_exact=is_exact)
    if opaque and _STAR.search(resource.text):
        ingredients |= _input_columns(contexts[0], reads)
    relations = _relations(table, contexts, [*queries, *(own.sql for own in variants if own.sql)])
    event_times = _event_times(table, dbt, relations)
    return replace(
        table,
        sql=None if opaque else queries[0],
        incremental_sql=None if opaque or queries[-1] == queries[0] else queries[-1],
        variants=() if opaque else variants,
        symbols={name: shown(value) for each in contexts for name, value in each.choices.symbols.items()},
        relations=relations,
        reads=tuple(sorted((place for place in reads if place.node != table.id), key=str)),
        settings={**table.settings, **_input_settings(contexts, event_times)},
        build=table.build and replace(table.build, event_times={k: v for k, v in event_times.items() if k != table.id}),
        opaque=opaque,
        unverifiable=steered and not opaque,
        source_digest=source_digest(resource.text, dbt.dialect, with_config=not contexts[0].own_config),
        untaken=table.untaken + (() if opaque or is_sample else untaken_branches(contexts)),
        ingredients=dict(sorted(ingredients.items())),
        problems=(unreadable,) if unreadable else _problems(table, attempts, steered),
    )


def _problems(table: Definition, attempts: list[Attempt], steered: bool) -> tuple[Diagnostic, ...]:
    problems = {(p.code, p.subject): p for each in reversed(attempts) for p in each.problems(table.id, table.path)}
    if steered and not problems:
        message = "A column's name is a placeholder for what an input, or the environment, leaves unknown."
        return (Diagnostic("needs-warehouse", table.id, message, table.path, table.line, "column names"),)
    return tuple(sorted(problems.values()))


def _relations(table: Definition, contexts: list[NodeContext], queries: list[Sql]) -> dict[str, str]:
    relations = {name: node for context in contexts for name, node in context.relations.items()}
    this = contexts[0].dbt.index.relation(contexts[0].resource)
    if any(this.render() in query.text for query in queries):
        relations[lookup_name(this)] = table.id
    return dict(sorted(relations.items()))


def _reads(table: Definition, contexts: list[NodeContext], opaque: bool) -> set[Place]:
    """What the hooks and unknown values read. An opaque node also reads all of every node that it names."""
    reads = {place for context in contexts for cause in context.unknowns for place in context.reads.get(cause, ())}
    # `set_sql_header` renders with the model, so what a function in the header reads is among the model's relations.
    if header := " ".join(table.settings.get("sql_header", ())):
        reads.update(whole_nodes(node for name, node in contexts[0].relations.items() if mentions(header, name)))
    if opaque:
        reads.update(Place(node, None) for context in contexts for node in context.relations.values())
        reads.update(whole_nodes(mentioned_nodes(contexts[0].dbt, contexts[0].resource)))
    return reads.union(table.reads)


def _ingredients(
    table: Definition, contexts: list[NodeContext], config: Mapping[str, Any], *, is_exact: bool
) -> dict[IngredientKey, Ingredient]:
    """The macros, vars and so on that the renderings used. If they failed or guessed, also all that they might use."""
    used = {key: part for context in contexts for key, part in used_ingredients(context).items()}
    if is_exact:
        return {**table.ingredients, **used}
    # The hooks' macros are left out: the settings show an edit to one, which must not make the node unverified.
    kept = {key: part for key, part in table.ingredients.items() if key.kind in ("its settings", "package")}
    resource = contexts[0].resource
    return possible_ingredients(contexts[0].dbt, resource, resource.text, config) | used | kept


def _event_times(table: Definition, dbt: DbtProject, relations: Mapping[str, str]) -> dict[str, str]:
    """A microbatch reads each input filtered by that input's `event_time`."""
    if table.settings.get("incremental_strategy") != "microbatch":
        return {}
    inputs = filter(None, map(dbt.index.find, sorted(relations.values())))
    return {each.id: str(column).lower() for each in inputs if (column := each.static_config.get("event_time"))}


def _input_settings(contexts: list[NodeContext], event_times: Mapping[str, str]) -> dict[str, Any]:
    """How the node reads its inputs, where its SQL does not show that."""
    settings: dict[str, Any] = {"reads from databases": sorted({name for each in contexts for name in each.databases})}
    settings["event times of inputs"] = {name_of(node): column for node, column in event_times.items()}
    return {name: value for name, value in settings.items() if value}


def _input_columns(context: NodeContext, reads: set[Place]) -> dict[IngredientKey, Ingredient]:
    """Digests of the inputs' columns, which an opaque node's star may pass on.

    Open tables are left out, since the columns that they declare are only documentation.
    """
    index = context.dbt.index
    inputs = filter(None, map(index.find, sorted({place.node for place in reads})))
    shapes = {each.node_name: context.warehouse.known_columns(index.relation(each)) for each in inputs}
    return {
        IngredientKey("input", name): Ingredient(digest(*known.names))
        for name, known in shapes.items()
        if known.is_closed
    }


def _unreadable(table: Definition, resource: Resource) -> Diagnostic | None:
    if "\0" in resource.text:
        return Diagnostic("parse-error", table.id, "The file is binary, not SQL.", table.path, 1, "binary file")
    if "<<<<<<< " in resource.text and (marker := _CONFLICT.search(resource.text)):
        line = resource.line + resource.text.count("\n", 0, marker.start())
        message = "The file has merge-conflict markers. Resolve the conflict."
        return Diagnostic("parse-error", table.id, message, table.path, line, "merge conflict")
    return None


def mentioned_nodes(dbt: DbtProject, resource: Resource) -> list[str]:
    """The existing nodes that the text names, for a template that did not render to its end."""
    index, nodes = dbt.index, []
    for function, first, second in _LITERAL_RELATION.findall(resource.text):
        if function == "source":
            nodes.append(node_of(index.source(first, second, resource.package.name)))
        else:
            nodes.append(node_of(index.ref(second or first, first if second else None, None, resource.package.name)))
    return [node for node in nodes if index.find(node)]
