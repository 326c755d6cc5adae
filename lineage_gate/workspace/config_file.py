"""Reading `lineage-gate.yml`."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from lineage_gate.model import InputError
from lineage_gate.model.rules import RULES
from lineage_gate.workspace.config import Config
from lineage_gate.workspace.text import decode
from lineage_gate.workspace.validation import suggest, validate
from lineage_gate.workspace.yaml_text import load_yaml

CONFIG_NAMES = ("lineage-gate.yml", "lineage-gate.yaml")


def parse_config(data: bytes, path: str) -> Config:
    text = decode(data)
    document = load_yaml(text, path, remedy="Fix the file.", unique_keys=True)
    if document is None:
        return Config(path)
    validate(document, "config", path)
    # A key whose entries are all commented out is null.
    values: dict[str, Any] = {key: value for key, value in document.items() if value is not None}
    for rule in values.get("rules", ()):
        if rule not in RULES:
            line = values["rules"].line_of(rule)
            raise InputError(f"unknown rule `{rule}`", path=path, line=line, remedy=suggest(rule, RULES))
    for key in ("targets", "protect", "exclude", "releases", "openlineage", "consumers", "semantic_paths", "bi_paths"):
        if key in values:
            values[key] = _one_or_many(values[key])
    for key in ("targets", "protect", "exclude", "openlineage"):
        _check_patterns(values.get(key, ()), path, document.line_of(key))
    if isinstance(values.get("target"), dict):
        target = {key: value for key, value in values.pop("target").items() if value is not None}
        values |= {"target" if key == "name" else f"target_{key}": value for key, value in target.items()}
    values["tables"] = {name: tuple(columns or ()) for name, columns in values.get("tables", {}).items()}
    values["env"] = {name: _as_variable(value) for name, value in values.get("env", {}).items()}
    values["owners"] = {
        name: tuple(f"@{handle.strip().removeprefix('@')}" for handle in _one_or_many(handles))
        for name, handles in values.get("owners", {}).items()
    }
    lines = text.split("\n")
    values["pattern_lines"] = {
        (key, pattern): _line_of_item(pattern, lines, document.line_of(key))
        for key in ("targets", "protect")
        for pattern in values.get(key, ())
    }
    return Config(path, document.key_lines, **values)


@lru_cache
def path_matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """Tells whether a .gitignore with these lines would ignore a path."""
    if not patterns:
        return lambda _: False
    # Imported here, since most projects have no pattern.
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns).match_file


def _line_of_item(item: str, lines: list[str], start: int) -> int:
    """The line of an item in the list whose key is on line `start`, which stands in if the item is written oddly."""
    written = re.compile(rf"""[^#]*?[\s\[,'"]{re.escape(item)}(?:[\s\],'"]|$)""")
    return next((at for at in range(start, len(lines) + 1) if written.match(lines[at - 1])), start)


def _one_or_many(value: Any) -> tuple[Any, ...]:
    return (value,) if isinstance(value, str) else tuple(value)


def _check_patterns(patterns: tuple[str, ...], path: str, line: int) -> None:
    for pattern in patterns:
        try:
            path_matcher((pattern,))
        except (ValueError, re.error) as error:
            remedy = "Write it as in .gitignore, with `/` between folders."
            raise InputError(f"`{pattern}` is not a valid pattern", path=path, line=line, remedy=remedy) from error


def _as_variable(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
