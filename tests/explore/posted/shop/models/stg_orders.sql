select id, amount, quantity from {{ source('raw', 'orders') }}
