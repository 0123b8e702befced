models:
  - name: dim_products
    columns:
      - {name: sku, data_tests: [unique, not_null]}
  - name: dim_stores
    columns:
      - {name: store_code, data_tests: [unique, not_null]}
      - {name: manager, description: Who runs it today., data_tests: [not_null]}
  - name: dim_customers
    description: Real customers. The shop team's test accounts are left out.
  - name: fct_sales_lines
    description: One row for each line that was sold, online or in a store.
    columns:
      - {name: net, description: After discounts and before tax., data_tests: [not_negative]}
      - {name: cost, description: At the unit cost in effect on the day of the sale.}
  - name: fct_orders
    description: One row for each online order or store receipt that counts as a sale.
    columns:
      - {name: day, data_tests: [not_null]}
      - {name: total, description: "What the customer paid: net, tax and shipping."}
  - name: fct_payments
    description: Captured online payments.
  - name: fct_refunds
    description: Refunds of online orders, on the day that they were made.
    columns:
      - {name: amount, description: Before tax., data_tests: [not_negative]}
  - name: fct_deliveries
    description: Goods received from suppliers, valued at the rate of the day that they arrived.
    columns:
      - {name: units, description: "Single items, never cases.", data_tests: [not_negative]}
  - name: fct_parcels
    description: Parcels that a carrier has delivered and billed, on the day of delivery.
