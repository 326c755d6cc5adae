"""Reusing a node's definition while nothing that went into it has changed.

A node is rendered against stand-ins for the project's macros, its other nodes and their columns, which note each
question and a digest of its answer. The definition holds wherever the same questions get the same answers. Whatever
the stand-ins do not know by name counts as a question about all the macros, or all the nodes.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property, partial
from typing import Any, NamedTuple, Protocol, TypeVar, cast

from lineage_gate.model import Definition, Neighbours, digest
from lineage_gate.readers.dbt.project.dbt_project import DbtProject
from lineage_gate.readers.dbt.project.macros import Macro, Macros, words_in_tags
from lineage_gate.readers.dbt.project.refs import ResourceIndex
from lineage_gate.readers.dbt.project.resources import Resource
from lineage_gate.readers.templates import literal_arguments
from lineage_gate.readers.templates.tags import tags
from lineage_gate.runtime import UNREPEATABLE_CODES, codec_for, key_of

Question = tuple[str | None, ...]
"""What is asked, then its arguments."""

_ABOUT_NEIGHBOURS = ("columns_of", "definition_of")


class _Rendering(Protocol):
    @property
    def is_repeatable(self) -> bool:
        """Whether another run or machine would get the same, so that it may be stored."""


_Result = TypeVar("_Result", bound=_Rendering)


class Outcome(NamedTuple):
    definition: Definition | None
    waits_for: tuple[str, ...] | None = None
    """Set when the node needs other nodes' columns first. It has the ids of those that it has named so far."""

    @property
    def is_repeatable(self) -> bool:
        return not (self.definition and any(problem.code in UNREPEATABLE_CODES for problem in self.definition.problems))


class RenderCache:
    def __init__(self, dbt: DbtProject) -> None:
        self._dbt = dbt
        self._cache = dbt.root.project.cache
        self._answers: dict[Question, str] = {}
        self.questions: dict[Resource, tuple[Question, ...]] = {}
        """Those of each node's latest rendering."""

    def result(
        self,
        resource: Resource,
        neighbours: Neighbours | None,
        render: Callable[[DbtProject, Neighbours | None, str], _Result],
        kind: type[_Result],
    ) -> _Result:
        """The cached result, else that of `render`. That is given the project and neighbours to use, and the key."""

        def holds(kept: tuple[_Result, Sequence[Question], Sequence[str]]) -> bool:
            for asked, answer in zip(kept[1], kept[2], strict=True):
                if self._answers.get(asked) != answer and self._answer(asked, neighbours) != answer:
                    return False
            return True

        key = key_of("dbt", kind.__name__, self._dbt.settings_digest, self._digest(resource), str(neighbours is None))
        codec = codec_for(tuple[kind, tuple[Question, ...], tuple[str, ...]])  # type: ignore[valid-type]
        if (known := self._cache.find(key, codec, holds)) is None:
            answers: dict[Question, str] = {}
            result = self._noted(resource, neighbours, lambda dbt, noted: render(dbt, noted, key), answers)
            known = result, tuple(answers), tuple(answers.values())
            self._cache.keep(key, codec if result.is_repeatable else None, known)
        self.questions[resource] = known[1]
        return cast(_Result, known[0])

    def _noted(
        self,
        resource: Resource,
        neighbours: Neighbours | None,
        render: Callable[[DbtProject, Neighbours | None], _Result],
        answers: dict[Question, str],
    ) -> _Result:
        def note(*question: str | None) -> None:
            if question not in answers:
                answers[question] = self._answer(question, neighbours)

        dbt = copy(self._dbt)
        dbt.macros = cast(Macros, _NotedMacros(dbt.macros, note))
        dbt.index = cast(ResourceIndex, _NotedIndex(dbt.index, resource, note))
        return render(dbt, neighbours and cast(Neighbours, _Noted(neighbours, note, *_ABOUT_NEIGHBOURS)))

    def _digest(self, resource: Resource) -> str:
        """A digest of the node's own inputs. Its configs follow from its path, its properties file and the settings."""
        lines = resource.line, resource.entry and resource.entry.placed_digest
        return key_of(resource.key, repr((lines, resource.fqn)))

    @cached_property
    def declarations_digest(self) -> str:
        """A digest of all that a template can learn about other nodes, apart from their columns."""
        return key_of(*map(self._declared, self._dbt.index.resources))

    def _declared(self, resource: Resource) -> str:
        return resource.declaration + self._config_calls(resource)

    def _config_calls(self, resource: Resource) -> str:
        if resource.kind in ("source", "seed"):
            return ""

        def work() -> str:
            calls = [tag.body for tag in tags(resource.text) if tag.body.startswith("config")]
            return key_of(*calls, repr(literal_arguments(resource.text, "config")))

        project = resource.package.project
        return project.fact_of(resource.path, "config calls", str, work) if resource.code is None else work()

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
            # Working out a node's relation would take its file and its YAML.
            rivals = index.called(".".join(arguments[:2]) if asked == "source" else arguments[0], asked == "source")
            is_plain = len(rivals) == 1 and rivals[0].version is None and (asked == "source" or not any(arguments[1:3]))
            return self._declared(rivals[0]) if is_plain else vars(getattr(index, asked)(*arguments))
        if asked == "nodes":
            return self.declarations_digest
        if asked == "has_model":
            return index.has_model(*arguments)
        if asked == "find":
            return (found := index.find(*arguments)) and self._declared(found)
        if asked == "macros":
            return [_facts(macro) for package in packages for macro in macros.of(package).values()]
        if asked == "reachable":
            return [_facts(macro) for macro in macros.reachable(*arguments)]
        return _facts(getattr(macros, asked)(*arguments))


def _facts(macro: Macro | None) -> Any:
    return macro and (str(macro.key), macro.package.name, macro.path, macro.line, macro.text)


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

    def relation(self, resource: Resource) -> Any:
        if resource is not self._own:
            self._note("find", resource.id)
        return self._real.relation(resource)
