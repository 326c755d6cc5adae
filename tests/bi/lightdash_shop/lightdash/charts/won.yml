name: Won by seller
slug: won
metricQuery:
  exploreName: won_orders
  dimensions: [seller_name, orders_doubled]
  metrics: []
