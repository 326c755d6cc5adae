"""The quick mode of `scripts/prove slices`: a check near the edit gives what a whole analysis gives."""

from statistics import mean

import pytest

from tests.slices.trials import trials


@pytest.mark.parametrize(
    ("history", "seed", "count", "setup"),
    [
        ("dbt", 1, 6, "warm commits"),
        ("dbt", 2, 5, "warm folders"),
        ("dbt", 3, 3, "cold commits"),
        ("plain", 4, 4, "warm commits"),
        ("sqlmesh", 5, 4, "warm folders"),
        ("dataform", 6, 4, "cold folders"),
        ("case-lines", 3, 6, "cold folders"),
        ("dbt-lines", 3, 4, "warm folders"),
        ("dbt-builds", 1, 2, "cold folders"),
        ("sqlmesh-tokens", 3, 2, "cold folders"),
        ("sqlmesh-builds", 1, 2, "cold folders"),
        ("dataform-lines", 1, 3, "warm commits"),
    ],
)
def test_the_lazy_check_agrees_with_the_whole_one(history, seed, count, setup):
    done = list(trials(history, seed, count, setup))
    assert [str(own) for own in done if own.comparison.disagreement] == []
    lazy = [own.comparison for own in done if own.comparison.way == "lazy"]
    assert len(lazy) > count / 2
    assert mean(own.left_out for own in lazy) > 0.5
    assert any(own.has_findings for own in lazy)
