"""DuckDB judges the grades that need a proof. `scripts/prove grades` is the long mode."""

from collections import Counter

from lineage_gate.sql.grades import filled_nulls, row_subsets
from tests.proof.fuzz.grades import JUDGED, judged_grades

SEEDS = range(14)


def faults():
    return (fault for seed in SEEDS for _, _, fault in judged_grades(seed) if fault)


def test_each_grade_holds_and_is_given_to_edits_that_change_the_result():
    judged = [outcome for seed in SEEDS for outcome in judged_grades(seed)]
    assert [fault for _, _, fault in judged if fault] == []
    telling = Counter(grade for grade, differs, _ in judged if differs)
    assert all(telling[grade] >= 3 for grade in JUDGED), telling


def test_the_judge_sees_rows_that_are_no_subset(monkeypatch):
    monkeypatch.setattr(row_subsets.Implication, "holds", lambda *_: True)
    assert any(faults())


def test_the_judge_sees_a_value_that_is_lost(monkeypatch):
    monkeypatch.setattr(filled_nulls._FillSearch, "_is_filled", lambda *_: True)
    assert any(faults())
