"""LookML's views and fields: what each reads, and which edits are findings."""

from pathlib import Path

import pytest

from lineage_gate.model import Graph, Place, reachable
from lineage_gate.project.loading import load_side
from tests.support.cli import run
from tests.support.projects import write

MODEL, ORDERS, REFINED, OTHERS = (
    f"looker/{name}.lkml" for name in ("shop.model", "orders.view", "more", "others.view")
)
COLUMNS = "id, buyer_id, amount, cost, status, placed, sent, lat, lon, size, rank, tax, ref, a_name, b_name, spare"
PROJECT = {
    "lineage-gate.yml": "dialect: duckdb\n",
    "orders.sql": f"select {COLUMNS} from raw.orders",
    "report.sql": "select id from orders",
    "people.sql": "select id, name, town, age from raw.people",
    "staff.sql": "select id, name from raw.staff",
    "looker/manifest.lkml": 'constant: SCHEMA { value: "Your schema" }\nconstant: RATE { value: "0.2" }\n'
    'constant: FIRST { value: "a" }',
    MODEL: """
connection: "warehouse"
include: "*.view"
include: "/more.lkml"
explore: orders {
  join: buyer { from: people sql_on: ${orders.buyer_id} = ${buyer.id} ;; }
}
""",
    ORDERS: """
view: orders {
  sql_table_name: "@{SCHEMA}"."orders" ;;
  dimension: id { primary_key: yes }
  dimension: buyer_id { sql: buyer_id ;; }
  dimension: amount { type: number sql: ${TABLE}.amount ;; }
  dimension: cost { type: number sql: ${TABLE}.spare ;; }
  dimension: status {
    label: "Status"
    # sql: ${TABLE}.spare ;;
    order_by_field: status_rank
  }
  dimension: status_rank { sql: case when ${status} = 'paid' then orders.rank end ;; }
  dimension: taxed { sql: ${TABLE}.tax * @{RATE} -- + ${gone} + ${taxed} + ${TABLE}.spare
    ;; }
  dimension: band { type: tier tiers: [0, 10] style: integer sql: ${amount} ;; }
  dimension: bulk { case: { when: { sql: ${TABLE}.size > 9 ;; label: "It's big" } else: "small" } }
  dimension: place { type: location sql_latitude: ${TABLE}.lat ;; sql_longitude: ${TABLE}.lon ;; }
  dimension: away { type: distance start_location_field: place end_location_field: place units: meters }
  dimension: buyer_town { sql: ${buyer.town} || buyer.age ;; }
  dimension_group: placed { type: time timeframes: [raw, date, month] }
  dimension_group: sent { type: time sql: ${TABLE}.sent ;; }
  dimension_group: wait { type: duration intervals: [day] sql_start: ${placed_raw} ;; sql_end: ${sent_raw} ;; }
  dimension: is_late { type: yesno sql: ${days_wait} > 3 ;; }
  parameter: pick { type: unquoted default_value: "@{FIRST}"
    allowed_value: { value: "a" } allowed_value: { value: "b" } }
  dimension: picked { sql: {% if pick._is_filtered %} {% parameter pick %}_name {% else %} 'none' {% endif %} ;; }
  filter: since { type: date }
  measure: count { type: count }
  measure: takings {
    description: "All of it"
    type: sum
    sql: ${amount} ;;
  }
  measure: late_takings { type: sum sql: ${amount} ;; filters: [is_late: "yes", bulk: "small,other"] }
  measure: old_count { type: count filters: { field: placed_date value: "7 days" } }
  measure: once { type: sum_distinct sql: ${cost} ;; sql_distinct_key: ${TABLE}.ref ;; }
  measure: once_by_key { type: average_distinct sql: ${cost} ;; }
  measure: bands { type: list list_field: band }
  measure: top { type: percentile percentile: 90 sql: ${cost} ;; }
  measure: before { type: period_over_period based_on: takings based_on_time: placed_month period: month }
  measure: share { type: percent_of_total sql: ${takings} ;; }
}
""",
    REFINED: """
view: +orders {
  dimension: cost { sql: ${TABLE}.cost ;; }
  measure: top { percentile: 95 }
  dimension: doubled { sql: ${cost} * 2 ;; }
}
""",
    OTHERS: """
view: named {
  extension: required
  dimension: name { sql: upper(${TABLE}.name) ;; }
}
view: people {
  extends: [named]
  dimension: id {}
  dimension: town {}
}
view: staff {
  extends: [named]
  dimension: name { sql: trim(${EXTENDED}) ;; }
}
view: totals {
  derived_table: {
    sql: select buyer_id, sum(amount) as total
      from ${orders.SQL_TABLE_NAME} group by 1 ;;
    persist_for: "1 hour"
  }
  dimension: total {}
}
view: best {
  derived_table: { sql: select max(totals.total) as most from ${totals.SQL_TABLE_NAME} ;; }
  dimension: most {}
}
view: stepped {
  derived_table: { create_process: {
    sql_step: create temp table ages as select age from people ;;
    sql_step: create table ${SQL_TABLE_NAME} as select min(age) as least from ages ;;
  } }
  dimension: least {}
}
view: either {
  sql_table_name: {% if either.town._in_query %} people {% else %} staff {% endif %} ;;
  dimension: id {}
}
""",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory) -> Path:
    write(folder := tmp_path_factory.mktemp("lookml"), PROJECT)
    return folder


@pytest.fixture(scope="module")
def lineage(project):
    return load_side(project)


def columns_read(lineage, field):
    """The columns that a field's value is made from, in the first tables on the way."""
    graph = Graph(lineage)

    def inputs(place):
        edges = graph.edges_into(place.node) if place.node.startswith("cube.") else ()
        return [Place(*edge[:2]) for edge in edges if edge.target_column == place.column and edge.source_column]

    places = reachable([Place(*f"cube.{field}".rsplit(".", 1))], inputs)
    return " ".join(sorted(f"{p.node.partition('.')[2]}.{p.column}" for p in places if not p.node.startswith("cube.")))


def read(folder, files, dialect="duckdb"):
    write(folder, {"lineage-gate.yml": f"dialect: {dialect}\n"} | files)
    return load_side(folder)


def test_a_sound_project_has_no_diagnostics(lineage):
    assert [own.message for own in lineage.diagnostics] == []
    assert "cube.named" not in lineage.nodes


@pytest.mark.parametrize(
    ("field", "columns"),
    [
        ("orders.id", "orders.id"),
        ("orders.buyer_id", "orders.buyer_id"),
        ("orders.doubled", "orders.cost"),
        ("orders.status", "orders.status"),
        ("orders.status:order_by_field", "orders.rank orders.status"),
        ("orders.taxed", "orders.tax"),
        ("orders.bulk", "orders.size"),
        ("orders.away", "orders.lat orders.lon"),
        ("orders.buyer_town", "people.age people.town"),
        ("orders.placed_month", "orders.placed"),
        ("orders.sent_day_of_week", "orders.sent"),
        ("orders.is_late", "orders.placed orders.sent"),
        ("orders.picked", "orders.a_name orders.b_name"),
        ("orders.since", ""),
        ("orders.count", ""),
        ("orders.late_takings", "orders.amount orders.placed orders.sent orders.size"),
        ("orders.old_count", "orders.placed"),
        ("orders.once", "orders.cost orders.ref"),
        ("orders.once_by_key", "orders.cost orders.id"),
        ("orders.bands", "orders.amount"),
        ("orders.before", "orders.amount orders.placed"),
        ("people.name", "people.name"),
        ("staff.name", "staff.name"),
        ("best.most", "orders.amount"),
        ("stepped.least", "people.age"),
        ("either.id", "people.id staff.id"),
    ],
)
def test_a_field_reads_exactly_its_columns(lineage, field, columns):
    assert columns_read(lineage, field) == columns


def checked(project, folder, path, old, new):
    assert old in PROJECT[path]
    write(folder, PROJECT | {path: PROJECT[path].replace(old, new, 1)})
    return run("check", str(project), str(folder), cwd=folder)


@pytest.mark.parametrize(
    ("path", "old", "new", "says"),
    [
        ("orders.sql", "ref, ", "", "once"),
        ("orders.sql", "b_name, ", "", "picked"),
        ("staff.sql", ", name", "", "name"),
        (ORDERS, "    type: sum", "    type: average", "orders.view.lkml:32"),
        (REFINED, "95", "99", "more.lkml:4"),
        (REFINED, "* 2", "* 3", "more.lkml:5"),
        (REFINED, "${cost}", "${price}", "there is no field `price`"),
        (REFINED, "${cost}", "${seller.town}", "there is no view `seller`"),
        (REFINED, "${cost}", "${placed_year}", "there is no field `placed_year`"),
        (REFINED, "${cost}", "${doubled}", "a cycle"),
        (REFINED, "${TABLE}.cost", "${TABLE}.price", "more.lkml:3"),
        (REFINED, "view: +orders {", "view: +orders {{", "more.lkml"),
        (REFINED, "percentile: 95", 'percentile: 95 filters: [status: "paid"]', "orders.top"),
        (MODEL, 'include: "/more.lkml"', "", "orders.cost"),
        (MODEL, '"*.view"', '"orders.view"', "the model does not include"),
        (ORDERS, "type: count }", "type: count required_fields: [status] }", "orders.count"),
        (MODEL, '"warehouse"', '"other"', "shop.connection"),
        (ORDERS, '"@{SCHEMA}"."orders"', "archive.orders", "reads another table: your schema.orders => archive.orders"),
        ("looker/manifest.lkml", "Your schema", "dev", "view orders reads another table"),
        ("looker/manifest.lkml", '"a"', '"b"', "orders.pick"),
        (MODEL, '"warehouse"', '"warehouse" week_start_day: sunday', "shop.week_start_day"),
        ("looker/manifest.lkml", "0.2", "0.3", "orders.taxed"),
        (ORDERS, "'none'", "'all'", "orders.picked"),
        (ORDERS, "[0, 10]", "[0, 20]", "orders.band"),
        (ORDERS, '"small" }', '"tiny" }', "orders.bulk"),
        (ORDERS, "units: meters", "units: feet", "orders.away"),
        (ORDERS, "[raw, date, month]", "[raw, date, month] convert_tz: no", "convert_tz"),
        (ORDERS, "sent { type: time", "sent { type: time timeframes: [raw, date]", "column-removed"),
        (ORDERS, 'is_late: "yes"', 'is_late: "no"', "orders.late_takings"),
        (ORDERS, '"7 days"', '"8 days"', "orders.old_count"),
        (ORDERS, "period: month", "period: year", "orders.before"),
        (ORDERS, 'default_value: "@{FIRST}"', 'default_value: "b"', "orders.pick"),
        (ORDERS, "order_by_field: status_rank", "order_by_field: id", "`order_by_field` of status in view orders"),
        (ORDERS, "amount { type: number", "amount { type: string", "type-changed"),
        (ORDERS, "id { primary_key: yes }", "id {}", "removed `primary_key` in view orders"),
        (ORDERS, "dimension: is_late {", "dimension: is_late { required_access_grants: [staff]", "edit-unchecked"),
        (ORDERS, "view: orders {", "view: orders { new_fangled: yes", "orders.new_fangled"),
        (ORDERS, "measure: share", "measure: Share", "share"),
        (OTHERS, "upper(", "lower(", "staff.name"),
        (OTHERS, "sum(amount)", "max(amount)", "totals.total"),
        (OTHERS, "select age from people", "select age from people where age > 1", "stepped"),
        (OTHERS, "{% else %} staff", "{% else %} orders", "either"),
        (OTHERS, "extends: [named]", "extends: [nameless]", "nameless"),
        (OTHERS, 'persist_for: "1 hour"', "increment_key: total", "increment_key"),
    ],
)
def test_an_edit_that_fails(project, tmp_path, path, old, new, says):
    result = checked(project, tmp_path, path, old, new)
    assert (result.code, says in result.out) == (1, True), result.out + result.err


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (ORDERS, '"All of it"', '"Gross" hidden: yes value_format_name: usd drill_fields: [id] link: { url: "a" }'),
        (ORDERS, "dimension: id { primary_key: yes }", "dimension: id { sql: id ;; type: string primary_key: yes }"),
        (ORDERS, "[0, 10]", "[0.0, 10]"),
        (ORDERS, "[raw, date, month]", "[month, raw, date] convert_tz: yes datatype: timestamp"),
        (ORDERS, '[is_late: "yes", bulk: "small,other"]', '[bulk: "other, small"] filters: [is_late: "Yes"]'),
        (ORDERS, '{ field: placed_date value: "7 days" }', '[orders.placed_date: "7 days"]'),
        (ORDERS, "${days_wait} > 3", "3 < ${orders.days_wait} /* why */"),
        (ORDERS, "${TABLE}.spare ;; }", "${TABLE}.gone ;; }"),
        (ORDERS, "${gone}", "${other}"),
        (ORDERS, '"@{SCHEMA}"."orders"', 'warehouse."@{SCHEMA}".orders'),
        (ORDERS, '"@{SCHEMA}"."orders"', "orders"),
        (REFINED, "+orders {", "+orders { dimension_group: placed { timeframes: [EXTENDED*] }"),
        (ORDERS, "    type: sum\n    sql: ${amount} ;;", "\xa0 type : sum# why\r\n sql : ${amount};;;"),
        (OTHERS, '"1 hour"', '"2 hours" indexes: [total]'),
        (OTHERS, "view: people {", "view: people { sql_table_name: people ;; set: few { fields: [id] }"),
        (MODEL, '"warehouse"', '"warehouse" label: "Shop" datagroup: daily { sql_trigger: select 1 ;; }'),
    ],
)
def test_an_edit_with_no_finding(project, tmp_path, path, old, new):
    result = checked(project, tmp_path, path, old, new)
    assert "0 changes" in result.out, result.out + result.err


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("orders.sql", ", spare", ""),
        (ORDERS, "measure: share {", "measure: part { alias: [share]"),
        (ORDERS, "[raw, date, month]", "[raw, date, month, year]"),
        (ORDERS, "${amount} ;;\n  }", "${TABLE}.amount ;;\n  }"),
        (OTHERS, "dimension: id {}", "dimension: id { primary_key: yes }"),
    ],
)
def test_an_edit_that_passes(project, tmp_path, path, old, new):
    result = checked(project, tmp_path, path, old, new)
    assert result.code == 0, result.out + result.err


def test_moving_views_and_fields_gives_no_finding(project, tmp_path):
    doubled = "  dimension: doubled { sql: ${cost} * 2 ;; }\n"
    orders = PROJECT[ORDERS].replace("  filter:", doubled + "  filter:")
    moved = {ORDERS: None, "looker/sales.view.lkml": orders, REFINED: PROJECT[REFINED].replace(doubled, "")}
    write(tmp_path, PROJECT | moved)
    assert "0 changes" in run("check", str(project), str(tmp_path), cwd=tmp_path).out


def test_artifacts_and_the_cache_give_the_findings_of_the_files(project, tmp_path):
    edited = {REFINED: PROJECT[REFINED].replace("95", "99"), OTHERS: PROJECT[OTHERS].replace("town {}", "city {}")}
    write(tmp_path / "new", PROJECT | edited)
    for name, folder in (("old", project), ("new", tmp_path / "new")):
        run("extract", folder, "-o", f"{name}.json", cwd=tmp_path)
    sides = [(project, "./new", "--no-cache"), (project, "./new"), (project, "./new"), ("old.json", "new.json")]
    found = [run("check", *own, "--format", "json", cwd=tmp_path).json["findings"] for own in sides]
    places = [[(own["rule"], own["message"], own["line"], Path(own["path"]).name) for own in each] for each in found]
    assert places == [places[0]] * 4
    assert {path for *_, path in places[0]} >= {"more.lkml", "others.view.lkml"}


def test_refinements_apply_in_the_order_of_each_models_includes(tmp_path):
    files = {
        "base.view.lkml": "view: v { dimension: x { sql: ${TABLE}.a ;; } }",
        "b.lkml": "view: +v { dimension: x { sql: ${TABLE}.b ;; } }",
        "c.lkml": "view: +v { extends: [parent] dimension: x { sql: ${TABLE}.c ;; } }",
        "parent.view.lkml": "view: parent { extension: required dimension: x { sql: d ;; } dimension: y {} }",
        "all.model.lkml": 'include: "*.view" include: "c.lkml" include: "b.lkml"',
        "plain.model.lkml": 'include: "*.view"',
    }
    lineage = read(tmp_path, files)
    assert [columns_read(lineage, field) for field in ("v.x", "v.y", "plain.v.x")] == ["v.b", "v.y", "v.a"]


def test_a_list_with_extended_keeps_the_items_of_the_parents(tmp_path):
    text = "view: v { dimension_group: at { type: time timeframes: [date] } }\n"
    text += "view: w { extends: [v] dimension_group: at { timeframes: [EXTENDED*, year] } }"
    assert [own.name for own in read(tmp_path, {"a.lkml": text}).nodes["cube.w"].columns] == ["at_date", "at_year"]


def test_a_field_that_takes_another_views_sql_for_its_reference_is_proven_the_same(tmp_path):
    others = "view: b { dimension: y { sql: ${c.z} ;; } } view: c { dimension: z { sql: ${TABLE}.n + 1 ;; } }"
    for name, sql in (("old", "${b.y}"), ("new", "${c.z}")):
        write(tmp_path / name, {"a.lkml": f"view: a {{ dimension: x {{ sql: {sql} ;; }} }} {others}"})
    assert run("check", "./old", "./new", cwd=tmp_path).code == 0


@pytest.mark.parametrize("column", ["orders.amount", "shop.orders.amount", "prod.shop.orders.amount"])
def test_with_no_model_a_column_goes_by_the_end_of_its_tables_name(tmp_path, column):
    fields = "dimension: amount { order_by_field: net } dimension: net { sql: ${TABLE}.amount - 1 ;; }"
    write(tmp_path, {"a.lkml": f"view: orders {{ sql_table_name: prod.shop.orders ;; {fields} }}"})
    impact = run("impact", column, "--format", "json", cwd=tmp_path).json
    assert [own["name"] for own in impact["dimensions"]] == ["orders.amount", "orders.net"]


def test_each_project_has_its_own_views_and_constants(tmp_path):
    view = "view: v { sql_table_name: @{TABLE} ;; dimension: x {} }\nview: w { extends: [v] }"
    files = {f"{name}/v.view.lkml": view for name in "ab"}
    files |= {f"{name}/manifest.lkml": f'constant: TABLE {{ value: "table_{name}" }}' for name in "ab"}
    lineage = read(tmp_path, files)
    assert [columns_read(lineage, field) for field in ("w.x", "b.v.x")] == ["table_a.x", "table_b.x"]
    assert not lineage.diagnostics


@pytest.mark.parametrize(
    ("dialect", "join", "table", "sql"),
    [
        ("bigquery", "sql: LEFT JOIN UNNEST(${orders.lines}) AS orders__lines ;;", "", "${TABLE}.sku"),
        ("bigquery", "sql: , UNNEST(orders.items) orders__lines WITH OFFSET AS n ;;", "", "sku"),
        ("bigquery", "type: cross", "sql_table_name: UNNEST(items) ;;", "orders__lines.sku"),
        ("bigquery", "", "", "(select max(rate) from ${TABLE}.taxes)"),
        ("snowflake", "sql: , LATERAL FLATTEN(input => ${lines}) orders__lines ;;", "", "${TABLE}.value:sku"),
        ("postgres", "sql: LEFT JOIN unnest(${orders.lines}) AS sku ON true ;;", "", "sku"),
        ("duckdb", "sql: ;;", "", "items"),
    ],
)
def test_a_view_with_no_table_reads_what_its_join_does(tmp_path, dialect, join, table, sql):
    views = "view: orders { dimension: lines { sql: ${TABLE}.items ;; } }\n"
    views += f"view: orders__lines {{ {table} dimension: sku {{ sql: {sql} ;; }} }}\n"
    views += f"explore: orders {{ join: orders__lines {{ {join} }} }}" if join else ""
    lineage = read(tmp_path, {"a.model.lkml": views}, dialect)
    assert (columns_read(lineage, "orders__lines.sku"), lineage.diagnostics) == ("orders.items", ())


def test_what_an_imported_project_may_define_is_not_broken(tmp_path):
    text = 'include: "//hub/*.view"\nview: +v { dimension: x { sql: ${y} + ${w.z} ;; } }\nview: u { extends: [w] }'
    diagnostics = read(tmp_path, {"a.model.lkml": text}).diagnostics
    assert (len(diagnostics), any(own.broken for own in diagnostics)) == (4, False)


def test_sql_that_does_not_parse_reads_the_columns_that_it_names(tmp_path):
    files = {"t.sql": "select a, b, c from raw", "t.lkml": "view: t { dimension: x { sql: ${TABLE}.a ?? ( b ;; } }"}
    lineage = read(tmp_path, files)
    assert (columns_read(lineage, "t.x"), [own.broken for own in lineage.diagnostics]) == ("t.a t.b", [False])


def test_a_table_that_statements_fill_is_opaque_and_an_edit_to_it_fails(tmp_path):
    steps = (
        "sql_step: create table ${SQL_TABLE_NAME} (a int) ;; sql_step: insert into ${SQL_TABLE_NAME} select a from t ;;"
    )
    files = {"t.sql": "select a, b from raw"}
    for name, field in (("old", ""), ("labelled", 'label: "A"'), ("edited", "sql: b ;;")):
        view = f"view: v {{ derived_table: {{ create_process: {{ {steps} }} }} dimension: a {{ {field} }} }}"
        write(tmp_path / name, files | {"v.lkml": view})
    assert "0 changes" in run("check", "./old", "./labelled", cwd=tmp_path).out
    assert "model-unverified" in run("check", "./old", "./edited", cwd=tmp_path).out
    assert Graph(load_side(tmp_path / "old")).parents("cube.v") == ["model.t"]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("view: a {\n ; }", 2),
        ("view: a {\n sql_table_name: x }", 2),
        ('view: a {\n\n label: "x }', 3),
        ("view: a {\n dimension: b {\n}", 3),
        ("view: a {}\n}", 2),
        ("view: a {\n set: s { fields: [a b] } }", 2),
        ("a: {" * 5000, 1),
    ],
    ids=range(7),
)
def test_a_file_that_is_not_lookml_is_a_diagnostic_with_its_line(tmp_path, text, line):
    lineage = read(tmp_path, {"bad.lkml": text, "good.lkml": "view: b { dimension: x {} }"})
    assert [(own.code, own.path, own.line) for own in lineage.diagnostics] == [("unread-file", "bad.lkml", line)]
    assert columns_read(lineage, "b.x") == "b.x"


@pytest.mark.parametrize(
    "text",
    [
        "view: a { extends: [b] } view: b { extends: [a] }",
        "view: a { derived_table: { sql: select * from ${a.SQL_TABLE_NAME} ;; } }",
        "view: a { dimension: x { type: location } }",
        "view: a { dimension: x { sql: {% if y %} 1 ;; } }",
        "view: +a { dimension: x {} }",
    ],
)
def test_a_view_that_looker_refuses_is_broken(tmp_path, text):
    assert any(own.broken for own in read(tmp_path, {"a.lkml": text}).diagnostics)
