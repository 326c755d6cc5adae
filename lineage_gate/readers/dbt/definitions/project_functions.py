"""The functions of a dbt project: those under `function-paths`, and those that a run hook or a macro creates."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from typing import Any

from lineage_gate.model import IngredientKind, digest, reachable
from lineage_gate.readers.dbt.definitions.functions import (
    NAMES_THE_TARGET,
    UserFunction,
    UserFunctions,
    definition_digest,
    sql_digest,
)
from lineage_gate.readers.dbt.definitions.indirect_code import CREATES_FUNCTION, Code, functions_in
from lineage_gate.readers.dbt.definitions.ingredients import code_digest, possible_ingredients
from lineage_gate.readers.dbt.definitions.models import attempt, mentioned_nodes
from lineage_gate.readers.dbt.definitions.tables import hook_text
from lineage_gate.readers.dbt.jinja.renderer import NodeRenderer
from lineage_gate.readers.dbt.jinja.variants import Attempt
from lineage_gate.readers.dbt.jinja.warehouse import NoNeighbours
from lineage_gate.readers.dbt.project.dbt_project import DbtProject
from lineage_gate.readers.dbt.project.packages import Package
from lineage_gate.readers.dbt.project.resources import Resource
from lineage_gate.readers.templates import literal_arguments, source_digest
from lineage_gate.readers.yaml_values import line_of, listed, mapping, named
from lineage_gate.sql.scripts.names import tables_read
from lineage_gate.sql.scripts.splitting import Routine, split
from lineage_gate.sql.scripts.words import Words, digest_of, read_words, text_of


def project_functions(dbt: DbtProject, code: Iterable[Code]) -> UserFunctions:
    """`code` is the root project's macros and hooks. An installed package's functions go by its version."""
    reader = _FunctionReader(dbt)
    packages = [package for package in dbt.packages.values() if not package.installed]
    found = [function for package in packages for function in (*reader.declared(package), *reader.hooked(package))]
    found += [reader.written(function) for each in code for function in functions_in(each)]
    parents = cache(lambda node: mentioned_nodes(dbt, dbt.index.by_id[node]) if node in dbt.index.by_id else [])
    return UserFunctions(found, lambda node: reachable([node], parents))


def function_files(package: Package) -> dict[str, tuple[str, ...]]:
    return package.files("function", (*package.sql_suffixes, ".py", ".js"))


class _FunctionReader:
    def __init__(self, dbt: DbtProject) -> None:
        self._dbt = dbt

    def declared(self, package: Package) -> Iterator[UserFunction]:
        files = function_files(package)
        paths = {posixpath.basename(path).partition(".")[0]: path for path in files}
        documents = (mapping(package.outline_of(path).rest) for path in (package.property_files if files else ()))
        written = (entry for document in documents for entry in named(document.get("functions")))
        described = {str(own["name"]): own for own in self._dbt.environment.evaluate(list(written), package)}
        for name, path in paths.items():
            properties = described.get(name, {})
            overloads = [paths.get(str(mapping(own).get("defined_in"))) for own in listed(properties.get("overloads"))]
            bodies = [(own and package.project.read_text(own)) or "" for own in (path, *overloads)]
            resource = Resource("model", name, package, path, (package.name, *files[path], name), code=bodies[0])
            configs = self._dbt.configs
            weaker = [*configs.own("functions", package, resource.fqn), mapping(properties.get("config"))]
            resource.layers = weaker, configs.imposed("functions", package, resource.fqn)
            yield self._declared(resource, properties, bodies)

    def _declared(self, resource: Resource, properties: Mapping[str, Any], bodies: list[str]) -> UserFunction:
        dbt, source = self._dbt, "\n".join(bodies)
        attempts = [self._attempt(resource, body) for body in bodies]
        config = resource.config_with(*(attempts[0].context.own_config or literal_arguments(resource.text, "config")))
        is_sql = not resource.path.lower().endswith((".py", ".js"))
        relations = {name: node for each in attempts for name, node in each.context.relations.items()}
        rendered = [each.output.text for each in attempts if each.output]
        text = "\n".join([*rendered, self._with_macros(source)])
        reads = sorted({*relations.values(), *self._mentioned(resource, text), *self._tables(rendered * is_sql)})
        used = possible_ingredients(dbt, resource, source, config)
        digests: dict[IngredientKind, str] = {
            "the definition of function": definition_digest(properties, config, bodies, dbt.dialect, is_sql=is_sql),
            "the inputs of function": digest(*(own.digest for own in used.values()), *reads),
        }
        if all(map(_is_as_dbt_writes, attempts)) and not NAMES_THE_TARGET.search(text):
            tables = relations if is_sql else {}
            digests["the SQL of function"] = sql_digest(rendered, tables, dbt.dialect)
        return UserFunction(resource.name, resource.path, 1, digests, text, reads, listed(config.get("alias")))

    def hooked(self, package: Package) -> Iterator[UserFunction]:
        """The functions in the rendered run hooks, whose names and values may come from a loop or an argument."""
        for key in ("on-run-start", "on-run-end"):
            resource = Resource("model", key, package, package.path or "", (package.name, key))
            for hook in map(hook_text, listed(package.settings.get(key))):
                if not CREATES_FUNCTION.search(self._with_macros(hook)):
                    continue
                result = self._attempt(resource, hook)
                script = ";\n".join([*result.context.warehouse.statements, result.output.text if result.output else ""])
                for routine in split(read_words(script, self._dbt.dialect), self._dbt.dialect).statements:
                    if isinstance(routine, Routine) and routine.name:
                        # A package's macro renders otherwise in a checkout that lacks the package.
                        is_own = result.context.packages <= {"dbt", package.name} and not result.context.steered
                        content = digest_of(routine.logic, self._dbt.dialect)
                        content = content if is_own else code_digest(self._dbt, resource, hook)
                        place = resource.path, line_of(package.settings, key)
                        digests: dict[IngredientKind, str] = {"the inputs of function": content}
                        reads = self._tables_in(routine.logic)
                        yield UserFunction(routine.name[-1], *place, digests, text_of(routine.logic), reads)

    def written(self, code: Code) -> UserFunction:
        """A function in a macro's text. Something outside the project, such as `dbt run-operation`, may create it."""
        dbt = self._dbt
        resource = Resource("model", code.name, dbt.root, code.path, (dbt.root.name, code.name))
        used = possible_ingredients(dbt, resource, code.text)
        content = digest(source_digest(code.text, dbt.dialect), *(own.digest for own in used.values()))
        text = self._with_macros(code.text)
        reads = [*self._mentioned(resource, text), *self._tables([code.text])]
        return UserFunction(code.name, code.path, code.line, {"the inputs of function": content}, text, reads)

    def _attempt(self, resource: Resource, text: str) -> Attempt:
        return attempt(NodeRenderer(self._dbt, resource, NoNeighbours()), text, 1)

    def _with_macros(self, text: str) -> str:
        return with_macros(self._dbt, text)

    def _mentioned(self, resource: Resource, text: str) -> list[str]:
        return mentioned_nodes(self._dbt, Resource("model", "", resource.package, "", (), code=text))

    def _tables(self, texts: Iterable[str]) -> list[str]:
        dialect = self._dbt.dialect
        return [node for text in texts for node in self._tables_in(read_words(text.replace("$$", " "), dialect))]

    def _tables_in(self, words: Words) -> list[str]:
        """The nodes that SQL reads by their table's name. The schema is left aside, as it depends on the target."""
        return [node for name in tables_read(words) for node in self._by_table.get(name[-1].lower(), ())]

    @cached_property
    def _by_table(self) -> Mapping[str, list[str]]:
        found = defaultdict(list)
        for resource in self._dbt.index.resources:
            found[str(resource.static_config.get("alias") or resource.default_alias).lower()].append(resource.id)
        return found


def with_macros(dbt: DbtProject, text: str) -> str:
    """The template, and the macros of this repository that it might call."""
    return "\n".join([text, *(macro.text for macro in dbt.macros.reachable(text) if not macro.package.installed)])


def _is_as_dbt_writes(result: Attempt) -> bool:
    """Whether the rendering holds no placeholder and no stand-in, so that a manifest has the same SQL."""
    context = result.context
    return result.output is not None and not context.unknowns and context.packages <= {context.package.name}
