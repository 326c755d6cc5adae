"""Pairs of queries that are proven equal, and the search for rows on which they differ all the same.

A proof may span models, so each target is searched as one query over the sources, with its parents as CTEs.
"""

import re
from dataclasses import replace
from graphlib import TopologicalSorter
from typing import NamedTuple

from lineage_gate.analysis import analyse
from lineage_gate.example_rows import find_example
from lineage_gate.example_rows.engine import Engine
from lineage_gate.model import DeclaredColumn, Definition, reachable
from lineage_gate.sql import text_digest, tidy
from tests.proof.fuzz.trial import Side, findings_between, trials
from tests.proof.fuzz.warehouse import MODEL_NAME
from tests.proof.labels import render
from tests.proof.shop import SOURCES, sides

_PARENT = re.compile(r"\bparent_\w+")


class EqualPair(NamedTuple):
    name: str
    sources: list
    old: str
    new: str

    def __str__(self):
        return f"{self.name}\n- {self.old}\n+ {self.new}"


class WatchedEngine(Engine):
    """Counts the results that had rows, since a search that gets none shows nothing."""

    filled = 0

    def __exit__(self, *_):
        """It goes on from one diff to the next, which saves starting it again."""

    def select(self, sql):
        result = super().select(sql)
        self.filled += bool(result.rows)
        return result


def search(pair, engine):
    """The example or None, and whether the queries ever gave rows."""
    filled, dialect = engine.filled, pair.sources[0].dialect

    def lineage(sql):
        read = [source for source in pair.sources if source.name in sql]
        model = Definition("model", "target", "target.sql", dialect=dialect, sql=tidy(sql, dialect))
        relations = {source.name: source.id for source in read}
        return analyse([*read, replace(model, relations=relations, source_digest=text_digest(sql, dialect))])

    return find_example(lineage(pair.old), lineage(pair.new), "model.target", engine), engine.filled > filled


def is_collision(pair, example):
    """Whether a value holds the separator of a hashed key, or its mark for NULL. Proofs assume that none does."""
    hashes = " ".join(re.findall(r"md5\(.*", f"{pair.old}\n{pair.new}"))
    marks = [text for text in re.findall(r"'([^']*)'", hashes) if text and not text.isalnum()]
    cells = [cell for _, table in example.inputs for row in table.rows for cell in row if isinstance(cell, str)]
    return any(mark in cell for mark in marks for cell in cells)


def of_case(case):
    """One for each target that the edit reaches."""
    unique = case.get("unique", [])
    sources = [
        Definition(
            "source",
            f"raw.{table}",
            dialect="duckdb",
            columns=tuple(DeclaredColumn(*column) for column in columns.items()),
            keys=tuple((column,) for column in columns if f"{table}.{column}" in unique),
        )
        for table, columns in SOURCES.items()
    ]
    old, new = (
        {f"parent_{name}": render(text, macros).sql.replace("built.", "parent_") for name, text in models.items()}
        for models, macros in sides(case)
    )
    return _pairs(case["id"], sources, old, new)


class _WithoutKeys(Side):
    """A key on a model is an assumption about its rows, which rows drawn for the sources would not keep."""

    @property
    def keys(self):
        return {}


def generated(seed, dialect="duckdb"):
    """Those of a random project's edits that the gate lets pass, whether they were meant to be harmless or not."""
    for outcome in trials(seed, dialect):
        if not outcome.passed:
            continue
        if outcome.old.keys or outcome.new.keys:
            bare = (_WithoutKeys(side.project, side.memo) for side in (outcome.old, outcome.new))
            if any(finding.severity == "breaking" for finding in findings_between(*bare)):
                continue
        sources = [own for own in outcome.old.lineage.definitions.values() if own.kind == "source"]
        old, new = (
            {f"parent_{name}": MODEL_NAME.sub(r"parent_\g<0>", sql) for name, sql in side.texts.items()}
            for side in (outcome.old, outcome.new)
        )
        yield from _pairs(f"seed {seed}, {dialect}, {outcome.kind}", sources, old, new)


def _pairs(name, sources, old, new):
    targets = old.keys() - {parent for sql in old.values() for parent in _PARENT.findall(sql)}
    pairs = (EqualPair(name, sources, _whole(old, own), _whole(new, own)) for own in sorted(targets & new.keys()))
    return [pair for pair in pairs if pair.old != pair.new]


def _whole(models, target):
    parents = {name: sorted(models.keys() & _PARENT.findall(sql)) for name, sql in models.items()}
    needed = set(reachable([target], parents.get))
    order = [name for name in TopologicalSorter(parents).static_order() if name in needed]
    ctes = ", ".join(f"{name} as (\n{models[name]}\n)" for name in order)
    return f"with {ctes} select * from {target}" if order[1:] else models[target]
