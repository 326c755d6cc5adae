"""What a message quotes as changed lies in the lines that changed, and keeps its NOT.

`scripts/prove quotes` is the long mode.
"""

import pytest

from lineage_gate.sql.describe import abridging, value_changes
from tests.proof.quotes.edits import edited_filters, mutated_trees
from tests.proof.quotes.judge import RESPELLED, described, judged

FILTER_SEEDS = range(1, 6)


def verdicts(edits, seeds):
    for seed in seeds:
        for old, new in edits(seed):
            for fault, finding in judged(old, new, has_exact_lines=edits is edited_filters):
                yield "" if fault in ("", RESPELLED) else described(fault, finding, old, new)


@pytest.mark.parametrize(
    ("edits", "seeds", "fewest"), [(edited_filters, FILTER_SEEDS, 40), (mutated_trees, range(1, 7), 15)]
)
def test_every_quote_is_true(edits, seeds, fewest):
    found = list(verdicts(edits, seeds))
    assert list(filter(None, found)) == []
    assert len(found) >= fewest


@pytest.mark.parametrize(
    ("owner", "name", "sabotage", "fault"),
    [
        (abridging._Tokens, "_essence", lambda *_: [], "NOT dropped"),
        (value_changes, "place_of", lambda _, plan: plan.place(None), "wrong line"),
    ],
)
def test_the_judge_sees_an_untrue_message(monkeypatch, owner, name, sabotage, fault):
    monkeypatch.setattr(owner, name, sabotage)
    assert any(found.startswith(fault) for found in verdicts(edited_filters, FILTER_SEEDS))
