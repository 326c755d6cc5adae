import json
from dataclasses import replace

import pytest

from lineage_gate.report import ReportContext, annotations, render
from tests.report.samples import ADDED, CHANGED, verdict
from tests.support.runner_log import commands_in

IN_A_FOLDER = ReportContext(prefix="analytics/shop")
ACCEPTED = replace(CHANGED, accepted="Agreed with Finance", digest="3")


def document(format, *findings):
    return json.loads(render(verdict(*findings), format, IN_A_FOLDER))


def test_json_is_the_diff():
    assert document("json", CHANGED, ADDED) == verdict(CHANGED, ADDED).diff.to_dict()


@pytest.mark.parametrize(
    ("fail_on", "levels"),
    [
        ("breaking", ["error", "warning", "warning"]),
        (None, ["error", "warning", "warning"]),
        ("any", ["error", "error", "warning"]),
        ("none", ["warning", "warning", "warning"]),
    ],
)
def test_annotation_levels_with_breaks_first(fail_on, levels):
    commands = commands_in(annotations(verdict(ACCEPTED, ADDED, CHANGED, fail_on=fail_on), IN_A_FOLDER))
    assert [command.name for command in commands] == levels
    assert [command.message.split(":")[0] for command in commands] == ["breaking", "non-breaking", "accepted"]


@pytest.mark.parametrize(
    ("path", "file"),
    [("models/a, b: 5%.sql", "analytics/shop/models/a, b: 5%.sql"), ("../macros/m.sql", "analytics/macros/m.sql")],
)
def test_an_annotation_names_its_file_from_the_repository_root(path, file):
    (command,) = commands_in(annotations(verdict(replace(CHANGED, path=path)), IN_A_FOLDER))
    assert command.properties == {"file": file, "line": "4", "title": "column-changed in totals.total_spent"}
    assert "\nreaches metric monthly_revenue" in command.message


def test_an_annotation_fits_githubs_limits():
    long = replace(CHANGED, column="😀" * 900, message="😀" * 9000, notes=("😀" * 900,) * 9)
    (command,) = commands_in(annotations(verdict(long), IN_A_FOLDER))
    assert len(command.message.encode("utf-16-le")) // 2 <= 4096
    assert len(command.properties["title"].encode("utf-16-le")) // 2 <= 255


def test_sarif_has_what_code_scanning_requires():
    (run,) = document("sarif", replace(CHANGED, path="models/né w.sql"), ADDED, ACCEPTED)["runs"]
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    for rule in rules.values():
        assert all(0 < len(rule[part]["text"]) <= 1024 for part in ("shortDescription", "fullDescription", "help"))
    broke, added, accepted = run["results"]
    assert [result["level"] for result in run["results"]] == ["error", "warning", "note"]
    assert {broke["ruleId"], added["ruleId"]} <= rules.keys()
    assert broke["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "analytics/shop/models/n%C3%A9%20w.sql"},
        "region": {"startLine": 4, "startColumn": 1, "endLine": 5, "endColumn": 1},
    }
    assert accepted["suppressions"][0]["justification"] == "Agreed with Finance"
    assert "suppressions" not in broke


def test_gitlab_items():
    items = document("gitlab", CHANGED, ADDED, ACCEPTED)
    assert [item["severity"] for item in items] == ["critical", "minor", "info"]
    assert items[0]["check_name"] == "column-changed"
    assert items[0]["location"] == {"path": "analytics/shop/models/marts/totals.sql", "lines": {"begin": 4}}
    assert document("gitlab") == []


def test_fingerprints_are_distinct_and_outlast_moved_lines():
    before = [item["fingerprint"] for item in document("gitlab", CHANGED, CHANGED, ADDED)]
    (after,) = document("gitlab", replace(ADDED, line=90, message="in other words"))
    assert len(set(before)) == 3
    assert after["fingerprint"] == before[2]
