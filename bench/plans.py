"""Compares the size of build plans with what dbt's `state:modified+` selects, on the last commits of a project.

Run it in a clone: `python PATH/bench/plans.py FOLDER DIALECT [COMMITS]`. dbt is not run, as it needs the warehouse's
adapter and the packages. A node counts as modified if it is new, or if its file, its compared settings or a macro that
it uses differ. dbt also counts other config and persisted descriptions, so it selects at least as many.
"""

import statistics
import subprocess
import sys
from pathlib import Path

from lineage_gate.api import Options, run_plan
from lineage_gate.deploy.tables import Tables
from lineage_gate.model import Definition, InputError, LineageDiff


def git(*arguments: str) -> list[str]:
    return subprocess.run(["git", *arguments], capture_output=True, text=True, check=True).stdout.splitlines()


def modified_and_below(diff: LineageDiff, paths: set[str]) -> set[str]:
    def state(own: Definition) -> object:
        macros = {key: part for key, part in own.ingredients.items() if key.kind == "macro"}
        return macros, own.settings, own.other_settings, own.build and own.build.materialized

    tables = Tables(diff)
    modified = [
        node
        for node, own in tables.new.items()
        if node not in tables.old
        or node in diff.old.former_ids
        or state(own) != state(tables.old[node])
        or (own.path in paths and not own.path.endswith((".yml", ".yaml")))
    ]
    return {node for node in tables.with_readers(modified) if tables.is_stored(tables.new[node])}


def main(folder: str, dialect: str, count: str = "30") -> None:
    sizes = []
    for commit in git("log", "--first-parent", "--format=%h", f"-{count}", "--", f"{folder}/models/*.sql"):
        try:
            result = run_plan(f"{commit}^", commit, Options(Path(folder), dialect))
        except InputError as error:
            print(commit, error)
            continue
        paths = set(git("diff", "--name-only", f"--relative={folder}", f"{commit}^", commit))
        theirs, ours = modified_and_below(result.diff, paths), set(result.plan.build)
        sizes.append((len(ours), len(theirs)))
        beyond = sorted({result.plan.reasons[node] for node in ours - theirs})
        print(commit, *sizes[-1], *beyond[:2], flush=True)
    planned, selected = map(sum, zip(*sizes, strict=True))
    print(f"{len(sizes)} commits: the plans build {planned} nodes, and state:modified+ {selected}.")
    print("Medians:", *map(statistics.median, zip(*sizes, strict=True)))
    print(f"Smaller in {sum(a < b for a, b in sizes)}, larger in {sum(a > b for a, b in sizes)}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
