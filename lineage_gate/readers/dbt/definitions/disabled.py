"""The models that the target, vars and env disable. They do not become nodes, so their edits are tracked here."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Set

from lineage_gate.model import Diagnostic
from lineage_gate.readers.dbt.project.dbt_project import DbtProject
from lineage_gate.readers.dbt.project.packages import Package
from lineage_gate.readers.dbt.project.resources import Resource
from lineage_gate.readers.templates import source_digest

_SWITCH = re.compile(r"\benabled\s*[=:]([^\n]*(?:\n\s*(?:and|or|\|)[^\n]*)*)")
_LITERAL = re.compile(r"\s*(?:true|false)\s*(?:[,)}#]|$)", re.IGNORECASE | re.MULTILINE)
_VAR = re.compile(r"""\bvar\(\s*['"](\w+)""")
_VARS_SHOWN = 5


def switched_off(dbt: DbtProject, built: Set[str]) -> dict[str, str]:
    """The source digests, by path, of the project's SQL models that other settings might enable."""
    root = dbt.root

    def is_conditional(model: Resource) -> bool:
        elsewhere = (model.properties_path, root.path)
        switches = _switches(root, model.path) or [own for path in elsewhere for own in _switches(root, path)]
        return not all(map(_LITERAL.match, switches))

    def digest_of(model: Resource) -> str:
        def work() -> str:
            return source_digest(model.text, dbt.dialect, with_config=False)

        return root.project.fact_of(model.path, f"source digest in {dbt.dialect}", str, work)

    models = (each for each in dbt.resources if each.kind == "model" and each.package is root)
    disabled = (each for each in models if each.path not in built and not each.is_python and is_conditional(each))
    return {each.path: digest_of(each) for each in disabled}


def _switches(package: Package, path: str | None) -> list[str]:
    """What the file sets `enabled` to, as it is written."""
    return package.project.search(path, "switches", list[str], _SWITCH.findall) if path else []


def mostly_disabled(dbt: DbtProject, enabled: Set[str]) -> list[Diagnostic]:
    """A diagnostic that names the vars to set, if vars disable more than half of the project's models."""
    root = dbt.root
    models = [each for each in dbt.resources if each.kind == "model" and each.package is root]
    disabled = [each for each in models if each.id not in enabled]
    if 2 * len(disabled) <= len(models):
        return []
    files = {root.path or "", *(each.properties_path for each in disabled)} - {""}
    values = (value for path in (*(each.path for each in disabled), *sorted(files)) for value in _switches(root, path))
    switches = Counter(name for value in values for name in _VAR.findall(value))
    names = [name for name, _ in switches.most_common() if name not in dbt.environment.config.vars][:_VARS_SHOWN]
    if not names:
        return []
    message = (
        f"{len(disabled):,} of {len(models):,} models are disabled, so edits to them are not checked. Set the vars that"
        f" enable them, such as {', '.join(f'`{name}`' for name in names)},"
        " under `vars` in lineage-gate.yml, or with --vars."
    )
    return [Diagnostic("disabled-models", "", message, root.path or "", 1, names[0])]
