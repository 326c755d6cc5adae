cubes:
  - name: orders
    sql: SELECT * FROM {{ ref('orders') }}
    joins:
      - {name: customers, relationship: many_to_one, sql: orders.customer_id = customers.customer_id}
    measures:
      - {name: total_revenue, type: sum, sql: amount}
      - {name: total_cost, type: sum, sql: cost}
    dimensions:
      - {name: status, type: string, sql: status}
      - {name: placed_at, type: time}
  - name: customers
    sql_table: analytics.customers
    measures:
      - {name: customer_count, type: count_distinct, sql: customer_id}
    dimensions:
      - {name: region, type: string, sql: region}
