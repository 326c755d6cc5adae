"""A node's `Build`, from its config and properties. They may come from a project's files or from a manifest."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from lineage_gate.model import Build, Definition
from lineage_gate.readers.dbt.building.columns import column_settings
from lineage_gate.readers.dbt.building.contracts import constraints_of
from lineage_gate.readers.dbt.building.effects import Effect, effect_of, flattened
from lineage_gate.readers.dbt.building.unseen_code import Templates, read_by_code
from lineage_gate.readers.dbt.definitions.settings import HANDLED, has_contract, plain
from lineage_gate.readers.yaml_values import is_off, is_on, listed, mapping, mappings

__all__ = ["Templates", "build_of"]

# Only a relation that is printed whole gets the filter, also after `include` or `quote`. `name` is too common a word
# to count on a variable.
_RENDERED = re.compile(
    r"(?:(?:ref|source)\s*\(([^()]{0,200})\)|\b(\w+))(?:\s*\.\s*(?:include|quote|incorporate)\s*\([^()]{0,200}\))*+"
    r"\s*\.\s*(?:render\s*\(|identifier\b|(?(1)(?:name|table)\b|(?!)))"
)
_STORE_NOTHING = ("view", "ephemeral")
_PARTITION_KEYS = ("field", "data_type", "granularity", "range", "time_ingestion_partitioning")


def build_of(table: Definition, config: Mapping[str, Any], properties: Mapping[str, Any], code: Templates) -> Build:
    materialized = str(config.get("materialized") or ("view" if table.kind == "model" else table.kind))
    columns = [column for column in mappings(properties.get("columns")) if "name" in column]
    found: dict[Effect, dict[str, Any]] = {"content": {}, "unknown": {}, "tuning": {}}
    for effect, key, value in (*_node_settings(table, config, materialized), *column_settings(columns, config)):
        found[effect][key] = value
    is_batched = table.settings.get("incremental_strategy") == "microbatch"
    return Build(
        materialized,
        plain(found["content"]),
        plain(found["unknown"]),
        plain(read_by_code(materialized, config, properties, found["tuning"], code)),
        constraints_of(properties, columns, table.dialect) if has_contract(config) else (),
        _casts(materialized, config, columns),
        unfiltered=_unfiltered(code.own()) if is_batched else (),
        partitioning=_partitioning(config) if table.kind == "model" and materialized not in _STORE_NOTHING else "",
        is_always_rebuilt=is_on(config.get("full_refresh")),
    )


def _partitioning(config: Mapping[str, Any]) -> str:
    """The same however it is spelled. BigQuery's adapter takes a date and a day for granted."""
    given = config.get("partition_by") or config.get("partitioned_by") or []
    if isinstance(given, dict):
        parts = {"data_type": "date", "granularity": "day"} | {
            key: given.get(key) for key in _PARTITION_KEYS if given.get(key)
        }
        given = [json.dumps(plain(parts))]
    return json.dumps(["".join(str(part).lower().split()) for part in listed(plain(given))])


def _node_settings(table: Definition, config: Mapping[str, Any], how: str) -> Iterator[tuple[Effect, str, Any]]:
    for name, given in config.items():
        if given in (None, "", [], {}) or name in table.settings:
            continue
        if name == "contract" and has_contract(config) and is_off(given.get("alias_types")):
            yield "unknown", "contract.alias_types", False
        # Only Python imports `packages`.
        elif name in HANDLED or (name == "packages" and not table.path.lower().endswith(".py")):
            yield "tuning", name, given
        else:
            for key, value in flattened(name, given):
                yield effect_of(key, value, config, how, table.dialect), key, value


def _casts(materialized: str, config: Mapping[str, Any], columns: list[Any]) -> dict[str, str]:
    if materialized == "seed":
        return {str(name): str(kind) for name, kind in mapping(config.get("column_types")).items() if kind}
    # A view's contract is only checked. A table is created with the contract's types, and the rows are inserted.
    if not has_contract(config) or materialized in ("view", "ephemeral"):
        return {}
    return {str(column["name"]).strip('"`'): str(column["data_type"]) for column in columns if column.get("data_type")}


def _unfiltered(text: str) -> tuple[str, ...]:
    """The last name in each `ref` or `source`, and each variable, that is written out by `render()` or in parts."""
    calls = _RENDERED.findall(re.sub(r"(?s)\{#.*?(?:#\}|\Z)", "", text))
    names = ([variable, *re.findall(r"""['"]([^\W\d][^'"]*)['"]""", arguments)][-1] for arguments, variable in calls)
    return tuple(sorted(name or "ref" for name in names if name != "this"))
