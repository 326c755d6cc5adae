- id: correlation-lost-to-the-inner-table
  why: Both names now mean the inner column.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    paid: |
      select o.order_id from {{ ref('stg_orders') }} as o
      where exists (select 1 from {{ ref('stg_payments') }} as p where p.order_id = o.order_id)
  after:
    paid: |
      select o.order_id from {{ ref('stg_orders') }} as o
      where exists (select 1 from {{ ref('stg_payments') }} as p where p.order_id = order_id)
  verdict: breaking
  affected: [paid.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_payments.payment_id, stg_payments.order_id, stg_payments.method,
    stg_payments.status, stg_payments.amount, stg_payments.paid_at]

- id: exists-to-join
  why: Orders with several payments repeat.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    paid: |
      select o.order_id from {{ ref('stg_orders') }} as o
      where exists (select 1 from {{ ref('stg_payments') }} as p where p.order_id = o.order_id)
  after:
    paid: |
      select o.order_id from {{ ref('stg_orders') }} as o
      join {{ ref('stg_payments') }} as p on p.order_id = o.order_id
  verdict: breaking
  affected: [paid.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_payments.payment_id, stg_payments.order_id, stg_payments.method,
    stg_payments.status, stg_payments.amount, stg_payments.paid_at]

- id: exists-over-an-aggregate
  why: A count always gives a row.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    paid: |
      select o.order_id from {{ ref('stg_orders') }} as o
      where exists (select 1 from {{ ref('stg_payments') }} as p where p.order_id = o.order_id)
  after:
    paid: |
      select o.order_id from {{ ref('stg_orders') }} as o
      where exists (select count(*) from {{ ref('stg_payments') }} as p where p.order_id = o.order_id)
  verdict: breaking
  affected: [paid.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_payments.payment_id, stg_payments.order_id, stg_payments.method,
    stg_payments.status, stg_payments.amount, stg_payments.paid_at]

- id: correlated-count-to-grouped-join
  why: No payments gave zero, and now gives NULL.
  before:
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id, (select count(*) from {{ ref('stg_payments') }} as p where p.order_id = o.order_id) as payments
      from {{ ref('stg_orders') }} as o
  after:
    orders: |
      select o.order_id, p.payments
      from {{ ref('stg_orders') }} as o
      left join (select order_id, count(*) as payments from {{ ref('stg_payments') }} group by 1) as p on p.order_id = o.order_id
  verdict: breaking
  affected: [orders.payments]
  unaffected: [stg_payments.payment_id, stg_payments.order_id, stg_payments.method, stg_payments.status, stg_payments.amount,
    stg_payments.paid_at, stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, orders.order_id]

- id: any-to-all
  why: Every refund must now be smaller.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_refunds: |
      select refund_id, order_id, payment_id, amount
      from {{ source('raw', 'refunds') }}
    large: |
      select order_id from {{ ref('stg_orders') }}
      where amount > any (select amount from {{ ref('stg_refunds') }})
  after:
    large: |
      select order_id from {{ ref('stg_orders') }}
      where amount > all (select amount from {{ ref('stg_refunds') }})
  verdict: breaking
  affected: [large.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_refunds.refund_id, stg_refunds.order_id, stg_refunds.payment_id,
    stg_refunds.amount]

- id: coalesce-moved-into-scalar-subquery
  why: No row still gives NULL.
  before:
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id, coalesce((select p.amount from {{ ref('stg_payments') }} as p where p.order_id = o.order_id order by p.amount limit 1), 0) as smallest
      from {{ ref('stg_orders') }} as o
  after:
    orders: |
      select o.order_id, (select coalesce(p.amount, 0) from {{ ref('stg_payments') }} as p where p.order_id = o.order_id order by p.amount limit 1) as smallest
      from {{ ref('stg_orders') }} as o
  verdict: breaking
  affected: [orders.smallest]
  unaffected: [stg_payments.payment_id, stg_payments.order_id, stg_payments.method, stg_payments.status, stg_payments.amount,
    stg_payments.paid_at, stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, orders.order_id]

- id: lateral-left-to-cross
  why: Customers with no order drop out.
  before:
    stg_customers: |
      select customer_id, trim(name) as customer_name, lower(email) as email, country
      from {{ source('raw', 'customers') }}
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    customers: |
      select c.customer_id, l.order_id
      from {{ ref('stg_customers') }} as c
      left join lateral (select order_id from {{ ref('stg_orders') }} as o where o.customer_id = c.customer_id order by order_id limit 1) as l on true
  after:
    customers: |
      select c.customer_id, l.order_id
      from {{ ref('stg_customers') }} as c
      join lateral (select order_id from {{ ref('stg_orders') }} as o where o.customer_id = c.customer_id order by order_id limit 1) as l on true
  verdict: breaking
  affected: [customers.customer_id, customers.order_id]
  unaffected: [stg_customers.customer_id, stg_customers.customer_name, stg_customers.email, stg_customers.country,
    stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount, stg_orders.discount,
    stg_orders.ordered_at]

- id: recursion-follows-the-other-direction
  why: The walk goes up, and no longer down.
  before:
    tree: |
      with recursive walk as (select customer_id, referrer_id, 0 as depth from {{ source('raw', 'customers') }} where country = 'US'
      union all
      select c.customer_id, c.referrer_id, w.depth + 1 from {{ source('raw', 'customers') }} as c join walk as w on c.referrer_id = w.customer_id where w.depth < 2)
      select customer_id, depth from walk
  after:
    tree: |
      with recursive walk as (select customer_id, referrer_id, 0 as depth from {{ source('raw', 'customers') }} where country = 'US'
      union all
      select c.customer_id, c.referrer_id, w.depth + 1 from {{ source('raw', 'customers') }} as c join walk as w on c.customer_id = w.referrer_id where w.depth < 2)
      select customer_id, depth from walk
  verdict: breaking
  affected: [tree.customer_id, tree.depth]
  unaffected: []

- id: exists-select-list
  why: EXISTS ignores what is selected.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    paid: |
      select o.order_id from {{ ref('stg_orders') }} as o
      where exists (select * from {{ ref('stg_payments') }} as p where p.order_id = o.order_id)
  after:
    paid: |
      select o.order_id from {{ ref('stg_orders') }} as o
      where exists (select 1 from {{ ref('stg_payments') }} as p where p.order_id = o.order_id)
  verdict: unchanged
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_payments.payment_id, stg_payments.order_id, stg_payments.method,
    stg_payments.status, stg_payments.amount, stg_payments.paid_at, paid.order_id]

- id: in-subquery-to-cte
  why: The same list of keys.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    paid: |
      select order_id from {{ ref('stg_orders') }}
      where order_id in (select order_id from {{ ref('stg_payments') }} where method = 'card')
  after:
    paid: |
      with cards as (select * from {{ ref('stg_payments') }} where method = 'card')
      select order_id from {{ ref('stg_orders') }}
      where order_id in (select cards.order_id from cards)
  verdict: unchanged
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_payments.payment_id, stg_payments.order_id, stg_payments.method,
    stg_payments.status, stg_payments.amount, stg_payments.paid_at, paid.order_id]

- id: in-to-exists
  why: As a filter, both keep the orders that have a payment.
  hard: true
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    paid: |
      select o.order_id from {{ ref('stg_orders') }} as o
      where o.order_id in (select order_id from {{ ref('stg_payments') }})
  after:
    paid: |
      select o.order_id from {{ ref('stg_orders') }} as o
      where exists (select 1 from {{ ref('stg_payments') }} as p where p.order_id = o.order_id)
  verdict: unchanged
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_payments.payment_id, stg_payments.order_id, stg_payments.method,
    stg_payments.status, stg_payments.amount, stg_payments.paid_at, paid.order_id]

- id: recursion-renamed
  why: Only the names differ.
  before:
    numbers: |
      with recursive steps (n) as (select 1 union all select n + 1 from steps where n < 5)
      select n from steps
  after:
    numbers: |
      with recursive counter as (select 1 as i union all select c.i + 1 from counter as c where 5 > c.i)
      select i as n from counter
  verdict: unchanged
  affected: []
  unaffected: [numbers.n]

- id: column-added-to-a-recursion
  why: The walk carries one more value.
  before:
    numbers: |
      with recursive steps as (select 1 as n union all select n + 1 from steps where n < 5)
      select n from steps
  after:
    numbers: |
      with recursive steps as (select 1 as n, 1 as doubled union all select n + 1, doubled * 2 from steps where n < 5)
      select n, doubled from steps
  verdict: non-breaking
  affected: []
  unaffected: [numbers.n]
