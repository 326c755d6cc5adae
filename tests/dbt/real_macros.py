"""What real dbt writes for the macros that we have stand-ins for, on each adapter.

`real_macros.json` is the record. To renew it, install dbt with every adapter of `PROFILES`, check out dbt_utils, and
run `python -m tests.dbt.real_macros PATH_OF_DBT PATH_OF_DBT_UTILS`. `dbt parse` connects to nothing.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.projects import write

RECORD = Path(__file__).with_suffix(".json")
_LOGIN = {"host": "localhost", "port": 1, "user": "u", "password": "p"}
PROFILES = {
    "duckdb": {"path": ":memory:"},
    "postgres": _LOGIN | {"dbname": "d"},
    "redshift": _LOGIN | {"dbname": "d"},
    "snowflake": {"account": "a", "user": "u", "password": "p", "database": "d"},
    "bigquery": {"method": "oauth-secrets", "token": "t", "project": "d"},
    "spark": {"method": "thrift", "host": "localhost"},
    "databricks": {"host": "localhost", "http_path": "/p", "token": "t", "catalog": "d"},
    "trino": {"method": "none", "host": "localhost", "port": 1, "user": "u", "database": "d"},
}
_TYPES = ("string", "timestamp", "float", "numeric", "bigint", "int", "boolean")
CALLS = {
    "any_value": ["dbt.any_value('a')"],
    "array_append": ["dbt.array_append('a', 'b')"],
    "bool_or": ["dbt.bool_or('a')"],
    "cast": ["dbt.cast('a', 'int')", "dbt.cast('a + b', 'decimal(9, 2)')"],
    "cast_bool_to_text": ["dbt.cast_bool_to_text('a')"],
    "concat": ["dbt.concat(['a', 'b', 'c'])"],
    "current_timestamp": ["dbt.current_timestamp()"],
    "date_trunc": [f"dbt.date_trunc('{part}', 'a')" for part in ("day", "week", "quarter")],
    "dateadd": [f"dbt.dateadd('{part}', 'b - 1', 'a')" for part in ("hour", "day", "week", "quarter")],
    "datediff": [f"dbt.datediff('a', 'b', '{part}')" for part in ("hour", "day", "week", "quarter")],
    "hash": ["dbt.hash('a')"],
    "last_day": [f"dbt.last_day('a', '{part}')" for part in ("month", "quarter")],
    "length": ["dbt.length('a')"],
    "listagg": ["dbt.listagg('a')", "dbt.listagg('distinct a', \"'|'\", 'order by a desc')"],
    "position": ["dbt.position('a', 'b')"],
    "replace": ["dbt.replace('a', 'b', 'c')"],
    "right": ["dbt.right('a', 'b')"],
    "safe_cast": ["dbt.safe_cast('a', 'int')", "dbt.safe_cast('a', 'variant')", "dbt.safe_cast(1, 'int')"],
    "split_part": [f"dbt.split_part('a', \"'|'\", {number})" for number in (2, -1)],
    "types": [f"dbt.cast('a', dbt.type_{name}())" for name in _TYPES],
    "deduplicate": ["dbt_utils.deduplicate('t', 'a, b', 'c desc')"],
    "generate_surrogate_key": ["dbt_utils.generate_surrogate_key(['a', 'b'])"],
    "pivot": ["dbt_utils.pivot('a', ['x', 'y z'], agg='max', prefix='p_', then_value='b', else_value='null')"],
    "safe_add": ["dbt_utils.safe_add(['a', 'b'])"],
    "safe_divide": ["dbt_utils.safe_divide('a + b', 'c')"],
    "safe_subtract": ["dbt_utils.safe_subtract(['a', 'b', 'c'])"],
}


def written_by_dbt(run_dbt, adapter, calls, folder, dbt_utils=None):
    """The SQL of each call, on one line."""
    items = ", ".join(f"({call}) | string" for call in calls)
    profile = {"target": "t", "outputs": {"t": {"type": adapter, "schema": "s", **PROFILES[adapter]}}}
    files = {
        "dbt_project.yml": "name: probe\nprofile: probe\nflags: {send_anonymous_usage_stats: false}",
        "profiles.yml": json.dumps({"probe": profile}),
        "models/m.sql": f"{{{{ config(meta={{'sql': [{items}]}}) }}}} select 1",
    }
    write(folder, files)
    if dbt_utils:
        write(folder, {"packages.yml": f"packages: [{{local: {Path(dbt_utils).resolve()}}}]"})
        (folder / "dbt_packages").mkdir()
        (folder / "dbt_packages/dbt_utils").symlink_to(Path(dbt_utils).resolve())
    run_dbt("parse", "--no-version-check", "--profiles-dir", ".", cwd=folder)
    written = json.loads((folder / "target/manifest.json").read_text())["nodes"]["model.probe.m"]["config"]["meta"]
    lines = ([line.partition("--")[0] for line in sql.splitlines()] for sql in written["sql"])
    return {call: " ".join(" ".join(own).split()) for call, own in zip(calls, lines, strict=True)}


def _record(program, dbt_utils):
    def run_dbt(*arguments, cwd):
        variables = os.environ | {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
        subprocess.run([program, *arguments], cwd=cwd, env=variables, check=True)

    found = {}
    for adapter in PROFILES:
        # Databricks asks the cluster for its version before it writes these.
        left_out = ("dateadd", "datediff", "last_day") if adapter == "databricks" else ()
        calls = [call for name, own in CALLS.items() if name not in left_out for call in own]
        with tempfile.TemporaryDirectory() as folder:
            found[adapter] = written_by_dbt(run_dbt, adapter, calls, Path(folder), dbt_utils)
    RECORD.write_text(json.dumps(found, indent=1) + "\n")


if __name__ == "__main__":
    _record(*sys.argv[1:])
