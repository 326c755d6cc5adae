"""A project that uses most of dbt, built by dbt itself on DuckDB and compared with our reading of it."""

import json

import duckdb

from lineage_gate import extract_lineage
from tests.support.projects import write
from tests.support.real_dbt import run_dbt

PROJECT = {
    "dbt_project.yml": """
        name: library
        profile: library
        flags: {send_anonymous_usage_stats: false}
        model-paths: [models, more]
        vars:
          formats: [print, audio]
          loans_table: "{{ ref('stg_loans') }}"
          kit: {suffix: from_root}
        models:
          library:
            marts: {+materialized: table, +schema: marts}
            retired: {+enabled: "{{ var('with_retired', false) | as_bool }}"}
          kit: {+schema: kit}
    """,
    "profiles.yml": "library: {target: prod, outputs: {prod: {type: duckdb, path: library.duckdb}}}",
    ".dbtignore": "models/drafts/",
    "packages.yml": "packages: [{local: kit}]",
    "kit/dbt_project.yml": "name: kit\nvars: {suffix: from_kit}",
    "kit/macros/label.sql": """
        {% macro label(column) %}{{ return(adapter.dispatch('label', 'kit')(column)) }}{% endmacro %}
        {% macro default__label(column) %}{{ column }} as {{ column }}_by_kit{% endmacro %}
    """,
    "kit/models/kit_calendar.sql": "select {{ dbt.date(2024, 1, 1) }} as day_{{ var('suffix') }}",
    "macros/all.sql": """
        {% macro duckdb__label(column) %}upper({{ column }}) as {{ column }}_by_root{% endmacro %}
        {% macro generate_schema_name(custom, node) %}{{ custom or target.schema }}{% endmacro %}
        {% macro prefixed(relation, prefix) %}
          {% set items = [] %}
          {% for column in adapter.get_columns_in_relation(relation) if column.name != 'format' %}
            {% do items.append(column.quoted ~ ' as ' ~ prefix ~ column.name) %}
          {% endfor %}
          {{ return(items | join(', ')) }}
        {% endmacro %}
        {% macro wrapped(name) %}with {{ name }} as ({{ caller() }}) select * from {{ name }}{% endmacro %}
    """,
    "seeds/books.csv": "book_id,title,format\n1,Dune,print\n",
    "seeds/members.csv": "member_id;name\n1;A\n",
    "seeds/seeds.yml": "seeds: [{name: members, config: {delimiter: ';', alias: patrons}}]",
    "models/properties.yml": """
        sources:
          - name: desk
            schema: "{{ env_var('DESK_SCHEMA', 'raw') }}"
            tables:
              - name: loans
                identifier: tbl_loans
                columns: [{name: loan_id}, {name: book_id}, {name: member_id}, {name: lent_at}]
        models:
          - name: dim_books
            latest_version: 1
            versions: [{v: 1}, {v: 2, defined_in: books_next}]
    """,
    "models/drafts/draft.sql": "not sql",
    "models/retired/old_loans.sql": "select 1 as a",
    "models/stg_loans.sql": "select tbl_loans.* from {{ source('desk', 'loans') }}",
    "models/dim_books.sql": "select book_id, {{ kit.label('title') }} from {{ ref('books') }}",
    "more/books_next.sql": "select {{ prefixed(ref('books'), 'b_') }} from {{ ref('books') }}",
    "models/loans_with_books.sql": """
        {{ config(materialized='ephemeral') }}
        select loans.*, books.format from {{ var('loans_table') }} as loans join {{ ref('books') }} using (book_id)
    """,
    "models/marts/loans_by_format.sql": """
        select member_id
        {%- for format in var('formats') %}
            , count(*) filter (where format = '{{ format }}') as {{ format }}_loans
        {%- endfor %}
        {% if target.name == 'dev' %}, 1 as only_in_dev{% endif %}
        from {{ ref('loans_with_books') }} group by 1
    """,
    "models/marts/loan_facts.sql": """
        {{ config(materialized='incremental', unique_key='loan_id', alias='facts') }}
        {% call wrapped('facts') %}
        select loan_id, title_by_root, b_title, patrons.name,
            {{ dbt.datediff('lent_at', dbt.current_timestamp(), 'day') }} as {{ modules.re.sub('-', '_', 'days-out') }}
        from {{ ref('stg_loans') }}
        join {{ ref('dim_books') }} using (book_id)
        join {{ ref('dim_books', v=2) }} on b_book_id = book_id
        join {{ ref('members') }} using (member_id)
        {% if is_incremental() %}where loan_id > (select max(loan_id) from {{ this }}){% endif %}
        {% endcall %}
    """,
    "models/marts/calendar.sql": "select * from {{ ref('kit', 'kit_calendar') }}",
    "snapshots/books.sql": """
        {% snapshot book_history %}
        {{ config(unique_key='book_id', strategy='check', check_cols='all') }}
        select book_id, title from {{ ref('books') }}
        {% endsnapshot %}
    """,
    "snapshots/loans.yml": """
        snapshots:
          - name: loan_history
            relation: ref('stg_loans')
            config:
              unique_key: loan_id
              strategy: timestamp
              updated_at: lent_at
              hard_deletes: new_record
              snapshot_meta_column_names: {dbt_valid_to: ended_at}
    """,
}
RAW = "create schema raw; create table raw.tbl_loans (loan_id int, book_id int, member_id int, lent_at timestamp)"


def our_id(unique_id):
    kind, _, name = unique_id.split(".", 2)
    return f"{kind}.{name}"


def test_columns_parents_and_table_names_equal_dbts(tmp_path):
    root = write(tmp_path, PROJECT)
    ours = extract_lineage(root)
    with duckdb.connect(root / "library.duckdb") as database:
        database.execute(RAW)
    # What `dbt deps` does for a local package.
    (root / "dbt_packages").mkdir()
    (root / "dbt_packages" / "kit").symlink_to(root / "kit")
    run_dbt("build", "--no-version-check", "--profiles-dir", ".", cwd=root)

    built = json.loads((root / "target" / "manifest.json").read_text())["nodes"]
    assert ours.diagnostics == ()
    assert {node for node in ours.nodes if not node.startswith("source.")} == set(map(our_id, built))
    with duckdb.connect(root / "library.duckdb") as database:
        for unique_id, theirs in built.items():
            node = ours.nodes[our_id(unique_id)]
            parents = {edge.source for edge in ours.edges if edge.target == node.id} - {node.id}
            assert parents == set(map(our_id, theirs["depends_on"].get("nodes", []))), node.id
            table = theirs["relation_name"] or f"({theirs['compiled_code']})"
            described = database.execute(f"describe select * from {table}").fetchall()
            assert [column.name for column in node.columns] == [row[0] for row in described], node.id
            place = f"{theirs['schema'].replace('main', 'target_schema')}.{theirs['alias']}"
            assert place in ours.definitions[node.id].aliases
