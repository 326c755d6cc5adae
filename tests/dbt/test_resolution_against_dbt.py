"""A project that is easy to resolve wrongly, built by dbt itself on DuckDB and compared with our reading."""

import duckdb

from lineage_gate import extract_lineage
from tests.support.projects import write
from tests.support.real_dbt import run_dbt

PROJECT = {
    "lineage-gate.yml": "target: {database: lake, schema: main}\nvars: {given: cli}",
    "profiles.yml": "shop: {target: prod, outputs: {prod: {type: duckdb, path: lake.duckdb}}}",
    "dbt_project.yml": """
        name: shop
        profile: shop
        flags:
          send_anonymous_usage_stats: false
          require_ref_searches_node_package_before_root: true
          latest_version_pointer_enabled_by_default: true
        model-paths: ["{{ env_var('SHOP_MODELS', 'sql') }}"]
        vars: {own: written}
        models:
          shop:
            own: {+schema: "{{ var('own', 'unset') }}"}
            given: {+schema: "{{ var('given', 'unset') }}"}
    """,
    ".dbtignore": "sql/drafts/*.sql\nsql/kept/*.sql\n!sql/kept/",
    "packages.yml": "packages: [{local: kit}]",
    "kit/dbt_project.yml": """
        name: kit
        models: {kit: {+schema: "{{ var('given', 'unset') }}"}}
    """,
    "kit/macros/n.sql": "{% macro default__n() %}1{% endmacro %}",
    "kit/models/base.sql": "select 2 as from_kit",
    "kit/models/reader.sql": "select *, 1 as n{{ adapter.dispatch('n')() }} from {{ ref('base') }}",
    "macros/n.sql": "{% macro duckdb__n() %}2{% endmacro %}",
    "sql/base.sql": "{{ config(dataset='unread', target_schema='unread') }} select 1 as from_root",
    "sql/drafts/draft.sql": "not sql",
    "sql/kept/kept.sql": "select 1 as in_{{ target.database }}",
    "sql/own/own.sql": "select 1 as {{ config.get('later', 'unset') }} {{ config(later='set_later') }}",
    "sql/given/given.sql": """
        select 1 as get_{{ config.get('n', 0) }}, 1 as meta_{{ config.meta_get('n', 0) }},
            1 as key_{{ config.get('unique_key', 'default') | lower }}
    """,
    "sql/dim_v9.sql": "select 9 as is_{{ (model.version == model.latest_version) | lower }}",
    "sql/dim_v10.sql": "select 10 as is_{{ (model.version == model.latest_version) | lower }}",
    "tests/properties.yml": """
        models:
          - {name: given, meta: {n: 5}}
          - {name: dim, versions: [{v: 9}, {v: 10}], config: {latest_version_pointer: {alias: dim_now}}}
    """,
}
TABLES = """
    select concat_ws('.', table_catalog, table_schema, table_name), list(column_name order by ordinal_position)
    from information_schema.columns group by 1
"""


def test_every_table_has_the_name_and_columns_that_dbt_gives_it(tmp_path):
    root = write(tmp_path, PROJECT)
    lineage = extract_lineage(root)
    (root / "dbt_packages").mkdir()
    (root / "dbt_packages" / "kit").symlink_to(root / "kit")
    run_dbt("run", "--no-version-check", "--profiles-dir", ".", "--vars", "{given: cli}", cwd=root)

    with duckdb.connect(root / "lake.duckdb") as database:
        theirs = dict(database.execute(TABLES).fetchall())
    nodes = lineage.nodes.items()
    assert {lineage.definitions[key].relation: [own.name for own in node.columns] for key, node in nodes} == theirs
