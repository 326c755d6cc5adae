select o.id, p.id as person from {{ ref('orders') }} as o cross join {{ ref('people') }} as p
