select customer_id, region from raw.customers
