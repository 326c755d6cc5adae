name: shop
profile: shop

models:
  shop:
    staging:
      +materialized: view
    marts:
      +materialized: table
