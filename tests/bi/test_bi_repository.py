"""Checks from the BI repository, and `init`."""

import shlex

import pytest
import yaml

from tests.bi.warehouse import DROPS_AMOUNT, VIEW, WAREHOUSE, below, found, view
from tests.support.cli import run
from tests.support.git import Repo
from tests.support.projects import write

JSON = ("--format", "json")


@pytest.fixture(params=["beside", "nested", "ignored", "around"])
def looker(request, tmp_path):
    """The Looker repository, with the arguments that name the dbt project as `flags`."""
    place = {"beside": "../warehouse", "around": ".."}.get(request.param, "warehouse")
    repo = Repo(tmp_path / "work" / "looker")
    repo.commit(view() | {".gitignore": "warehouse\n" * (request.param == "ignored")})
    project = write((repo.path / place).resolve(), WAREHOUSE | {"lineage-gate.yml": "bi_paths: ../looker"})
    if request.param != "ignored":
        Repo(project).commit()
    repo.project, repo.flags = project, ("--project", place, "--bi", ".")
    return repo


def test_a_new_field_on_a_missing_column_fails_at_its_line(looker):
    write(looker.project, DROPS_AMOUNT)
    looker.write(view("coupon"))
    assert run("check", *looker.flags, cwd=looker.path).code == 0
    looker.write(view("coupon", "discount"))
    result = run("check", *looker.flags, "--format", "github", cwd=looker.path)
    [error] = [line for line in result.out.splitlines() if line.startswith("::error")]
    assert (result.code, error.startswith(f"::error file={VIEW},line=6,"), "discount" in error) == (1, True, True)
    assert run("check", "--staged", *looker.flags, cwd=looker.path).code == 0


@pytest.mark.parametrize("looker", ["beside", "nested"], indirect=True)
def test_waivers_belong_to_the_bi_repository(looker):
    looker.git("checkout", "--quiet", "-b", "mean")
    looker.write(view(measure="average"))
    looker.git("add", VIEW)
    hook = ("check", "--staged", "--merge-base", *looker.flags)
    failed = run(*hook, cwd=looker.path)
    offered = shlex.split(failed.out[failed.out.index("lineage-gate accept") :].partition("\n")[0])
    assert (failed.code, run(*offered[1:-1], "The mean is meant", cwd=looker.path).code) == (1, 0)
    assert looker.git("ls-files", "ci/accepted")
    assert not (looker.project / "ci").exists()
    assert run(*hook, cwd=looker.path).code == 0
    looker.git("commit", "--quiet", "--message", "Mean")
    moved = looker.project.rename(looker.path.parent / "elsewhere")
    assert run("check", "main", "mean", "--project", moved, "--bi", ".", cwd=looker.path).code == 0
    looker.write(view())
    assert run("check", "HEAD", "--project", moved, "--bi", ".", cwd=looker.path).code == 1


@pytest.mark.parametrize("looker", ["beside"], indirect=True)
def test_replay_walks_the_bi_repository(looker):
    looker.commit(view("coupon"))
    looker.commit(view("coupon", "discount"))
    commits = run("replay", "-n2", *JSON, *looker.flags, cwd=looker.path).json["commits"]
    assert [(own["strict"], own["error"]) for own in commits] == [(True, None), (False, None)]


@pytest.mark.parametrize(
    ("files", "dialect"),
    [
        ({"shop.model.lkml": 'connection: "Snowflake_PROD"'}, "snowflake"),
        ({"a.lkml": "view: a {\n sql_table_name: `my-project.shop.a` ;;\n}"}, "bigquery"),
        ({"databases/a.yaml": "sqlalchemy_uri: clickhousedb+connect://host\nuuid: a"}, "clickhouse"),
        ({"a.model.lkml": 'connection: "snowflake"', "b.model.lkml": 'connection: "redshift"'}, "generic"),
    ],
)
def test_a_repository_with_only_bi_files_needs_no_config(tmp_path, files, dialect):
    repo = Repo(tmp_path)
    repo.commit(view() | files)
    assert f"Dialect: {dialect}." in run("doctor", cwd=tmp_path).out
    repo.write(view(measure="average"))
    result = run("check", *JSON, cwd=tmp_path)
    assert (result.code, [own[1:] for own in found(result)]) == (1, [("cube.sales", "revenue")])


def test_init_lists_the_folders_outside_the_project(tmp_path):
    chart = "slice_name: Takings\ndataset_uuid: a\n"
    others = {
        "tests/a.lkml": "",
        "api/spec.yml": "contentType: json\ntable_name: a",
        "bi/superset/charts/a.yaml": chart,
    }
    Repo(tmp_path).commit(
        below("dbt", WAREHOUSE | {"charts/a.yml": "metricQuery: {}"}) | below("looker", view()) | others
    )
    lines = [line for line in run("init", cwd=tmp_path).out.splitlines() if line.startswith("BI")]
    assert lines == [
        "BI: 1 Lightdash file in the project's folder",
        "BI: 1 Superset file in bi",
        "BI: 1 Looker file in looker",
    ]
    assert yaml.safe_load((tmp_path / "dbt/lineage-gate.yml").read_text())["bi_paths"] == ["../bi", "../looker"]
    assert "yourself" not in run("init", cwd=tmp_path).out
    write(tmp_path, {"dbt/lineage-gate.yml": "bi_paths: ../bi"})
    assert "Add `bi_paths: [../bi, ../looker]` to the config" in run("init", cwd=tmp_path).out


def test_init_takes_a_checkout_beside_the_repository_and_a_bi_repository(tmp_path):
    Repo(tmp_path / "looker").commit(view() | {"shop.model.lkml": 'connection: "snowflake"'})
    Repo(tmp_path / "warehouse").commit(WAREHOUSE)
    assert "have the workflow check it out" in run("init", "--bi", "../looker", cwd=tmp_path / "warehouse").out
    assert "\nbi_paths: [../looker]\n" in (tmp_path / "warehouse/lineage-gate.yml").read_text()
    assert "Dialect: snowflake\nBI: 2 Looker files in the project's" in run("init", cwd=tmp_path / "looker").out


@pytest.mark.parametrize("is_submodule", [False, True])
def test_init_names_a_checkout_in_the_project_so_that_its_absence_shows(tmp_path, is_submodule):
    repo, origin = Repo(tmp_path / "warehouse"), Repo(tmp_path / "origin")
    origin.commit(view())
    repo.commit(WAREHOUSE)
    repo.git(*(("submodule", "add") if is_submodule else ("clone",)), origin.path, "looker")
    out = run("init", cwd=repo.path).out
    assert ("BI: 1 Looker file in looker" in out, "does not track" in out) == (True, not is_submodule)
    assert yaml.safe_load((repo.path / "lineage-gate.yml").read_text())["bi_paths"] == ["looker"]
    assert ("submodules: true" in (repo.path / ".github/workflows/lineage-gate.yml").read_text()) == is_submodule


def test_the_first_files_of_a_bi_repository_fail_on_no_fault(tmp_path):
    Repo(tmp_path / "warehouse").commit(WAREHOUSE)
    looker = Repo(tmp_path / "looker")
    looker.commit({"README.md": ""})
    looker.write(view())
    result = run("check", "--project", "../warehouse", "--bi", ".", cwd=looker.path)
    assert (result.code, "may be older than this change" in result.err) == (0, True)
