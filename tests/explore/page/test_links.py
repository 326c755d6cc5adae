"""The page's address and its search box."""

import pytest

from lineage_gate import extract_lineage
from lineage_gate.explore.references import References, UnknownReference, full_reference
from lineage_gate.model.table_names import warehouse_name
from tests.bi.test_findings_in_lookml import FILES as LOOKML_FILES
from tests.explore.page.reading import TOTAL, UPSTREAM, follow, found, listed, lit_rows, search_for, spot
from tests.explore.samples import PROJECT
from tests.support.projects import write

NAMED_ALIKE = {
    "dbt_project.yml": "name: shop\n",
    "models/orders.sql": "{{ config(schema='mart', alias='sales') }} select 1 as Amount, 2 as \"a.b\"",
    "models/old/people.sql": "select email from archive.people",
    "seeds/monthly_revenue.csv": "value\n1\n",
    "models/more.yml": "exposures: [{name: kpi, label: Our  KPIs, type: dashboard, depends_on: [\"ref('orders')\"]}]",
}
SQLMESH = {
    "config.yaml": "model_defaults: {dialect: duckdb}\n",
    "models/orders.sql": "MODEL (name shop.orders); select total from raw.orders",
    "models/other.sql": "MODEL (name lake.crm.people); select total from shop.orders",
}


def spellings(lineage):
    """Ways to name each node and column, most of which name something."""
    for node in lineage.nodes.values():
        parts = warehouse_name(node).split(".")
        names = {node.id, node.name, node.about.get("label", ""), *(".".join(parts[at:]) for at in range(len(parts)))}
        columns = [column.name for column in node.columns[:3]]
        for name in filter(None, names):
            path = name.replace(".", "/")
            yield from (name, name.upper(), f" {name} ", f"entity:shop/{name}", f"metric:shop/{name}")
            yield from (f"table:{start}{path}" for start in ("", "db/", "db/analytics/", "raw/public/"))
            for column in columns:
                yield from (f"{name}.{column}", f"{name}.{column}".upper(), f"metric:{name}/{column}")
                yield from (f"column:{path}/{column}", f"Column:db/{path}/{column}")
        folders = lineage.locations[node.id].path.split("/")
        yield from (f"domain:{name}" for name in (*folders, "/".join(folders[:2]), node.about.get("group", "").upper()))


@pytest.mark.parametrize("files", [PROJECT | NAMED_ALIKE, LOOKML_FILES, SQLMESH], ids=["dbt", "looker", "sqlmesh"])
def test_a_link_takes_every_reference_that_the_commands_take(page, show, tmp_path, files):
    lineage = extract_lineage(folder := write(tmp_path / "named", files))
    references = References(lineage)

    def meaning(text):
        try:
            return [full_reference(place) for place in references.resolve(text).places]
        except UnknownReference:
            return None

    expected = {text: meaning(text) for text in spellings(lineage)}
    assert min(sum(map(bool, expected.values())), list(expected.values()).count(None)) > 30
    show(folder=folder)
    read = """(texts) => texts.map((select) => subjectOfAddress(new URLSearchParams({select})))
        .map((subject) => (subject.missing ? null : startsOf(subject).map(referenceOf)))"""
    assert dict(zip(expected, page.evaluate(read, list(expected)), strict=True)) == expected


def test_a_link_to_a_metrics_value_or_a_domain_opens_it(page, show):
    show(link="#select=monthly_revenue.value")
    assert found(page, "[data-ref][aria-pressed=true]") == {"metric.monthly_revenue"}
    assert "is not in this lineage" not in page.inner_text("#panel")
    follow(page, "#select=domain:staging")
    assert listed(page, "Holds") == {"stg_orders": "model"}
    assert listed(page, "A change reaches").keys() == {"monthly_revenue", "board"}
    page.keyboard.press("u")
    assert page.url.endswith("#select=domain%3Astaging&direction=upstream")


def test_each_view_has_a_link_and_back_goes_back(page, show):
    show()
    spot(page, TOTAL).click()
    page.get_by_role("button", name="Upstream", exact=True).click()
    assert page.evaluate("location.hash") == f"#select={TOTAL}&direction=upstream"
    page.reload()
    assert lit_rows(page) == UPSTREAM | {TOTAL}
    spot(page, "model.dim_people.email").click()
    page.evaluate("history.back()")
    page.locator(f'[data-ref="{TOTAL}"][aria-pressed=true]').wait_for()


def test_a_link_to_something_that_has_gone_says_so(page, show):
    show()
    for reference in ("fct_orders.gone", "column:db/analytics/fct_orders/gone"):
        follow(page, f"#select={reference}")
        assert page.inner_text("#panel h2") == "fct_orders"
        assert f"{reference} is not in this lineage" in page.inner_text("#panel")


def results(page, text):
    page.fill("#search", text)
    return page.locator("#results .name").all_text_contents()


def test_search_finds_what_the_panel_shows_and_ranks_the_whole_phrase_first(page, show, project):
    columns = "1 as hours, 2 as total_service_hours, 3 as service_hours_late, 4 as service_hours"
    trips = f"{{{{ config(schema='mart_gtfs') }}}} select {columns}"
    naming = "{% macro generate_schema_name(custom, node) %}{{ custom or 'main' }}{% endmacro %}"
    write(project, {"dbt_project.yml": "name: shop\n", "models/fct_service_trips.sql": trips, "macros/n.sql": naming})
    show(link="#select=fct_service_trips")
    table = page.locator("#panel dt:text-is('Table') + dd").inner_text()
    assert results(page, table)[0] == results(page, "mart_gtfs.fct_service_trips")[0] == "fct_service_trips"
    assert results(page, f"{table}.hours") == ["fct_service_trips.hours"]
    for text in ("service hours", "Service-Hours", "service_hours"):
        assert results(page, text)[0] == "fct_service_trips.service_hours"
    assert results(page, "finance") == ["board"]
    assert results(page, "monthly_revenue.value") == ["monthly_revenue"]


def test_charts_are_found_by_title_and_show_their_tool_and_fields(show, page, tmp_path):
    show(folder=write(tmp_path / "looker", LOOKML_FILES))
    search_for(page, "daily takings")
    assert "Looker chart" in page.locator(".card.chosen").inner_text()
    assert "cube.orders.takings" in lit_rows(page)
    search_for(page, "cube.orders.stale")
    assert "unknown column `gone`" in page.inner_text("#panel")


def test_search_and_the_keyboard(page, show):
    show()
    page.keyboard.type("/no such")
    assert page.locator("#results").inner_text() == "Nothing has that name"
    page.keyboard.press("Escape")
    page.keyboard.type("/stg quant")
    assert page.get_by_role("listbox").get_by_role("option").count() == 1
    page.keyboard.press("Enter")
    assert page.locator("#results").is_hidden()
    assert found(page, ".row[aria-pressed=true]") == found(page, ":focus") == {"model.stg_orders.quantity"}
    for key in ("ArrowRight", "ArrowUp", "Enter", "u"):
        page.keyboard.press(key)
    assert lit_rows(page) == {"model.fct_orders.order_amount", "model.stg_orders.amount", "source.raw.orders.amount"}
    page.keyboard.press("Escape")
    assert lit_rows(page) == set()
