"""YAML that a template wrote."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from lineage_gate.model import InputError
from lineage_gate.readers.templates import RenderedText
from lineage_gate.workspace import YamlMap, load_yaml


def with_source_lines(output: RenderedText, path: str) -> Any:
    """The document in a template's output, with the template's own lines."""
    ends = [match.end() for match in re.finditer(r"^[ \t-]*", output.text, re.MULTILINE)]

    def source_line(line: int) -> int:
        return output.line_at(ends[min(line, len(ends)) - 1])

    try:
        document = load_yaml(output.text, path)
    except InputError as error:
        error.line = error.line and source_line(error.line)
        raise
    for mapping in _mappings(document):
        mapping.line = source_line(mapping.line)
        mapping.key_lines = {key: source_line(line) for key, line in mapping.key_lines.items()}
    return document


def _mappings(value: Any) -> Iterator[YamlMap]:
    if isinstance(value, YamlMap):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _mappings(item)
