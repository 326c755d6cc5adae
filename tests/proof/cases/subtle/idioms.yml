# Rewrites that the comparison tries only when the plain forms differ, each with its near misses.

- id: distinct-under-in-removed
  before:
    m: |
      select order_id from {{ source('raw', 'orders') }} where order_id in (select distinct order_id from
      {{ source('raw', 'payments') }})
  after:
    m: |
      select order_id from {{ source('raw', 'orders') }} where order_id in (select order_id from
      {{ source('raw', 'payments') }})
  verdict: unchanged
  affected: []
  unaffected: []

- id: distinct-in-union-branch-removed
  before:
    m: |
      select distinct order_id from {{ source('raw', 'payments') }} union select order_id from
      {{ source('raw', 'refunds') }}
  after:
    m: |
      select order_id from {{ source('raw', 'payments') }} union select order_id from {{ source('raw', 'refunds') }}
  verdict: unchanged
  affected: []
  unaffected: []

- id: distinct-after-group-removed
  before:
    m: |
      select distinct customer_id, sum(amount) as t from {{ source('raw', 'orders') }} group by 1
  after:
    m: |
      select customer_id, sum(amount) as t from {{ source('raw', 'orders') }} group by 1
  verdict: unchanged
  affected: []
  unaffected: []

- id: distinct-over-union-removed
  before:
    m: |
      select distinct order_id from (select order_id from {{ source('raw', 'payments') }} union select order_id from
      {{ source('raw', 'refunds') }}) s
  after:
    m: |
      select order_id from {{ source('raw', 'payments') }} union select order_id from {{ source('raw', 'refunds') }}
  verdict: unchanged
  affected: []
  unaffected: []

- id: sum-case-to-filter
  before:
    m: |
      select customer_id, sum(case when status='completed' then amount end) as t from {{ source('raw', 'orders') }}
      group by 1
  after:
    m: |
      select customer_id, sum(amount) filter (where status='completed') as t from {{ source('raw', 'orders') }} group
      by 1
  verdict: unchanged
  affected: []
  unaffected: []

- id: count-case-to-filter
  before:
    m: |
      select customer_id, count(case when status='completed' then 1 end) as t from {{ source('raw', 'orders') }} group
      by 1
  after:
    m: |
      select customer_id, count(*) filter (where status='completed') as t from {{ source('raw', 'orders') }} group by
      1
  verdict: unchanged
  affected: []
  unaffected: []

- id: case-null-to-coalesce
  before:
    m: |
      select case when discount is null then 0 else discount end as d from {{ source('raw', 'orders') }}
  after:
    m: |
      select coalesce(discount,0) as d from {{ source('raw', 'orders') }}
  verdict: unchanged
  affected: []
  unaffected: []

- id: first-operand-of-coalesce-flattened
  before:
    m: |
      select coalesce(coalesce(amount, discount), 0) as d from {{ source('raw', 'orders') }}
  after:
    m: |
      select coalesce(amount, discount, 0) as d from {{ source('raw', 'orders') }}
  verdict: unchanged
  affected: []
  unaffected: []

- id: is-true-removed-from-a-filter
  before:
    m: |
      select order_id from {{ source('raw', 'orders') }} where is_gift is true
  after:
    m: |
      select order_id from {{ source('raw', 'orders') }} where is_gift
  verdict: unchanged
  affected: []
  unaffected: []

- id: equals-false-to-not
  before:
    m: |
      select order_id from {{ source('raw', 'orders') }} where is_gift = false
  after:
    m: |
      select order_id from {{ source('raw', 'orders') }} where not is_gift
  verdict: unchanged
  affected: []
  unaffected: []

- id: row-number-at-most-one
  before:
    m: |
      select order_id from {{ source('raw', 'payments') }} qualify row_number() over (partition by order_id order by
      payment_id) = 1
  after:
    m: |
      select order_id from {{ source('raw', 'payments') }} qualify row_number() over (partition by order_id order by
      payment_id) <= 1
  verdict: unchanged
  affected: []
  unaffected: []

- id: scalar-subquery-to-cross-join
  before:
    m: |
      select order_id, amount / (select sum(amount) from {{ source('raw', 'orders') }}) as s from
      {{ source('raw', 'orders') }}
  after:
    m: |
      with a as (select sum(amount) as v from {{ source('raw', 'orders') }}) select order_id, amount / a.v as s from
      {{ source('raw', 'orders') }} cross join a
  verdict: unchanged
  affected: []
  unaffected: []

- id: semi-to-in
  before:
    m: |
      select order_id from {{ source('raw', 'orders') }} where order_id in (select order_id from
      {{ source('raw', 'payments') }})
  after:
    m: |
      select order_id from {{ source('raw', 'orders') }} semi join {{ source('raw', 'payments') }} using (order_id)
  verdict: unchanged
  affected: []
  unaffected: []

- id: disjoint-case-reordered
  before:
    m: |
      select case status when 'completed' then 1 when 'pending' then 2 else 0 end as x from
      {{ source('raw', 'orders') }}
  after:
    m: |
      select case status when 'pending' then 2 when 'completed' then 1 else 0 end as x from
      {{ source('raw', 'orders') }}
  verdict: unchanged
  affected: []
  unaffected: []

- id: lag-by-one-written-out
  before:
    m: |
      select order_id, lag(amount) over (order by order_id, amount) as x from {{ source('raw', 'orders') }}
  after:
    m: |
      select order_id, lag(amount, 1) over (order by order_id, amount) as x from {{ source('raw', 'orders') }}
  verdict: unchanged
  affected: []
  unaffected: []

- id: filter-moved-upstream-of-union
  before:
    u: |
      select order_id, amount from {{ source('raw', 'payments') }} union all select order_id, amount from
      {{ source('raw', 'refunds') }}
    m: |
      select * from {{ ref('u') }} where amount > 0
  after:
    u: |
      select order_id, amount from {{ source('raw', 'payments') }} where amount > 0 union all select order_id, amount
      from {{ source('raw', 'refunds') }} where amount > 0
    m: |
      select * from {{ ref('u') }}
  verdict: non-breaking
  affected: [u.amount, u.order_id]
  unaffected: []

- id: true-or-false-case-in-a-filter
  before:
    m: |
      select order_id from {{ source('raw', 'orders') }} where (case when amount > 10 then true else false end)
  after:
    m: |
      select order_id from {{ source('raw', 'orders') }} where amount > 10
  verdict: unchanged
  affected: []
  unaffected: []

- id: qualify-to-an-excluded-row-number
  before:
    s: |
      select * from {{ source('raw', 'payments') }} qualify row_number() over (partition by order_id order by
      payment_id) = 1
    m: |
      select * from {{ ref('s') }}
  after:
    s: |
      with r as (select *, row_number() over (partition by order_id order by payment_id) as rn from
      {{ source('raw', 'payments') }}) select * exclude (rn) from r where rn = 1
  verdict: unchanged
  affected: []
  unaffected: []

- id: excluded-row-number-renamed
  before:
    s: |
      with r as (select *, row_number() over (partition by order_id order by payment_id) as rn from
      {{ source('raw', 'payments') }}) select * exclude (rn) from r where rn = 1
    m: |
      select * from {{ ref('s') }}
  after:
    s: |
      with r as (select *, row_number() over (partition by order_id order by payment_id) as n from
      {{ source('raw', 'payments') }}) select * exclude (n) from r where n = 1
  verdict: unchanged
  affected: []
  unaffected: []

- id: coalesce-nested-other-order
  before:
    m: |
      select coalesce(amount, coalesce(discount, 0)) as d from {{ source('raw', 'orders') }}
  after:
    m: |
      select coalesce(coalesce(discount, amount), 0) as d from {{ source('raw', 'orders') }}
  verdict: breaking
  affected: [m.d]
  unaffected: []

- id: case-null-other-column
  before:
    m: |
      select case when discount is null then 0 else amount end as d from {{ source('raw', 'orders') }}
  after:
    m: |
      select coalesce(amount,0) as d from {{ source('raw', 'orders') }}
  verdict: breaking
  affected: [m.d]
  unaffected: []

- id: true-or-false-case-to-a-nullable-test
  before:
    m: |
      select case when discount > 0 then true else false end as d from {{ source('raw', 'orders') }}
  after:
    m: |
      select discount > 0 as d from {{ source('raw', 'orders') }}
  verdict: breaking
  affected: [m.d]
  unaffected: []

- id: not-in-to-not-exists
  before:
    m: |
      select order_id from {{ source('raw', 'orders') }} where order_id not in (select order_id from
      {{ source('raw', 'payments') }})
  after:
    m: |
      select order_id from {{ source('raw', 'orders') }} o where not exists (select 1 from
      {{ source('raw', 'payments') }} p where p.order_id = o.order_id)
  verdict: breaking
  affected: [m.order_id]
  unaffected: []

- id: selected-in-to-exists
  before:
    m: |
      select order_id, order_id in (select order_id from {{ source('raw', 'payments') }}) as x from
      {{ source('raw', 'orders') }}
  after:
    m: |
      select order_id, exists (select 1 from {{ source('raw', 'payments') }} p where p.order_id = o.order_id) as x
      from {{ source('raw', 'orders') }} o
  verdict: breaking
  affected: [m.x]
  unaffected: []

- id: number-compared-with-true
  before:
    m: |
      select item_id from {{ source('raw', 'order_items') }} where quantity = true
  after:
    m: |
      select item_id from {{ source('raw', 'order_items') }} where quantity
  verdict: breaking
  affected: [m.item_id]
  unaffected: []

- id: push-past-window
  before:
    m: |
      select * from (select order_id, count(*) over () as n from (select order_id from {{ source('raw', 'payments') }}
      union all select order_id from {{ source('raw', 'refunds') }})) where order_id > 9
  after:
    m: |
      select order_id, count(*) over () as n from (select order_id from {{ source('raw', 'payments') }} where order_id
      > 9 union all select order_id from {{ source('raw', 'refunds') }} where order_id > 9)
  verdict: breaking
  affected: [m.n]
  unaffected: []

- id: push-with-second-use
  before:
    m: |
      with u as (select order_id from {{ source('raw', 'payments') }} union all select order_id from
      {{ source('raw', 'refunds') }}) select order_id, (select count(*) from u) as n from u where order_id > 9
  after:
    m: |
      with u as (select order_id from {{ source('raw', 'payments') }} where order_id > 9 union all select order_id
      from {{ source('raw', 'refunds') }} where order_id > 9) select order_id, (select count(*) from u) as n from u
  verdict: breaking
  affected: [m.n]
  unaffected: []

- id: push-past-limit-in-branch
  before:
    m: |
      select * from ((select order_id from {{ source('raw', 'payments') }} order by 1 limit 20) union all select
      order_id from {{ source('raw', 'refunds') }}) where order_id > 9
  after:
    m: |
      (select order_id from {{ source('raw', 'payments') }} where order_id > 9 order by 1 limit 20) union all select
      order_id from {{ source('raw', 'refunds') }} where order_id > 9
  verdict: breaking
  affected: [m.order_id]
  unaffected: []

- id: sum-with-else-zero-to-filter
  before:
    m: |
      select customer_id, sum(case when status='completed' then amount else 0 end) as t from
      {{ source('raw', 'orders') }} group by 1
  after:
    m: |
      select customer_id, sum(amount) filter (where status='completed') as t from {{ source('raw', 'orders') }} group
      by 1
  verdict: breaking
  affected: [m.t]
  unaffected: []

- id: distinct-without-key
  before:
    m: |
      select distinct sum(amount) as t from {{ source('raw', 'orders') }} group by order_id
  after:
    m: |
      select sum(amount) as t from {{ source('raw', 'orders') }} group by order_id
  verdict: breaking
  affected: [m.t]
  unaffected: []

- id: distinct-over-rollup
  before:
    m: |
      select distinct status from {{ source('raw', 'orders') }} group by rollup(status)
  after:
    m: |
      select status from {{ source('raw', 'orders') }} group by rollup(status)
  verdict: breaking
  affected: [m.status]
  unaffected: []

- id: distinct-in-union-all-branch
  before:
    m: |
      select distinct order_id from {{ source('raw', 'payments') }} union all select order_id from
      {{ source('raw', 'refunds') }}
  after:
    m: |
      select order_id from {{ source('raw', 'payments') }} union all select order_id from
      {{ source('raw', 'refunds') }}
  verdict: breaking
  affected: [m.order_id]
  unaffected: []

- id: distinct-over-unnest-of-groups
  before:
    m: |
      select distinct status, unnest([1,1]) as u from {{ source('raw', 'orders') }} group by status
  after:
    m: |
      select status, unnest([1,1]) as u from {{ source('raw', 'orders') }} group by status
  verdict: breaking
  affected: [m.status, m.u]
  unaffected: []

- id: distinct-removed-under-in-and-limit
  before:
    m: |
      select order_id from {{ source('raw', 'orders') }} where order_id in (select distinct order_id from
      {{ source('raw', 'payments') }} order by 1 limit 9)
  after:
    m: |
      select order_id from {{ source('raw', 'orders') }} where order_id in (select order_id from
      {{ source('raw', 'payments') }} order by 1 limit 9)
  verdict: breaking
  affected: [m.order_id]
  unaffected: []

- id: distinct-after-left-join-of-groups
  before:
    m: |
      select distinct a.status from (select status from {{ source('raw', 'orders') }} group by 1) a left join
      {{ source('raw', 'payments') }} p on p.status=a.status
  after:
    m: |
      select a.status from (select status from {{ source('raw', 'orders') }} group by 1) a left join
      {{ source('raw', 'payments') }} p on p.status=a.status
  verdict: breaking
  affected: [m.status]
  unaffected: []

- id: distinct-after-full-join-of-groups
  before:
    m: |
      select distinct a.status, p.status as b from (select status from {{ source('raw', 'orders') }} group by 1) a
      full join (select status from {{ source('raw', 'payments') }} group by 1) p on p.status=a.status
  after:
    m: |
      select a.status, p.status as b from (select status from {{ source('raw', 'orders') }} group by 1) a full join
      (select status from {{ source('raw', 'payments') }} group by 1) p on p.status=a.status
  verdict: breaking
  affected: [m.b, m.status]
  unaffected: []

- id: case-repeated-literal
  before:
    m: |
      select case status when 'completed' then 1 when 'completed' then 2 end as x from {{ source('raw', 'orders') }}
  after:
    m: |
      select case status when 'completed' then 2 when 'completed' then 1 end as x from {{ source('raw', 'orders') }}
  verdict: breaking
  affected: [m.x]
  unaffected: []

- id: case-two-subjects
  before:
    m: |
      select case when status = 'completed' then 1 when channel = 'web' then 2 end as x from
      {{ source('raw', 'orders') }}
  after:
    m: |
      select case when channel = 'web' then 2 when status = 'completed' then 1 end as x from
      {{ source('raw', 'orders') }}
  verdict: breaking
  affected: [m.x]
  unaffected: []

- id: row-number-at-most-two
  before:
    m: |
      select order_id from {{ source('raw', 'payments') }} qualify row_number() over (partition by order_id order by
      payment_id) <= 2
  after:
    m: |
      select order_id from {{ source('raw', 'payments') }} qualify row_number() over (partition by order_id order by
      payment_id) = 2
  verdict: breaking
  affected: [m.order_id]
  unaffected: []
