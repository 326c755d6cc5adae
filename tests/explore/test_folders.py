"""Which project the explore commands read, and what a lone folder means to `html`."""

from unittest import mock

import pytest

from lineage_gate.explore.server.store import default_database
from tests.support.cli import run
from tests.support.git import Repo
from tests.support.projects import write


def dbt(folder, name, model="orders"):
    return {
        f"{folder}/dbt_project.yml": f"name: {name}\nvars: {{amount: net}}",
        f"{folder}/models/{model}.sql": "select {{ var('amount') }} as total from raw.t",
    }


def sqlmesh(folder):
    return {
        f"{folder}/config.yaml": "model_defaults: {dialect: duckdb}",
        f"{folder}/models/m.sql": f"MODEL (name {folder}.m); select a from raw.t",
    }


SHOP, CRM = dbt("shop", "shop"), dbt("crm", "crm", "leads")
PLAIN = {"sql/daily.sql": "select a from raw.t"}
FIXTURES = dbt("tests/fixture", "fixture", "sample") | {"tests/query.sql": "select 1 as one"}
CONFIGURED = {"reports/lineage-gate.yml": "dialect: duckdb", "reports/daily.sql": "select a from raw.t"}
CUBE = {"cube/orders.yml": "cubes: [{name: sales, sql_table: orders}]"}
VIEW = {"looker/sales.view.lkml": "view: sales { sql_table_name: orders ;; }"}
TOGETHER = "Reading the whole folder, which holds"


@pytest.mark.parametrize(
    ("files", "read", "says"),
    [
        (PLAIN, "top", "Wrote"),
        (SHOP, "shop", "Reading the project in shop."),
        (SHOP | FIXTURES, "shop", "Reading the project in shop."),
        (SHOP | dbt("shop/dbt_packages/utils", "utils", "spine"), "shop", "Reading the project in shop."),
        (CONFIGURED, "reports", "Reading the project in reports."),
        (sqlmesh("a"), "a", "Reading the project in a."),
        (sqlmesh("a") | sqlmesh("b"), "top", f"{TOGETHER} 2 projects (a, b)."),
        (SHOP | CRM | FIXTURES, "top", f"{TOGETHER} 2 projects (crm, shop)."),
        ({"examples/daily.sql": "select a from raw.t"} | FIXTURES, "top", TOGETHER),
        (PLAIN | FIXTURES, "top", f"{TOGETHER} 1 project (tests/fixture)."),
        (SHOP | PLAIN, "top", f"{TOGETHER} 1 project (shop). To read a project alone, with its own settings, add"),
        (SHOP | CUBE, "top", TOGETHER),
        (SHOP | VIEW, "top", TOGETHER),
        (SHOP | CRM | {"lineage-gate.yml": ""}, "top", "Wrote"),
    ],
)
def test_the_folder_that_is_read(tmp_path, files, read, says):
    result = run("html", cwd=write(tmp_path / "top", files))
    assert result.err.startswith(says)
    assert f"the lineage of {read}," in result.err


@pytest.mark.parametrize("command", ["html", "serve", "impact orders", "lineage column orders", "lineage metric x"])
def test_several_examples_are_listed_and_not_mixed(tmp_path, command):
    write(tmp_path, dbt("examples/shop", "shop") | dbt("examples/crm", "crm") | FIXTURES)
    result = run(*command.split(), cwd=tmp_path)
    assert result.code == 2
    assert "(examples/crm, examples/shop, tests/fixture). Choose one, as in `--project examples/crm`." in result.err
    assert "holds 2 projects (crm, shop). Choose one" in run(*command.split(), cwd=tmp_path / "examples").err


def test_a_server_keeps_the_database_that_the_folder_has(tmp_path):
    def database(*arguments):
        with mock.patch("lineage_gate.explore.server.run_server") as server:
            assert run("serve", *arguments, cwd=tmp_path).code == 0
        return server.call_args.kwargs["database"]

    write(tmp_path, SHOP | FIXTURES)
    assert database() is None
    file = default_database(tmp_path)
    file.touch()
    assert tmp_path / database() == file
    assert database("--project", "shop") is None


def test_what_is_named_is_read_among_several_projects(tmp_path):
    Repo(tmp_path).commit(SHOP | CRM)
    assert "raw.t.net" in run("lineage", "column", "orders.total", "--project", "shop", cwd=tmp_path).out
    assert run("impact", "leads", "--project", ".", cwd=tmp_path).code == 0
    assert run("extract", "shop", "-o", "shop.json", cwd=tmp_path).code == 0
    assert run("impact", "orders", "--artifact", "shop.json", cwd=tmp_path).code == 0
    assert "the changes from HEAD to the working tree" in run("html", "HEAD", cwd=tmp_path).err


FOLDERS = {
    **SHOP,
    **CRM,
    **dbt("old", "shop", "former"),
    **dbt("renamed", "store", "sales"),
    **dbt("demos/examples/shop", "shop", "demo"),
    **CONFIGURED,
    **dbt("shop/base", "shop"),
    **dbt("repo/dbt", "shop"),
    "plain/sql/daily.sql": "select a from raw.t",
    "plain-old/weekly.sql": "select a from raw.t",
    "plain/base/lineage-gate.yml": "",
    "plain/base/sql/daily.sql": "select b as a from raw.t",
    "empty/notes.txt": "",
}


@pytest.mark.parametrize(
    ("cwd", "arguments", "wrote"),
    [
        (".", "shop", "the lineage of shop"),
        (".", "plain", "the lineage of plain"),
        (".", "repo", "the lineage of dbt"),
        ("empty", "../shop", "the lineage of shop"),
        ("shop", ".", "the lineage of shop"),
        ("shop", "models", "the lineage of shop"),
        ("demos", "../shop", "the lineage of shop"),
        ("repo", "dbt", "the lineage of dbt"),
        ("shop", "../old", "the changes from ../old to the working tree"),
        ("shop/models", "../../old", "the changes from ../../old to the working tree"),
        ("shop", "../renamed", "the changes from ../renamed to the working tree"),
        ("shop", "base", "the changes from base to the working tree"),
        ("repo", "../old", "the changes from ../old to the working tree"),
        ("plain", "../plain-old", "the changes from ../plain-old to the working tree"),
        ("plain", "base", "the changes from base to the working tree"),
        ("plain", "../reports", "the changes from ../reports to the working tree"),
        (".", "crm shop", "the changes from crm to shop"),
        ("shop", ". --diff", "the changes from the current folder to the working tree"),
        (".", "crm --project shop", "the changes from crm to the working tree"),
    ],
)
def test_a_lone_folder_is_compared_only_if_it_may_be_another_state(tmp_path, cwd, arguments, wrote):
    write(tmp_path, FOLDERS)
    if cwd == "repo":
        Repo(tmp_path / "repo").commit()
    result = run("html", *arguments.split(), cwd=tmp_path / cwd)
    assert f"Wrote lineage.html: {wrote}" in result.err
    assert ("To compare it" in result.err) == ("lineage of" in wrote)


def test_a_folder_named_like_a_revision_does_not_hide_the_diff(tmp_path):
    Repo(tmp_path).commit(PLAIN | {"main/other.sql": "select b from raw.t"})
    result = run("html", "main", cwd=tmp_path)
    assert (result.code, "is both a directory and a git revision" in result.err) == (2, True)
