models:
  - name: stock_on_hand
    description: All that has been received, less all that has been sold. Returned goods are not sold again.
    columns:
      - {name: sku, data_tests: [unique]}
  - name: carriers_daily
    description: By the day of delivery, which is when a carrier bills us.
