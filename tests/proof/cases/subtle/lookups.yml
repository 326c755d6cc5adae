- id: two-chained-lookups
  why: The second lookup's key comes from the first.
  unique: [orders.order_id, customers.customer_id]
  before:
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_customers: |
      select customer_id, trim(name) as customer_name, lower(email) as email, country
      from {{ source('raw', 'customers') }}
    fct_payments: |
      select p.payment_id, p.amount
      from {{ ref('stg_payments') }} as p
    orders: |
      select * from {{ ref('stg_orders') }}
    customers: |
      select * from {{ ref('stg_customers') }}
  after:
    fct_payments: |
      select p.payment_id, p.amount, c.country
      from {{ ref('stg_payments') }} as p
      left join {{ ref('stg_orders') }} as o on o.order_id = p.order_id
      left join {{ ref('stg_customers') }} as c on c.customer_id = o.customer_id
  verdict: non-breaking
  affected: []
  unaffected: [stg_payments.payment_id, stg_payments.order_id, stg_payments.method, stg_payments.status, stg_payments.amount,
    stg_payments.paid_at, stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_customers.customer_id, stg_customers.customer_name, stg_customers.email,
    stg_customers.country, fct_payments.payment_id, fct_payments.amount, orders.order_id, orders.customer_id, orders.status,
    orders.channel, orders.amount, orders.discount, orders.ordered_at, customers.customer_id, customers.customer_name,
    customers.email, customers.country]

- id: lookup-with-using
  why: USING is an equality on the key.
  unique: [products.product_id]
  before:
    stg_items: |
      select item_id, order_id, product_id, quantity, price
      from {{ source('raw', 'order_items') }}
    lines: |
      select item_id, product_id, quantity
      from {{ ref('stg_items') }}
  after:
    lines: |
      select item_id, product_id, quantity, category
      from {{ ref('stg_items') }}
      left join {{ source('raw', 'products') }} using (product_id)
  verdict: non-breaking
  affected: []
  unaffected: [stg_items.item_id, stg_items.order_id, stg_items.product_id, stg_items.quantity, stg_items.price,
    lines.item_id, lines.product_id, lines.quantity]

- id: lookup-with-key-pinned-by-literal
  why: The other grouping key is fixed in ON.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id, o.amount
      from {{ ref('stg_orders') }} as o
  after:
    orders: |
      with paid as (select order_id, method, sum(amount) as paid from {{ source('raw', 'payments') }} group by 1, 2)
      select o.order_id, o.amount, p.paid as paid_by_card
      from {{ ref('stg_orders') }} as o
      left join paid as p on p.order_id = o.order_id and p.method = 'card'
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, orders.order_id, orders.amount]

- id: lookup-with-row-number-in-on
  why: The join itself picks the first row.
  before:
    stg_customers: |
      select customer_id, trim(name) as customer_name, lower(email) as email, country
      from {{ source('raw', 'customers') }}
    customers: |
      select c.customer_id, c.country
      from {{ ref('stg_customers') }} as c
  after:
    customers: |
      with ranked as (select customer_id, order_id, row_number() over (partition by customer_id order by order_id) as n from {{ source('raw', 'orders') }})
      select c.customer_id, c.country, r.order_id as first_order_id
      from {{ ref('stg_customers') }} as c
      left join ranked as r on r.customer_id = c.customer_id and r.n = 1
  verdict: non-breaking
  affected: []
  unaffected: [stg_customers.customer_id, stg_customers.customer_name, stg_customers.email, stg_customers.country,
    customers.customer_id, customers.country]

- id: lookup-to-distinct-on
  why: DISTINCT ON keeps one row for each key.
  before:
    stg_customers: |
      select customer_id, trim(name) as customer_name, lower(email) as email, country
      from {{ source('raw', 'customers') }}
    customers: |
      select c.customer_id, c.country
      from {{ ref('stg_customers') }} as c
  after:
    customers: |
      with latest as (select distinct on (customer_id) customer_id, order_id from {{ source('raw', 'orders') }} order by customer_id, order_id desc)
      select c.customer_id, c.country, l.order_id as last_order_id
      from {{ ref('stg_customers') }} as c
      left join latest as l on l.customer_id = c.customer_id
  verdict: non-breaking
  affected: []
  unaffected: [stg_customers.customer_id, stg_customers.customer_name, stg_customers.email, stg_customers.country,
    customers.customer_id, customers.country]

- id: lookup-key-lowercased-on-the-other-side
  why: The unique side's key is used as it is.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id
      from {{ ref('stg_orders') }} as o
  after:
    orders: |
      with counts as (select status, count(*) as n from {{ source('raw', 'payments') }} group by 1)
      select o.order_id, c.n
      from {{ ref('stg_orders') }} as o
      left join counts as c on c.status = lower(o.status)
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, orders.order_id]

- id: lookup-grouped-by-an-expression
  why: The key is the expression that was grouped by.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id
      from {{ ref('stg_orders') }} as o
  after:
    orders: |
      with daily as (select cast(created_at as date) as day, count(*) as n from {{ source('raw', 'payments') }} group by 1)
      select o.order_id, d.n
      from {{ ref('stg_orders') }} as o
      left join daily as d on d.day = cast(o.ordered_at as date)
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, orders.order_id]

- id: lookup-to-a-model-that-has-a-lookup
  why: A lookup inside the joined model keeps that model's key.
  unique: [customers.customer_id]
  before:
    stg_customers: |
      select customer_id, trim(name) as customer_name, lower(email) as email, country
      from {{ source('raw', 'customers') }}
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    int_customers: |
      with counts as (select customer_id, count(*) as orders from {{ source('raw', 'orders') }} group by 1)
      select c.customer_id, c.country, n.orders
      from {{ ref('stg_customers') }} as c
      left join counts as n on n.customer_id = c.customer_id
    fct_orders: |
      select o.order_id
      from {{ ref('stg_orders') }} as o
  after:
    fct_orders: |
      select o.order_id, c.orders as customer_orders
      from {{ ref('stg_orders') }} as o
      left join {{ ref('int_customers') }} as c on c.customer_id = o.customer_id
  verdict: non-breaking
  affected: []
  unaffected: [stg_customers.customer_id, stg_customers.customer_name, stg_customers.email, stg_customers.country,
    stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount, stg_orders.discount,
    stg_orders.ordered_at, int_customers.customer_id, int_customers.country, int_customers.orders, fct_orders.order_id]

- id: lookup-to-union-distinct
  why: UNION leaves each key once.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id
      from {{ ref('stg_orders') }} as o
  after:
    orders: |
      with touched as (select order_id from {{ source('raw', 'payments') }} union select order_id from {{ source('raw', 'refunds') }})
      select o.order_id, t.order_id is not null as has_money
      from {{ ref('stg_orders') }} as o
      left join touched as t on t.order_id = o.order_id
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, orders.order_id]

- id: cross-join-to-a-grand-total
  why: An aggregate with no keys has exactly one row.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id, o.amount
      from {{ ref('stg_orders') }} as o
  after:
    orders: |
      with total as (select sum(amount) as revenue from {{ ref('stg_orders') }})
      select o.order_id, o.amount, o.amount / t.revenue as share
      from {{ ref('stg_orders') }} as o
      cross join total as t
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, orders.order_id, orders.amount]

- id: lookup-beneath-a-window
  why: The window sees the same rows.
  unique: [customers.customer_id]
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    ranked: |
      select o.order_id, rank() over (order by o.amount) as position
      from {{ ref('stg_orders') }} as o
  after:
    ranked: |
      select o.order_id, rank() over (order by o.amount) as position, c.country
      from {{ ref('stg_orders') }} as o
      left join {{ source('raw', 'customers') }} as c on c.customer_id = o.customer_id
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, ranked.order_id, ranked.position]

- id: looked-up-column-added-to-group-by
  why: The customer's key determines the country.
  unique: [customers.customer_id]
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select o.customer_id, sum(o.amount) as spent
      from {{ ref('stg_orders') }} as o
      group by 1
  after:
    totals: |
      select o.customer_id, c.country, sum(o.amount) as spent
      from {{ ref('stg_orders') }} as o
      left join {{ source('raw', 'customers') }} as c on c.customer_id = o.customer_id
      group by 1, 2
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, totals.customer_id, totals.spent]

- id: determined-column-added-to-group-by
  why: The declared key determines the name.
  unique: [customers.customer_id]
  before:
    stg_customers: |
      select customer_id, trim(name) as customer_name, lower(email) as email, country
      from {{ source('raw', 'customers') }}
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    totals: |
      select c.customer_id, count(o.order_id) as orders
      from {{ ref('stg_customers') }} as c
      left join {{ ref('stg_orders') }} as o on o.customer_id = c.customer_id
      group by 1
  after:
    totals: |
      select c.customer_id, c.customer_name, count(o.order_id) as orders
      from {{ ref('stg_customers') }} as c
      left join {{ ref('stg_orders') }} as o on o.customer_id = c.customer_id
      group by 1, 2
  verdict: non-breaking
  affected: []
  unaffected: [stg_customers.customer_id, stg_customers.customer_name, stg_customers.email, stg_customers.country,
    stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount, stg_orders.discount,
    stg_orders.ordered_at, totals.customer_id, totals.orders]

- id: determined-column-of-optional-side-added-to-group-by
  why: The looked-up key determines the looked-up name.
  unique: [products.product_id]
  before:
    stg_items: |
      select item_id, order_id, product_id, quantity, price
      from {{ source('raw', 'order_items') }}
    stg_products: |
      select product_id, name as product_name, category, price, cost
      from {{ source('raw', 'products') }}
    totals: |
      select p.product_id, sum(i.quantity) as units
      from {{ ref('stg_items') }} as i
      left join {{ ref('stg_products') }} as p on p.product_id = i.product_id
      group by 1
  after:
    totals: |
      select p.product_id, p.product_name, sum(i.quantity) as units
      from {{ ref('stg_items') }} as i
      left join {{ ref('stg_products') }} as p on p.product_id = i.product_id
      group by 1, 2
  verdict: non-breaking
  affected: []
  unaffected: [stg_items.item_id, stg_items.order_id, stg_items.product_id, stg_items.quantity, stg_items.price,
    stg_products.product_id, stg_products.product_name, stg_products.category, stg_products.price, stg_products.cost,
    totals.product_id, totals.units]

- id: lookup-on-either-of-two-keys
  why: Buyer and recipient may each find a row.
  unique: [customers.customer_id]
  before:
    orders: |
      select o.order_id
      from {{ source('raw', 'orders') }} as o
  after:
    orders: |
      select o.order_id, c.country
      from {{ source('raw', 'orders') }} as o
      left join {{ source('raw', 'customers') }} as c on c.customer_id = o.customer_id or c.customer_id = o.recipient_id
  verdict: breaking
  affected: [orders.order_id]
  unaffected: []

- id: lookup-then-filtered-in-where
  why: The filter turns the lookup into an inner join.
  unique: [customers.customer_id]
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id
      from {{ ref('stg_orders') }} as o
  after:
    orders: |
      select o.order_id, c.country
      from {{ ref('stg_orders') }} as o
      left join {{ source('raw', 'customers') }} as c on c.customer_id = o.customer_id
      where c.country <> 'GB'
  verdict: breaking
  affected: [orders.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: lookup-key-lost-in-a-fan-out
  why: The declared key does not outlast a join to many rows.
  unique: [customers.customer_id]
  before:
    stg_customers: |
      select customer_id, trim(name) as customer_name, lower(email) as email, country
      from {{ source('raw', 'customers') }}
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    int_customers: |
      select c.customer_id, o.channel
      from {{ ref('stg_customers') }} as c
      left join {{ source('raw', 'orders') }} as o on o.customer_id = c.customer_id
    orders: |
      select o.order_id
      from {{ ref('stg_orders') }} as o
  after:
    orders: |
      select o.order_id, c.channel
      from {{ ref('stg_orders') }} as o
      left join {{ ref('int_customers') }} as c on c.customer_id = o.customer_id
  verdict: breaking
  affected: [orders.order_id]
  unaffected: [stg_customers.customer_id, stg_customers.customer_name, stg_customers.email, stg_customers.country,
    stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount, stg_orders.discount,
    stg_orders.ordered_at, int_customers.customer_id, int_customers.channel]

- id: lookup-to-two-latest-rows
  why: Two rows for each customer pass.
  before:
    stg_customers: |
      select customer_id, trim(name) as customer_name, lower(email) as email, country
      from {{ source('raw', 'customers') }}
    customers: |
      select c.customer_id
      from {{ ref('stg_customers') }} as c
  after:
    customers: |
      with latest as (select customer_id, order_id from {{ source('raw', 'orders') }} qualify row_number() over (partition by customer_id order by order_id desc) <= 2)
      select c.customer_id, l.order_id
      from {{ ref('stg_customers') }} as c
      left join latest as l on l.customer_id = c.customer_id
  verdict: breaking
  affected: [customers.customer_id]
  unaffected: [stg_customers.customer_id, stg_customers.customer_name, stg_customers.email, stg_customers.country]

- id: lookup-to-rollup
  why: The subtotal repeats the key.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id
      from {{ ref('stg_orders') }} as o
  after:
    orders: |
      with paid as (select order_id, count(*) as n from {{ source('raw', 'payments') }} group by rollup (order_id, method))
      select o.order_id, p.n
      from {{ ref('stg_orders') }} as o
      left join paid as p on p.order_id = o.order_id
  verdict: breaking
  affected: [orders.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: lookup-to-a-namesake-of-the-key
  why: Staging gives the key's name to another column.
  unique: [customers.customer_id]
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_referrals: |
      select referrer_id as customer_id, name from {{ source('raw', 'customers') }}
    orders: |
      select o.order_id
      from {{ ref('stg_orders') }} as o
  after:
    orders: |
      select o.order_id, r.name
      from {{ ref('stg_orders') }} as o
      left join {{ ref('stg_referrals') }} as r on r.customer_id = o.customer_id
  verdict: breaking
  affected: [orders.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_referrals.customer_id, stg_referrals.name]

- id: lookup-to-a-key-cast-to-a-coarser-type
  why: Several moments fall on one day.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id
      from {{ ref('stg_orders') }} as o
  after:
    orders: |
      with moments as (select cast(created_at as date) as day, count(*) as n from {{ source('raw', 'payments') }} group by created_at)
      select o.order_id, m.n
      from {{ ref('stg_orders') }} as o
      left join moments as m on m.day = cast(o.ordered_at as date)
  verdict: breaking
  affected: [orders.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: lookup-key-converted-by-the-comparison
  why: Distinct texts become one number.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id
      from {{ ref('stg_orders') }} as o
  after:
    orders: |
      with codes as (select distinct case when method = 'card' then '0' else '' end || order_id as code from {{ source('raw', 'payments') }})
      select o.order_id, c.code
      from {{ ref('stg_orders') }} as o
      left join codes as c on c.code = o.order_id
  verdict: breaking
  affected: [orders.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: looked-up-model-loses-its-grain
  why: The reader was not edited, and its rows multiply.
  before:
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    int_paid: |
      select order_id, sum(amount) as paid from {{ ref('stg_payments') }} group by order_id
    orders: |
      select o.order_id, o.amount, p.paid
      from {{ ref('stg_orders') }} as o
      left join {{ ref('int_paid') }} as p on p.order_id = o.order_id
  after:
    int_paid: |
      select order_id, sum(amount) as paid from {{ ref('stg_payments') }} group by order_id, method
  verdict: breaking
  affected: [int_paid.order_id, int_paid.paid, orders.order_id, orders.amount, orders.paid]
  unaffected: [stg_payments.payment_id, stg_payments.order_id, stg_payments.method, stg_payments.status, stg_payments.amount,
    stg_payments.paid_at, stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: lookup-added-as-the-dedupe-is-removed
  why: The key held only on the old side.
  before:
    stg_customers: |
      select customer_id, trim(name) as customer_name, lower(email) as email, country
      from {{ source('raw', 'customers') }}
    int_last: |
      select customer_id, max(order_id) as order_id from {{ source('raw', 'orders') }} group by 1
    last_orders: |
      select max(order_id) as order_id from {{ ref('int_last') }}
    customers: |
      select c.customer_id
      from {{ ref('stg_customers') }} as c
  after:
    int_last: |
      select customer_id, order_id from {{ source('raw', 'orders') }}
    customers: |
      select c.customer_id, l.order_id
      from {{ ref('stg_customers') }} as c
      left join {{ ref('int_last') }} as l on l.customer_id = c.customer_id
  verdict: breaking
  affected: [int_last.customer_id, int_last.order_id, customers.customer_id]
  unaffected: [stg_customers.customer_id, stg_customers.customer_name, stg_customers.email, stg_customers.country]

- id: lookup-key-changed
  why: Only the looked-up column differs.
  unique: [customers.customer_id]
  before:
    orders: |
      select o.order_id, o.amount, c.country
      from {{ source('raw', 'orders') }} as o
      left join {{ source('raw', 'customers') }} as c on c.customer_id = o.customer_id
  after:
    orders: |
      select o.order_id, o.amount, c.country
      from {{ source('raw', 'orders') }} as o
      left join {{ source('raw', 'customers') }} as c on c.customer_id = o.recipient_id
  verdict: breaking
  affected: [orders.country]
  unaffected: [orders.order_id, orders.amount]

- id: looked-up-table-filtered
  why: Only the looked-up column differs, in a reader that nobody edited.
  unique: [customers.customer_id]
  before:
    stg_customers: |
      select customer_id, trim(name) as customer_name, lower(email) as email, country
      from {{ source('raw', 'customers') }}
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id, o.amount, c.country
      from {{ ref('stg_orders') }} as o
      left join {{ ref('stg_customers') }} as c on c.customer_id = o.customer_id
  after:
    stg_customers: |
      select customer_id, trim(name) as customer_name, lower(email) as email, country
      from {{ source('raw', 'customers') }}
      where status = 'completed'
  verdict: breaking
  affected: [stg_customers.customer_id, stg_customers.customer_name, stg_customers.email, stg_customers.country,
    orders.country]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: lookup-added-to-staging-behind-a-star
  why: The staging model gains a column and keeps its rows.
  unique: [customers.customer_id]
  before:
    stg_sales: |
      select o.order_id, o.amount from {{ source('raw', 'orders') }} as o
    revenue: |
      with sales as (select * from {{ ref('stg_sales') }}) select count(*) as orders, sum(amount) as revenue from sales
  after:
    stg_sales: |
      select o.order_id, o.amount, c.country from {{ source('raw', 'orders') }} as o left join {{ source('raw', 'customers') }} as c on c.customer_id = o.customer_id
  verdict: non-breaking
  affected: []
  unaffected: [stg_sales.order_id, stg_sales.amount, revenue.orders, revenue.revenue]

- id: lookup-with-an-extra-condition
  why: More conditions can only find fewer rows.
  unique: [customers.customer_id]
  before:
    orders: |
      select o.order_id from {{ source('raw', 'orders') }} as o
  after:
    orders: |
      select o.order_id, c.country from {{ source('raw', 'orders') }} as o
      left join {{ source('raw', 'customers') }} as c on c.customer_id = o.customer_id and c.created_at <= o.created_at and c.status <> 'pending'
  verdict: non-breaking
  affected: []
  unaffected: [orders.order_id]

- id: same-table-looked-up-twice
  why: Buyer and recipient each have one row.
  unique: [customers.customer_id]
  before:
    orders: |
      select o.order_id, b.country from {{ source('raw', 'orders') }} as o left join {{ source('raw', 'customers') }} as b on b.customer_id = o.customer_id
  after:
    orders: |
      select o.order_id, b.country, r.country as sent_to from {{ source('raw', 'orders') }} as o
      left join {{ source('raw', 'customers') }} as r on r.customer_id = o.recipient_id
      left join {{ source('raw', 'customers') }} as b on b.customer_id = o.customer_id
  verdict: non-breaking
  affected: []
  unaffected: [orders.order_id, orders.country]

- id: lookup-before-a-fan-out-and-a-full-join
  why: The lookup belongs to one side's column.
  unique: [customers.customer_id]
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    money: |
      select o.order_id, p.amount from {{ ref('stg_orders') }} as o full join {{ ref('stg_payments') }} as p on p.order_id = o.order_id
  after:
    money: |
      select o.order_id, p.amount, c.country from {{ ref('stg_orders') }} as o
      left join {{ source('raw', 'customers') }} as c on c.customer_id = o.customer_id
      full join {{ ref('stg_payments') }} as p on p.order_id = o.order_id
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_payments.payment_id, stg_payments.order_id, stg_payments.method,
    stg_payments.status, stg_payments.amount, stg_payments.paid_at, money.order_id, money.amount]

- id: lookup-to-inner-join-of-two-keyed-tables
  why: An order has one customer, so the join keeps the order's key.
  unique: [orders.order_id, customers.customer_id]
  before:
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    payments: |
      select p.payment_id from {{ ref('stg_payments') }} as p
  after:
    payments: |
      with buyers as (select o.order_id, c.country from {{ source('raw', 'orders') }} as o join {{ source('raw', 'customers') }} as c on c.customer_id = o.customer_id)
      select p.payment_id, b.country from {{ ref('stg_payments') }} as p left join buyers as b on b.order_id = p.order_id
  verdict: non-breaking
  affected: []
  unaffected: [stg_payments.payment_id, stg_payments.order_id, stg_payments.method, stg_payments.status, stg_payments.amount,
    stg_payments.paid_at, payments.payment_id]

- id: lookup-to-a-values-list
  why: The list names each channel once.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id from {{ ref('stg_orders') }} as o
  after:
    orders: |
      select o.order_id, k.kind from {{ ref('stg_orders') }} as o
      left join (values ('web', 'online'), ('app', 'online'), ('store', 'offline')) as k (channel, kind) on k.channel = o.channel
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, orders.order_id]

- id: lookup-to-a-values-list-with-a-repeat
  why: One channel is listed twice.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id from {{ ref('stg_orders') }} as o
  after:
    orders: |
      select o.order_id, k.kind from {{ ref('stg_orders') }} as o
      left join (values ('web', 'online'), ('app', 'online'), ('web', 'offline')) as k (channel, kind) on k.channel = o.channel
  verdict: breaking
  affected: [orders.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: lookup-to-a-key-cast-to-its-own-type
  why: Staging casts the key, as staging models do.
  unique: [customers.customer_id]
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_people: |
      select cast(customer_id as integer) as customer_id, country from {{ source('raw', 'customers') }}
    people: |
      select * from {{ ref('stg_people') }}
    orders: |
      select o.order_id from {{ ref('stg_orders') }} as o
  after:
    orders: |
      select o.order_id, c.country from {{ ref('stg_orders') }} as o left join {{ ref('stg_people') }} as c on c.customer_id = o.customer_id
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_people.customer_id, stg_people.country, orders.order_id, people.customer_id,
    people.country]

- id: lookup-to-a-model-grouped-by-all
  why: The key is the only column that is no aggregate.
  before:
    stg_payments: |
      select payment_id, order_id, method, status, amount, created_at as paid_at
      from {{ source('raw', 'payments') }}
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    int_paid: |
      select order_id, sum(amount) as paid, count(*) as payments from {{ ref('stg_payments') }} group by all having count(*) > 0
    paid: |
      select * from {{ ref('int_paid') }}
    orders: |
      select o.order_id from {{ ref('stg_orders') }} as o
  after:
    orders: |
      select o.order_id, p.* exclude (order_id) from {{ ref('stg_orders') }} as o left join {{ ref('int_paid') }} as p using (order_id)
  verdict: non-breaking
  affected: []
  unaffected: [stg_payments.payment_id, stg_payments.order_id, stg_payments.method, stg_payments.status, stg_payments.amount,
    stg_payments.paid_at, stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, int_paid.order_id, int_paid.paid, int_paid.payments, orders.order_id,
    paid.order_id, paid.paid, paid.payments]

- id: lookup-as-a-right-join
  why: The kept table is written second.
  unique: [customers.customer_id]
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id from {{ ref('stg_orders') }} as o
  after:
    orders: |
      select o.order_id, c.country from {{ source('raw', 'customers') }} as c right join {{ ref('stg_orders') }} as o on c.customer_id = o.customer_id
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, orders.order_id]

- id: lookup-added-in-one-union-branch
  why: The other branch gives NULL.
  unique: [customers.customer_id]
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    stg_refunds: |
      select refund_id, order_id, payment_id, amount
      from {{ source('raw', 'refunds') }}
    moves: |
      select o.order_id from {{ ref('stg_orders') }} as o union all select order_id from {{ ref('stg_refunds') }}
  after:
    moves: |
      select o.order_id, c.country from {{ ref('stg_orders') }} as o left join {{ source('raw', 'customers') }} as c on c.customer_id = o.customer_id
      union all select order_id, null from {{ ref('stg_refunds') }}
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, stg_refunds.refund_id, stg_refunds.order_id, stg_refunds.payment_id,
    stg_refunds.amount, moves.order_id]

- id: lookup-beneath-a-limit
  why: The same five orders are picked.
  unique: [customers.customer_id]
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    top_orders: |
      select o.order_id from {{ ref('stg_orders') }} as o order by o.order_id limit 5
  after:
    top_orders: |
      select o.order_id, c.country from {{ ref('stg_orders') }} as o left join {{ source('raw', 'customers') }} as c on c.customer_id = o.customer_id order by o.order_id limit 5
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, top_orders.order_id]

- id: lookup-to-a-deduplication-with-max-window-and-distinct
  why: DISTINCT over a partition's key and its total leaves one row.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id from {{ ref('stg_orders') }} as o
  after:
    orders: |
      with paid as (select distinct order_id, sum(amount) over (partition by order_id) as paid from {{ source('raw', 'payments') }})
      select o.order_id, p.paid from {{ ref('stg_orders') }} as o left join paid as p on p.order_id = o.order_id
  verdict: non-breaking
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, orders.order_id]

- id: lookup-to-rows-numbered-within-more-than-the-key
  why: Each method keeps a row of its own.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id from {{ ref('stg_orders') }} as o
  after:
    orders: |
      with firsts as (select order_id, payment_id from {{ source('raw', 'payments') }} qualify row_number() over (partition by order_id, method order by payment_id) = 1)
      select o.order_id, f.payment_id from {{ ref('stg_orders') }} as o left join firsts as f on f.order_id = o.order_id
  verdict: breaking
  affected: [orders.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: lookup-to-first-row-or-a-flag
  why: Other rows pass too.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id from {{ ref('stg_orders') }} as o
  after:
    orders: |
      with firsts as (select order_id, payment_id from {{ source('raw', 'payments') }} qualify row_number() over (partition by order_id order by payment_id) = 1 or method = 'card')
      select o.order_id, f.payment_id from {{ ref('stg_orders') }} as o left join firsts as f on f.order_id = o.order_id
  verdict: breaking
  affected: [orders.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: lookup-with-second-key-in-a-list
  why: Two methods may match.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id from {{ ref('stg_orders') }} as o
  after:
    orders: |
      with paid as (select order_id, method, sum(amount) as paid from {{ source('raw', 'payments') }} group by 1, 2)
      select o.order_id, p.paid from {{ ref('stg_orders') }} as o left join paid as p on p.order_id = o.order_id and p.method in ('card', 'paypal')
  verdict: breaking
  affected: [orders.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: lookup-whose-condition-names-one-side-twice
  why: The key is compared with itself.
  unique: [customers.customer_id]
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id from {{ ref('stg_orders') }} as o
  after:
    orders: |
      select o.order_id, c.country from {{ ref('stg_orders') }} as o left join {{ source('raw', 'customers') }} as c on c.customer_id = c.customer_id
  verdict: breaking
  affected: [orders.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: lookup-makes-a-name-ambiguous
  why: Both tables have a status.
  unique: [customers.customer_id]
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select order_id, status from {{ ref('stg_orders') }} as o
  after:
    orders: |
      select order_id, status, country from {{ ref('stg_orders') }} as o left join {{ source('raw', 'customers') }} as c on c.customer_id = o.customer_id
  verdict: breaking
  affected: [orders.order_id, orders.status]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: lookup-captures-an-alias
  why: The filter's name now means the joined table's column.
  unique: [customers.customer_id]
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id, o.channel as name from {{ ref('stg_orders') }} as o where name = 'web'
  after:
    orders: |
      select o.order_id, o.channel as name, c.country from {{ ref('stg_orders') }} as o left join {{ source('raw', 'customers') }} as c on c.customer_id = o.customer_id where name = 'web'
  verdict: breaking
  affected: [orders.order_id, orders.name]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: looked-up-value-fills-an-old-column
  why: The rows stay, and one column changes.
  unique: [customers.customer_id]
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id, o.status from {{ ref('stg_orders') }} as o
  after:
    orders: |
      select o.order_id, coalesce(o.status, c.status) as status from {{ ref('stg_orders') }} as o left join {{ source('raw', 'customers') }} as c on c.customer_id = o.customer_id
  verdict: breaking
  affected: [orders.status]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, orders.order_id]

- id: left-join-from-the-unique-side
  why: The key is on the wrong side.
  unique: [customers.customer_id]
  before:
    customers: |
      select c.customer_id from {{ source('raw', 'customers') }} as c
  after:
    customers: |
      select c.customer_id, o.channel from {{ source('raw', 'customers') }} as c left join {{ source('raw', 'orders') }} as o on o.customer_id = c.customer_id
  verdict: breaking
  affected: [customers.customer_id]
  unaffected: []

- id: lookup-key-cast-to-a-narrower-type
  why: Several amounts round to one integer.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select o.order_id from {{ ref('stg_orders') }} as o
  after:
    orders: |
      with sizes as (select cast(amount / 100 as integer) as size from (select distinct amount from {{ source('raw', 'payments') }}))
      select o.order_id, s.size from {{ ref('stg_orders') }} as o left join sizes as s on s.size = o.customer_id % 3
  verdict: breaking
  affected: [orders.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]
