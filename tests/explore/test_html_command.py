"""What `html` reads, and what it says that it wrote."""

from unittest import mock

import pytest

from lineage_gate.explore import page
from tests.explore.samples import FCT_ORDERS, PROJECT
from tests.support.cli import run
from tests.support.git import Repo
from tests.support.projects import write

EDIT = {"models/marts/fct_orders.sql": FCT_ORDERS.replace("*", "+")}
FAILED = "Lineage check failed: 1 breaking lineage change (1 total)."


@pytest.fixture
def repo(project):
    repo = Repo(project)
    repo.commit()
    repo.git("switch", "--quiet", "--create", "feature")
    return repo


def reviewed(*arguments, cwd):
    """The last line on stderr, and the verdict and context that the page was given."""
    with mock.patch.object(page, "render_review", wraps=page.render_review) as render:
        result = run("html", *arguments, cwd=cwd)
    assert result.code == 0, result.err
    return result.err.splitlines()[-1], *render.call_args.args[2:]


def test_with_no_side_it_writes_one_lineage(ask):
    assert ask("html").err == "Wrote lineage.html: the lineage of shop, with 8 nodes.\n"


def test_it_judges_as_check_does_and_passes_whatever_the_verdict(project, tmp_path):
    write(tmp_path / "edited", PROJECT | EDIT)
    line, _, context = reviewed("shop", "edited", cwd=tmp_path)
    assert line == f"Wrote lineage.html: the changes from shop to edited. {FAILED}"
    assert context.accept_command == 'lineage-gate accept shop edited --reason "..."'
    assert not reviewed("shop", "edited", "--fail-on", "none", cwd=tmp_path)[1].failed
    assert reviewed("shop", "edited", "--policy", "team", cwd=tmp_path)[1].policy == "team"
    assert reviewed("shop", "edited", "--examples", cwd=tmp_path)[1].diff.findings[0].example

    assert run("accept", "shop", "edited", "--reason", "Agreed", cwd=tmp_path).code == 0
    line, verdict, _ = reviewed("shop", "edited", cwd=tmp_path)
    assert line.endswith("Lineage check passed: 1 change, 0 breaking, 1 accepted.")
    assert [finding.accepted for finding in verdict.diff.findings] == ["Agreed"]


@pytest.mark.parametrize(
    ("flags", "sides"),
    [
        (["--diff"], "(the merge base with main) to the working tree"),
        (["--policy", "strict"], "(the merge base with main) to the working tree"),
        (["main", "--merge-base"], "(the merge base with main) to the working tree"),
        (["--staged"], "from HEAD to the index"),
    ],
)
def test_it_takes_the_sides_that_check_takes(repo, flags, sides):
    repo.stage(EDIT)
    assert reviewed(*flags, cwd=repo.path)[0].endswith(f"{sides}. {FAILED}")


def test_a_check_of_an_artifact_needs_its_old_side(ask):
    """Otherwise the page's `accept` command would take the artifact for the old side."""
    assert "Name OLD." in ask("html", "--diff", "--artifact", "lineage.json", code=2).err
