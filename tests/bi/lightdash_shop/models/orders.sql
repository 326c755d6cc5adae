select id, buyer_id, seller_id, amount, stage, created, is_test, note, tax, cost from {{ ref('stg_orders') }}
