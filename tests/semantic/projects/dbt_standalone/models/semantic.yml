semantic_models:
  - name: orders
    model: ref('orders')
    defaults: {agg_time_dimension: placed_at}
    entities:
      - {name: purchase, type: primary, expr: order_id}
      - {name: customer, type: foreign, expr: customer_id}
    dimensions:
      - {name: placed_at, type: time, type_params: {time_granularity: day}}
      - {name: status, type: categorical}
      - {name: channel, type: categorical}
      - {name: is_large, type: categorical, expr: amount > 100}
    measures:
      - {name: order_amount, agg: sum, expr: amount}
      - {name: order_cost, agg: sum, expr: cost}
      - {name: order_count, agg: count, expr: order_id, create_metric: true}
      - {name: amount_p90, agg: percentile, expr: amount, agg_params: {percentile: 0.9}}
  - name: customers
    model: ref('customers')
    entities:
      - {name: customer, type: primary, expr: customer_id}
      - {name: region, type: foreign, expr: region_id}
    dimensions:
      - {name: tier, type: categorical}
  - name: regions
    model: ref('regions')
    entities:
      - {name: region, type: primary, expr: region_id}
    dimensions:
      - {name: continent, type: categorical}
  - name: visits
    model: ref('visits')
    defaults: {agg_time_dimension: visited_at}
    entities:
      - {name: visit, type: primary, expr: visit_id}
      - {name: customer, type: foreign, expr: visitor_id}
    dimensions:
      - {name: visited_at, type: time, type_params: {time_granularity: day}}
      - {name: channel, type: categorical}
    measures:
      - {name: visit_count, agg: sum, expr: 1}
  - name: balances
    model: ref('balances')
    defaults: {agg_time_dimension: counted_on}
    entities:
      - {name: balance, type: primary, expr: balance_id}
      - {name: customer, type: foreign, expr: customer_id}
    dimensions:
      - {name: counted_on, type: time, type_params: {time_granularity: day}}
    measures:
      - name: credit
        agg: sum
        non_additive_dimension: {name: counted_on, window_choice: max, window_groupings: [customer]}

metrics:
  - {name: revenue, label: Revenue, type: simple, type_params: {measure: order_amount}}
  - {name: costs, label: Costs, type: simple, type_params: {measure: {name: order_cost, fill_nulls_with: 0}}}
  - {name: large_order_size, label: Large order size, type: simple, type_params: {measure: amount_p90}}
  - {name: open_credit, label: Open credit, type: simple, type_params: {measure: credit}}
  - name: gold_revenue
    label: Gold revenue
    type: simple
    type_params:
      measure: {name: order_amount, filter: "{{ Dimension('purchase__status') }} = 'paid'"}
    filter: "{{ Dimension('customer__tier') }} = 'gold'"
  - name: european_revenue
    label: European revenue
    type: simple
    type_params: {measure: order_amount}
    filter: "{{ Dimension('region__continent', entity_path=['customer']) }} = 'Europe'"
  - name: loyal_revenue
    label: Loyal revenue
    type: simple
    type_params: {measure: order_amount}
    filter: "{{ Metric('order_count', group_by=['customer']) }} > 3"
  - name: large_share
    label: Large share
    type: ratio
    type_params:
      numerator: {name: revenue, filter: "{{ Dimension('purchase__is_large') }}"}
      denominator: revenue
  - name: profit
    label: Profit
    type: derived
    type_params:
      expr: revenue - spent
      metrics: [{name: revenue}, {name: costs, alias: spent}]
  - name: growth
    label: Growth
    type: derived
    type_params:
      expr: revenue - earlier
      metrics: [{name: revenue}, {name: revenue, alias: earlier, offset_window: 1 month}]
  - name: weekly_revenue
    label: Weekly revenue
    type: cumulative
    type_params:
      measure: order_amount
      cumulative_type_params: {window: 7 days}
  - name: visit_to_order
    label: Visit to order
    type: conversion
    type_params:
      conversion_type_params:
        base_measure: visit_count
        conversion_measure: order_count
        entity: customer
        window: 3 days
        constant_properties: [{base_property: channel, conversion_property: channel}]
