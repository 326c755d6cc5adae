"""Sides that did not read the same BI files: edits to `bi_paths`, missing checkouts, artifacts and manifests."""

import json
import shutil

import pytest

from lineage_gate import LineageCheckFailure, extract_lineage, lineage_check, lineage_diff
from tests.bi.warehouse import DROPS_AMOUNT, DROPS_COUPON, ORDERS, VIEW, WAREHOUSE, below, found, view
from tests.support.cli import run
from tests.support.git import Repo
from tests.support.projects import write

NAMED = {"lineage-gate.yml": "bi_paths: [../looker]\n"}
UNNAMED = {"lineage-gate.yml": "fail_on: breaking\n"}
JSON = ("--format", "json")


@pytest.fixture
def repo(tmp_path):
    write(tmp_path / "looker", view())
    repo = Repo(tmp_path / "warehouse")
    repo.commit(WAREHOUSE)
    return repo


def check(repo, *arguments):
    return run("check", *arguments, cwd=repo.path)


def assert_names_the_measure(result):
    assert (result.code, "sales.revenue" in result.out, "long_gone" in result.out) == (1, True, False), result


@pytest.mark.parametrize("is_tracked", [False, True])
@pytest.mark.parametrize(("before", "after"), [(UNNAMED, NAMED), (NAMED, UNNAMED)])
def test_an_edit_to_bi_paths_neither_fakes_nor_hides_a_break(tmp_path, before, after, is_tracked):
    write(tmp_path, below("looker", view()) | below("warehouse", WAREHOUSE | before))
    project = tmp_path / "warehouse"
    Repo(tmp_path if is_tracked else project).commit()
    write(project, after)
    assert found(run("check", *JSON, cwd=project)) == []
    assert run("check", cwd=write(project, DROPS_COUPON)).code == 0
    assert_names_the_measure(run("check", cwd=write(project, DROPS_AMOUNT)))


def test_a_folder_that_is_gone_for_good_can_leave_the_config_only_by_itself(repo, tmp_path):
    repo.commit(NAMED)
    shutil.rmtree(tmp_path / "looker")
    repo.write(UNNAMED)
    assert check(repo).code == 0
    repo.write(DROPS_AMOUNT)
    result = check(repo)
    assert (result.code, "a change of its own" in result.err) == (2, True)


@pytest.mark.parametrize(("files", "state"), [({}, "does not exist"), ({"README.md": ""}, "holds no LookML")])
def test_a_missing_checkout_stops_a_check_and_warns_a_hook(repo, tmp_path, files, state):
    repo.commit(NAMED)
    shutil.rmtree(tmp_path / "looker")
    write(tmp_path / "looker", files)
    for arguments, code in ([["check"], 2], [["doctor"], 2], [["check", "--staged"], 0], [["extract", "--staged"], 0]):
        result = run(*arguments, cwd=repo.path)
        assert (result.code, f"../looker, which {state}" in result.err) == (code, True), arguments
    given = check(repo, "--staged", "--bi", "../looker")
    assert (given.code, state in given.err) == (2, True)


def test_a_given_checkout_stands_in_for_the_one_in_the_config(repo, tmp_path):
    repo.commit(NAMED)
    shutil.move(tmp_path / "looker", repo.path / "checkout")
    repo.write(DROPS_AMOUNT)
    assert_names_the_measure(check(repo, "--bi", "checkout"))


def test_a_revision_from_before_the_folder_existed(tmp_path):
    repo = Repo(tmp_path)
    repo.commit(below("dbt", WAREHOUSE))
    repo.commit(below("dbt", DROPS_COUPON))
    repo.commit(below("looker", view()))
    arguments = ("--project", "dbt", "--bi", "looker")
    earlier = check(repo, "HEAD~2", "HEAD~1", *arguments)
    assert (earlier.code, "looker holds no BI file in HEAD~1" in earlier.err) == (0, True)
    added = check(repo, "HEAD~1", *arguments)
    assert (added.code, "may be older than this change" in added.err) == (0, True)


@pytest.mark.parametrize(("project", "folder"), [("dbt", "../looker"), (".", "looker")])
def test_an_imported_folder_fails_only_on_what_the_change_breaks(tmp_path, project, folder):
    repo = Repo(tmp_path)
    repo.commit(below(project, WAREHOUSE | {"lineage-gate.yml": "dialect: duckdb"}))
    run("extract", project, "-o", "old.json", cwd=tmp_path)
    repo.write(below("looker", view()) | below(project, {"lineage-gate.yml": f"dialect: duckdb\nbi_paths: {folder}"}))
    for edit, code in (({}, 0), (DROPS_COUPON, 0), (DROPS_AMOUNT, 1)):
        repo.stage(below(project, edit))
        for old in ("HEAD", "old.json"):
            result = check(repo, old, "--project", project)
            assert (result.code, "long_gone" in result.out, "may be older" in result.err) == (code, False, True)


def test_a_folder_that_moves_or_joins_others_is_no_import(tmp_path):
    repo = Repo(tmp_path)
    repo.commit(below("dbt", WAREHOUSE | NAMED) | below("looker", view()))
    more = {"bi/more.lkml": "view: more { sql_table_name: analytics.orders ;; dimension: discount {} }"}
    repo.stage(more | {"dbt/lineage-gate.yml": "bi_paths: [../bi, ../looker]"})
    assert ("broken-reference", "cube.more", "discount") in found(check(repo, "--project", "dbt", *JSON))
    repo.write(below("looker", {VIEW: None}) | dict.fromkeys(more) | below("bi", view("discount")))
    repo.stage({"dbt/lineage-gate.yml": "bi_paths: ../bi"})
    assert ("broken-reference", "cube.sales", "discount") in found(check(repo, "--project", "dbt", *JSON))


def test_a_first_commit_fails_on_no_fault_and_blames_no_release(tmp_path):
    repo = Repo(tmp_path)
    repo.stage(WAREHOUSE | view() | {"dbt_project.yml": "name: shop\non-run-end: select 1"})
    result = check(repo, "--staged")
    assert (result.code, "may be older" in result.err, "earlier release" in result.err) == (0, True, False)


def test_an_artifact_sees_its_folder_edited_or_removed_as_it_leaves_the_config(tmp_path):
    repo = Repo(tmp_path)
    repo.commit(below("dbt", WAREHOUSE | NAMED) | below("looker", view()))
    run("extract", "dbt", "-o", "old.json", cwd=tmp_path)
    repo.write(below("dbt", UNNAMED))
    for edit, code in ((view(), 0), (view(measure="average"), 1), ({VIEW: None}, 1)):
        repo.write(below("looker", edit))
        stored, from_files = (check(repo, old, "--project", "dbt", *JSON) for old in ("old.json", "HEAD"))
        assert (stored.code, found(stored)) == (code, found(from_files))
    run("extract", "dbt", "-o", "new.json", cwd=tmp_path)
    assert "new.json was written without the BI files in ../looker" in check(repo, "old.json", "new.json").err


def test_a_check_in_the_bi_checkout_says_when_its_edits_are_not_compared(repo, tmp_path):
    repo.commit(NAMED)
    Repo(tmp_path / "looker").commit()
    assert "NOT checked" not in check(repo).err
    for flags, is_blind in (((), True), (("--bi", "."), False)):
        result = run("check", "--project", "../warehouse", *flags, cwd=tmp_path / "looker")
        assert ("NOT checked" in result.err) == is_blind


def dataset(name):
    sql = f"{{% include '{name}' %}}"
    return json.dumps({"table_name": "d", "uuid": "1", "database_uuid": "2", "sql": sql, "version": "1.0.0"}, indent=1)


@pytest.mark.parametrize(
    "files",
    [
        {"datasets/d.yaml": dataset("notes.md")},
        {"datasets/d.yaml": dataset("looker/private.sql")},
        {"dbt_project.yml": "name: shop\nmodel-paths: [models, ../looker]"},
    ],
)
def test_a_change_cannot_copy_the_other_files_of_a_checkout(repo, tmp_path, files):
    write(tmp_path / "looker", dict.fromkeys(("notes.md", "private.sql"), "select secret from raw.orders"))
    repo.write(NAMED | files)
    result = run("extract", cwd=repo.path)
    assert "secret" not in result.out + result.err


def test_a_checkouts_own_dataset_includes_its_files(repo, tmp_path):
    files = {"datasets/d.yaml": dataset("q.sql"), "queries/q.sql": "select coupon from analytics.orders"}
    write(tmp_path / "looker", files)
    assert "select coupon" in run("extract", "--bi", "../looker", cwd=repo.path).out


def test_a_project_in_no_repository_follows_no_link(tmp_path):
    write(tmp_path, below("far", view()) | below("export/dbt", WAREHOUSE | NAMED))
    (tmp_path / "export/looker").symlink_to(tmp_path / "far")
    result = run("extract", cwd=tmp_path / "export/dbt")
    assert (result.code, "out of its reach" in result.err) == (2, True)


@pytest.mark.parametrize("flags", [(), ("--staged",)])
def test_a_project_that_moves_keeps_the_checkout_beside_the_repository(repo, flags):
    repo.commit(NAMED)
    moved = WAREHOUSE | {"lineage-gate.yml": "bi_paths: [../../looker]"}
    repo.stage(dict.fromkeys(moved) | below("dbt", moved))
    assert found(check(repo, "--project", "dbt", *flags, *JSON)) == []
    repo.stage(below("dbt", DROPS_AMOUNT))
    assert_names_the_measure(check(repo, "--project", "dbt", *flags))


@pytest.mark.parametrize("flags", [(), ("--staged",)])
def test_a_folder_that_moves_with_the_project_is_compared(tmp_path, flags):
    repo, files = Repo(tmp_path), below("dbt", WAREHOUSE | NAMED) | below("looker", view())
    repo.commit(files)
    repo.stage(dict.fromkeys(files) | below("data", files | below("looker", view(measure="average"))))
    assert found(check(repo, "--project", "data/dbt", *flags, *JSON)) == [("column-changed", "cube.sales", "revenue")]


def test_nothing_links_to_a_file_of_the_other_repository(repo):
    Repo(repo.path / "looker").commit(view())
    repo.write(DROPS_AMOUNT)
    annotations = check(repo, "--bi", "looker", "--format", "github").out
    assert f"file={ORDERS}" in annotations
    for format in ("github", "sarif", "gitlab"):
        report = check(repo, "--bi", "looker", "--format", format).out
        assert not [mark for mark in ("file=looker", '"uri": "looker', '"path": "looker') if mark in report]


def as_the_release_wrote_it(file):
    document = json.loads(file.read_text())
    del document["bi_folders"]
    file.write_text(json.dumps(document))


@pytest.mark.parametrize("stored", ["without", "older", "elsewhere"])
def test_an_artifact_gets_todays_state_of_the_other_repository(repo, tmp_path, stored):
    older = view("coupon", measure="average") | {
        "gone.view.lkml": "view: totals { dimension: orders {} }",
        "bad.lkml": "{",
    }
    write(tmp_path / "then" / ("bi" if stored == "elsewhere" else "looker"), older)
    folders = [] if stored == "without" else list((tmp_path / "then").iterdir())
    old, new = tmp_path / "old.json", tmp_path / "new.json"
    for folder in folders:
        Repo(folder)
    assert run("extract", "-o", old, *(f"--bi={own}" for own in folders), cwd=repo.path).code == 0
    repo.write(NAMED)
    assert found(check(repo, old, *JSON)) == []
    for edit in (
        DROPS_COUPON,
        DROPS_AMOUNT,
        {ORDERS: None, "models/totals.sql": "select count(id) as orders from raw.orders"},
    ):
        repo.write(edit)
        run("extract", "-o", new, cwd=repo.path)
        from_files = check(repo, *JSON)
        assert from_files.code == (0 if edit is DROPS_COUPON else 1)
        for result in (check(repo, old, *JSON), check(repo, old, new, *JSON)):
            assert (result.code, found(result)) == (from_files.code, found(from_files))


def test_an_artifact_keeps_its_bi_files_for_a_side_that_lacks_them(repo, tmp_path):
    run("extract", "-o", tmp_path / "old.json", "--bi", "../looker", cwd=repo.path)
    assert found(check(repo, "../old.json", *JSON)) == []
    repo.write(DROPS_AMOUNT)
    assert_names_the_measure(check(repo, "../old.json"))


def test_bi_files_in_the_project_are_new_only_to_an_artifact_that_looked_for_them(repo, tmp_path):
    run("extract", "-o", tmp_path / "old.json", cwd=repo.path)
    repo.write(view() | {"bad.lkml": "view: {"})
    assert "long_gone" in check(repo, "../old.json").out
    as_the_release_wrote_it(tmp_path / "old.json")
    result = check(repo, "../old.json", *JSON)
    assert (found(result), "without the BI files in the project" in result.err) == ([], True)


def test_two_artifacts_take_a_folder(repo, tmp_path):
    run("extract", "-o", "../old.json", cwd=repo.path)
    repo.write(DROPS_AMOUNT)
    run("extract", "-o", "../new.json", cwd=repo.path)
    assert run("check", "old.json", "new.json", cwd=tmp_path).code == 0
    assert_names_the_measure(run("check", "old.json", "new.json", "--bi", "looker", cwd=tmp_path))
    assert "sales.revenue" in run("impact", "orders.amount", "--artifact=old.json", "--bi=looker", cwd=tmp_path).out
    write(tmp_path / "looker", {"chart.yml": "metricQuery: {}"})
    refused = run("check", "old.json", "new.json", "--bi", "looker", cwd=tmp_path)
    assert (refused.code, "Give --bi to `extract`" in refused.err) == (2, True)


def test_an_artifact_is_stale_only_for_an_edit_to_its_own_repository(repo, tmp_path):
    repo.write(NAMED)
    extract = ("extract", "-o", "ci/lineage.json")
    run(*extract, cwd=repo.path)
    write(
        tmp_path / "looker",
        view("coupon") | {"raw.lkml": "view: raw { sql_table_name: raw.orders ;; dimension: x {} }"},
    )
    assert run(*extract, "--check", cwd=repo.path).code == 0
    shutil.rmtree(tmp_path / "looker")
    assert run(*extract, "--check", cwd=repo.path).code == 0
    for edit in (DROPS_COUPON, {"lineage-gate.yml": "bi_paths: ../looker\ntargets: orders.id"}, view()):
        repo.write(WAREHOUSE | NAMED | edit)
        assert run(*extract, "--check", cwd=repo.path).code == 1


def test_replay_reads_todays_folders_for_every_commit(repo):
    repo.commit(DROPS_COUPON | {"lineage-gate.yml": "bi_paths: ../long-gone"})
    repo.commit({ORDERS: "select id from raw.orders"})
    repo.commit(NAMED)
    commits = run("replay", *JSON, cwd=repo.path).json["commits"]
    assert [(own["strict"], own["error"]) for own in commits[:3]] == [(False, None), (True, None), (False, None)]


def test_the_python_functions_take_folders(repo, tmp_path):
    looker, after = tmp_path / "looker", write(tmp_path / "after", WAREHOUSE | DROPS_AMOUNT)
    assert "cube.sales" in extract_lineage(repo.path, bi=[looker]).nodes
    old, new = (extract_lineage({"orders": files[ORDERS]}, bi=looker) for files in (WAREHOUSE, DROPS_AMOUNT))
    assert lineage_diff(old, new).breaking
    assert old.definitions["cube.sales"].path == f"../looker/{VIEW}"
    assert not lineage_diff(repo.path, after).breaking
    with pytest.raises(LineageCheckFailure, match=r"sales\.revenue"):
        lineage_check(repo.path, after, annotate=False, bi=str(looker))


def test_another_repositorys_bi_files_make_no_project(repo, tmp_path):
    repo.commit({"docs/README.md": ""})
    Repo(tmp_path / "looker").commit()
    for folder, project, bi in (("warehouse", "docs", "../looker"), ("looker", "../warehouse/docs", ".")):
        result = run("check", "--project", project, "--bi", bi, cwd=tmp_path / folder)
        assert (result.code, "docs: holds no SQL" in result.err) == (2, True)
    repo.write(below("docs", WAREHOUSE))
    assert check(repo, "--project", "docs", "--bi", "../looker").code == 0


def test_a_waiver_holds_wherever_the_checkout_lies(repo, tmp_path):
    repo.commit(NAMED)
    repo.write(DROPS_AMOUNT)
    assert run("accept", "--reason", "Looker follows", cwd=repo.path).code == 0
    shutil.move(tmp_path / "looker", repo.path / "checkout")
    result = check(repo, "--bi", "checkout", "--verbose", *JSON)
    assert (result.code, result.json["summary"]["accepted"]) == (0, 1)


def test_the_other_commands_read_the_folder(repo, tmp_path):
    header = "table_schema,table_name,column_name,data_type\nraw,orders,id,int\nraw,orders,coupon,text\n"
    write(tmp_path, {"old.csv": f"{header}raw,orders,amount,int\n", "new.csv": header})
    commands = (["html", "-o", "-"], ["lineage", "column", "orders.amount"], ["drift", "../old.csv", "../new.csv"])
    for command in commands:
        assert "revenue" not in run(*command, cwd=repo.path).out
        assert "revenue" in run(*command, "--bi", "../looker", cwd=repo.path).out


LIGHTDASH = {
    "models/schema.yml": """
        models:
          - name: orders
            meta: {joins: [{join: long_gone, sql_on: "${orders.id} = ${long_gone.id}"}], never_heard_of: 1}
            columns:
              - {name: amount, meta: {metrics: {takings: {type: sum}}}}
              - {name: long_gone, meta: {dimension: {type: string}}}
        """,
    "lightdash/charts/daily.yml": """
        name: Daily takings
        slug: daily
        tableName: orders
        metricQuery: {exploreName: orders, metrics: [orders_takings], dimensions: [orders_missing]}
        """,
}


def manifest(files):
    def node(name, path, parents):
        sql = files[path].strip()
        compiled = sql.replace("{{ ref('orders') }}", '"db"."main"."orders"')
        place = {"database": "db", "schema": "main", "alias": name, "relation_name": f'"db"."main"."{name}"'}
        about = {"resource_type": "model", "name": name, "package_name": "shop", "original_file_path": path}
        code = {"raw_code": sql, "compiled_code": compiled, "depends_on": {"nodes": parents}}
        return about | place | code | {"unique_id": f"model.shop.{name}", "config": {"materialized": "view"}}

    nodes = [node("orders", ORDERS, []), node("totals", "models/totals.sql", ["model.shop.orders"])]
    version = "https://schemas.getdbt.com/dbt/manifest/v12.json"
    metadata = {"dbt_schema_version": version, "project_name": "shop", "adapter_type": "duckdb"}
    return json.dumps({"metadata": metadata, "nodes": {own["unique_id"]: own for own in nodes}})


@pytest.mark.parametrize("old", ["release.json", "manifest.json"])
def test_a_side_that_read_no_bi_files_takes_all_of_them(repo, tmp_path, old):
    repo.write({"lineage-gate.yml": "dialect: duckdb"})
    run("extract", "-o", "../release.json", cwd=repo.path)
    as_the_release_wrote_it(tmp_path / "release.json")
    write(tmp_path, {"manifest.json": manifest(WAREHOUSE)})
    repo.write(LIGHTDASH)
    assert found(check(repo, f"../{old}", "--bi", "../looker", *JSON)) == []
    repo.write(DROPS_AMOUNT)
    result = check(repo, f"../{old}", "--bi", "../looker")
    assert_names_the_measure(result)
    assert "Daily takings" in result.out


def test_two_manifests_take_a_folder(repo, tmp_path):
    write(tmp_path, {"old.json": manifest(WAREHOUSE), "new.json": manifest(WAREHOUSE | DROPS_AMOUNT)})
    assert run("check", "old.json", "new.json", cwd=tmp_path).code == 0
    assert_names_the_measure(run("check", "old.json", "new.json", "--bi", "looker", cwd=tmp_path))


def test_an_artifact_without_a_tracked_folder_says_so(tmp_path):
    repo = Repo(tmp_path)
    repo.commit(below("dbt", WAREHOUSE) | below("looker", view()))
    run("extract", "dbt", "-o", "without.json", cwd=tmp_path)
    run("extract", "dbt", "-o", "with.json", "--bi", "looker", cwd=tmp_path)
    repo.write(below("looker", view("discount")))
    blind, seeing = (check(repo, old, "--project", "dbt", "--bi", "looker") for old in ("without.json", "with.json"))
    assert (blind.code, "without the BI files in ../looker" in blind.err) == (0, True)
    assert (seeing.code, "discount" in seeing.out, "without" in seeing.err) == (1, True, False)


def test_artifacts_of_two_exports_differ_as_their_own_copies_do(tmp_path):
    for side, measure in (("old", "sum"), ("new", "average")):
        write(tmp_path / side, below("dbt", WAREHOUSE | NAMED) | below("looker", view(measure=measure)))
        run("extract", f"{side}/dbt", "-o", f"{side}.json", cwd=tmp_path)
    for sides in (("old/dbt", "new/dbt"), ("old.json", "new.json")):
        result = run("check", *sides, "--format", "github", cwd=tmp_path)
        assert (result.code, "sales.revenue" in result.out, "file=" in result.out) == (1, True, False)
