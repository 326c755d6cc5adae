consumers:
  - {name: ledger_export, type: export, owner: Finance, reads: [orders.cost, monthly_revenue]}
