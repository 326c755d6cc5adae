"""Which tables an ordinary run leaves out of date, and why."""

import pytest

from lineage_gate import extract_lineage, lineage_diff
from tests.refreshing.samples import (
    COLUMN_EDITS,
    LATER,
    LOG,
    OLD,
    STAGED,
    compared,
    messages,
    model,
    open_star,
    reasons,
)
from tests.support.projects import write

CENTS = "id, amount / 100 as amount"
OLD_VALUES = "old rows keep their old values in amount"
OTHER_ROWS = "its rows may differ, and the old ones would stay"
CHAIN = {"log": model(), "next": model(source=LOG)}
LOG2 = LOG.replace("log", "log2")
RENAMED = {"log": None, "log2": model(), "next": model(source=LOG2)}
ALL_OLD = f"{OLD_VALUES}, id; {OTHER_ROWS}"
VIEW = {"materialized": "materialized_view", "rest": ""}
BY_DAY = {"field": "id", "data_type": "date"}

EDITS = {
    "own value": (CHAIN, {"log": model(CENTS)}, {"log": OLD_VALUES, "next": f"{OLD_VALUES} (through log)"}),
    "input's value": (
        {"log": model(), "ids": model("id")},
        {"stg": STAGED.replace("amount", "amount * 2 as amount")},
        {"log": f"{OLD_VALUES} (through stg)"},
    ),
    "input's unread column": (CHAIN, {"stg": STAGED.replace("status", "upper(status) as status")}, {}),
    "input's rows": ({"log": model()}, {"stg": f"{STAGED} where id > 0"}, {"log": f"{OTHER_ROWS} (through stg)"}),
    "incremental filter": (CHAIN, {"log": model(rest=LATER.replace(">", ">="))}, {}),
    "incremental filter added": (CHAIN | {"log": model(rest="")}, {"log": model()}, {}),
    "incremental filter and a value": (
        CHAIN | {"ids": model("id", LOG)},
        {"log": model(CENTS, rest=LATER.replace(">", ">="))},
        {"log": OLD_VALUES, "next": f"{OLD_VALUES} (through log)"},
    ),
    "filter taken out of the incremental block": (
        {"log": model(rest="{% if is_incremental() %}where id > 5{% endif %}")},
        {"log": model(rest="where id > 5")},
        {"log": OTHER_ROWS},
    ),
    "value on incremental runs": (
        {"log": model()},
        {"log": model("id, amount {% if is_incremental() %} * 2 {% endif %} as amount")},
        {"log": OLD_VALUES},
    ),
    "refactor": (
        CHAIN,
        {"stg": STAGED.replace("amount", "amount as total"), "log": model("id, total as amount")},
        {},
    ),
    "a documented type": (
        {"log": model(), "models/p.yml": "models: [{name: stg, columns: [{name: amount, data_type: int}]}]"},
        {"models/p.yml": "models: [{name: stg, columns: [{name: amount, data_type: text}]}]"},
        {},
    ),
    "new model": ({}, {"log": model()}, {}),
    "new name": ({"log": model()}, {"log": model(CENTS, alias="other")}, {}),
    "input renamed": (CHAIN, RENAMED, {}),
    "input renamed and edited": (CHAIN, RENAMED | {"log2": model(CENTS)}, {"next": ALL_OLD}),
    "input renamed below an edit": (CHAIN, RENAMED | {"stg": f"{STAGED} where id > 0"}, {"next": ALL_OLD}),
    "input renamed, and an own edit": (CHAIN, RENAMED | {"next": model(CENTS, LOG2)}, {"next": ALL_OLD}),
    "a microbatch's input gets an event time": (
        {"log": model(rest="", incremental_strategy="microbatch", event_time="id", full_refresh=False)},
        {"stg": f"{{{{ config(event_time='id') }}}}{STAGED}"},
        {"log": "each batch now reads other rows of its inputs, so old rows are wrong only if those decide a result"},
    ),
    "was a view": ({"log": model(materialized="view")}, {"log": model(CENTS)}, {}),
    "was a table": ({"log": model(materialized="table")}, {"log": model(CENTS)}, {"log": OLD_VALUES}),
    "turns incremental": (CHAIN | {"log": model(materialized="table")}, {"log": model(unique_key="id")}, {}),
    "turns into a table": (CHAIN, {"log": model(materialized="table")}, {}),
    "always rebuilt": ({"log": model(full_refresh=True)}, {"log": model(CENTS, full_refresh=True)}, {}),
    "key": (
        {"log": model(unique_key="id")},
        {"log": model(unique_key=["id", "amount"])},
        {"log": "old rows were written before the change to its unique_key"},
    ),
    "strategy": (
        {"log": model(unique_key="id")},
        {"log": model(unique_key="id", incremental_strategy="append")},
        {"log": "old rows were written before the change to its incremental_strategy"},
    ),
    "turns into a microbatch": (
        CHAIN,
        {
            "log": model(
                rest="", incremental_strategy="microbatch", event_time="id", begin="2024-01-01", full_refresh=False
            )
        },
        {"log": "old rows were written before the change to its incremental_strategy"},
    ),
    "default strategy spelled out": (
        {"log": model(unique_key="id")},
        {"log": model(unique_key="id", incremental_strategy="delete+insert")},
        {},
    ),
    "partitioning": (
        CHAIN,
        {"log": model(partition_by=BY_DAY)},
        {"log": "old rows were written before the change to its partitioning"},
    ),
    "partitioning spelled out": (
        {"log": model(partition_by=BY_DAY)},
        {"log": model(partition_by=BY_DAY | {"granularity": "day"})},
        {},
    ),
    "settings of later runs": (
        CHAIN,
        {"log": model(on_schema_change="fail", incremental_predicates=["id > 0"], full_refresh=False, tags=["a"])},
        {},
    ),
    "hook": (
        {"log": model(post_hook="update {{ this }} set amount = 0")},
        {"log": model()},
        {"log": "old rows were written before the change to its post_hook"},
    ),
    "cannot be analysed": (
        {"log": model()},
        {"log": model("id, amount from from")},
        {"log": "its change cannot be analysed, so old rows may be out of date"},
    ),
    "a source documents a column": (
        {"log": open_star()},
        {
            "models/sources.yml": "sources: [{name: raw, tables: "
            "[{name: events, columns: [{name: a}]}, {name: orders}]}]"
        },
        {},
    ),
    "materialized view's query": (
        {"log": model(**VIEW)},
        {"log": model(CENTS, **VIEW)},
        {"log": "its query changed, and an ordinary run keeps a materialized view's old one"},
    ),
    "materialized view's input": ({"log": model(**VIEW)}, {"stg": f"{STAGED} where id > 0"}, {}),
    "seed's values": ({"seeds/s.csv": "a,b\n1,2\n"}, {"seeds/s.csv": "a,b\n1,3\n"}, {}),
    "seed's type": (
        {"seeds/s.csv": "a,b\n1,2\n"},
        {"seeds/s.csv": "a,b\n1,2.5\n"},
        {"s": "the table keeps the old type of b"},
    ),
    "seed's new column": (
        {"seeds/s.csv": "a\n1\n"},
        {"seeds/s.csv": "a,b\n1,2\n"},
        {"s": "the next run fails, since the table lacks b"},
    ),
    "seed that is always rebuilt": (
        {"seeds/s.csv": "a\n1\n", "seeds/s.yml": "seeds: [{name: s, config: {full_refresh: true}}]"},
        {"seeds/s.csv": "a,b\n1,2\n"},
        {},
    ),
    "no filter": (
        {"log": model(rest="", unique_key="id")},
        {"log": model(CENTS, rest="", unique_key="id")},
        {"log": "the rows that a run does not overwrite keep their old values in amount"},
    ),
    "seed's lost column": (
        {"seeds/s.csv": "a,b\n1,2\n"},
        {"seeds/s.csv": "a\n1\n"},
        {"s": "the table keeps b, which the file no longer has"},
    ),
}


@pytest.mark.parametrize(("before", "edits", "expected"), EDITS.values(), ids=EDITS)
def test_the_refreshes_of_an_edit(before, edits, expected):
    assert reasons(compared(before, edits).refreshes) == expected


@pytest.mark.parametrize(
    ("mode", "findings", "refreshes"),
    [
        ("ignore", "added removed renamed", "added removed renamed retyped widened"),
        ("fail", "added removed renamed retyped widened", "added removed renamed retyped widened"),
        ("append_new_columns", "", "added removed renamed retyped widened"),
        ("sync_all_columns", "", "added renamed retyped widened"),
    ],
)
def test_on_schema_change(mode, findings, refreshes):
    """`scripts/prove refreshes` has dbt confirm these."""
    before = dict.fromkeys(COLUMN_EDITS, model(OLD, on_schema_change=mode))
    diff = compared(before, {name: model(columns, on_schema_change=mode) for name, columns in COLUMN_EDITS.items()})
    assert sorted(message.split()[0] for message in messages(diff, "refresh-needed")) == findings.split()
    assert sorted(reasons(diff.refreshes)) == refreshes.split()


def test_a_column_that_a_star_hands_on_needs_a_refresh_too():
    diff = compared({"log": model("*")}, {"stg": STAGED.replace("status", "status, 1 as one")})
    assert messages(diff, "refresh-needed") == [
        "log must be rebuilt: the table never gains one (on_schema_change: ignore)"
    ]


def test_a_seed_needs_none_where_every_run_makes_it_anew():
    assert compared({"seeds/s.csv": "a\n1\n"}, {"seeds/s.csv": "a,b\n1,2\n"}, "bigquery").refreshes == ()


def test_another_name_for_the_same_type_fails_no_run():
    before, after = ({"log": model(own, on_schema_change="fail")} for own in (OLD, COLUMN_EDITS["widened"]))
    assert messages(compared(before, after, "snowflake"), "refresh-needed") == []


def test_a_star_over_unknown_columns_makes_no_failure_certain():
    diff = compared({"log": open_star()}, {"log": open_star("id, kind")})
    assert (list(reasons(diff.refreshes)), messages(diff, "refresh-needed")) == (["log"], [])


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({}, ""),
        ({"full_refresh": False}, "lift that setting"),
        ({"full_refresh": False, "incremental_strategy": "microbatch", "event_time": "id"}, "--event-time-start"),
    ],
)
def test_a_model_that_ignores_the_flag_is_told_what_else_to_do(config, words):
    (refresh,) = compared({"log": model(**config)}, {"log": model(CENTS, **config)}).refreshes
    assert words in refresh.instead
    assert bool(words) == bool(refresh.instead)


def snapshot(**config):
    body = model("*", rest="", materialized="snapshot", **({"unique_key": "id"} | config))
    return {"snapshots/snap.sql": f"{{% snapshot snap %}}{body}{{% endsnapshot %}}"}


CHECKED, TIMED = {"strategy": "check", "check_cols": ["amount"]}, {"strategy": "timestamp", "updated_at": "status"}


def edited(column):
    return {"stg": STAGED.replace(column, f"{column} + 1 as {column}", 1)}


@pytest.mark.parametrize(
    ("config", "edits", "words"),
    [
        (CHECKED, edited("amount"), "it checks amount"),
        (CHECKED, edited("status"), None),
        (CHECKED | {"check_cols": "all"}, edited("status"), "it checks status"),
        (CHECKED | {"check_cols": "all"}, {"stg": STAGED.replace("id,", "id, 1 as one,")}, "it checks one"),
        (CHECKED, {"stg": STAGED.replace("id,", "id, 1 as one,")}, None),
        (TIMED, edited("amount"), None),
        (TIMED, edited("status"), "its updated_at changes"),
        (TIMED, edited("id"), "the values of its key change"),
        (TIMED, snapshot(**TIMED, unique_key="amount"), "its unique_key changed"),
        (TIMED, {"stg": f"{STAGED} where id > 0"}, None),
        (TIMED | {"hard_deletes": "invalidate"}, {"stg": f"{STAGED} where id > 0"}, "recorded as deleted"),
        (TIMED, snapshot(**TIMED, hard_deletes="invalidate"), None),
    ],
)
def test_a_snapshot_is_listed_apart(config, edits, words):
    diff = compared(snapshot(**config), edits)
    assert diff.refreshes == ()
    assert [words in own.reason for own in diff.false_changes] == ([True] if words else [])


TABLE = "create table if not exists t (id int, amount int);\n"
FILL = "insert into t select id, amount from raw.orders;\n"
MERGE = "merge into t using raw.orders as o on t.id = o.id when not matched then insert values (o.id, amount);"


@pytest.mark.parametrize(
    ("files", "is_kept"),
    [
        ({"t.sql": TABLE + FILL}, True),
        ({"t.sql": TABLE + MERGE}, True),
        ({"ddl.sql": TABLE.replace("if not exists ", ""), "t.sql": FILL}, True),
        ({"t.sql": f"{TABLE}delete from t where id > 9;{FILL}"}, True),
        ({"t.sql": "create table if not exists t as select id, amount from raw.orders;"}, True),
        ({"t.sql": f"{TABLE}delete from t;{FILL}"}, False),
        ({"t.sql": f"{TABLE}delete from t where true;{FILL}"}, False),
        ({"t.sql": f"{TABLE}delete from t where 1=1;{FILL}"}, False),
        ({"t.sql": f"{TABLE}delete from t where 1=1 and id > 9;{FILL}"}, True),
        ({"ddl.sql": TABLE, "t.sql": f"truncate table t;{FILL}"}, False),
        ({"t.sql": f"drop table if exists t;{TABLE}{FILL}"}, False),
        ({"t.sql": TABLE.replace("table if not exists", "or replace table") + FILL}, False),
        ({"t.sql": "create or replace table t as select id, amount from raw.orders;"}, False),
    ],
)
def test_a_table_that_statements_fill(files, is_kept, tmp_path):
    after = {
        path: text.replace("amount from", "amount * 2 as amount from").replace("amount);", "amount * 2);")
        for path, text in files.items()
    }
    sides = (extract_lineage(write(tmp_path / name, own)) for name, own in (("old", files), ("new", after)))
    refreshes = lineage_diff(*sides).refreshes
    assert reasons(refreshes) == ({"t": OLD_VALUES} if is_kept else {})
    assert all(own.instead and "--full-refresh" not in own.instead for own in refreshes)


def test_a_new_migration_leaves_no_rows_out_of_date(tmp_path):
    before = {"migrations/V1__t.sql": TABLE, "migrations/V2__fill.sql": FILL}
    after = before | {"migrations/V3__more.sql": "insert into t values (1, 2);"}
    sides = (extract_lineage(write(tmp_path / name, own)) for name, own in (("old", before), ("new", after)))
    assert lineage_diff(*sides).refreshes == ()
