- id: date-spine-moved-to-a-cte
  why: The series reads the bounds of a grand total.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    days: |
      select d.day from (select min(ordered_at) as first_at, max(ordered_at) as last_at from {{ ref('stg_orders') }}) as b,
      unnest(generate_series(b.first_at, b.last_at, interval 30 day)) as d (day)
  after:
    days: |
      with bounds as (select min(ordered_at) as lo, max(ordered_at) as hi from {{ ref('stg_orders') }})
      select d.day from bounds, unnest(generate_series(lo, hi, interval 30 day)) as d (day)
  verdict: unchanged
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, days.day]

- id: left-join-to-full
  why: Payments with no order now appear.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    paid: |
      select o.order_id, p.amount
      from {{ ref('stg_orders') }} as o
      left join {{ ref('stg_payments') }} as p on p.order_id = o.order_id
  after:
    paid: |
      select o.order_id, p.amount
      from {{ ref('stg_orders') }} as o
      full join {{ ref('stg_payments') }} as p on p.order_id = o.order_id
  verdict: breaking
  affected: [paid.order_id, paid.amount]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_payments.payment_id, stg_payments.order_id, stg_payments.method,
    stg_payments.status, stg_payments.amount, stg_payments.paid_at]

- id: left-join-tables-swapped
  why: The other table is kept whole.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    paid: |
      select o.order_id, p.amount
      from {{ ref('stg_orders') }} as o
      left join {{ ref('stg_payments') }} as p on p.order_id = o.order_id
  after:
    paid: |
      select o.order_id, p.amount
      from {{ ref('stg_payments') }} as p
      left join {{ ref('stg_orders') }} as o on p.order_id = o.order_id
  verdict: breaking
  affected: [paid.order_id, paid.amount]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_payments.payment_id, stg_payments.order_id, stg_payments.method,
    stg_payments.status, stg_payments.amount, stg_payments.paid_at]

- id: key-taken-from-optional-side
  why: The key is NULL where nothing matches.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    paid: |
      select o.order_id, p.method
      from {{ ref('stg_orders') }} as o
      left join {{ ref('stg_payments') }} as p on p.order_id = o.order_id
  after:
    paid: |
      select p.order_id, p.method
      from {{ ref('stg_orders') }} as o
      left join {{ ref('stg_payments') }} as p on p.order_id = o.order_id
  verdict: breaking
  affected: [paid.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_payments.payment_id, stg_payments.order_id, stg_payments.method,
    stg_payments.status, stg_payments.amount, stg_payments.paid_at, paid.method]

- id: full-join-using-to-on
  why: USING gave the key of whichever side had one.
  before:
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    stg_refunds: |
      select refund_id, order_id, payment_id, amount
      from {{ source('raw', 'refunds') }}
    both_sides: |
      select order_id, p.amount as paid, r.amount as refunded
      from {{ ref('stg_payments') }} as p
      full join {{ ref('stg_refunds') }} as r using (order_id)
  after:
    both_sides: |
      select p.order_id, p.amount as paid, r.amount as refunded
      from {{ ref('stg_payments') }} as p
      full join {{ ref('stg_refunds') }} as r on p.order_id = r.order_id
  verdict: breaking
  affected: [both_sides.order_id]
  unaffected: [stg_payments.payment_id, stg_payments.order_id, stg_payments.method, stg_payments.status, stg_payments.amount,
    stg_payments.paid_at, stg_refunds.refund_id, stg_refunds.order_id, stg_refunds.payment_id, stg_refunds.amount,
    both_sides.paid, both_sides.refunded]

- id: kept-side-filter-moved-into-on
  why: In ON it no longer removes orders.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    paid: |
      select o.order_id, p.amount
      from {{ ref('stg_orders') }} as o
      left join {{ ref('stg_payments') }} as p on p.order_id = o.order_id
      where o.channel = 'web'
  after:
    paid: |
      select o.order_id, p.amount
      from {{ ref('stg_orders') }} as o
      left join {{ ref('stg_payments') }} as p on p.order_id = o.order_id
      and o.channel = 'web'
  verdict: breaking
  affected: [paid.order_id, paid.amount]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_payments.payment_id, stg_payments.order_id, stg_payments.method,
    stg_payments.status, stg_payments.amount, stg_payments.paid_at]

- id: anti-join-test-moved-into-cte
  why: No payment lacks a key, so every order now passes.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    unpaid: |
      select o.order_id
      from {{ ref('stg_orders') }} as o
      left join {{ ref('stg_payments') }} as p on p.order_id = o.order_id
      where p.payment_id is null
  after:
    unpaid: |
      with payments as (select * from {{ ref('stg_payments') }} where payment_id is null)
      select o.order_id
      from {{ ref('stg_orders') }} as o
      left join payments as p on p.order_id = o.order_id
  verdict: breaking
  affected: [unpaid.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_payments.payment_id, stg_payments.order_id, stg_payments.method,
    stg_payments.status, stg_payments.amount, stg_payments.paid_at]

- id: constant-flag-moved-out-of-optional-side
  why: The flag was NULL for orders with no refund.
  before:
    stg_refunds: |
      select refund_id, order_id, payment_id, amount
      from {{ source('raw', 'refunds') }}
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    flags: |
      with refunds as (select distinct order_id, true as refunded from {{ ref('stg_refunds') }})
      select o.order_id, r.refunded
      from {{ ref('stg_orders') }} as o
      left join refunds as r on r.order_id = o.order_id
  after:
    flags: |
      with refunds as (select distinct order_id, true as refunded from {{ ref('stg_refunds') }})
      select o.order_id, true as refunded
      from {{ ref('stg_orders') }} as o
      left join refunds as r on r.order_id = o.order_id
  verdict: breaking
  affected: [flags.refunded]
  unaffected: [stg_refunds.refund_id, stg_refunds.order_id, stg_refunds.payment_id, stg_refunds.amount, stg_orders.order_id,
    stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount, stg_orders.discount, stg_orders.ordered_at,
    flags.order_id]

- id: inner-join-nested-into-optional-side
  why: The inner join no longer removes orders.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_items: |
      select item_id, order_id, product_id, quantity, price
      from {{ source('raw', 'order_items') }}
    stg_products: |
      select product_id, name as product_name, category, price, cost
      from {{ source('raw', 'products') }}
    lines: |
      select o.order_id, p.category
      from {{ ref('stg_orders') }} as o
      left join {{ ref('stg_items') }} as i on i.order_id = o.order_id
      join {{ ref('stg_products') }} as p on p.product_id = i.product_id
  after:
    lines: |
      select o.order_id, p.category
      from {{ ref('stg_orders') }} as o
      left join ({{ ref('stg_items') }} as i join {{ ref('stg_products') }} as p on p.product_id = i.product_id) on i.order_id = o.order_id
  verdict: breaking
  affected: [lines.order_id, lines.category]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_items.item_id, stg_items.order_id, stg_items.product_id, stg_items.quantity,
    stg_items.price, stg_products.product_id, stg_products.product_name, stg_products.category, stg_products.price,
    stg_products.cost]

- id: unread-inner-join-removed
  why: The join gave no column, but it filtered and multiplied.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    paid: |
      select o.order_id
      from {{ ref('stg_orders') }} as o
      join {{ ref('stg_payments') }} as p on p.order_id = o.order_id
  after:
    paid: |
      select o.order_id
      from {{ ref('stg_orders') }} as o
  verdict: breaking
  affected: [paid.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_payments.payment_id, stg_payments.order_id, stg_payments.method,
    stg_payments.status, stg_payments.amount, stg_payments.paid_at]

- id: natural-join-gains-a-key
  why: A new staging column has a namesake on the other side.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_paid: |
      select order_id, method from {{ source('raw', 'payments') }}
    paid: |
      select order_id, method, channel
      from {{ ref('stg_orders') }}
      natural join {{ ref('stg_paid') }}
  after:
    stg_paid: |
      select order_id, method, status from {{ source('raw', 'payments') }}
  verdict: breaking
  affected: [paid.order_id, paid.method, paid.channel]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_paid.order_id, stg_paid.method]

- id: asof-direction-reversed
  why: The next payment is found, and no longer the previous one.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    nearest: |
      select o.order_id, p.paid_at
      from {{ ref('stg_orders') }} as o
      asof join {{ ref('stg_payments') }} as p on o.ordered_at >= p.paid_at
  after:
    nearest: |
      select o.order_id, p.paid_at
      from {{ ref('stg_orders') }} as o
      asof join {{ ref('stg_payments') }} as p on o.ordered_at <= p.paid_at
  verdict: breaking
  affected: [nearest.order_id, nearest.paid_at]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_payments.payment_id, stg_payments.order_id, stg_payments.method,
    stg_payments.status, stg_payments.amount, stg_payments.paid_at]

- id: null-safe-join-key
  why: Missing keys now match each other.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    pairs: |
      select o.order_id, p.payment_id
      from {{ ref('stg_orders') }} as o
      join {{ ref('stg_payments') }} as p on p.status = o.status
  after:
    pairs: |
      select o.order_id, p.payment_id
      from {{ ref('stg_orders') }} as o
      join {{ ref('stg_payments') }} as p on p.status is not distinct from o.status
  verdict: breaking
  affected: [pairs.order_id, pairs.payment_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_payments.payment_id, stg_payments.order_id, stg_payments.method,
    stg_payments.status, stg_payments.amount, stg_payments.paid_at]

- id: symmetric-self-join-one-column-swapped
  why: Either role would do, but not one for each column.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    pairs: |
      select a.order_id, a.amount
      from {{ ref('stg_orders') }} as a
      join {{ ref('stg_orders') }} as b on a.customer_id = b.customer_id
  after:
    pairs: |
      select a.order_id, b.amount
      from {{ ref('stg_orders') }} as a
      join {{ ref('stg_orders') }} as b on a.customer_id = b.customer_id
  verdict: breaking
  affected: [pairs.amount]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, pairs.order_id]

- id: unread-unnest-added
  why: Each row is now there twice.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      with wide as (select order_id, amount from {{ ref('stg_orders') }})
      select order_id, amount from wide
  after:
    orders: |
      with wide as (select order_id, amount, unnest([1, 2]) as part from {{ ref('stg_orders') }})
      select order_id, amount from wide
  verdict: breaking
  affected: [orders.order_id, orders.amount]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: optional-side-filter-moved-into-cte
  why: A condition on the joined table alone may go before the join.
  hard: true
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    paid: |
      select o.order_id, p.amount
      from {{ ref('stg_orders') }} as o
      left join {{ ref('stg_payments') }} as p on p.order_id = o.order_id and p.method = 'card'
  after:
    paid: |
      with cards as (select * from {{ ref('stg_payments') }} where method = 'card')
      select o.order_id, p.amount
      from {{ ref('stg_orders') }} as o
      left join cards as p on p.order_id = o.order_id
  verdict: unchanged
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_payments.payment_id, stg_payments.order_id, stg_payments.method,
    stg_payments.status, stg_payments.amount, stg_payments.paid_at, paid.order_id, paid.amount]

- id: two-left-joins-reordered
  why: Neither join reads the other.
  hard: true
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    stg_refunds: |
      select refund_id, order_id, payment_id, amount
      from {{ source('raw', 'refunds') }}
    money: |
      select o.order_id, p.amount as paid, r.amount as refunded
      from {{ ref('stg_orders') }} as o
      left join {{ ref('stg_payments') }} as p on p.order_id = o.order_id
      left join {{ ref('stg_refunds') }} as r on r.order_id = o.order_id
  after:
    money: |
      select o.order_id, p.amount as paid, r.amount as refunded
      from {{ ref('stg_orders') }} as o
      left join {{ ref('stg_refunds') }} as r on r.order_id = o.order_id
      left join {{ ref('stg_payments') }} as p on p.order_id = o.order_id
  verdict: unchanged
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_payments.payment_id, stg_payments.order_id, stg_payments.method,
    stg_payments.status, stg_payments.amount, stg_payments.paid_at, stg_refunds.refund_id, stg_refunds.order_id,
    stg_refunds.payment_id, stg_refunds.amount, money.order_id, money.paid, money.refunded]

- id: comma-join-to-explicit
  why: The conditions move from WHERE to ON.
  before:
    stg_items: |
      select item_id, order_id, product_id, quantity, price
      from {{ source('raw', 'order_items') }}
    stg_products: |
      select product_id, name as product_name, category, price, cost
      from {{ source('raw', 'products') }}
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    lines: |
      select i.item_id, p.category, o.channel
      from {{ ref('stg_items') }} as i, {{ ref('stg_products') }} as p, {{ ref('stg_orders') }} as o
      where i.product_id = p.product_id and i.order_id = o.order_id
  after:
    lines: |
      select i.item_id, p.category, o.channel
      from {{ ref('stg_orders') }} as o
      join {{ ref('stg_items') }} as i on i.order_id = o.order_id
      join {{ ref('stg_products') }} as p on p.product_id = i.product_id
  verdict: unchanged
  affected: []
  unaffected: [stg_items.item_id, stg_items.order_id, stg_items.product_id, stg_items.quantity, stg_items.price,
    stg_products.product_id, stg_products.product_name, stg_products.category, stg_products.price, stg_products.cost,
    stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount, stg_orders.discount,
    stg_orders.ordered_at, lines.item_id, lines.category, lines.channel]

- id: inner-using-to-on-with-right-key
  why: After an inner join on equal integers, either side's key is the same value.
  hard: true
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    paid: |
      select order_id, p.method
      from {{ ref('stg_orders') }} as o
      join {{ ref('stg_payments') }} as p using (order_id)
  after:
    paid: |
      select p.order_id, p.method
      from {{ ref('stg_orders') }} as o
      join {{ ref('stg_payments') }} as p on p.order_id = o.order_id
  verdict: unchanged
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_payments.payment_id, stg_payments.order_id, stg_payments.method,
    stg_payments.status, stg_payments.amount, stg_payments.paid_at, paid.order_id, paid.method]

- id: inner-using-sides-swapped
  why: The merged key has the same value whichever table comes first.
  hard: true
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    paid: |
      select order_id, method, channel
      from {{ ref('stg_orders') }}
      join {{ ref('stg_payments') }} using (order_id)
  after:
    paid: |
      select order_id, method, channel
      from {{ ref('stg_payments') }}
      join {{ ref('stg_orders') }} using (order_id)
  verdict: unchanged
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_payments.payment_id, stg_payments.order_id, stg_payments.method,
    stg_payments.status, stg_payments.amount, stg_payments.paid_at, paid.order_id, paid.method, paid.channel]

- id: chained-using-to-on
  why: The second USING means the key of the first table.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    stg_refunds: |
      select refund_id, order_id, payment_id, amount
      from {{ source('raw', 'refunds') }}
    money: |
      select order_id, p.method, r.refund_id
      from {{ ref('stg_orders') }} as o
      left join {{ ref('stg_payments') }} as p using (order_id)
      left join {{ ref('stg_refunds') }} as r using (order_id)
  after:
    money: |
      select o.order_id, p.method, r.refund_id
      from {{ ref('stg_orders') }} as o
      left join {{ ref('stg_payments') }} as p on o.order_id = p.order_id
      left join {{ ref('stg_refunds') }} as r on o.order_id = r.order_id
  verdict: unchanged
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_payments.payment_id, stg_payments.order_id, stg_payments.method,
    stg_payments.status, stg_payments.amount, stg_payments.paid_at, stg_refunds.refund_id, stg_refunds.order_id,
    stg_refunds.payment_id, stg_refunds.amount, money.order_id, money.method, money.refund_id]

- id: three-inner-joins-reordered-over-equal-keys
  why: All three keys are equal whichever pairs are named.
  hard: true
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    stg_refunds: |
      select refund_id, order_id, payment_id, amount
      from {{ source('raw', 'refunds') }}
    money: |
      select o.channel, p.method, r.refund_id
      from {{ ref('stg_orders') }} as o
      join {{ ref('stg_payments') }} as p on p.order_id = o.order_id
      join {{ ref('stg_refunds') }} as r on r.order_id = o.order_id
  after:
    money: |
      select o.channel, p.method, r.refund_id
      from {{ ref('stg_refunds') }} as r
      join {{ ref('stg_payments') }} as p on p.order_id = r.order_id
      join {{ ref('stg_orders') }} as o on o.order_id = p.order_id
  verdict: unchanged
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_payments.payment_id, stg_payments.order_id, stg_payments.method,
    stg_payments.status, stg_payments.amount, stg_payments.paid_at, stg_refunds.refund_id, stg_refunds.order_id,
    stg_refunds.payment_id, stg_refunds.amount, money.channel, money.method, money.refund_id]

- id: full-join-using-to-coalesce
  why: This is what USING does in a full join.
  before:
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    stg_refunds: |
      select refund_id, order_id, payment_id, amount
      from {{ source('raw', 'refunds') }}
    both_sides: |
      select order_id, p.method, r.refund_id
      from {{ ref('stg_payments') }} as p
      full join {{ ref('stg_refunds') }} as r using (order_id)
  after:
    both_sides: |
      select coalesce(p.order_id, r.order_id) as order_id, p.method, r.refund_id
      from {{ ref('stg_payments') }} as p
      full join {{ ref('stg_refunds') }} as r on p.order_id = r.order_id
  verdict: unchanged
  affected: []
  unaffected: [stg_payments.payment_id, stg_payments.order_id, stg_payments.method, stg_payments.status, stg_payments.amount,
    stg_payments.paid_at, stg_refunds.refund_id, stg_refunds.order_id, stg_refunds.payment_id, stg_refunds.amount,
    both_sides.order_id, both_sides.method, both_sides.refund_id]

- id: self-join-aliases-exchanged
  why: Both names change places everywhere.
  before:
    referrals: |
      select a.customer_id, b.name as referrer
      from {{ source('raw', 'customers') }} as a
      join {{ source('raw', 'customers') }} as b on a.referrer_id = b.customer_id
  after:
    referrals: |
      select b.customer_id, a.name as referrer
      from {{ source('raw', 'customers') }} as a
      join {{ source('raw', 'customers') }} as b on b.referrer_id = a.customer_id
  verdict: unchanged
  affected: []
  unaffected: [referrals.customer_id, referrals.referrer]
