cubes:
  - name: orders
    sql_table: shop.orders
    joins:
      - {name: customers, relationship: many_to_one, sql: "{CUBE}.buyer_id = {customers}.customer_id"}
      - {name: items, relationship: one_to_many, sql: "{CUBE.id} = {items.order_id}"}
    dimensions:
      - {name: id, type: number, sql: order_id, primary_key: true}
      - {name: status, type: string, sql: "lower({CUBE}.state)"}
      - {name: placed_at, type: time, sql: placed_at}
      - {name: item_count, type: number, sql: "{items.count}", sub_query: true}
      - name: size
        type: string
        case:
          when: [{sql: "{CUBE}.weight > 10", label: heavy}]
          else: {label: light}
    segments:
      - {name: online, sql: "{CUBE}.channel = 'web'"}
    measures:
      - {name: count, type: count}
      - {name: revenue, type: sum, sql: amount, title: Revenue, format: currency}
      - {name: paid_revenue, type: sum, sql: amount, filters: [{sql: "{status} = 'paid'"}]}
      - {name: basket, type: number, sql: "{revenue} / nullif({CUBE.count}, 0)"}
      - {name: weekly_revenue, type: sum, sql: amount, rolling_window: {trailing: 7 day} }
      - {name: gold_revenue, type: sum, sql: amount, filters: [{sql: "{customers.tier} = 'gold'"}]}
      - {name: average_items, type: avg, sql: "{item_count}"}
    pre_aggregations:
      - {name: daily, measures: [CUBE.revenue], dimensions: [customers.tier], time_dimension: placed_at, granularity: day}

  - name: items
    sql: SELECT item_id, parent_id, price * quantity AS worth FROM shop.items WHERE NOT is_gift
    dimensions:
      - {name: id, type: number, sql: item_id, primary_key: true}
      - {name: order_id, type: number, sql: parent_id}
    measures:
      - {name: count, type: count}
      - {name: worth, type: sum, sql: worth}

  - name: recent_orders
    extends: orders
    sql: >
      SELECT * FROM shop.orders
      WHERE archived_at IS NULL AND {FILTER_PARAMS.recent_orders.placed_at.filter('shipped_at')}
    measures:
      - {name: revenue, type: sum, sql: net_amount}
