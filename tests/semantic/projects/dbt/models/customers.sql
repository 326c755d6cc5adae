select id as customer_id, region_id, tier, joined_at from {{ source('raw', 'customers') }}
