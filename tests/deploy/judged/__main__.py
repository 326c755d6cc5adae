"""Has dbt judge the plans for many random edits, prints each wrong one and the figures, and exits with 1 on any."""

import argparse
import sys
from collections import Counter

from tests.dbt.judged.mutations import PROJECTS, distinct_mutations
from tests.deploy.judged.judge import described, judging
from tests.deploy.judged.projects import random_edits


def line_edits(seed, count):
    """The mutations of `scripts/prove dbt`, less those of the project whose tables hold the time of their build."""
    mutations = sorted(distinct_mutations(seed, count), key=lambda mutation: mutation[0])
    return ((name, PROJECTS[name], PROJECTS[name] | edits) for name, edits in mutations if name != "history")


def main():
    parser = argparse.ArgumentParser(prog="scripts/prove plans", description=__doc__)
    parser.add_argument("--edits", type=int, default=500, help="how many to judge (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--lines", action="store_true", help="edit any line of the projects of `scripts/prove dbt`")
    options = parser.parse_args()

    counts = Counter()
    with judging() as judge:
        for number, (edit, old, new) in enumerate(
            (line_edits if options.lines else random_edits)(options.seed, options.edits)
        ):
            outcome = judge.trial(old, new)
            counts[outcome.verdict] += 1
            counts["with a full refresh"] += bool(outcome.plan.get("full_refresh"))
            counts["with a table left behind"] += bool(outcome.plan.get("drop"))
            if outcome.faults:
                print(f"{number}. {described(edit, old, new, outcome)}", end="\n\n", flush=True)
            print(dict(counts), end="\r", file=sys.stderr)
    print("\n".join(f"{what}: {count}" for what, count in sorted(counts.items())))
    return int(counts["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main())
