"""YAML as plain values that remember their lines."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import yaml
from msgspec import msgpack
from yaml.constructor import SafeConstructor

from lineage_gate.model import InputError, find_conflict
from lineage_gate.runtime import Codec

MAX_CHARACTERS = 32_000_000
MAX_DEPTH = 100
MAX_ALIASED = 1_000_000
"""The most values that aliases may add to a document."""

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_MERGE = "tag:yaml.org,2002:merge"
# Dates stay text, so that every value is one that JSON can hold.
_TYPED = {f"tag:yaml.org,2002:{name}" for name in ("null", "bool", "int", "float")}
_CHARACTERS_PER_VALUE = 100
_LONGEST_NUMBER = 1000
_ODD_SPACE = re.compile(r" *(?:(\t)\s*[^\s#]|(?:-|(?:- )?[\w+-]+:)?\xa0)")
_TOO_DEEP = f"it nests too deeply (over {MAX_DEPTH} levels), or an alias holds itself"
_REMEDY = "Fix the file, or list it under `exclude` in lineage-gate.yml."


class YamlMap(dict[str, Any]):
    """A mapping with the line of its start and of each key. Keys are always text."""

    __slots__ = ("_key_lines", "key_offsets", "line")
    key_offsets: dict[str, int]
    """For a mapping from the cache, each key's distance from `line`. Mappings with one layout share it."""

    def __init__(self, line: int = 1) -> None:
        super().__init__()
        self.line = line
        self._key_lines: dict[str, int] = {}

    @property
    def key_lines(self) -> dict[str, int]:
        if not hasattr(self, "_key_lines"):
            self._key_lines = {key: self.line + offset for key, offset in self.key_offsets.items()}
        return self._key_lines

    @key_lines.setter
    def key_lines(self, lines: dict[str, int]) -> None:
        self._key_lines = lines

    def line_of(self, key: str) -> int:
        return self.key_lines.get(key, self.line)

    def with_values(self, values: Mapping[str, Any]) -> YamlMap:
        """A copy in which these keys have other values, on the same lines."""
        copy = YamlMap(self.line)
        copy.update({**self, **values})
        copy.key_lines = self.key_lines
        return copy


def is_well_formed(text: str) -> bool:
    """Whether libyaml parses it, which takes a tenth of the time of loading it. False where PyYAML lacks libyaml."""
    try:
        return hasattr(loader := _Loader(text), "raw_parse") and bool(loader.raw_parse())
    except (yaml.YAMLError, ValueError):
        return False


def load_yaml(text: str, path: str, *, remedy: str = _REMEDY, unique_keys: bool = False, first_line: int = 1) -> Any:
    """The one document in the text, with a `YamlMap` for each mapping."""
    try:
        return _load(text, path, unique_keys, first_line)
    except InputError as error:
        error.remedy = remedy
        raise


def _load(text: str, path: str, unique_keys: bool, first_line: int) -> Any:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"is over {MAX_CHARACTERS:,} characters long", path=path)
    try:
        return _YamlBuilder(_Loader(text), path, unique_keys, first_line).document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        cause = " ".join(part for part in (error.context, error.problem) if part)
        line = mark.line + 1 if mark else None
        raise _likelier_fault(text, path, line) or _invalid(cause, path, line) from error
    except (yaml.YAMLError, ValueError) as error:
        if "\0" in text:
            raise _invalid("it is binary, or UTF-16 with no byte order mark", path, None) from error
        if found := yaml.reader.Reader.NON_PRINTABLE.search(text):
            line = text.count("\n", 0, found.start()) + 1
            raise _invalid(f"it holds the character U+{ord(found[0]):04X}", path, line) from error
        raise _invalid(str(error).splitlines()[0], path, None) from error


def _likelier_fault(text: str, path: str, line: int | None) -> InputError | None:
    """A merge conflict, tab or no-break space that made the parser fail. The parser's own message names none."""
    conflict = find_conflict(text)
    for number, written in enumerate(text.split("\n")[:line], 1):
        if conflict and number == conflict.line:
            return _invalid("it has an unresolved merge conflict", path, number)
        if line and number >= line - 1 and (found := _ODD_SPACE.match(written)):
            return _invalid(f"a {'tab' if found[1] else 'no-break space'} stands where a space must", path, number)
    return None


def _invalid(cause: str, path: str, line: int | None) -> InputError:
    return InputError(f"not valid YAML: {cause}", path=path, line=line)


class _YamlBuilder:
    """Builds a document from PyYAML's events. Its own node tree takes twice the time, and crashes on deep nesting."""

    def __init__(self, loader: Any, path: str, unique_keys: bool, first_line: int) -> None:
        self._first_line = first_line
        self._loader = loader
        self._next = loader.get_event
        self._path = path
        self._unique_keys = unique_keys
        self._anchors: dict[str, tuple[Any, bool]] = {}
        """Each anchor's value, and whether it has been read to its end."""
        self._aliased_left = MAX_ALIASED
        self._plain: dict[str, Any] = {}

    def document(self) -> Any:
        self._next()
        if type(self._next()) is yaml.StreamEndEvent:
            return None
        value = self._value(self._next(), 0)
        self._next()
        if type(event := self._next()) is not yaml.StreamEndEvent:
            raise self._fault("expected a single document in the stream but found another document", event)
        return value

    def _fault(self, cause: str, event: Any) -> InputError:
        """An error at the event's line. `cause` must not quote a value, which could be a password."""
        return _invalid(cause, self._path, event.start_mark.line + 1)

    def _value(self, event: Any, depth: int) -> Any:
        kind, anchor = type(event), event.anchor
        if kind is yaml.ScalarEvent:
            value = self._scalar(event)
        elif kind is yaml.AliasEvent:
            if anchor not in self._anchors:
                raise self._fault("found undefined alias. Put a value that starts with `*` in quotes", event)
            value, is_whole = self._anchors[anchor]
            return self._copy(value, depth if is_whole else MAX_DEPTH, event)
        elif depth >= MAX_DEPTH:
            raise self._fault(_TOO_DEEP, event)
        else:
            if anchor:
                self._anchors[anchor] = [], False
            value = self._mapping(event, depth + 1) if kind is yaml.MappingStartEvent else self._sequence(depth + 1)
        if anchor:
            self._anchors[anchor] = value, True
        return value

    def _scalar(self, event: Any) -> Any:
        text, tag = event.value, event.tag
        if tag is None or tag == "!":
            if not event.implicit[0]:
                return text
            if text not in self._plain:
                self._plain[text] = self._typed(self._loader.resolve(yaml.ScalarNode, text, (True, False)), event)
            return self._plain[text]
        return self._typed(tag, event)

    def _typed(self, tag: str, event: Any) -> Any:
        if tag not in _TYPED or len(event.value) > _LONGEST_NUMBER:
            return event.value
        try:
            return SafeConstructor.yaml_constructors[tag](self._loader, yaml.ScalarNode(tag, event.value))
        except (LookupError, ValueError) as error:
            raise self._fault(f"this value is no {tag.rpartition(':')[2]}", event) from error

    def _sequence(self, depth: int) -> list[Any]:
        items = []
        while type(event := self._next()) is not yaml.SequenceEndEvent:
            items.append(self._value(event, depth))
        return items

    def _mapping(self, start: Any, depth: int) -> YamlMap:
        mapping = YamlMap(start.start_mark.line + self._first_line)
        lines, merged = mapping.key_lines, set[str]()
        while type(key := self._next()) is not yaml.MappingEndEvent:
            is_text = type(key) is yaml.ScalarEvent
            built = self._value(key, depth) if key.anchor or not is_text else None
            name, value = key.value if is_text else str(built), self._value(self._next(), depth)
            if name == "<<" and is_text and (key.implicit[0] or key.tag == _MERGE):
                merged |= self._merge(mapping, value, key)
                continue
            if self._unique_keys and name in mapping and name not in merged:
                raise self._fault(f"`{name}` is also on line {mapping.line_of(name)}", key)
            merged.discard(name)
            mapping[name], lines[name] = value, key.start_mark.line + self._first_line
        return mapping

    def _merge(self, mapping: YamlMap, value: Any, key: Any) -> set[str]:
        before = set(mapping)
        for other in value if isinstance(value, list) else [value]:
            if not isinstance(other, YamlMap):
                raise self._fault("`<<` takes a mapping or a list of mappings", key)
            for name in [name for name in other if name not in mapping]:
                mapping[name] = other[name]
                mapping.key_lines[name] = other.line_of(name)
        return mapping.keys() - before

    def _copy(self, value: Any, depth: int, alias: Any) -> Any:
        self._aliased_left -= 1 + (len(value) // _CHARACTERS_PER_VALUE if isinstance(value, str) else 0)
        if self._aliased_left < 0:
            raise self._fault("its aliases expand to over a million values", alias)
        if not isinstance(value, (list, YamlMap)):
            return value
        if depth >= MAX_DEPTH:
            raise self._fault(_TOO_DEEP, alias)
        if isinstance(value, list):
            return [self._copy(item, depth + 1, alias) for item in value]
        mapping = YamlMap(value.line)
        mapping.key_lines.update(value.key_lines)
        mapping.update({self._copy(name, 0, alias): self._copy(item, depth + 1, alias) for name, item in value.items()})
        return mapping


def _dumped(document: Any) -> bytes:
    """A document for the cache. A list is stored after a None, and a mapping as a layout's number, a line and values.

    A layout is a mapping's keys and their distances from its first line. Thousands of mappings share one.
    """
    layouts: dict[tuple[tuple[str, ...], tuple[int, ...]], int] = {}

    def dumped(value: Any) -> Any:
        if type(value) is YamlMap:
            layout = tuple(value), tuple([value.key_lines[name] - value.line for name in value])
            head, items = [layouts.setdefault(layout, len(layouts)), value.line], value.values()
            return head + [item if type(item) is str else dumped(item) for item in items]
        return [None, *map(dumped, value)] if type(value) is list else value

    return msgpack.encode((dumped(document), list(layouts)))


def _loaded(data: memoryview) -> Any:
    stored = msgpack.decode(data)
    layouts = [(names, dict(zip(names, offsets, strict=True))) for names, offsets in stored[1]]

    def loaded(raw: list[Any]) -> Any:
        if raw[0] is None:
            return [loaded(item) if type(item) is list else item for item in raw[1:]]
        mapping = YamlMap.__new__(YamlMap)
        mapping.line = raw[1]
        names, mapping.key_offsets = layouts[raw[0]]
        for place, name in enumerate(names, 2):
            mapping[name] = loaded(item) if type(item := raw[place]) is list else item
        return mapping

    return loaded(stored[0]) if type(stored[0]) is list else stored[0]


YAML_CODEC = Codec(_dumped, _loaded)
