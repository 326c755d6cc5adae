"""After any edit, a warm cache gives the bytes that no cache gives, and redoes only what the edit touches."""

import pytest

from tests.support.cli import run
from tests.support.projects import write

SCHEMA = """
    sources: [{name: raw, tables: [{name: orders, columns: [{name: id}, {name: amount}]}]}]
"""
PROJECT = {
    "dbt_project.yml": "name: p\nvars: {rate: 2, other: 1}\nmodels: {p: {+schema: one}}",
    "lineage-gate.yml": "dialect: duckdb\nenv: {REGION: eu}",
    "macros/cents.sql": "{% macro cents(x) %}{{ x }} * 100{% endmacro %}",
    "macros/unused.sql": "{% macro unused() %}1{% endmacro %}",
    "macros/tax.sql": "{% macro default__tax(x) %}{{ x }} * 0.2{% endmacro %}",
    "models/sources.yml": SCHEMA,
    "models/totals.yml": "models:\n- name: totals\n  columns:\n  - {name: total, data_type: int}",
    "models/orders.sql": "select id, amount from {{ source('raw', 'orders') }}",
    "models/totals.sql": "select {{ cents('amount') }} as total, {{ adapter.dispatch('tax')('amount') }} as tax\n"
    "from {{ ref('orders') }}",
    "models/rated.sql": "select id * {{ var('rate') }} as x, '{{ env_var('REGION') }}' as r, '{{ target.name }}' as t\n"
    "from {{ ref('orders') }}",
    "models/listed.sql": "select {% for c in adapter.get_columns_in_relation(ref('orders')) %}"
    "{{ c.name }}, {% endfor %} 1 as one from {{ ref('orders') }}",
    "models/hopeful.sql": "select {{ not_yet('id') }} as x, '{{ ref('orders').identifier }}' as t"
    " from {{ ref('later') }}",
    "seeds/codes.csv": "code,label\n1,a\n",
}
EDITS = {
    "a model": {"models/orders.sql": "select id, amount, id + 1 as next from {{ source('raw', 'orders') }}"},
    "a model's lines": {"models/orders.sql": "\n\nselect id,\namount from {{ source('raw', 'orders') }}"},
    "a parent's alias": {"models/orders.sql": "{{ config(alias='o') }}" + PROJECT["models/orders.sql"]},
    "a model that moves": {"models/orders.sql": None, "models/marts/orders.sql": PROJECT["models/orders.sql"]},
    "a model that goes": {"models/orders.sql": None},
    "a model that comes": {"models/later.sql": "select 1 as id"},
    "a macro": {"macros/cents.sql": "{% macro cents(x) %}{{ x }} * 10{% endmacro %}"},
    "a macro's line": {"macros/cents.sql": "\n\n" + PROJECT["macros/cents.sql"]},
    "a macro that comes": {"macros/new.sql": "{% macro not_yet(x) %}{{ x }}{% endmacro %}"},
    "a macro that is dispatched to": {"macros/new.sql": "{% macro duckdb__tax(x) %}0{% endmacro %}"},
    "a macro that hides dbt's": {"macros/new.sql": "{% macro generate_schema_name(a, b) %}z{% endmacro %}"},
    "a var": {"dbt_project.yml": PROJECT["dbt_project.yml"].replace("rate: 2", "rate: 3")},
    "a folder's config": {"dbt_project.yml": PROJECT["dbt_project.yml"].replace("one", "two")},
    "the config's var": {"lineage-gate.yml": PROJECT["lineage-gate.yml"] + "\nvars: {rate: 4}"},
    "the config's env": {"lineage-gate.yml": "dialect: duckdb\nenv: {REGION: us}"},
    "the target": {"lineage-gate.yml": PROJECT["lineage-gate.yml"] + "\ntarget: dev"},
    "the dialect": {"lineage-gate.yml": "dialect: snowflake\nenv: {REGION: eu}"},
    "a property": {"models/totals.yml": PROJECT["models/totals.yml"].replace("int", "text")},
    "a property's line": {"models/totals.yml": "# Totals\n" + PROJECT["models/totals.yml"]},
    "a source's table": {"models/sources.yml": SCHEMA.replace("name: orders", "name: orders, identifier: o")},
    "a source's columns": {"models/sources.yml": SCHEMA.replace("name: id", "name: ID")},
    "a seed": {"seeds/codes.csv": "code,label\n1,b\n"},
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_gives_the_same_bytes_with_the_cache(edit, tmp_path):
    project = write(tmp_path / "project", PROJECT)
    before = run("extract", cwd=project)
    write(project, EDITS[edit])
    expected = run("extract", "--no-cache", cwd=project)
    assert expected.code == 0
    assert expected.out != before.out
    assert run("extract", cwd=project) == expected
    assert run("extract", cwd=project) == expected


def test_a_template_that_reads_the_graph_follows_every_node(tmp_path):
    counting = "select {{ graph.nodes | length }} as n"
    project = write(
        tmp_path / "project", {"dbt_project.yml": "name: p", "models/a.sql": counting, "models/b.sql": counting}
    )
    run("extract", cwd=project)
    write(project, {"models/c.sql": "select 1 as n"})
    assert run("extract", cwd=project).out.count("select 3 as n") == 2


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({}, []),
        ({"macros/unused.sql": "{% macro unused() %}2{% endmacro %}"}, []),
        (EDITS["a macro"], ["analyse totals", "render totals"]),
        (EDITS["a model's lines"], ["render listed", "render orders"]),
        (EDITS["a property's line"], ["outline models/totals.yml", "render totals"]),
    ],
)
def test_only_what_an_edit_touches_is_done_again(edit, expected, tmp_path, work):
    project = write(tmp_path / "project", PROJECT)
    run("extract", cwd=project)
    work.clear()
    run("extract", cwd=write(project, edit))
    assert sorted(filter(None, work)) == expected


def test_what_two_sides_share_is_done_once_with_no_cache(tmp_path, work, cache):
    write(tmp_path / "old", PROJECT)
    write(tmp_path / "new", PROJECT | EDITS["a macro"])
    assert run("check", "old", "new", "--no-cache", cwd=tmp_path).code == 1
    # The model that lists its parent's columns is rendered once before they are known. Its parent is
    # analysed for that, and again as if the source had more columns than it declares.
    assert {done for done in work if done and work.count(done) > 1} == {
        "render totals",
        "analyse totals",
        "render listed",
        "analyse orders",
    }
    assert not cache.exists()


def test_values_that_json_cannot_hold_are_made_again(tmp_path):
    odd = {
        "models/odd.sql": "{{ config(limit=10**30) }} select '{{ model.meta.x }}' as x",
        "models/odd.yml": "models: [{name: odd, meta: {x: .nan}}]",
    }
    project = write(tmp_path / "project", PROJECT | odd)
    expected = run("extract", "--no-cache", cwd=project)
    assert "'nan'" in expected.out
    assert [run("extract", cwd=project) for _ in range(2)] == [expected] * 2
