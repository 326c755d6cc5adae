from itertools import count

import pytest
from playwright.sync_api import sync_playwright

from tests.support.cli import run
from tests.support.tools import require

SCREEN = {"width": 1500, "height": 900}
# The tests need no spare processes, history, animated toolbar or emulated graphics card.
LAUNCH_OPTIONS = {
    "chromium": {"args": ["--disable-gpu", "--disable-software-rasterizer"]},
    "firefox": {
        # This channel drives an ordinary Firefox, where the default needs a patched one.
        "channel": "moz-firefox",
        "firefox_user_prefs": {
            "dom.ipc.processPrelaunch.enabled": False,
            "browser.newtab.preload": False,
            "browser.sessionhistory.max_total_viewers": 0,
            "places.history.enabled": False,
            "ui.prefersReducedMotion": 1,
        },
    },
}


@pytest.fixture(scope="package", params=["chromium", "firefox"])
def tab(request):
    """One for all tests, since each new one starts a process."""
    program = require(request.param)
    with sync_playwright() as playwright:
        browser = getattr(playwright, request.param).launch(executable_path=program, **LAUNCH_OPTIONS[request.param])
        yield browser.new_page(viewport=SCREEN)
        browser.close()


@pytest.fixture
def page(tab):
    yield tab
    if tab.viewport_size != SCREEN:
        tab.set_viewport_size(SCREEN)
    tab.mouse.move(0, 0)


@pytest.fixture
def show(page, project):
    """Writes the page and opens it. No test may see an error, or a request for anything but the file."""
    troubles, visits = [], count()
    listeners = {
        "pageerror": lambda error: troubles.append(error),
        "console": lambda message: troubles.append(message.text),
        "request": lambda request: request.url.startswith(("file:", "data:")) or troubles.append(request.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)

    def show(*arguments, link="", folder=project):
        result = run("html", *arguments, cwd=folder)
        assert result.code == 0, result.err
        # With another query, the browser reads the file again. A blank page between would start a process.
        page.goto(f"{(folder / 'lineage.html').as_uri()}?{next(visits)}{link}")

    yield show
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert troubles == []
