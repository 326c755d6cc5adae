"""Lightdash, on the project in `lightdash_shop/`. The expected values are model-labelled."""

from pathlib import Path

import pytest

from lineage_gate import extract_lineage
from lineage_gate.model import Place
from lineage_gate.model.graph import Graph
from tests.support.cli import run
from tests.support.projects import write

FOLDER = Path(__file__).parent / "lightdash_shop"
SHOP = {path.relative_to(FOLDER).as_posix(): path.read_text() for path in FOLDER.rglob("*.*")}
ORDERS, PEOPLE, STAGING = (f"models/{name}.yml" for name in ("orders", "people", "stg_orders"))
MONTHLY, COUNTRIES, WON, NOTES = (f"lightdash/charts/{own}.yml" for own in ("monthly", "countries", "won", "notes.sql"))
BOARD, CONFIG = "lightdash/dashboards/board.yml", "lightdash.config.yml"
PLAIN = {
    path: SHOP[path] for path in SHOP if path.endswith(".sql") or path in ("dbt_project.yml", "models/sources.yml")
}


def edited(files, *edits):
    """Each edit is a path, a text in that file, and what replaces it. None in place of the text deletes the file."""
    files = dict(files)
    for path, old, new in edits:
        assert not old or old in files[path]
        files[path] = None if old is None else files.get(path, "").replace(old, new, 1)
    return files


def findings(tmp_path, before, after):
    """The breaking findings and the others, each as `RULE NODE.COLUMN`."""
    write(tmp_path / "before", before)
    write(tmp_path / "after", after)
    result = run("check", "./before", "./after", "--format", "json", cwd=tmp_path)
    assert result.code in (0, 1), result.err
    told = {"breaking": [], "non-breaking": []}
    for own in result.json["findings"]:
        told[own["severity"]].append(f"{own['rule']} {'.'.join(filter(None, (own['node'], own['column'])))}")
    return told["breaking"], told["non-breaking"]


def lineage_of(tmp_path, files):
    write(tmp_path, files)
    return extract_lineage(tmp_path)


def reached(lineage, node, column):
    """The fields and the titles that a column reaches."""
    places = Graph(lineage).impact([Place(node, column)])
    fields = {f"{own[5:]}.{name}" for own, name in places if own.startswith("cube.") and name and ":" not in name}
    return fields, {lineage.nodes[own].about["label"] for own, _ in places if own.startswith("exposure.")}


@pytest.fixture(scope="module")
def shop():
    return extract_lineage(FOLDER)


def test_a_stale_column_that_nobody_uses_is_no_fault(shop):
    assert shop.diagnostics == ()


ON_BOARD = "Finance overview"


@pytest.mark.parametrize(
    ("column", "fields", "titles"),
    [
        ("orders.created", "created created_day created_month created_fiscal", {"Monthly takings", ON_BOARD}),
        ("orders.stage", "stage won", {"Tax by country", "Won by seller", ON_BOARD}),
        ("orders.id", "id sales per_order once", set()),
        ("orders.tax", "", {"Tax by country", ON_BOARD}),
        ("orders.cost", "", {"Notes", ON_BOARD}),
        ("orders.note", "", {"Notes", ON_BOARD}),
        ("orders.seller_id", "", {"Won by seller"}),
        ("orders.buyer_id", "buyer_id buyer_name", {"Tax by country", ON_BOARD}),
        ("orders.is_test", "", {"Monthly takings", "Tax by country", "Won by seller", ON_BOARD}),
        ("people.region", "region", {ON_BOARD}),
        ("people.code", "code", {"Tax by country", ON_BOARD}),
    ],
)
def test_a_column_reaches_exactly_what_uses_it(shop, column, fields, titles):
    table, name = column.split(".")
    assert reached(shop, f"model.{table}", name) == ({f"{table}.{own}" for own in fields.split()}, titles)


SILENT = {
    "display": (ORDERS, "format: usd", "format: eur, label: Takings, hidden: true, urls: [{url: '${value.raw}'}]"),
    "another tool's key": (ORDERS, "label: Orders", "metabase.visibility_type: technical\n        contains_pii: no"),
    "a filter's spelling": (ORDERS, "filters: [{stage: Won}]}", "filters: [{Stage: [Won]}]}"),
    "a reference's spelling": (ORDERS, "${takings} / ${sales}", "${orders.takings}/${sales} -- ${gone}"),
    "the filter's older key": (ORDERS, "sql_filter: not is_test", "sql_where: NOT ${TABLE}.is_test"),
    "the default join type": (ORDERS, "alias: buyer", "alias: buyer\n            type: left"),
    "a default filter": (ORDERS, "label: Orders", "default_filters: [{stage: Won}]"),
    "a join offers more": (ORDERS, "fields: [public*, code]", "label: Buyer"),
    "config.meta": (PEOPLE, "meta: {primary_key: id, ", "config: {meta: {primary_key: id}}\n    meta: {"),
    "a parameter's choices": (CONFIG, "[100, 500]", "[100, 900]"),
    "the config's categories": (CONFIG, "", "spotlight: {categories: {kpi: {label: KPI}}}\n"),
    "a title": (MONTHLY, "Monthly takings", "Takings"),
    "a chart's looks": (MONTHLY, "cartesian", "pie"),
    "a tile's place": (BOARD, "x: 0", "x: 6"),
    "a staging column's documentation goes": (STAGING, "{name: spare}, ", ""),
    "a staging column's documentation comes": (STAGING, "{name: spare}", "{name: spare}, {name: tax}, {name: typo}"),
    "a staging model's documentation goes": (STAGING, None, None),
    "a model is documented": ("models/pairs.yml", "", "models: [{name: pairs, columns: [{name: id}, {name: old}]}]"),
}


@pytest.mark.parametrize("edit", SILENT.values(), ids=SILENT)
def test_an_edit_that_changes_no_query_gives_no_finding(tmp_path, edit):
    assert findings(tmp_path, SHOP, edited(SHOP, edit)) == ([], [])


CHANGED, UNCHECKED = "column-changed cube.orders.", "edit-unchecked file."
BREAKING = {
    "a metric's type": (ORDERS, "takings: {type: sum", "takings: {type: average", f"{CHANGED}takings"),
    "a metric's filter": (ORDERS, "filters: [{stage: Won}]}", "filters: [{stage: '!Won'}]}", f"{CHANGED}won"),
    "a percentile": (ORDERS, "percentile: 90", "percentile: 95", f"{CHANGED}upper"),
    "distinct keys": (ORDERS, "keys: [id]", "keys: [buyer_id]", f"{CHANGED}once"),
    "another alias": (ORDERS, "${buyer.name}", "${seller.name}", f"{CHANGED}buyer_name"),
    "a var": ("dbt_project.yml", "least: 10", "least: 20", f"{CHANGED}is_small"),
    "a parameter's default": (CONFIG, "default: 100", "default: 500", f"{CHANGED}is_big"),
    "a custom granularity": (CONFIG, "3 months", "6 months", f"{CHANGED}created_fiscal"),
    "an interval goes": (ORDERS, "[DAY, MONTH", "[MONTH", "column-removed cube.orders.created_day"),
    "config.meta hides the metrics in meta": (
        ORDERS,
        "- name: id",
        "- name: id\n        config: {meta: {metrics: {top: {type: max}}}}",
        "column-removed cube.orders.sales",
    ),
    "a join's type": (ORDERS, "alias: seller", "alias: seller, type: inner", f"{CHANGED}join:seller"),
    "a join is always made": (ORDERS, "alias: seller", "alias: seller, always: true", f"{CHANGED}explore:orders"),
    "a join offers less": (ORDERS, "alias: seller", "alias: seller, fields: [name]", "settings-changed cube.orders"),
    "a required filter": (ORDERS, "required_filters: [{stage: Won}]", "label: W", f"{CHANGED}explore:won_orders"),
    "a first sql_filter": (PEOPLE, "meta: {", "meta: {sql_filter: id > 0, ", "column-changed cube.people.explore"),
    "an explore is hidden": (PEOPLE, "meta: {", "meta: {hidden: true, ", "column-removed cube.people.explore"),
    "who may see it": (PEOPLE, "meta: {", "meta: {required_attributes: {a: b}, ", "settings-changed cube.people"),
    "sql_from": (PEOPLE, "meta: {", "meta: {sql_from: other.folk, ", "cube.people"),
    "a key from the project file": ("dbt_project.yml", "", "models: {+meta: {sql_where: id > 0}}\n", "explore:people"),
    "a key from config()": ("models/people.sql", "", "{{ config(meta={'sql_filter': 'id > 0'}) }}", "explore:people"),
    "a metric's unknown key": (ORDERS, "format: usd", "window: 7", UNCHECKED + ORDERS),
    "a misspelt key": (ORDERS, "label: Orders", "sql_filtr: id > 0", UNCHECKED + ORDERS),
    "the config's unknown key": (CONFIG, "", "week_start: monday\n", UNCHECKED + CONFIG),
    "a missing field": (ORDERS, "${takings} /", "${taking} /", "broken-reference cube.orders"),
    "a missing column": (PEOPLE, "{name: code}", "{name: code}, {name: typo}", "broken-reference cube.people"),
    "a chart's missing field": (MONTHLY, "created_month", "created_week", "broken-reference exposure.chart.monthly"),
    "a field that the join leaves out": (ORDERS, "[public*, code]", "[public*, -region, code]", "dashboard.board"),
    "a chart's missing column": (COUNTRIES, "}.tax", "}.vat", "broken-reference exposure.chart.countries"),
    "a chart's missing explore": (WON, "won_orders", "lost", "broken-reference exposure.chart.won"),
    "a SQL chart's missing column": (NOTES, "select note", "select memo", "broken-reference exposure.sql_chart.notes"),
    "a filter's missing field": (BOARD, "buyer_region", "buyer_area", "broken-reference exposure.dashboard.board"),
    "a tile's missing chart": (BOARD, "chartSlug: monthly", "chartSlug: daily", "broken-reference exposure.dashboard"),
    "a column of a SQL chart": ("models/orders.sql", "note, ", "", "column-removed model.orders.note"),
    "a column of a chart's own metric": ("models/orders.sql", "tax, ", "", "column-removed model.orders.tax"),
    "a plain dimension's column": ("models/people.sql", "region, ", "", "column-removed model.people.region"),
    "a chart that cannot be read": (WON, "metrics: []", "metrics: [", UNCHECKED + WON),
}


@pytest.mark.parametrize("case", BREAKING.values(), ids=BREAKING)
def test_an_edit_that_changes_a_field_or_breaks_a_chart_fails(tmp_path, case):
    breaking, _ = findings(tmp_path, SHOP, edited(SHOP, case[:3]))
    assert any(case[3] in own for own in breaking), breaking


STAGED = "models/stg_orders.sql"
PASSING = {
    "a new metric": [(ORDERS, "upper:", "top: {type: max}\n              upper:")],
    "a new join": [
        (PEOPLE, "meta: {", "meta: {joins: [{join: orders, sql_on: '${people.id} = ${orders.buyer_id}'}], ")
    ],
    "a chart's own metric": [(COUNTRIES, "}.tax", "}.cost")],
    "a chart's fields": [(MONTHLY, "created_month", "created_day")],
    "a SQL chart's query": [(NOTES, "select note from", "select stage, tax from"), (NOTES, "> 0", "> 1")],
    "a chart goes": [(WON, None, None)],
    "a dashboard goes with its charts": [(path, None, None) for path in (BOARD, NOTES, COUNTRIES)],
    "a staging column goes": [(STAGED, ", spare", "")],
    "a staging column goes with its documentation": [(STAGED, ", spare", ""), (STAGING, "{name: spare}, ", "")],
    "a staging column changes": [(STAGED, ", spare", ", -spare as spare")],
    "a first key beside a stale column": [(STAGING, "{name: id}", "{name: id, meta: {metrics: {n: {type: count}}}}")],
    "a first chart beside a stale column": [
        ("c.yml", "", "name: C\nslug: c\nmetricQuery: {exploreName: stg_orders, dimensions: [stg_orders_id]}")
    ],
}


@pytest.mark.parametrize("edits", PASSING.values(), ids=PASSING)
def test_an_edit_that_breaks_nobody_is_told_and_passes(tmp_path, edits):
    breaking, others = findings(tmp_path, SHOP, edited(SHOP, *edits))
    assert breaking == []
    assert others


def documented(columns, meta="{}"):
    return PLAIN | {PEOPLE: f"models: [{{name: people, meta: {meta}, columns: [{columns}]}}]"}


TYPED = "{name: id, meta: {dimension: {type: number}}}"
CHART = {"c.yml": "name: C\nslug: c\nmetricQuery: {exploreName: people, dimensions: [people_id]}"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (documented("{name: id}, {name: stale}"), documented(f"{TYPED}, {{name: stale}}")),
        (documented("{name: id}, {name: stale}"), documented("{name: id}, {name: stale}") | CHART),
        (documented("{name: id}") | CHART, documented("{name: id}")),
        (documented(TYPED), documented("{name: id}")),
    ],
    ids=["first key", "first chart", "last chart", "last key"],
)
def test_the_first_or_last_sign_of_lightdash_breaks_nothing(tmp_path, before, after):
    assert findings(tmp_path, before, after)[0] == []


def test_the_last_metric_of_a_project_is_missed(tmp_path):
    before = documented("{name: id, meta: {metrics: {n: {type: count}}}}")
    assert findings(tmp_path, before, documented("{name: id}"))[0] == ["node-removed cube.people"]


@pytest.mark.parametrize(
    ("column", "model"),
    [
        ("{metabase.semantic_type: type/PK, primary_key: true}", "{label: People, hidden: true, primary_key: id}"),
        ("{dimension: true, metrics: [sum]}", "{metrics: [revenue], joins: [orders]}"),
        ("{dimension: {type: categorical}}", "{superset: {cache_timeout: 1}, metrics: {rows: {type: kpi}}}"),
        ("{measures: {n: {type: count}}}", "{joins: [{join: orders, sql_on: a = b, type: left_outer}]}"),
        (
            "{dimension: {sql: '${TABLE}.id', enabled: true}}",
            "{joins: [{join: a, sql_on: b, relationship: one_to_one}]}",
        ),
        (
            "{dimension: {type: date, table: dim_date}}",
            "{metrics: {revenue: {type: sum, sql: amount, owner: finance}}}",
        ),
        ("{metrics: {revenue: {type: sum, definition: All that was paid}}}", "{}"),
    ],
)
def test_other_tools_meta_makes_no_cube(tmp_path, column, model):
    lineage = lineage_of(tmp_path, documented(f"{{name: id, meta: {column}}}", model))
    assert [node for node in lineage.nodes if node.startswith("cube.")] == []


@pytest.mark.parametrize("metric", ["{type: count, name: n}", "{type: count, sql: '${TABLE}.id', owner: finance}"])
def test_a_lone_metric_with_a_further_key_may_still_be_a_sign(tmp_path, metric):
    assert "cube.people" in lineage_of(tmp_path, documented(f"{{name: id, meta: {{metrics: {{n: {metric}}}}}}}")).nodes


def test_impact_lists_no_field_for_a_column_that_only_a_chart_reads():
    impact = run("impact", "model.orders.tax", "--format", "json", "--no-cache", cwd=FOLDER).json
    assert (impact["dimensions"], [own["label"] for own in impact["consumers"]]) == ([], ["Tax by country", ON_BOARD])


def test_an_untyped_column_has_the_intervals_that_charts_use(tmp_path):
    chart = "name: C\nslug: c\nmetricQuery: {exploreName: people, dimensions: [people_code_month]}"
    lineage = lineage_of(tmp_path, documented("{name: code}") | {"c.yml": chart})
    assert reached(lineage, "model.people", "code") == ({"people.code", "people.code_month"}, {"C"})


def test_ids_are_looked_up_whole(tmp_path):
    model = "type: model\nname: a_b\nsql_from: s.t\ndimensions: [{name: c_d.e, type: string, sql: '${TABLE}.x'}]"
    chart = "name: C\nslug: c\nmetricQuery: {exploreName: a_b, dimensions: [a_b_c_d__e]}"
    assert reached(lineage_of(tmp_path, {"m.yml": model, "c.yml": chart}), "source.s.t", "x") == ({"a_b.c_d.e"}, {"C"})


def test_a_virtual_view_is_an_explore(tmp_path):
    view = "contentType: virtual_view\nslug: v\nsql: select x as y, z from s.t\ncolumns: [{reference: y, type: number}]"
    chart = "name: C\nslug: c\nmetricQuery: {exploreName: v, dimensions: [v_y]}"
    lineage = lineage_of(tmp_path, {"v.yml": view, "c.yml": chart})
    assert [reached(lineage, "source.s.t", name)[1] for name in "xz"] == [{"C"}, set()]


def test_every_branch_of_liquid_is_read(tmp_path):
    sql = "{% raw %}{% if ld.parameters.by == 'a' %}${TABLE}.name{% else %}${TABLE}.code{% endif %}{% endraw %}"
    lineage = lineage_of(tmp_path, documented(f'{{name: pick, meta: {{dimension: {{type: string, sql: "{sql}"}}}}}}'))
    fields = [reached(lineage, "model.people", name)[0] for name in ("name", "code", "region")]
    assert (fields, lineage.diagnostics) == ([{"people.pick"}, {"people.pick"}, set()], ())


def test_a_table_is_the_latest_version_under_the_models_name(tmp_path):
    files = {
        "dbt_project.yml": "name: shop",
        "models/m_v1.sql": "select 1 as id",
        "models/m_v2.sql": "{{ config(alias='other') }} select 2 as id",
        "models/m.yml": f"models: [{{name: m, columns: [{TYPED}], versions: [{{v: 1}}, {{v: 2}}]}}]",
    }
    lineage = lineage_of(tmp_path, files)
    assert [reached(lineage, f"model.m.v{number}", "id")[0] for number in (1, 2)] == [set(), {"m.id"}]


def test_charts_with_one_slug_are_both_read(tmp_path):
    lineage = lineage_of(tmp_path, SHOP | {"copy.yml": SHOP[WON].replace("Won by seller", "Copy")})
    assert reached(lineage, "model.orders", "seller_id")[1] == {"Won by seller", "Copy"}


def test_charts_may_lie_in_bi_paths(tmp_path):
    files = {path.replace("lightdash/", "../content/"): text for path, text in SHOP.items()}
    (tmp_path / "dbt").mkdir()
    write(tmp_path / "dbt", files)
    result = run("impact", "model.orders.seller_id", "--bi", "../content", cwd=tmp_path / "dbt")
    assert "chart.won" in result.out or "Won by seller" in result.out, result.err


def test_a_join_may_name_bare_columns_and_its_table_in_place_of_its_alias(tmp_path):
    edits = [(ORDERS, "${orders.buyer_id} = ${buyer.id}", "buyer_id = ${people.id} and region > ''")]
    lineage = lineage_of(tmp_path, edited(SHOP, *edits))
    assert (reached(lineage, "model.people", "region")[0], lineage.diagnostics) == (
        {"people.region", "orders.buyer_name"},
        (),
    )


def test_a_semantic_model_of_the_same_name_breaks_nothing(tmp_path):
    semantic = "semantic_models: [{name: orders, model: ref('orders'), entities: [{name: id, type: primary}]}]"
    both = SHOP | {"models/semantic.yml": semantic}
    assert findings(tmp_path, SHOP, both)[0] == []
    assert "Won by seller" in reached(extract_lineage(tmp_path / "after"), "model.orders", "seller_id")[1]


def test_a_malformed_metric_is_a_fault_of_that_field_alone(tmp_path):
    files = edited(SHOP, (ORDERS, "upper: {type: percentile, percentile: 90}", "upper:\n                type: mean"))
    faults = lineage_of(tmp_path, files).diagnostics
    assert [(own.code, own.member) for own in faults] == [("invalid-definition", "upper")]
