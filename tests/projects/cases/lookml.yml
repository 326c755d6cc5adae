# LookML on top of a dbt project.
- id: lookml-field-loses-its-column
  why: Only a Looker measure reads the removed column.
  shop: true
  before:
    models/stg.sql: |
      select order_id, amount from {{ source('raw', 'orders') }}
    models/report.sql: |
      select order_id from {{ ref('stg') }}
    looker/stg.view.lkml: |
      view: stg {
        sql_table_name: analytics.stg ;;
        dimension: amount { type: number sql: ${TABLE}.amount ;; }
        measure: takings { type: sum sql: ${amount} ;; }
      }
  after:
    models/stg.sql: |
      select order_id from {{ source('raw', 'orders') }}
  verdict: fails
  says:
  - takings
