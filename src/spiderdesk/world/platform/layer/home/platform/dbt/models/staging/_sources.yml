sources:
  - name: shop
    schema: raw_shop
    description: The shop's database, as Meltano copies it each night. Timestamps are in UTC.
    tables:
      - name: customers
      - name: orders
      - name: order_lines
      - name: payments
      - name: refunds
      - name: products
      - name: promotions
      - name: staff
      - name: store_managers
      - name: stores
      - name: suppliers
  - name: feeds
    schema: raw_feeds
    description: Files and APIs, as `ingest` loads them, in our own names and units.
    tables:
      - name: till_lines
      - name: deliveries
      - name: parcels
      - name: rates
      - name: ad_spend
      - name: payouts
