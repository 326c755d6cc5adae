select order_id, customer_id, amount, cost, status, placed_at from raw.orders
