select
    id as order_id,
    customer_id,
    status,
    cast(placed_at as date) as ordered_on
from {{ source('raw', 'orders') }}
where status <> 'cancelled'
