larkfell:
  target: prod
  outputs:
    prod:
      type: postgres
      host: 127.0.0.1
      port: 5432
      dbname: warehouse
      user: analyst
      password: ""
      schema: scratch
      threads: 2
