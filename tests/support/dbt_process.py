"""Runs in dbt's own environment. For each line on stdin, calls a function of a script and answers in JSON."""

import gc
import json
import os
import runpy
import sys
import tempfile
import traceback
from functools import cache

# Importing dbt makes a great many objects and little garbage.
gc.set_threshold(100_000)

from dbt.adapters.duckdb import DuckDBConnectionManager  # noqa: E402
from dbt.cli.main import dbtRunner  # noqa: E402
from dbt_common.behavior_flags import BehaviorFlagRendered  # noqa: E402
from dbt_common.tests import enable_test_caching  # noqa: E402

names_in = cache(runpy.run_path)


def invoke(*arguments):
    result = dbtRunner().invoke(list(arguments))
    assert result.success, result.exception


def answer(script, function, arguments, cwd):
    # The descriptors are redirected, since dbt's loggers keep the stream that they were given in an earlier call.
    with tempfile.TemporaryFile("w+", errors="replace") as printed:
        os.dup2(printed.fileno(), sys.stdout.fileno())
        try:
            os.chdir(cwd)
            return {"result": names_in(script)[function](*arguments)}
        except Exception:
            sys.stdout.flush()
            printed.seek(0)
            return {"error": printed.read() + traceback.format_exc()}
        finally:
            sys.stdout.flush()
            DuckDBConnectionManager.close_all_connections()


def serve():
    enable_test_caching()
    # This names a module in a log message, and reads the source of the whole stack for it, many times in each run.
    BehaviorFlagRendered._default_source = staticmethod(lambda: "dbt")
    gc.freeze()
    with os.fdopen(os.dup(sys.stdout.fileno()), "w") as answers:
        for line in sys.stdin:
            print(json.dumps(answer(*json.loads(line)), default=str), file=answers, flush=True)


if __name__ == "__main__":
    serve()
