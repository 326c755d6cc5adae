"""What cannot be checked ends with exit code 2 and one message, and never with a pass."""

import os
import signal
import subprocess
import sys

import pytest

from lineage_gate.model import __version__
from tests.gate.samples import BREAK, STAGING, TOTALS, findings
from tests.support.cli import run
from tests.support.projects import write

COMMAND = [sys.executable, "-m", "lineage_gate"]
CONFIG = "lineage-gate.yml"


def assert_refused(result, *words):
    assert (result.code, result.out) == (2, "")
    assert result.err.startswith("error: ")
    assert len(result.err.splitlines()) == 1
    for word in words:
        assert word in result.err


@pytest.mark.parametrize(
    ("files", "arguments", "words"),
    [
        ({}, ["check", "gone.json"], ["gone.json: no such file", "lineage-gate extract -o"]),
        ({"a.json": '{"format_version": 1, "no'}, ["check", "a.json"], ["a.json:1: is cut off", "extract -o"]),
        ({"a.json": '{"name": "x"}'}, ["diff", "a.json"], ["a.json: is not a lineage artifact"]),
        ({"a.json": '{"format_version": 2}'}, ["check", "main", "a.json"], ["a.json", "Upgrade"]),
        ({"models/x.yml": "a: 1\nb: ]"}, ["check"], ["models/x.yml:2: not valid YAML"]),
        ({CONFIG: "dialekt: duckdb"}, ["extract"], [f"{CONFIG}:1", "Did you mean `dialect`?"]),
        ({CONFIG: "\ndialect: snowflak"}, ["check"], [f"{CONFIG}:2", "Did you mean `snowflake`?"]),
        ({}, ["check", "--dialect", "nope"], ["unknown dialect `nope`", "duckdb"]),
        ({}, ["check", "mian"], ["mian: no such file, directory or git revision", "git fetch"]),
        ({}, ["check", "--", "--output=x"], ["--output=x: no such file, directory or git revision"]),
        ({}, ["check", ""], ["empty"]),
        ({}, ["check", "main:ci/lineage.json"], ["ci/lineage.json: is not in revision main"]),
        ({}, ["check", "mian:ci/lineage.json"], ["mian: no such"]),
        ({"main/x": ""}, ["check", "main"], ["both", "`./main`", "`refs/heads/main`"]),
        ({"docs/a.md": ""}, ["extract", "docs"], ["docs: holds no SQL"]),
        ({"docs/a.md": ""}, ["check", "--project", "docs"], ["docs: holds no SQL"]),
        ({"docs/a.md": ""}, ["check", "docs", "."], ["docs: holds no SQL"]),
        ({}, ["check", "--project", "typo"], ["typo: no such folder"]),
        ({}, ["check", "--staged", "--project", "typo"], ["holds no SQL"]),
        ({}, ["check", "main", "HEAD", "--staged"], ["--staged"]),
        ({}, ["check", "--vars", "[1]"], ["--vars: is not a mapping"]),
        ({}, ["extract", "--check"], ["-o FILE"]),
        ({}, ["extract", "-o", "models"], ["models: cannot be written"]),
    ],
)
def test_bad_input(repo, files, arguments, words):
    repo.write(files)
    assert_refused(run(*arguments, cwd=repo.path), *words)


def test_an_error_says_which_side_it_is_on(repo, pair):
    repo.commit({"models/x.yml": "b: ]"})
    repo.write({"models/x.yml": None})
    assert_refused(run("check", "HEAD", cwd=repo.path), "models/x.yml:1: in HEAD, not valid YAML")
    assert_refused(run("check", "old", "new", cwd=pair({"models/x.yml": "b: ]"})), "new/models/x.yml:1: not valid")


def test_revisions_need_a_repository_and_directories_do_not_need_git(pair):
    folder = pair(BREAK)
    assert_refused(run("check", cwd=folder / "new"), "not a git repository", "OLD NEW")
    assert_refused(run("check", "odl", "new", cwd=folder), "odl: no such file or directory")
    assert_refused(run("check", cwd=folder / "new", env={"PATH": ""}), "git cannot be run")
    assert run("check", "old", "new", cwd=folder, env={"PATH": ""}).code == 1


@pytest.mark.parametrize(
    "arguments", [[], ["chek"], ["check", "--fail-on", "all"], ["check", "a", "b", "\n::error::c"]]
)
def test_bad_usage(arguments):
    result = run(*arguments)
    assert result.code == 2
    assert "\n::" not in result.err


def test_a_model_that_does_not_parse_is_a_diagnostic_until_it_is_edited(pair):
    folder = pair({"models/odd.sql": "select (2"}, old={"models/odd.sql": "select (1"})
    result = run("extract", "old", cwd=folder)
    assert [(d["code"], d["node"]) for d in result.json["diagnostics"]] == [("parse-error", "model.odd")]
    assert "models/odd.sql:1" in result.err
    assert "--dialect" in result.err
    assert result.err.endswith("3 models: 2 complete, 0 partial, 1 opaque.\n")
    assert run("check", "old", "old", cwd=folder).code == 0
    edited = run("check", "old", "new", "--format", "json", cwd=folder)
    assert (edited.code, findings(edited)) == (1, [("model-unverified", "breaking", "model.odd", None)])


def test_a_cycle_is_reported_with_its_path(pair):
    folder = pair({STAGING: "select 1 as id, customer_id, total_spent as amount from {{ ref('totals') }}"})
    assert "stg_orders -> totals -> stg_orders" in run("extract", "new", cwd=folder).err
    result = run("check", "old", "new", cwd=folder)
    assert result.code == 1
    assert "stg_orders -> totals -> stg_orders" in result.out


def test_a_failed_extract_leaves_the_old_file_whole(pair):
    folder = write(pair({"models/x.yml": "b: ]"}), {"lineage.json": "as it was"})
    assert run("extract", "new", "-o", "lineage.json", cwd=folder).code == 2
    assert (folder / "lineage.json").read_text() == "as it was"


@pytest.mark.parametrize("failure", [RuntimeError("\n::error::x"), EOFError(), MemoryError(), OSError(), SystemExit(0)])
def test_a_crash_is_exit_code_2(pair, monkeypatch, failure):
    def crash(*_, **__):
        raise failure

    monkeypatch.setattr("lineage_gate.diff.diff_lineages", crash)
    result = run("check", "old", "new", cwd=pair(BREAK))
    assert result.code == 2
    assert "report this as a bug" in result.err
    assert "\n::" not in result.err


@pytest.mark.parametrize(("edit", "code"), [({}, 0), (BREAK, 1)])
def test_a_closed_pipe_leaves_the_verdict_as_it_is(pair, edit, code):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "check", "old", "new"], cwd=pair(edit), stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (code, b"")


def test_a_full_disk_is_not_a_pass(pair):
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        done = subprocess.run([*COMMAND, "extract", "old"], cwd=pair({}), stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, b"error: the output cannot be written: No space left on device\n")


def test_ctrl_c_stops_quietly(tmp_path):
    os.mkfifo(tmp_path / "slow.json")
    process = subprocess.Popen(
        [*COMMAND, "check", "slow.json", "slow.json"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        # A test runner started in the background hands down an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with (tmp_path / "slow.json").open("wb"):
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == (b"Interrupted.\n", 130)


def test_a_terminal_gets_colour_the_source_line_and_the_next_step_in_any_locale(pair):
    folder = pair({TOTALS: BREAK[TOTALS].replace("as total_spent,", "as total_spent, -- €")})
    ours, theirs = os.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": "", "PYTHONIOENCODING": "ascii"}
    subprocess.run([*COMMAND, "check", "old", "new", "--no-annotate"], cwd=folder, stdout=theirs, env=environment)
    shown = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    assert "\x1b[" in shown
    assert "3 | avg(amount) as total_spent, -- €" in shown
    assert 'lineage-gate accept old new --reason "..."' in shown


@pytest.mark.parametrize("flag", ["--help", "--version"])
def test_help_and_version_import_nothing_heavy(flag):
    done = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], flag], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"sqlglot", "jinja2", "deepdiff", "jsonschema", "fastapi"}
    assert done.returncode == 0
    assert ("Usage: lineage-gate" if flag == "--help" else f"lineage-gate {__version__}\n") in done.stdout
