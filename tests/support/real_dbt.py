"""Running real dbt with no network. One process serves every test, since starting dbt takes longer than most runs."""

import atexit
import json
import os
import subprocess
from functools import cache
from pathlib import Path

from tests.support.tools import require

_PROCESS = Path(__file__).with_name("dbt_process.py")


def run_dbt(*arguments, cwd):
    """Runs one of dbt's commands, which must succeed."""
    call_in_dbt(_PROCESS, "invoke", *arguments, cwd=cwd)


def compile_sides(folder):
    """Compiles the projects `old` and `new` of the folder into `old-out` and `new-out`."""
    for side in ("old", "new"):
        places = ["--project-dir", side, "--profiles-dir", side, "--target-path", f"../{side}-out"]
        run_dbt("compile", "--no-populate-cache", *places, "--log-path", "logs", cwd=folder)


def call_in_dbt(script, function, *arguments, cwd):
    """What a function of the script returns in dbt's own environment. Arguments and result travel as JSON."""
    process = _process()
    try:
        print(json.dumps([script, function, arguments, cwd], default=str), file=process.stdin, flush=True)
        answer = json.loads(process.stdout.readline())
    except BaseException:
        # Otherwise the next call would meet a dead process, or get the answer to this one.
        process.kill()
        _process.cache_clear()
        raise
    assert "error" not in answer, answer["error"]
    return answer["result"]


@cache
def _process():
    python = Path(require("dbt")).resolve().with_name("python")
    # -P keeps this folder, with its own `dbt.py`, off the path.
    command = [require("unshare"), "--map-root-user", "--net", python, "-P", _PROCESS]
    variables = os.environ | {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
    process = subprocess.Popen(command, env=variables, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    atexit.register(lambda: process.poll() is None and process.communicate())
    return process
