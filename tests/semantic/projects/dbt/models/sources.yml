sources:
  - name: raw
    tables: [{name: orders}, {name: customers}, {name: regions}, {name: visits}, {name: balances}]
