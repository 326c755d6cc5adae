"""Sorting the keys of a YAML file into compared, harmless and unchecked. A key that no list has is unchecked."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from lineage_gate.model import FilePart, PartState, digest
from lineage_gate.readers.protocol import Survey
from lineage_gate.readers.yaml_values import line_of
from lineage_gate.runtime import codec_for, key_of

KeyPath = tuple[str, ...]
_SortedKey = tuple[KeyPath, PartState, str, int]
"""A key with its state, the digest of its value, and its line."""

_CONDITIONAL_JINJA = re.compile(r"\{[{%][^}]*\b(?:if|target|var|env_var)\b")
_WHY: Mapping[PartState, str] = {
    "compared": "",
    "harmless": "it cannot change a table's content",
    "other-branch": "its Jinja gives the same value for this target, vars and env",
    "unchecked": "what this key does is not known",
}


@dataclass(frozen=True)
class Keys:
    """What is known of the keys of one mapping, or of each mapping in a list. Names are separated by spaces."""

    compared: str = ""
    """Those whose whole value a reader puts into a definition."""
    harmless: str = ""
    inner: Mapping[str, Keys] = field(default_factory=dict)
    """Those whose value has keys of its own."""
    others: Callable[[str, Any], PartState | Keys] = lambda _key, _value: "unchecked"
    """Decides about any other key, given its value."""

    @cached_property
    def known(self) -> Mapping[str, PartState | Keys]:
        compared: dict[str, PartState | Keys] = dict.fromkeys(self.compared.split(), "compared")
        return {**compared, **dict.fromkeys(self.harmless.split(), "harmless"), **self.inner}


ELSEWHERE: Keys = Keys(others=lambda _key, _value: ELSEWHERE)
"""For a value that another account speaks for."""


def key_parts(
    survey: Survey,
    path: str,
    name: str,
    keys: Keys,
    reaches: Callable[[KeyPath], Sequence[str] | None],
    document: Callable[[], Any] | None = None,
) -> Iterator[FilePart]:
    """The file, and the parts for its keys. `name` stands for `keys` in the cache.

    `reaches` gives the nodes that a key may change, or None if it belongs to something that is not built.
    `document` gives what to sort in place of the file's own document.
    """
    yield FilePart(path, "compared")
    for key, state, content, line in _sorted_keys(survey, path, name, keys, document):
        nodes = reaches(key) if state in ("unchecked", "other-branch") else ()
        state = "harmless" if nodes is None else state
        yield FilePart(path, state, _WHY[state], ".".join(key), content, line, tuple(nodes or ()))


def document_parts(
    survey: Survey, path: str, value: Any, keys: Keys, at: KeyPath
) -> Iterator[tuple[KeyPath, FilePart]]:
    """The keys of a value that is already read and rendered, each with a part that reaches nothing yet."""
    for key, state, content, line in _KeySorter(survey.is_whole, has_jinja=False).sort(value, keys, at):
        yield key, FilePart(path, state, _WHY[state], ".".join(key), content, line)


def _sorted_keys(
    survey: Survey, path: str, name: str, keys: Keys, document: Callable[[], Any] | None
) -> Sequence[_SortedKey]:
    project, codec = survey.project, codec_for(tuple[_SortedKey, ...])
    cache_key = key_of("keys", name, str(survey.is_whole), project.content_id(path))
    found: tuple[_SortedKey, ...] | None = project.cache.find(cache_key, codec)
    if found is None:
        sorter = _KeySorter(survey.is_whole, has_jinja=bool(_CONDITIONAL_JINJA.search(project.read_text(path) or "")))
        value = document() if document else project.read_yaml(path)
        found = project.cache.keep(cache_key, codec, tuple(sorter.sort(value, keys, ())))
    return found


class _KeySorter:
    def __init__(self, is_whole: bool, *, has_jinja: bool) -> None:
        self._is_whole = is_whole
        self._has_jinja = has_jinja

    def sort(self, value: Any, keys: Keys, at: KeyPath) -> Iterator[_SortedKey]:
        if isinstance(value, list):
            for position, item in enumerate(value):
                label = item.get("name", item.get("v", position)) if isinstance(item, dict) else position
                yield from self.sort(item, keys, (*at, str(label)))
        elif isinstance(value, dict):
            known = keys.known
            for key, item in value.items():
                state = known.get(key) or keys.others(key, item)
                if isinstance(state, Keys):
                    yield from self.sort(item, state, (*at, key))
                    continue
                if state == "compared" and self._has_jinja and _CONDITIONAL_JINJA.search(str(item)):
                    state = "other-branch"
                if item is not None and (self._is_whole or state not in ("compared", "harmless")):
                    yield (*at, key), state, digest(json.dumps(item, sort_keys=True)), line_of(value, key)
