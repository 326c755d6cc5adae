"""`--examples` and `examples=`, from the outside."""

import subprocess
import sys
import tomllib

import pytest

from lineage_gate import LineageCheckFailure, lineage_check, lineage_diff
from tests.support.cli import run
from tests.support.projects import write
from tests.support.tools import ROOT

SQL = "select customer_id, {}(amount) as revenue from raw.orders group by 1"


@pytest.fixture
def sides(tmp_path):
    def make(**models):
        pairs = {"totals": (SQL.format("sum"), SQL.format("avg"))} | models
        config = {"lineage-gate.yml": "dialect: duckdb\n"}
        return [
            write(tmp_path / side, config | {f"{name}.sql": pair[n] for name, pair in pairs.items()})
            for n, side in enumerate(("old", "new"))
        ]

    return make


def examples_in(result):
    return {finding["node"]: finding["example"] for finding in result.json["findings"]}


@pytest.mark.parametrize(("command", "code"), [("check", 1), ("diff", 0)])
def test_the_flag_adds_an_example_and_changes_nothing_else(sides, command, code):
    plain, full = (run(command, *sides(), "--format", "json", *flag) for flag in ([], ["--examples"]))
    assert examples_in(full)["model.totals"]["inputs"]
    assert (plain.code, full.code) == (code, code)
    assert full.json | {"findings": [own | {"example": None} for own in full.json["findings"]]} == plain.json


def test_a_waiver_holds_with_and_without_the_flag(sides):
    assert run("accept", *sides(), "--reason", "The mean is wanted").code == 0
    result = run("check", *sides(), "--examples")
    assert (result.code, run("check", *sides()).code) == (0, 0)
    assert "revenue was" in result.out


def test_the_python_functions(sides):
    assert lineage_diff(*sides()).findings[0].example is None
    assert lineage_diff(*sides(), examples=True).findings[0].example.old.rows
    with pytest.raises(LineageCheckFailure, match="example: for"):
        lineage_check(*sides(), annotate=False, examples=True)


def test_without_the_extra_the_flag_says_what_to_install_before_any_work(monkeypatch):
    monkeypatch.setitem(sys.modules, "duckdb", None)
    [wanted] = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]["examples"]
    for command in ("check", "diff"):
        result = run(command, "no-such-side", "nor-this", "--examples")
        assert (result.code, result.out) == (2, "")
        assert "pip install '.[examples]'" in result.err
        assert wanted in result.err


def test_a_check_without_the_flag_imports_none_of_it(sides):
    command = [sys.executable, "-X", "importtime", "-m", "lineage_gate", "check", *sides()]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "lineage_gate.report" in done.stderr) == (1, True)
    assert not [name for name in (" duckdb", "example_rows", "runnable") if name in done.stderr]


def test_two_runs_give_the_same_bytes_and_sql_that_cannot_be_run_costs_only_its_example(sides, tmp_path):
    (tmp_path / "rows.csv").write_text("n\n4711\n")
    risky = {
        "endless": "with recursive r as (select 1 as n union all select n from r) select sum(n) + {} as n from r",
        "file": f"select n + {{}} as n from read_csv('{tmp_path}/rows.csv')",
        "setting": "select current_setting('secret_directory') || '{}' as n",
    }
    folders = sides(**{name: (sql.format(1), sql.format(2)) for name, sql in risky.items()})
    command = [sys.executable, "-m", "lineage_gate", "check", *folders, "--examples"]
    first, second = (
        subprocess.run(command, capture_output=True, text=True, env={"PYTHONHASHSEED": seed, "HOME": str(tmp_path)})
        for seed in "12"
    )
    assert (first.returncode, first.stdout) == (1, second.stdout)
    assert (first.stdout.count("breaking: "), first.stdout.count("example: ")) == (4, 1)
    assert "result totals" in first.stdout
