models:
  - name: people
    meta: {primary_key: id, sets: {public: {fields: [name, region]}}}
    columns: [{name: id}, {name: name}, {name: region}, {name: code}]
