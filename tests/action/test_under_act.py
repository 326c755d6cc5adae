"""action.yml itself, run by act with no network but the loopback interface."""

import json
import subprocess
import sys

import yaml

from tests.action.hosting import BREAKING, HARMLESS, TOTALS, copy_of_this_project, offline_environment
from tests.support.cli import run as cli
from tests.support.projects import write
from tests.support.tools import ROOT, require

# What actions/checkout does by default, into an emptied workspace.
CHECKOUT = """
find . -mindepth 1 -delete
git init --quiet .
git remote add origin "$ORIGIN"
git fetch --quiet --no-tags --depth=1 origin "+$MERGE:refs/remotes/pull/7/merge"
git checkout --quiet --detach "$MERGE"
test "$(git rev-list --count HEAD)" = 1
printf %s "$EVENT" > "$GITHUB_EVENT_PATH"
"""
RECORD = 'printf %s "$STEP" > "$RECORDS/$NAME.json"; cp "$REPORT" "$RECORDS/$NAME.md"; ls -A > "$RECORDS/$NAME.files"'
PACKAGES = 'ls "$RUNNER_TEMP"/lineage-gate/env-*/lib/*/site-packages > "$RECORDS/$NAME.packages"'
PAGE_URL = "https://github.example/acme/shop/actions/runs/1/artifacts/2"
# Python would import these from the working directory if it were not isolated.
TRAPS = {f"{name}.py": "raise SystemExit(99)\n" for name in ("pip", "venv", "lineage_gate")}


def recording_cache_action(path):
    step = {"shell": "bash", "env": {"GIVEN": "${{ toJSON(inputs) }}"}}
    for task in ("restore", "save"):
        action = {
            "inputs": {name: {"default": ""} for name in ("path", "key", "restore-keys")},
            "runs": {"using": "composite", "steps": [step | {"run": f'printf %s "$GIVEN" > "$RECORDS/{task}.json"'}]},
        }
        write(path, {f"{task}/action.yml": yaml.dump(action)})
    steps = yaml.safe_load((ROOT / "action/cache/action.yml").read_text())["runs"]["steps"]
    return f"actions/cache@{steps[0]['uses'].partition('@')[2]}={path}"


def recording_upload_action(path):
    """Its first use keeps the file and the inputs. Any later one fails."""
    script = (
        'test ! -e "$RECORDS/page.html"; cp "$FILE" "$RECORDS/page.html"; printf %s "$GIVEN" > "$RECORDS/upload.json"'
    )
    variables = {"GIVEN": "${{ toJSON(inputs) }}", "FILE": "${{ inputs.path }}"}
    step = {
        "id": "up",
        "shell": "bash",
        "env": variables,
        "run": f'{script}; echo "url={PAGE_URL}" >> "$GITHUB_OUTPUT"',
    }
    action = {
        "inputs": {name: {"default": ""} for name in ("path", "archive", "if-no-files-found", "retention-days")},
        "outputs": {"artifact-url": {"value": "${{ steps.up.outputs.url }}"}},
        "runs": {"using": "composite", "steps": [step]},
    }
    [upload] = yaml.safe_load((ROOT / "action/page/action.yml").read_text())["runs"]["steps"]
    return f"{upload['uses']}={write(path, {'action.yml': yaml.dump(action)})}"


def steps_for(name, merge, event, inputs):
    given = {
        "NAME": name,
        "STEP": f"${{{{ toJSON(steps.{name}) }}}}",
        "REPORT": f"${{{{ steps.{name}.outputs.report }}}}",
    }
    gate = {"id": name, "uses": "acme/lineage-gate@v1", "continue-on-error": True}
    return [
        {"run": CHECKOUT, "env": {"MERGE": merge, "EVENT": json.dumps(event)}},
        gate | {"with": {"project": "shop", **inputs}},
        {"run": f"{RECORD}; {PACKAGES}", "env": given},
    ]


def test_a_pull_request_that_passes_breaks_and_is_accepted(origin, tmp_path):
    origin.commit(TRAPS)
    changes = {"passing": origin.pull_request(HARMLESS), "breaking": origin.pull_request(BREAKING)}
    origin.write(BREAKING)
    assert cli("accept", "--project", "shop", "--reason", "Finance wants the mean", cwd=origin.path).code == 0
    changes["accepted"] = origin.pull_request({})

    records = write(tmp_path / "records", {"event.json": json.dumps(changes["passing"][1])})
    # Under act the cache steps run only when asked for.
    inputs = {
        "passing": {},
        "breaking": {"cache": "true", "examples": "true", "page": "true", "page-retention-days": "7"},
        "accepted": {"page": "true"},
    }
    steps = [step for name, change in changes.items() for step in steps_for(name, *change, inputs[name])]
    job = {"runs-on": "ubuntu-latest", "env": {"ORIGIN": origin.path.as_uri(), "RECORDS": str(records)}, "steps": steps}
    write(tmp_path, {"workflow.yml": yaml.dump({"on": "pull_request", "jobs": {"gate": job}})})
    command = [
        *(require("unshare"), "--map-root-user", "--net", sys.executable, "-m", "tests.action.under_act"),
        *(require("act"), "pull_request", "--directory", origin.path, "--workflows", tmp_path / "workflow.yml"),
        *("--eventpath", records / "event.json"),
        *("--local-repository", f"acme/lineage-gate@v1={copy_of_this_project(tmp_path / 'action')}"),
        *("--local-repository", recording_cache_action(tmp_path / "cache-action")),
        *("--local-repository", recording_upload_action(tmp_path / "upload-action")),
    ]
    environment = offline_environment(tmp_path / "home") | {"ACT_DISABLE_VERSION_CHECK": "1"}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    act = json.loads(done.stdout)
    assert act["code"] == 0, act["log"]

    def recorded(name):
        return json.loads((records / f"{name}.json").read_text())

    def result(name):
        step = recorded(name)
        return step["outcome"], *(step["outputs"][key] for key in ("result", "breaking", "non-breaking", "accepted"))

    assert result("passing") == ("success", "passed", "0", "1", "0")
    assert result("breaking") == ("failure", "failed", "1", "0", "0")
    assert result("accepted") == ("success", "passed", "0", "0", "1")
    assert f"::error file={TOTALS},line=3," in act["log"]
    assert [method for method, _ in act["requests"] if method != "GET"] == ["POST", "PATCH", "PATCH", "PATCH"]
    assert act["comments"][0]["body"].endswith((records / "accepted.md").read_text(encoding="utf-8"))
    assert "Finance wants the mean" in act["comments"][0]["body"]

    assert "duckdb" not in (records / "passing.packages").read_text()
    assert "duckdb" in (records / "breaking.packages").read_text()
    assert "`total_spent` was" in (records / "breaking.md").read_text(encoding="utf-8")
    assert "Example" not in (records / "accepted.md").read_text(encoding="utf-8")

    assert [recorded(name)["outputs"]["page-url"] for name in changes] == ["", PAGE_URL, ""]
    assert recorded("upload")["path"] == recorded("breaking")["outputs"]["page"]
    assert (recorded("upload")["archive"], recorded("upload")["retention-days"]) == ("false", "7")
    assert "total_spent" in (records / "page.html").read_text(encoding="utf-8")
    assert PAGE_URL in (records / "breaking.md").read_text(encoding="utf-8")
    assert PAGE_URL not in act["comments"][0]["body"]
    assert "The page could not be attached" in act["log"]

    restore, save = recorded("restore"), recorded("save")
    assert (save["path"], save["key"]) == (restore["path"], restore["key"])
    assert restore["restore-keys"].startswith("lineage-gate-Linux-")
    assert save["key"].startswith(restore["restore-keys"])
    assert act["log"].count("Run Main Restore the analysis cache") == 1
    assert len({(records / f"{name}.files").read_text() for name in changes}) == 1
