saved_queries:
  - name: weekly_sales
    config: {meta: {owner: Sales}}
    query_params:
      metrics: [revenue, order_count]
      group_by: ["TimeDimension('metric_time', 'week')", "Dimension('customer__tier')"]
      where: ["{{ Dimension('purchase__channel') }} <> 'test'"]
    exports:
      - {name: weekly_sales_table, config: {export_as: table, schema: exports}}

exposures:
  - name: finance_board
    type: dashboard
    url: https://example.com/finance
    owner: {name: Finance}
    depends_on: ["metric('profit')"]
