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
