"""Asks dbt what an edit does to a project, and says whether the gate was silent about something that matters."""

import ast
import difflib
import json
import re
import shutil
import tempfile
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from lineage_gate import extract_lineage, lineage_diff
from tests.dbt.judged.mutations import PROJECTS
from tests.support.cli import run
from tests.support.projects import write
from tests.support.real_dbt import call_in_dbt

HERE = Path(__file__).parent
CONFIG = {"lineage-gate.yml": "dialect: duckdb\ntarget: prod\ntargets: ['*']\n"}
# Of the settings that the projects and their mutations hold, those that no table depends on.
_WITHOUT_EFFECT = {"tags", "meta", "docs", "persist_docs", "group", "description", "loaded_at_field", "freshness"}
# What these do shows in the SQL of a microbatch that reads the node, and in the names of a seed's columns.
_WITHOUT_EFFECT |= {"event_time", "quote_columns"}
# Settings that only these materializations or strategies read.
_READ_BY = {
    **dict.fromkeys(("column_types", "delimiter"), ("seed",)),
    **dict.fromkeys(("on_schema_change", "incremental_predicates", "full_refresh"), ("incremental",)),
    "unique_key": ("incremental", "snapshot"),
    "lookback": ("microbatch",),
}


@dataclass
class Outcome:
    project: str
    edits: dict
    gate: str
    """`fails`, `reports` (it passes with a finding) or `is silent`."""
    dbt: str = "is not asked"
    """Or `refuses`, `builds the same`, `differs` (which needs a finding) or `breaks` (which must fail)."""
    reasons: tuple = ()

    @property
    def is_missed(self):
        return (self.gate, self.dbt) in (("is silent", "breaks"), ("reports", "breaks"), ("is silent", "differs"))

    @property
    def is_false_alarm(self):
        return (self.gate, self.dbt) == ("fails", "builds the same")

    def __str__(self):
        lines = [f"In {self.project}, the gate {self.gate} and dbt {self.dbt}: {'; '.join(self.reasons[:3])}"]
        for path, text in self.edits.items():
            old, new = PROJECTS[self.project].get(path, "").splitlines(), (text or "").splitlines()
            lines += difflib.unified_diff(old, new, path, path, n=2, lineterm="")
        return "\n".join(lines)


@contextmanager
def judging():
    with tempfile.TemporaryDirectory() as folder:
        yield Judge(Path(folder))


class Judge:
    def __init__(self, folder):
        self._folder = folder
        self._unedited = {}

    def trial(self, project, edits, *, always_ask=False):
        """The outcome of an edit. By default dbt is asked only where the gate passes, since only there can it miss."""
        self._write("old", PROJECTS[project])
        self._write("new", PROJECTS[project] | edits)
        result = run("check", "./old", "./new", "--format", "json", cwd=self._folder)
        assert "Traceback" not in result.err, result.err
        if result.code:
            return Outcome(project, edits, "fails", *(self.ask_dbt(project, edits) if always_ask else ()))
        gate = "reports" if json.loads(result.out)["findings"] else "is silent"
        return Outcome(project, edits, gate, *self.ask_dbt(project, edits))

    def ask_dbt(self, project, edits):
        if project not in self._unedited:
            self._unedited[project] = self._build(PROJECTS[project])
        old, new = self._unedited[project], self._build(PROJECTS[project] | edits)
        assert "refused" not in old, old
        if "refused" in new:
            return "refuses", (new["refused"],)
        if broken := tuple(_broken_tables(old["tables"], new["tables"])):
            return "breaks", broken
        differences = (*_additions(old["tables"], new["tables"]), *_node_differences(old["nodes"], new["nodes"]))
        return "differs" if differences else "builds the same", differences

    def _build(self, files):
        return call_in_dbt(HERE / "builder.py", "answer", cwd=self._write("built", files))

    def _write(self, name, files):
        shutil.rmtree(self._folder / name, ignore_errors=True)
        # Bytes, so that the margin of a file stays as it is.
        contents = {path: text.encode() for path, text in (files | CONFIG).items() if text is not None}
        return write(self._folder / name, contents)


def _broken_tables(old, new):
    def rows(table, columns):
        return Counter(tuple(row[column] for column in columns) for row in table["rows"])

    for name, table in old.items():
        types = table["types"]
        if name not in new:
            yield f"{name} is gone"
        elif lost := types.items() - new[name]["types"].items():
            yield f"{name} has lost {sorted(lost)}"
        elif rows(table, types) != rows(new[name], types):
            yield f"{name} has other rows"


def _additions(old, new):
    for name, table in new.items():
        if name not in old or list(table["types"]) != list(old[name]["types"]):
            yield f"{name} is new, or has new or reordered columns"


def _node_differences(old, new):
    yield from (f"{name} came or went" for name in sorted(old.keys() ^ new.keys()))
    for name in sorted(old.keys() & new.keys()):
        before, after = _effective(old[name]), _effective(new[name])
        for key in sorted(before.keys() | after.keys()):
            values = before.get(key), after.get(key)
            if values[0] != values[1] and not (key.endswith(" SQL") and _is_same_query(*values)):
                yield f"{name} has another {key}: {values[0]!r} => {values[1]!r}"


def _effective(node):
    def acts(key):
        # No materialization runs for an ephemeral model, and what its SQL makes of a setting shows in its readers.
        if own.get("materialized") == "ephemeral":
            return key == "materialized"
        builders = {own.get("materialized"), own.get("incremental_strategy")}
        return key not in _WITHOUT_EFFECT and not builders.isdisjoint(_READ_BY.get(key, builders))

    own = node.get("settings", {})
    settings = {key: value for key, value in own.items() if acts(key)}
    for key in settings.keys() & {"pre-hook", "post-hook"}:
        settings[key] = [hook | {"sql": _tokens(hook["sql"])} for hook in settings[key]]
    return settings | {key: value for key, value in node.items() if key != "settings"}


def _tokens(sql):
    """Without layout, and in lower case outside strings and Jinja."""
    return [own if own[0] in "'{" else own.lower() for own in re.findall(r"'[^']*'|\{\{.*?\}\}|\w+|\S", sql)]


def _is_same_query(old, new):
    """Whether dbt's compiled texts are equal as plain SQL. The random pairs of `tests/proof` judge that comparison."""
    if "def model(" in (old or ""):
        return ast.dump(ast.parse(old)) == ast.dump(ast.parse(new))
    sides = (extract_lineage({"m": sql or ""}, dialect="duckdb") for sql in (old, new))
    return not lineage_diff(*sides).to_dict()["findings"]
