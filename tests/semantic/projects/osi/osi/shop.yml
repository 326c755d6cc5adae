version: 0.1.1
semantic_model:
  - name: shop
    datasets:
      - name: orders
        source: shop.orders
        primary_key: [order_id]
        fields:
          - name: net
            description: After discounts.
            expression: {dialects: [{dialect: ANSI_SQL, expression: amount - discount}]}
          - name: status
            expression: {dialects: [{dialect: ANSI_SQL, expression: status}]}
      - name: customers
        source: SELECT id, email FROM shop.customers WHERE NOT is_test
        fields:
          - name: email
            expression: {dialects: [{dialect: ANSI_SQL, expression: lower(email)}]}
    relationships:
      - {name: bought_by, from: orders, to: customers, from_columns: [buyer_id], to_columns: [id]}
    metrics:
      - name: revenue
        expression: {dialects: [{dialect: ANSI_SQL, expression: SUM(orders.net)}]}
      - name: paid_tax
        expression:
          dialects: [{dialect: ANSI_SQL, expression: "SUM(CASE WHEN orders.status = 'paid' THEN orders.tax END)"}]
      - name: revenue_per_buyer
        expression: {dialects: [{dialect: ANSI_SQL, expression: revenue / COUNT(DISTINCT customers.email)}]}
