"""What `plan` builds, drops and prints."""

import shlex

import pytest

from lineage_gate import lineage_diff, lineage_plan
from lineage_gate.deploy.build_plan import BuildPlan
from lineage_gate.model import name_of
from tests.dbt.test_functions import PAIRS, write_sides
from tests.support.cli import run
from tests.support.dbt import BASE, EVENTS, ORDERS, lineage
from tests.support.projects import write

TABLE, VIEW, EPHEMERAL, INCREMENTAL = (
    f"{{{{ config(materialized='{how}') }}}} " for how in ("table", "view", "ephemeral", "incremental")
)
STG = f"select id, amount, status from {ORDERS}"
SHOP = {
    "models/stg.sql": TABLE + STG,
    "models/amounts.sql": TABLE + "select id, amount from {{ ref('stg') }}",
    "models/states.sql": "select id, status from {{ ref('stg') }}",
    "models/total.sql": TABLE + "select sum(amount) as total from {{ ref('amounts') }}",
}
CENTS = STG.replace("amount", "amount * 100 as amount")


def planned(edits, before=None, dialect="duckdb"):
    old = SHOP | (before or {})
    return lineage_plan(lineage(old, dialect), lineage(old | edits, dialect))


def names(plan):
    return [node.partition(".")[2] for node in plan.build]


def test_only_the_readers_of_a_changed_column_are_built():
    plan = planned({"models/stg.sql": TABLE + CENTS})
    assert plan.build == ("model.stg", "model.amounts", "model.total")
    assert plan.commands == ("dbt build --select stg amounts total",)


def test_the_command_prints_text_and_json(tmp_path):
    write(tmp_path / "old", BASE | SHOP)
    write(tmp_path / "my shop", BASE | SHOP | {"models/stg.sql": TABLE + CENTS, "models/states.sql": None})
    arguments = ("plan", "./old", "--project", "my shop", "--vars", "{who: O'Neil}")
    found = run(*arguments, "--format", "json", cwd=tmp_path).json
    assert found["drop"] == ["states"]
    assert [shlex.split(command)[-4:] for command in found["commands"]] == [
        ["--project-dir", "my shop", "--vars", """{"who": "O'Neil"}"""]
    ]
    text = run(*arguments, cwd=tmp_path).out
    assert '-- drop view if exists <target_schema>."states";' in text
    assert shlex.split(text.partition("Run:")[2].replace("\\\n", "")) == shlex.split(found["commands"][0])
    assert run("plan", "./old", "./old", cwd=tmp_path)[:2] == (0, "Nothing to build.\n")


def test_artifacts_give_the_commands_of_the_files(tmp_path):
    for name, query in (("old", STG), ("new", CENTS)):
        folder = write(tmp_path / name, BASE | {"models/log.sql": INCREMENTAL + query})
        run("extract", "-o", f"../{name}.json", cwd=folder)
    assert run("plan", "../old.json", "../new.json", cwd=folder).out == run("plan", "../old", cwd=folder).out


def config(**settings):
    return f"{{{{ config({', '.join(f'{key}={value!r}' for key, value in settings.items())}) }}}} "


def reader(parent, columns="*", how=TABLE):
    return f"{how}select {columns} from {{{{ ref('{parent}') }}}}"


STAR = {"models/copy.sql": reader("stg"), "models/ids.sql": reader("copy", "id")}
SEED = {"seeds/rates.csv": "id,rate\n1,2\n", "models/rated.sql": reader("rates", "rate", VIEW)}
INLINED = {"models/inner.sql": reader("stg", "id, status", EPHEMERAL)}
INLINED |= {"models/shown.sql": reader("inner", "id", VIEW), "models/kept.sql": reader("inner", "id")}
OPEN = {"models/log.sql": TABLE + f"select 1 as one, * from {EVENTS}", "models/copy.sql": reader("log")}
HOOKED = {"models/other.sql": config(post_hook="delete from {{ ref('total') }}") + "select 1 as one"}
UTILS = {"packages.yml": "packages: [{package: acme/money, version: 1.0.0}]"}
UTILS |= {"models/amounts.sql": reader("stg", "id, {{ money.cents('amount') }} as amount")}


@pytest.mark.parametrize(
    ("before", "edits", "built"),
    [
        pytest.param(
            {}, {"models/stg.sql": f"-- A note\n{TABLE}\nSELECT id,amount,status FROM {ORDERS}"}, "", id="layout"
        ),
        pytest.param(
            {}, {"models/a.yml": "models: [{name: stg, description: Hi, config: {access: public}}]"}, "", id="yaml"
        ),
        pytest.param({}, {"models/stg.sql": TABLE + f"with o as ({STG}) select * from o"}, "stg", id="rewrite"),
        pytest.param({}, {"models/stg.sql": f"{TABLE}{STG} where id > 1"}, "stg amounts states total", id="rows"),
        pytest.param({}, {"models/new.sql": reader("stg")}, "new", id="new"),
        pytest.param({}, {"models/new.sql": reader("stg", how=EPHEMERAL)}, "", id="new ephemeral"),
        pytest.param(STAR, {"models/stg.sql": TABLE + STG.replace("id,", "id, 1 as x,")}, "stg copy", id="star"),
        pytest.param(STAR, {"models/stg.sql": TABLE + STG.replace("id, amount", "amount, id")}, "stg copy", id="order"),
        pytest.param(
            OPEN, {"models/log.sql": TABLE + f"select *, 1 as one from {EVENTS}"}, "log copy", id="open order"
        ),
        pytest.param({}, {"models/stg.sql": TABLE + config(grants={"select": ["bi"]}) + STG}, "stg", id="grants"),
        pytest.param({}, {"models/stg.sql": VIEW + STG}, "stg", id="to a view"),
        pytest.param({}, {"models/stg.sql": EPHEMERAL + STG}, "states", id="to ephemeral"),
        pytest.param({}, {"models/stg.sql": TABLE + config(schema="x") + STG}, "stg states", id="schema"),
        pytest.param({}, {"models/stg.sql": TABLE + config(alias="x") + STG}, "stg states", id="alias"),
        pytest.param(
            {},
            {"models/total.sql": None, "models/sum.sql": config(alias="total") + SHOP["models/total.sql"]},
            "",
            id="renamed in place",
        ),
        pytest.param(
            {},
            {"models/part.sql": reader("stg", "id, amount"), "models/amounts.sql": reader("part")},
            "part amounts",
            id="extracted",
        ),
        pytest.param(INLINED, {"models/inner.sql": reader("stg", "id", EPHEMERAL)}, "shown", id="ephemeral edited"),
        pytest.param(SEED, {"seeds/rates.csv": "id,rate\n1,3\n"}, "rates rated", id="seed"),
        pytest.param(
            SEED, {"dbt_project.yml": "name: shop\nseeds: {+column_types: {rate: bigint}}"}, "rates rated", id="wider"
        ),
        pytest.param(SEED, {"seeds/rates.csv": "id,rate\n2,2\n"}, "rates", id="seed's unread column"),
        pytest.param(HOOKED, {"models/total.sql": reader("amounts", "max(amount) as total")}, "total other", id="hook"),
        pytest.param(
            {}, {"models/amounts.sql": TABLE + "select ((( from {{ ref('stg') }}"}, "amounts total", id="opaque"
        ),
        pytest.param(
            {},
            {"models/amounts.sql": config(odd=1) + SHOP["models/amounts.sql"]},
            "amounts total",
            id="unknown setting",
        ),
        pytest.param(
            UTILS, {"packages.yml": UTILS["packages.yml"].replace("1.0", "2.0")}, "amounts total", id="package"
        ),
        pytest.param(
            {},
            {
                "models/sources.yml": BASE["models/sources.yml"].replace(
                    "name: raw", "name: raw\n            schema: lake"
                )
            },
            "stg amounts states total",
            id="source",
        ),
    ],
)
def test_what_is_built(before, edits, built):
    assert sorted(names(planned(edits, before))) == sorted(built.split())


def test_an_edit_that_may_reach_any_table_builds_all_and_says_why(tmp_path):
    write(tmp_path / "old", BASE | SHOP)
    write(tmp_path / "new", BASE | SHOP | {"dbt_project.yml": "name: shop\non-run-start: ['call prepare()']"})
    plan = lineage_plan(tmp_path / "old", tmp_path / "new")
    assert len(plan.build) == len(SHOP)
    assert all(reason.startswith("in doubt: ") for reason in plan.reasons.values())


@pytest.mark.parametrize(
    ("dialect", "before", "edits", "built"),
    [
        ("postgres", {"models/top.sql": reader("states", how=VIEW)}, {"models/stg.sql": TABLE + CENTS}, "states top"),
        ("snowflake", {"models/top.sql": reader("states", how=VIEW)}, {"models/stg.sql": TABLE + CENTS}, ""),
        ("redshift", SEED, {"seeds/rates.csv": "id,rate\n2,2\n"}, ""),
        ("redshift", SEED, {"seeds/rates.csv": "id,rate,more\n1,2,3\n"}, "rated"),
        (
            "tsql",
            {"models/top.sql": "with s as (select * from {{ ref('stg') }}) select id from s"},
            {"models/stg.sql": TABLE + STG.replace("id,", "1 as x, id,")},
            "top",
        ),
    ],
)
def test_views_that_the_warehouse_drops_or_freezes_are_built(dialect, before, edits, built):
    plan = planned(edits, before, dialect)
    assert [name_of(node) for node, why in plan.reasons.items() if why.startswith("the view")] == built.split()


def test_full_refreshes_and_ordinary_builds_take_turns():
    before = {"models/amounts.sql": reader("stg", "id, amount", INCREMENTAL)}
    before |= {"models/log.sql": reader("stg", "id", INCREMENTAL)}
    plan = planned(
        {"models/stg.sql": TABLE + CENTS, "models/log.sql": reader("stg", "stg.id", INCREMENTAL) + " as stg"}, before
    )
    assert [own.node for own in plan.full_refresh] == ["model.amounts"]
    assert [shlex.split(command)[1:] for command in plan.commands] == [
        ["build", "--indirect-selection", "empty", "--select", "stg", "log"],
        ["build", "--full-refresh", "--indirect-selection", "empty", "--select", "fqn:*.amounts"],
        ["build", "--indirect-selection", "empty", "--select", "total"],
        ["test", "--select", "stg", "amounts", "log", "total"],
    ]


@pytest.mark.parametrize(
    ("dialect", "edits", "refreshed"),
    [
        ("bigquery", {"models/stg.sql": VIEW + STG}, ["model.stg"]),
        ("snowflake", {"models/stg.sql": VIEW + STG}, []),
        (
            "duckdb",
            {
                "models/total.sql": config(alias="x") + SHOP["models/total.sql"],
                "models/n.sql": config(alias="total") + reader("stg", how=INCREMENTAL),
            },
            ["model.n"],
        ),
    ],
)
def test_a_table_that_is_in_the_way_takes_a_full_refresh(dialect, edits, refreshed):
    assert [own.node for own in planned(edits, dialect=dialect).full_refresh] == refreshed


TOTAL = SHOP["models/total.sql"]


@pytest.mark.parametrize(
    ("before", "edits", "dropped"),
    [
        ({}, {"models/total.sql": None, "models/amounts.sql": None}, ["total", "amounts"]),
        ({}, {"models/total.sql": None, "models/sum.sql": TOTAL}, ["total"]),
        ({}, {"models/total.sql": config(enabled=False) + TOTAL}, ["total"]),
        ({}, {"models/total.sql": config(alias="sum") + TOTAL}, ["total"]),
        ({"models/total.sql": config(schema="a") + TOTAL}, {"models/total.sql": TOTAL}, ["<target_schema>_a.total"]),
        ({}, {"models/stg.sql": EPHEMERAL + STG}, ["stg"]),
        (INLINED, {"models/inner.sql": reader("stg")}, []),
        ({}, {"models/total.sql": None, "seeds/total.csv": "total\n1\n"}, []),
        ({}, {"models/total.sql": config(alias="x") + TOTAL, "models/n.sql": config(alias="TOTAL") + TOTAL}, []),
        ({}, {"models/total.sql": None, "models/s.yml": "sources: [{name: old, tables: [{name: total}]}]"}, []),
        ({"models/orders.sql": STG}, {"models/orders.sql": None}, ["orders"]),
    ],
)
def test_what_is_left_behind(before, edits, dropped):
    assert [own.table for own in planned(edits, before).drop] == dropped


FIXED_SCHEMAS = {"macros/g.sql": "{% macro generate_schema_name(own, node) %}{{ own or target.schema }}{% endmacro %}"}


@pytest.mark.parametrize(
    ("before", "was", "now", "is_certain"),
    [
        ({}, "", config(database="dw"), False),
        ({}, config(database="dw"), "", False),
        ({}, "{{ config(schema=env_var('A')) }}", "{{ config(schema=env_var('B')) }}", False),
        (FIXED_SCHEMAS, "", config(schema="marts"), False),
        (FIXED_SCHEMAS, config(schema="a"), config(schema="b"), True),
        ({}, "", config(schema="marts"), True),
        ({}, "", config(database="dw", alias="other"), True),
    ],
)
def test_a_table_that_the_profile_may_keep_in_place_is_refreshed_and_not_dropped(before, was, now, is_certain):
    before = before | {"models/log.sql": was + INCREMENTAL + STG}
    plan = planned({"models/log.sql": now + INCREMENTAL + CENTS}, before)
    assert [bool(own) for own in (plan.drop, plan.warnings, plan.full_refresh)] == [is_certain, *[not is_certain] * 2]
    assert not planned({"models/log.sql": now + INCREMENTAL + STG}, before).full_refresh


def test_what_reads_a_model_as_a_source_is_built_after_it():
    own = "{{ source('own', 'stg') }}"
    before = {
        "models/own.yml": "sources: [{name: own, schema: '{{ target.schema }}', tables: [{name: stg}]}]",
        "models/copy.sql": f"{TABLE}select * from {own}",
        "models/ids.sql": f"{INCREMENTAL}select id from {own}",
    }
    plan = planned({"models/stg.sql": TABLE + CENTS}, before)
    assert [command.partition("--select ")[2] for command in plan.commands[:-1]] == ["stg amounts total", "copy"]
    assert names(planned({"models/stg.sql": TABLE + STG.replace("id,", "id, 1 as x,")}, before)) == ["stg", "copy"]
    for edit in (f"{STG} where id > 1", STG.replace("id,", "-id as id,")):
        assert [own.node for own in planned({"models/stg.sql": TABLE + edit}, before).full_refresh] == ["model.ids"]
    sides = (lineage({"models/stg.sql": TABLE + query} | before) for query in (STG, edit))
    assert [own.node for own in lineage_diff(*sides).refreshes] == ["model.ids"]


def test_a_plain_table_is_dropped_by_the_name_that_made_it(tmp_path):
    kept = {"lineage-gate.yml": "dialect: postgres", "a.sql": "create table a as select 1 as id"}
    old = write(tmp_path / "old", kept | {"b.sql": 'create table "My Marts"."Up.2" as select 1 as id'})
    [left] = lineage_plan(old, write(tmp_path / "new", kept)).drop
    assert left.statement == 'drop table if exists "My Marts"."Up.2";'


def test_a_long_list_is_shortened_where_all_below_a_node_is_built():
    before = {f"models/m{number}.sql": reader("amounts") for number in range(300)}
    assert planned({"models/stg.sql": TABLE + CENTS}, before).commands == ("dbt build --select stg amounts+",)


def test_plain_sql_gets_its_files_in_order(tmp_path):
    old = {
        "z.sql": "create table stg as select id, amount, status from raw.orders",
        "a.sql": "create view amounts as select id, amount from stg",
        "b.sql": "create view states as select id, status from stg",
        "gone.sql": "create view marts.gone as select id from stg",
        "migrations/1_log.sql": "create table log (id int)",
    }
    new = {"z.sql": old["z.sql"].replace("amount", "amount * 2 as amount"), "gone.sql": None}
    write(tmp_path / "old", old)
    write(tmp_path / "new", old | new | {"migrations/2_log.sql": "alter table log add column note text"})
    plan = lineage_plan(tmp_path / "old", tmp_path / "new")
    assert (plan.files, plan.commands) == (("z.sql", "a.sql", "migrations/2_log.sql"), ())
    assert [own.statement for own in plan.drop] == ["drop view if exists marts.gone;"]


def test_an_edited_function_is_made_before_its_callers(tmp_path):
    script = "create function net(x int) returns int as $$ select x - 1 $$ language sql"
    files = {"z.sql": script, "a.sql": "create table fct as select net(id) as n from raw.orders"}
    files["lineage-gate.yml"] = "dialect: postgres"
    sides = write(tmp_path / "a", files), write(tmp_path / "b", files | {"z.sql": script.replace("1", "2")})
    assert lineage_plan(*sides).files == ("z.sql", "a.sql")
    files = BASE | {
        "functions/net.sql": "select 1",
        "models/fct.sql": INCREMENTAL + "select {{ function('net') }}() as n",
    }
    sides = write(tmp_path / "c", files), write(tmp_path / "d", files | {"functions/net.sql": "select 2"})
    command = "dbt build --full-refresh --select fct +fct,resource_type:function"
    assert lineage_plan(*sides).commands[0].startswith(f"{command} ")
    assert lineage_diff(*sides).refresh_command == command


@pytest.mark.parametrize(("has_view", "built"), [(True, ["dim.v2", "top"]), (False, ["top"])])
def test_another_latest_version(has_view, built):
    def versions(latest):
        entry = f"name: dim, latest_version: {latest}, versions: [{{v: 1}}, {{v: 2}}]"
        board = "exposures: [{name: board, type: dashboard, depends_on: [\"ref('dim')\"]}]"
        return {"models/dim.yml": f"models: [{{{entry}, config: {{latest_version_pointer: {has_view}}}}}]\n{board}"}

    models = {"models/dim_v1.sql": reader("stg", "id"), "models/dim_v2.sql": reader("stg", "amount as id")}
    plan = planned(versions(2), models | versions(1) | {"models/top.sql": reader("dim")})
    assert (names(plan), plan.drop) == (built, ())


def test_manifests_of_two_targets_and_artifacts_give_the_plan_of_the_files(tmp_path):
    write_sides(tmp_path / "old", "prod")
    write_sides(tmp_path / "same", "ci")
    write_sides(tmp_path / "new", "ci", ("33", "34"))
    for old, new in [*PAIRS, ("earlier.json", "files")]:
        assert lineage_plan(tmp_path / "old" / old, tmp_path / "same" / new) == BuildPlan(), old
        assert names(lineage_plan(tmp_path / "old" / old, tmp_path / "new" / new)) == ["rates", "fct", "other"], old


def test_an_incremental_model_that_copies_a_seeds_wider_column_is_refreshed():
    before = SEED | {
        "models/log.sql": reader("rated", how=INCREMENTAL),
        "models/ids.sql": reader("rates", "id", INCREMENTAL),
    }
    plan = planned({"dbt_project.yml": "name: shop\nseeds: {+column_types: {rate: bigint}}"}, before)
    assert [own.node for own in plan.full_refresh] == ["seed.rates", "model.log"]
