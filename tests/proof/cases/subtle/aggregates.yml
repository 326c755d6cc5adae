- id: count-column-to-count-of-coalesce
  why: A column with no NULLs left is counted in every row.
  before:
    totals: |
      select channel, count(shipped_at) as shipped, count(*) as orders
      from {{ source('raw', 'orders') }}
      group by 1
  after:
    totals: |
      select channel, count(coalesce(shipped_at, created_at)) as shipped, count(*) as orders
      from {{ source('raw', 'orders') }}
      group by 1
  verdict: breaking
  affected: [totals.shipped]
  unaffected: [totals.channel, totals.orders]

- id: coalesce-moved-inside-average
  why: Missing amounts now count as zero.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select channel, coalesce(avg(amount), 0) as average
      from {{ ref('stg_orders') }}
      group by 1
  after:
    totals: |
      select channel, avg(coalesce(amount, 0)) as average
      from {{ ref('stg_orders') }}
      group by 1
  verdict: breaking
  affected: [totals.average]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, totals.channel]

- id: sum-of-difference-split
  why: A row with no discount used to be left out.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select channel, sum(amount - discount) as net
      from {{ ref('stg_orders') }}
      group by 1
  after:
    totals: |
      select channel, sum(amount) - sum(discount) as net
      from {{ ref('stg_orders') }}
      group by 1
  verdict: breaking
  affected: [totals.net]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, totals.channel]

- id: having-moved-to-where
  why: The threshold now applies to single orders.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select customer_id, max(amount) as largest, count(*) as orders
      from {{ ref('stg_orders') }}
      group by 1
      having max(amount) > 90
  after:
    totals: |
      select customer_id, max(amount) as largest, count(*) as orders
      from {{ ref('stg_orders') }}
      where amount > 90
      group by 1
  verdict: breaking
  affected: [totals.orders]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: rollup-keys-swapped
  why: The subtotals are now by the other key.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select channel, status, count(*) as orders
      from {{ ref('stg_orders') }}
      group by rollup (channel, status)
  after:
    totals: |
      select channel, status, count(*) as orders
      from {{ ref('stg_orders') }}
      group by rollup (status, channel)
  verdict: breaking
  affected: [totals.channel, totals.status, totals.orders]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: label-moved-below-rollup
  why: The total row loses its label.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select coalesce(channel, 'all') as label, count(*) as orders
      from {{ ref('stg_orders') }}
      group by rollup (channel)
  after:
    totals: |
      with labelled as (select coalesce(channel, 'all') as label from {{ ref('stg_orders') }})
      select label, count(*) as orders
      from labelled
      group by rollup (label)
  verdict: breaking
  affected: [totals.label]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: constant-rollup-key-written-out
  why: The key is NULL in the total row, and the literal is not.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      with tagged as (select 'shop' as origin, channel from {{ ref('stg_orders') }})
      select origin, channel, count(*) as orders
      from tagged
      group by rollup (origin, channel)
  after:
    totals: |
      with tagged as (select 'shop' as origin, channel from {{ ref('stg_orders') }})
      select 'shop' as origin, channel, count(*) as orders
      from tagged
      group by rollup (origin, channel)
  verdict: breaking
  affected: [totals.origin]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, totals.channel, totals.orders]

- id: rollup-key-copy-swapped
  why: Two keys with one value are NULL in different subtotals.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      with tagged as (select channel, channel as source, status from {{ ref('stg_orders') }})
      select channel as label, count(*) as orders
      from tagged
      group by rollup (channel, status, source)
  after:
    totals: |
      with tagged as (select channel, channel as source, status from {{ ref('stg_orders') }})
      select source as label, count(*) as orders
      from tagged
      group by rollup (channel, status, source)
  verdict: breaking
  affected: [totals.label]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, totals.orders]

- id: hidden-grouping-key-changed
  why: A key that is not selected still sets the grain.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    daily: |
      select customer_id, sum(amount) as spent
      from {{ ref('stg_orders') }}
      group by customer_id, status
  after:
    daily: |
      select customer_id, sum(amount) as spent
      from {{ ref('stg_orders') }}
      group by customer_id, channel
  verdict: breaking
  affected: [daily.customer_id, daily.spent]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: group-by-alias-shadowed-by-column
  why: The name in GROUP BY means the input column, and the ordinal means the expression.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select lower(status) as status, count(*) as orders
      from {{ ref('stg_orders') }}
      group by 1
  after:
    totals: |
      select lower(status) as status, count(*) as orders
      from {{ ref('stg_orders') }}
      group by status
  verdict: breaking
  affected: [totals.status, totals.orders]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: constant-key-removed-from-empty-total
  why: With no key, no input still gives one row.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select 'lost' as label, count(*) as orders
      from {{ ref('stg_orders') }}
      where status = 'pending' and amount > 400
      group by 1
  after:
    totals: |
      select 'lost' as label, count(*) as orders
      from {{ ref('stg_orders') }}
      where status = 'pending' and amount > 400
  verdict: breaking
  affected: [totals.label, totals.orders]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: only-aggregate-removed-from-cte
  why: Without its aggregate the CTE has a row for each order.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    flag: |
      with total as (select 'orders' as subject, count(*) as n from {{ ref('stg_orders') }})
      select subject from total
  after:
    flag: |
      with total as (select 'orders' as subject from {{ ref('stg_orders') }})
      select subject from total
  verdict: breaking
  affected: [flag.subject]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: only-rare-aggregate-removed-from-cte
  why: The same, with an aggregate that few people use.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    flag: |
      with total as (select 'orders' as subject, kahan_sum(amount) as n from {{ ref('stg_orders') }})
      select subject from total
  after:
    flag: |
      with total as (select 'orders' as subject from {{ ref('stg_orders') }})
      select subject from total
  verdict: breaking
  affected: [flag.subject]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: arg-max-arguments-swapped
  why: The first argument is returned and the second is ranked.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    latest: |
      select channel, arg_max(customer_id, order_id) as picked
      from {{ ref('stg_orders') }}
      group by 1
  after:
    latest: |
      select channel, arg_max(order_id, customer_id * 1000 + order_id) as picked
      from {{ ref('stg_orders') }}
      group by 1
  verdict: breaking
  affected: [latest.picked]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, latest.channel]

- id: percentile-changed
  why: The median becomes the upper quartile.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    spread: |
      select channel, percentile_cont(0.5) within group (order by amount) as typical, count(*) as orders
      from {{ ref('stg_orders') }}
      group by 1
  after:
    spread: |
      select channel, percentile_cont(0.75) within group (order by amount) as typical, count(*) as orders
      from {{ ref('stg_orders') }}
      group by 1
  verdict: breaking
  affected: [spread.typical]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, spread.channel, spread.orders]

- id: string-agg-separator
  why: The separator is part of the value.
  before:
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    methods: |
      select order_id, string_agg(method, ', ' order by method) as methods
      from {{ ref('stg_payments') }}
      group by 1
  after:
    methods: |
      select order_id, string_agg(method, ',' order by method) as methods
      from {{ ref('stg_payments') }}
      group by 1
  verdict: breaking
  affected: [methods.methods]
  unaffected: [stg_payments.payment_id, stg_payments.order_id, stg_payments.method, stg_payments.status, stg_payments.amount,
    stg_payments.paid_at, methods.order_id]

- id: having-alias-to-aggregate
  why: HAVING names the same sum either way.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select customer_id, sum(amount) as spent
      from {{ ref('stg_orders') }}
      group by 1
      having spent > 100
  after:
    totals: |
      select customer_id, sum(amount) as spent
      from {{ ref('stg_orders') }}
      group by 1
      having sum(amount) > 100
  verdict: unchanged
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, totals.customer_id, totals.spent]

- id: having-to-outer-filter
  why: The filter stays after the aggregate.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select customer_id, sum(amount) as spent
      from {{ ref('stg_orders') }}
      group by 1
      having sum(amount) > 100
  after:
    totals: |
      with grouped as (select customer_id, sum(amount) as spent from {{ ref('stg_orders') }} group by customer_id)
      select * from grouped
      where spent > 100
  verdict: unchanged
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, totals.customer_id, totals.spent]

- id: grouping-expression-moved-to-cte
  why: The month is computed one step earlier.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    monthly: |
      select date_trunc('month', ordered_at) as month, sum(amount) as revenue
      from {{ ref('stg_orders') }}
      group by 1
  after:
    monthly: |
      with dated as (select *, date_trunc('month', ordered_at) as month from {{ ref('stg_orders') }})
      select month, sum(amount) as revenue
      from dated
      group by month
  verdict: unchanged
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, monthly.month, monthly.revenue]

- id: ratio-moved-after-aggregate
  why: The same two aggregates are divided one step later.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select channel, sum(amount) / nullif(count(*), 0) as average
      from {{ ref('stg_orders') }}
      group by 1
  after:
    totals: |
      with sums as (select channel, sum(amount) as total, count(1) as n from {{ ref('stg_orders') }} group by 1)
      select channel, total / nullif(n, 0) as average
      from sums
  verdict: unchanged
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, totals.channel, totals.average]

- id: distinct-to-group-by
  why: Both keep one row for each pair.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    pairs: |
      select distinct customer_id, channel
      from {{ ref('stg_orders') }}
  after:
    pairs: |
      select customer_id, channel
      from {{ ref('stg_orders') }}
      group by 1, 2
  verdict: unchanged
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, pairs.customer_id, pairs.channel]

- id: rare-aggregate-added-under-group-by-all
  why: An aggregate is no grouping key, however rare it is.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select channel, count(*) as orders
      from {{ ref('stg_orders') }}
      group by all
  after:
    totals: |
      select channel, count(*) as orders, round(kahan_sum(amount), 2) as revenue
      from {{ ref('stg_orders') }}
      group by all
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, totals.channel, totals.orders]

- id: constant-added-under-group-by
  why: A literal key splits no group.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select channel, count(*) as orders
      from {{ ref('stg_orders') }}
      group by 1
  after:
    totals: |
      select channel, 'EUR' as currency, count(*) as orders
      from {{ ref('stg_orders') }}
      group by 1, 2
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, totals.channel, totals.orders]

- id: function-of-key-added-to-group-by
  why: The new key follows from the old one.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select channel, count(*) as orders
      from {{ ref('stg_orders') }}
      group by 1
  after:
    totals: |
      select channel, upper(channel) as code, count(*) as orders
      from {{ ref('stg_orders') }}
      group by 1, 2
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, totals.channel, totals.orders]

- id: pivot-aggregate-changed
  why: Every pivoted column is now a maximum.
  before:
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    wide: |
      select *
      from (select order_id, method, amount from {{ ref('stg_payments') }})
      pivot (sum(amount) for method in ('card', 'paypal'))
  after:
    wide: |
      select *
      from (select order_id, method, amount from {{ ref('stg_payments') }})
      pivot (max(amount) for method in ('card', 'paypal'))
  verdict: breaking
  affected: [wide.card, wide.paypal]
  unaffected: [stg_payments.payment_id, stg_payments.order_id, stg_payments.method, stg_payments.status, stg_payments.amount,
    stg_payments.paid_at, wide.order_id]

- id: column-added-under-pivot
  why: Whatever PIVOT does not consume is a grouping key.
  before:
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    wide: |
      select order_id, card
      from (select order_id, method, amount from {{ ref('stg_payments') }})
      pivot (sum(amount) for method in ('card', 'paypal'))
  after:
    wide: |
      select order_id, card
      from (select order_id, method, status, amount from {{ ref('stg_payments') }})
      pivot (sum(amount) for method in ('card', 'paypal'))
  verdict: breaking
  affected: [wide.order_id, wide.card]
  unaffected: [stg_payments.payment_id, stg_payments.order_id, stg_payments.method, stg_payments.status, stg_payments.amount,
    stg_payments.paid_at]

- id: unpivot-keeps-nulls
  why: Rows with no value used to be dropped.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    long: |
      select order_id, measure, value
      from (select order_id, amount, discount from {{ ref('stg_orders') }})
      unpivot (value for measure in (amount, discount))
  after:
    long: |
      select order_id, measure, value
      from (select order_id, amount, discount from {{ ref('stg_orders') }})
      unpivot include nulls (value for measure in (amount, discount))
  verdict: breaking
  affected: [long.order_id, long.measure, long.value]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: column-of-fanned-out-table-added-to-group-by
  why: The key determines only its own table's columns.
  unique: [customers.customer_id]
  before:
    stg_customers: |
      select customer_id, trim(name) as customer_name, lower(email) as email, country
      from {{ source('raw', 'customers') }}
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select c.customer_id, count(*) as orders
      from {{ ref('stg_customers') }} as c
      join {{ ref('stg_orders') }} as o on o.customer_id = c.customer_id
      group by 1
  after:
    totals: |
      select c.customer_id, o.channel, count(*) as orders
      from {{ ref('stg_customers') }} as c
      join {{ ref('stg_orders') }} as o on o.customer_id = c.customer_id
      group by 1, 2
  verdict: breaking
  affected: [totals.customer_id, totals.orders]
  unaffected: [stg_customers.customer_id, stg_customers.customer_name, stg_customers.email, stg_customers.country,
    stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount, stg_orders.discount,
    stg_orders.ordered_at]

- id: broken-by-having-on-a-dropped-key
  why: The filter's column is no longer grouped.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select channel, count(*) as orders from {{ ref('stg_orders') }} group by channel, status having status = 'completed'
  after:
    totals: |
      select channel, count(*) as orders from {{ ref('stg_orders') }} group by channel having status = 'completed'
  verdict: breaking
  affected: [totals.channel, totals.orders]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: broken-by-a-window-over-an-ungrouped-column
  why: The new window reads a column that the grouping has lost.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select channel, count(*) as orders from {{ ref('stg_orders') }} group by channel
  after:
    totals: |
      select channel, count(*) as orders, rank() over (order by amount) as position from {{ ref('stg_orders') }} group by channel
  verdict: breaking
  affected: [totals.channel, totals.orders]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: broken-by-an-ungrouped-column-in-a-cte
  why: The new column is added in a step that groups.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      with grouped as (select channel, count(*) as orders from {{ ref('stg_orders') }} group by 1)
      select * from grouped
  after:
    totals: |
      with grouped as (select channel, count(*) as orders, year(ordered_at) as year from {{ ref('stg_orders') }} group by 1)
      select * from grouped
  verdict: breaking
  affected: [totals.channel, totals.orders]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: broken-by-a-new-aggregate-among-the-ordinals
  why: Position 2 is now an aggregate.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select channel, status, count(*) as orders from {{ ref('stg_orders') }} group by 1, 2
  after:
    totals: |
      select channel, sum(amount) as revenue, status, count(*) as orders from {{ ref('stg_orders') }} group by 1, 2
  verdict: breaking
  affected: [totals.channel, totals.status, totals.orders]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: broken-by-an-aggregate-in-an-ungrouped-select
  why: The other columns are not grouped.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select order_id, amount from {{ ref('stg_orders') }}
  after:
    orders: |
      select order_id, amount, max(discount) as largest from {{ ref('stg_orders') }}
  verdict: breaking
  affected: [orders.order_id, orders.amount]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: window-over-aggregates-added
  why: The share is computed after the grouping.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select channel, sum(amount) as revenue from {{ ref('stg_orders') }} group by 1
  after:
    totals: |
      select channel, sum(amount) as revenue, sum(amount) / sum(sum(amount)) over () as share from {{ ref('stg_orders') }} group by 1
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, totals.channel, totals.revenue]

- id: expression-of-a-key-added-without-grouping-by-it
  why: A function of a key needs no grouping of its own.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select date_trunc('month', ordered_at) as month, sum(amount) as revenue from {{ ref('stg_orders') }} group by 1
  after:
    totals: |
      select date_trunc('month', ordered_at) as month, sum(amount) as revenue, year(date_trunc('month', ordered_at)) as year, month + interval 1 month as next_month from {{ ref('stg_orders') }} group by 1
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, totals.month, totals.revenue]

- id: window-added-under-group-by-all
  why: The grouping keys stay the same.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select channel, sum(amount) as revenue from {{ ref('stg_orders') }} group by all
  after:
    totals: |
      select channel, sum(amount) as revenue, sum(amount) > 100 as is_large, 'EUR' as currency from {{ ref('stg_orders') }} group by all
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, totals.channel, totals.revenue]

- id: alias-of-aggregate-reused-under-group-by-all
  why: An expression over an aggregate's alias is no key.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select channel, sum(amount) as revenue from {{ ref('stg_orders') }} group by channel
  after:
    totals: |
      select channel, sum(amount) as revenue, revenue * 2 as doubled from {{ ref('stg_orders') }} group by channel
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, totals.channel, totals.revenue]

- id: function-of-a-column-added-under-distinct
  why: The new column follows from an old one.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    channels: |
      select distinct customer_id, channel from {{ ref('stg_orders') }}
  after:
    channels: |
      select distinct customer_id, channel, upper(channel) as code from {{ ref('stg_orders') }}
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, channels.customer_id, channels.channel]

- id: staging-amount-changed-reaches-one-aggregate
  why: Only the sum reads it.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select channel, count(*) as orders, sum(amount) as revenue, max(discount) as largest from {{ ref('stg_orders') }} group by 1
  after:
    stg_orders: |
      select order_id, customer_id, status, channel, amount - 1 as amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
  verdict: breaking
  affected: [stg_orders.amount, totals.revenue]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.discount,
    stg_orders.ordered_at, totals.channel, totals.orders, totals.largest]

- id: pivot-column-added-to-in-list-of-a-consumed-total
  why: The unedited reader adds up every pivoted column.
  before:
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    int_wide: |
      select * from (select order_id, method, amount from {{ ref('stg_payments') }}) pivot (sum(amount) for method in ('card', 'paypal'))
    largest: |
      select order_id, greatest(*columns(* exclude (order_id))) as largest from {{ ref('int_wide') }}
  after:
    int_wide: |
      select * from (select order_id, method, amount from {{ ref('stg_payments') }}) pivot (sum(amount) for method in ('card', 'paypal', 'voucher'))
  verdict: breaking
  affected: [largest.largest]
  unaffected: [stg_payments.payment_id, stg_payments.order_id, stg_payments.method, stg_payments.status, stg_payments.amount,
    stg_payments.paid_at, int_wide.order_id, int_wide.card, int_wide.paypal, largest.order_id]

- id: pivot-value-added
  why: One more column, and the same rows.
  before:
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    wide: |
      select * from (select order_id, method, amount from {{ ref('stg_payments') }}) pivot (sum(amount) for method in ('card', 'paypal'))
  after:
    wide: |
      select * from (select order_id, method, amount from {{ ref('stg_payments') }}) pivot (sum(amount) for method in ('card', 'paypal', 'voucher'))
  verdict: non-breaking
  affected: []
  unaffected: [stg_payments.payment_id, stg_payments.order_id, stg_payments.method, stg_payments.status, stg_payments.amount,
    stg_payments.paid_at, wide.order_id, wide.card, wide.paypal]

- id: duckdb-pivot-statement-value-added
  why: One more column, and the same rows.
  before:
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    wide: |
      pivot {{ ref('stg_payments') }} on method in ('card', 'paypal') using sum(amount) group by order_id
  after:
    wide: |
      pivot {{ ref('stg_payments') }} on method in ('card', 'paypal', 'voucher') using sum(amount) group by order_id
  verdict: non-breaking
  affected: []
  unaffected: [stg_payments.payment_id, stg_payments.order_id, stg_payments.method, stg_payments.status, stg_payments.amount,
    stg_payments.paid_at, wide.order_id, wide.card, wide.paypal]

- id: duckdb-pivot-statement-without-group-by
  why: Every other column of the input is a key, a new one too.
  before:
    stg_paid: |
      select order_id, method, amount from {{ source('raw', 'payments') }}
    wide: |
      select order_id, card from (pivot {{ ref('stg_paid') }} on method in ('card', 'paypal') using sum(amount))
  after:
    stg_paid: |
      select order_id, method, status, amount from {{ source('raw', 'payments') }}
  verdict: breaking
  affected: [wide.order_id, wide.card]
  unaffected: [stg_paid.order_id, stg_paid.method, stg_paid.amount]

- id: unpivot-column-added
  why: Each order gives one more row.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    long: |
      select order_id, measure, value from (select order_id, amount, discount, amount - discount as net from {{ ref('stg_orders') }}) unpivot (value for measure in (amount, discount))
  after:
    long: |
      select order_id, measure, value from (select order_id, amount, discount, amount - discount as net from {{ ref('stg_orders') }}) unpivot (value for measure in (amount, discount, net))
  verdict: breaking
  affected: [long.order_id, long.measure, long.value]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: unpivoted-column-renamed-upstream
  why: The column's name is a value in the result.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    long: |
      select order_id, measure, value from (select order_id, amount, discount from {{ ref('stg_orders') }}) unpivot (value for measure in (amount, discount))
  after:
    stg_orders: |
      select order_id, customer_id, status, channel, amount as gross, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    long: |
      select order_id, measure, value from (select order_id, gross, discount from {{ ref('stg_orders') }}) unpivot (value for measure in (gross, discount))
  verdict: breaking
  affected: [stg_orders.amount, long.measure]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.discount,
    stg_orders.ordered_at, long.order_id, long.value]
