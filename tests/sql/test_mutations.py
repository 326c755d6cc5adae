"""Over the labelled cases: any one edit that matters gives a finding, and an edit to the layout gives none."""

import random
from itertools import pairwise

import pytest

from lineage_gate import lineage_diff
from lineage_gate.sql.scripts.words import read_words, unquoted
from tests.sql.corpus import CASES

SWAPS = {
    **{"+": "-", "-": "+", "/": "*", "=": "<>", ">": "<", "<": ">", "AND": "OR", "DESC": "ASC", "TRUE": "FALSE"},
    **{"SUM": "AVG", "MAX": "MIN", "MIN": "MAX", "UPPER": "LOWER", "COALESCE": "NULLIF", "RANK": "DENSE_RANK"},
    **{"ROW_NUMBER": "RANK", "LAG": "LEAD", "LEFT": "RIGHT", "FULL": "LEFT", "SEMI": "ANTI", "INTERSECT": "EXCEPT"},
    **{"DAY": "YEAR", "MONTH": "YEAR", "HOUR": "SECOND", "FIRST": "LAST", "INT": "DATE", "DISTINCT": ""},
}
# The words that no result depends on, each with the word before it: comments, tuning, messages and unused values.
CANNOT_MATTER = {
    "nested-and-sized-casts": "( 20",  # Spark ignores a length in a cast.
    "view-column-list-with-comments": "COMMENT 'key' | COMMENT 'weight'",
    "in-and-exists-filters": "SELECT 1",
    "recursive-without-keyword": "MAXRECURSION 50",
    "select-as-struct": "STRUCT a",
    "struct-literal": ", 'y' | : b",
    "pivot-quoted-names": ", 'b'",
    "pivot-over-undeclared": ", 'b'",
    "search-path": "IS 'a; b'",
    "oracle-procedure": "( 'done'",
    "snowflake-task": "WAREHOUSE = | SCHEDULE = | = '60 MINUTE'",
    "tsql-procedure-without-semicolons": "( 'tempdb..#w' | PRINT 'none'",
    "tsql-cursor": "@a INT",
    "dump-with-data": "( 'search_path' | , ''",
    "mysql-procedure": "DEFINER =",
    "mysql-dump": "ENGINE = | SELECT 1 | ALGORITHM = | DEFINER =",
    "materialized-view-postgres": "fillfactor = | = 70",
    "view-with-definer": "ALGORITHM = | DEFINER =",
    "ctas-bigquery": "description = | = 'x'",
    "ctas-hive": "BY ';' | ( 'a' | 'a' = | = 'b'",
    "ctas-trino": "format = | = 'ORC'",
    "ctas-without-as": "ENGINE =",
    "ctas-with-types-clickhouse": "ENGINE =",
    "values-rows": ", 2 | , 4",
    "dynamic-table": "TARGET_LAG = | = '1 hour' | WAREHOUSE =",
    "ddl-then-insert": "DEFAULT 'n'",
    "identity-takes-no-position": "( 1 | , 1",
    "merge-with-hints-and-output": ". k",
    "qualify-teradata": "QUALIFY RANK",  # The same rows have the first rank and the first dense rank.
    "update-tuple": "SELECT 1",
    "update-aliased-target-postgres": ". k",
    "sorted-subquery-feeds-nothing": "BY v",
}
SOUND = [case for case in CASES if case.diagnostic is None]


@pytest.fixture(autouse=True)
def _outside_this_repository(tmp_path, monkeypatch):
    """To word a full refresh, the diff opens the working directory in search of a dbt project."""
    monkeypatch.chdir(tmp_path)


def findings(case, old, sql):
    return lineage_diff(old, case.lineage(sql)).findings


def mutations(case):
    words = read_words(case.sql, case.dialect.replace("generic", ""))
    siblings = {
        name.lower(): next(other for other in [*columns[index + 1 :], *columns] if other != name)
        for columns in case.tables.values()
        for index, name in enumerate(columns)
        if len(columns) > 1
    }
    for before, word in pairwise(words):
        if word.kind == "number" and word.text.isdecimal():
            new = str(int(word.text) + 1)
        elif word.kind == "string" and word.text.endswith("'"):
            new = f"{word.text[:-1]}z'"
        elif word.kind in {"word", "quoted"} and before.key != "AS" and unquoted(word).lower() in siblings:
            new = siblings[unquoted(word).lower()]
        elif word.key in SWAPS:
            new = SWAPS[word.key]
        else:
            continue
        if f"{before.text} {word.text}" not in CANNOT_MATTER.get(case.id, "").split(" | "):
            yield f"{before.text} {word.text}", case.sql[: word.start] + new + case.sql[word.start + len(word.text) :]


def relaid(case):
    """Other spacing, comments and keyword case. Lines stay, as clients' commands need them."""
    chance = random.Random(case.id)
    sql = case.sql
    for word in reversed(read_words(sql, case.dialect.replace("generic", ""))):
        start, end = word.start, word.start + len(word.text)
        if word.key in {"SELECT", "FROM", "WHERE", "JOIN", "ON", "AS", "INSERT", "CREATE", "SET", "SUM", "MAX"}:
            gaps = [" ", "\n\t ", " -- it's; a note\n ", *([] if "/*!" in sql else [" /* a; 'note */ "])]
            gap = chance.choice(gaps) if word.spaced else ""
            sql = f"{sql[:start]}{gap}{word.text.swapcase()}{sql[end:]}"
    return f"-- a heading\n\n{sql}\n"


@pytest.mark.parametrize("case", SOUND, ids=lambda case: case.id)
def test_each_edit_that_matters_gives_a_finding(case):
    old = case.lineage()
    assert [place for place, sql in mutations(case) if not findings(case, old, sql)] == []


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_layout_gives_no_finding(case):
    assert [finding.message for finding in findings(case, case.lineage(), relaid(case))] == []
