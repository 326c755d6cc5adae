"""The repository's workflows, the one that `init` writes, and those in the docs."""

import os
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml

from tests.action.hosting import BREAKING, HARMLESS, SHOP
from tests.support.cli import run as cli
from tests.support.git import Repo, git
from tests.support.projects import write
from tests.support.tools import ROOT, require

ACTIONS = [ROOT / "action.yml", *sorted(ROOT.glob("action/*/action.yml"))]
WORKFLOWS = sorted((ROOT / ".github/workflows").glob("*.yml"))
SCRIPTS = Path(sys.executable).parent


def check(program, *arguments, cwd=ROOT):
    done = subprocess.run([require(program, SCRIPTS), *arguments], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def yaml_blocks(page):
    return re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def written_by_init(tmp_path):
    repo = Repo(tmp_path / "repo")
    repo.write(SHOP)
    assert cli("init", "--action", f"acme/lineage-gate@{'1' * 40}", cwd=repo.path).code == 0
    return repo.path / ".github/workflows/lineage-gate.yml"


def test_actionlint_and_the_schema_accept_the_workflows(written_by_init, tmp_path):
    documented = write(tmp_path, {"docs.yml": yaml_blocks("github-action.md")[0]}) / "docs.yml"
    check("actionlint", "-shellcheck", require("shellcheck"), *WORKFLOWS, written_by_init, documented)
    check("check-jsonschema", "--builtin-schema", "vendor.github-workflows", *WORKFLOWS, written_by_init, documented)


def test_the_schema_accepts_the_actions():
    check("check-jsonschema", "--builtin-schema", "vendor.github-actions", *ACTIONS)


def test_zizmor_finds_nothing(written_by_init):
    check("zizmor", "--offline", "--strict-collection", *ACTIONS, *WORKFLOWS, written_by_init)


def test_no_expression_is_pasted_into_a_script():
    documents = [yaml.safe_load(path.read_text()) for path in (*ACTIONS, *WORKFLOWS)]
    holders = [holder for document in documents for holder in document.get("jobs", {"": document.get("runs")}).values()]
    scripts = [step["run"] for holder in holders for step in holder["steps"] if "run" in step]
    assert scripts
    assert not [script for script in scripts if "${{" in script]


def test_the_action_itself_names_no_other_to_download():
    steps = yaml.safe_load(ACTIONS[0].read_text())["runs"]["steps"]
    assert {step["uses"][:2] for step in steps if "uses" in step} == {"./"}


def test_the_docs_list_every_input_and_output():
    action = yaml.safe_load(ACTIONS[0].read_text())
    page = (ROOT / "docs/github-action.md").read_text(encoding="utf-8")
    for kind in ("inputs", "outputs"):
        section = page.partition(f"## {kind.title()}\n")[2].partition("\n## ")[0]
        assert re.findall(r"^\| `([\w-]+)` \|", section, re.MULTILINE) == list(action[kind])


def test_the_committed_artifact_is_current():
    if f"sqlglot=={version('sqlglot')}" not in (ROOT / "requirements.lock").read_text().split():
        pytest.skip("the artifact names the locked sqlglot, and another is installed")
    done = cli("extract", "examples/shop", "-o", "ci/lineage.json", "--check", "--no-cache", cwd=ROOT)
    assert done.code == 0, f"{done.err}Run `lineage-gate extract examples/shop -o ci/lineage.json`."


def bash(script, cwd, **variables):
    environment = {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}", "HOME": str(cwd.parent)} | variables
    command = ["bash", "-e", "-o", "pipefail", "-c", script]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)


def test_the_artifact_workflow_commits_only_changes_and_survives_a_concurrent_push(origin, tmp_path):
    workflow = yaml.safe_load((ROOT / ".github/workflows/lineage-artifact.yml").read_text())
    step = workflow["jobs"]["refresh"]["steps"][-1]
    variables = step["env"] | {"PROJECT": "shop", "GITHUB_REF": "refs/heads/main"}
    origin.git("checkout", "--quiet", "-b", "rival")
    rival = origin.commit(HARMLESS)
    clone = origin.clone_at(origin.start, tmp_path / "clone")
    # Someone else's push lands between the job's first commit and its push.
    hook = f'#!/bin/sh\nrm "$0"\ngit --git-dir="{origin.path}/.git" update-ref refs/heads/main {rival}\n'
    (write(clone.path, {".git/hooks/pre-push": hook}) / ".git/hooks/pre-push").chmod(0o755)

    raced = bash(step["run"], clone.path, **variables)
    assert (raced.returncode, raced.stdout.count("was refused")) == (0, 1), raced.stderr
    assert origin.git("rev-parse", "main~1") == rival
    assert origin.git("diff", "--name-only", "main~1", "main") == "ci/lineage.json"
    assert "largest" in origin.git("show", "main:ci/lineage.json")

    again = bash(step["run"], origin.clone_at(origin.start, tmp_path / "again").path, **variables)
    assert (again.returncode, origin.git("rev-parse", "main~1")) == (0, rival)


def test_the_gitlab_job_is_valid_and_its_script_fails_a_break(origin, tmp_path):
    text = yaml_blocks("gitlab.md")[0]
    check("check-jsonschema", "--builtin-schema", "vendor.gitlab-ci", write(tmp_path, {"job.yml": text}) / "job.yml")
    job = yaml.safe_load(text)["lineage"]
    origin.commit(BREAKING)
    clone = origin.clone_at(origin.commit(), tmp_path / "clone").path
    variables = job["variables"] | {"PROJECT": "shop", "CI_MERGE_REQUEST_DIFF_BASE_SHA": origin.start}

    done = bash("\n".join(job["script"]), clone, **variables)

    assert done.returncode == 1, done.stderr
    assert "Lineage check failed" in done.stdout
    assert "total_spent" in (clone / job["artifacts"]["paths"][0]).read_text("utf-8")
    (item,) = yaml.safe_load((clone / job["artifacts"]["reports"]["codequality"]).read_text())
    assert git(clone, "ls-files", item["location"]["path"]) == "shop/models/marts/totals.sql"
