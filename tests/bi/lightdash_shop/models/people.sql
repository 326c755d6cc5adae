select id, name, region, code from {{ source('raw', 'people') }}
