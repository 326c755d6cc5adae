sources:
  - name: raw
    tables:
      - name: orders
        columns: [{name: id}, {name: amount}, {name: quantity}]
models:
  - name: fct_orders
    columns: [{name: id, data_tests: [not_null]}]
exposures:
  - {name: board, type: dashboard, owner: {name: Finance}, depends_on: ["ref('fct_orders')"]}
