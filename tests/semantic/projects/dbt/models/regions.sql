select id as region_id, continent from {{ source('raw', 'regions') }}
