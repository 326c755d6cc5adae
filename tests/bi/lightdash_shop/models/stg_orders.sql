select id, buyer_id, seller_id, amount, stage, created, is_test, note, tax, cost, spare from {{ source('raw', 'orders') }}
