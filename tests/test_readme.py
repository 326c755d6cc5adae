"""The README shows what the product prints, and every link between the pages leads somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.support.cli import run
from tests.support.git import Repo

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
README = PAGES[0].read_text(encoding="utf-8")


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    titles = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {"", *(re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles)}


def test_the_opening_example_is_real_output():
    command, output = re.search(r"```console\n\$ lineage-gate (.+?)\n(.*?)```", README, re.DOTALL).groups()
    result = run(*command.split(), cwd=ROOT)
    assert (result.code, result.out) == (1, output)


def test_the_commands_work_as_typed_in_a_clone(tmp_path):
    for folder in ("examples", "tests/released"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    Repo(tmp_path).commit()
    said = {}
    for command in re.findall(r"`lineage-gate (.+?)`", README):
        result = run(*shlex.split(command), cwd=tmp_path / ("" if "examples/" in command else "examples/shop"))
        assert result.code == 0, f"{command}: {result.err}"
        said[command] = result.err
    assert "the lineage of shop," in said["html -o lineage.html"]
    assert "the lineage of shop," in said["html examples/shop"]
    assert "1 breaking lineage change (1 total)" in said["html examples/shop examples/shop-breaking"]
    assert "Choose one, as in `--project examples/shop`." in run("html", "-o", "lineage.html", cwd=tmp_path).err


def test_every_page_is_listed():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in README] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def is_there(path, anchor):
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    assert [link for link in links if not is_there(*link)] == []
