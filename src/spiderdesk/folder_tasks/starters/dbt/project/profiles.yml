shop:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: /home/user/shop/shop.duckdb
