metrics:
  - name: monthly_revenue
    label: Monthly revenue
    expression: orders.total_revenue
    time_grain: month
    time_dimension: orders.placed_at
  - name: paid_revenue
    expression: orders.total_revenue
    filters: ["orders.status = 'paid'", {member: customers.region, operator: in, values: [north, south]}]
  - name: revenue_per_customer
    expression: orders.total_revenue / customers.customer_count
  - name: margin
    expression: (paid_revenue - orders.total_cost) / paid_revenue
    window: 30 days
