"""Checks many random edits both near the edit and whole, prints each disagreement, and exits with 1 on any."""

import argparse
import os
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice

import yaml

from tests.slices.histories import HISTORIES
from tests.slices.shapes import LAYOUTS, differing, shapes_of
from tests.slices.shrinking import shrunk
from tests.slices.trials import SETUPS, trials
from tests.slices.yaml_texts import outline_disagreement, random_text
from tests.sql.corpus import CASES
from tests.sql.tokens.mutants import mutants

_EDITS_PER_SEED = 12
_TEXTS_PER_EDIT = 10


def main():
    parser = argparse.ArgumentParser(prog="scripts/prove slices", description=__doc__)
    parser.add_argument("--edits", type=int, default=3000, help="how many to check (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="of the first project; a report names its project's seed")
    parser.add_argument("--only", choices=HISTORIES, action="append", help="make only this kind of project")
    parser.add_argument("--shrink", action="store_true", help="also print each disagreement as a small pair")
    options = parser.parse_args()

    counts = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as cache, suppress(KeyboardInterrupt):
        os.environ["LINEAGE_GATE_CACHE_DIR"] = cache
        for history, trial in islice(_endless_trials(options.seed, options.only or list(HISTORIES)), options.edits):
            own = trial.comparison
            counts[history].update({own.way: 1, "left out": own.left_out, "disagree": bool(own.disagreement)})
            if own.disagreement:
                print(trial, _small_pair(trial) if options.shrink else "", sep="\n", flush=True)
    counts["all"] = sum(counts.values(), Counter())
    print("| Projects | Lazy | Whole | Refused | Nodes left out | Disagreements |\n|---|--:|--:|--:|--:|--:|")
    for history, own in counts.items():
        share = own["left out"] / max(own["lazy"], 1)
        print(f"| {history} | {own['lazy']} | {own['whole']} | {own['refused']} | {share:.0%} | {own['disagree']} |")
    faults = _misread_texts(options.seed, options.edits * _TEXTS_PER_EDIT) + _other_shapes(options.seed, options.edits)
    return int(counts["all"]["disagree"] + faults > 0)


def _endless_trials(first, histories):
    for seed in count(first):
        history = histories[seed % len(histories)]
        yield from ((history, own) for own in trials(history, seed, _EDITS_PER_SEED, SETUPS[seed % 7 % len(SETUPS)]))


def _small_pair(trial):
    """In the form of `regressions.yml`."""
    if not (sides := shrunk(trial.old, trial.new)):
        return "They agree on folders with no cache."
    old, new = sides
    after = {path: new.get(path) for path in old | new if old.get(path) != new.get(path)}
    return yaml.safe_dump([{"before": old, "after": after}], sort_keys=False, width=120)


def _misread_texts(first, number):
    texts = map(random_text, range(first, first + number))
    faults = [f"{text!r}\n{fault}\n" for text in texts if (fault := outline_disagreement(text)[1])]
    print(*faults, f"YAML outlines that differ from their files: {len(faults)} in {number}.", sep="\n")
    return len(faults)


def _other_shapes(seed, number):
    """Of the lineage cases, and of that many with a token mutated."""
    cases = [*CASES, *(replace(own.case, sql=own.sql) for own in islice(mutants(seed), number))]
    found = ((case, differing(shapes_of(case, layout))) for case in cases for layout in LAYOUTS)
    faults = [f"{case.id}: {case.sql}\n{own}\n" for case, own in found if own]
    print(*faults, f"Queries with other shapes on demand: {len(faults)} in {len(cases) * len(LAYOUTS)}.", sep="\n")
    return len(faults)


if __name__ == "__main__":
    sys.exit(main())
