"""Builds the old side with dbt, runs a plan's commands, and compares the tables with a build from scratch."""

import difflib
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.cli import run
from tests.support.projects import write
from tests.support.real_dbt import call_in_dbt

PROFILE = "judge: {target: prod, outputs: {prod: {type: duckdb, path: '%s', threads: 1, keep_open: false}}}"
CONFIG = "dialect: duckdb\ntarget: prod\n"
# The shell takes the commands apart, and one dbt process then runs them all, as starting dbt takes seconds.
RECORDER = """dbt() { printf '%s\\0' "$@"; printf '\\1'; }\n"""
PROJECT = "it's new"


@dataclass
class Outcome:
    verdict: str
    """`right`, `wrong`, or why the edit cannot be judged."""
    plan: dict
    faults: tuple = ()


def dbt_calls(script):
    """The arguments that a shell gives to each call of dbt."""
    printed = subprocess.run(["sh", "-c", RECORDER + script], capture_output=True, text=True, check=True).stdout
    return [call.split("\0")[:-1] for call in printed.split("\1")[:-1]]


@contextmanager
def judging():
    with tempfile.TemporaryDirectory() as folder:
        yield Judge(Path(folder))


class Judge:
    def __init__(self, folder):
        self._folder = folder
        self._database = folder / "judge.duckdb"
        self._old, self._built, self._version = None, b"", 0

    def trial(self, old, new):
        if old != self._old:
            self._write("old", old)
            assert "refused" not in (built := self._from_scratch("old")), built
            self._old, self._built = old, self._database.read_bytes()
        self._write(PROJECT, new)
        arguments, env = ("plan", "./old", "--project", PROJECT), {"DBT_PROFILES_DIR": ""}
        if "refused" in (wanted := self._from_scratch(PROJECT)):
            return Outcome("dbt refuses it", {})
        if (result := run(*arguments, "--format", "json", cwd=self._folder, env=env)).code:
            return Outcome("there is no plan", {})
        plan = result.json
        self._database.write_bytes(self._built)
        calls = dbt_calls(run(*arguments, cwd=self._folder, env=env).out.partition("\nRun:\n")[2])
        assert calls == dbt_calls("\n".join(plan["commands"]))
        drops = [own["statement"].replace("<target_schema>", "main") for own in plan["left_behind"]]
        got = self.ask([*self._packages(PROJECT), *calls, *drops])
        faults = (got["refused"],) if "refused" in got else tuple(_faults(plan, wanted, got))
        if faults and self._from_scratch(PROJECT, times=2).get("tables") != wanted["tables"]:
            return Outcome("changes with every run", plan)
        if faults and all("has the order" in fault for fault in faults) and _keeps_a_table(plan, new):
            return Outcome("right but for the order of an incremental model's columns", plan)
        return Outcome("wrong" if faults else "right", plan, faults)

    def selected(self, files, selectors):
        """The names of the models, seeds and snapshots that each selector picks."""
        self._write(PROJECT, files)
        listing = ["ls", *self._place(PROJECT), "--resource-type", "model", "seed", "snapshot", "--output", "path"]
        steps = [[*listing, "--select", selector] for selector in selectors]
        answer = self.ask([*self._packages(PROJECT), *steps])
        assert "ran" in answer, answer
        return answer["ran"]

    def ask(self, steps):
        runner = Path(__file__).with_name("runner.py")
        return call_in_dbt(runner, "answer", self._database, steps, self._version, cwd=self._folder)

    def _from_scratch(self, name, times=1):
        self._database.unlink(missing_ok=True)
        return self.ask([*self._packages(name), *[["build", *self._place(name)]] * times])

    def _packages(self, name):
        return [["deps", *self._place(name)]] if (self._folder / name / "packages.yml").exists() else []

    def _place(self, name):
        return ["--project-dir", str(self._folder / name), "--profiles-dir", str(self._folder / name)]

    def _write(self, name, files):
        self._version += 1
        shutil.rmtree(self._folder / name, ignore_errors=True)
        files = files | {"lineage-gate.yml": CONFIG, "profiles.yml": PROFILE % self._database}
        write(self._folder / name, {path: text.encode() for path, text in files.items() if text is not None})


def _keeps_a_table(plan, files):
    """Whether it gives an incremental model an ordinary run. Its order of columns is not worth a full refresh."""
    ordinary = set(plan["build"]) - {own["node"] for own in plan["full_refresh"]}
    return any(
        "'incremental'" in (text or "") and f"model.{Path(path).stem}" in ordinary for path, text in files.items()
    )


def _faults(plan, wanted, got):
    ran = [node.split(".", 2) for command in got["ran"] for node in command]
    built = sorted(f"{kind}.{name}" for kind, _, name in ran if kind in ("model", "seed", "snapshot"))
    if built != sorted(plan["build"]):
        yield f"the commands built {built}"
    for name in sorted(wanted["tables"].keys() | got["tables"].keys()):
        one, other = (side["tables"].get(name) for side in (wanted, got))
        if not (one and other):
            yield f"{name} is {'missing' if one else 'left behind'}"
        elif key := next((key for key in one if one[key] != other.get(key)), None):
            yield f"{name} has the {key} {str(other[key])[:200]}, and not {str(one[key])[:200]}"


def described(edit, old, new, outcome):
    lines = [f"{edit}: {'; '.join(outcome.faults[:3])}", *outcome.plan["commands"]]
    for path in sorted(old.keys() | new.keys()):
        texts = ((side.get(path) or "").splitlines() for side in (old, new))
        lines += difflib.unified_diff(*texts, path, path, n=4, lineterm="")
    return "\n".join(lines)
