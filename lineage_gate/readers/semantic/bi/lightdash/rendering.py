"""Rendering dbt's Jinja in the values that Lightdash takes from `meta`."""

from __future__ import annotations

import re
from typing import Any

from lineage_gate.readers.ledger.keys import Keys
from lineage_gate.readers.semantic.drafts import Draft
from lineage_gate.readers.semantic.layer import Layer
from lineage_gate.readers.templates import has_jinja
from lineage_gate.workspace import YamlMap

_LIQUID = re.compile(r"\{[{%][^{}]*(?<![\w.])(?:lightdash|ld)\.")
_RAW = re.compile(r"\{%-?\s*raw\s*-?%\}")


def rendered(value: Any, keys: Keys | None, layer: Layer, draft: Draft, line: int = 1) -> Any:
    """A copy of the value in which all that is compared is rendered. With no `keys`, all of it is."""
    if isinstance(value, list):
        return [rendered(item, keys, layer, draft, line) for item in value]
    if isinstance(value, dict):
        copy = YamlMap(value.line if isinstance(value, YamlMap) else line)
        copy.key_lines = value.key_lines if isinstance(value, YamlMap) else {}
        for key, item in value.items():
            state = keys.known.get(key) or keys.others(key, item) if keys else "compared"
            inner = state if isinstance(state, Keys) else None
            copy[key] = rendered(item, inner, layer, draft, copy.line_of(key)) if inner or state == "compared" else item
        return copy
    # Liquid looks like Jinja. It is Lightdash's to render, and `raw` takes it past dbt.
    if isinstance(value, str) and has_jinja(value) and (_RAW.search(value) or not _LIQUID.search(value)):
        return layer.render(value, draft, line).strip()
    return value
