select
    order_id,
    sku,
    quantity,
    quantity * {{ from_cents('price_cents') }} as amount
from {{ source('raw', 'order_items') }}
