# Which models are targets.
- id: target-glob-double-star
  why: The pattern names the model, as it would under `exclude`.
  shop: true
  before:
    models/stg.sql: |
      select order_id, amount from {{ source('raw', 'orders') }}
    models/report.sql: |
      select order_id from {{ ref('stg') }}
    lineage-gate.yml: |
      dialect: duckdb
      targets: ['models/**/stg.sql']
  after:
    models/stg.sql: |
      select order_id from {{ source('raw', 'orders') }}
  verdict: fails

- id: target-glob-dot-folder
  why: The pattern names the model, as it would under `exclude`.
  shop: true
  before:
    models/stg.sql: |
      select order_id, amount from {{ source('raw', 'orders') }}
    models/report.sql: |
      select order_id from {{ ref('stg') }}
    lineage-gate.yml: |
      dialect: duckdb
      targets: ['./models']
  after:
    models/stg.sql: |
      select order_id from {{ source('raw', 'orders') }}
  verdict: fails

- id: target-that-matches-nothing
  why: A misspelt target protects nothing, which must be said.
  shop: true
  before:
    models/stg.sql: |
      select order_id, amount from {{ source('raw', 'orders') }}
    models/report.sql: |
      select order_id from {{ ref('stg') }}
    lineage-gate.yml: |
      dialect: duckdb
      targets: [stgg]
  after:
    models/stg.sql: |
      select order_id from {{ source('raw', 'orders') }}
  verdict: passes
  says:
  - stgg

- id: target-negated
  why: A scratch model is taken out of the targets.
  shop: true
  before:
    models/scratch_ideas.sql: |
      select customer_id, sum(amount) as revenue from {{ source('raw', 'orders') }} group by 1
    lineage-gate.yml: |
      dialect: duckdb
      targets: ['!scratch_*']
  after:
    models/scratch_ideas.sql: |
      select customer_id, avg(amount) as revenue from {{ source('raw', 'orders') }} group by 1
  verdict: passes

- id: target-lost-to-a-new-reader
  why: A first reader ends the protection of the columns that it does not read.
  shop: true
  before:
    models/spend.sql: |
      select customer_id, sum(amount) as revenue from {{ source('raw', 'orders') }} group by 1
  after:
    models/ids.sql: |
      select customer_id from {{ ref('spend') }}
  verdict: passes
  says:
  - target-lost

- id: target-by-prefix
  why: By its name or folder this model is for readers outside, though another model reads part of it.
  shop: true
  before:
    models/dim_customers.sql: |
      select customer_id, sum(amount) as revenue from {{ source('raw', 'orders') }} group by 1
    models/ids.sql: |
      select customer_id from {{ ref('dim_customers') }}
  after:
    models/dim_customers.sql: |
      select customer_id, avg(amount) as revenue from {{ source('raw', 'orders') }} group by 1
  verdict: fails
