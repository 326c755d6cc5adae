select id as balance_id, customer_id, credit, counted_on from {{ source('raw', 'balances') }}
