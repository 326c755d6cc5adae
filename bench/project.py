"""A synthetic dbt-duckdb project of any size. The same arguments always write the same files."""

from __future__ import annotations

from pathlib import Path

from bench.models import KINDS, Relation, break_one_sum, make_graph

PROJECT_YML = """\
name: bench
version: "1.0.0"
config-version: 2
profile: bench

vars:
  start_date: "2020-01-01"

models:
  bench:
    +materialized: table
    staging:
      +materialized: view
"""
PROFILES_YML = """\
bench:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: bench.duckdb
      threads: 1
"""
MACROS_SQL = """\
{% macro cents_to_dollars(column, scale=2) -%}
    cast({{ column }} / 100.0 as decimal(18, {{ scale }}))
{%- endmacro %}

{% macro safe_divide(numerator, denominator) -%}
    round({{ numerator }} / nullif({{ denominator }}, 0), 2)
{%- endmacro %}

{% macro surrogate_key(columns) -%}
    md5(concat_ws('-'
    {%- for column in columns %}, coalesce(cast({{ column }} as varchar), '')
    {%- endfor %}))
{%- endmacro %}
"""


def sources_yaml(sources: list[Relation]) -> str:
    lines = ["version: 2", "", "sources:", "  - name: raw", "    tables:"]
    for source in sources:
        lines += [f"      - name: {source.name}", "        columns:"]
        for column in source.columns:
            lines.append(f"          - name: {column.name}")
            lines.append(f"            data_type: {KINDS[column.kind][0]}")
    return "\n".join(lines) + "\n"


def schema_yaml(models: list[Relation]) -> str:
    lines = ["version: 2", "", "models:"]
    for model in models:
        lines.append(f"  - name: {model.name}")
        lines.append(f"    description: Reporting rows for {model.name}.")
        lines.append("    columns:")
        for column in model.columns:
            lines.append(f"      - name: {column.name}")
            lines.append(f"        description: The {column.name.replace('_', ' ')}.")
            if column is model.columns[0]:
                lines.append("        data_tests: [not_null]")
    return "\n".join(lines) + "\n"


def exposures_yaml(models: list[Relation]) -> str:
    lines = ["version: 2", "", "exposures:"]
    for model in [model for model in models if model.folder.startswith("marts")][::4]:
        lines += [
            f"  - name: {model.name}_dashboard",
            "    type: dashboard",
            "    owner: {name: Analytics, email: analytics@example.com}",
            "    depends_on:",
            f"      - ref('{model.name}')",
        ]
    return "\n".join(lines) + "\n"


def write_project(out: Path, sources: list[Relation], models: list[Relation]) -> None:
    files = {
        "dbt_project.yml": PROJECT_YML,
        "profiles.yml": PROFILES_YML,
        "macros/common.sql": MACROS_SQL,
        "models/staging/_sources.yml": sources_yaml(sources),
        "models/marts/_exposures.yml": exposures_yaml(models),
    }
    folders: dict[str, list[Relation]] = {}
    for model in models:
        files[f"models/{model.folder}/{model.name}.sql"] = model.sql
        folders.setdefault(model.folder, []).append(model)
    for folder, members in folders.items():
        files[f"models/{folder}/_models.yml"] = schema_yaml(members)
    write_files(out, files)


def write_files(out: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        path = out / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")


def write_pair(old: Path, new: Path, count: int) -> None:
    """Two versions that differ in one place: a `sum` becomes an `avg` in an intermediate model."""
    sources, models = make_graph(count, seed=0)
    write_project(old, sources, models)
    break_one_sum(models)
    write_project(new, sources, models)
