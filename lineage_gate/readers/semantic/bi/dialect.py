"""The warehouse that a repository's BI files show, for one that has nothing else to show it."""

from __future__ import annotations

import re

from lineage_gate.readers.semantic.bi.files import bi_files
from lineage_gate.sql import known_dialect
from lineage_gate.sql.syntax import traits
from lineage_gate.workspace import Project

# A connection's name is free text, so only a warehouse's name in it counts.
_CONNECTION = re.compile(r'^[ \t]*connection:\s*"([^"\n]{1,200})"', re.MULTILINE)
_WAREHOUSE = re.compile(r"snowflake|bigquery|redshift|databricks|postgres|clickhouse|trino|athena|duckdb|mysql")
_QUOTED_PATH = re.compile(r"^[ \t]*sql_table_name:\s*`[^`.\n]{1,200}\.[^`\n]{1,200}`", re.MULTILINE)
_SUPERSET_DRIVER = re.compile(r"""^sqlalchemy_uri:\s*["']?([a-z]+)""", re.MULTILINE)
_LIGHTDASH_WAREHOUSE = re.compile(r"""^warehouse:\s*\{?\s*type:\s*["']?([a-z]+)""", re.MULTILINE)
_DRIVERS = {"clickhousedb": "clickhouse", "awsathena": "athena", "pydoris": "doris", "singlestoredb": "singlestore"}


def dialect_named(name: str) -> str | None:
    """The dialect of a warehouse, or of an SQLAlchemy driver such as `postgresql+psycopg2`."""
    name = re.split(r"[+_]", name.lower())[0]
    return known_dialect(_DRIVERS.get(name, name))


def bi_dialect(project: Project) -> str | None:
    """The dialect, if the files show one and no other."""
    names = set()
    for path in bi_files(project, (".lkml", ".yml", ".yaml")):
        text = project.searchable_text(path)
        if path.lower().endswith(".lkml"):
            names |= {
                name for connection in _CONNECTION.findall(text) for name in _WAREHOUSE.findall(connection.lower())
            }
            names |= traits.BACKTICKS_HOLD_DOTTED_NAMES if _QUOTED_PATH.search(text) else set()
        else:
            names |= {*_SUPERSET_DRIVER.findall(text), *_LIGHTDASH_WAREHOUSE.findall(text)}
    dialects = {dialect for name in names if (dialect := dialect_named(name))}
    return dialects.pop() if len(dialects) == 1 else None
