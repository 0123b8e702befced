models:
  - name: revenue_daily
    description: Net sales and shipping, less the refunds made on the day.
  - name: tax_monthly
    description: Sales tax collected, less that refunded.
  - name: payout_reconciliation
    description: The payment provider's payouts against our own records. `difference` should be 0.
    columns:
      - {name: day, data_tests: [unique]}
  - name: budget_vs_actual
    columns:
      - {name: budget, data_tests: [not_null]}
