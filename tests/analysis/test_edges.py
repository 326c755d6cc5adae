import pytest

from lineage_gate import extract_lineage
from lineage_gate.model import name_of

TABLES = {"a": ["id", "x", "y"], "b": ["id", "z"]}


def edges(sql):
    lineage = extract_lineage({"m": sql}, dialect="duckdb", tables=TABLES)
    assert lineage.diagnostics == ()
    return {f"{name_of(e.source, e.source_column)} {e.type} {e.target_column or '-'}" for e in lineage.edges}


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("select x, y as w, x + 1 as v from a", {"a.x direct x", "a.y renamed w", "a.x derived v"}),
        ("with t as (select x as k from a) select k as x from t", {"a.x direct x"}),
        ("with t as (select sum(x) as s from a) select s + 1 as v from t", {"a.x aggregated v"}),
        (
            "select z as w from a join b on a.id = b.id",
            {"b.z joined w", "a.id join_key -", "b.id join_key -", "b rows -"},
        ),
        ("select count(*) as n from a where x > 0 group by y", {"a rows n", "a.x filtered -", "a.y grouped -"}),
        ("select distinct x from a", {"a.x direct x", "a.x grouped -"}),
        ("select x from a order by y", {"a.x direct x"}),
        ("select x from a order by y limit 1", {"a.x direct x", "a.y filtered -"}),
        ("select list(x) as xs from (select * from a order by y)", {"a.x aggregated xs", "a.y aggregated xs"}),
        (
            "select (select max(z) from b where b.id = a.id) as top from a",
            {"b.z aggregated top", "b rows top", "b.id filtered top", "a.id filtered top"},
        ),
        ("with dead as (select z from b), t as (select * from a) select x from t", {"a.x direct x"}),
    ],
)
def test_edges(sql, expected):
    assert edges(sql) == {"a rows -", *expected}


def test_a_name_in_a_dead_cte_must_still_resolve():
    lineage = extract_lineage({"m": "with dead as (select nope from b) select x from a"}, tables=TABLES)
    assert [(found.code, found.subject) for found in lineage.diagnostics] == [("unknown-column", "nope")]
