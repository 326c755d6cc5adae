import pytest

from lineage_gate import lineage_diff, lineage_json
from tests.plain.repository import breaking, feeds, findings, problems, read

TABLES = {"s": ["k", "a", "b"], "u": ["k", "c"]}
MERGE = (
    "merge into t using s on t.k = s.k when matched and s.a > 0 then update set x = s.a "
    "when matched and s.b > 0 then delete when not matched then insert (k, x) values (s.k, s.b);"
)
FILL, PRUNE = "insert into t (x) select a from s;", "delete from t where x < 0;"


def changed(script, old, new, dialect="postgres"):
    assert old in script
    return findings({"x": script}, {"x": script.replace(old, new)}, dialect, TABLES)


@pytest.mark.parametrize(
    ("dialect", "script", "old", "new"),
    [
        ("postgres", MERGE, "s.a > 0", "s.a >= 0"),
        ("postgres", MERGE, "then delete", "then do nothing"),
        ("postgres", MERGE, "t.k = s.k", "t.k = s.k and s.a > 1"),
        ("postgres", FILL + PRUNE, FILL + PRUNE, PRUNE + FILL),
        ("postgres", f"truncate t; {FILL}", "truncate t;", ""),
        (
            "postgres",
            f"drop table if exists t; create table if not exists t (x int); {FILL}",
            "drop table if exists t;",
            "",
        ),
        ("postgres", "insert into t select a, b from s", "a, b", "b, a"),
        ("postgres", "create table t as select a from s", "from s", "from s with no data"),
        ("postgres", "create table t as select a from s", "table t", "table if not exists t"),
        ("postgres", "select a from s tablesample system (10)", "system", "bernoulli"),
        ("postgres", f"{FILL[:-1]} on conflict (x) do nothing", " on conflict (x) do nothing", ""),
        ("postgres", f"create table t (x int, y int default 1); {FILL}", "default 1", "default 2"),
        ("postgres", "create temp table w (v int); insert into w select a from s; select v from w", "int", "text"),
        ("postgres", f"set time zone 'UTC'; {FILL}", "UTC", "CET"),
        ("postgres", "\\set low 5\nselect a from s where a > :low", "5", "6"),
        (
            "postgres",
            "select a from s union select b from s intersect select c from u",
            "select a from s union select b from s",
            "(select a from s union select b from s)",
        ),
        (
            "postgres",
            "create function f(n int) returns int language sql as $$ select n * 2 $$; select f(a) as v from s",
            "* 2",
            "* 3",
        ),
        (
            "postgres",
            "create function g() returns int return 1; create function f() returns int return g(); select f() as v",
            "return 1",
            "return 2",
        ),
        ("postgres", f"create procedure p(n int) language sql as $$ {FILL} $$; call p(1)", "p(1)", "p(2)"),
        ("postgres", "create table t (a int); copy t from 'a.csv'; select a from t", "a.csv", "b.csv"),
        ("spark", "insert into t select a from s", "into", "overwrite"),
        ("spark", "insert overwrite t partition (d = 1) select a from s", "d = 1", "d = 2"),
        ("snowflake", "set low = 5; select a from s where a > $low", "5", "6"),
        ("snowflake", "select * from s pivot (sum(a) for b in (1 as p, 2 as q))", "2 as", "3 as"),
        ("snowflake", "select * from s unpivot (v for n in (a, b))", "unpivot", "unpivot include nulls"),
        ("snowflake", "select a from s at (offset => -60)", "60", "90"),
        ("clickhouse", "create table t engine = ReplacingMergeTree order by k as select k, a from s", "by k", "by a"),
        ("clickhouse", "select a from s", "from s", "from s final"),
        ("tsql", f"if day(getdate()) = 1 {FILL}", "= 1", "= 2"),
        ("tsql", f"if @@rowcount = 0 return; {FILL}", "= 0", "> 0"),
        ("tsql", f"declare @n int = 0 while @n < 3 begin {FILL} set @n += 1 end", "+= 1", "+= 2"),
        ("tsql", "declare @f decimal(9, 2) = 1.25 select a * @f as v from s", "9, 2", "9, 1"),
        ("tsql", "create proc p @x int, @y int as select a * @x as v, @y as w from s", "a * @x", "a * @y"),
        ("tsql", "create proc p @x int = 1 as select a * @x as v from s", "= 1", "= 2"),
        ("tsql", "set datefirst 1 select datepart(dw, a) as d from s", "datefirst 1", "datefirst 7"),
        ("tsql", "select (select a as x from s for json path) as doc", "as x", "as y"),
        ("tsql", "declare @q varchar(99) = 'delete from t' exec (@q)", "from t", "from u"),
        ("tsql", "create trigger g on s after insert as update s set a = 1", "a = 1", "a = 2"),
        ("hive", "set hivevar:low=5; select a from s where a > ${low}", "5", "6"),
        ("hive", "select cast(a as varchar(3)) as v from s", "3", "5"),
        ("duckdb", "select cast(a as enum('x')) as v from s", "'x'", "'X'"),
        ("duckdb", "select a::varchar.upper() as v from s", "a::", "b::"),
        ("oracle", "select cast(a as number) as v from s", "number", "decimal"),
        ("tsql", "select cast(a as real) as v, convert(real, b) as w from s", "convert(real", "convert(float"),
        ("postgres", "frobnicate t with 1", "1", "2"),
        ("postgres", "select s.a from s, u right join s as z on z.k = u.k", ", u", " cross join u"),
        ("trino", "with function f(x int) returns int return x * 2 select f(a) as v from s", "* 2", "* 3"),
        ("bigquery", "select to_json(a, stringify_wide_numbers => true) as v from s", "true", "false"),
        ("spark", "select percentile(a, 0.5, b) as v from s", "b)", "k)"),
        ("snowflake", "select $1 as x from @st (pattern => 'a')", "'a'", "'b'"),
        ("snowflake", "select a from (s join u using (k)) sample (10)", "10", "20"),
        ("clickhouse", "select * apply(sum) from elsewhere", "sum", "avg"),
        ("duckdb", "unpivot elsewhere on columns(* exclude (a))", "(a)", "(b)"),
        ("postgres", f"begin; {FILL} commit", "commit", "rollback"),
        ("postgres", f"{FILL} savepoint p; {PRUNE} rollback to p", " rollback to p", ""),
        ("postgres", f"explain analyze {FILL}", "select a", "select b"),
        ("postgres", f"do $$ begin perform elsewhere(1); end $$; {FILL}", "(1)", "(2)"),
        ("postgres", "select set_config('search_path', 'a', false); create view v as select a from z", "'a'", "'b'"),
        ("postgres", "set my.low = 1; select a from s where b > current_setting('my.low')", "= 1", "= 2"),
        ("postgres", "select a from s where b > {{ low + 1 }}", "+", "-"),
        ("postgres", f"create table t (x int, y int unique); {FILL[:-1]} on conflict do nothing", " unique", ""),
        ("duckdb", "pragma default_collation = 'nocase'; select distinct a from s", "nocase", "noaccent"),
        ("tsql", "set ansi_nulls on; select a from s where b = null", "on;", "off;"),
        ("tsql", "create proc p as if 1 = 1 select a from s else select b from s", "select b", "select k as b"),
        ("tsql", "exec p @n out insert t (x) values (@n)\ngo\ncreate proc p @o int out as set @o = 1", "= 1", "= 2"),
        ("oracle", "create procedure p(o out sys_refcursor) is begin open o for select a from s; end;", " a ", " b a "),
        ("oracle", "create package k is c int := 1; end;\n/\nupdate t set x = k.c;", ":= 1", ":= 2"),
        ("snowflake", "copy into @st from (select a from s)", "select a", "select b as a"),
        ("snowflake", f"create task k when has_data('p') as {FILL}", "'p'", "'q'"),
        ("snowflake", f"alter task k modify as {FILL}", "select a", "select b"),
        ("snowflake", "create view v as select a from s", " as", " with row access policy p on (a) as"),
        ("redshift", "unload ('select a from s') to 's3://b'", "select a", "select b as a"),
        ("spark", "insert overwrite directory '/out' select a from s", "select a", "select b as a"),
        ("spark", "create table t using csv options (path '/p'); select a from t", "/p", "/q"),
        ("clickhouse", "create table t (a Int32) engine = Distributed(c, d, one); select a from t", "one", "two"),
        ("bigquery", "create table t options (partition_expiration_days = 30) as select a from s", "30", "3"),
        ("mysql", "update t set x = y, y = x", "x = y, y = x", "y = x, x = y"),
    ],
)
def test_an_edit_that_can_change_a_result_breaks(dialect, script, old, new):
    assert any(text.startswith("breaking") for text in changed(script, old, new, dialect))


@pytest.mark.parametrize(
    ("dialect", "script", "old", "new"),
    [
        ("postgres", "merge into t as d using s as n on d.k = n.k when matched then update set x = n.a", "n.", "N."),
        ("postgres", "update t as d set x = s.a from s where d.k = s.k", " d", " renamed"),
        ("postgres", "update t set x = a, y = b from s where t.k = s.k", "t.k = s.k", "s.k = t.k"),
        (
            "postgres",
            f"{FILL} insert into t (x) select c from u;",
            f"{FILL} insert into t (x) select c from u;",
            f"insert into t (x) select c from u; {FILL}",
        ),
        ("postgres", f"delete from t; {FILL}", "delete from t", "truncate table t"),
        ("postgres", "create temp table w as select a from s; create table t as select a from w", " w", " other"),
        (
            "postgres",
            "create temp table w as select a from s; create table t as select a from w",
            "a from s",
            "a, b from s",
        ),
        ("postgres", FILL, "insert", "set work_mem = '1GB'; analyze s; insert"),
        (
            "postgres",
            "create function f() returns int language sql as $$ select 1 $$; select f() as v from s",
            "select 1",
            "SELECT\n 1 -- one\n",
        ),
        ("tsql", "declare @f int = 2 select a * @f as v from s", "@f", "@factor"),
        ("tsql", f"declare @t date print 'start' {FILL}", "print 'start'", "set @t = getdate() print 'go'"),
        (
            "tsql",
            "select a into #w from s select a into t from #w",
            "select a into #w from s select a into t from #w",
            "select a into t from s",
        ),
        ("postgres", "select 'a' as v from s", "'a'", "$$a$$"),
        ("postgres", "select length(a ->> 'x') as v, f(b -> 'y') as w from s", "(b", "(s.b"),
        ("postgres", "create temp table w (v int); insert into w select a from s; select v from w", "v int", "v int4"),
        ("snowflake", "select a:b as v from s", "a:b", 'a:"b"'),
        ("tsql", f"begin tran {FILL} commit", "commit", "if @@error > 0 rollback else commit"),
        ("tsql", FILL, "insert", "create partition function f (int) as range for values (1); insert"),
        ("postgres", "create function f() returns int return 1; select f() as v from s", "int", "int immutable"),
        ("postgres", "create function f() returns int as 'select 1'; select f() as v from s", "'select", "'SELECT "),
        ("postgres", "create table t (a int); copy t from 'a.csv'; select a from t", "copy t", 'COPY "t"'),
        ("postgres", "select f(a) as v from s", "f(", '"f"('),
        ("snowflake", "select f.value as v from s, lateral flatten(input => a) f", "input => ", ""),
        ("spark", "create table t (a int) location '/p' comment 'old'; select a from t", "old", "new"),
        (
            "clickhouse",
            "create table t engine = SummingMergeTree order by k as select k from s",
            "order by",
            "ORDER BY",
        ),
        ("mysql", "select concat(a, _utf8 ' ') as v from s", "_utf8", "_UTF8"),
        ("mysql", "select a from s", "select", "select sql_no_cache"),
        ("duckdb", "select a + interval 7 day as v from s", "7 day", "'7 days'"),
        ("postgres", "select lower(a) as v, count(*) as n from elsewhere group by v", "by v", "by 1"),
        ("duckdb", "select a / 100 as a from elsewhere e where a > 0", "where a", "where e.a"),
    ],
)
def test_an_edit_that_cannot_gives_no_finding(dialect, script, old, new):
    assert changed(script, old, new, dialect) == []


def test_a_new_cast_in_another_spelling_leaves_the_others_alone():
    script = "select cast(a as float) as x, b::float as y from s"
    edit = ", cast(k as double) as z, k::real as w from"
    assert changed(script, " from", edit, "snowflake") == [f"non-breaking column-added x.{name}" for name in "wz"]


def test_an_update_changes_only_its_columns():
    script = "create table t as select k, a, b from s; update t set a = 0 where b < 5"
    assert changed(script, "< 5", "< 6") == ["breaking column-changed t.a"]


def test_a_new_column_through_ddl_and_load_is_an_addition():
    files = {"ddl": "create table t (k int, x int)", "load": "truncate t; insert into t (k, x) select k, a from s"}
    edit = {
        "ddl": "create table t (k int, x int, y int)",
        "load": "truncate t; insert into t (k, x, y) select k, a, b from s",
    }
    assert findings(files, edit, tables=TABLES) == ["non-breaking column-added t.y"]


def test_reading_a_table_before_it_is_loaded_differs_from_after():
    report = "create table r as select x from t;"
    assert changed(FILL + report, FILL + report, report + FILL) == ["breaking settings-changed r"]


def test_the_order_of_calls_counts_where_one_procedure_reads_what_another_writes():
    script = f"create proc a as {FILL}\ngo\ncreate proc b as insert r (x) select x from t\ngo\nexec a exec b"
    assert changed(script, "exec a exec b", "exec b exec a", "tsql") == ["breaking settings-changed r"]


def test_a_load_that_is_read_and_then_replaced_still_counts():
    script = f"{FILL} create table r as select x from t; truncate t; insert into t (x) select c from u"
    assert "breaking column-changed t.x" in changed(script, "select a", "select b")


def test_one_script_cannot_undo_another():
    files = {"full": f"truncate t; {FILL}", "other": "truncate t; insert into t (x) select c from u"}
    assert feeds(read(files, tables=TABLES)) == {"s.a > t.x", "u.c > t.x"}


def test_a_finding_is_in_the_file_of_the_statement():
    files = {"ddl": "create table t (x int)", "load": "-- nightly\n\ninsert into t\nselect\n  a * 2\nfrom s"}
    old, new = read(files, tables=TABLES), read(files | {"load": files["load"].replace("2", "3")}, tables=TABLES)
    assert [(found.path, found.line) for found in lineage_diff(old, new).findings] == [("load.sql", 5)]


def test_tables_may_load_each_other():
    assert problems(read({"x": "insert into a (n) select n from b; insert into b (n) select n from a"})) == []


def test_a_temporary_table_can_outlive_its_file():
    files = {"a": "create temp table w as select a as v from s", "b": "create table t as select v from w"}
    assert feeds(read(files, tables=TABLES)) == {"s.a > t.v"}


def test_a_function_reads_its_tables():
    files = {
        "t": "create table rates (r int, old int)",
        "f": "create function rate() returns int language sql as $$ select r from rates $$",
        "v": "select rate() as r from s",
    }
    assert breaking(files, {"t": "create table rates (old int)"}, tables=TABLES) == ["column-removed rates.r"]


def test_each_unknown_statement_has_its_line_and_spares_the_others():
    lineage = read({"x": f"grant all on s to r;\nfrobnicate t;\n{FILL}\nexecute q;"}, tables=TABLES)
    assert problems(lineage) == ["unsupported-statement x.sql:2", "dynamic-sql x.sql:4"]
    assert feeds(lineage) == {"s.a > t.x"}


def test_a_table_written_by_a_statement_that_does_not_parse_is_opaque():
    lineage = read({"x": f"{FILL}\nupdate t set x = (;"}, tables=TABLES)
    assert (lineage.nodes["model.t"].analysis, problems(lineage)) == ("opaque", ["parse-error x.sql:2"])


def test_credentials_in_a_load_stay_out_of_the_artifact():
    script = f"copy t from 's3://b/x' credentials 'aws_secret=hunter2'; {FILL}"
    assert "hunter2" not in lineage_json(read({"x": script}, "redshift", TABLES))


def test_a_large_block_of_rows_is_kept_as_a_digest():
    script = f"create table t (a int); insert into t values {', '.join(f'({n})' for n in range(3000))}; select a from t"
    assert len(lineage_json(read({"x": script}))) < 5000
    assert changed(script, "(7)", "(-7)") == ["breaking settings-changed t"]


def test_a_file_that_nests_without_end_is_a_diagnostic():
    assert problems(read({"x": "begin " * 200_000}, "tsql")) == ["limit-exceeded x.sql:1"]
