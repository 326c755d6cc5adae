cubes:
  - name: orders
    sql: SELECT * FROM {{ ref('fct_orders') }}
    measures:
      - {name: total_revenue, type: sum, sql: order_total}
      - {name: items_sold, type: sum, sql: item_count}
      - {name: order_count, type: count_distinct, sql: order_id}
    dimensions:
      - {name: status, type: string, sql: status}
      - {name: ordered_on, type: time, sql: ordered_on}
