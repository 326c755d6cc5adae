"""How models succeed each other: the view on the latest version, and the date from which a model may be removed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from lineage_gate.model import Definition, Diagnostic
from lineage_gate.model.consequences.deprecation import deadline
from lineage_gate.model.definition import view_of_version
from lineage_gate.readers.dbt.definitions.names import generated_name, name_settings
from lineage_gate.readers.dbt.project.dbt_project import DbtProject
from lineage_gate.readers.dbt.project.resources import Resource
from lineage_gate.readers.yaml_values import is_off, is_on, mapping

POINTER = "latest_version_pointer"


def has_pointer(dbt: DbtProject, resource: Resource) -> bool:
    if resource.version is None or not resource.is_latest:
        return False
    enabled = _options(resource).get("enabled")
    return is_on(dbt.root.flag(f"{POINTER}_enabled_by_default")) if enabled is None else not is_off(enabled)


def pointer_definition(dbt: DbtProject, resource: Resource, latest: Definition) -> Definition:
    """The view on `latest`, which is the resource's definition. It lies in the same schema."""
    custom, config = _options(resource).get("alias") or None, resource.static_config
    alias = generated_name(dbt, resource, config, [], f"generate_{POINTER}_alias", custom, resource.name)
    settings = {key: latest.settings[key] for key in ("database", "schema") if key in latest.settings}
    settings |= name_settings(dbt, {"alias": (alias, resource.name)}, dbt.root.setting("quoting"))
    return replace(
        view_of_version(latest),
        path=resource.properties_path,
        line=resource.latest_line,
        aliases=tuple(f"{name.rpartition('.')[0]}.{alias.lower()}" for name in latest.aliases),
        settings=settings,
        relation="".join(latest.relation.rpartition(".")[:2]) + alias,
    )


def _options(resource: Resource) -> Mapping[str, Any]:
    written = resource.static_config.get(POINTER)
    return mapping(written) if written is None or isinstance(written, dict) else {"enabled": written}


def deprecation_date(dbt: DbtProject, resource: Resource) -> str:
    """In ISO form, or as written if it cannot be read. Empty if there is none."""
    if resource.kind != "model" or not resource.may_state("deprecation_date"):
        return ""
    if (value := resource.properties.get("deprecation_date")) is None:
        return ""
    written = dbt.environment.text(value, resource.package)
    return moment.isoformat() if (moment := deadline(written)) else written


def unreadable_dates(dbt: DbtProject) -> Iterator[Diagnostic]:
    """They belong to no node, since the model's lineage is whole."""
    for resource in dbt.index.resources:
        if (written := deprecation_date(dbt, resource)) and not deadline(written):
            message = (
                f"The `deprecation_date` of {resource.node_name}, `{written}`, cannot be read, so it counts as none. "
                "Write it as 2030-01-31 or 2030-01-31 12:00:00+01:00."
            )
            path, line = resource.properties_path, resource.deprecation_line
            yield Diagnostic("invalid-date", "", message, path, line, resource.node_name)
