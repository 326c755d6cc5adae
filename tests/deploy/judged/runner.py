"""Runs in dbt's own environment. Runs dbt and SQL in the working directory, and returns the tables."""

import os
import pickle
from functools import lru_cache

import duckdb
from dbt.adapters.duckdb import DuckDBConnectionManager
from dbt.cli.main import dbtRunner

QUIET = "--no-partial-parse --no-write-json --log-level none --log-level-file none --no-send-anonymous-usage-stats"
ORDERS = """
    create schema if not exists raw;
    create table if not exists raw.orders as select
        i as id, nullif(i % 7, 0) as customer_id, nullif(i * 37 % 11, 3) * 333 as amount,
        ['paid', 'Paid', 'shipped', 'open', 'test', null][i % 6 + 1] as status,
        timestamp '2024-01-01' + to_hours(i * 2) as ordered_at, timestamp '2024-01-02' + to_hours(i * 5) as updated_at
    from range(1, 31) as t(i);
    create table if not exists raw.customers as select
        i as id, ['Ann', 'bo', null][i % 3 + 1] as name, ['01', '02', '03', '1', null][i % 5 + 1] as region_code,
        timestamp '2024-01-01' + to_days(i) as updated_at
    from range(2, 10) as t(i);
"""


class RefusedError(Exception):
    """dbt could not parse or build the project."""


def dbt(arguments, manifest=None):
    result = dbtRunner(manifest).invoke([*arguments, *QUIET.split()])
    DuckDBConnectionManager.close_all_connections()
    if not result.success:
        errors = result.exception or [own.message for own in result.result if own.status in ("error", "fail")]
        raise RefusedError(str(errors))
    return result.result


@lru_cache(maxsize=1)
def parsed(place, _version):
    """Parsing is most of a run. A run changes the manifest, so each gets a copy."""
    return pickle.dumps(dbt(["parse", *place]))


def observe(database, steps, version):
    """A step is SQL, or the arguments of dbt. `version` changes whenever a file does."""
    ran = []
    for step in (ORDERS, *steps):
        if isinstance(step, str):
            with duckdb.connect(database) as connection:
                connection.execute(step)
        elif step[0] == "deps":
            dbt(step)
        else:
            project = os.path.realpath(step[step.index("--project-dir") + 1])
            found = dbt(step, pickle.loads(parsed(("--project-dir", project, "--profiles-dir", project), version)))
            ran.append(found if step[0] == "ls" else [own.node.unique_id for own in found])
    with duckdb.connect(database) as connection:
        return {"ran": ran, "tables": dict(tables(connection))}


def tables(connection):
    listed = connection.sql("select table_schema, table_name, table_type from information_schema.tables").fetchall()
    for schema, name, kind in listed:
        try:
            table = connection.sql(f'select * from "{schema}"."{name}"')
            rows = (sorted(zip(table.columns, map(repr, row), strict=True)) for row in table.fetchall())
            columns = sorted(zip(table.columns, map(str, table.types), strict=True))
            seen = {"columns": columns, "rows": sorted(rows), "order": table.columns}
        except duckdb.Error as error:
            seen = {"columns": str(error)}
        yield f"{schema}.{name}".lower(), {"kind": kind, **seen}


def answer(database, steps, version):
    try:
        return observe(database, steps, version)
    except (RefusedError, duckdb.Error) as error:
        return {"refused": str(error)}
