version: 2

sources:
  - name: raw
    description: The web shop's database, copied every night.
    tables:
      - name: customers
        columns:
          - {name: id, data_type: integer, data_tests: [unique, not_null]}
          - {name: email, data_type: varchar}
          - {name: country_code, data_type: varchar}
          - {name: created_at, data_type: timestamp}
      - name: orders
        columns:
          - {name: id, data_type: integer, data_tests: [unique, not_null]}
          - {name: customer_id, data_type: integer}
          - {name: status, data_type: varchar}
          - {name: placed_at, data_type: timestamp}
      - name: order_items
        columns:
          - {name: order_id, data_type: integer}
          - {name: sku, data_type: varchar}
          - {name: quantity, data_type: integer}
          - {name: price_cents, data_type: integer}
