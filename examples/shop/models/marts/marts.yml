version: 2

models:
  - name: fct_orders
    columns:
      - {name: order_id, data_tests: [unique, not_null]}
      - {name: order_total, description: What the customer paid.}
  - name: dim_customers
    columns:
      - {name: customer_id, data_tests: [unique, not_null]}

exposures:
  - name: finance_board
    label: Finance board
    type: dashboard
    url: https://bi.example.com/boards/finance
    owner: {name: Finance}
    depends_on:
      - ref('fct_orders')
