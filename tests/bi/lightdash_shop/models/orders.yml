models:
  - name: orders
    config:
      meta:
        label: Orders
        sql_filter: not is_test
        joins:
          - join: people
            alias: buyer
            sql_on: ${orders.buyer_id} = ${buyer.id}
            relationship: many-to-one
            fields: [public*, code]
          - {join: people, alias: seller, sql_on: "${TABLE}.id = orders.seller_id"}
          - {join: countries, sql_on: "${buyer.code} = ${countries.code}"}
        metrics:
          per_order: {type: number, sql: "${takings} / ${sales}"}
        explores:
          won_orders:
            required_filters: [{stage: Won}]
            additional_dimensions:
              doubled: {type: number, sql: "${amount} * 2"}
    columns:
      - name: id
        meta:
          metrics:
            sales: {type: count_distinct}
      - name: buyer_id
        meta:
          additional_dimensions:
            buyer_name: {type: string, sql: "${buyer.name}"}
      - name: stage
      - name: created
        meta:
          dimension: {type: date, time_intervals: [DAY, MONTH, fiscal]}
      - name: amount
        config:
          meta:
            dimension: {type: number}
            additional_dimensions:
              is_big: {type: boolean, sql: "${amount} > ${ld.parameters.big}"}
              is_small: {type: boolean, sql: "${amount} < {{ var('least') }}"}
            metrics:
              takings: {type: sum, format: usd}
              won: {type: sum, filters: [{stage: Won}]}
              upper: {type: percentile, percentile: 90}
              once: {type: sum_distinct, distinct_keys: [id]}
