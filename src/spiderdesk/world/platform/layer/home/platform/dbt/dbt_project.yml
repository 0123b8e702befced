name: larkfell
profile: larkfell

vars:
  head_office_zone: America/Denver
  first_day: "2023-12-01"
  # Orders are cancelled, corrected and deleted for up to five days.
  lookback_days: 7

flags:
  send_anonymous_usage_stats: false

models:
  larkfell:
    staging:
      +schema: staging
      +materialized: view
    intermediate:
      +schema: intermediate
      +materialized: view
    core:
      +schema: core
      +materialized: table
      +grants: {select: [reporting]}
    marts:
      +schema: marts
      +materialized: table
      +grants: {select: [reporting]}

seeds:
  larkfell:
    +schema: reference
