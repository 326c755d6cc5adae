select
    id as customer_id,
    lower(email) as email,
    country_code,
    cast(created_at as date) as signed_up_on
from {{ source('raw', 'customers') }}
