"""Files that include files, and procedures that call procedures."""

import pytest

from tests.plain.repository import findings, problems, read

FILL, PRUNE = "insert into t (x) select a from s;", "delete from t where x < 0;"
WRITERS = {"load/fill": FILL, "load/prune": PRUNE}


@pytest.mark.parametrize(
    ("dialect", "command"),
    [
        ("postgres", "\\i load/{}.sql"),
        ("postgres", "\\ir '../load/{}.sql'"),
        ("tsql", ":r .\\load\\{}.sql"),
        ("oracle", "@@{}"),
        ("mysql", "source load/{}.sql;"),
        ("duckdb", ".read load/{}.sql"),
        ("snowflake", "!source load/{}.sql"),
    ],
)
def test_the_order_of_two_files_that_write_one_table_counts(dialect, command):
    def running(*names):
        return {"all": "".join(f"{command.format(name)}\n" for name in names)}

    before = WRITERS | running("fill", "prune")
    assert problems(read(before, dialect)) == []
    assert findings(before, running("prune", "fill"), dialect) == ["breaking settings-changed t"]
    assert findings(before, running("fill"), dialect) == ["breaking settings-changed t"]


def test_the_order_of_files_counts_only_where_one_reads_the_other():
    files = {name: f"create table {name} as select a from {table}" for name, table in ("ms", "nm", "os")}
    before = files | {"all": "\\i m.sql\n\\i n.sql\n\\i o.sql\n"}
    assert findings(before, {"all": "\\i n.sql\n\\i m.sql\n\\i o.sql\n"}) == ["breaking settings-changed n"]
    assert findings(before, {"all": "\\i o.sql\n\\i m.sql\n\\i n.sql\n"}) == []


def test_a_file_of_the_same_name_in_another_folder_is_not_the_included_one():
    before = WRITERS | {"all": "\\i old/fill.sql\n\\i old/prune.sql\n"}
    assert findings(before, {"all": "\\i old/prune.sql\n\\i old/fill.sql\n"}) == []


@pytest.mark.parametrize(("old", "new"), [("low 1", "low 2"), ("to north", "to south"), (":full", ":quick")])
def test_what_an_included_file_is_given_counts(old, new):
    script = "\\set low 1\n\\set idle 1\nset search_path to north;\n\\if :full\n\\i v.sql\n\\endif\n"
    before = {"all": script, "v": "create view v as select a from s where a > :low"}
    assert findings(before, {"all": script.replace(old, new)}) == ["breaking settings-changed v"]
    assert findings(before, {"all": script.replace("idle 1", "idle 2")}) == []


def test_the_order_and_number_of_calls_count():
    before = {"p": f"create proc p as {FILL}", "q": f"create proc q as {PRUNE}", "run": "exec p; exec q"}
    for calls in ("exec q; exec p", "exec p", "exec p; exec p; exec q"):
        assert findings(before, {"run": calls}, "tsql") == ["breaking settings-changed t"]


def test_a_variable_given_to_a_procedure_counts():
    before = {"p": "create proc p @n int as insert t (x) select a * @n from s", "run": "declare @n int = 1 exec p @n"}
    assert findings(before, {"run": "declare @n int = 2 exec p @n"}, "tsql") == ["breaking settings-changed t"]


def test_a_query_that_only_calls_a_function_is_a_call():
    script = f"select pg_sleep(1); select now();\nselect load_elsewhere(1);\n{FILL}"
    assert problems(read({"x": script})) == ["unsupported-statement x.sql:2"]
