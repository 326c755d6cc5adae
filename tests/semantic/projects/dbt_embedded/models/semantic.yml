models:
  - name: orders
    semantic_model: {enabled: true}
    agg_time_dimension: placed_at
    columns:
      - {name: order_id, entity: {name: purchase, type: primary}}
      - {name: customer_id, entity: {name: customer, type: foreign}}
      - {name: placed_at, granularity: day, dimension: {type: time}}
      - {name: status, dimension: categorical}
      - {name: channel, dimension: categorical}
    derived_semantics:
      dimensions:
        - {name: is_large, type: categorical, expr: amount > 100}
    metrics:
      - {name: revenue, label: Revenue, type: simple, agg: sum, expr: amount}
      - {name: costs, label: Costs, type: simple, agg: sum, expr: cost, fill_nulls_with: 0}
      - {name: order_count, label: Orders, type: simple, agg: count, expr: order_id}
      - name: large_order_size
        label: Large order size
        type: simple
        agg: percentile
        expr: amount
        percentile: 0.9
        percentile_type: continuous
      - name: gold_revenue
        label: Gold revenue
        type: simple
        agg: sum
        expr: amount
        filter: "{{ Dimension('customer__tier') }} = 'gold' and {{ Dimension('purchase__status') }} = 'paid'"
      - name: european_revenue
        label: European revenue
        type: simple
        agg: sum
        expr: amount
        filter: "{{ Dimension('region__continent', entity_path=['customer']) }} = 'Europe'"
      - name: loyal_revenue
        label: Loyal revenue
        type: simple
        agg: sum
        expr: amount
        filter: "{{ Metric('order_count', group_by=['customer']) }} > 3"
      - {name: weekly_revenue, label: Weekly revenue, type: cumulative, input_metric: revenue, window: 7 days}
  - name: customers
    semantic_model: true
    columns:
      - {name: customer_id, entity: {name: customer, type: primary}}
      - {name: region_id, entity: {name: region, type: foreign}}
      - {name: tier, dimension: categorical}
  - name: regions
    semantic_model: true
    columns:
      - {name: region_id, entity: {name: region, type: primary}}
      - {name: continent, dimension: categorical}
  - name: visits
    semantic_model: true
    agg_time_dimension: visited_at
    columns:
      - {name: visit_id, entity: {name: visit, type: primary}}
      - {name: visitor_id, entity: {name: customer, type: foreign}}
      - {name: visited_at, granularity: day, dimension: {type: time}}
      - {name: channel, dimension: categorical}
    metrics:
      - {name: visit_count, label: Visits, type: simple, agg: sum, expr: 1}
  - name: balances
    semantic_model: true
    agg_time_dimension: counted_on
    columns:
      - {name: balance_id, entity: {name: balance, type: primary}}
      - {name: customer_id, entity: {name: customer, type: foreign}}
      - {name: counted_on, granularity: day, dimension: {type: time}}
    metrics:
      - name: open_credit
        label: Open credit
        type: simple
        agg: sum
        expr: credit
        non_additive_dimension: {name: counted_on, window_agg: max, group_by: [customer]}

metrics:
  - name: large_share
    label: Large share
    type: ratio
    numerator: {name: revenue, filter: "{{ Dimension('purchase__is_large') }}"}
    denominator: revenue
  - name: profit
    label: Profit
    type: derived
    expr: revenue - spent
    input_metrics: [{name: revenue}, {name: costs, alias: spent}]
  - name: growth
    label: Growth
    type: derived
    expr: revenue - earlier
    input_metrics: [{name: revenue}, {name: revenue, alias: earlier, offset_window: 1 month}]
  - name: visit_to_order
    label: Visit to order
    type: conversion
    base_metric: visit_count
    conversion_metric: order_count
    entity: customer
    window: 3 days
    calculation: conversion_rate
    constant_properties: [{base_property: channel, conversion_property: channel}]
