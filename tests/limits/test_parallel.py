"""More cores give the same bytes, whatever becomes of the processes that share the work."""

import os
import signal
import subprocess
import sys
import time

import pytest

from bench.project import write_pair
from tests.support.projects import write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it looks for processes in /proc")

# Each process notes what it works on. The worker waits for a forked one to begin, so that no test depends on timing.
SCRIPT = """
import os, signal, sys, time
from pathlib import Path
from lineage_gate.analysis import memo
from lineage_gate.cli import main
from lineage_gate.readers.dbt import nodes
from lineage_gate.runtime import parallel, worker

command, start = os.getpid(), parallel._ForkedHelpers.start

def noted(verb, real):
    def work(*args):
        forked = os.getppid() != command
        with open("work.txt", "a") as notes:
            notes.write(f"{{verb}} {{'forked' if forked else 'worker'}} {{os.getpid()}}\\n")
        if forked:
            {fault}
        return real(*args)
    return work

def start_and_wait(team, *args):
    start(team, *args)
    while parallel._THEIRS not in team._claims[:] and team._claims[-1] != parallel._OURS:
        time.sleep(0.01)

nodes.model_definition, memo.summarise = noted("render", nodes.model_definition), noted("analyse", memo.summarise)
parallel.SECONDS_PER_JOB, parallel._ForkedHelpers.start = 1e-6, start_and_wait
sys.exit(main())
"""
AWKWARD = {
    "models/a_loop.sql": "select x from {{ ref('z_loop') }}",
    "models/z_loop.sql": "select x + 1 as x from {{ ref('a_loop') }}",
    "models/z_broken.sql": "select {{ 1 / 0 }}",
    "models/z_endless.sql": "select '{{ 'x' * 10**12 }}'",
    "models/z_listed.sql": "select {% for c in adapter.get_columns_in_relation(ref('z_regex')) %}{{ c.name }}"
    "{% endfor %} from {{ ref('z_regex') }}",
    "models/z_regex.sql": "select {{ modules.re.sub('(a|b)+', 'x', 'abba') }} from t",
}


@pytest.fixture
def start(tmp_path):
    write_pair(tmp_path / "old", tmp_path / "new", 40)
    write(tmp_path / "old", AWKWARD)

    def start(*arguments, jobs="3", fault="pass"):
        (tmp_path / "work.txt").write_text("")
        return subprocess.Popen(
            [sys.executable, "-c", SCRIPT.format(fault=fault), *arguments],
            cwd=tmp_path,
            env=os.environ | {"LINEAGE_GATE_JOBS": jobs, "LINEAGE_GATE_CACHE_DIR": str(tmp_path / "cache")},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    return start


def notes(folder):
    return [line.split() for line in (folder / "work.txt").read_text().splitlines()]


@pytest.mark.parametrize("command", [("extract", "old"), ("diff", "old", "new", "--format", "json")], ids=min)
def test_three_cores_give_the_bytes_of_one_and_fill_the_cache(command, start, tmp_path):
    expected = start(*command, "--no-cache", jobs="1").communicate()
    alone = notes(tmp_path)
    assert b"model.z_listed" in expected[0]
    assert {who for _, who, _ in alone} == {"worker"}

    assert start(*command).communicate() == expected
    for verb in ("render", "analyse"):
        own = [note for note in notes(tmp_path) if note[:2] == [verb, "worker"]]
        assert len(own) < len([note for note in alone if note[0] == verb])

    assert start(*command).communicate() == expected
    assert [verb for verb, _, _ in notes(tmp_path)] == ["render"], "only the model past a limit is tried again"


@pytest.mark.parametrize("fault", ["os.kill(os.getpid(), signal.SIGSEGV)", "raise MemoryError", "1 / 0"])
def test_a_forked_process_that_fails_changes_nothing(fault, start, tmp_path):
    expected = start("extract", "new", "--no-cache", jobs="1").communicate()
    assert start("extract", "new", "--no-cache", fault=fault).communicate() == expected
    assert "forked" in {who for _, who, _ in notes(tmp_path)}


def test_an_interrupt_leaves_no_process_behind(start, tmp_path):
    process = start("extract", "new", fault="sum(range(10**15))")
    while "forked" not in (tmp_path / "work.txt").read_text():
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    assert (*process.communicate(), process.returncode) == (b"", b"Interrupted.\n", 130)
    assert [pid for _, _, pid in notes(tmp_path) if os.access(f"/proc/{pid}", os.F_OK)] == []


@pytest.mark.parametrize("jobs", ["0", "many"])
def test_a_wrong_number_of_jobs_is_named(jobs, start):
    process = start("extract", "new", jobs=jobs)
    assert f"error: LINEAGE_GATE_JOBS is `{jobs}`".encode() in process.communicate()[1]
    assert process.returncode == 2
