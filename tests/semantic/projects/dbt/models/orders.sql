select id as order_id, buyer as customer_id, amount, cost, status, channel, placed_at from {{ source('raw', 'orders') }}
