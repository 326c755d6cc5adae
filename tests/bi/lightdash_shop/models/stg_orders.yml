models:
  - name: stg_orders
    columns: [{name: id}, {name: spare}, {name: long_gone}]
