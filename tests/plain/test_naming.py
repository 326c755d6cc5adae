from lineage_gate import extract_lineage, lineage_json
from tests.plain.repository import columns, feeds, findings, problems, read
from tests.support.projects import write


def test_bare_queries_read_each_other_by_file_name_in_any_order():
    lineage = read({"a": "select total from z", "z": "select sum(amount) as total from orders"}, "generic")
    assert feeds(lineage) == {"orders.amount > z.total", "z.total > a.total"}
    assert list(lineage.nodes) == ["model.a", "model.z", "source.orders"]


def test_a_qualified_name_can_mean_a_file():
    lineage = read({"x/age": "select y from `p.raw.people`", "x/old": "select y from `p.derived.age`"}, "bigquery")
    assert feeds(lineage) == {"p.raw.people.y > age.y", "age.y > old.y"}


def test_a_raw_table_is_not_the_file_that_is_built_from_it():
    files = {
        "stg_orders": "select id from raw.orders",
        "orders": "select id from analytics.stg_orders",
        "report": "select id from analytics.orders",
    }
    lineage = read(files)
    assert feeds(lineage) == {"raw.orders.id > stg_orders.id", "stg_orders.id > orders.id", "orders.id > report.id"}
    assert problems(lineage) == []


def test_a_file_can_read_the_table_that_it_is_named_after():
    assert feeds(read({"orders": "select id from raw.orders"})) == {"raw.orders.id > orders.id"}
    lineage = read({"orders": "select id + 1 as id from orders"})
    assert ("source.orders", "id", "model.orders", "id", "derived") in lineage.edges


def test_files_of_one_name_take_their_folders():
    lineage = read({"raw/orders": "select 1 as id", "mart/orders": "select id from raw.orders"})
    assert feeds(lineage) == {"raw.orders.id > mart.orders.id"}


def test_a_file_called_query_takes_its_folders_name():
    assert "model.daily" in read({"sales/daily/query": "select 1 as n"}).nodes
    files = {"sales/daily/query": "select 1 as n", "mart/daily/view": "select n from `p.sales.daily`"}
    assert feeds(read(files, "bigquery")) == {"sales.daily.n > mart.daily.n"}


def test_a_bare_name_means_the_only_table_of_that_name():
    lineage = read({"t": "create table raw.t (a int)", "v": "create view mart.v as select * from t"})
    assert feeds(lineage) == {"raw.t.a > mart.v.a"}


def test_a_table_created_with_no_schema_may_be_read_with_one():
    files = {"t": "create table t (a int)", "v": "create view v as select * from app.t"}
    assert feeds(read(files)) == {"t.a > v.a"}
    assert feeds(read(files | {"v": "create view v as select o.z from t, old.t as o"})) == {"old.t.z > v.z"}


def test_triggers_of_one_name_on_two_tables_are_two_nodes():
    script = "".join(f"create trigger stamp before update on {table} execute function f();" for table in "ab")
    assert list(read({"x": script}).nodes) == ["model.a.stamp", "model.b.stamp"]


def test_a_clients_command_is_one_only_between_statements():
    script = "REM it's a view\nPROMPT go\nCREATE VIEW v AS SELECT\nremark ,\nprompt\nFROM t;\nDISCONNECT"
    lineage = read({"x": script}, "oracle")
    assert (feeds(lineage), problems(lineage)) == ({"t.remark > v.remark", "t.prompt > v.prompt"}, [])


def test_a_cycle_of_views_is_reported():
    lineage = read({"a": "create view a as select x from b", "b": "create view b as select x from a"})
    assert problems(lineage) == ["cycle a.sql:1"]


def test_ddl_gives_columns_types_and_keys():
    ddl = """
        CREATE TABLE [dbo].[t] ([id] [int] NOT NULL, [price] [decimal](9, 2) NULL DEFAULT 0, [key] varchar(3) UNIQUE,
            CONSTRAINT [pk] PRIMARY KEY CLUSTERED ([id] ASC) WITH (PAD_INDEX = OFF) ON [PRIMARY]) ON [PRIMARY]
        GO
    """
    table = read({"t": ddl}, "tsql").definitions["source.dbo.t"]
    assert [(c.name, c.type) for c in table.columns] == [
        ("id", "int"),
        ("price", "decimal(9, 2)"),
        ("key", "varchar(3)"),
    ]
    assert (table.closed, table.keys, table.sql) == (True, (("id",), ("key",)), None)


def test_nested_types_are_one_column():
    lineage = read({"t": "create table d.t (a struct<x int64, y array<string>>, b int64)"}, "bigquery")
    assert columns(lineage, "source.d.t") == ["a", "b"]


def test_a_primary_key_from_a_dump_makes_a_lookup_harmless():
    files = {
        "dump": "create table o (id int, c int); create table c (id int, name text);"
        "alter table only c add constraint c_pkey primary key (id);",
        "v": "create view v as select o.id from o",
    }
    edit = {"v": "create view v as select o.id, c.name from o left join c on c.id = o.c"}
    assert findings(files, edit) == ["non-breaking column-added v.name"]


def test_two_different_definitions_are_a_diagnostic_and_equal_ones_are_not():
    files = {"a": "create view v as select 1 as x", "b": "\ncreate view v as select 2 as x"}
    assert problems(read(files)) == ["duplicate-name b.sql:2"]
    assert findings(files, {"b": "create view v as select 3 as x"}) == ["breaking broken-reference v"]
    assert problems(read(files | {"b": "CREATE VIEW v AS SELECT 1 AS x;"})) == []
    assert problems(read({"a": "create table t (x int)", "b": "create table t (y int)"})) == ["duplicate-name b.sql:1"]


def test_databases_tell_tables_apart_only_when_they_must():
    one = "USE north\nGO\nCREATE TABLE dbo.t (a int)"
    assert list(read({"a": one}, "tsql").nodes) == ["source.dbo.t"]
    lineage = read({"a": one, "b": one.replace("north", "south"), "v": "SELECT a FROM south.dbo.t"}, "tsql")
    assert feeds(lineage) == {"south.dbo.t.a > v.a"}


def test_ordinary_edits_keep_ids_and_give_no_finding():
    files = {"views/v": "create view v as select a from t", "tables": "create table t (a int);"}
    edits = [
        {"views/v": None, "other/place": files["views/v"]},
        {"views/v": "drop view if exists v; CREATE OR REPLACE VIEW V AS SELECT a FROM public.t; grant all on v to x"},
        {"views/v": "create materialized view v as select a from t"},
        {"views/v": None, "v": "select a from t"},
        {"views/v": None, "tables": f"{files['tables']} {files['views/v']}; create index i on t (a)"},
        {"tables": "create table if not exists t (\n  a INTEGER -- note\n);"},
    ]
    assert [findings(files, edit) for edit in edits] == [[]] * len(edits)


def test_declaring_a_table_that_was_only_read_does_not_break():
    found = findings({"v": "select a from t"}, {"t": "create table t (a int, b int)"})
    assert not [text for text in found if text.startswith("breaking")]


def test_ad_hoc_queries_do_not_make_a_view_private():
    files = {"v": "create view v as select a, b from t", "checks": "select a from v; select count(*) as n from v;"}
    assert [node.id for node in read(files).nodes.values() if node.kind == "exposure"] == [
        "exposure.checks#1",
        "exposure.checks#2",
    ]
    assert findings(files, {"v": "create view v as select a, b + 1 as b from t"}) == ["breaking column-changed v.b"]


def test_a_query_at_the_end_of_a_script_does_not_make_its_table_private():
    script = "create table t as select a, b from s; select count(*) as n from t;"
    assert "breaking column-changed t.b" in findings({"x": script}, {"x": script.replace(" b ", " b + 1 as b ")})


def test_placeholders_take_the_configs_values(tmp_path):
    files = {"lineage-gate.yml": "vars: {env: prod}", "v.sql": "create view ${env}.v_${env} as select a from $(db).t"}
    assert feeds(extract_lineage(write(tmp_path, files), cache=False)) == {"__db__.t.a > prod.v_prod.a"}


def test_files_as_windows_tools_save_them(tmp_path):
    text = "CREATE VIEW dbo.v AS\nSELECT [größe] FROM dbo.t\nGO\nCREATE VIEW dbo.w AS SELECT * FROM dbo.v\nGO\n"
    saved = [
        text.encode(),
        text.replace("\n", "\r\n").encode("utf-16"),
        text.encode("utf-8-sig"),
        text.encode("cp1252"),
    ]
    folders = [write(tmp_path / str(index), {"Vué 1.SQL": data}) for index, data in enumerate(saved)]
    lineages = [extract_lineage(folder, "tsql", cache=False) for folder in folders]
    assert feeds(lineages[0]) == {"dbo.t.größe > dbo.v.größe", "dbo.v.größe > dbo.w.größe"}
    assert len({lineage_json(lineage) for lineage in lineages}) == 1
