"""What the page draws and traces."""

import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from openlineage.client.serde import Serde

from lineage_gate import extract_lineage
from lineage_gate.explore.trace.walk import trace
from lineage_gate.explore.view import LineageView
from tests.explore.page.reading import TOTAL, UPSTREAM, found, lit_rows, search_for, spot
from tests.explore.samples import HOSTILE, HOSTILE_PROJECT, PROJECT, run_event, run_results
from tests.explore.serving import API, real_server
from tests.semantic.support import files_of
from tests.support.cli import run
from tests.support.projects import write
from tests.support.tools import ROOT, require


def test_the_script_type_checks():
    done = subprocess.run(
        [require("tsc"), "-p", ROOT / "lineage_gate/explore/page/assets"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout


def test_the_same_project_gives_the_same_page(ask, tmp_path):
    elsewhere = write(tmp_path / "elsewhere" / "shop", PROJECT)
    assert ask("html", "-o", "-").out == run("html", "-o", "-", cwd=elsewhere).out


def test_each_kind_of_node_stands_in_its_lane(page, show):
    show()
    lanes = {
        "Source columns": "source.raw.orders",
        "Models and entities": "model.fct_orders",
        "Measures and dimensions": "cube.orders.total_revenue",
        "Metrics": "metric.monthly_revenue",
        "Consumers": "exposure.board",
    }
    assert page.locator(".lane").all_inner_texts() == list(lanes)
    for lane, reference in zip(page.locator(".lane").all(), lanes.values(), strict=True):
        outer, inner = lane.bounding_box(), spot(page, reference).bounding_box()
        assert outer["x"] < inner["x"] < inner["x"] + inner["width"] < outer["x"] + outer["width"]
    page.locator('[data-node="model.fct_orders"] .entity').click()
    assert page.locator("#panel h2").inner_text() == "orders"


def test_selecting_traces_up_and_down_and_dims_the_rest(page, show):
    show()
    assert found(page, ".card.dim") == set()
    spot(page, TOTAL).click()
    assert lit_rows(page) == UPSTREAM | {TOTAL, "cube.orders.total_revenue"}
    assert found(page, ".card.dim", "node") == {"source.raw.people", "model.dim_people"}
    assert float(page.locator(".card.dim").first.evaluate("(card) => getComputedStyle(card).opacity")) < 0.5
    assert page.locator("#wires .lit").count() == 7
    assert page.locator("#panel pre").inner_text() == "amount * quantity"
    assert "models/marts/fct_orders.sql:1" in page.locator("#panel dl").inner_text()
    page.locator("#world").click(position={"x": 8, "y": 300})
    assert found(page, ".card.dim") == set()


def test_direction_depth_and_filters(page, show):
    show(link=f"#select={TOTAL}")
    assert page.input_value("#depth") == "4"
    page.get_by_role("button", name="Upstream", exact=True).click()
    assert lit_rows(page) == UPSTREAM | {TOTAL}
    page.check("#filters")
    assert lit_rows(page) == UPSTREAM | {TOTAL, "source.raw.orders.status"}
    page.select_option("#depth", "1")
    assert lit_rows(page) == {TOTAL, "model.stg_orders.amount", "model.stg_orders.quantity"}
    page.get_by_text("More beyond depth 1").click()
    assert "source.raw.orders.amount" in lit_rows(page)


CALCULATED = """
    cubes:
      - name: sales
        sql: "SELECT * FROM {{ ref('fct_orders') }}"
        measures:
          - {name: total, type: sum, sql: order_total}
          - {name: how_many, type: count}
          - {name: mean, type: number, sql: "{total} / {how_many}"}
"""


def test_a_trace_passes_through_the_measures_of_one_cube(page, show, project):
    write(project, {"cubes/sales.yml": CALCULATED})
    show(link="#select=sales.mean")
    assert lit_rows(page) >= UPSTREAM | {TOTAL, "cube.sales.total", "cube.sales.how_many"}


@pytest.mark.parametrize("rows", [False, True])
def test_the_page_and_the_command_line_trace_alike(page, show, project, rows):
    view = LineageView(extract_lineage(write(project, {"cubes/sales.yml": CALCULATED})))
    show(link=f"#depth=all&filters={'on' if rows else 'off'}")
    on_page = page.evaluate(
        """() => [...document.querySelectorAll("[data-ref]")].map((one) => one.dataset.ref).map((ref) => {
            document.querySelector(`[data-ref="${ref}"]`).click();
            return [ref, [...document.querySelectorAll(".card:not(.dim)")].map((card) => card.dataset.node)];
        })"""
    )
    assert len(on_page) > 25
    for reference, nodes in on_page:
        assert set(nodes) == {place.node for place in trace(view, view.references.resolve(reference), rows=rows).places}


def test_the_rest_can_be_hidden(page, show):
    show(link="#select=dim_people.email")
    page.locator("#status").get_by_text("Hide the rest").click()
    assert found(page, ".card", "node") == {"source.raw.people", "model.dim_people"}


def test_the_column_toggle(page, show):
    show(link=f"#select={TOTAL}")
    page.uncheck("#columns")
    assert found(page, ".row[data-ref]") == set()
    assert page.locator("#wires .lit").count() == 5
    page.check("#columns")
    assert spot(page, TOTAL).get_attribute("aria-pressed") == "true"


def test_a_metrics_wire_starts_at_its_measure_even_if_the_cube_has_no_other(page, show, project):
    cube = "cubes: [{name: one, sql_table: fct_orders, measures: [{name: total, type: sum, sql: order_total}]}]"
    write(project, {"cubes/one.yml": cube, "metrics/one.yml": "metrics: [{name: only, expression: one.total}]"})
    show()
    rows = "buildScene().wires.filter((wire) => wire.to.table.data.name === 'only').map((wire) => wire.fromRow)"
    assert page.evaluate(rows) == [0]


def test_cubes_that_join_each_other_stand_side_by_side_on_their_own_tables(page, show, tmp_path):
    show(folder=write(tmp_path / "cubes", files_of("cube")))
    assert page.locator('[data-node="source.shop.regions"] .entity .name').all_inner_texts() == [
        "named_regions",
        "regions",
    ]
    lefts = [page.locator(f'[data-node="cube.{name}"]').bounding_box()["x"] for name in ("customers", "regions")]
    assert lefts[0] == lefts[1]


def test_a_trace_among_many_columns_is_in_view(page, show, tmp_path):
    columns = ", ".join(f"c{number}" for number in range(14))
    models = {f"m{number}.sql": f"select {columns} from raw.t{number}" for number in range(8)}
    show(
        folder=write(tmp_path / "wide", models | {"last.sql": "select m0.c1 + m7.c1 as x from m0, m7"}),
        link="#select=last.x",
    )
    boxes = [row.bounding_box() for row in page.locator(".row.lit").all()]
    assert len(boxes) == 5
    assert all(0 < box["y"] < 900 for box in boxes)
    assert page.locator(".card.dim").count() == 12


def test_quality_dots_and_the_root_cause(page, show, project):
    results = run_results(
        source_not_null_raw_orders_amount="fail", not_null_fct_orders_order_total="fail", unique_dim_people_email="pass"
    )
    show("--run-results", write(project, {"results.json": results}) / "results.json")
    assert found(page, ".row:has(.dot.fail)") == {"source.raw.orders.amount", TOTAL}
    assert found(page, ".row:has(.dot.root)") == {"source.raw.orders.amount"}
    assert found(page, ".row:has(.dot.pass)") == {"model.dim_people.email"}
    spot(page, "metric.monthly_revenue").click()
    page.locator("#panel").get_by_text("Likely root cause").click()
    assert found(page, ".row[aria-pressed=true]") == {"source.raw.orders.amount"}


def test_names_and_sql_stay_text(page, show, tmp_path):
    config = "dialect: duckdb\nconsumers: [{name: x, url: 'javascript:window.hacked=1', reads: [odd]}]"
    show(
        "--title",
        HOSTILE[0] + "{{script}}",
        folder=write(tmp_path / "odd", HOSTILE_PROJECT | {"lineage-gate.yml": config}),
    )
    assert page.locator("h1").inner_text() == HOSTILE[0] + "{{script}}"
    for name in HOSTILE:
        page.locator("#cards").get_by_text(name, exact=True).click()
        page.reload()
        assert page.locator("#panel h2").inner_text() == name
        assert f"</pre>{name}" in page.locator("#panel pre").inner_text()
    spot(page, "exposure.x").click()
    assert page.locator("img, a").count() == 0
    assert page.evaluate("window.hacked") is None


def test_a_large_project_draws_only_the_neighbourhood(page, show, tmp_path):
    files = {f"c{n}_{step}.sql": f"select a from c{n}_{step - 1}" for n in range(15) for step in range(1, 12)}
    files |= {f"fan{n}.sql": "select a from hub" for n in range(150)}
    show(folder=write(tmp_path / "large", files))
    assert 0 < page.locator(".card").count() <= 120
    search_for(page, "c7_6.a")
    assert found(page, ".card", "node") == {f"model.c7_{step}" for step in range(2, 11)}
    assert "9 of 331 nodes" in page.locator("#status").inner_text()
    search_for(page, "hub")
    assert page.locator(".card").count() == 120
    assert "the nearest 120 are drawn" in page.locator("#status").inner_text()


def test_a_page_from_another_origin_can_neither_read_nor_post(page, project, tmp_path):
    files = partial(SimpleHTTPRequestHandler, directory=write(tmp_path / "site", {"index.html": "Another site"}))
    event = Serde.to_json(run_event("intruder", ["dim_people"]))
    read = "(url) => fetch(url).then((reply) => reply.status, () => 'refused')"
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as site, real_server(project) as (_, address):
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        assert page.evaluate(read, f"{address}{API}/fct_orders") == "refused"
        send = "([url, body]) => fetch(url, {method: 'POST', mode: 'no-cors', body}).catch(() => null).then(() => null)"
        page.evaluate(send, [f"{address}{API}/openlineage", event])
        assert httpx.get(f"{address}{API}/impact?asset=dim_people", trust_env=False).json()["consumers"] == []
        page.goto(address)
        assert spot(page, TOTAL).is_visible()
        site.shutdown()
