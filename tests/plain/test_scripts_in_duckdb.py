"""Two random scripts that differ by one edit: if DuckDB gives different tables, the gate must fail."""

import random

import duckdb
import pytest

from lineage_gate import lineage_diff
from tests.plain.repository import read

TABLES = {"s": ["k", "a", "b"], "u": ["k", "a", "b"]}
DATA = """
    create or replace table s as from (values (1, 1, 5), (2, 3, null), (3, 7, 2), (4, null, 9)) v (k, a, b);
    create or replace table u as from (values (2, 8, 1), (3, 2, 6), (5, 4, 4)) v (k, a, b);
    drop table if exists t; drop table if exists w;
"""
START = "create table t as select k, a, b from s; create temp table w as select k, a, b from u"
STATEMENTS = (
    "insert into {t} select k + 10, {c}, {c} from {s} where {c} > {n}",
    "insert into {t} (k, {c}) values (20 + {n}, {n})",
    "update {t} set {c} = {c} + {n} where {c} < {n}",
    "update {t} set {c} = n.{c} from {s} n where n.k = {t}.k and n.{c} > {n}",
    "delete from {t} where {c} > {n}",
    "delete from {t} using {s} n where n.k = {t}.k and n.{c} < {n}",
    "truncate {t}",
    "merge into {t} d using {s} n on d.k = n.k when matched and n.{c} > {n} then update set {c} = n.{c} "
    "when matched and d.{c} < {n} then delete when not matched then insert values (n.k, n.{c}, {n})",
    "insert into t select * from w where {c} > {n}",
)


def statement(chance, template):
    parts = template.replace("{t}", chance.choice("ttw")).replace("}", "{").split("{")
    choices = {"s": "su", "c": "ab", "n": "2468"}
    return "".join(chance.choice(choices[part]) if index % 2 else part for index, part in enumerate(parts))


def pair(chance):
    templates = chance.choices(STATEMENTS, k=4)
    before = [statement(chance, template) for template in templates]
    after, at = list(before), chance.randrange(3)
    edit = chance.choice(["swap", "drop", "redo", "repeat"])
    after[at : at + 2] = {
        "swap": [before[at + 1], before[at]],
        "drop": [before[at + 1]],
        "redo": [statement(chance, templates[at]), before[at + 1]],
        "repeat": [before[at], before[at], before[at + 1]],
    }[edit]
    return ["; ".join([START, *steps]) for steps in (before, after)]


@pytest.mark.parametrize("seed", range(4))
def test_scripts_with_different_results_never_pass(seed):
    chance, connection = random.Random(seed), duckdb.connect()
    differing = 0
    for _ in range(25):
        scripts = pair(chance)
        old, new = (connection.execute(f"{DATA} {script}; from t order by all").fetchall() for script in scripts)
        if old != new:
            differing += 1
            assert lineage_diff(*(read({"x": script}, "duckdb", TABLES) for script in scripts)).breaking, scripts
    assert differing >= 3
