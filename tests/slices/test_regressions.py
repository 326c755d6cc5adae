"""Pairs of projects on which a check near the edit once differed from a whole analysis."""

from pathlib import Path

import pytest

from tests.proof.shop import load
from tests.slices.histories import with_edits
from tests.slices.trials import checked


@pytest.mark.parametrize("case", load(Path(__file__).with_name("regressions.yml")), ids=lambda case: case["id"])
def test_the_two_checks_agree_in_both_directions(case):
    old, new = case["before"], with_edits(case["before"], case["after"])
    forth, back = checked([("forth", old, new), ("back", new, old)], "warm folders")
    assert [str(own) for own in (forth, back) if own.comparison.disagreement] == []
    assert forth.comparison.way != "refused"
