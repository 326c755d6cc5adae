"""Policy, exit codes and output of `check`, `diff` and `extract`."""

import json

import pytest

from tests.gate.samples import ADDITION, BREAK, CHANGED, TOTALS, findings, totals
from tests.support.cli import run

CONFIG = "lineage-gate.yml"


@pytest.mark.parametrize(
    ("edit", "codes"), [({}, [0, 0, 0, 0]), (ADDITION, [0, 0, 1, 0]), (BREAK, [1, 1, 1, 0])], ids=range(3)
)
def test_exit_codes(pair, edit, codes):
    folder = pair(edit)
    flags = [[], *(["--fail-on", level] for level in ("breaking", "any", "none"))]
    assert [run("check", "old", "new", *flag, cwd=folder).code for flag in flags] == codes
    assert run("diff", "old", "new", cwd=folder).code == 0


def test_the_text_report(pair):
    folder = pair(totals("avg(amount)", ",\n    max(amount) as max_amount"))
    lines = run("check", "old", "new", cwd=folder).out.splitlines()
    assert lines[0].startswith("breaking: changed edge stg_orders.amount -> totals.total_spent")
    assert lines[1] == f"  at {TOTALS}:3"
    assert lines[-1] == "Lineage check failed: 1 breaking lineage change (2 total)."


@pytest.mark.parametrize(
    ("old", "new", "edit", "flags", "code"),
    [
        ("fail_on: any", "fail_on: none", ADDITION, [], 1),
        ("# empty", "fail_on: none", BREAK, [], 1),
        ("fail_on: any", None, ADDITION, [], 1),
        ("fail_on: none", "fail_on: any", BREAK, [], 0),
        (None, "fail_on: any", ADDITION, [], 1),
        ("fail_on: any", "fail_on: any", BREAK, ["--fail-on", "none"], 0),
        ("rules: {column-added: breaking}", "", ADDITION, [], 1),
        ("rules: {column-changed: non-breaking}", "", BREAK, [], 0),
        ("target: prod", "rules: {column-changed: non-breaking}", BREAK, [], 1),
        ("target: prod", "exclude: [models/marts]", BREAK, [], 1),
    ],
)
def test_policy_comes_from_the_old_side_where_it_has_a_config(repo, old, new, edit, flags, code):
    repo.commit({CONFIG: old})
    repo.commit({"ci/lineage.json": run("extract", cwd=repo.path).out})
    repo.write(edit | {CONFIG: new})
    assert run("check", "HEAD", *flags, cwd=repo.path).code == code
    assert run("check", "HEAD:ci/lineage.json", *flags, cwd=repo.path).code == code


def test_an_edit_to_the_policy_is_said_not_to_apply_yet(pair):
    folder = pair({CONFIG: "fail_on: none"}, old={CONFIG: "fail_on: any"})
    assert "come from the old side" in run("check", "old", "new", cwd=folder).err


def test_two_artifacts_take_the_projects_policy_and_diff_takes_none(pair):
    folder = pair(ADDITION, old={CONFIG: "rules: {column-added: breaking}"})
    for side in ("old", "new"):
        run("extract", side, "-o", f"{side}.json", cwd=folder)
    assert run("check", "old.json", "new.json", cwd=folder).code == 0
    assert run("check", "old.json", "new.json", "--project", "new", cwd=folder).code == 1
    assert findings(run("diff", "old", "new", "--format", "json", cwd=folder))[0][1] == "non-breaking"


def test_an_artifact_stripped_of_definitions_still_shows_a_break_and_nothing_else(pair):
    folder = pair(BREAK)
    stripped = {k: v for k, v in run("extract", folder / "old").json.items() if k not in ("definitions", "locations")}
    (folder / "old.json").write_text(json.dumps(stripped))
    assert findings(run("check", "old.json", "old", "--format", "json", cwd=folder)) == []
    assert findings(run("check", "old.json", "new", "--format", "json", cwd=folder)) == CHANGED


@pytest.mark.parametrize(
    ("flags", "on_actions", "count"),
    [
        ([], "", 0),
        ([], "true", 1),
        (["--annotate"], "", 1),
        (["--no-annotate"], "true", 0),
        (["--format", "github"], "true", 1),
    ],
)
def test_annotations(pair, flags, on_actions, count):
    result = run("check", "old", "new", *flags, cwd=pair(BREAK), env={"GITHUB_ACTIONS": on_actions})
    assert (result.out + result.err).count(f"::error file={TOTALS},line=3,") == count


@pytest.mark.parametrize("format", ["json", "sarif", "gitlab", "markdown"])
def test_a_document_on_stdout_stays_whole_while_annotating(pair, format):
    folder = pair(BREAK)
    plain, annotated = (
        run("check", "old", "new", "--format", format, f, cwd=folder) for f in ("--no-annotate", "--annotate")
    )
    assert (annotated.code, annotated.out) == (1, plain.out)
    assert annotated.err.startswith("::error file=")
    assert "total_spent" in plain.out


def test_extract_writes_the_same_bytes_to_a_file_and_checks_them(pair):
    folder = pair(BREAK)
    file = folder / "ci/lineage.json"

    def verify(side):
        return run("extract", side, "-o", file, "--check", cwd=folder)

    assert (verify("old").code, file.exists()) == (1, False)
    result = run("extract", "old", "-o", file, cwd=folder)
    assert result == (0, "", "2 models: 2 complete, 0 partial, 0 opaque.\n")
    text = file.read_text()
    assert text == run("extract", "--project", "old", cwd=folder).out
    assert (verify("old").code, verify("new").code, file.read_text()) == (0, 1, text)
    assert "is stale" in verify("new").err

    file.write_bytes(json.dumps(json.loads(text), indent=2).replace("\n", "\r\n").encode("utf-16"))
    assert verify("old").code == 0
    file.write_text(text[:100])
    assert verify("old").code == 1


def test_a_column_that_people_query_is_consumed(pair):
    staging = "select customer_id, amount from {{ source('raw', 'orders') }}"
    folder = pair({"models/staging/stg_orders.sql": staging})
    (folder / "log.csv").write_text("query_text,user_name\nselect id from stg_orders,finance_bot\n")
    assert run("check", "old", "new", cwd=folder).code == 0
    result = run("check", "old", "new", "--query-log", "log.csv", cwd=folder)
    assert result.code == 1
    assert "finance_bot" in result.out
    assert "Query log: 1 query" in result.err


def test_extract_writes_openlineage_events_in_the_configured_namespace(pair):
    folder = pair({CONFIG: "openlineage_namespace: snowflake://org-account"})
    result = run("extract", "new", "--format", "openlineage", "--event-time", "2026-01-01T00:00:00Z", cwd=folder)
    events = [json.loads(line) for line in result.out.splitlines()]
    assert [event["outputs"][0]["namespace"] for event in events] == ["snowflake://org-account"] * 2
