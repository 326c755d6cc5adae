contentType: dashboard
name: Finance overview
slug: board
tiles:
  - {type: saved_chart, tileSlug: monthly, x: 0, properties: {chartSlug: monthly}}
  - {type: saved_chart, tileSlug: countries, properties: {chartSlug: countries}}
  - {type: sql_chart, properties: {chartSlug: notes}}
  - {type: markdown, properties: {content: Hello}}
filters:
  dimensions:
    - operator: equals
      target: {fieldId: buyer_region, tableName: buyer}
      tileTargets: {countries: false}
