"""The definition of each node of a dbt project, rendered when it is asked for and its inputs are ready."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial

from lineage_gate.model import Deferred, Definition, Diagnostic, InputError, Neighbours, digest
from lineage_gate.readers.dbt.definitions.declarations import exposure_definition, fed_by_seed, source_definition
from lineage_gate.readers.dbt.definitions.indirect_code import Code, IndirectCode, with_indirect_ingredients
from lineage_gate.readers.dbt.definitions.ingredients import absent_package_vars
from lineage_gate.readers.dbt.definitions.models import mentioned_nodes, model_definition
from lineage_gate.readers.dbt.definitions.project_functions import project_functions, with_macros
from lineage_gate.readers.dbt.definitions.python_models import python_definition
from lineage_gate.readers.dbt.definitions.render_cache import Outcome, RenderCache
from lineage_gate.readers.dbt.definitions.seeds import seed_definition
from lineage_gate.readers.dbt.definitions.tables import whole_nodes
from lineage_gate.readers.dbt.definitions.versions import has_pointer, pointer_definition
from lineage_gate.readers.dbt.jinja.warehouse import NeedsNeighbours
from lineage_gate.readers.dbt.project.dbt_project import DbtProject
from lineage_gate.readers.dbt.project.resources import Resource
from lineage_gate.readers.yaml_values import line_of, listed
from lineage_gate.runtime import Overrun, task

MAX_FILE = 8_000_000
_MOST_NESTED_BUILDS = 20


class DbtNodes:
    def __init__(self, dbt: DbtProject) -> None:
        self._dbt = dbt
        self.resources = [*dbt.index.resources, *dbt.exposures]
        self.functions = project_functions(dbt, _own_code(dbt))
        self.cache = RenderCache(dbt)
        self._entries: dict[Resource, Definition | Deferred | None] = {}
        self._waiting: dict[str, list[str]] = {}
        self._visited: tuple[Neighbours | None, set[str]] = None, set()
        self._nested_builds = 0

    def entry_of(self, resource: Resource) -> Definition | Deferred | None:
        """None if it is disabled."""
        if resource not in self._entries:
            definition, waits_for = self._outcome(resource, None)
            if waits_for is not None:
                self._waiting[resource.id] = [*waits_for, *mentioned_nodes(self._dbt, resource)]
            elif definition and resource.kind == "source":
                definition = fed_by_seed(definition, self._seeds)
            deferred = Deferred(resource.id, partial(self._build, resource))
            self._entries[resource] = definition if waits_for is None else deferred
        return self._entries[resource]

    def pointers(self) -> Iterator[Definition | Deferred]:
        """The views on the latest versions."""
        for resource in self._dbt.index.resources:
            if has_pointer(self._dbt, resource) and (latest := self.entry_of(resource)):
                yield self._pointer(resource, latest)

    @cached_property
    def _seeds(self) -> Mapping[str, Definition]:
        seeds = (self.entry_of(own) for own in self._dbt.index.resources if own.kind == "seed")
        return {own.aliases[0]: own for own in seeds if isinstance(own, Definition) and own.seed}

    def _pointer(self, resource: Resource, latest: Definition | Deferred) -> Definition | Deferred:
        if isinstance(latest, Definition):
            return pointer_definition(self._dbt, resource, latest)

        def build(neighbours: Neighbours) -> Definition | None:
            built = neighbours.definition_of(latest.id)
            return built and pointer_definition(self._dbt, resource, built)

        return Deferred(latest.id.removesuffix(f".v{resource.version}"), build)

    def _build(self, resource: Resource, neighbours: Neighbours) -> Definition | None:
        self._nested_builds += 1
        try:
            if self._nested_builds > _MOST_NESTED_BUILDS:
                self._build_ancestors(resource.id, neighbours)
            return self._outcome(resource, neighbours).definition
        finally:
            self._nested_builds -= 1

    def _build_ancestors(self, first: str, neighbours: Neighbours) -> None:
        """Builds the deferred ones, from the top, since a long chain of them would overflow Python's stack."""
        if self._visited[0] is not neighbours:
            self._visited = neighbours, set()
        visited = self._visited[1]
        stack = [] if first in visited else [(first, self._parents(first))]
        visited.add(first)
        while stack:
            node, parents = stack[-1]
            if (parent := next((each for each in parents if each not in visited), None)) is not None:
                visited.add(parent)
                stack.append((parent, self._parents(parent)))
            elif stack.pop() and stack and node in self._waiting:
                neighbours.definition_of(node)

    def _parents(self, node: str) -> Iterator[str]:
        entry = self.entry_of(resource) if (resource := self._dbt.index.find(node)) else None
        return iter(entry.relations.values() if isinstance(entry, Definition) else self._waiting.get(node, ()))

    def _outcome(self, resource: Resource, neighbours: Neighbours | None) -> Outcome:
        definition, waits_for = self.cache.result(resource, neighbours, partial(_built, resource), Outcome)
        if definition and resource.kind not in ("source", "exposure"):
            definition = self._in_project(definition, resource)
        return Outcome(definition, waits_for)

    @cached_property
    def _indirect_code(self) -> IndirectCode:
        return IndirectCode(_own_code(self._dbt), self._dbt.dialect, self._dbt.macros.prefixes)

    def _in_project(self, definition: Definition, resource: Resource) -> Definition:
        """Adds what the rendering cannot see: code that builds the table, vars of missing packages, and the owner."""
        materialized = definition.settings.get("materialized") or resource.static_config.get("materialized")
        usual = "view" if resource.kind == "model" else resource.kind
        definition = self._indirect_code.added_to(definition, str(materialized or usual), lambda: resource.text)
        definition = self.functions.added_to(definition, lambda: with_macros(self._dbt, resource.text))
        definition = with_indirect_ingredients(definition, absent_package_vars(self._dbt, definition.ingredients))
        if owner := self._dbt.group_owners.get(definition.labels.get("group", "")):
            definition = replace(definition, labels={"owner": owner, **definition.labels})
        # A table that a source also names counts as a target. An edge to that source instead would close a
        # cycle wherever a project reads its own last run this way.
        is_a_source = resource.kind != "seed" and not self._sourced.isdisjoint(definition.aliases)
        return replace(definition, target=True) if is_a_source or has_pointer(self._dbt, resource) else definition

    @cached_property
    def _sourced(self) -> set[str]:
        return {each.source_table for each in self._dbt.index.resources if each.kind == "source"}


def _own_code(dbt: DbtProject) -> Iterator[Code]:
    """The root project's macros, materialisations and project-wide hooks."""
    root = dbt.root
    for macro in (*dbt.macros.of(root.name).values(), *dbt.macros.materializations_of(root.name)):
        yield Code(macro.key.name if macro.key.kind == "macro" else str(macro.key), macro.text, macro.path, macro.line)
    for key in ("on-run-start", "on-run-end"):
        for hook in listed(root.settings.get(key)):
            yield Code(key, str(hook), root.path or "", line_of(root.settings, key))


def _built(resource: Resource, dbt: DbtProject, neighbours: Neighbours | None, key: str) -> Outcome:
    """Builds the node's definition under the worker's limits. A crash makes only this node opaque."""
    try:
        with task(resource.path, key):
            # Even the digests of a template that is too long to render take seconds at this size.
            if len(resource.text) > MAX_FILE:
                raise Overrun(f"would take over {MAX_FILE:,} characters")
            if resource.kind == "source":
                return Outcome(source_definition(dbt, resource))
            if resource.kind == "exposure":
                return Outcome(exposure_definition(dbt, resource))
            if resource.kind == "seed":
                return Outcome(seed_definition(dbt, resource, neighbours))
            return Outcome((python_definition if resource.is_python else model_definition)(dbt, resource, neighbours))
    except NeedsNeighbours as need:
        return Outcome(None, need.args)
    except InputError:
        raise
    except Exception as error:
        return Outcome(_after_crash(dbt, resource, error))


def _after_crash(dbt: DbtProject, resource: Resource, error: Exception) -> Definition:
    """An opaque definition for a node that could not be read. Its digest covers all that could affect it."""
    cause = type(error).__name__
    code, message = "internal-error", f"lineage-gate failed on this node ({cause}). Please report this as a bug."
    if isinstance(error, Overrun):
        code, message = "limit-exceeded", f"Reading this node {error}. Simplify it, or list it under `exclude`."
    problem = Diagnostic(code, resource.id, message, resource.path, resource.line, cause)
    texts = [resource.package.project.read_text(resource.path) or "", repr(resource.config_with())]
    texts += [macro.text for macro in dbt.macros.reachable(resource.text)]
    texts.append(repr([(name, each.value) for name, each in dbt.environment.vars_of(resource.package).items()]))
    return Definition(
        *(resource.kind, resource.node_name, resource.path, resource.line, dbt.dialect),
        reads=whole_nodes(set(mentioned_nodes(dbt, resource)) - {resource.id}),
        opaque=True,
        source_digest=digest(*texts),
        problems=(problem,),
    )
