views:
  - name: sales
    cubes:
      - join_path: orders
        includes: [revenue, basket, status]
      - join_path: orders.items
        prefix: true
        includes: "*"
        excludes: [id, order_id]
      - join_path: orders.customers
        includes: [{name: people, alias: buyers}]
      - join_path: orders.customers.regions
        alias: home
        prefix: true
        includes: [continent]
