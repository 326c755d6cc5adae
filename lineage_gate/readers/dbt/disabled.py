"""Saying so when vars switch off most of a project, since a disabled model is no node and an edit to it passes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Set

from lineage_gate.model import Diagnostic
from lineage_gate.readers.dbt.world import World

_SWITCH = re.compile(r"\benabled\s*[=:]([^\n]*(?:\n\s*(?:and|or|\|)[^\n]*)*)")
_VAR = re.compile(r"""\bvar\(\s*['"](\w+)""")
_VARS_SHOWN = 5


def mostly_disabled(world: World, enabled: Set[str]) -> list[Diagnostic]:
    root = world.root
    models = [each for each in world.resources if each.kind == "model" and each.package is root]
    disabled = [each for each in models if each.id not in enabled]
    if 2 * len(disabled) <= len(models):
        return []
    files = {root.path or "", *(each.properties_path for each in disabled)} - {""}
    texts = [*(each.text for each in disabled), *(root.project.read_text(path) or "" for path in sorted(files))]
    switches = Counter(name for text in texts for value in _SWITCH.findall(text) for name in _VAR.findall(value))
    names = [name for name, _ in switches.most_common() if name not in world.environment.config.vars][:_VARS_SHOWN]
    if not names:
        return []
    message = (
        f"{len(disabled):,} of {len(models):,} models are disabled, so edits to them are not checked. Set the vars that"
        f" enable them, such as {', '.join(f'`{name}`' for name in names)},"
        " under `vars` in lineage-gate.yml, or with --vars."
    )
    return [Diagnostic("disabled-models", "", message, root.path or "", 1, names[0])]
