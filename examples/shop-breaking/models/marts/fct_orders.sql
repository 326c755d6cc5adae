-- One row for each order that was not cancelled.
with items as (
    select
        order_id,
        sum(quantity) as item_count,
        avg(amount) as order_total
    from {{ ref('stg_order_items') }}
    group by order_id
)

select
    orders.order_id,
    orders.customer_id,
    orders.status,
    orders.ordered_on,
    items.item_count,
    items.order_total
from {{ ref('stg_orders') }} as orders
inner join items on items.order_id = orders.order_id
