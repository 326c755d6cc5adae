"""`doctor` groups what could not be analysed, and following its remedies mends it."""

from tests.gate.samples import PROJECT
from tests.support.cli import run
from tests.support.projects import write

AILING = PROJECT | {
    "models/a.sql": "select {{ var('rate') }} * amount as x from {{ ref('stg_orders') }}",
    "models/b.sql": "select {{ var('rate') }} as y, {{ money.round_up('amount') }} as z from {{ ref('stg_orders') }}",
    "models/c.sql": "select {{ money.round_down('amount') }} as z from {{ ref('stg_orders') }}",
    "models/d.sql": "select * from {{ source('raw', 'orders') }}",
    "models/e.sql": "select (id from {{ ref('stg_orders') }}",
}
MONEY = "{% macro round_up(c) %}ceiling({{ c }}){% endmacro %}{% macro round_down(c) %}floor({{ c }}){% endmacro %}"


def test_causes_are_grouped_with_the_worst_first(tmp_path):
    result = run("doctor", "--format", "json", cwd=write(tmp_path, AILING))
    assert (result.code, result.json["coverage"]) == (0, {"complete": 2, "partial": 4, "opaque": 1})
    assert [(cause["cause"], [d["node"] for d in cause["diagnostics"]]) for cause in result.json["causes"]] == [
        ("SQL that the generic dialect does not parse", ["model.e"]),
        ("The package `money` is not installed", ["model.b", "model.c"]),
        ("The var `rate` has no value", ["model.a", "model.b"]),
        ("The source `raw.orders` does not declare all its columns", ["model.d"]),
    ]
    text = run("doctor", cwd=tmp_path).out
    assert "The var `rate` has no value: 2 models [missing-var]\n  models/a.sql:1: " in text
    assert "  Remedy: Set `vars: {rate: ...}` in lineage-gate.yml, or pass --vars.\n" in text
    assert text.endswith("7 models: 2 complete, 4 partial, 1 opaque. Dialect: generic.\n")


def test_a_missing_macro_that_writes_the_whole_query_is_one_cause(tmp_path):
    result = run("doctor", "--format", "json", cwd=write(tmp_path, PROJECT | {"models/a.sql": "{{ money.report() }}"}))
    assert [cause["cause"] for cause in result.json["causes"]] == ["The package `money` is not installed"]


def test_the_remedies_work(tmp_path):
    remedies = {
        "models/e.sql": "select top 1 [id] from {{ ref('stg_orders') }}",
        "lineage-gate.yml": "dialect: tsql\nvars: {rate: 2}\ntables: {raw.orders: [id, customer_id, amount]}",
        "dbt_packages/money/dbt_project.yml": "name: money",
        "dbt_packages/money/macros/round.sql": MONEY,
    }
    result = run("doctor", cwd=write(tmp_path, AILING | remedies))
    assert result.out == "Nothing to mend.\n7 models: 7 complete, 0 partial, 0 opaque. Dialect: tsql.\n"


def test_long_lists_are_cut_unless_all_is_asked_for(tmp_path):
    write(tmp_path, {f"models/m{n:02}.sql": "select {{ var('rate') }} as x" for n in range(12)})
    assert "  ... and 9 more\n" in run("doctor", cwd=tmp_path).out
    assert "models/m11.sql" in run("doctor", "--all", cwd=tmp_path).out
    assert "... and 2 more.\n" in run("extract", cwd=tmp_path).err
