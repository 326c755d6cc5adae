import pytest

from lineage_gate import lineage_diff
from tests.plain.repository import breaking, columns, feeds, findings, problems, read

BASE = {
    "db/V1__tables": "create table orders (id int primary key, amount numeric(9, 2), note text);",
    "db/V2__view": "create view totals as select id, amount from orders;",
}


@pytest.mark.parametrize(
    "names",
    [
        ("V1__a", "V1.2__b", "V1.10__c"),
        ("z/V1__a", "a/V2__b", "V10__c"),
        ("1_a", "2_b", "10_c"),
        ("2024-01-31_a", "2024-02-01_b", "2024-11-01_c"),
        ("m/20240101_x/migration", "m/20240102_x/migration", "m/20240103_x/migration"),
        ("001_a.up", "002_b.up", "003_c.up"),
    ],
)
def test_migrations_run_in_order(names):
    steps = ("create table t (a int, b int)", "alter table t rename a to c", "alter table t drop c, add d text")
    assert columns(read(dict(zip(names, steps, strict=True))), "source.t") == ["b", "d"]


def test_undo_migrations_are_left_out():
    files = {
        "1_a.up": "create table t (a int);\n-- migrate:down\ndrop table t;",
        "1_a.down": "drop table t",
        "U1__a": "drop table t",
        "2_b_up": "create index i on t (a)",
        "2_b_down": "drop table t",
        "revert/3_c": "drop table t",
    }
    assert list(read(files).nodes) == ["source.t"]


@pytest.mark.parametrize(
    ("name", "text"),
    [("migrations/3_scale_down", ""), ("V3__rollback", ""), ("3_a", "-- migrate:down\nselect 1;\n-- migrate:up\n")],
)
def test_a_migration_that_only_looks_like_an_undo_runs(name, text):
    assert "column-removed orders.amount" in breaking(BASE, {name: f"{text}alter table orders drop column amount"})


@pytest.mark.parametrize(
    ("dialect", "statement", "expected"),
    [
        ("mysql", "alter table t change a z int after b, add y int first, add index i (b)", ["y", "b", "z"]),
        ("tsql", "alter table t add c int, d int\nalter table t drop column a, c", ["b", "d"]),
        ("tsql", "exec sp_rename 'dbo.t.a', 'z', 'COLUMN'", ["z", "b"]),
        ("tsql", "if col_length('t', 'c') is null alter table t add c int default 0 with values", ["a", "b", "c"]),
        ("oracle", "alter table t add (c number, d date); alter table t drop (a, c);", ["b", "d"]),
        ("spark", "alter table t add columns (c map<string, int>, d int)", ["a", "b", "c", "d"]),
        ("postgres", "do $$ begin alter table if exists only t drop column if exists a cascade; end $$", ["b"]),
        ("snowflake", "alter table t rename column a to z; alter table t cluster by (b, z)", ["z", "b"]),
    ],
)
def test_alter_table_in_each_spelling(dialect, statement, expected):
    lineage = read({"1": "create table t (a int, b int)", "2": statement}, dialect)
    assert (columns(lineage, "source.t"), problems(lineage)) == (expected, [])


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("alter table orders drop column amount", "column-removed orders.amount"),
        ("alter table orders rename column amount to total", "orders.amount"),
        ("alter table orders alter column amount type int", "type-changed orders.amount"),
        ("drop table orders", "node-removed orders"),
        ("drop table orders cascade", "node-removed totals"),
        ("alter table orders rename to sales", "node-removed orders"),
        ("drop view totals", "node-removed totals"),
        (
            "create or replace view totals as select id, amount * 2 as amount from orders",
            "column-changed totals.amount",
        ),
        ("update orders set amount = amount * 100", "orders.amount"),
        ("update orders set amount = r.rate from rates r where r.id = orders.id", "column-changed orders.amount"),
        ("delete from orders where amount < 0", "rows-changed orders"),
        ("truncate orders", "orders"),
        ("alter table orders alter amount type numeric(9, 2) using amount * 100", "column-changed orders.amount"),
        ("alter table orders drop amount; alter table orders add amount numeric(9, 2)", "column-changed orders.amount"),
        ("alter table orders drop amount; alter table orders rename note to amount", "column-changed orders.amount"),
        ("alter table orders alter amount set expression as (id * 2)", "column-changed orders.amount"),
        ("drop table orders; create table orders (id int, amount numeric(9, 2))", "settings-changed orders"),
        ("drop schema public cascade", "node-removed totals"),
        ("alter table orders modify column amount set masking policy hide", "settings-changed orders"),
        ("alter table orders set location '/elsewhere'", "settings-changed orders"),
        ("restore table orders to version as of 1", "orders"),
    ],
)
def test_a_new_migration_that_breaks(statement, expected):
    assert any(text.endswith(expected) for text in breaking(BASE, {"db/V3__next": statement}))


@pytest.mark.parametrize(
    "statement",
    [
        "alter table orders drop column note",
        "alter table orders add column paid boolean not null default false",
        "alter table orders add column cents int; update orders set cents = amount * 100",
        "alter table orders alter column amount set not null; create index i on orders (note)",
        "alter table orders drop column note; alter table orders add column note int",
        "alter table orders add rate int; update orders set rate = r.rate from rates r where r.id = orders.id",
        "alter table orders add column card text masking policy hide",
        "create table more (a int); insert into more values (1)",
        "drop view totals; create view totals as select id, amount, note from orders",
    ],
)
def test_a_new_migration_that_does_not(statement):
    assert breaking(BASE, {"db/V3__next": statement}) == []


def test_dropping_a_column_of_a_table_that_is_defined_elsewhere():
    files = {"views": "create view v as select amount from orders"}
    assert breaking(files, {"V1__drop": "alter table orders drop column amount"})
    assert breaking(files, {"V1__drop": "alter table orders drop column note"}) == []
    assert breaking(files, {"V1__add": "alter table orders add column note text"}) == []
    assert breaking(files, {"V1__drop": "drop table orders"})


def test_a_dropped_column_is_reported_in_the_new_migration():
    new = read(BASE | {"db/V3__next": "-- tidy\nalter table orders drop column amount"})
    found = {finding.rule: (finding.path, finding.line) for finding in lineage_diff(read(BASE), new).findings}
    assert found["column-removed"] == ("db/V3__next.sql", 2)


def test_a_view_over_a_dropped_column_is_reported_at_its_line():
    lineage = read(BASE | {"db/V3__next": "alter table orders drop column amount"})
    assert problems(lineage) == ["unknown-column db/V2__view.sql:1"]


def test_an_edit_to_the_condition_of_a_backfill_changes_its_column():
    backfill = "update orders set amount = 0 where id < {}"
    assert breaking(BASE | {"V3__a": backfill.format(1)}, {"V3__a": backfill.format(2)}) == [
        "column-changed orders.amount"
    ]


def test_cascade_drops_materialized_views_too():
    files = BASE | {"V3__a": "create materialized view m as select id from totals", "V4__b": "drop view totals cascade"}
    assert list(read(files).nodes) == ["source.orders"]


def test_a_table_rebuilt_under_its_own_name_keeps_its_id():
    rebuild = """
        create table fresh (id int primary key, amount numeric(9, 2));
        insert into fresh select id, amount from orders; drop table orders; alter table fresh rename to orders;
    """
    lineage = read(BASE | {"db/V3__next": rebuild}, "sqlite")
    assert (columns(lineage, "source.orders"), problems(lineage)) == (["id", "amount"], [])
    assert "orders.amount > totals.amount" in feeds(lineage)


def test_a_later_migration_replaces_a_procedure():
    procedure = "create or replace procedure fill() language sql as $$ insert into t (x) select {} from s $$"
    assert feeds(read({"V1__a": procedure.format("a"), "V2__b": procedure.format("b")})) == {"s.b > t.x"}


def test_a_dropped_key_is_no_longer_assumed():
    files = {"1": "create table t (a int primary key, b int); create unique index by_b on t (b)"}
    assert read(files).definitions["source.t"].keys == (("a",), ("b",))
    assert read(files | {"2": "alter table t drop constraint t_pkey"}).definitions["source.t"].keys == (("b",),)
    assert read(files | {"2": "drop index by_b"}).definitions["source.t"].keys == (("a",),)


def test_a_teardown_script_removes_nothing():
    files = {"tables/t": "create table t (a int)", "v": "select a from t"}
    edit = {"00_drop_all": "drop table if exists t"}
    assert list(read(files | edit).nodes) == ["model.v", "source.t"]
    assert findings(files, edit) == ["breaking settings-changed t"]
