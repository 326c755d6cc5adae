"""LookML's explores and dashboards: which tiles a column reaches, and which edits fail."""

import json
from pathlib import Path

import pytest

from tests.support.cli import run
from tests.support.projects import write

MODEL, VIEWS, BOARD = "looker/shop.model.lkml", "looker/all.view.lkml", "looker/sales.dashboard.lookml"
PROJECT = {
    "lineage-gate.yml": "dialect: duckdb\n",
    "orders.sql": "select id, buyer_id, seller_id, amount, status, tenant, day, is_test, note from raw.orders",
    "people.sql": "select id, name, country_code, is_live from raw.people",
    "countries.sql": "select code, region from raw.countries",
    "old_people.sql": "select id, name, country_code from raw.old_people",
    "looker/manifest.lkml": 'constant: PERIOD { value: "Daily" }',
    VIEWS: """
view: orders {
  dimension: id { primary_key: yes }
  dimension: buyer_id {}
  dimension: amount { type: number }
  dimension: status {}
  dimension: tenant {}
  dimension: note {}
  dimension_group: sold { type: time timeframes: [date, month] sql: ${TABLE}.day ;; }
  dimension: buyer_name { sql: upper(${buyer.name}) ;; }
  measure: total { type: sum sql: ${amount} ;; }
}
view: people {
  dimension: id { primary_key: yes }
  dimension: name {}
  dimension: country_code {}
  set: short { fields: [id, name] }
}
view: countries {
  dimension: code {}
  dimension: region {}
}
view: buyer_facts {
  derived_table: {
    explore_source: sales {
      column: buyer_id {}
      column: spent { field: sales.total }
      derived_column: doubled { sql: spent * 2 ;; }
      filters: [sales.status: "paid"]
    }
  }
  dimension: buyer_id {}
  dimension: doubled {}
}
""",
    MODEL: """
include: "*.view"
explore: sales {
  from: orders
  sql_always_where: not is_test ;;
  access_filter: { field: sales.tenant user_attribute: tenant }
  conditionally_filter: { filters: [sales.sold_date: "7 days"] unless: [sales.status] }
  join: buyer { from: people foreign_key: buyer_id }
  join: seller {
    from: people
    sql_on: sales.seller_id = ${seller.id} ;;
    sql_where: seller.is_live ;;
    fields: [short*]
  }
  join: countries { type: left_outer sql_on: ${buyer.country_code} = ${countries.code} ;; }
  join: former { from: people sql_table_name: old_people ;; sql_on: ${sales.buyer_id} = ${former.id} ;; }
  join: buyer_facts { sql_on: ${sales.buyer_id} = ${buyer_facts.buyer_id} ;; }
}
""",
    BOARD: """
- dashboard: base
  extension: required
  elements:
  - {name: takings, title: "@{PERIOD} takings", explore: sales, fields: [sales.total], filters: {sales.status: paid}}
- dashboard: sales
  title: Sales overview
  extends: base
  filters:
  - {name: Region, type: field_filter, explore: sales, field: countries.region}
  elements:
  - {name: takings, filters: {sales.amount: ">0"}}
  - {name: hello, type: text, body_text: Hello}
  - {name: Buyers, model: shop, explore: sales, fields: [sales.buyer_name], limit: 5, colors: [red]}
  - {name: Sellers, explore: sales, fields: [seller.name]}
  - {name: Sellers, title: Former, explore: sales, fields: [former.name]}
  - {name: Regional, explore: sales, fields: [sales.status], listen: {Region: countries.region}}
  - {name: Loyal, explore: sales, fields: [buyer_facts.doubled]}
  - name: Custom
    explore: sales
    fields: [mean]
    dynamic_fields: '[{"measure": "mean", "based_on": "half", "type": "average"},
      {"dimension": "half", "expression": "${sales.amount} / 2"}, {"dimension": "idle", "expression": "${sales.note}"}]'
  - name: Merged
    merged_queries:
    - {explore: sales, fields: [sales.id]}
    - {explore: sales, fields: [sales.id], filter_expression: "not is_null(${seller.name})"}
    listen: [{Region: countries.region}, null]
""",
}
TILES = {"Daily takings", "Buyers", "Sellers", "Former", "Regional", "Loyal", "Custom", "Merged"}


@pytest.fixture(scope="module")
def project(tmp_path_factory) -> Path:
    write(folder := tmp_path_factory.mktemp("looker"), PROJECT)
    return folder


def test_everything_is_resolved(project):
    assert json.loads(run("extract", ".", cwd=project).out)["diagnostics"] == []


@pytest.mark.parametrize(
    ("column", "tiles"),
    [
        ("orders.amount", {"Daily takings", "Custom", "Loyal"}),
        ("orders.note", set()),
        ("orders.is_test", TILES),
        ("orders.tenant", TILES),
        ("orders.day", TILES - {"Daily takings"}),
        ("orders.seller_id", {"Sellers", "Merged"}),
        ("orders.buyer_id", {"Buyers", "Former", "Regional", "Loyal", "Merged"}),
        ("people.is_live", {"Sellers", "Merged"}),
        ("people.name", {"Buyers", "Sellers", "Merged"}),
        ("people.country_code", {"Regional", "Merged"}),
        ("old_people.name", {"Former"}),
        ("countries.region", {"Regional", "Merged"}),
    ],
)
def test_a_column_reaches_the_tiles_whose_queries_read_it(project, column, tiles):
    impact = json.loads(run("impact", f"model.{column}", "--format", "json", cwd=project).out)
    assert {own["label"] for own in impact["consumers"]} == tiles | ({"Sales overview"} if tiles else set())


@pytest.mark.parametrize(("column", "tiles"), [("orders.key", {"Repeated"}), ("lines.key", {"Counted"})])
def test_a_primary_key_reaches_the_tiles_that_count_by_it(tmp_path, column, tiles):
    fields = "dimension: key { primary_key: yes } dimension: n {} measure: count { type: count }"
    model = "".join(f"view: {name} {{ {fields} }}" for name in ("orders", "lines"))
    model += "explore: orders { join: lines { relationship: one_to_many sql_on: ${orders.n} = ${lines.n} ;; } }"
    shown = {"Alone": ["orders.count"], "Repeated": ["orders.count", "lines.n"], "Counted": ["lines.count"]}
    elements = [{"name": name, "explore": "orders", "fields": own} for name, own in shown.items()]
    write(tmp_path, {"a.model.lkml": model, BOARD: json.dumps([{"dashboard": "All", "elements": elements}])})
    impact = run("impact", column, "--format", "json", cwd=tmp_path).json
    assert {own["label"] for own in impact["consumers"]} == {*tiles, "All"}


def test_a_join_key_reaches_no_field(project):
    assert "people.name" not in run("impact", "model.orders.seller_id", "--format", "json", cwd=project).out


def checked(project, folder, path, old, new):
    assert old in PROJECT[path]
    write(folder, PROJECT | {path: PROJECT[path].replace(old, new, 1)})
    return run("check", str(project), str(folder), cwd=folder)


@pytest.mark.parametrize(
    ("path", "old", "new", "says"),
    [
        ("orders.sql", "seller_id, ", "", "seller"),
        ("orders.sql", "is_test, ", "", "is_test"),
        (MODEL, "left_outer", "inner", "type: inner"),
        (MODEL, "type: left_outer", "relationship: one_to_many", "one_to_many"),
        (MODEL, "${buyer.country_code}", "${seller.country_code}", "=> seller.country_code"),
        (MODEL, "${countries.code}", "${countries.kode}", "no field `kode`"),
        (MODEL, "not is_test", "is_test", "(NOT sales.is_test)"),
        (MODEL, "  from: orders", '  from: orders always_filter: { filters: [status: "paid"] }', "always_filter"),
        (MODEL, "  from: orders", "  from: orders always_join: [seller]", "always_join"),
        (MODEL, "  from: orders", "  from: orders required_access_grants: [staff]", "edit-unchecked"),
        (MODEL, "  from: orders", "  from: orders fields: [ALL_FIELDS*, -sales.note]", "no longer offers orders.note"),
        (MODEL, "  from: orders", "  from: orders query: q { dimensions: [gone] }", "no field `gone`"),
        (MODEL, "[short*]", "[name]", "no longer offers people.id"),
        (MODEL, '"7 days"', '"8 days"', "8 days"),
        (MODEL, "user_attribute: tenant", "user_attribute: team", "team"),
        (MODEL, "old_people", "people", "shop::sales.former"),
        (MODEL, "foreign_key: buyer_id", "sql: JOIN people AS buyer ON buyer.id = sales.id ;;", "buyer.id, sales.id"),
        (MODEL, "explore: sales {", "explore: other { from: nothing }\nexplore: sales {", "no view `nothing`"),
        (VIEWS, '"paid"', '"open"', "buyer_facts"),
        (VIEWS, "spent * 2", "spent * 3", "buyer_facts.doubled"),
        (BOARD, "[seller.name]", "[seller.nome]", "no field `seller.nome`"),
        (BOARD, "[seller.name]", "[seller.country_code]", "`fields` leaves `seller.country_code` out"),
        (BOARD, "[seller.name]", "[people.name]", "no field `people.name`"),
        (BOARD, "shop, explore: sales", "shop, explore: sale", "no explore `sale`"),
        (BOARD, "field: countries.region", "field: countries.area", "no field `countries.area`"),
        (BOARD, """'[{"measure""", """'[{{"measure""", "not valid JSON"),
        (BOARD, "  title: Sales overview", "  title: [Sales", "edit-unchecked"),
    ],
)
def test_an_edit_that_fails(project, tmp_path, path, old, new, says):
    result = checked(project, tmp_path, path, old, new)
    assert (result.code, says in result.out) == (1, True), result.out + result.err


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (MODEL, "type: left_outer", "relationship: many_to_one view_label: Places"),
        (MODEL, "${buyer.country_code} = ${countries.code}", "${countries.code} = ${buyer.country_code} -- same\n"),
        (MODEL, "foreign_key: buyer_id", "sql_on: ${sales.buyer_id} = ${buyer.id} ;;"),
        (MODEL, "[short*]", "[seller.name, id, country_code]"),
        (MODEL, "  join: buyer ", "  join: again { from: people type: inner foreign_key: id }\n  join: buyer "),
        (MODEL, "  from: orders", "  from: orders hidden: yes aggregate_table: a { query: { measures: [total] } }"),
        (MODEL, "explore: sales {", "explore: people {}\nexplore: sales {"),
        (BOARD, "limit: 5", "limit: 9"),
        (BOARD, "[seller.name]", "[seller.id]"),
        (BOARD, "  - {name: Loyal, explore: sales, fields: [buyer_facts.doubled]}\n", ""),
        (BOARD, "model: shop, explore: sales", "model: elsewhere, explore: theirs"),
        (BOARD, "limit: 5", "sorts: [sales.gone desc]"),
    ],
)
def test_an_edit_that_passes(project, tmp_path, path, old, new):
    result = checked(project, tmp_path, path, old, new)
    assert result.code == 0, result.out + result.err


def test_what_an_imported_project_may_hold_is_not_broken(tmp_path):
    imported = PROJECT | {MODEL: 'include: "//core/*.lkml"\n' + PROJECT[MODEL]}
    write(tmp_path / "old", imported)
    write(tmp_path / "new", imported | {BOARD: PROJECT[BOARD].replace("shop, explore: sales", "shop, explore: theirs")})
    assert run("check", "./old", "./new", cwd=tmp_path).code == 0


def test_a_second_model_with_the_same_explore_leaves_the_first_alone(project, tmp_path):
    write(tmp_path, PROJECT | {"looker/another.model.lkml": 'include: "*.view"\nexplore: sales { from: people }'})
    result = run("check", str(project), str(tmp_path), cwd=tmp_path)
    assert result.code == 0, result.out


def test_a_message_names_a_joined_view_by_its_alias(project, tmp_path):
    assert "buyer.country_code = countries.code [" in checked(project, tmp_path, MODEL, "left_outer", "inner").out


def test_views_that_differ_only_in_letter_case_stay_apart(tmp_path):
    views = "view: users { dimension: a {} }\nview: USERS { dimension: b {} }\n"
    explore = "explore: users { join: big { from: USERS sql_on: ${users.a} = ${big.b} ;; } }"
    write(tmp_path, {"shop.model.lkml": views + explore})
    assert json.loads(run("extract", ".", "--dialect", "duckdb", cwd=tmp_path).out)["diagnostics"] == []


def test_each_model_refines_its_own_imported_explore(tmp_path):
    model = 'include: "//hub/%s.explore"\nexplore: +events { sql_always_where: %s = 1 ;; }'
    write(tmp_path, {f"{name}.model.lkml": model % (name, name) for name in "ab"})
    nodes = json.loads(run("extract", ".", "--dialect", "duckdb", cwd=tmp_path).out)["nodes"]
    assert {own["id"] for own in nodes} == {"cube.a::events", "cube.b::events"}


@pytest.mark.parametrize(
    "join",
    [
        "sql: LEFT JOIN people AS buyer ON buyer.is_live",
        "sql: LEFT JOIN people AS p ON p.is_live LEFT JOIN people AS buyer ON buyer.id = p.id",
        "sql: JOIN (SELECT id FROM ${people.SQL_TABLE_NAME} WHERE is_live) buyer ON buyer.id = sales.buyer_id",
        "sql_on: ${sales.id} IN (SELECT id FROM people WHERE is_live)",
        "sql_on: buyer.is_live ?!? ${buyer.id}",
    ],
)
def test_a_column_in_a_joins_own_sql_reaches_the_tiles_that_use_the_join(tmp_path, join):
    write(tmp_path, PROJECT | {MODEL: PROJECT[MODEL].replace("foreign_key: buyer_id", f"{join} ;;")})
    impact = json.loads(run("impact", "model.people.is_live", "--format", "json", cwd=tmp_path).out)
    assert {own["label"] for own in impact["consumers"]} & {"Buyers", "Custom"} == {"Buyers"}


@pytest.mark.parametrize(("field", "code"), [("typo", 1), ("shipped_date", 0)])
def test_a_file_that_cannot_be_read_excuses_only_the_names_in_it(tmp_path, field, code):
    old = PROJECT | {"looker/more.lkml": "view: +people { dimension_group: shipped { type: time"}
    measure = f"measure: latest {{ type: max sql: ${{{field}}} ;; }} set: short"
    write(tmp_path / "old", old)
    write(tmp_path / "new", old | {VIEWS: old[VIEWS].replace("set: short", measure)})
    result = run("check", "old", "new", cwd=tmp_path)
    assert (result.code, "broken-reference" in result.out) == (code, bool(code))
