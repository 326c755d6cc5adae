"""YAML as plain values that remember their lines."""

from __future__ import annotations

from typing import Any

import yaml
from yaml.constructor import SafeConstructor

from lineage_gate.model import InputError

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_MERGE = "tag:yaml.org,2002:merge"
# Dates stay text, so that every value is one that JSON can hold.
_TYPED = {f"tag:yaml.org,2002:{name}" for name in ("null", "bool", "int", "float")}
_SPARE_VALUES = 1_000_000
_REMEDY = "Fix the file, or list it under `exclude` in lineage-gate.yml."


class YamlMap(dict[str, Any]):
    """A mapping with the line of its start and of each key. Keys are always text."""

    __slots__ = ("key_lines", "line")

    def __init__(self, line: int = 1) -> None:
        super().__init__()
        self.line = line
        self.key_lines: dict[str, int] = {}

    def line_of(self, key: str) -> int:
        return self.key_lines.get(key, self.line)


def load_yaml(text: str, path: str, *, remedy: str = _REMEDY, unique_keys: bool = False) -> Any:
    """The one document in the text, with a `YamlMap` for each mapping."""
    try:
        return _load(text, path, unique_keys)
    except InputError as error:
        error.remedy = remedy
        raise


def _load(text: str, path: str, unique_keys: bool) -> Any:
    try:
        root = yaml.compose(text, Loader=_Loader)
        return None if root is None else _Builder(path, len(text) + _SPARE_VALUES, unique_keys).build(root)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        cause = " ".join(part for part in (error.context, error.problem) if part)
        raise _broken(cause, path, mark.line + 1 if mark else None) from error
    except (yaml.YAMLError, ValueError) as error:
        raise _broken(str(error).splitlines()[0], path, None) from error
    except RecursionError as error:
        raise _broken("it nests too deeply, or an alias holds itself", path, None) from error


def _broken(cause: str, path: str, line: int | None) -> InputError:
    return InputError(f"not valid YAML: {cause}", path=path, line=line)


class _Builder:
    def __init__(self, path: str, budget: int, unique_keys: bool) -> None:
        self._path = path
        self._budget = budget
        self._unique_keys = unique_keys
        self._scalars = SafeConstructor()

    def build(self, node: yaml.Node) -> Any:
        self._budget -= 1
        if self._budget < 0:
            raise _broken("its aliases expand to over a million values", self._path, node.start_mark.line + 1)
        if isinstance(node, yaml.ScalarNode):
            if node.tag in _TYPED:
                return SafeConstructor.yaml_constructors[node.tag](self._scalars, node)
            return node.value
        if isinstance(node, yaml.SequenceNode):
            return [self.build(item) for item in node.value]
        return self._mapping(node)

    def _mapping(self, node: yaml.Node) -> YamlMap:
        mapping = YamlMap(node.start_mark.line + 1)
        written: set[str] = set()
        for key, value in node.value:
            line = key.start_mark.line + 1
            if key.tag == _MERGE:
                self._merge(mapping, self.build(value), line)
            else:
                name = key.value if isinstance(key, yaml.ScalarNode) else str(self.build(key))
                if self._unique_keys and name in written:
                    raise _broken(f"`{name}` is also on line {mapping.line_of(name)}", self._path, line)
                written.add(name)
                mapping[name] = self.build(value)
                mapping.key_lines[name] = line
        return mapping

    def _merge(self, mapping: YamlMap, merged: Any, line: int) -> None:
        for other in merged if isinstance(merged, list) else [merged]:
            if not isinstance(other, YamlMap):
                raise _broken("`<<` takes a mapping or a list of mappings", self._path, line)
            for name in [name for name in other if name not in mapping]:
                mapping[name] = other[name]
                mapping.key_lines[name] = other.line_of(name)
