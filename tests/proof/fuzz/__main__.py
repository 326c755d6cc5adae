"""Judges many random pairs of projects, and prints the figures. Exits 1 on a miss."""

import argparse
import sys
from collections import Counter
from itertools import count, islice

from tests.proof.fuzz.trial import trials


def main():
    parser = argparse.ArgumentParser(prog="scripts/prove", description=__doc__)
    parser.add_argument("--pairs", type=int, default=20_000, help="how many pairs to judge (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="of the first project; a report names its project's seed")
    parser.add_argument("--unproven", action="store_true", help="also print the harmless pairs that are not proven")
    options = parser.parse_args()

    tally, tried, proven = Counter(), Counter(), Counter()
    for outcome in islice(_steady(options.seed, tally), options.pairs):
        tally["harmless" if outcome.is_harmless else "mutated", outcome.result] += 1
        tally["let pass"] += outcome.passed and not outcome.is_harmless
        tally["gave up"] += outcome.gave_up
        tally["missed"] += bool(outcome.missed)
        if outcome.is_harmless and outcome.result == "equal":
            tried[outcome.kind] += 1
            proven[outcome.kind] += outcome.is_proven
        is_mislabelled = outcome.is_harmless and outcome.result == "differs"
        is_unproven = outcome.is_harmless and not outcome.is_proven
        if outcome.missed or outcome.gave_up or is_mislabelled or (options.unproven and is_unproven):
            print(outcome, end="\n\n", flush=True)

    print("| Harmless rewrite | Pairs | Proven |\n|---|--:|--:|")
    for kind, pairs, done in [
        *((k, tried[k], proven[k]) for k in sorted(tried)),
        ("all", tried.total(), proven.total()),
    ]:
        print(f"| {kind} | {pairs} | {done / max(pairs, 1):.1%} |")
    differing = tally["mutated", "differs"]
    print(f"\nMutations: {differing + tally['mutated', 'equal']}, of which {differing} changed a target in DuckDB.")
    print(f"Mutations that the gate let pass: {tally['let pass']}.")
    print(f"Pairs that could not be compared: {tally['gave up']}.")
    print(f"Meant to be harmless, but changed a target: {tally['harmless', 'differs']}.")
    print(f"Set aside, as DuckDB's result varied with the stored order or its optimiser: {tally['unsteady']}.")
    print(f"Misses: {tally['missed']} in {options.pairs} pairs.")
    return int(tally["missed"] > 0)


def _steady(first_seed, tally):
    for seed in count(first_seed):
        for outcome in trials(seed):
            if outcome.result == "unsteady":
                tally["unsteady"] += 1
            else:
                yield outcome


if __name__ == "__main__":
    sys.exit(main())
