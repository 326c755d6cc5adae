"""Reusing a node's definition while nothing that went into it has changed.

A node is rendered against stand-ins for the project's macros, its other nodes and their columns, which note each
question and a digest of its answer. The definition holds wherever the same questions get the same answers. Whatever
the stand-ins do not know by name counts as a question about all the macros, or all the nodes.
"""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from functools import cached_property, partial
from typing import Any, NamedTuple, cast

from lineage_gate.model import Definition, Neighbours, digest
from lineage_gate.readers.dbt.project.dbt_project import DbtProject
from lineage_gate.readers.dbt.project.macros import Macro, Macros, words_in_tags
from lineage_gate.readers.dbt.project.refs import ResourceIndex
from lineage_gate.readers.dbt.project.resources import Resource
from lineage_gate.readers.templates import literal_arguments
from lineage_gate.readers.templates.tags import tags
from lineage_gate.runtime import codec_for, key_of

Question = tuple[str | None, ...]
"""What is asked, then its arguments."""

_ABOUT_NEIGHBOURS = ("columns_of", "definition_of")
_NOT_STORED = {"internal-error", "limit-exceeded"}


class Outcome(NamedTuple):
    definition: Definition | None
    waits_for: tuple[str, ...] | None = None
    """Set when the node needs other nodes' columns first. It has the ids of those that it has named so far."""


class _Kept(NamedTuple):
    outcome: Outcome
    questions: tuple[Question, ...]
    answers: tuple[str, ...]


class RenderCache:
    def __init__(self, dbt: DbtProject) -> None:
        self._dbt = dbt
        self._cache = dbt.root.project.cache
        self._answers: dict[Question, str] = {}
        self.questions: dict[Resource, tuple[Question, ...]] = {}
        """Those of each node's latest rendering."""
        self._settings = _settings_digest(dbt)

    def outcome(
        self,
        resource: Resource,
        neighbours: Neighbours | None,
        render: Callable[[DbtProject, Neighbours | None, str], Outcome],
    ) -> Outcome:
        """The cached outcome, else that of `render`. That is given the project and neighbours to use, and the key."""

        def holds(kept: _Kept) -> bool:
            for asked, answer in zip(kept.questions, kept.answers, strict=True):
                if self._answers.get(asked) != answer and self._answer(asked, neighbours) != answer:
                    return False
            return True

        key, codec = key_of("dbt", self._settings, self._digest(resource), str(neighbours is None)), codec_for(_Kept)
        if isinstance(known := self._cache.find(key, codec, holds), _Kept):
            self.questions[resource] = known.questions
            return known.outcome
        answers: dict[Question, str] = {}

        def note(*question: str | None) -> None:
            if question not in answers:
                answers[question] = self._answer(question, neighbours)

        dbt = copy(self._dbt)
        dbt.macros = cast(Macros, _NotedMacros(dbt.macros, note))
        dbt.index = cast(ResourceIndex, _NotedIndex(dbt.index, resource, note))
        noted = neighbours and cast(Neighbours, _Noted(neighbours, note, *_ABOUT_NEIGHBOURS))
        outcome = render(dbt, noted, key)
        self.questions[resource] = tuple(answers)
        problems = outcome.definition.problems if outcome.definition else ()
        is_stored = not any(problem.code in _NOT_STORED for problem in problems)
        self._cache.keep(key, codec if is_stored else None, _Kept(outcome, tuple(answers), tuple(answers.values())))
        return outcome

    def _digest(self, resource: Resource) -> str:
        """A digest of the node's own inputs. Its configs follow from its path, its properties file and the settings."""
        lines = resource.line, resource.entry and resource.entry.placed_digest
        return key_of(resource.key, repr((lines, resource.fqn)))

    @cached_property
    def declarations_digest(self) -> str:
        """A digest of all that a template can learn about other nodes, apart from their columns."""
        resources = self._dbt.index.resources
        return key_of(*(part for own in resources for part in (own.declaration, self._config_calls(own))))

    def _config_calls(self, resource: Resource) -> str:
        if resource.kind in ("source", "seed"):
            return ""
        key = key_of("config calls", resource.content_id)
        if (known := self._cache.find(key, codec_for(str))) is None:
            calls = [tag.body for tag in tags(resource.text) if tag.body.startswith("config")]
            known = key_of(*calls, repr(literal_arguments(resource.text, "config")))
            self._cache.keep(key, codec_for(str), known)
        return str(known)

    def _answer(self, question: Question, neighbours: Neighbours | None) -> str:
        if neighbours and question[0] in _ABOUT_NEIGHBOURS:
            return digest(repr(getattr(neighbours, str(question[0]))(question[1])))
        if question not in self._answers:
            found = self._found(*question)
            self._answers[question] = "" if found is None else key_of(repr(found))
        return self._answers[question]

    def _found(self, asked: Any, *arguments: Any) -> Any:
        macros, index, packages = self._dbt.macros, self._dbt.index, self._dbt.packages
        if asked in ("ref", "source"):
            return vars(getattr(index, asked)(*arguments))
        if asked == "nodes":
            return self.declarations_digest
        if asked == "has_model":
            return index.has_model(*arguments)
        if asked in ("find", "at"):
            found = index.at(*arguments) if asked == "at" else filter(None, [index.find(*arguments)])
            return [(own.declaration, self._config_calls(own)) for own in found]
        if asked == "macros":
            return [_facts(macro) for package in packages for macro in macros.of(package).values()]
        if asked == "reachable":
            return [_facts(macro) for macro in macros.reachable(*arguments)]
        return _facts(getattr(macros, asked)(*arguments))


def _facts(macro: Macro | None) -> Any:
    return macro and (str(macro.key), macro.package.name, macro.path, macro.line, macro.text)


def _settings_digest(dbt: DbtProject) -> str:
    """A digest of the project-wide settings, which any node may depend on without a noted question."""
    config = dbt.environment.config
    packages = [
        (each.name, each.folder, each.path, each.installed, each.settings, dbt.environment.vars_of(each))
        for each in dbt.packages.values()
    ]
    invocation = config.env, config.vars, config.as_first_release, dbt.environment.target()
    return digest(repr((dbt.dialect, invocation, dbt.versions, dbt.builder_words, packages)))


class _Noted:
    """Stands in for an object. A call of one of the `methods` is noted as a question, then passed on."""

    def __init__(self, real: Any, note: Callable[..., None], *methods: str) -> None:
        self._real, self._note = real, note
        vars(self).update({method: partial(_ask, real, note, method) for method in methods})


def _ask(real: Any, note: Callable[..., None], method: str, *arguments: str | None) -> Any:
    note(method, *arguments)
    return getattr(real, method)(*arguments)


class _NotedMacros(_Noted):
    def __init__(self, macros: Macros, note: Callable[..., None]) -> None:
        super().__init__(macros, note, "named", "implementation", "member")
        self.search_order, self.prefixes = macros.search_order, macros.prefixes

    def __getattr__(self, name: str) -> Any:
        self._note("macros")
        return getattr(self._real, name)

    def reachable(self, text: str) -> Any:
        self._note("reachable", f"{{{{ {' '.join(sorted(words_in_tags(text)))} }}}}")
        return self._real.reachable(text)


class _NotedIndex(_Noted):
    def __init__(self, index: ResourceIndex, own: Resource, note: Callable[..., None]) -> None:
        super().__init__(index, note, "ref", "source", "find", "has_model")
        self._own = own

    def __getattr__(self, name: str) -> Any:
        self._note("nodes")
        return getattr(self._real, name)

    def at(self, schema: Any, name: Any) -> Any:
        return _ask(self._real, self._note, "at", str(schema).lower(), str(name).lower())

    def relation(self, resource: Resource) -> Any:
        if resource is not self._own:
            self._note("find", resource.id)
        return self._real.relation(resource)
