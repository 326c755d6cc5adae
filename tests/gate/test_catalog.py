"""`--catalog` and `drift`, on exports of a real warehouse."""

import csv
import json

import pytest

from lineage_gate import InputError, extract_lineage
from tests.gate.samples import findings
from tests.gate.warehouse import FILES, columns_after
from tests.support.cli import run
from tests.support.projects import write

HEADER = "table_schema,table_name,column_name,ordinal_position,data_type\n"
ROWS = 'raw,orders,id,1,integer\nraw,orders,amount,2,"decimal(10,2)"\n'
STAR = {"all": "select * from raw.orders"}


def columns_with(tmp_path, content, models=STAR, node="source.raw.orders"):
    lineage = extract_lineage(models, catalog=write(tmp_path, {"catalog": content}) / "catalog")
    return [(column.name, column.type) for column in lineage.nodes[node].columns]


@pytest.mark.parametrize(
    "content",
    [
        HEADER + ROWS,
        (HEADER.upper() + ROWS).replace("\n", "\r\n").encode("utf-16"),
        "Columns of raw\n\n" + HEADER + "".join(reversed(ROWS.splitlines(keepends=True))) + ",,,,\n" + HEADER + ROWS,
        "sep=;\nTable Name;Column Name;Data Type;Table Schema\norders;id;integer;RAW\nORDERS;amount;decimal(10,2);raw",
        b" table_name | column_name | data_type\n----+----+----\n orders | id | integer\n"
        b" orders | amount | decimal(10,2)\n(2 rows)\n",
        "table_name,column_name,data_type,numeric_precision,numeric_scale\norders,id,integer,32,0\n"
        "orders,amount,decimal,10.0,2.0\n",
        json.dumps(list(csv.DictReader((HEADER + ROWS).splitlines()))),
    ],
    ids=["clean", "windows", "title and repeats", "spreadsheet", "psql", "sizes apart", "json rows"],
)
def test_an_export_reads_however_it_was_saved(tmp_path, content):
    assert columns_with(tmp_path, content) == [("id", "integer"), ("amount", "decimal(10,2)")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no header"),
        ("id,amount\n1,2\n", "has no header"),
        (HEADER, "lists no columns"),
        (HEADER + ROWS.replace('"', ""), "catalog:3: this row does not fit the header"),
        (HEADER + ROWS + "raw,ord", "catalog:4: this row does not fit the header"),
        (HEADER + ROWS.replace(",integer", ',"integer'), "catalog:2: this row does not fit the header"),
        (HEADER + "raw,orders,,1,int\n", "catalog:2: this row has no `column_name`"),
        (HEADER + ROWS + "raw,orders,id,1,text\n", "has another type on line 2"),
        ("table_catalog," + HEADER + "a,raw,orders,x,1,int\nb,raw,orders,y,1,int\n", "a.raw.orders or b.raw.orders"),
        ('{"metadata": {"dbt_schema_version": "x/catalog/v1.json"}, "nodes": {"x": 1}}', "not a valid dbt catalog"),
        ('{"metadata": {"dbt_schema_version": "x/catalog/v1.json"}, "errors": ["denied"]}', "is incomplete"),
    ],
)
def test_a_bad_catalog_is_named_with_its_fault(tmp_path, content, message):
    with pytest.raises(InputError) as caught:
        columns_with(tmp_path, content)
    assert message in str(caught.value)


def test_a_table_of_another_schema_and_the_fields_of_a_struct_are_not_taken(tmp_path):
    assert columns_with(tmp_path, HEADER + ROWS.replace("raw", "archive")) == [("*", None)]
    nested = HEADER + "raw,orders,address,1,STRUCT<city STRING>\nraw,orders,address.city,2,STRING\n"
    assert [name for name, _ in columns_with(tmp_path, nested)] == ["address"]


@pytest.fixture
def project(tmp_path):
    columns_after("", tmp_path / "old.csv")
    return write(tmp_path, FILES)


def test_a_catalog_closes_sources_for_stars_and_for_typos(project):
    assert "unexpanded-star" in run("extract", cwd=project).err
    assert run("extract", "--catalog", "old.csv", cwd=project).json["diagnostics"] == []

    run("extract", "-o", "lineage.json", cwd=project)
    assert findings(run("check", "lineage.json", "--catalog", "old.csv", "--format", "json", cwd=project)) == []
    write(project, {"models/new.sql": "select amuont from {{ source('raw', 'orders') }}"})
    assert run("check", "lineage.json", cwd=project).code == 0
    result = run("check", "lineage.json", "--catalog", "old.csv", cwd=project)
    assert (result.code, "unknown column `amuont`" in result.out) == (1, True)


def drift(project, statements, *flags):
    columns_after(statements, project / "new.csv")
    return run("drift", "old.csv", "new.csv", "--format", "json", *flags, cwd=project)


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("", []),
        ("alter table raw.orders drop amount", [("column-removed", "breaking", "source.raw.orders", "amount")]),
        ("alter table raw.orders drop note", [("column-removed", "breaking", "source.raw.orders", "note")]),
        (
            "alter table raw.orders alter amount type text",
            [("type-changed", "breaking", "source.raw.orders", "amount")],
        ),
        ("alter table raw.orders add extra int", [("column-added", "non-breaking", "source.raw.orders", "extra")]),
        ("alter table raw.unread drop spare", [("column-removed", "non-breaking", "source.raw.unread", "spare")]),
        ("drop table raw.orders", [("node-removed", "breaking", "source.raw.orders", None)]),
        ("drop table raw.unread", [("node-removed", "non-breaking", "source.raw.unread", None)]),
        ("create table raw.refunds (id int)", [("node-added", "non-breaking", "source.raw.refunds", None)]),
    ],
)
def test_drift_is_classified_by_what_the_project_reads(project, statements, expected):
    result = drift(project, statements)
    assert findings(result) == expected
    assert result.code == any(severity == "breaking" for _, severity, *_ in expected)


def test_drift_shows_where_a_column_is_declared_and_what_it_reaches(project):
    run("extract", "-o", "lineage.json", cwd=project)
    for flags in ([], ["--artifact", "lineage.json"]):
        [finding] = drift(project, "alter table raw.orders alter amount type text", *flags).json["findings"]
        assert (finding["path"], finding["line"]) == ("models/properties.yml", 8)
        reached = {(place["node"], place["column"]) for place in finding["impact"]}
        assert {("model.orders", "total"), ("snapshot.history", "total"), ("exposure.board", None)} <= reached
        assert ("model.orders", "due_at") not in reached
    for format in ("text", "markdown"):
        assert "board" in run("drift", "old.csv", "new.csv", "--format", format, cwd=project).out
    assert run("drift", "old.csv", "new.csv", "--fail-on", "none", cwd=project).code == 0


def test_another_database_case_or_spelling_of_a_type_is_no_drift(project):
    text = (project / "old.csv").read_text()
    write(project, {"new.csv": text.replace("memory,", "copy,").replace("INTEGER", "INT").upper()})
    assert findings(run("drift", "old.csv", "new.csv", "--format", "json", cwd=project)) == []


def test_a_models_table_counts_in_whichever_schema_it_lies(project):
    tables = (
        "create schema a; create schema b; create table a.scaled (id int, scaled int); create table b.scaled (id int);"
    )
    columns_after(tables, project / "old.csv")
    assert findings(drift(project, tables + "alter table a.scaled drop scaled")) == [
        ("column-removed", "breaking", "source.a.scaled", "scaled")
    ]


def test_with_no_project_every_column_counts_as_consumed(tmp_path):
    columns_after("", tmp_path / "old.csv")
    result = drift(tmp_path, "alter table raw.unread drop spare")
    assert (result.code, result.json["findings"][0]["path"]) == (1, "new.csv")
    assert "every column counts as consumed" in result.err
