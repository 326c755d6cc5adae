- id: exclude-list-grows
  why: A target loses a column that its star carried.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select * exclude (discount) from {{ ref('stg_orders') }}
  after:
    orders: |
      select * exclude (discount, channel) from {{ ref('stg_orders') }}
  verdict: breaking
  affected: [orders.channel]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, orders.order_id, orders.customer_id, orders.status, orders.amount,
    orders.ordered_at]

- id: star-replace-added
  why: One column of the star takes other values.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select * from {{ ref('stg_orders') }}
  after:
    orders: |
      select * replace (amount - discount as amount) from {{ ref('stg_orders') }}
  verdict: breaking
  affected: [orders.amount]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, orders.order_id, orders.customer_id, orders.status, orders.channel,
    orders.discount, orders.ordered_at]

- id: cte-column-list-reordered
  why: The names go by position.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      with money (order_id, gross, off) as (select order_id, amount, discount from {{ ref('stg_orders') }})
      select order_id, gross from money
  after:
    orders: |
      with money (order_id, off, gross) as (select order_id, amount, discount from {{ ref('stg_orders') }})
      select order_id, gross from money
  verdict: breaking
  affected: [orders.gross]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, orders.order_id]

- id: comma-lost-makes-an-alias
  why: One column takes the next one's name.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select order_id, amount, discount from {{ ref('stg_orders') }}
  after:
    orders: |
      select order_id, amount discount from {{ ref('stg_orders') }}
  verdict: breaking
  affected: [orders.amount, orders.discount]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, orders.order_id]

- id: inner-cte-shadows-outer
  why: The subquery now has a CTE of the same name.
  before:
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    stg_refunds: |
      select refund_id, order_id, payment_id, amount
      from {{ source('raw', 'refunds') }}
    counts: |
      with picked as (select order_id from {{ ref('stg_payments') }})
      select count(*) as n from (select * from picked)
  after:
    counts: |
      with picked as (select order_id from {{ ref('stg_payments') }})
      select count(*) as n from (with picked as (select order_id from {{ ref('stg_refunds') }}) select * from picked)
  verdict: breaking
  affected: [counts.n]
  unaffected: [stg_payments.payment_id, stg_payments.order_id, stg_payments.method, stg_payments.status, stg_payments.amount,
    stg_payments.paid_at, stg_refunds.refund_id, stg_refunds.order_id, stg_refunds.payment_id, stg_refunds.amount]

- id: columns-pattern-matches-a-new-column
  why: The unedited reader adds up one more column.
  before:
    stg_money: |
      select order_id, amount as eur_gross from {{ source('raw', 'orders') }}
    largest: |
      select order_id, greatest(*columns('eur_.*')) as largest from {{ ref('stg_money') }}
  after:
    stg_money: |
      select order_id, amount as eur_gross, discount as eur_off from {{ source('raw', 'orders') }}
  verdict: breaking
  affected: [largest.largest]
  unaffected: [stg_money.order_id, stg_money.eur_gross, largest.order_id]

- id: whole-row-hash-gains-a-column
  why: The unedited reader hashes the whole row.
  before:
    stg_money: |
      select order_id, amount from {{ source('raw', 'orders') }}
    hashes: |
      select order_id, md5(m::varchar) as row_hash from {{ ref('stg_money') }} as m
  after:
    stg_money: |
      select order_id, amount, discount from {{ source('raw', 'orders') }}
  verdict: breaking
  affected: [hashes.row_hash]
  unaffected: [stg_money.order_id, stg_money.amount, hashes.order_id]

- id: order-by-all-sees-reordered-columns
  why: The unedited reader sorts by position.
  before:
    stg_money: |
      select order_id, amount from {{ source('raw', 'orders') }}
    first_rows: |
      select * from {{ ref('stg_money') }} order by all limit 5
  after:
    stg_money: |
      select amount, order_id from {{ source('raw', 'orders') }}
  verdict: breaking
  affected: [first_rows.order_id, first_rows.amount]
  unaffected: [stg_money.order_id, stg_money.amount]

- id: duplicate-name-through-two-stars
  why: A new staging column takes the name that the other table's column had.
  before:
    stg_left: |
      select order_id from {{ source('raw', 'orders') }}
    stg_right: |
      select order_id as paid_order_id, amount from {{ source('raw', 'payments') }}
    paid: |
      with joined as (select l.*, r.* from {{ ref('stg_left') }} as l join {{ ref('stg_right') }} as r on r.paid_order_id = l.order_id)
      select order_id, amount from joined
  after:
    stg_left: |
      select order_id, amount from {{ source('raw', 'orders') }}
  verdict: breaking
  affected: [paid.amount]
  unaffected: [stg_left.order_id, stg_right.paid_order_id, stg_right.amount, paid.order_id]

- id: broken-by-column-read-only-in-a-dead-step
  why: The column is never used, but its name must resolve.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      with wide as (select order_id, discount from {{ ref('stg_orders') }})
      select order_id from wide
  after:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
  verdict: breaking
  affected: [stg_orders.discount, orders.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.ordered_at]

- id: broken-by-removing-an-excluded-column
  why: EXCLUDE needs the column to exist.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select * exclude (discount) from {{ ref('stg_orders') }}
  after:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
  verdict: breaking
  affected: [stg_orders.discount, orders.order_id, orders.customer_id, orders.status, orders.channel, orders.amount,
    orders.ordered_at]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.ordered_at]

- id: broken-by-removing-a-sort-key
  why: The final sort changes no row, but its name must resolve.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select order_id from {{ ref('stg_orders') }} order by discount
  after:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
  verdict: breaking
  affected: [stg_orders.discount, orders.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.ordered_at]

- id: broken-by-a-wider-union-branch
  why: One star has grown, and the other has not.
  before:
    stg_in: |
      select order_id, amount from {{ source('raw', 'payments') }}
    stg_out: |
      select order_id, amount from {{ source('raw', 'refunds') }}
    moves: |
      select * from {{ ref('stg_in') }} union all select * from {{ ref('stg_out') }}
  after:
    stg_in: |
      select order_id, amount, method from {{ source('raw', 'payments') }}
  verdict: breaking
  affected: [moves.order_id, moves.amount]
  unaffected: [stg_in.order_id, stg_in.amount, stg_out.order_id, stg_out.amount]

- id: broken-by-a-wider-in-subquery
  why: The star now gives two columns.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_paid: |
      select order_id from {{ source('raw', 'payments') }}
    paid: |
      select order_id from {{ ref('stg_orders') }} where order_id in (select * from {{ ref('stg_paid') }})
  after:
    stg_paid: |
      select order_id, method from {{ source('raw', 'payments') }}
  verdict: breaking
  affected: [paid.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_paid.order_id]

- id: broken-by-a-column-missing-from-group-by
  why: The new column is neither grouped nor aggregated.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select channel, count(*) as orders from {{ ref('stg_orders') }} group by channel
  after:
    totals: |
      select channel, status, count(*) as orders from {{ ref('stg_orders') }} group by channel
  verdict: breaking
  affected: [totals.channel, totals.orders]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: broken-by-star-growing-under-group-by
  why: The unedited reader's star has a column that is not grouped.
  before:
    stg_pairs: |
      select customer_id, channel from {{ source('raw', 'orders') }}
    pairs: |
      select *, count(*) as orders from {{ ref('stg_pairs') }} group by customer_id, channel
  after:
    stg_pairs: |
      select customer_id, channel, status from {{ source('raw', 'orders') }}
  verdict: breaking
  affected: [pairs.customer_id, pairs.channel, pairs.orders]
  unaffected: [stg_pairs.customer_id, stg_pairs.channel]

- id: explicit-list-to-exclude
  why: The same columns in the same order.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select order_id, customer_id, status, channel, amount from {{ ref('stg_orders') }}
  after:
    orders: |
      select * exclude (discount, ordered_at) from {{ ref('stg_orders') }}
  verdict: unchanged
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, orders.order_id, orders.customer_id, orders.status, orders.channel,
    orders.amount]

- id: from-first
  why: DuckDB lets FROM come first.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select * from {{ ref('stg_orders') }} where amount > 0
  after:
    orders: |
      from {{ ref('stg_orders') }} where amount > 0
  verdict: unchanged
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, orders.order_id, orders.customer_id, orders.status, orders.channel,
    orders.amount, orders.discount, orders.ordered_at]

- id: cte-used-twice-to-two-subqueries
  why: Each use is written out.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    pairs: |
      with web as (select * from {{ ref('stg_orders') }} where channel = 'web')
      select a.order_id, b.order_id as later_id from web as a join web as b on a.customer_id = b.customer_id and a.order_id < b.order_id
  after:
    pairs: |
      select a.order_id, b.order_id as later_id
      from (select * from {{ ref('stg_orders') }} where channel = 'web') as a
      join (select * from {{ ref('stg_orders') }} where channel = 'web') as b on a.customer_id = b.customer_id and b.order_id > a.order_id
  verdict: unchanged
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, pairs.order_id, pairs.later_id]

- id: cte-made-materialized
  why: A hint changes no result.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      with web as (select * from {{ ref('stg_orders') }} where channel = 'web')
      select order_id from web
  after:
    orders: |
      with web as materialized (select * from {{ ref('stg_orders') }} where channel = 'web')
      select order_id from web
  verdict: unchanged
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, orders.order_id]

- id: target-columns-reordered
  why: Each name keeps its values.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select order_id, amount, status from {{ ref('stg_orders') }}
  after:
    orders: |
      select order_id, status, amount from {{ ref('stg_orders') }}
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, orders.order_id, orders.amount, orders.status]

- id: excluded-column-changed
  why: The only reader leaves the column out.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select * exclude (discount) from {{ ref('stg_orders') }}
  after:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, coalesce(discount, 0) as discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
  verdict: non-breaking
  affected: [stg_orders.discount]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.ordered_at, orders.order_id, orders.customer_id, orders.status, orders.channel, orders.amount, orders.ordered_at]

- id: column-changed-that-only-exists-reads
  why: EXISTS ignores its select list.
  before:
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    paid: |
      select order_id from {{ ref('stg_orders') }} as o
      where exists (select * from {{ ref('stg_payments') }} as p where p.order_id = o.order_id)
  after:
    stg_payments: |
      select payment_id, order_id, upper(method) as method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
  verdict: non-breaking
  affected: [stg_payments.method]
  unaffected: [stg_payments.payment_id, stg_payments.order_id, stg_payments.status, stg_payments.amount, stg_payments.paid_at,
    stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount, stg_orders.discount,
    stg_orders.ordered_at, paid.order_id]

- id: column-changed-that-only-a-final-sort-reads
  why: A table has no order.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select order_id from {{ ref('stg_orders') }} order by discount
  after:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, -discount as discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
  verdict: non-breaking
  affected: [stg_orders.discount]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.ordered_at, orders.order_id]
