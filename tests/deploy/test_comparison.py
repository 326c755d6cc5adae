"""The comparison queries, run on real engines over two builds in which differences were planted."""

import json
from contextlib import closing

import duckdb
import pytest
import sqlglot
from sqlglot import exp

from lineage_gate import lineage_comparison_sql
from lineage_gate.model import InputError
from lineage_gate.sql import DIALECTS, GENERIC
from tests.support.cli import run
from tests.support.dbt import EVENTS, ORDERS, lineage
from tests.support.postgres import postgres_session
from tests.support.tools import clickhouse_session

KEYED = {"models/m.yml": "models: [{name: m, columns: [{name: id, data_tests: [unique]}]}]"}
HOSTILE = 'a "b"; drop table t -- /* é\'\\\n:x $1 {{ y }} {}'
REPEATS = "differs, key repeats"


def script(old, new, files=None, dialect="duckdb", schemas=("a", "b"), edits=None):
    """For an edit to the model `m`."""
    before = {"models/m.sql": old, **(files or {})}
    after = before | {"models/m.sql": new, **(edits or {})}
    return lineage_comparison_sql(lineage(before, dialect), lineage(after, dialect), *schemas)


def select(items, rest=""):
    return f"select {items} from {ORDERS} {rest}"


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def tables_in(sql, dialect):
    """The two tables of the first query."""
    found = sqlglot.parse(sql, dialect)[0].ctes[0].find_all(exp.Table, bfs=False)
    return [tuple(part.name for part in table.parts) for table in found]


@pytest.fixture(scope="module")
def in_postgres():
    with postgres_session() as session:
        yield session


@pytest.fixture(scope="module")
def in_clickhouse(tmp_path_factory):
    with closing(clickhouse_session(tmp_path_factory.mktemp("clickhouse"))) as session:
        session.query("create database a; create database b; set default_table_engine = 'Memory'")
        yield session


@pytest.fixture
def count(request):
    """Runs a script of one query after the statements, and returns the counts that are not 0."""

    def counted(engine, statements, sql):
        if engine == "clickhouse":
            session = request.getfixturevalue("in_clickhouse")
            session.query(f"drop table if exists a.m; drop table if exists b.m; {statements}")
            rows = json.loads(str(session.query(sql, "JSONCompact")))["data"]
        elif engine == "postgres":
            query = f"select encode(convert_to(json_agg(q)::text, 'utf8'), 'hex') from ({sql.rstrip()[:-1]}) q"
            run_sql = request.getfixturevalue("in_postgres")
            run_sql("rollback")
            run_sql(f"begin; create schema a; create schema b; {statements}")
            [(text,)] = run_sql(query)[1]
            rows = [own.values() for own in json.loads(bytes.fromhex(text))]
        else:
            with duckdb.connect() as connection:
                rows = connection.execute(f"create schema a; create schema b; {statements}; {sql}").fetchall()
        return {column or measure: int(number) for _, measure, column, number in rows if int(number)}

    return counted


def builds(engine, columns, old, new, new_columns=None):
    """Statements that make `a.m` and `b.m`."""
    nullable = "set data_type_default_nullable = 1; " if engine == "clickhouse" else ""
    sides = (("a", columns, old), ("b", new_columns or columns, new))
    return nullable + "; ".join(
        f"create table {s}.m ({own}); insert into {s}.m values {rows}" for s, own, rows in sides
    )


def sizes(old, new):
    return {"rows in old": old, "rows in new": new}


ENGINES = pytest.mark.parametrize("engine", ["duckdb", "postgres", "clickhouse"])


@ENGINES
def test_each_planted_difference_is_counted(engine, count):
    sql = script(select("id, amount, status"), select("id, amount, status", "where amount > 0"), KEYED, engine)
    old = "(1, 10, 'a'), (2, 20, null), (3, null, 'c'), (4, 40, 'd'), (5, null, null), (6, 1, 'x'), (7, 1, 'x')"
    new = "(1, 10, 'a'), (2, 21, null), (3, 30, 'c'), (4, null, 'D'), (5, null, null), (8, 1, 'x')"
    found = count(engine, builds(engine, "id int, amount int, status text", old, new), sql)
    assert found == sizes(7, 6) | {"only in old": 2, "only in new": 1, "amount": 3, "status": 1}


@ENGINES
def test_null_and_repeated_keys_give_no_wrong_counts(engine, count):
    sql = script(select("id, amount"), select("id, amount + 1 as amount"), KEYED, engine)
    old = "(null, 1), (null, 2), (1, 5), (1, 5), (1, 5), (2, 1), (2, 2), (2, 3), (3, 7), (3, 8)"
    new = "(null, 1), (null, 3), (1, 5), (1, 5), (2, 4), (2, 5), (3, 8), (3, 7)"
    found = count(engine, builds(engine, "id int, amount int", old, new), sql)
    assert found == sizes(10, 8) | {"only in old": 2, "amount": 1, REPEATS: 2}


@ENGINES
def test_with_no_key_the_rows_are_multisets(engine, count):
    sql = script(select("id, amount"), select("id, amount * 2 as amount"), dialect=engine)
    assert "No key is known" in sql
    found = count(engine, builds(engine, "amount int", "(0), (0), (0), (null), (1)", "(0), (null), (2)"), sql)
    assert found == sizes(5, 3) | {"only in old": 3, "only in new": 1}


@ENGINES
def test_a_number_is_equal_in_any_type_and_so_is_nan(engine, count):
    sql = script(select("id, amount"), select("id, amount / 100 as amount"), KEYED, engine)
    float_type = "double precision"
    made = builds(
        engine, "id int, amount bigint", "(1, 0), (2, 50)", "(1, 0), (2, 0.5)", f"id int, amount {float_type}"
    )
    assert count(engine, made, sql) == sizes(2, 2) | {"amount": 1}
    made = builds(engine, f"id int, amount {float_type}", *["(1, cast('NaN' as double precision))"] * 2)
    assert count(engine, made, sql) == sizes(1, 1)


@ENGINES
def test_a_text_that_becomes_a_number_is_compared(engine, count):
    sql = script(select("id, amount"), select("id, cast(amount as int) as amount"), KEYED, engine)
    made = builds(engine, "id int, amount text", "(1, '5'), (2, 'six')", "(1, 5), (2, 6)", "id int, amount int")
    assert count(engine, made, sql) == sizes(2, 2) | {"amount": 1}


@ENGINES
@pytest.mark.parametrize("before", ["amount", "cast(amount as int) as amount"])
def test_a_retyped_column_is_compared(engine, before, count):
    sql = script(select(f"id, {before}"), select("id, cast(amount as text) as amount"), KEYED, engine)
    made = builds(engine, "id int, amount int", "(1, 5), (2, 6)", "(1, '5'), (2, 'six')", "id int, amount text")
    assert count(engine, made, sql) == sizes(2, 2) | {"amount": 1}


@pytest.mark.parametrize(
    ("engine", "kind", "one", "other"),
    [
        ("postgres", "json", "'{\"a\": 1}'", "'{\"a\": 2}'"),
        ("postgres", "point", "'(1,2)'", "'(1,3)'"),
        ("postgres", "boolean", "true", "false"),
        ("postgres", "json[]", "array['1'::json]", "array['2'::json]"),
        ("duckdb", "struct(x int[])", "{'x': [1, null]}", "{'x': [null, 1]}"),
        ("duckdb", "map(int, int)", "map {1: null}", "map {1: 2}"),
        ("clickhouse", "Map(Int8, Array(Int8)) not null", "{1: [1]}", "{1: [2]}"),
    ],
)
def test_values_of_any_type_are_compared(engine, kind, one, other, count):
    sql = script(select("id, amount"), select("id, status as amount"), KEYED, engine)
    made = builds(engine, f"id int, amount {kind}", f"(1, {one}), (2, {one})", f"(1, {one}), (2, {other})")
    assert count(engine, made, sql) == sizes(2, 2) | {"amount": 1}


@ENGINES
def test_columns_may_have_the_names_that_the_query_uses(engine, count):
    names = ["k1", "c1", "side", "t", "surplus", '"select"']
    items = ", ".join(["id", *(f"amount as {name}" for name in reversed(names))])
    sql = script(select(items), select(items, "where id > 0"), KEYED, engine)
    columns = ", ".join(f"{name} int" for name in ["id", *names])
    made = builds(engine, columns, "(1, 2, 3, 4, 5, 6, 7)", "(1, 0, 3, 0, 5, 6, 0)")
    assert count(engine, made, sql) == sizes(1, 1) | {"k1": 1, "side": 1, "select": 1}


def hostile_script(dialect):
    def model(value):
        key, column = (exp.to_identifier(f"{own} {HOSTILE}", quoted=True).sql(dialect) for own in "Kc")
        items = f"{{% raw %}}id as {key}, {value} as {column}{{% endraw %}}"
        return f"{{{{ config(alias={json.dumps(HOSTILE.replace('{{ y }}', ''))}) }}}}" + select(items, "group by id")

    schemas = (f"old {HOSTILE}", quoted(f"New.{HOSTILE}"))
    return script(model("sum(amount)"), model("max(amount)"), dialect=dialect, schemas=schemas)


@pytest.mark.parametrize("engine", ["duckdb", "postgres"])
def test_names_stay_names(engine, count):
    table, key, column = map(quoted, (HOSTILE.replace("{{ y }}", ""), f"K {HOSTILE}", f"c {HOSTILE}"))
    made = "; ".join(
        f"create schema {schema}; create table {schema}.{table} as select 1 as {key}, {value} as {column}"
        for value, schema in enumerate(map(quoted, (f"old {HOSTILE}", f"New.{HOSTILE}")))
    )
    assert count(engine, made, hostile_script(engine)) == sizes(1, 1) | {f"c {HOSTILE}": 1}


@pytest.mark.parametrize("dialect", [GENERIC, *DIALECTS])
def test_the_text_parses_back_with_its_names_whole(dialect):
    sql = hostile_script(dialect)
    (query,) = filter(None, sqlglot.parse(sql, dialect))
    table = HOSTILE.replace("{{ y }}", "")
    found = [".".join(own).lower() for own in tables_in(sql, dialect)]
    assert found == [f"old {HOSTILE}.{table}", f"new.{HOSTILE}.{table}"]
    assert {own.name for own in query.find_all(exp.Column) if own.table} == {f"K {HOSTILE}", f"c {HOSTILE}"}
    assert all(line.startswith("-- ") for line in sql.partition("WITH stacked")[0].splitlines())


@pytest.mark.parametrize("dialect", [GENERIC, *DIALECTS])
def test_the_forms_of_values_parse_back(dialect):
    old = select("id, amount, cast(id as int) as a, lower(status) as b")
    sql = script(old, select("id, status as amount, lower(status) as a, upper(status) as b"), KEYED, dialect)
    read = {own.name.lower() for own in sqlglot.parse_one(sql, dialect).find_all(exp.Column) if own.table}
    assert read == {"id", "amount", "a", "b"}


def read_by(sql, dialect="duckdb"):
    stacked = sqlglot.parse_one(sql, dialect).ctes[0].this
    return [[own.name for own in side.find_all(exp.Column, bfs=False)] for side in (stacked.left, stacked.right)]


def test_it_reads_only_the_key_and_the_affected_columns():
    sql = script(select("status, amount, id"), select("status, -amount as amount, id, 1 as one"), KEYED)
    assert read_by(sql) == [["id", "amount"]] * 2
    assert "only the new build has them: one." in sql


def test_a_renamed_column_is_compared_with_its_old_self():
    sql = script(select("id, amount, status"), select("id, amount as total"), KEYED)
    assert read_by(sql) == [["id", "amount"], ["id", "total"]]
    assert "'total (was amount)'" in sql
    assert "only the old build has them: status." in sql


def test_what_a_star_hides_is_said():
    sql = script(f"select * from {EVENTS}", f"select * from {EVENTS} where ok", KEYED)
    assert (read_by(sql), "behind a star" in sql) == ([["id"], ["id"]], True)
    sql = script(f"select * from {EVENTS}", f"select * from {EVENTS} where ok")
    assert "only the numbers of rows" in sql
    assert duckdb.connect().execute(
        f"create schema a; create schema b; create table a.m as from range(5); create table b.m as from range(3); {sql}"
    ).fetchall() == [("m", own, "", n) for own, n in (sizes(5, 3) | {"only in old": 2, "only in new": 0}).items()]


@pytest.mark.parametrize(
    ("dialect", "names", "tables"),
    [
        ("snowflake", ["ID", "Total", "BARE"], [("DB", "PROD", "M"), ("Db", "Ci", "M")]),
        ("postgres", ["id", "Total", "bare"], [("db", "prod", "m"), ("Db", "Ci", "m")]),
        ("clickhouse", ["Id", "Total", "Bare"], [("Db", "Prod", "m"), ("Db", "Ci", "m")]),
    ],
)
def test_names_have_the_case_that_the_warehouse_stored(dialect, names, tables):
    parent = select('id as Id, amount as "Total", status as Bare')
    star = "with own as (select * from {{ ref('p') }}) select * from own"
    edits = {"models/p.sql": f"{parent} where amount > 0"}
    sql = script(star, star, KEYED | {"models/p.sql": parent}, dialect, ("Db.Prod", '"Db"."Ci"'), edits)
    assert (read_by(sql, dialect), tables_in(sql, dialect)) == ([names] * 2, tables)


INCREMENTAL = "{{ config(materialized='incremental', unique_key=['id', 'status']) }}"
NUMBERED = "qualify row_number() over (partition by status order by id) = 1"


@pytest.mark.parametrize(
    ("old", "new", "files", "says"),
    [
        (
            select("status, sum(amount) as n", "group by 1"),
            select("status, max(amount) as n", "group by 1"),
            {},
            "Key: status.",
        ),
        (select("distinct id, status"), select("distinct id, status", "where id > 1"), {}, "Key: id, status."),
        (select("id, status, amount", NUMBERED), select("id, status, -amount as amount", NUMBERED), {}, "Key: status."),
        (select("sum(amount) as n"), select("max(amount) as n"), {}, "one row at most"),
        (
            INCREMENTAL + select("id, status, 1 as n"),
            INCREMENTAL + select("id, status, 2 as n"),
            {},
            "Key: id, status.",
        ),
        (select("id, amount"), select("id + 1 as id, amount"), KEYED, "The key itself changes"),
        (select("id, 1 as n", "group by id"), select("id, status, 2 as n", "group by id, status"), {}, "No key"),
        (select("id, 1 as n", "group by id"), select("id, 1 as n"), {}, "No key"),
        (
            select("md5(status) as id, status", "group by 2"),
            select("sha1(status) as id, status", "group by 2"),
            KEYED,
            "Key: status.",
        ),
    ],
)
def test_the_key_holds_in_both_builds(old, new, files, says):
    assert says in script(old, new, files)


def test_a_key_that_is_new_counts_only_over_the_same_rows():
    assert "Key: id." in script(select("id, amount"), select("id, -amount as amount"), edits=KEYED)
    assert "No key" in script(select("id, amount"), select("id, amount", "where amount > 0"), edits=KEYED)


FIXED = {"macros/n.sql": "{% macro generate_schema_name(own, node) %}{{ own or target.schema }}{% endmacro %}"}


@pytest.mark.parametrize(
    ("config", "files", "schemas", "tables"),
    [
        ("schema='marts'", {}, ("a", "db.b"), "a_marts.m db.b_marts.m"),
        ("database='other', alias='x.y'", {}, ("a", "db.b"), "other.a.x.y other.b.x.y"),
        ("schema='marts'", FIXED, ("prod.a", "ci.a"), "prod.marts.m ci.marts.m"),
        ("schema='marts'", FIXED, ("a", "b"), "a.m b.m"),
        ("schema='marts'", FIXED, ("a", "db.b"), "a.m db.b.m"),
        ("schema='marts'", FIXED, ("prod.{schema}", "dev.me"), "prod.marts.m dev.me.m"),
        ("schema=env_var('S')", {}, ("a", "b"), "a.m b.m"),
        ("schema='marts'", FIXED, ("{schema}", "ci_{schema}"), "marts.m ci_marts.m"),
        ("schema='marts'", {}, ("{schema}", "ci"), "marts.m ci_marts.m"),
        ("tags='x'", {}, ("a_{schema}", "{schema}_b"), "a.m b.m"),
    ],
)
def test_a_table_is_looked_for_where_dbt_builds_it(config, files, schemas, tables):
    old, new = (f"{{{{ config({config}) }}}} select {value} as n" for value in (1, 2))
    assert " ".join(map(".".join, tables_in(script(old, new, files, schemas=schemas), "duckdb"))) == tables


def test_each_build_has_its_own_alias():
    sql = script("select 1 as n", "{{ config(alias='other') }} select 2 as n")
    assert tables_in(sql, "duckdb") == [("a", "m"), ("b", "other")]


def test_plain_sql_has_its_names_as_written(tmp_path):
    for side, value in (("old", 1), ("new", 2)):
        (tmp_path / side).mkdir()
        (tmp_path / side / "lineage-gate.yml").write_text("dialect: postgres")
        (tmp_path / side / "v.sql").write_text(f'create view Mart."Big.One" ("Aa", Bb) as select {value}, {value}')
    sql = lineage_comparison_sql(tmp_path / "old", tmp_path / "new", "a", "b")
    assert (tables_in(sql, "postgres"), read_by(sql)) == ([("a", "Big.One"), ("b", "Big.One")], [["Aa", "bb"]] * 2)


@pytest.mark.parametrize(
    ("old", "new", "schemas", "says"),
    [
        ("select 1 as n", "select (1) as n", ("a", "b"), "No table that is a target differs."),
        ("select 1 as n", None, ("a", "b"), "only the old build has it"),
        ("select 1 as n", "select 1 as n, 2 as more", ("a", "b"), "only the new build has them: more"),
        ("select 1 as n", "{{ config(materialized='ephemeral') }} select 2 as n", ("a", "b"), "it is ephemeral"),
        ("select 1 as n", "select 2 as n", ("a", "A"), "both builds may keep it in the same table"),
        ("select 1 as n", "select 2 as n", ("a", "b\x1b[2J"), "a terminal or a CI runner would act on"),
        ("select 1 as n", "select 2 as n", ("a", "b\n::error::"), "a terminal or a CI runner would act on"),
    ],
)
def test_what_cannot_be_compared_gets_a_comment(old, new, schemas, says):
    sql = script(old, new, schemas=schemas)
    assert says in sql
    assert all(line.startswith("-- ") for line in sql.splitlines())


@pytest.mark.parametrize("schema", ["", " ", "a.", ".a", "a.b.c", '""', "b", "db.b"])
def test_a_bad_schema_is_refused(schema):
    with pytest.raises(InputError, match="--old-schema"):
        lineage_comparison_sql("old", "new", schema, "b")


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--format sql", "needs --old-schema and --new-schema"),
        ("--format sql --old-schema a", "needs --new-schema"),
        ("--old-schema a --new-schema b", "Add --format sql"),
    ],
)
def test_the_format_and_both_schemas_go_together(flags, says, tmp_path):
    result = run("plan", *flags.split(), cwd=tmp_path)
    assert (result.code, result.out, says in result.err) == (2, "", True)
