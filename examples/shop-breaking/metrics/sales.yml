metrics:
  - name: monthly_revenue
    expression: orders.total_revenue
    time_grain: month
  - name: revenue_per_customer
    expression: orders.total_revenue / customers.customer_count
  - name: basket_size
    expression: orders.items_sold / orders.order_count
