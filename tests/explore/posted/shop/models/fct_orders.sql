{{ config(materialized='table') }}
-- hi
select id, {{ cents('amount') }} * {{ var('rate') }} as total from {{ ref('stg_orders') }}
