"""Runs every example of the change cases again, and searches all pairs that are proven equal. Exits 1 on a fault."""

import argparse
import json
import sys
import tempfile
from collections import Counter
from contextlib import closing
from itertools import chain, count, islice
from pathlib import Path

import yaml

from lineage_gate import extract_lineage, lineage_diff
from lineage_gate.example_rows import RULES, with_examples
from tests.example_rows import checker, equal_pairs
from tests.proof.shop import CASES, projects
from tests.support.projects import write


def faults_in_examples(cases, engine, counts):
    for case in cases:
        with tempfile.TemporaryDirectory() as folder:
            folders = [write(Path(folder, str(n)), files) for n, files in enumerate(projects(case))]
            diff = lineage_diff(*(extract_lineage(own, cache=False) for own in folders))
        first, second = (json.dumps(with_examples(diff, engine).to_dict()) for _ in range(2))
        if first != second:
            yield f"{case['id']}: two runs differ"
        for finding in json.loads(first)["findings"]:
            counts["findings that can have an example"] += finding["rule"] in RULES
            counts["examples"] += bool(finding["example"])
            if finding["example"] and (faults := checker.faults(case, finding)):
                yield f"{case['id']}: {faults[0]}\n{finding['example']}"


def differences_in(pairs, engine, counts):
    for pair in pairs:
        example, gave_rows = equal_pairs.search(pair, engine)
        counts.update({"equal pairs": 1, "equal pairs that gave rows": int(gave_rows)})
        if example and equal_pairs.is_collision(pair, example):
            counts["surrogate keys that collide"] += 1
        elif example:
            yield f"{pair}\n{example.to_dict()}"


def main(arguments=None):
    parser = argparse.ArgumentParser(prog="scripts/prove examples", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="files of change cases (default: tests/proof/cases)")
    parser.add_argument("--only", default="", help="part of a case's id")
    parser.add_argument("--pairs", type=int, default=500, help="how many generated pairs (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="of the first random project")
    parser.add_argument("--dialect", choices=["duckdb", "postgres"], default="duckdb", help="of the random projects")
    options = parser.parse_args(arguments)

    cases = [case for path in options.files for case in yaml.safe_load(path.read_bytes())] or CASES
    cases, counts = [case for case in cases if options.only in case["id"]], Counter(faults=0)
    breaking = [case for case in cases if case["verdict"] == "breaking"]
    harmless = (pair for case in cases if case["verdict"] != "breaking" for pair in equal_pairs.of_case(case))
    generated = (pair for seed in count(options.seed) for pair in equal_pairs.generated(seed, options.dialect))
    pairs = chain(harmless, islice(generated, options.pairs))
    with closing(equal_pairs.WatchedEngine()) as engine:
        for fault in chain(faults_in_examples(breaking, engine, counts), differences_in(pairs, engine, counts)):
            counts["faults"] += 1
            print(fault, end="\n\n", flush=True)
    print("\n".join(f"{name}: {number}" for name, number in counts.items()))
    return int(counts["faults"] > 0)


if __name__ == "__main__":
    sys.exit(main())
