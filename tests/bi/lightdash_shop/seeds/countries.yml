seeds:
  - name: countries
    columns: [{name: code}, {name: country}]
