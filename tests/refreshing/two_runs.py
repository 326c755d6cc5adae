"""Runs in dbt's own environment. Builds two folders into one database, and prints what the second run leaves."""

import contextlib
import json
import sys

import duckdb
from dbt.adapters.duckdb import DuckDBConnectionManager
from dbt.cli.main import dbtRunner

QUIET = "--no-partial-parse --no-write-json --log-level none --log-level-file none --no-send-anonymous-usage-stats"


def build(folder):
    result = dbtRunner().invoke(["build", *QUIET.split(), "--project-dir", folder, "--profiles-dir", "."])
    DuckDBConnectionManager.close_all_connections()
    assert not result.exception, result.exception
    return {own.node.name: own.status == "success" for own in result.result}


if __name__ == "__main__":
    with contextlib.redirect_stdout(sys.stderr):
        assert all(build("old").values())
        succeeded = build("new")
    with duckdb.connect("shop.duckdb") as connection:
        tables = {name: connection.table(name) for name in succeeded}
        seen = {name: [own.columns, list(map(str, own.types)), own.fetchall()] for name, own in tables.items()}
    print(json.dumps({name: seen[name] if is_built else None for name, is_built in succeeded.items()}, default=str))
