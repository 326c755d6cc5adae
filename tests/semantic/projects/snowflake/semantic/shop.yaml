name: shop
tables:
  - name: orders
    base_table: {database: PROD, schema: SHOP, table: ORDERS}
    primary_key: {columns: [order_id]}
    dimensions:
      - {name: order_id, expr: ID, data_type: NUMBER}
      - {name: buyer, expr: BUYER_ID, data_type: NUMBER}
      - {name: status, expr: STATUS, data_type: TEXT, synonyms: [state]}
    time_dimensions:
      - {name: placed_on, expr: "DATE_TRUNC(day, PLACED_AT)", data_type: DATE}
    facts:
      - {name: net, expr: AMOUNT - DISCOUNT, data_type: NUMBER}
    filters:
      - {name: paid, expr: "status = 'paid'"}
    metrics:
      - {name: revenue, expr: SUM(net)}
  - name: customers
    base_table: {database: PROD, schema: SHOP, table: CUSTOMERS}
    dimensions:
      - {name: customer_id, expr: ID, data_type: NUMBER}
    metrics:
      - {name: buyers, expr: COUNT(DISTINCT customers.EMAIL)}
relationships:
  - name: bought_by
    left_table: orders
    right_table: customers
    relationship_columns: [{left_column: buyer, right_column: customer_id}]
    relationship_type: many_to_one
metrics:
  - {name: revenue_per_buyer, expr: orders.revenue / customers.buyers}
