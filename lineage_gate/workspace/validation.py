"""Checking our own YAML files against their shipped JSON Schemas, in words that name the line."""

from __future__ import annotations

import json
from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

from lineage_gate.model import InputError
from lineage_gate.schemas import load_schema
from lineage_gate.workspace.yaml_text import YamlMap

if TYPE_CHECKING:
    from jsonschema import ValidationError

_TYPE_WORDS = {
    "object": "a mapping",
    "array": "a list",
    "string": "text",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
}


def suggest(word: str, known: Iterable[str]) -> str:
    """A remedy for a word that is not among the known ones."""
    names = sorted(known)
    nearest = get_close_matches(word.lower(), names, n=1)
    return f"Did you mean `{nearest[0]}`?" if nearest else f"Use one of: {', '.join(names)}."


def validate(document: Any, schema: str, path: str) -> None:
    """Raises `InputError` for the first fault in the file."""
    from jsonschema import Draft202012Validator

    errors = Draft202012Validator(load_schema(schema)).iter_errors(document)
    # A misspelt key is also a missing one, and the spelling is the more useful thing to hear of.
    faults = [(error.validator == "required", _fault(error, document, path)) for error in errors]
    if faults:
        raise min(faults, key=lambda fault: (fault[0], fault[1].line or 0))[1]


def _fault(error: ValidationError, document: Any, path: str) -> InputError:
    steps = list(error.absolute_path)
    where = "`" + ".".join(map(str, steps)) + "`" if steps else "the file"
    value: Any = error.instance
    wanted: Any = error.validator_value
    schema: Any = error.schema
    remedy = schema.get("description", "")
    if error.validator == "additionalProperties":
        key = next(key for key in value if key not in schema["properties"])
        steps.append(key)
        cause, remedy = f"unknown key `{key}`", suggest(key, schema["properties"])
    elif error.validator == "required":
        cause = f"{where} lacks `{next(key for key in wanted if key not in value)}`"
    elif error.validator == "enum":
        cause, remedy = f"{where} cannot be {_shown(value)}", suggest(str(value), map(str, filter(None, wanted)))
    elif error.validator == "type":
        kinds = [_TYPE_WORDS[kind] for kind in ([wanted] if isinstance(wanted, str) else wanted) if kind != "null"]
        cause = f"{where} must be {' or '.join(kinds)}, not {_shown(value)}"
    elif error.validator in ("minItems", "minLength"):
        cause = f"{where} is empty"
    else:
        cause = f"{where} cannot be {_shown(value)}"
    return InputError(cause, path=path, line=_line(document, steps), remedy=remedy)


def _shown(value: Any) -> str:
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    return "empty" if value is None else f"`{json.dumps(value, ensure_ascii=False).strip(chr(34))[:60]}`"


def _line(value: Any, steps: list[Any]) -> int:
    line = 1
    for step in steps:
        if isinstance(value, YamlMap):
            line = value.line_of(step)
        value = value[step]
        if isinstance(step, int) and isinstance(value, YamlMap):
            line = value.line
    return line
