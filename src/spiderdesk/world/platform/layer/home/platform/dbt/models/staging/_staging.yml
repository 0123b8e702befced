models:
  - name: stg_shop__customers
    columns:
      - {name: customer_id, data_tests: [unique, not_null]}
  - name: stg_shop__orders
    description: Online orders that have not been deleted, whatever their status.
    columns:
      - name: status
        data_tests:
          - accepted_values:
              arguments: {values: [paid, shipped, delivered, cancelled]}
  - name: stg_shop__payments
    description: Money that was really taken. Failed and voided attempts are left out.
  - name: stg_shop__products
    columns:
      - {name: sku, data_tests: [unique, not_null]}
      - {name: barcode, data_tests: [unique]}
  - name: stg_feeds__till_lines
    description: Lines of receipts that were not voided. Each store numbers its own receipts.
  - name: stg_feeds__rates
    description: Dollars for one unit of a currency, on the days that the bank publishes.
