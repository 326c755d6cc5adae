name: Monthly takings
slug: monthly
tableName: orders
metricQuery:
  exploreName: orders
  dimensions: [orders_created_month]
  metrics: [orders_takings]
  limit: 500
  tableCalculations:
    - {name: share, displayName: Share, sql: "${orders.takings} / sum(${orders.takings}) over ()"}
  sorts: [{fieldId: share, descending: true}]
chartConfig: {type: cartesian}
