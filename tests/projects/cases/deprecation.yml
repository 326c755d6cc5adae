# Removing a model or version that has a `deprecation_date`. Model-labelled.
- id: deprecated-version-removed-past
  why: The version was announced as gone long ago, and nothing reads it.
  shop: true
  before: &versions
    models/spend_v1.sql: &sum select customer_id, sum(amount) as revenue from {{ source('raw', 'orders') }} group by 1
    models/spend_v2.sql: &avg select customer_id, avg(amount) as revenue from {{ source('raw', 'orders') }} group by 1
    models/spend.yml: "models: [{name: spend, latest_version: 2, versions: [{v: 1, deprecation_date: 2020-01-01}, {v: 2}]}]"
  after: &first_removed
    models/spend_v1.sql: null
    models/spend.yml: "models: [{name: spend, latest_version: 2, versions: [{v: 2}]}]"
  verdict: passes
  says: ["2020-01-01, has passed, and nothing reads it"]

- id: deprecated-version-removed-early
  why: Readers outside were promised more time.
  shop: true
  before: &future
    <<: *versions
    models/spend.yml: "models: [{name: spend, versions: [{v: 1, deprecation_date: '2999-01-01 09:30:00+02:00'}, {v: 2}]}]"
  after: *first_removed
  verdict: fails
  says: ["2999-01-01 09:30+02:00, has not come yet"]

- id: deprecated-version-disabled-and-backdated
  why: The date is the old side's.
  shop: true
  before: *future
  after:
    models/spend.yml: |
      models: [{name: spend, versions: [{v: 1, deprecation_date: 2020-01-01, config: {enabled: false}}, {v: 2}]}]
  verdict: fails

- id: deprecation-date-moved-into-the-past
  why: No data changes, but the next change could remove the version.
  shop: true
  before: *future
  after: *versions
  verdict: passes
  says: [deprecation-backdated]

- id: deprecation-date-postponed
  why: More time harms nobody.
  shop: true
  before: *versions
  after: *future
  verdict: passes
  never_says: [deprecation-backdated]

- id: deprecation-date-of-the-model-is-not-its-versions
  why: dbt ignores the date of a model that has versions.
  confirmed: dbt parse, whose manifest has no date for either version
  shop: true
  before:
    <<: *versions
    models/spend.yml: "models: [{name: spend, deprecation_date: 2020-01-01, versions: [{v: 1}, {v: 2}]}]"
  after: *first_removed
  verdict: fails

- id: deprecation-date-unreadable
  why: There is no such day.
  shop: true
  before:
    <<: *versions
    models/spend.yml: "models: [{name: spend, versions: [{v: 1, deprecation_date: 2020-13-45}, {v: 2}]}]"
  after: *first_removed
  verdict: fails
  says: [cannot be read]

- id: deprecated-version-read-by-a-model
  why: Its reader stays.
  shop: true
  before: &with_reader
    <<: *versions
    models/report.sql: select customer_id, revenue from {{ ref('spend', v=1) }}
  after: *first_removed
  verdict: fails
  says: [still read by model report]

- id: deprecated-version-read-by-its-table-name
  why: The reader drops the ref and keeps the table, which nothing builds any more.
  shop: true
  before: *with_reader
  after:
    <<: *first_removed
    models/report.sql: select customer_id, revenue from main.spend_v1
  verdict: fails
  says: [still read by model report]

- id: deprecated-version-whose-reader-gets-other-values
  why: The removal is fine, and the reader's revenue becomes an average.
  shop: true
  before: *with_reader
  after:
    <<: *first_removed
    models/report.sql: select customer_id, revenue from {{ ref('spend', v=2) }}
  verdict: fails
  says: [report.revenue, nothing reads it any more]

- id: deprecated-version-whose-reader-keeps-its-values
  why: The reader moves, and reads only what both versions have alike.
  shop: true
  before:
    <<: *versions
    models/report.sql: select customer_id from {{ ref('spend', v=1) }}
  after:
    <<: *first_removed
    models/report.sql: select customer_id from {{ ref('spend', v=2) }}
  verdict: passes

- id: deprecated-version-read-by-an-exposure
  why: The dashboard stays.
  shop: true
  before:
    <<: *versions
    models/board.yml: |
      exposures: [{name: board, type: dashboard, owner: {name: Finance}, depends_on: ["ref('spend', v=1)"]}]
  after: *first_removed
  verdict: fails
  says: [still read by exposure board]

- id: deprecated-model-read-by-a-looker-view
  why: The view names the table, and stays.
  shop: true
  before:
    <<: *versions
    looker/spend.view.lkml: |
      view: spend {
        sql_table_name: main.spend_v1 ;;
        measure: revenue { type: sum sql: ${TABLE}.revenue ;; }
      }
  after: *first_removed
  verdict: fails
  says: [still read by view spend]

- id: deprecated-latest-version-followed-by-a-model
  why: The unedited reader moves to the other version, and its revenue becomes an average.
  shop: true
  before:
    <<: *versions
    models/spend.yml: &first_is_latest |
      models: [{name: spend, latest_version: 1, versions: [{v: 1, deprecation_date: 2020-01-01}, {v: 2}]}]
    models/report.sql: select customer_id, revenue from {{ ref('spend') }}
  after: *first_removed
  verdict: fails
  says: [other results in model report]

- id: deprecated-latest-version-followed-by-an-exposure
  why: The same for a dashboard.
  shop: true
  before:
    <<: *versions
    models/spend.yml: *first_is_latest
    models/board.yml: |
      exposures: [{name: board, type: dashboard, owner: {name: Finance}, depends_on: ["ref('spend')"]}]
  after: *first_removed
  verdict: fails

- id: deprecated-version-whose-exposure-moves
  why: The dashboard's owner has moved it to the next version.
  shop: true
  before:
    <<: *versions
    models/board.yml: |
      exposures: [{name: board, type: dashboard, owner: {name: Finance}, depends_on: ["ref('spend', v=1)"]}]
  after:
    <<: *first_removed
    models/board.yml: |
      exposures: [{name: board, type: dashboard, owner: {name: Finance}, depends_on: ["ref('spend', v=2)"]}]
  verdict: passes

- id: deprecated-version-whose-reader-moves-and-is-edited
  why: The edit to a column that nothing reads must not hide what the move does to another.
  shop: true
  before:
    <<: *versions
    models/spend.yml: *first_is_latest
    models/int_report.sql: select 1 as idle, revenue from {{ ref('spend') }}
    models/report.sql: select revenue from {{ ref('int_report') }}
  after:
    <<: *first_removed
    models/int_report.sql: select 2 as idle, revenue from {{ ref('spend') }}
  verdict: fails

- id: deprecated-version-hands-its-table-to-another
  why: Queries of the shared name keep running, and get an average.
  shop: true
  before:
    models/spend_v1.sql: *sum
    models/spend.yml: "models: [{name: spend, versions: [{v: 1, deprecation_date: 2020-01-01, config: {alias: spend}}]}]"
  after:
    models/spend_v1.sql: null
    models/spend_v2.sql: *avg
    models/spend.yml: "models: [{name: spend, versions: [{v: 2, config: {alias: spend}}]}]"
  verdict: fails

- id: deprecated-versions-all-removed-with-their-view
  why: The shared name goes with the last version.
  shop: true
  before: &with_view
    <<: *versions
    models/other.sql: select 1 as one
    models/spend.yml: |
      models:
        - name: spend
          config: {latest_version_pointer: {enabled: true}}
          versions: [{v: 1, deprecation_date: 2020-01-01}, {v: 2, deprecation_date: 2021-01-01}]
  after: {models/spend_v1.sql: null, models/spend_v2.sql: null, models/spend.yml: null}
  verdict: passes

- id: deprecated-latest-version-takes-the-view-along
  why: The model lives on, and nobody announced the end of its shared name.
  shop: true
  before: *with_view
  after:
    models/spend_v2.sql: null
    models/spend.yml: "models: [{name: spend, versions: [{v: 1, deprecation_date: 2020-01-01}]}]"
  verdict: fails

- id: deprecated-public-model-removed-with-its-staging-model
  why: The date may come from a template, and what only fed the model goes with it.
  shop: true
  before: &staged
    models/other.sql: select 1 as one
    models/stg_paid.sql: select customer_id, amount from {{ source('raw', 'orders') }}
    models/marts/spend.sql: select customer_id, amount from {{ ref('stg_paid') }}
    models/spend.yml: |
      models: [{name: spend, access: public, deprecation_date: "{{ var('end', '2020-01-01T10:00:00Z') }}"}]
  after: &unstaged {models/stg_paid.sql: null, models/marts/spend.sql: null, models/spend.yml: null}
  verdict: passes

- id: deprecated-model-takes-an-undeprecated-reader-along
  why: The date is no excuse for the mart that read it.
  shop: true
  before:
    <<: *staged
    models/spend.yml: "models: [{name: stg_paid, deprecation_date: 2020-01-01}]"
  after: *unstaged
  verdict: fails

- id: deprecated-staging-model-removed-early-with-no-effect
  why: A date does not protect a model that is no target.
  shop: true
  before:
    <<: *staged
    models/spend.yml: "models: [{name: stg_paid, deprecation_date: 2999-01-01}]"
  after:
    models/stg_paid.sql: null
    models/spend.yml: null
    models/marts/spend.sql: select customer_id, amount from {{ source('raw', 'orders') }}
  verdict: passes

- id: deprecated-model-named-like-its-source
  why: The source is another table, and the date is in one of the forms that dbt accepts.
  shop: true
  before:
    models/orders.sql: *sum
    models/other.sql: *avg
    models/orders.yml: "models: [{name: orders, deprecation_date: Jan 5 2020}]"
  after: {models/orders.sql: null, models/orders.yml: null}
  verdict: passes

- id: deprecated-version-read-by-a-query-in-a-template
  why: The ref stays, although no column comes from it.
  shop: true
  before:
    <<: *versions
    models/report.sql: "{% do run_query('select 1 from ' ~ ref('spend', v=1)) %} select 1 as one"
  after: *first_removed
  verdict: fails
  says: [still read by model report]

- id: deprecated-version-spelled-out-in-a-hook
  why: The hook reads a table that nothing builds any more.
  shop: true
  before:
    <<: *versions
    models/report.sql: "{{ config(post_hook='insert into audit select * from main.spend_v1') }} select 1 as one"
  after: *first_removed
  verdict: fails
  says: [still read by model report]

- id: deprecated-latest-version-whose-follower-has-another-finding
  why: The reader's weaker access does not tell that its revenue becomes an average.
  shop: true
  before:
    <<: *versions
    models/spend.yml: *first_is_latest
    models/report.sql: select customer_id, revenue from {{ ref('spend') }}
    models/report.yml: "models: [{name: report, access: public}]"
  after: {<<: *first_removed, models/report.yml: null}
  verdict: fails
  says: [other results in model report]
