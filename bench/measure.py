"""Processor time and peak memory of whole commands, their workers and git included."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

_BARE_PARSE = """
import gc, json, sys, time
from sqlglot import Dialect

with open(sys.argv[1], encoding="utf-8") as artifact:
    texts = [definition["sql"] for definition in json.load(artifact)["definitions"].values() if "sql" in definition]
dialect = Dialect.get_or_raise("duckdb")
gc.disable()
start = time.process_time()
for text in texts:
    dialect.parse(text)
print(time.process_time() - start)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def gate(*arguments: str, folder: Path, expected: int) -> Cost:
    """Runs lineage-gate in the folder, with a cache of that folder's own. Another exit code voids the measurement."""
    environment = os.environ | {"LINEAGE_GATE_CACHE_DIR": str(folder / ".cache"), "GITHUB_ACTIONS": ""}
    # An installed package comes with its bytecode.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [sys.executable, "-m", "lineage_gate", *arguments]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=quiet, stderr=quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if (code := os.waitstatus_to_exitcode(status)) != expected:
        raise SystemExit(f"`lineage-gate {' '.join(arguments)}` exited with {code}, not {expected}.")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def bare_parse(artifact: Path) -> float:
    """The unit: sqlglot alone on one side's rendered SQL, in a new process with the collector off."""
    return float(subprocess.run([sys.executable, "-c", _BARE_PARSE, artifact], capture_output=True, check=True).stdout)
