cubes:
  - name: customers
    sql: SELECT * FROM {{ ref('dim_customers') }}
    measures:
      - {name: customer_count, type: count_distinct, sql: customer_id}
    dimensions:
      - {name: region, type: string, sql: region}
      - {name: signed_up_on, type: time, sql: signed_up_on}
