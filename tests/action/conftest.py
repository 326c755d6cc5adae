import json
import re
from collections.abc import Callable
from copy import deepcopy
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pytest

from lineage_gate.cli.action import github_api
from lineage_gate.cli.action.page import link_page
from lineage_gate.cli.action.run import run_action
from tests.action.github_mock import TEAM_TOKEN, TOKEN, GitHubMock
from tests.action.hosting import Origin
from tests.support.runner_log import commands_in


class Run(NamedTuple):
    code: int
    log: str
    outputs: dict
    summary: str
    link: Callable
    """Runs the step that follows an upload, with the address that it gave."""

    def messages(self, level):
        return [command.message for command in commands_in(self.log) if command.name == level]


@pytest.fixture
def github(monkeypatch):
    """`waits` holds the seconds that the Action would have slept."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with GitHubMock() as mock:
        mock.waits = []
        monkeypatch.setattr(github_api, "sleep", mock.waits.append)
        yield mock


@pytest.fixture
def origin(tmp_path):
    return Origin(tmp_path / "origin")


@pytest.fixture
def propose(origin, github):
    """Commits `before` to main and opens a pull request by `author`. Gives its test merge and its event."""

    def open_pull_request(before, *commits, title="feat: spending"):
        origin.commit(before)
        merge, event = origin.pull_request(*commits)
        event["action"] = "opened"
        event["pull_request"] |= {"title": title, "user": {"login": "Author"}}
        github.pull = deepcopy(event["pull_request"])
        return merge, event

    return open_pull_request


@pytest.fixture
def action(tmp_path, origin, github, monkeypatch, capsys):
    """Runs the Action's check step in this process, in a fresh depth-1 clone of the commit unless given one."""
    numbers = count()

    def run(commit, event, event_name="pull_request", *, clone=None, sha=None, workspace=None, attempt=1, **inputs):
        folder = tmp_path / f"run{next(numbers)}"
        folder.mkdir()
        (folder / "event").write_text(json.dumps(event))
        monkeypatch.chdir((clone or origin.clone_at(commit, folder / "work")).path)
        monkeypatch.setenv("LINEAGE_GATE_CACHE_DIR", str(tmp_path / "cache"))
        environment = {
            "GITHUB_API_URL": github.url,
            "GITHUB_SERVER_URL": github.url,
            "GITHUB_REPOSITORY": "acme/shop",
            "GITHUB_SHA": sha or commit,
            "GITHUB_EVENT_NAME": event_name,
            "GITHUB_EVENT_PATH": str(folder / "event"),
            "GITHUB_OUTPUT": str(folder / "outputs"),
            "GITHUB_STEP_SUMMARY": str(folder / "summary"),
            "GITHUB_WORKSPACE": str(workspace or Path.cwd()),
            "GITHUB_RUN_ATTEMPT": str(attempt),
            "GITHUB_WORKFLOW_REF": "acme/shop/.github/workflows/lineage.yml@refs/pull/7/merge",
            "RUNNER_TEMP": str(folder),
        }
        inputs = {"project": "shop", "token": TOKEN} | inputs
        return step(
            run_action, environment | {f"INPUT_{name.upper()}": value for name, value in inputs.items()}, folder
        )

    def step(main, environment, folder):
        code = main(environment)
        log = "".join(capsys.readouterr())
        outputs = re.findall(
            r"^([\w-]+)<<(\w+)\n(.*?)\n\2$", (folder / "outputs").read_text(), re.MULTILINE | re.DOTALL
        )
        summary = (folder / "summary").read_text(encoding="utf-8")
        assert TOKEN not in log + summary
        assert TEAM_TOKEN not in log + summary
        assert "Traceback" not in log, log
        values = {name: value for name, _, value in outputs}

        def link(address):
            return step(link_page, environment | {"PAGE_URL": address, "REPORT": values["report"]}, folder)

        return Run(code, log, values, summary, link)

    return run
