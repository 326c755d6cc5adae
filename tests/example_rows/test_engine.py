"""What the repository's SQL can and cannot do in the engine."""

import subprocess
import sys
from decimal import Decimal

import pytest

from lineage_gate.example_rows.engine import Engine, EngineStopped, QueryFailed, QueryRefused


@pytest.fixture(scope="module")
def engine():
    with Engine() as started:
        yield started


def test_a_select_reads_loaded_rows_under_any_names(engine):
    engine.load('or"ders; --', {"a b": "integer", "price": "decimal(9, 2)"}, [(1, 2.5), (None, "3")])
    result = engine.select('select * from "or""ders; --"; -- the end')
    assert result == (("a b", "price"), ("INTEGER", "DECIMAL(9,2)"), [(1, Decimal("2.5")), (None, 3)])


def test_a_reset_forgets_the_tables(engine):
    engine.load("t", {"a": "integer"}, [])
    engine.reset()
    with pytest.raises(QueryFailed, match="does not exist"):
        engine.select("from t")


def test_a_type_cannot_hold_a_statement(engine):
    with pytest.raises(QueryFailed):
        engine.load("t", {"a": "integer); create table planted (b integer"}, [])
    assert engine.execute("from duckdb_tables() where table_name = 'planted'").rows == []


def test_the_time_zone_and_calendar_are_not_the_machines(monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Bangkok")
    monkeypatch.setenv("LC_ALL", "th_TH.UTF-8")
    with Engine() as engine:
        result = engine.select("select timestamptz '2024-01-01 00:00:00+02' as a, year(a) as b;")
    assert result.rows == [("2023-12-31 22:00:00+00", 2023)]


def test_the_settings_shut_out_the_network_and_extensions(engine):
    off = "enable_external_access autoinstall_known_extensions autoload_known_extensions python_enable_replacements"
    wanted = dict.fromkeys(off.split(), "false") | {"lock_configuration": "true", "threads": "1", "temp_directory": ""}
    assert wanted.items() <= dict(engine.execute("select name, value from duckdb_settings()").rows).items()


@pytest.mark.parametrize(
    "sql",
    [
        "from read_csv('{folder}/rows.csv')",
        "from '{folder}/rows.csv'",
        "from read_text('{folder}/rows.csv')",
        "from glob('{folder}/*')",
        "copy (select 1) to '{folder}/written.csv'",
        "attach '{folder}/written.db'",
        "export database '{folder}/written'",
        "load '{folder}/rows.csv'",
        "set enable_external_access = true",
        "set memory_limit = '9GB'",
    ],
)
def test_files_and_settings_are_out_of_reach_even_without_the_vetting(engine, tmp_path, sql):
    (tmp_path / "rows.csv").write_text("a\n1\n")
    with pytest.raises(QueryFailed):
        engine.select(sql.format(folder=tmp_path))
    with pytest.raises(QueryFailed, match=r"disabled|locked"):
        engine.execute(sql.format(folder=tmp_path))
    assert [path.name for path in tmp_path.iterdir()] == ["rows.csv"]


@pytest.mark.parametrize(
    "sql",
    [
        "",
        "select 1; select 2",
        "select 1; create table t (a int)",
        "create table t as select 1",
        "pragma version",
        "explain analyze select 1",
        "call duckdb_settings()",
        "from (show tables)",
        "select getenv('HOME')",
        "select (select max(value) from duckdb_settings())",
        'with a as (from SYSTEM.main."DuckDB_Extensions"()) from a',
        "from pg_settings",
        "from pragma_database_list",
        "from information_schema.tables",
        "from pragma_platform()",
        "from query('from duckdb_' || 'settings()')",
        "from query_table('pg_settings')",
        "from histogram_values(pg_settings, setting)",
        "select current_setting('secret_directory')",
        "select ('secret_directory').current_setting()",
        "select list_transform([1], lambda x: version())",
        "select json_serialize_plan('select version()')",
        "select now()",
        "select current_date",
        "select age(timestamp '2020-01-01')",
        "select 1 order by random()",
        "select uuid()",
        "from range(9) using sample 1",
        "select sleep_ms(99999)",
        "from range(1000000000000)",
    ],
)
def test_what_is_not_one_repeatable_select_is_refused(engine, sql):
    with pytest.raises(QueryRefused):
        engine.select(sql)


@pytest.mark.parametrize(
    "sql",
    [
        "with pg_orders as (select 1 as version) select version from pg_orders",
        "with tables as (select 'now()' as random) select 1 from tables where random = 'now()'",
        "select n from unnest([1]) as t(n), range(1)",
        "select day(age(timestamp '2020-01-02', timestamp '2020-01-01'))",
    ],
)
def test_what_only_looks_like_it_runs(engine, sql):
    assert engine.select(sql).rows == [(1,)]


@pytest.mark.parametrize(
    "sql",
    [
        "with recursive r(n) as (select 1 union all select n from r) select count(*) from r",
        "select sum(hash(range)) from range(1000000000000)",
        "select length(repeat('x', 3000000000))",
    ],
)
def test_a_runaway_query_costs_only_itself(sql):
    with Engine(query_seconds=0.2) as engine:
        with pytest.raises(EngineStopped):
            engine.select(sql)
        assert engine.select("select 1").rows == [(1,)]


def test_a_worker_outlives_a_runaway_query_and_imports_nothing_of_duckdb_or_the_repository(tmp_path):
    (tmp_path / "duckdb.py").write_text("raise SystemExit")
    program = """if True:
        import sys
        from lineage_gate.example_rows.engine import Engine, EngineStopped
        from lineage_gate.runtime import on_deep_stack, task, worker

        def command():
            with task("a model", "key"), Engine(query_seconds=0.2) as engine:
                try:
                    engine.select("select sum(hash(range)) from range(1000000000000)")
                except EngineStopped:
                    print(engine.select("select 7").rows, "duckdb" in sys.modules)
            return 0

        sys.exit(worker.supervised(on_deep_stack(command)))
    """
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout == "[(7,)] False\n"
