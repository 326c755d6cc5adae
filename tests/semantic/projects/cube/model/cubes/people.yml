cubes:
  - name: customers
    sqlTable: shop.customers
    joins:
      - {name: regions, relationship: belongsTo, sql: "{CUBE}.home_id = {regions.id}"}
    dimensions:
      - {name: id, type: number, sql: customer_id, primaryKey: true}
      - {name: tier, type: string, sql: "{TABLE}.tier"}
      - {name: place, type: geo, latitude: {sql: "{CUBE}.lat"}, longitude: {sql: "{CUBE}.lon"} }
    measures:
      - {name: people, type: countDistinct, sql: email}

  - name: regions
    sql_table: shop.regions
    dimensions:
      - {name: id, type: number, sql: region_id, primary_key: true}
      - {name: continent, type: string, sql: continent}

  - name: named_regions
    sql: SELECT region_id, upper(region_name) AS shown FROM {regions.sql()} AS r
    measures:
      - {name: names, type: count_distinct, sql: shown}
