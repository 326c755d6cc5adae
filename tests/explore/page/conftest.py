import pytest
from playwright.sync_api import sync_playwright

from tests.support.cli import run
from tests.support.tools import require

SCREEN = {"width": 1500, "height": 900}


@pytest.fixture(scope="package", params=["chromium", "firefox"])
def tab(request):
    """One for all tests, since each new one starts a process."""
    program = require(request.param)
    with sync_playwright() as playwright:
        # This channel drives an ordinary Firefox, where the default needs a patched one.
        channel = "moz-firefox" if request.param == "firefox" else None
        browser = getattr(playwright, request.param).launch(executable_path=program, channel=channel)
        yield browser.new_page(viewport=SCREEN)
        browser.close()


@pytest.fixture
def page(tab):
    yield tab
    tab.goto("about:blank")
    tab.set_viewport_size(SCREEN)
    tab.mouse.move(0, 0)


@pytest.fixture
def show(page, project):
    """Writes the page and opens it. No test may see an error, or a request for anything but the file."""
    troubles = []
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
        page.goto("about:blank")
        page.goto((folder / "lineage.html").as_uri() + link)

    yield show
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert troubles == []
