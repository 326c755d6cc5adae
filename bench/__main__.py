"""Measures lineage-gate on generated projects, and prints the tables of docs/performance.md.

Exits with 1 if a figure is over its bound.
"""

from __future__ import annotations

import argparse
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from bench.measure import Cost, bare_parse, gate
from bench.project import write_files, write_pair
from bench.shapes import SHAPES, files


class Row(NamedTuple):
    work: str
    figure: str
    holds: bool = True


def repository(folder: Path, models: int) -> Path:
    """Two commits, one edit apart."""
    write_pair(folder / "old", folder / "new", models)
    git = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "commit.gpgsign=false"]
    # A large commit would start packing in the background, under our own.
    git += ["-c", "gc.auto=0"]
    subprocess.run([*git, "init", "--quiet", "repository"], cwd=folder, check=True)
    for side in ("old", "new"):
        for step in (["add", "--all"], ["commit", "--quiet", "--no-verify", "--message", side]):
            subprocess.run(
                [*git, "--git-dir=../repository/.git", "--work-tree=.", *step], cwd=folder / side, check=True
            )
    subprocess.run([*git, "gc", "--quiet"], cwd=folder / "repository", check=True)
    return folder / "repository"


def cold_check(folder: Path) -> Cost:
    return gate("check", "HEAD~1", "HEAD", "--no-cache", folder=folder, expected=1)


def ratios(scratch: Path, models: int, rounds: int) -> Iterator[Row]:
    folder = repository(scratch, models)
    run = partial(gate, folder=folder)
    run("extract", "../old", "-o", "old.json", expected=0)
    [cache] = folder.glob(".cache/*")
    with_base = cache.read_bytes()
    run("extract", "../new", "-o", "new.json", expected=0)

    def after_base() -> Cost:
        cache.write_bytes(with_base)
        return run("check", "HEAD~1", "HEAD", expected=1)

    works: dict[str, tuple[Callable[[], Cost], int | None]] = {
        "Cold `check` of two revisions": (partial(cold_check, folder), 6),
        "With only the old revision in the cache": (after_base, None),
        "With both in the cache": (partial(run, "check", "HEAD~1", "HEAD", expected=1), 1),
        "`check old.json new.json`": (partial(run, "check", "old.json", "new.json", expected=1), 1),
    }
    # In turns, so that a change in the machine's load touches all alike.
    turns = [(bare_parse(folder / "old.json"), [work() for work, _ in works.values()]) for _ in range(rounds)]
    unit = median(parse for parse, _ in turns)
    yield Row(f"The unit: a bare parse of {models:,} models", f"{unit:.2f} s")
    for position, (name, (_, bound)) in enumerate(works.items()):
        seconds, megabytes = map(median, zip(*(costs[position] for _, costs in turns), strict=True))
        figure = f"{seconds:.2f} s, {seconds / unit:.2f} units, {megabytes:,.0f} MB"
        yield Row(name + (f" (at most {bound})" if bound else ""), figure, not bound or seconds <= bound * unit)


def scale(scratch: Path, models: int, rounds: int) -> Iterator[Row]:
    counts = (models // 2, models * 5)
    folders = [repository(scratch / str(count), count) for count in counts]
    turns = [[cold_check(folder) for folder in folders] for _ in range(rounds)]
    small, large = (sorted(costs)[len(costs) // 2] for costs in zip(*turns, strict=True))
    growth = large.seconds / small.seconds
    yield Row(f"Cold `check`, {counts[0]:,} models", f"{small.seconds:.2f} s, {small.megabytes:,.0f} MB")
    figure = f"{large.seconds:.2f} s, {growth:.1f} times, {large.megabytes:,.0f} MB"
    yield Row(f"{counts[1]:,} models (at most 12 times, 1,500 MB)", figure, growth <= 12 and large.megabytes <= 1500)


def shapes(scratch: Path, models: int, rounds: int) -> Iterator[Row]:
    for shape, size in SHAPES.items():
        seconds = []
        for own in (size // 2, size):
            folder = scratch / f"{shape.__name__}-{own}"
            for number in (1, 2):
                write_files(folder / str(number), files(shape(own), number))
            check = partial(gate, "check", "1", "2", "--no-cache", folder=folder, expected=1)
            seconds.append(median(check().seconds for _ in range(rounds)))
        figure = f"{seconds[1]:.2f} s; half of it, {seconds[0]:.2f} s"
        yield Row(f"`{shape.__name__}`, {size:,}", figure, seconds[1] <= 3 * seconds[0])


PARTS = {part.__name__: part for part in (ratios, scale, shapes)}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append", help="run this part alone")
    parser.add_argument("--models", type=int, default=2000, help="the size for the ratios (default 2000, at least 20)")
    parser.add_argument("--rounds", type=int, default=3, help="runs of which the median counts (default 3)")
    options = parser.parse_args()
    if options.models < 20 or options.rounds < 1:
        parser.error("--models must be at least 20, and --rounds at least 1")
    all_hold = True
    for name in options.only or PARTS:
        print(f"\n| {name.capitalize()} | Processor time |\n|---|---|", flush=True)
        with TemporaryDirectory() as scratch:
            for work, figure, holds in PARTS[name](Path(scratch), options.models, options.rounds):
                print(f"| {work} | {figure}{'' if holds else ' (over)'} |", flush=True)
                all_hold &= holds
    return 0 if all_hold else 1


if __name__ == "__main__":
    raise SystemExit(main())
