"""Which day counts for a `deprecation_date`, and the sides that carry one. The verdicts are among the project cases."""

import pytest

from lineage_gate import extract_lineage, lineage_diff, lineage_json
from tests.support.cli import run
from tests.support.git import Repo
from tests.support.projects import write

REMOVAL = {"models/spend.sql": None, "models/spend.yml": None}
YEAR_2020 = {"SOURCE_DATE_EPOCH": "1577836800"}


def project(date):
    return {
        "dbt_project.yml": "name: shop\n",
        "models/other.sql": "select 1 as one\n",
        "models/spend.sql": "select 2 as revenue\n",
        "models/spend.yml": f"models:\n  - name: spend\n    deprecation_date: {date}\n",
    }


@pytest.mark.parametrize(
    ("committed", "code"), [("2022-06-01T07:59:00Z", 1), ("2022-06-01T10:00:00+02:00", 0)], ids=["early", "due"]
)
def test_the_new_sides_commit_gives_the_day(tmp_path, committed, code):
    repo = Repo(tmp_path)
    old = repo.commit(project("2022-06-01 00:00:00-08:00"))
    repo.commit(REMOVAL, date=committed)
    assert run("check", old, "HEAD", cwd=tmp_path, env=YEAR_2020).code == code
    assert run("check", old, cwd=tmp_path, env=YEAR_2020).code == code


def test_the_clock_counts_for_edits_that_are_not_committed(tmp_path):
    repo = Repo(tmp_path)
    repo.commit(project("2022-06-01"), date="2021-01-01T00:00:00Z")
    repo.write(REMOVAL)
    assert run("check", "HEAD", cwd=tmp_path).code == 0
    assert run("check", "HEAD", cwd=tmp_path, env=YEAR_2020).code == 1


def test_an_artifact_keeps_the_date(tmp_path):
    write(tmp_path, project("2020-01-01"))
    old = lineage_json(extract_lineage(tmp_path))
    write(tmp_path, REMOVAL)
    [finding] = lineage_diff(old, lineage_json(extract_lineage(tmp_path))).findings
    assert (finding.rule, finding.severity) == ("node-removed", "non-breaking")


def test_a_logged_query_is_a_reader_that_stays(tmp_path):
    write(tmp_path / "old", project("2020-01-01"))
    write(tmp_path / "new", project("2020-01-01") | REMOVAL)
    write(tmp_path, {"log.csv": "query_text,user_name,start_time\nselect revenue from main.spend,ana,2999-01-01\n"})
    result = run("check", "./old", "./new", "--query-log", "log.csv", cwd=tmp_path)
    assert (result.code, "still read by" in result.out) == (1, True)


def test_a_bad_date_is_a_diagnostic_that_leaves_the_model_whole(tmp_path):
    write(tmp_path, project("next spring"))
    lineage = extract_lineage(tmp_path)
    assert [(own.code, own.path, own.line) for own in lineage.diagnostics] == [("invalid-date", "models/spend.yml", 3)]
    assert lineage.nodes["model.spend"].analysis == "complete"
