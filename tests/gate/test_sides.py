"""What `check` compares."""

import shutil

import pytest

from tests.gate.samples import BREAK, CHANGED, PROJECT, STAGING, TOTALS, findings, totals, under
from tests.support.cli import run
from tests.support.git import Repo, git
from tests.support.projects import write


def check(repo, *arguments, folder=""):
    return run("check", "--format", "json", *arguments, cwd=repo.path / folder)


def test_by_default_the_working_tree_meets_the_merge_base(repo):
    repo.git("switch", "--quiet", "main")
    repo.commit(totals("min(amount)"))
    repo.git("switch", "--quiet", "feature")
    result = check(repo)
    assert (result.code, findings(result)) == (0, [])
    assert "the merge base with main" in result.err

    repo.write(BREAK)
    assert (check(repo).code, findings(check(repo))) == (1, CHANGED)


def test_every_kind_of_side_gives_the_same_findings(repo, tmp_path):
    repo.commit({"ci/lineage.json": run("extract", cwd=repo.path).out})
    repo.git("tag", "v1")
    repo.commit(BREAK)
    run("extract", "-o", tmp_path / "new.json", cwd=repo.path)
    olds = ["main", "HEAD~1", "v1", "ci/lineage.json", "v1:ci/lineage.json", write(tmp_path / "old", PROJECT)]
    news = ["feature", ".", tmp_path / "new.json", write(tmp_path / "new", PROJECT | BREAK)]
    expected = check(repo)
    assert findings(expected) == CHANGED
    for old, new in [(old, news[0]) for old in olds] + [(old, new) for old in (olds[0], olds[3]) for new in news]:
        assert check(repo, old, new)[:2] == expected[:2], (old, new)


def test_a_pull_request_cannot_rewrite_a_baseline_read_from_a_revision(repo):
    repo.commit({"ci/lineage.json": run("extract", cwd=repo.path).out})
    repo.write(BREAK)
    run("extract", "-o", "ci/lineage.json", cwd=repo.path)
    assert findings(check(repo, "ci/lineage.json")) == []
    assert findings(check(repo, "HEAD:ci/lineage.json")) == CHANGED
    assert findings(check(repo, "HEAD:./lineage.json", "--project", "..", folder="ci")) == CHANGED


def test_staged_compares_the_index_with_head(repo):
    repo.commit(totals("min(amount)"))
    repo.write(BREAK)
    assert findings(check(repo, "--staged")) == []
    assert findings(check(repo, "--staged", "main")) == CHANGED
    repo.stage()
    repo.write(totals("min(amount)"))
    assert findings(check(repo, "--staged")) == CHANGED


def test_extract_reads_the_index_or_a_revision(repo):
    committed = run("extract", cwd=repo.path).out
    repo.write(BREAK | {"models/untracked.sql": "select 1 as a"})
    assert run("extract", "--staged", cwd=repo.path).out == run("extract", "main", cwd=repo.path).out == committed
    assert run("extract", cwd=repo.path).out != committed


@pytest.mark.parametrize("first", [None, {"README.md": "Soon."}], ids=["no commit", "no project"])
@pytest.mark.parametrize("folder", [".", "dbt"])
def test_a_project_that_is_new_is_all_additions(tmp_path, first, folder):
    repo = Repo(tmp_path)
    if first:
        repo.commit(first)
    repo.stage(under(folder, PROJECT))
    for flags in ([], ["--staged"]):
        result = check(repo, "--project", folder, *flags)
        assert (result.code, {rule for rule, *_ in findings(result)}) == (0, {"node-added"})
        assert "everything counts as added" in result.err


def test_deleting_the_whole_project_fails(repo):
    repo.stage(dict.fromkeys(PROJECT))
    result = check(repo, "--staged")
    assert result.code == 1
    assert ("node-removed", "breaking", "model.totals", None) in findings(result)


def test_a_break_cannot_hide_in_a_move_of_the_project(repo):
    repo.commit(dict.fromkeys(PROJECT) | under("transform", PROJECT | BREAK))
    assert findings(check(repo, folder="transform")) == CHANGED
    assert findings(check(repo, "main:.", folder="transform")) == CHANGED


def test_a_project_in_a_folder_is_found_however_it_is_named(tmp_path):
    repo = Repo(tmp_path)
    repo.commit(under("dbt", PROJECT) | {"other/x.sql": "select 1 as a"})
    repo.write(under("dbt", BREAK))
    for arguments, folder in [([], "dbt"), (["--project", "dbt"], ""), (["main", "dbt"], "")]:
        result = run("check", "--format", "github", *arguments, cwd=tmp_path / folder)
        assert f"::error file=dbt/{TOTALS},line=3," in result.out
        assert result.out.endswith("1 breaking lineage change (1 total).\n")


def test_a_dbt_project_further_down_is_read_with_its_settings(tmp_path):
    repo = Repo(tmp_path)
    repo.commit(under("dbt", PROJECT) | {"compose.yml": "services: {}"})
    repo.write({"dbt/dbt_project.yml": "name: shop\nmodels: {shop: {marts: {+schema: gold}}}"})
    result = check(repo)
    assert findings(result) == [("settings-changed", "breaking", "model.totals", None)]
    assert "Reading the dbt project in dbt." in result.err
    assert run("accept", "--reason", "Agreed", cwd=tmp_path).out.count("Wrote dbt/ci/accepted/") == 1
    assert run("check", cwd=tmp_path).code == 0
    run("extract", "-o", "new.json", cwd=tmp_path)
    assert "1 accepted" in run("check", "HEAD", "new.json", cwd=tmp_path).out


@pytest.mark.parametrize("beside", [{"reports/daily.sql": "select 1 as a"}, {"cubes/all.yml": "cubes: []"}])
def test_a_dbt_project_beside_other_definitions_is_pointed_out(tmp_path, beside):
    Repo(tmp_path).commit(under("dbt", PROJECT) | beside)
    assert "there is one in dbt/" in run("check", cwd=tmp_path).err
    assert "there is one in" not in run("check", cwd=tmp_path / "dbt").err
    Repo(tmp_path).write(dict.fromkeys(beside))
    assert "Reading the dbt project" not in run("check", cwd=tmp_path).err


def test_what_git_ignores_makes_no_difference(repo):
    repo.commit({".gitignore": "target/\nmodels/scratch/\nprofiles.yml\n", "dbt_project.yml": "name: s\nprofile: s\n"})
    profile = "s: {target: dev, outputs: {dev: {type: snowflake}}}"
    repo.write({"target/run/totals.sql": "select 1", "models/scratch/try.sql": "select", "profiles.yml": profile})
    assert run("extract", cwd=repo.path).out == run("extract", "HEAD", cwd=repo.path).out
    assert '"dialect":"snowflake"' in run("extract", "HEAD", cwd=repo.path).out


def test_first_stating_the_dialect_is_no_change(repo):
    repo.commit({STAGING: "select id, customer_id, payload:amount::int as amount from {{ source('raw', 'orders') }}"})
    repo.write({"lineage-gate.yml": "dialect: snowflake"})
    assert findings(check(repo, "HEAD")) == []


def test_each_side_has_its_own_vars_and_the_flag_wins(pair):
    edit = totals("sum(amount) * {{ var('rate') }}") | {"lineage-gate.yml": "vars: {rate: 1}"}
    folder = pair({"lineage-gate.yml": "vars: {rate: 2}"}, old=edit)
    assert findings(run("check", "old", "new", "--format", "json", cwd=folder)) == CHANGED
    assert run("check", "old", "new", "--vars", "{rate: 3}", cwd=folder).code == 0
    assert "* 3" in run("extract", "old", "--vars", "rate: 3", cwd=folder).out


def test_a_changed_submodule_that_cannot_be_seen_is_no_pass(repo, tmp_path):
    library = Repo(tmp_path / "library")
    library.commit({"m.sql": "{% macro m() %}1{% endmacro %}"})
    repo.git("submodule", "add", "--quiet", library.path, "macros/shared")
    repo.commit(totals("sum(amount) * {{ m() }}"))
    Repo(repo.path / "macros/shared").commit({"m.sql": "{% macro m() %}2{% endmacro %}"})
    repo.commit()
    assert findings(check(repo, "HEAD~1")) == CHANGED

    git(tmp_path, "clone", "--quiet", repo.path, "clone")
    result = run("check", "HEAD~1", cwd=tmp_path / "clone")
    assert result.code == 2
    assert "git submodule update --init" in result.err


def test_the_artifact_is_the_same_in_any_folder_and_a_layout_edit_moves_only_locations(repo, tmp_path):
    before = run("extract", cwd=repo.path)
    shutil.copytree(repo.path, tmp_path / "é lsewhere", ignore=shutil.ignore_patterns(".git"))
    assert run("extract", tmp_path / "é lsewhere", "--no-cache").out == before.out

    repo.write({TOTALS: "-- Totals\n\n" + PROJECT[TOTALS].replace("    ", "\t")})
    after = run("extract", cwd=repo.path)
    assert [key for key, value in after.json.items() if value != before.json[key]] == ["locations"]


@pytest.mark.parametrize("marker", ["dbt_project.yml", "lineage-gate.yml"])
def test_a_folder_inside_a_project_stands_for_the_project(tmp_path, marker):
    files = {name: text for name, text in PROJECT.items() if name != "dbt_project.yml"}
    repo = Repo(tmp_path / "repo")
    repo.commit(under("dbt", files | {marker: PROJECT.get(marker, "")}))
    repo.write(under("dbt", BREAK))
    inside = repo.path / "dbt/models/staging"
    for sides in ((), ("main",), ("main", "../..")):
        result = run("check", *sides, "--format", "json", cwd=inside)
        assert (result.code, findings(result)) == (1, CHANGED)
    assert "part of the project in ../.." in result.err
    assert run("extract", cwd=inside).out == run("extract", "dbt", cwd=repo.path).out
    assert run("impact", "totals.total_spent", cwd=inside).code == 0
    assert run("check", "--project", ".", cwd=inside).code == 0

    assert run("accept", "--reason", "Agreed", cwd=inside).code == 0
    assert check(repo, "--project", "dbt").code == 0


def test_a_project_outside_the_repository_is_not_taken(tmp_path):
    write(tmp_path, {"dbt_project.yml": "name: other\n"})
    repo = Repo(tmp_path / "repo")
    repo.commit({"totals.sql": "select sum(x) as x from t"})
    repo.write({"totals.sql": "select avg(x) as x from t"})
    assert findings(check(repo)) == [("column-changed", "breaking", "model.totals", "x")]


def test_a_check_that_sees_no_commit_says_so(repo):
    assert "only uncommitted edits" in check(repo).err
    repo.commit(BREAK)
    assert "only uncommitted edits" not in check(repo).err


def test_a_commit_before_the_first_sql_passes_the_staged_check(tmp_path):
    repo = Repo(tmp_path)
    repo.stage({"README.md": "Shop\n"})
    assert check(repo, "--staged").code == 2
    repo.write(PROJECT)
    result = check(repo, "--staged")
    assert (result.code, findings(result)) == (0, [])
