"""What keeps the page readable: the panel, long cards, the zoom and small screens."""

import shutil

import pytest

from lineage_gate import extract_lineage
from lineage_gate.explore.trace.as_json import trace_json
from lineage_gate.explore.trace.walk import trace
from lineage_gate.explore.view import LineageView
from tests.explore.page.reading import TOTAL, follow, listed, lit_cards, search_for, section, spot
from tests.explore.samples import PROJECT
from tests.support.projects import write
from tests.support.tools import ROOT

WIDE = {
    "wide.sql": f"select {', '.join(f'c{n}' for n in range(30))} from raw.t",
    "total.sql": f"select {' + '.join(f'c{n}' for n in range(20))} as x from wide",
}
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll(".card :is(.name, .detail, .badge)")]
    .map((one) => parseFloat(getComputedStyle(one).fontSize) * zoom))"""
IS_UNCOVERED = """(one) => {
    const { left, right, top, bottom } = one.getBoundingClientRect();
    const corners = [left + 5, right - 5].flatMap((x) => [top + 5, bottom - 5].map((y) => [x, y]));
    return corners.every(([x, y]) => one.contains(document.elementFromPoint(x, y)));
}"""


def resize(page, width, height):
    page.evaluate("window.resized = new Promise((done) => addEventListener('resize', () => done())), null")
    page.set_viewport_size({"width": width, "height": height})
    page.evaluate("window.resized")


def test_the_panel_lists_sources_and_gaps_beyond_the_depth(page, show, tmp_path):
    files = {f"m{n}.sql": f"select a from m{n - 1}" for n in range(1, 14)}
    files |= {"m0.sql": "select t.a + u.b + k as a from raw.t, raw.u, fixed", "fixed.sql": "select 1 as k"}
    files |= {"end.sql": "select a, mystery from m13, raw.v, raw.w"}
    show(folder=write(tmp_path / "deep", files), link="#select=m7.a")
    assert not {"source.raw.t", "model.end"} & lit_cards(page)
    assert listed(page, "Sources") == {"raw.t.a": "source", "raw.u.b": "source", "fixed.k": "made here"}
    assert "with 0 of its 2 sources" in page.inner_text("#status")
    [gap] = section(page, "Gaps in the trace").locator(".callout").all_inner_texts()
    assert gap.split()[:2] == ["end", "downstream"]
    assert "mystery" in gap


def test_the_panel_and_the_command_line_name_the_same_sources(page, show, tmp_path):
    shop = shutil.copytree(ROOT / "examples/shop", tmp_path / "example")
    view = LineageView(extract_lineage(shop))
    show(folder=shop)
    for rows in (False, True):
        for metric in ("monthly_revenue", "revenue_per_customer", "basket_size"):
            follow(page, f"#select={metric}&depth=1&filters={'on' if rows else 'off'}")
            expected = trace_json(trace(view, view.references.resolve(metric), rows=rows))["sources"]
            assert sorted(listed(page, "Sources")) == expected


def test_a_card_says_how_many_traced_columns_it_hides_and_the_address_keeps_it_open(page, show, tmp_path):
    show(folder=write(tmp_path / "wide", WIDE), link="#select=total.x")
    card = page.locator('[data-node="model.wide"]')
    assert card.locator(".more").inner_text() == "6 more in the trace, 10 outside"
    card.locator(".more").click()
    page.reload()
    assert (card.locator(".row.lit").count(), card.locator("[data-ref].row").count()) == (20, 30)
    card.get_by_text("Show fewer").click()
    assert page.evaluate("location.hash") == "#select=model.total.x"


@pytest.fixture(scope="module")
def wide_shop(tmp_path_factory):
    """One for all screens, so that it is analysed once."""
    return write(
        shutil.copytree(ROOT / "examples/shop", tmp_path_factory.mktemp("wide") / "shop") / "models", WIDE
    ).parent


@pytest.mark.parametrize("screen", [(1280, 800), (390, 844), (320, 568), (667, 375)])
def test_a_selection_is_readable_and_in_view_even_after_fit(page, show, wide_shop, screen):
    page.set_viewport_size(dict(zip(("width", "height"), screen, strict=True)))
    show(folder=wide_shop)
    assert page.evaluate(SMALLEST_TEXT) > 9
    assert page.evaluate("document.documentElement.scrollWidth") == screen[0]
    for key, reference in (("0", "model.wide.c29"), ("0", "exposure.finance_board"), ("++++++", TOTAL)):
        page.keyboard.type(key)
        search_for(page, reference)
        assert page.evaluate(SMALLEST_TEXT) > 9
        assert spot(page, reference).evaluate(IS_UNCOVERED)
    page.keyboard.type("0")
    follow(page, "#select=wide.c0")
    assert page.evaluate(SMALLEST_TEXT) > 9
    assert spot(page, "model.wide.c0").evaluate(IS_UNCOVERED)


def test_a_readable_zoom_stays(page, show):
    show()
    page.keyboard.type("+")
    chosen = page.evaluate("zoom")
    spot(page, TOTAL).click()
    assert page.evaluate("zoom") == chosen > 1


def test_the_focus_is_never_dropped(page, show, tmp_path):
    def press_enter_on(element):
        element.focus()
        page.keyboard.press("Enter")

    show(folder=write(tmp_path / "wide", WIDE), link="#select=total.x")
    press_enter_on(section(page, "Comes from").locator(".more"))
    assert page.inner_text(":focus .name") == "wide.c2"
    page.keyboard.press("Enter")
    assert page.inner_text("#panel h2:focus") == "c2"
    press_enter_on(page.get_by_role("button", name="Hide the rest"))
    assert page.inner_text(":focus") == "Show the rest"


def test_a_resize_or_a_setting_leaves_the_panel_as_it_is(page, show, tmp_path):
    show(folder=write(tmp_path / "wide", WIDE), link="#select=total.x")
    section(page, "Comes from").locator(".more").click()
    page.evaluate("document.getElementById('panel').scrollTop = 120")
    resize(page, 1100, 700)
    page.keyboard.type("u]c")
    assert len(listed(page, "Comes from")) == 20
    assert page.evaluate("document.getElementById('panel').scrollTop") == 120


def test_a_long_owner_can_be_read(page, show, project):
    owner = "The Revenue Operations and Financial Planning team"
    write(project, {"models/marts/marts.yml": PROJECT["models/marts/marts.yml"].replace("Finance", owner)})
    show(link=f"#select={TOTAL}")
    item = section(page, "A change reaches").locator(".item").last
    assert item.locator(".remark").evaluate("(one) => one.scrollWidth <= one.clientWidth")
    assert owner in item.get_attribute("title")
    assert owner in spot(page, "exposure.board").get_attribute("title")


def ground(page):
    return page.evaluate("getComputedStyle(document.body).backgroundColor")


def test_a_chosen_theme_outlasts_a_reload(page, show):
    show()
    light = ground(page)
    for is_dark in (True, False):
        page.click("#theme")
        page.reload()
        assert (ground(page) != light) == is_dark


# Firefox cannot be told that the system's theme has changed.
@pytest.mark.parametrize("tab", ["chromium"], indirect=True)
def test_the_theme_follows_the_system(page, show):
    show()
    light = ground(page)
    page.emulate_media(color_scheme="dark")
    assert ground(page) != light
    page.emulate_media(color_scheme="light")
