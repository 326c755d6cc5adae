- id: rename-through-a-star-model
  why: The model between hands the new name on.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    int_orders: |
      select * from {{ ref('stg_orders') }} where status <> 'cancelled'
    revenue: |
      select channel, sum(amount) as revenue from {{ ref('int_orders') }} group by 1
  after:
    stg_orders: |
      select order_id, customer_id, status, channel, amount as gross, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    revenue: |
      select channel, sum(gross) as revenue from {{ ref('int_orders') }} group by 1
  verdict: non-breaking
  affected: [stg_orders.amount, int_orders.amount]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.discount,
    stg_orders.ordered_at, int_orders.order_id, int_orders.customer_id, int_orders.status, int_orders.channel, int_orders.discount,
    int_orders.ordered_at, revenue.channel, revenue.revenue]

- id: two-staging-names-exchanged-with-readers
  why: Both names change places, and the reader follows.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    net: |
      select order_id, amount - discount as net from {{ ref('stg_orders') }}
  after:
    stg_orders: |
      select order_id, customer_id, status, channel, amount as discount, discount as amount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    net: |
      select order_id, discount - amount as net from {{ ref('stg_orders') }}
  verdict: non-breaking
  affected: [stg_orders.amount, stg_orders.discount]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.ordered_at,
    net.order_id, net.net]

- id: two-staging-names-exchanged-reader-not-updated
  why: Every name still resolves.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    net: |
      select order_id, amount - discount as net from {{ ref('stg_orders') }}
  after:
    stg_orders: |
      select order_id, customer_id, status, channel, amount as discount, discount as amount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
  verdict: breaking
  affected: [stg_orders.amount, stg_orders.discount, net.net]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.ordered_at,
    net.order_id]

- id: renamed-column-replaced-by-a-namesake
  why: The old name now holds cents.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    revenue: |
      select channel, sum(amount) as revenue from {{ ref('stg_orders') }} group by 1
    large: |
      select order_id from {{ ref('stg_orders') }} where amount > 50
  after:
    stg_orders: |
      select order_id, customer_id, status, channel, amount as amount_eur, amount * 100 as amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    revenue: |
      select channel, sum(amount_eur) as revenue from {{ ref('stg_orders') }} group by 1
  verdict: breaking
  affected: [stg_orders.amount, large.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.discount,
    stg_orders.ordered_at, revenue.channel, revenue.revenue]

- id: rename-reaches-a-target-through-a-star
  why: The target's column takes the new name too.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    fct_orders: |
      select * from {{ ref('stg_orders') }}
  after:
    stg_orders: |
      select order_id, customer_id, status, channel, amount as gross, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
  verdict: breaking
  affected: [stg_orders.amount, fct_orders.amount]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.discount,
    stg_orders.ordered_at, fct_orders.order_id, fct_orders.customer_id, fct_orders.status, fct_orders.channel, fct_orders.discount,
    fct_orders.ordered_at]

- id: rename-captured-by-outer-query
  why: The subquery's name now means the outer table's column.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_cards: |
      select order_id from {{ source('raw', 'payments') }} where method = 'card'
    card_orders: |
      select order_id, amount from {{ ref('stg_orders') }}
      where order_id in (select order_id from {{ ref('stg_cards') }})
  after:
    stg_cards: |
      select order_id as paid_order_id from {{ source('raw', 'payments') }} where method = 'card'
  verdict: breaking
  affected: [stg_cards.order_id, card_orders.order_id, card_orders.amount]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: rename-captured-by-an-alias
  why: The filter's name now means the reader's own alias.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    large: |
      select order_id, discount * 2 as amount from {{ ref('stg_orders') }}
      where amount > 50
  after:
    stg_orders: |
      select order_id, customer_id, status, channel, amount as gross, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
  verdict: breaking
  affected: [stg_orders.amount, large.order_id, large.amount]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.discount,
    stg_orders.ordered_at]

- id: join-key-renamed-with-reader
  why: The join follows the new name.
  before:
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    paid: |
      select o.channel, p.method
      from {{ ref('stg_orders') }} as o
      left join {{ ref('stg_payments') }} as p using (order_id)
  after:
    stg_payments: |
      select payment_id, order_id as paid_order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    paid: |
      select o.channel, p.method
      from {{ ref('stg_orders') }} as o
      left join {{ ref('stg_payments') }} as p on p.paid_order_id = o.order_id
  verdict: non-breaking
  affected: [stg_payments.order_id]
  unaffected: [stg_payments.payment_id, stg_payments.method, stg_payments.status, stg_payments.amount, stg_payments.paid_at,
    stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount, stg_orders.discount,
    stg_orders.ordered_at, paid.channel, paid.method]

- id: filter-moved-to-staging-of-only-reader
  why: The mart sees the same rows.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    revenue: |
      select channel, sum(amount) as revenue from {{ ref('stg_orders') }}
      where status = 'completed'
      group by 1
  after:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
      where status = 'completed'
    revenue: |
      select channel, sum(amount) as revenue from {{ ref('stg_orders') }}
      group by 1
  verdict: non-breaking
  affected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]
  unaffected: [revenue.channel, revenue.revenue]

- id: filter-moved-to-staging-with-a-second-reader
  why: The other mart loses rows.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    revenue: |
      select channel, sum(amount) as revenue from {{ ref('stg_orders') }}
      where status = 'completed'
      group by 1
    statuses: |
      select status, count(*) as orders from {{ ref('stg_orders') }} group by 1
  after:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
      where status = 'completed'
    revenue: |
      select channel, sum(amount) as revenue from {{ ref('stg_orders') }}
      group by 1
  verdict: breaking
  affected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, statuses.status, statuses.orders]
  unaffected: [revenue.channel, revenue.revenue]

- id: conversion-moved-upstream-and-kept-downstream
  why: The amount is converted twice.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    revenue: |
      select channel, sum(amount * 100) as cents from {{ ref('stg_orders') }} group by 1
  after:
    stg_orders: |
      select order_id, customer_id, status, channel, amount * 100 as amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
  verdict: breaking
  affected: [stg_orders.amount, revenue.cents]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.discount,
    stg_orders.ordered_at, revenue.channel]

- id: conversion-moved-upstream-under-the-same-name
  why: The only reader no longer converts.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    revenue: |
      select channel, sum(amount * 100) as cents from {{ ref('stg_orders') }} group by 1
  after:
    stg_orders: |
      select order_id, customer_id, status, channel, amount * 100 as amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    revenue: |
      select channel, sum(amount) as cents from {{ ref('stg_orders') }} group by 1
  verdict: non-breaking
  affected: [stg_orders.amount]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.discount,
    stg_orders.ordered_at, revenue.channel, revenue.cents]

- id: shared-cte-extracted-from-two-marts
  why: Both marts now read one model.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    by_channel: |
      with done as (select * from {{ ref('stg_orders') }} where status = 'completed')
      select channel, count(*) as orders from done group by 1
    by_customer: |
      with done as (select * from {{ ref('stg_orders') }} where status = 'completed')
      select customer_id, count(*) as orders from done group by 1
  after:
    int_done: |
      select * from {{ ref('stg_orders') }} where status = 'completed'
    by_channel: |
      select channel, count(*) as orders from {{ ref('int_done') }} group by 1
    by_customer: |
      select customer_id, count(*) as orders from {{ ref('int_done') }} group by 1
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, by_channel.channel, by_channel.orders, by_customer.customer_id,
    by_customer.orders]

- id: nearly-equal-ctes-merged-into-one-model
  why: One mart's filter was not quite the same.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    by_channel: |
      with done as (select * from {{ ref('stg_orders') }} where status = 'completed')
      select channel, count(*) as orders from done group by 1
    by_customer: |
      with done as (select * from {{ ref('stg_orders') }} where lower(status) = 'completed')
      select customer_id, count(*) as orders from done group by 1
  after:
    int_done: |
      select * from {{ ref('stg_orders') }} where status = 'completed'
    by_channel: |
      select channel, count(*) as orders from {{ ref('int_done') }} group by 1
    by_customer: |
      select customer_id, count(*) as orders from {{ ref('int_done') }} group by 1
  verdict: breaking
  affected: [by_customer.customer_id, by_customer.orders]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, by_channel.channel, by_channel.orders]

- id: mart-repointed-to-filtering-staging
  why: The staging model is no mere pass-through.
  before:
    stg_live: |
      select order_id, amount from {{ source('raw', 'orders') }} where status <> 'cancelled'
    live: |
      select * from {{ ref('stg_live') }}
    orders: |
      select order_id, amount from {{ source('raw', 'orders') }}
  after:
    orders: |
      select order_id, amount from {{ ref('stg_live') }}
  verdict: breaking
  affected: [orders.order_id, orders.amount]
  unaffected: [stg_live.order_id, stg_live.amount, live.order_id, live.amount]

- id: model-split-in-two-layers
  why: The join and the aggregate each get a model.
  before:
    stg_items: |
      select item_id, order_id, product_id, quantity, price
      from {{ source('raw', 'order_items') }}
    stg_products: |
      select product_id, name as product_name, category, price, cost
      from {{ source('raw', 'products') }}
    sales: |
      select p.category, sum(i.quantity * i.price) as sales
      from {{ ref('stg_items') }} as i
      join {{ ref('stg_products') }} as p on p.product_id = i.product_id
      group by 1
  after:
    int_lines: |
      select p.category, i.quantity * i.price as line_total
      from {{ ref('stg_items') }} as i
      join {{ ref('stg_products') }} as p on p.product_id = i.product_id
    int_sales: |
      select category, sum(line_total) as total from {{ ref('int_lines') }} group by 1
    sales: |
      select category, total as sales from {{ ref('int_sales') }}
  verdict: non-breaking
  affected: []
  unaffected: [stg_items.item_id, stg_items.order_id, stg_items.product_id, stg_items.quantity, stg_items.price,
    stg_products.product_id, stg_products.product_name, stg_products.category, stg_products.price, stg_products.cost,
    sales.category, sales.sales]

- id: union-extracted-into-a-model
  why: The branches move, and stay as they were.
  before:
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    stg_refunds: |
      select refund_id, order_id, payment_id, amount
      from {{ source('raw', 'refunds') }}
    ledger: |
      with moves as (select order_id, amount from {{ ref('stg_payments') }} union all select order_id, -amount from {{ ref('stg_refunds') }})
      select order_id, sum(amount) as balance from moves group by 1
  after:
    int_moves: |
      select order_id, amount from {{ ref('stg_payments') }} union all select order_id, -amount from {{ ref('stg_refunds') }}
    ledger: |
      select order_id, sum(amount) as balance from {{ ref('int_moves') }} group by 1
  verdict: non-breaking
  affected: []
  unaffected: [stg_payments.payment_id, stg_payments.order_id, stg_payments.method, stg_payments.status, stg_payments.amount,
    stg_payments.paid_at, stg_refunds.refund_id, stg_refunds.order_id, stg_refunds.payment_id, stg_refunds.amount,
    ledger.order_id, ledger.balance]

- id: dedupe-moved-into-staging
  why: The only reader sees the same rows.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    latest: |
      select customer_id, order_id from {{ ref('stg_orders') }}
      qualify rank() over (partition by customer_id order by order_id desc) = 1
  after:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
      qualify rank() over (partition by customer_id order by order_id desc) = 1
    latest: |
      select customer_id, order_id from {{ ref('stg_orders') }}
  verdict: non-breaking
  affected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]
  unaffected: [latest.customer_id, latest.order_id]

- id: target-renamed
  why: Whatever reads the table from outside loses it.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    revenue: |
      select channel, sum(amount) as revenue from {{ ref('stg_orders') }} group by 1
  after:
    revenue: null
    fct_revenue: |
      select channel, sum(amount) as revenue from {{ ref('stg_orders') }} group by 1
  verdict: breaking
  affected: [revenue.channel, revenue.revenue]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: changed-column-newly-read
  why: Nothing read the staging column before, and now it replaces its twin.
  before:
    stg_prices: |
      select product_id, price, price as list_price from {{ source('raw', 'products') }}
    prices: |
      select product_id, price from {{ ref('stg_prices') }}
  after:
    stg_prices: |
      select product_id, price, price * 2 as list_price from {{ source('raw', 'products') }}
    prices: |
      select product_id, list_price as price from {{ ref('stg_prices') }}
  verdict: breaking
  affected: [stg_prices.list_price, prices.price]
  unaffected: [stg_prices.product_id, stg_prices.price, prices.product_id]

- id: rename-with-a-new-lookup
  why: One pull request renames a column and adds another.
  unique: [customers.customer_id]
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id, o.amount from {{ ref('stg_orders') }} as o
  after:
    stg_orders: |
      select order_id, customer_id, status, channel, amount as gross, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id, o.gross as amount, c.country
      from {{ ref('stg_orders') }} as o
      left join {{ source('raw', 'customers') }} as c on c.customer_id = o.customer_id
  verdict: non-breaking
  affected: [stg_orders.amount]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.discount,
    stg_orders.ordered_at, orders.order_id, orders.amount]

- id: staging-layer-inserted-under-two-marts
  why: Both marts now read a new model that renames.
  before:
    orders: |
      select order_id, created_at from {{ source('raw', 'orders') }} where amount > 0
    revenue: |
      select channel, sum(amount) as revenue from {{ source('raw', 'orders') }} group by 1
  after:
    stg_sales: |
      select order_id as sale_id, channel, amount, created_at as sold_at from {{ source('raw', 'orders') }}
    orders: |
      select sale_id as order_id, sold_at as created_at from {{ ref('stg_sales') }} where amount > 0
    revenue: |
      select channel, sum(amount) as revenue from {{ ref('stg_sales') }} group by 1
  verdict: non-breaking
  affected: []
  unaffected: [orders.order_id, orders.created_at, revenue.channel, revenue.revenue]

- id: rename-followed-through-three-layers
  why: Each layer passes the new name on.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    int_live: |
      select order_id, channel, amount from {{ ref('stg_orders') }} where status <> 'cancelled'
    int_ranked: |
      select order_id, channel, amount, rank() over (order by amount) as position from {{ ref('int_live') }}
    revenue: |
      select channel, sum(amount) as revenue, min(position) as best from {{ ref('int_ranked') }} group by 1
  after:
    stg_orders: |
      select order_id, customer_id, status, channel, amount as gross, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    int_live: |
      select order_id, channel, gross from {{ ref('stg_orders') }} where status <> 'cancelled'
    int_ranked: |
      select order_id, channel, gross, rank() over (order by gross) as position from {{ ref('int_live') }}
    revenue: |
      select channel, sum(gross) as revenue, min(position) as best from {{ ref('int_ranked') }} group by 1
  verdict: non-breaking
  affected: [stg_orders.amount, int_live.amount, int_ranked.amount]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.discount,
    stg_orders.ordered_at, int_live.order_id, int_live.channel, int_ranked.order_id, int_ranked.channel, int_ranked.position,
    revenue.channel, revenue.revenue, revenue.best]

- id: join-moved-into-an-intermediate-model-with-spare-columns
  why: The new model carries more than the mart reads.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    sales: |
      select o.channel, count(p.payment_id) as payments from {{ ref('stg_orders') }} as o left join {{ ref('stg_payments') }} as p on p.order_id = o.order_id group by 1
  after:
    int_paid: |
      select o.*, p.payment_id, p.method from {{ ref('stg_orders') }} as o left join {{ ref('stg_payments') }} as p on p.order_id = o.order_id
    sales: |
      select channel, count(payment_id) as payments from {{ ref('int_paid') }} group by 1
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_payments.payment_id, stg_payments.order_id, stg_payments.method,
    stg_payments.status, stg_payments.amount, stg_payments.paid_at, sales.channel, sales.payments]

- id: expression-moved-down-from-staging
  why: The only reader now cleans the name itself.
  before:
    stg_customers: |
      select customer_id, trim(name) as customer_name, lower(email) as email, country
      from {{ source('raw', 'customers') }}
    dim_customers: |
      select customer_id, customer_name from {{ ref('stg_customers') }}
  after:
    stg_customers: |
      select customer_id, name, lower(email) as email, country
      from {{ source('raw', 'customers') }}
    dim_customers: |
      select customer_id, trim(name) as customer_name from {{ ref('stg_customers') }}
  verdict: non-breaking
  affected: [stg_customers.customer_name]
  unaffected: [stg_customers.customer_id, stg_customers.email, stg_customers.country, dim_customers.customer_id,
    dim_customers.customer_name]

- id: strict-expression-moved-below-a-left-join
  why: The expression is NULL wherever its column is.
  hard: true
  before:
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    paid: |
      select o.order_id, p.amount * 100 as cents from {{ ref('stg_orders') }} as o left join {{ ref('stg_payments') }} as p on p.order_id = o.order_id
  after:
    stg_payments: |
      select payment_id, order_id, method, status, amount, amount * 100 as cents, created_at as paid_at
      from {{ source('raw', 'payments') }}
    paid: |
      select o.order_id, p.cents from {{ ref('stg_orders') }} as o left join {{ ref('stg_payments') }} as p on p.order_id = o.order_id
  verdict: non-breaking
  affected: []
  unaffected: [stg_payments.payment_id, stg_payments.order_id, stg_payments.method, stg_payments.status, stg_payments.amount,
    stg_payments.paid_at, stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, paid.order_id, paid.cents]

- id: two-intermediate-models-merged
  why: One model does both steps.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    int_live: |
      select * from {{ ref('stg_orders') }} where status <> 'cancelled'
    int_totals: |
      select customer_id, sum(amount) as spent from {{ ref('int_live') }} group by 1
    big_spenders: |
      select customer_id from {{ ref('int_totals') }} where spent > 100
  after:
    int_live: null
    int_totals: |
      select customer_id, sum(amount) as spent from {{ ref('stg_orders') }} where status <> 'cancelled' group by 1
  verdict: non-breaking
  affected: [int_live.order_id, int_live.customer_id, int_live.status, int_live.channel, int_live.amount, int_live.discount,
    int_live.ordered_at]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, int_totals.customer_id, int_totals.spent, big_spenders.customer_id]

- id: aggregate-extracted-and-aggregated-again
  why: An average of averages is another number.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    averages: |
      select channel, round(avg(amount), 2) as average from {{ ref('stg_orders') }} group by 1
  after:
    int_averages: |
      select channel, status, avg(amount) as average from {{ ref('stg_orders') }} group by 1, 2
    averages: |
      select channel, round(avg(average), 2) as average from {{ ref('int_averages') }} group by 1
  verdict: breaking
  affected: [averages.average]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: model-renamed-with-a-changed-literal
  why: The copy is not quite the same.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    int_large: |
      select order_id, amount from {{ ref('stg_orders') }} where amount >= 100
    large: |
      select count(*) as orders from {{ ref('int_large') }}
  after:
    int_large: null
    int_large_orders: |
      select order_id, amount from {{ ref('stg_orders') }} where amount > 100
    large: |
      select count(*) as orders from {{ ref('int_large_orders') }}
  verdict: breaking
  affected: [int_large.order_id, int_large.amount, large.orders]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: rename-and-an-unrelated-break
  why: Only the edited column of the mart differs.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select order_id, amount, discount from {{ ref('stg_orders') }}
  after:
    stg_orders: |
      select order_id, customer_id, status, channel, amount as gross, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select order_id, gross as amount, -discount as discount from {{ ref('stg_orders') }}
  verdict: breaking
  affected: [stg_orders.amount, orders.discount]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.discount,
    stg_orders.ordered_at, orders.order_id, orders.amount]

- id: unread-intermediate-becomes-read-and-changed
  why: The mart switches to a column that the same edit alters.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    int_money: |
      select order_id, amount, amount as gross from {{ ref('stg_orders') }}
    orders: |
      select order_id, amount from {{ ref('int_money') }}
  after:
    int_money: |
      select order_id, amount, abs(amount) as gross from {{ ref('stg_orders') }}
    orders: |
      select order_id, gross as amount from {{ ref('int_money') }}
  verdict: breaking
  affected: [int_money.gross, orders.amount]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, int_money.order_id, int_money.amount, orders.order_id]

- id: mart-and-its-only-input-column-removed
  why: A target loses a column.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select order_id, discount from {{ ref('stg_orders') }}
  after:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select order_id from {{ ref('stg_orders') }}
  verdict: breaking
  affected: [stg_orders.discount, orders.discount]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.ordered_at, orders.order_id]
