"""A check reuses an earlier diff only where it would find the same again."""

import pytest

from lineage_gate.project.narrowing import comparing
from tests.support.cli import run
from tests.support.git import Repo
from tests.support.projects import write

SUM = "select id, sum(amount) as total from raw.orders group by 1"
AVERAGE = SUM.replace("sum", "avg")
DBT = {"dbt_project.yml": "name: p", "lineage-gate.yml": "dialect: duckdb"}
PROJECT = DBT | {"models/totals.sql": SUM, "models/ids.sql": "select id from {{ ref('totals') }}"}


@pytest.fixture
def compared(monkeypatch):
    """One item for each time that two sides were compared."""
    calls, real = [], comparing.compare_slices
    monkeypatch.setattr(comparing, "compare_slices", lambda *sides: (calls.append(sides), real(*sides))[1])
    return calls


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")


def code_of(*arguments, cwd, **others):
    """The exit code with the cache, once the output is seen to be the same without."""
    warm = run("check", *arguments, cwd=cwd, **others)
    assert warm == run("check", *arguments, "--no-cache", cwd=cwd, **others)
    return warm.code


@pytest.mark.parametrize("form", ["text", "json", "markdown", "sarif", "gitlab"])
def test_the_same_check_again_compares_nothing(form, repo, compared):
    repo.commit(PROJECT | {"models/top.sql": "select total from {{ ref('totals') }}"})
    repo.write({"models/totals.sql": AVERAGE})
    first = run("check", "HEAD", "--format", form, cwd=repo.path)
    repo.commit()
    assert run("check", "HEAD~", "HEAD", "--format", "text", cwd=repo.path).code == first.code == 1
    repo.git("reset", "--quiet", "HEAD~")
    assert run("check", "HEAD", "--format", form, cwd=repo.path) == first
    assert len(compared) == 1


@pytest.mark.parametrize("edit", [{"README.md": "New"}, {"docs/plan.png": "New"}, {"tools/load.sh": "edited"}])
def test_an_edit_to_no_file_of_the_project_compares_nothing(edit, repo, compared):
    repo.commit(PROJECT | {"tools/load.sh": "first"})
    repo.commit({"models/totals.sql": AVERAGE})
    run("check", "HEAD~", "HEAD", cwd=repo.path)
    repo.stage(edit)
    assert run("check", "--staged", cwd=repo.path).out == "Lineage check passed: 0 changes, 0 breaking.\n"
    assert run("plan", "--staged", cwd=repo.path).code == 0
    assert len(compared) == 1


def test_a_new_reader_in_an_ignored_package_counts(repo, tmp_path):
    repo.commit(PROJECT | {".gitignore": "dbt_packages/"})
    repo.commit({"models/totals.sql": AVERAGE})
    old, new = write(tmp_path / "old", PROJECT), write(tmp_path / "new", PROJECT | {"models/totals.sql": AVERAGE})
    for folder in (old, new):
        write(folder, {".gitignore": "dbt_packages/"})
    assert code_of(old, new, cwd=repo.path) == code_of("HEAD~", "HEAD", cwd=repo.path) == 0
    reader = "select total from {{ ref('totals') }}"
    repo.write({"dbt_packages/pkg/dbt_project.yml": "name: pkg", "dbt_packages/pkg/models/revenue.sql": reader})
    assert code_of("HEAD~", "HEAD", cwd=repo.path) == 1


def test_two_folders_of_one_repository_are_not_taken_for_each_other(repo):
    repo.commit({"v1/totals.sql": SUM, "v2/totals.sql": SUM})
    assert code_of("v1", "v2", cwd=repo.path) == 0
    repo.write({"v2/totals.sql": AVERAGE})
    assert code_of("v1", "v2", cwd=repo.path) == 1


def test_documentation_that_a_macro_names_counts(repo):
    macro = """
        from pathlib import Path
        from sqlmesh import macro

        @macro()
        def prompt(evaluator):
            return repr(Path("prompts/classify.md").read_text())
    """
    config = "model_defaults: {dialect: duckdb}\ngateways: {local: {connection: {type: duckdb}}}"
    model = "MODEL (name db.a, kind FULL); select id, @prompt() as p from raw.orders"
    repo.commit({"config.yaml": config, "macros/prompt.py": macro, "models/a.sql": model})
    assert code_of("HEAD", cwd=repo.path) == 0
    repo.write({"prompts/classify.md": "Sort these."})
    assert code_of("HEAD", cwd=repo.path) == 1


def test_a_template_that_asks_for_columns_is_indexed_again_when_they_change(repo):
    mart = """
        {% set columns = adapter.get_columns_in_relation(ref('middle')) | map(attribute='name') | list %}
        select m.id {% if 'region_id' in columns %}, r.name {% endif %} from {{ ref('middle') }} as m
        {% if 'region_id' in columns %} left join {{ ref('regions') }} as r on r.id = m.region_id {% endif %}
    """
    models = {
        "base": "select id from raw.orders",
        "middle": "select * from {{ ref('base') }}",
        "regions": "select id, name from raw.regions",
        "region_ids": "select id from {{ ref('regions') }}",
        "mart": mart,
    }
    repo.commit(DBT | {f"models/{name}.sql": sql for name, sql in models.items()})
    repo.commit({"models/base.sql": "select id, region_id from raw.orders"})
    run("check", "HEAD~", "HEAD", cwd=repo.path)
    repo.commit({"models/regions.sql": "select id, upper(name) as name from raw.regions"})
    assert code_of("HEAD~", "HEAD", cwd=repo.path) == 1


def test_a_template_that_names_a_schema_is_indexed_again_when_that_moves(repo):
    settings = "name: p\nmodels: {p: {sales: {+schema: eu}}}"
    rates = "{{ config(schema='us', alias='rates') }} select id, rate from raw.us"
    models = {
        "sales/orders": "select id from raw.orders",
        "us_rates": rates,
        "rate_ids": "select id from {{ ref('us_rates') }}",
        "mart": "select id, r.rate from {{ ref('orders') }} join {{ ref('orders').schema }}.rates as r using (id)",
    }
    repo.commit(DBT | {"dbt_project.yml": settings} | {f"models/{name}.sql": sql for name, sql in models.items()})
    repo.commit({"dbt_project.yml": settings.replace("eu", "us")})
    run("check", "HEAD~", "HEAD", cwd=repo.path)
    repo.commit({"models/us_rates.sql": rates.replace("rate from", "rate * 100 as rate from")})
    assert code_of("HEAD~", "HEAD", cwd=repo.path) == 1


def test_a_verdict_that_depends_on_the_date_is_not_kept(tmp_path):
    dated = {"models/totals.yml": "models: [{name: totals, deprecation_date: 2030-01-01}]", "models/totals.sql": SUM}
    kept = DBT | {"models/other.sql": "select 1 as id"}
    old, new = write(tmp_path / "old", kept | dated), write(tmp_path / "new", kept)
    days = ({"SOURCE_DATE_EPOCH": str(seconds)} for seconds in (2 * 10**9, 10**9))
    assert [code_of(old, new, cwd=tmp_path, env=day) for day in days] == [0, 1]
