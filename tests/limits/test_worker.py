"""What no counter catches: the real command line, with one model's analysis made to hang, crash or eat memory."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support.git import Repo
from tests.support.projects import write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the kernel's limits differ")

SCRIPT = """
import os, signal, sys, time
from lineage_gate.analysis import memo
from lineage_gate.cli import main
from lineage_gate.runtime import progress, worker

def summarise(definition, catalog, real=memo.summarise):
    if definition.name.startswith("bad"):
        {fault}
    return real(definition, catalog)

memo.summarise, progress.QUIET_SECONDS = summarise, 0
{setting}
sys.exit(main())
"""
HANG = "sum(range(10**15))"
CRASH = "signal.raise_signal(signal.SIGSEGV)"


@pytest.fixture
def start(tmp_path):
    def start(fault, setting="", bad=1, stderr=subprocess.PIPE):
        for number in "12":
            models = {f"models/bad{index}.sql": f"select a + {number} as x from t" for index in range(bad)}
            fine = {"dbt_project.yml": "name: p", "models/fine.sql": f"select a * {number} as y from t"}
            write(tmp_path / number, models | fine)
        return subprocess.Popen(
            [sys.executable, "-c", SCRIPT.format(fault=fault, setting=setting), "check", "1", "2"],
            cwd=tmp_path,
            env=os.environ | {"GITHUB_ACTIONS": ""},
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
            # A test runner started in the background hands down an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    return start


@pytest.mark.parametrize(
    ("fault", "setting", "cause"),
    [
        (HANG, "worker.MAX_SECONDS = 1.5", "takes over 1.5 seconds of processor time"),
        (CRASH, "", "nests too deeply"),
        ("bytes(5 * 2**30)", "", "needs over 4 GB of memory"),
    ],
)
def test_that_model_fails_and_the_others_are_judged(start, fault, setting, cause):
    process = start(fault, setting)
    out, err = process.communicate()
    assert (process.returncode, err) == (1, "")
    assert "bad0 was edited, and it cannot be analysed [model-unverified]" in out
    assert f"limit-exceeded: the SQL {cause}" in out
    assert "a * 1 => a * 2 [column-changed]" in out


def test_waiting_is_not_charged(start):
    out, _ = start("time.sleep(2) if '1' in definition.sql.text else 0", "worker.MAX_SECONDS = 1.5").communicate()
    assert "a + 1 => a + 2 [column-changed]" in out


def test_the_restarts_are_bounded(start):
    process = start(CRASH, "worker.MAX_RESTARTS = 2", bad=10)
    out, err = process.communicate()
    assert (process.returncode, out) == (2, "")
    assert "models/bad0.sql, models/bad1.sql, models/bad2.sql" in err


def test_a_replay_outlasts_that_bound(tmp_path):
    repo = Repo(tmp_path / "repo")
    for number in "12":
        repo.commit({"dbt_project.yml": "name: p", "models/bad.sql": f"select a + {number} as x from t"}, number)
    script = SCRIPT.format(fault=CRASH, setting="worker.MAX_RESTARTS = 1")
    done = subprocess.run(
        [sys.executable, "-c", script, "replay"], cwd=repo.path, capture_output=True, text=True, check=False
    )
    assert (done.returncode, "bad was edited, and it cannot be analysed" in done.stdout) == (0, True)


def test_a_worker_killed_from_outside_gives_no_verdict(start):
    process = start("os.kill(os.getpid(), signal.SIGKILL)")
    out, err = process.communicate()
    assert (process.returncode, out) == (2, "")
    assert "nothing was checked" in err


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_a_call_that_cannot_be_interrupted(start, stop):
    process = start(f"print(os.getpid(), flush=True); {HANG}")
    worker = int(process.stdout.readline())
    process.send_signal(stop)
    assert (*process.communicate(), process.returncode) == ("", "Interrupted.\n", 130)
    assert not os.access(f"/proc/{worker}", os.F_OK)


def test_a_terminal_gets_a_progress_bar_that_is_then_erased(start):
    ours, theirs = os.openpty()
    out, _ = start("pass", stderr=theirs).communicate()
    os.write(theirs, b"END")
    shown = b""
    while not shown.endswith(b"END"):
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"Indexing  [" in shown
    assert shown.endswith(b"\r\x1b[KEND")
    assert out.startswith("breaking: ")


@pytest.mark.parametrize(
    ("stop", "wait", "setting"),
    [
        (signal.SIGKILL, HANG, ""),
        (signal.SIGHUP, HANG, ""),
        (signal.SIGKILL, "time.sleep(30)", "sys.modules['ctypes'] = None"),
    ],
)
def test_the_worker_dies_with_the_command(start, stop, wait, setting):
    prepare = f"signal.signal(signal.SIGHUP, signal.SIG_DFL); worker.MAX_SECONDS = 30; {setting}"
    process = start(f"print('started', flush=True); {wait}", prepare)
    assert process.stdout.readline() == "started\n"
    process.send_signal(stop)
    # The pipes close only when the worker is gone too.
    assert process.communicate(timeout=25) == ("", "")
