"""The page of a diff: what it tells a reviewer."""

import pytest

from lineage_gate import api
from lineage_gate.explore.inputs import ExploreInputs
from lineage_gate.explore.page import render_page, render_review
from lineage_gate.report import ReportContext
from tests.bi.test_findings_in_lookml import FILES as LOOKML_FILES
from tests.explore.page.reading import TOTAL, follow, found, in_one_browser, listed, lit_cards, lit_rows, section, spot
from tests.explore.samples import FCT_ORDERS, HOSTILE, PROJECT, STG_ORDERS, json_lines, run_event
from tests.support.cli import run
from tests.support.projects import write

FCT = "models/marts/fct_orders.sql"
STG = "models/staging/stg_orders.sql"
PEOPLE = "models/marts/dim_people.sql"
OTHER_INPUT = {FCT: FCT_ORDERS.replace("amount * quantity", "amount * order_id")}


@pytest.fixture
def review(show, project, tmp_path):
    """Opens the page of an edit. `before` is laid over both sides."""

    def review(edits, *arguments, before=None, link=""):
        old = write(tmp_path / "old", PROJECT | (before or {}))
        write(project, (before or {}) | edits)
        show(old, ".", *arguments, link=link)

    return review


def open_finding(page, rule):
    page.locator("#panel button.finding", has_text=rule).click()


def test_a_diff_is_coloured(page, review):
    review(
        {
            FCT: FCT_ORDERS.replace("*", "+").replace("order_id,", "order_id, quantity,"),
            STG: STG_ORDERS.replace(", note", ""),
            "models/fresh.sql": "select 1 as one",
        }
    )
    assert found(page, ".row[data-change=breaking]") == {TOTAL}
    assert found(page, ".row[data-change=added]") == {"model.fct_orders.quantity", "model.fresh.one"}
    assert found(page, ".row[data-change=removed]") == {"model.stg_orders.note"}
    affected = found(page, ".card[data-change=affected]", "node")
    assert affected == {"cube.orders", "metric.monthly_revenue", "exposure.board"}
    assert found(page, "#wires [data-change]", "change") == {"added", "removed", "changed"}
    assert page.inner_text("#panel header").split("\n\n") == ["The check fails", "4 changes, 1 breaking"]
    assert page.inner_text("#panel .sides").endswith("old to the current folder")
    assert "lineage-gate accept " in section(page, "If this is intended").inner_text()


def test_a_finding_says_what_the_comment_says(page, review):
    config = "policy: team\nowners: {Finance: ['@example/finance']}\n"
    review(OTHER_INPUT, "--examples", before={"lineage-gate.yml": config})
    assert listed(page, "Who is reached") == {"monthly_revenue": "metric", "board": "Finance"}
    open_finding(page, "column-changed")
    text = page.inner_text("#panel")
    assert "Blocks because it reaches metric monthly_revenue" in text
    assert "Grade values: existing values or rows may differ." in text
    assert page.locator("#panel .before, #panel .after").all_inner_texts() == ["amount * quantity", "amount * order_id"]
    assert listed(page, "Who is reached").keys() == {"monthly_revenue", "board", "orders.total_revenue"}
    assert section(page, "Owners").locator("p").inner_text() == "Finance @example/finance"
    old, new = (section(page, "Example").locator(f"tr.{side} mark").inner_text() for side in ("old", "new"))
    assert f"order_total was {old} and is now {new}." in text
    page.reload()
    assert page.url.endswith("#finding=1")
    assert page.inner_text("#panel") == text


def test_an_example_that_is_wider_than_the_panel_shows_the_cell_that_differs(page, review):
    sql = f"select order_id as {'k' * 70}, {{}} as paid from raw.orders"
    review({"models/w.sql": sql.format("-amount")}, "--examples", before={"models/w.sql": sql.format("amount")})
    page.click("#panel .finding")
    cell, grid = (page.locator(f"#panel {part}").bounding_box() for part in ("tr.new mark", ".grid:has(tr.new)"))
    assert grid["x"] < cell["x"] < cell["x"] + cell["width"] < grid["x"] + grid["width"]


def test_inputs_that_came_and_went_are_marked_and_traces_follow_the_new_side(page, review):
    review(OTHER_INPUT)
    open_finding(page, "column-changed")
    for _ in ("the finding", "its column"):
        inputs = {"stg_orders.order_id": "added", "stg_orders.quantity": "removed", "stg_orders.amount": "derived"}
        assert listed(page, "Comes from") == inputs
        assert "source.raw.orders.order_id" in lit_rows(page)
        assert not any(row.endswith(".quantity") for row in lit_rows(page))
        spot(page, TOTAL).click()
    assert listed(page, "Sources").keys() == {"raw.orders.amount", "raw.orders.order_id"}
    assert page.locator("#panel .was, #panel .is").all_inner_texts() == ["amount * quantity", "amount * order_id"]
    spot(page, "model.stg_orders.quantity").click()
    assert listed(page, "Feeds") == {"fct_orders.order_total": "removed"}
    assert lit_cards(page) == {"source.raw.orders", "model.stg_orders"}


@in_one_browser
def test_an_input_that_is_only_read_in_another_way_stays(page, review):
    review({FCT: FCT_ORDERS.replace("amount AS", "-amount AS")}, link="#select=fct_orders.order_amount")
    assert listed(page, "Comes from") == {"stg_orders.amount": "derived"}


def test_a_filter_on_another_column_is_marked(page, review):
    review({STG: STG_ORDERS.replace("status <>", "note <>")}, link="#finding=1")
    assert listed(page, "Filters and keys") == {"raw.orders.note": "added", "raw.orders.status": "removed"}


@in_one_browser
def test_what_was_removed_is_traced_on_the_old_side(page, review):
    review({STG: STG_ORDERS.replace(", note", "")}, link="#select=stg_orders.note")
    assert lit_rows(page) == {"source.raw.orders.note", "model.stg_orders.note"}


@in_one_browser
def test_a_name_in_other_capitals_is_the_same_column(page, review):
    review({STG: STG_ORDERS.replace("amount, quantity", "-amount AS Amount, quantity AS QUANTITY")}, link="#finding=1")
    assert found(page, ".row[data-change=breaking]") == {"model.stg_orders.Amount"}
    assert page.locator("[data-change=added], [data-change=removed]").count() == 0
    assert {"source.raw.orders.amount", TOTAL} <= lit_rows(page)


@in_one_browser
def test_a_renamed_column_has_its_finding_under_both_names_and_keeps_its_inputs(page, review):
    review({FCT: FCT_ORDERS.replace("AS order_total", "AS total")})
    for name in ("order_total", "total"):
        follow(page, f"#select=fct_orders.{name}")
        assert "renamed order_total => total" in page.inner_text("#panel div.finding")
        assert listed(page, "Comes from") == {"stg_orders.amount": "derived", "stg_orders.quantity": "derived"}


@in_one_browser
def test_a_model_that_can_no_longer_be_read_loses_nothing(page, review):
    review({STG: "select from from"}, link="#finding=1")
    assert page.locator("[data-change=added], [data-change=removed]").count() == 0
    assert {"source.raw.orders", "exposure.board"} <= lit_cards(page)


def test_what_a_new_models_hook_writes_is_traced_and_the_model_is_not_green(page, review):
    hook = "{{ config(post_hook='delete from {{ ref(\"dim_people\") }}') }} select 1 as done"
    review({"models/tidy.sql": hook}, link="#finding=1&direction=downstream")
    assert found(page, ".card[data-change=breaking]", "node") == {"model.tidy"}
    assert lit_cards(page) == {"model.tidy", "model.dim_people"}


def test_an_edit_of_invisible_characters_can_be_seen(page, review):
    before, after = ({PEOPLE: PROJECT[PEOPLE].replace("(email)", f"(email || '{text}')")} for text in ("a", "a\u202e"))
    review(after, before=before)
    assert "'a\\u202e'" in page.inner_text("#panel .finding")
    page.click("#panel .finding")
    assert "'a\\u202e'" in page.inner_text("#panel .after")


def test_a_lost_input_is_drawn_beside_the_trace_of_a_large_project(page, show, tmp_path):
    files = {f"m{number}.sql": f"select a from raw.t{number}" for number in range(40)}
    old = write(tmp_path / "old", files | {"last.sql": "select a from m1"})
    show(old, ".", folder=write(tmp_path / "new", files | {"last.sql": "select a from m2"}), link="#select=last.a")
    assert lit_cards(page) == {"source.raw.t2", "model.m2", "model.last"}
    assert found(page, ".card.dim", "node") == {"model.m1"}
    assert found(page, "#wires .lost", "change") == {"removed"}


@in_one_browser
def test_a_model_renamed_with_its_reader_reaches_nothing(page, review):
    review({STG: None, "models/staging/stg_sales.sql": STG_ORDERS, FCT: FCT_ORDERS.replace("stg_orders", "stg_sales")})
    assert listed(page, "Proven unchanged").keys() == {"fct_orders", "orders", "monthly_revenue"}
    for link in ("#finding=1", "#finding=2", "#finding=3", "#select=stg_orders", "#select=fct_orders"):
        follow(page, link)
        assert section(page, "Who is reached").locator("p").inner_text() == "It reaches nothing."
        assert "monthly_revenue" not in page.inner_text("#panel")
        assert ("metric.monthly_revenue" in lit_cards(page)) == link.startswith("#select")
    assert listed(page, "Comes from") == {"stg_orders": "removed", "stg_sales": "added"}


def test_a_consumer_lists_the_changes_that_reach_it(page, review):
    review({FCT: FCT_ORDERS.replace("*", "+"), PEOPLE: "SELECT 'x' AS email"})
    spot(page, "exposure.board").click()
    [reaching] = section(page, "Changes that reach it").locator(".finding").all()
    reaching.click()
    assert page.inner_text("#panel h2") == "fct_orders.order_total is computed differently"
    spot(page, "cube.orders.size").click()
    assert "No change is in it or reaches it." in page.inner_text("#panel")


@in_one_browser
def test_an_outside_job_is_reached_and_is_no_change(page, review, project):
    write(project, {"events.json": json_lines(run_event("export", ["fct_orders"], ["crm.accounts"]))})
    review(OTHER_INPUT, "--openlineage", "events.json", link="#select=export")
    assert section(page, "Changes that reach it").locator(".finding").count() == 1
    assert found(page, ".card:is([data-change=added], [data-change=removed])") == set()
    assert "model.fct_orders" in lit_cards(page)


@in_one_browser
def test_a_broken_chart_lists_the_removal(page, show, tmp_path):
    old = write(tmp_path / "old", LOOKML_FILES)
    [model] = (path for path in LOOKML_FILES if path.endswith("orders.sql") and "amount" in LOOKML_FILES[path])
    new = write(tmp_path / "new", LOOKML_FILES | {model: LOOKML_FILES[model].replace("amount", "amount as paid", 1)})
    show(old, ".", folder=new, link="#select=Daily takings")
    section(page, "Changes that reach it").locator(".finding").click()
    assert "It breaks “Daily takings”" in section(page, "Who is reached").inner_text()


def test_an_accepted_change_shows_its_reason_and_is_not_red(page, review, project, tmp_path):
    old = write(tmp_path / "old", PROJECT)
    assert run("accept", old, ".", "--reason", HOSTILE[1], cwd=write(project, OTHER_INPUT)).code == 0
    review(OTHER_INPUT)
    assert page.inner_text("#panel header").split("\n\n") == ["The check passes", "1 change, 0 breaking, 1 accepted"]
    assert f"Reason: {HOSTILE[1]}" in page.inner_text("#panel .finding")
    assert found(page, ".row[data-change=accepted]") == {TOTAL}
    assert page.locator("[data-change=breaking], #panel .fail, img").count() == 0


@in_one_browser
def test_what_the_policy_lets_pass_is_a_warning(page, review):
    review({PEOPLE: PROJECT[PEOPLE].replace("lower", "upper")}, "--policy", "team")
    assert page.inner_text("#panel h2") == "1 change, 0 blocking, 1 warning"
    assert found(page, ".row[data-change=warning]") == {"model.dim_people.email"}
    assert "It is in a target" in page.inner_text("#panel .finding")


def test_the_tables_that_need_a_refresh_are_named_with_the_command(page, review):
    header = "{{ config(materialized='incremental') }}\n"
    before = {"dbt_project.yml": "name: shop\n", FCT: header + FCT_ORDERS}
    review({STG: STG_ORDERS.replace("amount,", "amount / 2 AS amount,")}, before=before)
    assert "--full-refresh" in section(page, "After merging").locator("pre").inner_text()
    open_finding(page, "column-changed")
    assert "Rebuild fct_orders" in section(page, "After merging").inner_text()


def test_an_edit_to_a_macro_is_one_entry_that_marks_each_model(page, review):
    macro = "{% macro tidy(x) %}lower({{ x }}){% endmacro %}"
    models = {
        "models/m1.sql": "select {{ tidy('email') }} as e from {{ source('raw', 'people') }}",
        "models/m2.sql": "select email from {{ source('raw', 'people') }} where {{ tidy('email') }} = 'a'",
        "models/m.yml": "models: [{name: m1, meta: {owner: Ann}}, {name: m2, meta: {owner: Bo}}]",
    }
    review({"macros/tidy.sql": macro.replace("lower", "upper")}, before=models | {"macros/tidy.sql": macro})
    assert found(page, ".card[data-change=breaking]", "node") == {"model.m1", "model.m2"}
    page.click("#panel button.finding")
    assert page.inner_text("#panel h2") == "The edit to macro tidy makes 2 changes in 2 models"
    assert page.locator("#panel .change").count() == 2
    assert {"model.m1.e", "model.m2.email"} <= lit_rows(page)
    assert section(page, "Owners").locator("p").all_inner_texts() == ["Ann", "Bo"]


def test_an_edit_in_no_node_does_not_claim_to_reach_nothing(page, review):
    settings = "name: shop\non-run-end: ['call tidy({})']\n"
    packages = "packages: [{{package: a/b, version: {}}}]"
    after, before = (
        {"dbt_project.yml": settings.format(test), "packages.yml": packages.format(version)}
        for test, version in (("true", "2.0.0"), ("false", "1.0.0"))
    )
    review(after, before=before)
    assert "reaches nothing" not in page.inner_text("#panel")
    spot(page, "exposure.board").click()
    assert "No change" not in page.inner_text("#panel")
    section(page, "Changes that may reach it").locator(".finding").click()
    assert page.inner_text("#panel h2") == "dbt_project.yml has an edit that was not checked"
    assert page.inner_text("#panel .reach") == "It may reach anything."


@in_one_browser
def test_a_lost_target_is_told_below_the_verdict(page, show, tmp_path):
    files = {"spend.sql": "select a, b from raw.t"}
    new = write(tmp_path / "new", files | {"ids.sql": "select a from spend"})
    show(write(tmp_path / "old", files), ".", folder=new)
    assert "Columns of spend lose their protection" in page.inner_text("#panel p.callout")


def test_the_overview_is_as_the_reviewer_left_it(page, review):
    review({f"models/new{number}.sql": "select 1 as one" for number in range(12)})
    page.click("#panel .more")
    page.locator("#panel .finding").last.focus()
    place = page.inner_text(":focus"), page.evaluate("panel.scrollTop")
    for key in ("Enter", "Escape"):
        page.keyboard.press(key)
    assert (page.inner_text(":focus"), page.evaluate("panel.scrollTop")) == place
    assert place[1] > 0


def test_the_keyboard_steps_through_the_findings(page, review):
    review(OTHER_INPUT | {"models/fresh.sql": "select 1 as one"}, link="#finding=1")
    page.get_by_title("Next change").focus()
    for expected in ("fresh is new", "fct_orders.order_total is computed differently"):
        page.keyboard.press("Enter")
        assert page.inner_text("#panel h2") == expected


def test_what_only_the_action_knows_is_shown(page, project, tmp_path):
    options = api.Options(project=write(project, OTHER_INPUT))
    verdict = api.run_check(write(tmp_path / "old", PROJECT), project, options).verdict
    view = ExploreInputs(options, print).view_of_diff(verdict.diff)
    context = ReportContext(
        "a b",
        blob_url="https://git.example/blob/1",
        override_label="ship",
        overridden=True,
        reviews=("Finance may approve.",),
    )
    pages = {
        "action.html": render_review(view, "shop", verdict, context),
        "bare.html": render_page(view, "shop", verdict.diff),
    }
    write(tmp_path, pages)
    page.goto((tmp_path / "action.html").as_uri())
    for words in ("The check is overridden", "The label ship lets this pull request pass.", "Finance may approve."):
        assert words in page.inner_text("#panel")
    open_finding(page, "column-changed")
    assert page.get_attribute("#panel .change a", "href") == f"https://git.example/blob/1/a%20b/{FCT}#L1"
    page.goto((tmp_path / "bare.html").as_uri())
    assert page.inner_text("#panel header") == "1 change, 1 breaking"
