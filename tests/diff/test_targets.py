"""What is a target, what `targets` takes out, and the warning when a model stops being one."""

import json

import pytest

from lineage_gate import extract_lineage, lineage_json
from lineage_gate.analysis import analyse
from lineage_gate.model import Definition, Place, Sql
from tests.diff.shop import diff, project, verdicts
from tests.support.cli import run
from tests.support.projects import write

SPEND = "select customer_id, sum(amount) as revenue from raw.orders group by 1"
AVERAGED = SPEND.replace("sum(", "avg(")
IDS = {"ids": "select customer_id from @spend"}
BOARD = """exposures: [{name: board, type: dashboard, owner: {name: Finance}, depends_on: ["ref('spend')"]}]"""
CUBE = """
cubes:
  - name: sales
    sql_table: spend
    measures: [{name: total, sql: revenue, type: sum}]
"""


def config(text):
    return {"lineage-gate.yml": f"dialect: duckdb\n{text}\n"}


def check(root, *arguments):
    return run("check", *arguments, "--format", "json", cwd=root)


def stored(root, name, files, *, is_earlier=False):
    """Writes the project and its artifact. An earlier release knew no patterns, and made targets of fewer models."""
    document = json.loads(lineage_json(project(root / name, files)))
    if is_earlier:
        del document["patterns"]
        read = {edge["source"] for edge in document["edges"]}
        for node in document["nodes"]:
            node["target"] = node["kind"] == "model" and node["id"] not in read
    (root / f"{name}.json").write_text(json.dumps(document))


def test_names_and_folders_that_make_a_target(tmp_path):
    targets = ["dim_a", "FCT_b", "fact_c", "rpt_d", "staging/dim_e", "mart/f", "Reporting/sales/g", "03_reports/h"]
    targets += ["dimensional/i", "exports/j", "finance_marts/k", "marts/intermediate/l", "aliased", "dim_m_v2"]
    others = ["dimmer", "stg_dim_n", "factory_o", "smart/p", "reporting_utils/q", "mart/intermediate/r"]
    others += ["staging/exports/s", "reports", "dim_inlined", "mart/inlined"]
    names = [name.rpartition("/")[2] for name in (*targets, *others)]
    files = dict.fromkeys((*targets, *others), "select 1 as x") | {
        "leaf": " union all ".join(f"select x from @{name.removesuffix('_v2')}" for name in names),
        "aliased": "{{ config(alias='Dim_Users') }} select 1 as x",
        "models/versions.yml": "models: [{name: dim_m, versions: [{v: 2}]}]",
        **dict.fromkeys(others[-2:], "{{ config(materialized='ephemeral') }} select 1 as x"),
    }
    found = {node.name for node in project(tmp_path / "reports/shop", files).nodes.values() if node.target}
    assert found - {"dim_m"} == {"leaf", *(name.replace("_v2", ".v2") for name in names[: len(targets)])}


def test_a_plain_table_is_a_target_by_its_name_or_schema(tmp_path):
    tables = ["core.DIM_users", "reporting.sales", "dim_archive.users", "core.reports"]
    script = "".join(f"create table {name} as select 1 as x;\n" for name in tables)
    script += f"create table core.last as {' union all '.join(f'select x from {name}' for name in tables)};"
    nodes = extract_lineage(write(tmp_path, {"build.sql": script})).nodes.values()
    assert {node.name.lower() for node in nodes if node.target} == {"core.dim_users", "reporting.sales", "core.last"}


@pytest.mark.parametrize(
    ("own", "tool", "is_target"),
    [
        ({}, "", True),
        ({}, "Superset", False),
        ({"path": "dbt_packages/p/mart/m.sql", "installed": True}, "Looker", False),
    ],
)
def test_neither_a_chart_nor_the_folder_of_a_package_makes_a_target(own, tool, is_target):
    definitions = [
        Definition("model", "m", sql=Sql("select 1 as x, 2 as y"), **own),
        Definition("model", "last", sql=Sql("select x from m"), relations={"m": "model.m"}),
        Definition("exposure", "chart", reads=(Place("model.m", "x"),), bi_tool=tool),
    ]
    assert analyse(definitions).nodes["model.m"].target == is_target


READER = {"scratch": "select customer_id, revenue from @spend"}


@pytest.mark.parametrize(
    ("settings", "files", "is_breaking"),
    [
        ("targets: ['!spend']", {}, False),
        ("targets: ['!spend.revenue']", {}, False),
        ("targets: ['!spend.customer_id']", {}, True),
        ("targets: ['!spend', spend.revenue]", {}, True),
        ("targets: [spend.revenue, '!models/']", {}, False),
        ("targets: ['!spend']", READER, True),
        ("targets: ['!scratch']", READER, False),
        ("targets: ['!scratch.revenue']", READER, False),
        ("targets: ['!scratch.customer_id']", READER, True),
        ("targets: ['!scratch']", READER | {"last": "select revenue from @scratch"}, True),
        ("targets: ['!scratch.*']", {"scratch": "select customer_id from @spend where revenue > 0"}, False),
        ("targets: ['!scratch.a']", {"scratch": "select 1 as a, 2 as b from @spend where revenue > 0"}, True),
        ("targets: ['!spend']", {"models/board.yml": BOARD}, True),
        ("targets: ['!exposure.board']", IDS | {"models/board.yml": BOARD}, False),
        ("", IDS | {"cubes/sales.yml": CUBE}, True),
        ("targets: ['!sales.total']", IDS | {"cubes/sales.yml": CUBE}, False),
        ("targets: ['!cubes/']", IDS | {"cubes/sales.yml": CUBE}, False),
        ("", IDS, False),
        ("protect: [spend.revenue]", IDS, True),
        ("protect: [spend, '!spend.revenue']", IDS, False),
        ("protect: [spend]\ntargets: ['!spend']", {}, True),
    ],
)
def test_patterns_say_what_is_consumed_in_files_and_artifacts(tmp_path, settings, files, is_breaking):
    before = {"spend": SPEND} | files | config(settings)
    stored(tmp_path, "old", before)
    stored(tmp_path, "new", before | {"spend": AVERAGED})
    of_files, of_artifacts = check(tmp_path, "./old", "./new"), check(tmp_path, "old.json", "new.json")
    assert of_files.code == is_breaking
    assert of_artifacts.json["findings"] == of_files.json["findings"]


VIEW = "view: sales { sql_table_name: spend ;; measure: total { type: sum sql: ${TABLE}.revenue ;; } }"
TILE = "- {dashboard: board, elements: [{name: takings, title: Takings, explore: sales, fields: [sales.total]}]}"
SHOWN = {"looker/shop.model.lkml": "explore: sales {}", "looker/board.dashboard.lookml": TILE}


@pytest.mark.parametrize(
    ("pattern", "files", "is_breaking"),
    [
        ("!looker/legacy/", {}, False),
        ("!sales.total", {}, False),
        ("!sales.other", {}, True),
        ("!looker/legacy/", SHOWN, True),
        ("!looker/", SHOWN, False),
    ],
)
def test_a_column_may_go_if_all_that_it_breaks_in_a_bi_tool_is_taken_out(tmp_path, pattern, files, is_breaking):
    before = {"spend": SPEND, "looker/legacy/sales.view.lkml": VIEW} | IDS | files | config(f"targets: ['{pattern}']")
    found = diff(tmp_path, before, {"spend": "select customer_id from raw.orders group by 1"})
    assert bool(found.breaking) == is_breaking


def test_a_target_stays_out_when_its_side_is_analysed_again(tmp_path):
    sources = "sources: [{name: raw, tables: [{name: orders, columns: [{name: amount}%s]}]}]"
    before = {"spend": SPEND, "models/sources.yml": sources % ""} | config("targets: ['!spend.revenue']")
    after = {"spend": AVERAGED, "models/sources.yml": sources % ", {name: status}"}
    assert not diff(tmp_path, before, after).breaking


@pytest.mark.parametrize("old", ["./old", "old.json"])
def test_a_change_cannot_take_out_what_it_changes(tmp_path, old):
    stored(tmp_path, "old", {"spend": SPEND})
    project(tmp_path / "new", {"spend": AVERAGED} | config("targets: ['!spend']"))
    result = check(tmp_path, old, "./new")
    assert (result.code, [own["rule"] for own in result.json["findings"]]) == (1, ["column-changed", "target-lost"])


def test_a_pass_says_what_made_it_one(tmp_path):
    unread = diff(tmp_path / "a", {"spend": SPEND} | IDS, {"spend": AVERAGED})
    out = diff(tmp_path / "b", {"spend": SPEND} | READER | config("targets: ['!scratch']"), {"spend": AVERAGED})
    assert unread.findings[0].notes == ("Nothing in this project reads it.",)
    assert out.findings[0].notes == ("What it reaches is taken out under `targets`.",)


RENAMED = {"spend": None, "ids": "select customer_id from @sums", "sums": "{{ config(alias='spend') }}" + SPEND}


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ({"spend": SPEND}, IDS, "it is now read by ids"),
        ({"mart/spend": SPEND} | IDS, {"mart/spend": None, "spend": SPEND}, "it moved out of the folder `mart`"),
        ({"spend": "{{ config(alias='fct_spend') }}" + SPEND} | IDS, {"spend": SPEND}, "it lost the prefix `fct_`"),
        ({"spend": SPEND, "models/b.yml": BOARD} | IDS, {"models/b.yml": None}, "it no longer feeds board"),
        ({"spend": SPEND} | IDS | config("targets: [sp*]"), config(""), "`sp*` is gone from `targets`"),
        ({"spend": SPEND} | IDS | config("protect: [spend.revenue]"), config(""), "is gone from `protect`"),
        ({"spend": SPEND} | IDS | config("targets: [spend]"), RENAMED, "after this rename, `spend` under `targets`"),
        ({"spend": SPEND}, config("targets: ['!*.revenue']"), "`!*.revenue` under `targets` takes it out"),
        (
            {"spend": SPEND, "models/p.yml": "models: [{name: spend, access: public}]"} | IDS,
            {"models/p.yml": None},
            "public",
        ),
    ],
)
def test_a_lost_target_names_its_cause_and_its_columns(tmp_path, before, after, cause):
    [lost] = [own for own in diff(tmp_path, before, after).findings if own.rule == "target-lost"]
    assert cause in lost.message
    assert (lost.severity, lost.notes[0]) == ("non-breaking", "A later change to revenue will pass.")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"spend": SPEND}, {"all": "select * from @spend"}),
        ({"spend": SPEND}, {"ids": "select customer_id from @spend where revenue > 0"}),
        ({"spend": SPEND}, IDS | config("targets: [spend]")),
        ({"mart/spend": SPEND}, IDS),
        ({"mart/spend": SPEND} | IDS, {"mart/spend": None, "exports/spend": SPEND}),
        ({"spend": SPEND} | config("targets: ['!spend']"), IDS),
    ],
)
def test_no_target_is_lost_where_no_column_loses_anything(tmp_path, before, after):
    assert [line for line in verdicts(diff(tmp_path, before, after)) if "target-lost" in line] == []


def test_a_reader_that_is_taken_out_protects_nothing(tmp_path):
    found = diff(tmp_path, {"spend": SPEND} | config("targets: ['!scratch']"), READER).findings
    assert [own.notes[0] for own in found if own.notes] == ["A later change to customer_id, revenue will pass."]


def test_a_lost_target_is_the_first_warning_among_the_annotations(tmp_path):
    project(tmp_path / "old", {"spend": SPEND})
    project(tmp_path / "new", {"spend": SPEND} | IDS)
    first = run("check", "./old", "./new", "--format", "github", cwd=tmp_path).out.splitlines()[0]
    assert first.startswith("::warning file=models/spend.sql,line=1,title=target-lost")
    assert "revenue" in first
    opening = run("check", "./old", "./new", "--format", "markdown", cwd=tmp_path).out.partition("<details>")[0]
    assert "Columns of `spend` lose their protection" in opening


def test_an_earlier_artifact_gets_todays_targets_and_loses_none(tmp_path):
    files = {"mart/spend": SPEND, "scratch": "select 1 as x"} | IDS | config("targets: ['!scratch']")
    stored(tmp_path, "old", files, is_earlier=True)
    project(tmp_path / "new", files | {"mart/spend": AVERAGED})
    assert check(tmp_path, "old.json", "./old").json["findings"] == []
    assert check(tmp_path, "old.json", "./new").code == 1


@pytest.mark.parametrize(
    ("pattern", "remedy"),
    [
        ("spnd", "Did you mean `spend`?"),
        ("!spnd", "Did you mean `!spend`?"),
        ("spend.revnue", "Did you mean `spend.revenue`?"),
        ("models/marts/", "Did you mean `models/mart/`?"),
        ("tag:none", "Check the spelling, or remove it."),
    ],
)
def test_a_pattern_that_matches_nothing_is_named_with_its_line(tmp_path, pattern, remedy):
    project(tmp_path, {"mart/spend": SPEND} | config(f"targets:\n  - spend\n  - '{pattern}'"))
    said = f"Under `targets`, nothing matches `{pattern}`. {remedy}"
    assert f"lineage-gate.yml:4: {said}" in check(tmp_path, ".", ".").err
    assert "nothing matches" in run("check", ".", ".", "--format", "markdown", cwd=tmp_path).out
    [cause] = run("doctor", "--format", "json", cwd=tmp_path).json["causes"]
    assert cause["diagnostics"] == [{"node": "", "path": "lineage-gate.yml", "line": 4, "message": said}]
