models:
  - name: new_customers_daily
    description: A customer is new on the day of their first online order that counts.
  - name: promotion_results
    columns:
      - name: promo_code
        data_tests:
          - relationships:
              arguments: {to: "ref('stg_shop__promotions')", field: promo_code}
