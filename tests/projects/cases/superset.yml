- id: superset-chart-loses-its-column
  why: Only a chart reads the removed column, through a saved metric.
  shop: true
  before:
    models/stg.sql: |
      select order_id, amount, channel from {{ source('raw', 'orders') }}
    models/report.sql: |
      select order_id from {{ ref('stg') }}
    superset/datasets/warehouse/stg.yaml: |
      table_name: stg
      schema: analytics
      uuid: 11111111-1111-4111-8111-111111111111
      metrics:
        - {metric_name: takings, expression: SUM(amount)}
      columns:
        - {column_name: order_id}
        - {column_name: amount}
        - {column_name: channel}
      version: 1.0.0
    superset/charts/takings.yaml: |
      slice_name: Daily takings
      viz_type: big_number_total
      params: {metric: takings}
      uuid: 22222222-2222-4222-8222-222222222222
      dataset_uuid: 11111111-1111-4111-8111-111111111111
      version: 1.0.0
  after:
    models/stg.sql: |
      select order_id, channel from {{ source('raw', 'orders') }}
  verdict: fails
  says:
  - Daily takings

- id: superset-listed-column-is-not-used
  why: The dataset lists channel, and no chart or metric uses it.
  shop: true
  before:
    models/stg.sql: |
      select order_id, amount, channel from {{ source('raw', 'orders') }}
    models/report.sql: |
      select order_id from {{ ref('stg') }}
    superset/datasets/warehouse/stg.yaml: |
      table_name: stg
      schema: analytics
      uuid: 11111111-1111-4111-8111-111111111111
      metrics:
        - {metric_name: takings, expression: SUM(amount)}
      columns:
        - {column_name: order_id}
        - {column_name: amount}
        - {column_name: channel}
      version: 1.0.0
    superset/charts/takings.yaml: |
      slice_name: Daily takings
      viz_type: big_number_total
      params: {metric: takings}
      uuid: 22222222-2222-4222-8222-222222222222
      dataset_uuid: 11111111-1111-4111-8111-111111111111
      version: 1.0.0
  after:
    models/stg.sql: |
      select order_id, amount, upper(channel) as channel from {{ source('raw', 'orders') }}
  verdict: passes
