"""The comparison query over two builds that real dbt made."""

import duckdb
import pytest

from tests.support.cli import run
from tests.support.projects import write
from tests.support.real_dbt import run_dbt

STAGED = "select * from (values (1, 'ann', 10), (2, 'ann', 20), (3, 'bob', 300), (4, null, null)) t (id, who, amount)"
OLD = {
    "dbt_project.yml": "name: shop\nprofile: shop\nflags: {send_anonymous_usage_stats: false}",
    "profiles.yml": """
        shop:
          outputs:
            old: {type: duckdb, path: shop.duckdb, schema: old}
            new: {type: duckdb, path: shop.duckdb, schema: new}
    """,
    "models/stg.sql": "{{ config(materialized='ephemeral') }}" + STAGED,
    "models/fct_orders.sql": "{{ config(materialized='incremental', unique_key='id', schema='marts', alias='order') }}"
    "select * from {{ ref('stg') }}",
    "models/people.sql": "select who, sum(amount) as total, count(*) as n from {{ ref('stg') }} group by 1",
    "models/large.sql": "select who from {{ ref('stg') }} where amount > 15",
    "models/unaffected.sql": "select id, who from {{ ref('stg') }}",
    "snapshots/history.sql": "{% snapshot history %}{{ config(unique_key='id', strategy='check', check_cols='all') }}"
    "select id, amount from {{ ref('stg') }}{% endsnapshot %}",
}
NEW = OLD | {"models/stg.sql": OLD["models/stg.sql"].replace("*", "id, who, least(coalesce(amount, 0), 12) as amount")}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("builds")
    write(folder / "old", OLD)
    write(folder / "new", NEW)
    for side in ("old", "new"):
        run_dbt("build", "--project-dir", side, "--profiles-dir", side, "--target", side, cwd=folder)
    with duckdb.connect(folder / "shop.duckdb") as connection:
        # A past version of a row, which only the older snapshot would have.
        connection.execute("insert into old.history select * replace (now() as dbt_valid_to) from old.history limit 1")
    return folder


@pytest.mark.parametrize("sides", [("./old", "./new"), ("old/target/manifest.json", "new/target/manifest.json")])
def test_the_script_counts_what_differs(folder, sides):
    result = run("plan", *sides, "--format", "sql", "--old-schema", "old", "--new-schema", "shop.new", cwd=folder)
    assert result.code == 0, result.err
    with duckdb.connect(folder / "shop.duckdb") as connection:
        rows = [
            row for query in connection.extract_statements(result.out) for row in connection.execute(query).fetchall()
        ]
    assert {table for table, *_ in rows} == {"fct_orders", "history", "large", "people"}
    assert [row for row in rows if row[3] and not row[1].startswith("rows in")] == [
        ("fct_orders", "differs", "amount", 3),
        ("large", "only in old", "", 2),
        ("people", "differs", "total", 3),
        ("history", "differs", "amount", 3),
    ]
