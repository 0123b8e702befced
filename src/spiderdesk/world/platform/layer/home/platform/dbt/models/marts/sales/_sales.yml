models:
  - name: sales_daily
    description: The company's sales, by day, channel and region. Most other figures are checked against it.
    columns:
      - {name: net_sales, data_tests: [not_null, not_negative]}
      - {name: channel_group, data_tests: [not_null]}
  - name: store_sales_daily
    description: Each store's day, with the manager who ran it on that day.
  - name: category_sales_daily
    description: Sales, cost and gross margin.
  - name: online_sales_hourly
    description: One row for each hour in which something was sold online. A day may have 23 or 25.
    columns:
      - {name: hour_utc, data_tests: [not_null]}
  - name: sales_weekly
    description: Weeks run from Monday to Sunday, and are named as ISO 8601 names them.
  - name: sales_monthly
    columns:
      - {name: average_order, description: Net sales over the number of orders.}
