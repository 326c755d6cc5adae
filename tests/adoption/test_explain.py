import pytest

from lineage_gate.model.rules import RULES
from tests.support.cli import run
from tests.support.projects import write
from tests.support.tools import ROOT


@pytest.mark.parametrize("rule", RULES)
def test_each_example_gives_its_rule_alone(rule, tmp_path):
    before, edits = RULES[rule].example
    write(tmp_path / "old", before)
    write(write(tmp_path / "new", before), edits)
    done = run("check", "old", "new", "--format", "json", "--no-cache", cwd=tmp_path)
    # These two follow from another change, which has a finding of its own.
    causes = {"broken-reference": "node-added", "refresh-needed": "column-added"}
    found = [(one["rule"], one["severity"]) for one in done.json["findings"]]
    found = [one for one in found if one[0] != causes.get(rule)]
    breaks = RULES[rule].breaking != "no"
    assert found == [(rule, "breaking" if breaks else "non-breaking")]
    assert done.code == int(breaks)


def test_the_reference_is_current():
    page = (ROOT / "docs/rules.md").read_text(encoding="utf-8")
    assert page == run("explain", "--format", "markdown").out, "Run the command in the page's first line."


def test_the_list_names_every_rule():
    assert [line.split()[0] for line in run("explain").out.splitlines()[1 : len(RULES) + 1]] == list(RULES)


def test_a_rule_as_pasted_from_a_report():
    out = run("explain", "[column-changed]").out
    assert out.startswith("column-changed: A column is computed differently\nBreaking: if consumed\n")
    assert "  -     sum(amount) as total_spent\n  +     avg(amount) as total_spent\n" in out


def test_an_unknown_rule_gets_the_nearest():
    assert run("explain", "row-changed") == (2, "", "error: unknown rule `row-changed`. Did you mean `rows-changed`?\n")
