"""Reading what the page shows."""

import pytest

in_one_browser = pytest.mark.parametrize("tab", ["chromium"], indirect=True)
"""For a test of what Python writes into the page, which other tests show in both browsers."""

TOTAL = "model.fct_orders.order_total"
UPSTREAM = {
    f"{table}.{column}" for table in ("model.stg_orders", "source.raw.orders") for column in ("amount", "quantity")
}


def spot(page, reference):
    return page.locator(f'[data-ref="{reference}"]')


def found(page, selector, key="ref"):
    return set(page.locator(selector).evaluate_all("(all, key) => all.map((one) => one.dataset[key])", key))


def lit_rows(page):
    return found(page, ".row.lit[data-ref]")


def lit_cards(page):
    return found(page, ".card:not(.dim)", "node")


def section(page, title):
    return page.locator(f'#panel section:has(h3:text-is("{title}"))')


def listed(page, title):
    """The items of one of the panel's sections, each with its remark."""
    read = "(all) => all.map((one) => ['.name', '.remark'].map((part) => one.querySelector(part).textContent))"
    return dict(section(page, title).locator(".item").evaluate_all(read))


def search_for(page, text):
    """Selects the first match. Typing would draw the matches of every letter."""
    page.fill("#search", text)
    page.keyboard.press("Enter")


def follow(page, link):
    """Changes the address of the open page, as a link within it would."""
    page.evaluate("(link) => new Promise((done) => { onhashchange = () => done(); location.hash = link; })", link)
