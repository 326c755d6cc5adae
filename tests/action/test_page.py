"""The page that the check step writes, and the step that links it."""

import re
import runpy
import sys
from pathlib import Path
from unittest import mock

import pytest

from lineage_gate.explore import page
from tests.action.hosting import BREAKING, HARMLESS
from tests.action.test_comment import writes
from tests.support.tools import ROOT

ADDRESS = "https://github.example/acme/shop/actions/runs/1/artifacts/2"
LINK = f"[Open the lineage page]({ADDRESS})"


@pytest.fixture
def render():
    with mock.patch.object(page, "render_review", wraps=page.render_review) as render:
        yield render


def test_no_page_is_written_unless_it_is_asked_for(action, origin, render):
    assert "page" not in action(*origin.pull_request(BREAKING)).outputs
    assert not render.called


def test_a_failed_check_has_a_page_that_the_comment_and_summary_link(action, origin, github):
    run = action(*origin.pull_request(BREAKING), page="true")
    assert run.code == 1
    assert "total_spent" in Path(run.outputs["page"]).read_text("utf-8")
    assert "lineage page" not in github.comments[0]["body"] + run.summary

    linked = run.link(ADDRESS)

    assert (linked.code, linked.log) == (0, "")
    assert LINK in linked.summary
    [comment] = github.comments
    assert comment["body"].split("\n\n")[1].startswith(LINK)
    assert comment["body"].endswith(Path(run.outputs["report"]).read_text("utf-8"))


def test_the_page_has_the_final_verdict(action, propose, github, render):
    change = propose({"shop/lineage-gate.yml": "policy: team\n"}, BREAKING, title="refactor: tidy")
    github.labels.append("go")
    change[1]["pull_request"]["labels"] = [{"name": "go"}]
    run = action(*change, page="file", override_label="go")
    _, title, verdict, context = render.call_args.args
    assert (run.outputs["result"], title) == ("overridden", "shop")
    assert (verdict.policy, verdict.failed, context.overridden) == ("strict", True, True)
    assert context.blob_url.endswith(change[0])
    assert context.sides == (run.outputs["base"][:10], change[0][:10])


def test_each_page_has_a_name_of_its_own_that_an_artifact_may_have(action, origin):
    change = origin.pull_request({"a: [b]*/leads.sql": "select id from raw.leads\n"})
    names = {Path(action(*change, project="a: [b]*", page="true").outputs["page"]).name for _ in range(2)}
    assert [bool(re.fullmatch(r"lineage-a-b-\w{8}\.html", name)) for name in names] == [True, True]


def test_a_failure_to_write_or_attach_leaves_the_verdict_and_no_link(action, origin, github, render):
    first = action(*origin.pull_request(BREAKING), page="true")
    first.link(ADDRESS)
    passing = origin.pull_request(HARMLESS)
    unattached = action(*passing, page="true").link("")
    assert unattached.code == 0
    assert "could not be attached" in unattached.messages("warning")[0]
    assert "lineage page" not in github.comments[0]["body"] + unattached.summary

    render.side_effect = RecursionError
    unwritten = action(*passing, page="true")
    assert (unwritten.code, unwritten.outputs["result"], unwritten.outputs["page"]) == (0, "passed", "")
    assert unwritten.messages("warning")[-1] == "The page could not be written (RecursionError). The verdict stands."


def test_a_slow_upload_does_not_undo_a_later_runs_comment(action, origin, github):
    slow = action(*origin.pull_request(BREAKING), page="true")
    action(*origin.pull_request(HARMLESS))
    slow.link(ADDRESS)
    assert writes(github) == ["POST", "PATCH"]


@pytest.mark.parametrize(("inputs", "refused"), [({"comment": "false"}, []), ({}, ["POST"])], ids=["off", "fork"])
def test_with_no_comment_the_summary_has_the_link(action, origin, github, inputs, refused):
    github.faults.append(("POST", 403, {}, "Resource not accessible by integration"))
    linked = action(*origin.pull_request(BREAKING), page="true", **inputs).link(ADDRESS)
    assert (LINK in linked.summary, linked.log, writes(github)) == (True, "", refused)


def test_a_comment_that_cannot_be_edited_is_a_warning(action, origin, github):
    run = action(*origin.pull_request(BREAKING), page="true")
    github.faults.append(("PATCH", 403, {}, "No"))
    linked = run.link(ADDRESS)
    assert (linked.code, len(linked.messages("warning")), LINK in linked.summary) == (0, 1, True)


def test_a_bad_choice_is_named(action, origin):
    run = action(*origin.pull_request(HARMLESS), page="yes")
    assert run.code == 2
    assert "`page` cannot be `yes`" in run.messages("error")[0]


def test_a_workspace_that_cannot_be_written_does_not_stop_the_check(tmp_path, monkeypatch, capsys):
    main = runpy.run_path(str(ROOT / "action/install.py"))["main"]
    main.__globals__["install"] = lambda _: Path(sys.executable)
    (outputs := tmp_path / "outputs").touch()
    variables = {"RUNNER_TEMP": tmp_path, "GITHUB_OUTPUT": outputs, "GITHUB_WORKSPACE": outputs}
    for name, value in (variables | {"INPUT_PAGE": "true", "INPUT_CACHE": "false"}).items():
        monkeypatch.setenv(name, str(value))
    assert main() == 0
    assert "the page will not be attached" in capsys.readouterr().out
    assert "attach<<" not in outputs.read_text()
