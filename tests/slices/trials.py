"""Checking each change of a series, as folders or as commits, with no cache or with one that the series shares."""

import difflib
import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from lineage_gate.project.loading import Loader
from lineage_gate.project.options import Options
from tests.slices.comparison import Comparison, compare, write_files
from tests.slices.histories import HISTORIES
from tests.support.git import Repo

SETUPS = ("cold folders", "warm folders", "warm commits", "cold commits")


@dataclass(frozen=True)
class Trial:
    name: str
    old: dict
    new: dict
    comparison: Comparison

    def __str__(self):
        lines = [self.name]
        for path in sorted(self.old | self.new):
            texts = (side.get(path, "").splitlines() for side in (self.old, self.new))
            lines += difflib.unified_diff(*texts, path, path, n=1, lineterm="")
        return "\n".join([*lines, f"They disagree on the {self.comparison.disagreement}"])


def trials(history, seed, count, setup):
    changes = HISTORIES[history](seed, count)
    for number, trial in enumerate(checked(changes, setup)):
        yield replace(trial, name=f"{history}, seed {seed}, {setup}, change {number}: {trial.name}")


def checked(changes, setup):
    with tempfile.TemporaryDirectory() as folder:
        options = Options(Path(folder), cache=setup.startswith("warm"))
        sides = (_Commits if setup.endswith("commits") else _Folders)(Path(folder))
        judge = Loader(replace(options, cache=False))
        for name, old, new in changes:
            yield Trial(name, old, new, compare(*sides.of(old, new), options, judge))


class _Folders:
    def __init__(self, root):
        self._root = root

    def of(self, old, new):
        for name, files in (("old", old), ("new", new)):
            shutil.rmtree(self._root / name, ignore_errors=True)
            yield write_files(self._root / name, files)


class _Commits:
    def __init__(self, root):
        self._repo, self._files, self._head = Repo(root), {}, None

    def of(self, old, new):
        for files in (old, new):
            if files != self._files:
                write_files(self._repo.path, dict.fromkeys(self._files.keys() - files.keys()) | files)
                self._files, self._head = files, self._repo.commit()
            yield self._head
