parameters:
  big: {label: Big, default: 100, options: [100, 500]}
custom_granularities:
  fiscal: {label: Fiscal year, sql: "date_trunc('year', ${COLUMN} + interval '3 months')"}
