"""Our own versions of dbt's and the packages' macros."""

import pytest

from lineage_gate import extract_lineage
from lineage_gate.sql import DIALECTS
from tests.support.cli import run
from tests.support.dbt import BASE, EVENTS, ORDERS, STAGED, breaks, codes, columns, findings, lineage, sources_of
from tests.support.git import git
from tests.support.projects import write

EXPRESSIONS = [
    "dbt.dateadd('day', 'id', 'amount')",
    "dbt.datediff('id', 'amount', 'month')",
    "dbt.last_day(dbt.date_trunc('week', 'id + amount'), 'month')",
    "dbt.hash(dbt.concat(['id', dbt.string_literal('-'), 'amount']))",
    "dbt.safe_cast('id', dbt.type_int()) ~ '+' ~ dbt.cast('amount', dbt.type_numeric())",
    "dbt.cast(dbt.cast('id + amount', dbt.type_float()), api.Column.translate_type('timestamp'))",
    "dbt.right(dbt.replace('id', \"'a'\", \"'b'\"), dbt.length('amount'))",
    "dbt.split_part('id', \"','\", dbt.position(\"'a'\", 'amount'))",
    "dbt.listagg('id || amount', \"','\", 'order by id', 3)",
    "dbt.bool_or(dbt.equals('id', 'amount'))",
    "dbt.array_append(dbt.array_construct(['id']), 'amount')",
    "dbt_utils.generate_surrogate_key(['id', 'amount'])",
    "dbt_utils.safe_divide(dbt_utils.safe_add(['id']), dbt_utils.safe_subtract(['amount']))",
    "dbt_utils.haversine_distance('id', 'amount', 0, 0)",
    "dbt_utils.get_url_host('id') ~ '||' ~ dbt_utils.get_url_parameter('amount', 'q')",
    "fivetran_utils.string_agg(fivetran_utils.json_parse('id', ['a', 0]), 'amount')",
]


@pytest.mark.parametrize(
    "dialect",
    [
        "",
        *sorted(
            {
                "bigquery",
                "clickhouse",
                "databricks",
                "duckdb",
                "mysql",
                "postgres",
                "redshift",
                "snowflake",
                "spark",
                "trino",
                "tsql",
            }
            & set(DIALECTS)
        ),
    ],
)
def test_expressions_parse_and_read_their_arguments_in_every_dialect(dialect):
    files = {
        f"models/m{n}.sql": f"select {{{{ {code} }}}} as a from {{{{ ref('stg') }}}}"
        for n, code in enumerate(EXPRESSIONS)
    }
    files["models/spine.sql"] = "{{ dbt_utils.date_spine('day', \"'2020-01-01'\", dbt.current_timestamp()) }}"
    found = lineage(STAGED | files, dialect)
    assert (found.diagnostics, columns(found, "model.spine")) == ((), ["date_day"])
    for number, code in enumerate(EXPRESSIONS):
        assert sources_of(found, "a", f"model.m{number}") == {"stg.id", "stg.amount"}, code


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("select {{ dbt_utils.star(ref('stg'), except=['ID', 'nope']) }} from {{ ref('stg') }}", "amount status"),
        ("select {{ dbt_utils.star(ref('stg'), 's', prefix='p_') }} from {{ ref('stg') }} s", "p_id p_amount p_status"),
        (f"select {{{{ dbt_utils.star(source('raw', 'orders'), except=['id']) }}}} from {ORDERS}", "amount status"),
        (
            f"select {{{{ dbt_utils.star(source('raw', 'orders')) }}}}"
            f" from {ORDERS} o join {{{{ ref('b') }}}} b on b.other = o.id",
            "id amount status",
        ),
        (
            "{{ dbt_utils.union_relations([ref('stg'), ref('b')], exclude=['status']) }}",
            "_dbt_source_relation id amount other",
        ),
        (
            "{{ dbt_utils.union_relations([source('raw', 'orders'), ref('b')], source_column_name=none) }}",
            "id amount status other",
        ),
        (
            "{{ dbt_utils.union_relations([source('raw', 'events'), ref('b')], include=['id']) }}",
            "_dbt_source_relation id",
        ),
        ("{{ dbt_utils.unpivot(ref('stg'), exclude=['id'], remove=['status']) }}", "id field_name value"),
        ("{{ dbt_utils.deduplicate(ref('stg'), 'id', 'amount desc') }}", "id amount status"),
        (
            "select id, {{ dbt_utils.pivot('status', ['a', 'b c']) }}"
            " from {{ ref('stg') }} {{ dbt_utils.group_by(1) }}",
            "id a b c",
        ),
        ("{{ dbt_utils.generate_series(5) }}", "generated_number"),
        ("{{ dbt_date.get_base_dates(n_dateparts=7, datepart='week') }}", "date_week"),
    ],
)
def test_macros_that_write_columns(text, names):
    found = lineage(STAGED | {"models/b.sql": "select 1 as id, 2 as other", "models/m.sql": text})
    assert (" ".join(columns(found)), codes(found)) == (names, [])


def test_staging_columns_are_null_only_where_a_closed_table_lacks_them():
    def staged(relation):
        wanted = "[{'name': 'id', 'datatype': 'int'}, {'name': 'late', 'datatype': 'int', 'alias': 'b'}]"
        call = f"fivetran_utils.fill_staging_columns(adapter.get_columns_in_relation({relation[3:-3]}), {wanted})"
        found = lineage(STAGED | {"models/m.sql": f"select {{{{ {call} }}}} from {relation}"})
        return sources_of(found, "b"), codes(found)

    assert staged("{{ ref('stg') }}") == (set(), [])
    assert staged(EVENTS) == ({"raw.events.late"}, [])


@pytest.mark.parametrize("connections", [[], [{"database": "a", "schema": "b"}, {"database": "a", "schema": "c"}]])
def test_unioned_connections_have_the_lineage_of_the_declared_source(connections):
    files = {
        "models/tmp.sql": "{{ fivetran_utils.union_connections('shop_sources', 'raw', 'orders') }}",
        "models/m.sql": """
            select sum(amount) over (partition by id {{ fivetran_utils.partition_by_source_relation('shop') }}) as a
            from (select id, amount {{ fivetran_utils.apply_source_relation('shop') }} from {{ ref('tmp') }}) as t
        """,
    }
    found = lineage(files, vars={"shop_sources": connections})
    extra = {"tmp._dbt_source_relation"} if connections else set()
    assert (codes(found), sources_of(found, "a")) == ([], {"tmp.id", "tmp.amount", *extra})
    assert sources_of(found, "amount", "model.tmp") == {"raw.orders.amount"}


def test_column_values_from_the_warehouse_read_just_that_column():
    text = "select {{ dbt_utils.pivot('status', dbt_utils.get_column_values(ref('stg'), 'status')) }}"
    text += " from {{ ref('stg') }}"
    found = lineage(STAGED | {"models/m.sql": text}).definitions["model.m"]
    assert (found.unverifiable, found.reads) == (True, (("model.stg", "status"),))


@pytest.mark.parametrize(
    "text",
    [
        f"select {{{{ dbt_utils.star(source('raw', 'orders'), except=['id']) }}}} from {ORDERS}",
        f"select {{{{ dbt_utils.star(source('raw', 'orders'), suffix='_x') }}}} from {ORDERS}",
        "{{ dbt_utils.union_relations([source('raw', 'orders'), source('raw', 'events')]) }}",
        "{{ dbt_utils.unpivot(source('raw', 'orders'), exclude=['id']) }}",
        f"select {{{{ dbt_utils.get_filtered_columns_in_relation(source('raw', 'orders')) | join(', ') }}}}"
        f" from {ORDERS}",
    ],
)
@pytest.mark.parametrize(
    "declared", ["", "{name: id}, {name: amount}", "{name: id}, {name: amount}, {name: status}, {name: b}"]
)
def test_declaring_a_sources_columns_never_breaks(text, declared):
    one = BASE["models/sources.yml"]
    other = one.replace("{name: id}, {name: amount}, {name: status}", declared)
    for before, after in ((one, other), (other, one)):
        assert breaks({"models/m.sql": text, "models/sources.yml": before}, {"models/sources.yml": after}) == []


def test_a_column_added_upstream_of_a_star_is_only_an_addition():
    files = STAGED | {"models/m.sql": "select {{ dbt_utils.star(ref('stg')) }} from {{ ref('stg') }}"}
    assert set(findings(files, {"models/stg.sql": f"select id, amount, status, 1 as b from {ORDERS}"})) == {
        ("column-added", False)
    }


def test_packages_that_only_the_working_tree_has_raise_no_alarm(tmp_path):
    files = {".gitignore": "dbt_packages/", "packages.yml": "packages: [{package: a/kit, version: 1.0.0}]"}
    write(tmp_path, BASE | files | {"models/m.sql": f"select {{{{ kit.twice('amount') }}}} as a from {ORDERS}"})
    git(tmp_path, "init")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "Start")
    write(
        tmp_path / "dbt_packages/kit",
        {
            "dbt_project.yml": "name: kit",
            "macros/m.sql": "{% macro twice(c) %}2 * {{ c }}{% endmacro %}",
            "models/kit_model.sql": "select 1 as a",
        },
    )
    assert codes(extract_lineage(tmp_path)) == []
    assert "0 changes" in run("check", "HEAD", "--project", tmp_path, "--fail-on", "any").out
