# `after` lists the files that differ from `before`; null deletes one.
- id: hook-of-a-new-model-writes-a-table-that-only-another-model-names
  before:
    models/z.sql: select id from lake.t
  after:
    models/n.sql: "{{ config(post_hook='delete from lake.t where 1 = 1') }} select 1 as q"

- id: hook-writes-the-undeclared-table-that-its-model-reads
  before:
    macros/m.sql: "{% macro make(name, rate) %}create macro {{ name }}(x) as x * {{ rate }}{% endmacro %}"
    models/fct.sql: |
      {{ config(post_hook='delete from raw.orders where id = 4') }}
      select id, net(amount) as net from raw.orders
  after:
    models/fct.sql: select id, net(amount) as net from raw.orders

- id: undeclared-source-that-another-model-names-outright
  before:
    models/edited.sql: select * exclude (id) from {{ source('raw', 'events') }}
    models/other.sql: select * from raw.events
  after:
    models/edited.sql: select k, sum(amount) as amount from {{ source('raw', 'events') }} group by 1

- id: such-a-source-gives-way-to-a-declared-one
  before:
    models/sources.yml: "sources: [{name: raw, tables: [{name: people}]}]"
    models/edited.sql: select * from {{ source('raw', 'stock') }}
    models/other.sql: select * exclude (id) from raw.stock
  after:
    models/edited.sql: select * from {{ source('raw', 'people') }}

- id: unedited-parent-unnests-a-whole-row
  before:
    lineage-gate.yml: "{dialect: duckdb, tables: {readings: [meter_id, level, taken_at]}}"
    latest.sql: select unnest(arg_max(r, taken_at)) from readings as r group by meter_id
    report.sql: select * from latest
  after:
    report.sql: select meter_id, level, taken_at from latest

- id: plan-beside-two-unedited-models-with-one-table
  before:
    dbt_project.yml: "name: shop"
    models/one.sql: "{{ config(materialized='incremental') }} select 1 as q"
    models/two.sql: "{{ config(materialized='incremental', alias='one') }} select 1 as q"
  after:
    README.md: Shop

- id: plan-beside-two-unedited-operations-on-one-table
  before:
    workflow_settings.yaml: "defaultDataset: shop"
    definitions/totals.sqlx: 'config { type: "table" } select id, amount as total from raw.orders'
    definitions/a.sqlx: 'config { dependencies: ["b"] } update ${ref("totals")} set total = total * 2 where true'
    definitions/b.sqlx: update ${ref("totals")} set total = total + 1 where true
  after:
    README.md: Shop

- id: bare-table-of-config
  before:
    dbt_project.yml: |
      name: p
      profile: p
    lineage-gate.yml: |
      dialect: duckdb
      tables:
        events: [x, y]
    models/fct_far.sql: select x from events
    models/keep.sql: select id from {{ ref('stg') }}
    models/stg.sql: select id, amount from raw.t
  after:
    models/n.sql: '{{ config(post_hook=''delete from events where x=1'') }}select 1 as x'

- id: capitals-in-source-override
  before:
    dbt_project.yml: |
      name: p
      profile: p
    lineage-gate.yml: 'dialect: duckdb'
    models/fct_far.sql: select 1 as x, my_fn(2) as y
    models/fct_o.sql: select * from {{ ref('mid') }}
    models/keep.sql: select id from {{ ref('stg') }}
    models/mid.sql: select orderid from {{ source('raw','orders') }}
    models/o.yml: |
      version: 2
      sources:
        - name: raw
          overrides: q
          tables:
            - name: orders
              columns:
                - name: OrderId
    models/stg.sql: select id, amount from raw.t
    packages.yml: |
      packages:
        - local: q
    q/dbt_project.yml: 'name: q'
    q/models/s.yml: |
      version: 2
      sources:
        - name: raw
          tables:
            - name: orders
  after:
    models/fct_o.sql: select *, 1 as z from {{ ref('mid') }} where orderid>1

- id: cube-and-rendered-source
  before:
    dbt_project.yml: |
      name: p
      profile: p
    lineage-gate.yml: 'dialect: duckdb'
    model/cubes/c.yml: |
      cubes:
        - name: c
          sql_table: raw.stg
          measures:
            - name: m
              type: sum
              sql: amount
    models/keep.sql: select id from {{ ref('stg') }}
    models/o.sql: '{{ config(alias=''zz'') }}select id from {{ source(''raw'',''stg'') }}'
    models/s.yml: |
      version: 2
      sources:
        - name: raw
          schema: foo
          tables:
            - name: stg
    models/stg.sql: select id, amount from raw.t
  after:
    models/stg.sql: select id, amount*2 as amount from raw.t

- id: deprecated-model-read-by-bare-name
  before:
    dbt_project.yml: |
      name: p
      profile: p
    lineage-gate.yml: 'dialect: duckdb'
    models/fct_far.sql: select x from stg
    models/keep.sql: select 1 as id
    models/s.yml: |
      models:
        - name: stg
          deprecation_date: 2020-01-01
    models/stg.sql: select id, amount from raw.t
  after:
    models/s.yml: null
    models/stg.sql: null

- id: disabled-model-removed
  before:
    dbt_project.yml: |
      name: p
      profile: p
    lineage-gate.yml: 'dialect: duckdb'
    models/fct_r.sql: select x from {{ ref('x') }}
    models/x.sql: '{{ config(enabled=false) }}select 1 as x'
    packages.yml: |
      packages:
        - package: x/acme
          version: 1.0.0
  after:
    models/x.sql: null

- id: double-dot-name
  before:
    dbt_project.yml: |
      name: p
      profile: p
    lineage-gate.yml: 'dialect: duckdb'
    macros/g.sql: '{% macro generate_schema_name(c,n) %}{{ c or target.schema }}{% endmacro %}'
    models/fct_b.sql: select amount from an..stg
    models/keep.sql: select id from {{ ref('stg') }}
    models/stg.sql: '{{ config(schema=''an'') }}select id, amount from raw.t'
  after:
    models/stg.sql: '{{ config(schema=''an'') }}select id, amount*2 as amount from raw.t'

- id: function-in-yaml-config
  before:
    dbt_project.yml: |
      name: p
      profile: p
      on-run-start: ["{{ mk() }}"]
    lineage-gate.yml: 'dialect: duckdb'
    macros/m.sql: '{% macro mk() %}create or replace macro myf(a) as (select max(amount) from {{ ref(''stg'') }}){% endmacro %}'
    models/fct_f.sql: '{{ config(materialized=''incremental'', unique_key=''x'') }}select 1 as x'
    models/fct_far.sql: select x from raw.events
    models/keep.sql: select id from {{ ref('stg') }}
    models/s.yml: |
      models:
        - name: fct_f
          config:
            incremental_predicates: ["x > myf(1)"]
    models/stg.sql: select id, amount from raw.t
  after:
    models/stg.sql: select id, amount*2 as amount from raw.t

- id: glob-in-var
  before:
    data/orders/a.parquet: x
    dbt_project.yml: |
      name: p
      profile: p
      vars:
        p: data/orders/*
    lineage-gate.yml: 'dialect: duckdb'
    models/fct_a.sql: select id from read_parquet('{{ var("p") }}')
  after:
    data/orders/a.parquet: y

- id: hook-writes-undeclared-table
  before:
    dbt_project.yml: |
      name: p
      profile: p
    lineage-gate.yml: 'dialect: duckdb'
    models/fct_far.sql: select x from raw.events
    models/keep.sql: select id from {{ ref('stg') }}
    models/stg.sql: select id, amount from raw.t
  after:
    models/n.sql: '{{ config(post_hook=''delete from raw.events where x=1'') }}select 1 as x'

- id: hook-writes-undeclared-table-dataform
  before:
    definitions/fct_b.sqlx: |
      config {type:"table"}
      select x from raw.events
    workflow_settings.yaml: |
      defaultProject: p
      defaultDataset: an
  after:
    definitions/n.sqlx: |
      config {type:"table"}
      select 1 as x
      post_operations { delete from raw.events where x=1 }

- id: hook-writes-undeclared-table-sqlmesh
  before:
    config.yaml: |
      model_defaults:
        dialect: duckdb
    models/b.sql: |
      MODEL (name an.fct_b);
      select x from raw.events
  after:
    models/n.sql: |
      MODEL (name an.n);
      select 1 as x;
      delete from raw.events where x=1;

- id: model-disabled-on-every-side
  before:
    dbt_project.yml: |
      name: p
      profile: p
    lineage-gate.yml: 'dialect: duckdb'
    models/fct_far.sql: select 1 as x, my_fn(2) as y
    models/fct_g.sql: select id from {{ ref('nn') }}
    models/keep.sql: select id from {{ ref('stg') }}
    models/stg.sql: select id, amount from raw.t
    packages.yml: |
      packages:
        - package: x/acme
          version: 1.0.0
  after:
    models/nn.sql: '{{ config(enabled=false) }}select 1 as id'

- id: naming-macro-reads-a-node
  before:
    dbt_project.yml: |
      name: p
      profile: p
    lineage-gate.yml: 'dialect: duckdb'
    macros/g.sql: '{% macro generate_schema_name(c,n) %}{{ n.meta.get(''s'', ref(''fct_far'').name) }}{% endmacro %}'
    models/fct_far.sql: select x from raw.events
    models/keep.sql: select id from {{ ref('stg') }}
    models/stg.sql: select id, amount from raw.t
  after:
    models/fct_far.sql: '{{ config(alias=''k'') }}select x from raw.events'

- id: ref-in-comment-of-opaque-model
  before:
    dbt_project.yml: |
      name: p
      profile: p
    lineage-gate.yml: 'dialect: duckdb'
    models/fct_b.sql: |
      {# was {{ ref('stg') }} #}
      select {{ a.b.c }} from raw.u
    models/keep.sql: select id from {{ ref('stg') }}
    models/stg.sql: select id, amount from raw.t
  after:
    models/stg.sql: select id, amount*2 as amount from raw.t

- id: selector-beside-dotted-model
  before:
    dbt_project.yml: |
      name: p
      profile: p
    lineage-gate.yml: 'dialect: duckdb'
    models/fct_far.sql: select 1 as x, my_fn(2) as y
    models/keep.sql: select id from {{ ref('stg') }}
    models/stg.b.sql: select 1 as x
    models/stg.sql: select id, amount from raw.t
  after:
    models/stg.sql: select id, amount*2 as amount from raw.t

- id: source-names-data-file
  before:
    data/orders.csv: |
      id,amount
      1,2
    dbt_project.yml: |
      name: p
      profile: p
    lineage-gate.yml: 'dialect: duckdb'
    models/fct_a.sql: select id, amount from {{ source('raw','orders') }}
    models/s.yml: |
      version: 2
      sources:
        - name: raw
          tables:
            - name: orders
              meta:
                external_location: data/orders.csv
  after:
    data/orders.csv: |
      id,amount
      1,3

- id: source-with-glued-suffix
  before:
    dbt_project.yml: |
      name: p
      profile: p
    lineage-gate.yml: 'dialect: duckdb'
    models/fct_b.sql: select id from {{ source('raw','orders') }}_old
    models/s.yml: |
      version: 2
      sources:
        - name: raw
          tables:
            - name: orders
            - name: orders_old
              columns:
                - name: id
              meta: {external_location: "s3://a"}
  after:
    models/s.yml: |
      version: 2
      sources:
        - name: raw
          tables:
            - name: orders
            - name: orders_old
              columns:
                - name: id
              meta: {external_location: "s3://b"}

- id: source-with-joined-suffix
  before:
    dbt_project.yml: |
      name: p
      profile: p
    lineage-gate.yml: 'dialect: duckdb'
    models/fct_h.sql: select amount from {{ source('raw','orders') ~ '_eu' }}
    models/s.yml: |
      version: 2
      sources:
        - name: raw
          tables:
            - name: orders
            - name: orders_eu
            - name: x
  after:
    models/s.yml: |
      version: 2
      sources:
        - name: raw
          tables:
            - name: orders
            - name: orders_eu
              meta: {external_location: "s3://a"}
            - name: x

- id: var-in-comment-of-opaque-model
  before:
    dbt_project.yml: |
      name: p
      profile: p
      vars:
        b: 1
    lineage-gate.yml: 'dialect: duckdb'
    models/fct_a.sql: '{# {{ var(''b'') }} #}select {{ a.b2.c }} as x'
  after:
    dbt_project.yml: |
      name: p
      profile: p
      vars:
        b: 2

- id: var-in-escaped-yaml
  before:
    dbt_project.yml: |
      name: p
      profile: p
      vars: {t: a}
    lineage-gate.yml: 'dialect: duckdb'
    models/fct_far.sql: select x from raw.events
    models/keep.sql: select id from {{ ref('stg') }}
    models/s.yml: |
      models:
        - name: stg
          config:
            schema: "{{ var\
              ('t') }}"
    models/stg.sql: select id, amount from raw.t
  after:
    dbt_project.yml: |
      name: p
      profile: p
      vars: {t: b}

- id: var-of-absent-package
  before:
    dbt_project.yml: |
      name: p
      profile: p
      vars:
        acme_rate: 1
    lineage-gate.yml: 'dialect: duckdb'
    models/fct_a.sql: select id, {{ acme.cents('amount') }} as c from raw.t
    packages.yml: |
      packages:
        - package: x/acme
          version: 1.0.0
  after:
    dbt_project.yml: |
      name: p
      profile: p
      vars:
        acme_rate: 2

- id: var-of-absent-package-in-naming-macro
  before:
    dbt_project.yml: |
      name: p
      profile: p
      vars: {acme_s: a}
    lineage-gate.yml: 'dialect: duckdb'
    macros/g.sql: '{% macro generate_schema_name(c,n) %}{{ acme.name(c) }}{% endmacro %}'
    models/fct_far.sql: select x from raw.events
    models/keep.sql: select id from {{ ref('stg') }}
    models/stg.sql: select id, amount from raw.t
  after:
    dbt_project.yml: |
      name: p
      profile: p
      vars: {acme_s: b}

- id: version-with-hyphen
  before:
    dbt_project.yml: |
      name: p
      profile: p
    lineage-gate.yml: 'dialect: duckdb'
    models/fct_b.sql: select amount from {{ ref('orders') }}
    models/orders_v2-b.sql: select id, amount from raw.t
    models/s.yml: |
      models:
        - name: orders
          versions:
            - v: "2-b"
  after:
    models/orders_v2-b.sql: select id, amount*2 as amount from raw.t

- id: yaml-newly-in-model-paths
  before:
    dbt_project.yml: |
      name: p
      profile: p
    lineage-gate.yml: 'dialect: duckdb'
    models/keep.sql: select id from {{ ref('stg') }}
    models/stg.sql: select id, amount from raw.t
    more/s.yml: |
      models:
        - name: stg
          weird_key: 1
          config: {odd: 1}
  after:
    dbt_project.yml: |
      name: p
      profile: p
      model-paths: [models, more]
