"""Measures lineage-gate on generated projects, and prints the tables of docs/performance.md.

Exits with 1 if a figure is over its bound.
"""

from __future__ import annotations

import argparse
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from math import inf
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
    """Three commits, each with a tag: `old`, `edited` with one edit, and `documented` with a README."""
    write_pair(folder / "old", folder / "new", models)
    git = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "commit.gpgsign=false"]
    git += ["-c", "tag.gpgsign=false"]
    # A large commit would start packing in the background, under our own.
    git += ["-c", "gc.auto=0"]
    subprocess.run([*git, "init", "--quiet", "repository"], cwd=folder, check=True)

    def commit(side: str, tag: str) -> None:
        for step in (["add", "--all"], ["commit", "--quiet", "--no-verify", "--message", tag], ["tag", tag]):
            command = [*git, "--git-dir=../repository/.git", "--work-tree=.", *step]
            subprocess.run(command, cwd=folder / side, check=True)

    commit("old", "old")
    commit("new", "edited")
    write_files(folder / "new", {"README.md": "A generated project.\n"})
    commit("new", "documented")
    subprocess.run([*git, "gc", "--quiet"], cwd=folder / "repository", check=True)
    return folder / "repository"


class Work(NamedTuple):
    run: Callable[[], Cost]
    most_units: float | None = None
    most_megabytes: int | None = None


def in_turns(works: dict[str, Work], artifact: Path, models: int, rounds: int) -> Iterator[Row]:
    """In turns, so that a change in the machine's load touches all alike."""
    turns = [(bare_parse(artifact), [work.run() for work in works.values()]) for _ in range(rounds)]
    unit = median(parse for parse, _ in turns)
    yield Row(f"The unit: a bare parse of {models:,} models", f"{unit:.2f} s")
    for position, (name, (_, most_units, most_megabytes)) in enumerate(works.items()):
        seconds, megabytes = map(median, zip(*(costs[position] for _, costs in turns), strict=True))
        bounds = ", ".join(f"{most} {word}" for most, word in ((most_units, "units"), (most_megabytes, "MB")) if most)
        holds = seconds <= (most_units or inf) * unit and megabytes <= (most_megabytes or inf)
        figure = f"{seconds:.2f} s, {seconds / unit:.2f} units, {megabytes:,.0f} MB"
        yield Row(name + (f" (at most {bounds})" if bounds else ""), figure, holds)


def checks_of_one_edit(folder: Path, cold: float, warm: float, megabytes: int | None = None) -> dict[str, Work]:
    """Each leaves the cache as the next one needs it. The old revision's artifact is left in `old.json`."""
    run = partial(gate, folder=folder)
    run("extract", "../old", "-o", "old.json", "--no-cache", expected=0)
    run("check", "edited", "documented", expected=0)
    [cache] = folder.glob(".cache/*")
    with_one_side = cache.read_bytes()

    def new_edit() -> Cost:
        cache.write_bytes(with_one_side)
        return run("check", "old", "edited", expected=1)

    return {
        "Cold `check` of one edit": Work(
            partial(run, "check", "old", "edited", "--no-cache", expected=1), cold, megabytes
        ),
        "With the index in the cache, and the edit new": Work(new_edit),
        "Warm: the same check again": Work(partial(run, "check", "old", "edited", expected=1), warm),
    }


def ratios(scratch: Path, models: int, rounds: int) -> Iterator[Row]:
    folder = repository(scratch, models)
    run, works = partial(gate, folder=folder), checks_of_one_edit(folder, cold=2, warm=0.5)
    run("extract", "../new", "-o", "new.json", "--no-cache", expected=0)
    no_edit = partial(run, "check", "edited", "documented", expected=0)
    works |= {
        "A commit that adds a README": Work(no_edit, 0.3),
        "The same, cold": Work(partial(no_edit, "--no-cache")),
        "`check old.json new.json`": Work(partial(run, "check", "old.json", "new.json", expected=1)),
    }
    return in_turns(works, folder / "old.json", models, rounds)


def scale(scratch: Path, models: int, rounds: int) -> Iterator[Row]:
    folder = repository(scratch, models * 5)
    works = checks_of_one_edit(folder, cold=1, warm=0.25, megabytes=400)
    return in_turns(works, folder / "old.json", models * 5, rounds)


def everywhere(scratch: Path, models: int, rounds: int) -> Iterator[Row]:
    write_pair(scratch / "old", scratch / "new", models // 2)
    for name, edit in (("formatted", _reformatted), ("filtered", lambda sql: f"{sql}where random() < 0.5\n")):
        shutil.copytree(scratch / "old", scratch / name)
        for file in (scratch / name).glob("models/**/*.sql"):
            file.write_text(edit(file.read_text(encoding="utf-8")), encoding="utf-8")
    run = partial(gate, folder=scratch)
    run("extract", "old", "-o", "old.json", "--no-cache", expected=0)
    works = {
        "`extract`": Work(partial(run, "extract", "old", "-o", "again.json", "--no-cache", expected=0)),
        "A formatter run": Work(partial(run, "check", "old", "formatted", "--no-cache", expected=0), None, 350),
        "A filter added to every model": Work(partial(run, "check", "old", "filtered", "--no-cache", expected=1)),
    }
    return in_turns(works, scratch / "old.json", models // 2, rounds)


def _reformatted(sql: str) -> str:
    return re.sub(r"\b(?:select|from|where|join|group by)\b", lambda word: word[0].upper(), sql).replace("    ", "  ")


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


PARTS = {part.__name__: part for part in (ratios, scale, everywhere, shapes)}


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
