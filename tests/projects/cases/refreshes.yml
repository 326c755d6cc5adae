# What the next build needs.
- id: incremental-unread-column-dropped
  why: With the default on_schema_change, dbt inserts every column of the existing table, so the next run fails.
  shop: true
  before:
    models/inc_orders.sql: |
      {{ config(materialized='incremental', unique_key='order_id') }}
      select order_id, amount, status from {{ source('raw', 'orders') }}
    models/inc_report.sql: |
      select order_id, amount from {{ ref('inc_orders') }}
  after:
    models/inc_orders.sql: |
      {{ config(materialized='incremental', unique_key='order_id') }}
      select order_id, amount from {{ source('raw', 'orders') }}
  verdict: passes
  confirmed: dbt 1.10 with DuckDB
  says:
  - refresh-needed

- id: incremental-column-added-and-read
  why: With the default on_schema_change the table never gains the column, so its reader fails until a full refresh.
  shop: true
  before:
    models/order_log.sql: |
      {{ config(materialized='incremental') }}
      select order_id, created_at from {{ source('raw', 'orders') }}
      {% if is_incremental() %}where created_at > (select max(created_at) from {{ this }}){% endif %}
    models/report.sql: |
      select order_id from {{ ref('order_log') }}
  after:
    models/order_log.sql: |
      {{ config(materialized='incremental') }}
      select order_id, created_at, channel from {{ source('raw', 'orders') }}
      {% if is_incremental() %}where created_at > (select max(created_at) from {{ this }}){% endif %}
    models/report.sql: |
      select order_id, channel from {{ ref('order_log') }}
  verdict: passes
  says:
  - refresh-needed

- id: incremental-values-changed
  why: Old rows keep the old unit until a full refresh.
  shop: true
  before:
    models/order_log.sql: |
      {{ config(materialized='incremental') }}
      select order_id, created_at, amount from {{ source('raw', 'orders') }}
      {% if is_incremental() %}where created_at > (select max(created_at) from {{ this }}){% endif %}
  after:
    models/order_log.sql: |
      {{ config(materialized='incremental') }}
      select order_id, created_at, amount / 100 as amount from {{ source('raw', 'orders') }}
      {% if is_incremental() %}where created_at > (select max(created_at) from {{ this }}){% endif %}
  verdict: fails
  says:
  - --full-refresh

- id: contract-lacks-new-column
  why: dbt refuses to build a model whose columns differ from its enforced contract.
  shop: true
  before:
    models/spend.sql: |
      select customer_id, sum(amount) as revenue from {{ source('raw', 'orders') }} group by 1
    models/spend.yml: |
      models:
        - name: spend
          config: {materialized: table, contract: {enforced: true}}
          columns: [{name: customer_id, data_type: integer}, {name: revenue, data_type: 'decimal(38,2)'}]
  after:
    models/spend.sql: |
      select customer_id, sum(amount) as revenue, count(*) as orders from {{ source('raw', 'orders') }} group by 1
  verdict: fails
