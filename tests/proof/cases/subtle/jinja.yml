- id: macro-arguments-swapped
  why: The call passes the columns the other way round.
  macros_before: |
    {% macro net(gross, off) %}({{ gross }} - {{ off }}){% endmacro %}
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select order_id, {{ net('amount', 'discount') }} as net from {{ ref('stg_orders') }}
  after:
    orders: |
      select order_id, {{ net('discount', 'amount') }} as net from {{ ref('stg_orders') }}
  verdict: breaking
  affected: [orders.net]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, orders.order_id]

- id: macro-loses-its-parentheses
  why: The caller's product now binds first.
  macros_before: |
    {% macro net(gross, off) %}({{ gross }} - {{ off }}){% endmacro %}
  macros_after: |
    {% macro net(gross, off) %}{{ gross }} - {{ off }}{% endmacro %}
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    cents: |
      select order_id, {{ net('amount', 'discount') }} * 100 as cents from {{ ref('stg_orders') }}
    nets: |
      select order_id, {{ net('amount', 'discount') }} as net from {{ ref('stg_orders') }}
  after: {}
  verdict: breaking
  affected: [cents.cents]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, cents.order_id, nets.order_id, nets.net]

- id: macro-default-changed
  why: Only the caller that relies on the default changes.
  macros_before: |
    {% macro rounded(value, places=1) %}round({{ value }}, {{ places }}){% endmacro %}
  macros_after: |
    {% macro rounded(value, places=0) %}round({{ value }}, {{ places }}){% endmacro %}
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select order_id, {{ rounded('amount') }} as amount, {{ rounded('discount', 1) }} as discount from {{ ref('stg_orders') }}
  after: {}
  verdict: breaking
  affected: [orders.amount]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, orders.order_id, orders.discount]

- id: inner-macro-changed
  why: The edit is two calls away from the model.
  macros_before: |
    {% macro live() %}status <> 'cancelled'{% endmacro %}
    {% macro counted() %}{{ live() }} and amount > 0{% endmacro %}
  macros_after: |
    {% macro live() %}status <> 'returned'{% endmacro %}
    {% macro counted() %}{{ live() }} and amount > 0{% endmacro %}
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select order_id from {{ ref('stg_orders') }} where {{ counted() }}
  after: {}
  verdict: breaking
  affected: [orders.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: set-flag-flipped
  why: The other branch is rendered.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      {% set only_web = false %}
      select order_id from {{ ref('stg_orders') }}
      {% if only_web %}where channel = 'web'{% endif %}
  after:
    orders: |
      {% set only_web = true %}
      select order_id from {{ ref('stg_orders') }}
      {% if only_web %}where channel = 'web'{% endif %}
  verdict: breaking
  affected: [orders.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: whitespace-control-joins-a-comment
  why: The filter is now on the comment's line.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select order_id from {{ ref('stg_orders') }} -- live orders
      {% if true %} where status <> 'cancelled' {% endif %}
  after:
    orders: |
      select order_id from {{ ref('stg_orders') }} -- live orders
      {%- if true %} where status <> 'cancelled' {% endif %}
  verdict: breaking
  affected: [orders.order_id]
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at]

- id: macro-parameters-renamed
  why: The macro renders the same text.
  macros_before: |
    {% macro net(gross, off) %}({{ gross }} - {{ off }}){% endmacro %}
  macros_after: |
    {% macro net(a, b) %}( {{ a }} - {{ b }} ){% endmacro %}
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      select order_id, {{ net('amount', 'discount') }} as net from {{ ref('stg_orders') }}
  after: {}
  verdict: unchanged
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, orders.order_id, orders.net]

- id: literal-moved-to-a-var
  why: The default is the old literal.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    large: |
      select order_id from {{ ref('stg_orders') }} where amount > 100
  after:
    large: |
      select order_id from {{ ref('stg_orders') }} where amount > {{ var('large_order', 100) }}
  verdict: unchanged
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, large.order_id]

- id: loop-items-reordered-in-a-list
  why: The IN list has no order.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    online: |
      {% set channels = ['web', 'app'] %}
      select order_id from {{ ref('stg_orders') }}
      where channel in ({% for c in channels %}'{{ c }}'{{ ', ' if not loop.last }}{% endfor %})
  after:
    online: |
      {% set channels = ['app', 'web'] %}
      select order_id from {{ ref('stg_orders') }}
      where channel in ({% for c in channels %}'{{ c }}'{{ ', ' if not loop.last }}{% endfor %})
  verdict: unchanged
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, online.order_id]

- id: view-made-a-table
  why: The content is the same.
  before:
    stg_orders: |
      select order_id, customer_id, status, channel, amount, discount, created_at as ordered_at
      from {{ source('raw', 'orders') }}
    orders: |
      {{ config(materialized='view') }}
      select order_id from {{ ref('stg_orders') }}
  after:
    orders: |
      {{ config(materialized='table') }}
      select order_id from {{ ref('stg_orders') }}
  verdict: unchanged
  affected: []
  unaffected: [stg_orders.order_id, stg_orders.customer_id, stg_orders.status, stg_orders.channel, stg_orders.amount,
    stg_orders.discount, stg_orders.ordered_at, orders.order_id]
