"""Runs in dbt's own environment. Says what dbt builds in the working directory."""

from datetime import datetime
from pathlib import Path

import duckdb
from dbt.adapters.duckdb import DuckDBConnectionManager
from dbt.cli.main import dbtRunner

PROFILE = "judge: {target: prod, outputs: {prod: {type: duckdb, path: '%s', threads: 1, keep_open: false}}}"
# Ids skip and repeat, and every other column has nulls, so that most edits show in the rows.
FIRST_LOAD = """
    create schema raw;
    create table raw.orders as select
        i as id, nullif(i % 7, 0) as customer_id, nullif(i * 37 % 11, 3) * 333 as amount,
        ['paid', 'Paid', 'shipped', 'open', 'test', null][i % 6 + 1] as status,
        timestamp '2024-01-01' + to_hours(i * 2) as ordered_at, timestamp '2024-01-02' + to_hours(i * 5) as updated_at
    from range(1, 31) as t(i);
    create table raw.customers as select
        i as id, ['Ann', 'bo', null][i % 3 + 1] as name, ['01', '02', '03', '1', null][i % 5 + 1] as region_code,
        timestamp '2024-01-01' + to_days(i) as updated_at
    from range(2, 10) as t(i);
"""
SECOND_LOAD = """
    update raw.orders set amount = amount + 50, status = 'shipped', updated_at = updated_at + to_days(2)
    where id % 4 = 0;
    delete from raw.orders where id % 9 = 0;
    insert into raw.orders select * replace (id + 100 as id) from raw.orders where id % 5 = 1;
    update raw.customers set name = 'Cy', region_code = '02' where id % 2 = 0;
    insert into raw.customers values (20, 'Di', null, timestamp '2024-02-01');
"""
BUILD = "build --exclude-resource-type test --event-time-start 2024-01-01 --event-time-end 2024-01-03"
QUIET = "--no-partial-parse --no-write-json --log-level none --log-level-file none --no-send-anonymous-usage-stats"
BUILT_KINDS = ("model", "seed", "snapshot", "source")


class RefusedError(Exception):
    """dbt could not parse or build the project."""


def dbt(words, manifest=None):
    result = dbtRunner(manifest).invoke([*words.split(), *QUIET.split(), "--profiles-dir", "profile"])
    DuckDBConnectionManager.close_all_connections()
    if not result.success:
        raise RefusedError(str(result.exception or [own.message for own in result.result if own.status == "error"]))
    return result.result


def observe():
    """The project's nodes, and its tables after a first run and after a later one over newer data."""
    database = Path("profile/judge.duckdb").resolve()
    database.parent.mkdir()
    Path("profile/profiles.yml").write_text(PROFILE % database)
    if Path("packages.yml").exists():
        dbt("deps")
    seen = {"nodes": {}, "tables": {}}
    for run, load in (("first", FIRST_LOAD), ("later", SECOND_LOAD)):
        with duckdb.connect(database) as connection:
            connection.execute(load)
        manifest = dbt("parse")
        for result in dbt(BUILD, manifest):
            sql = getattr(result.node, "compiled_code", None)
            seen["nodes"].setdefault(result.node.unique_id, {})[f"{run} SQL"] = sql
        with duckdb.connect(database) as connection:
            seen["tables"] |= {f"{name} ({run} run)": columns for name, columns in tables(connection)}
    for node in (*manifest.nodes.values(), *manifest.sources.values(), *manifest.exposures.values()):
        own = seen["nodes"].setdefault(node.unique_id, {})
        if node.resource_type in BUILT_KINDS:
            own |= {"relation": node.relation_name, "settings": node.config.to_dict()}
        elif node.resource_type == "exposure":
            own["reads"] = sorted(node.depends_on.nodes)
    kinds = (*BUILT_KINDS, "exposure")
    seen["nodes"] = {name: own for name, own in seen["nodes"].items() if name.partition(".")[0] in kinds}
    return seen


def tables(connection):
    names = connection.sql("select table_schema, table_name from information_schema.tables").fetchall()
    for schema, name in names:
        table = connection.sql(f'select * from "{schema}"."{name}"')
        # A snapshot hashes the clock into this column.
        table = table.select(*(f'"{column}"' for column in table.columns if column != "dbt_scd_id"))
        rows = [[without_clock(value) for value in row] for row in table.fetchall()]
        types = {column.lower(): str(kind) for column, kind in zip(table.columns, table.types, strict=True)}
        yield (
            f"{schema}.{name}".lower(),
            {"types": types, "rows": [dict(zip(types, row, strict=False)) for row in rows]},
        )


def without_clock(value):
    return "now" if isinstance(value, datetime) and value.year > 2024 else repr(value)


def answer():
    try:
        return observe()
    except (RefusedError, duckdb.Error) as error:
        return {"refused": str(error)}
