name: Tax by country
slug: countries
dashboardSlug: board
metricQuery:
  exploreName: orders
  dimensions: [countries_country, sizes]
  metrics: [orders_won_tax]
  customDimensions:
    - {id: sizes, name: Sizes, type: bin, table: orders, dimensionId: orders_amount, binType: fixed_number, binNumber: 3}
    - {id: unused, name: Unused, type: sql, table: orders, sql: "${TABLE}.cost"}
  additionalMetrics:
    - name: won_tax
      table: orders
      type: sum
      sql: ${TABLE}.tax
      filters: [{id: a, target: {fieldRef: orders.stage}, operator: equals, values: [Won]}]
