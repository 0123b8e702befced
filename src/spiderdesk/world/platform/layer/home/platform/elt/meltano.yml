project_id: larkfell-elt
default_environment: prod
environments:
  - name: prod
state_backend:
  uri: file:///home/user/platform/elt/state
plugins:
  extractors:
    - name: tap-postgres
      namespace: tap_postgres
      executable: tap-postgres
      capabilities: [catalog, discover, state, stream-maps]
      config:
        host: 127.0.0.1
        user: analyst
        password: unused
        database: shop
        filter_schemas: [public]
      select:
        - public-customers.*
        - public-orders.*
        - public-order_lines.*
        - public-payments.*
        - public-refunds.*
        - public-products.*
        - public-promotions.*
        - public-staff.*
        - public-store_managers.*
        - public-stores.*
        - public-suppliers.*
      metadata:
        public-customers:
          replication-method: INCREMENTAL
          replication-key: updated_at
        public-orders:
          replication-method: INCREMENTAL
          replication-key: updated_at
        public-order_lines:
          replication-method: INCREMENTAL
          replication-key: updated_at
        public-payments:
          replication-method: INCREMENTAL
          replication-key: updated_at
        public-refunds:
          replication-method: INCREMENTAL
          replication-key: updated_at
  loaders:
    - name: target-postgres
      namespace: target_postgres
      executable: target-postgres
      config:
        host: 127.0.0.1
        user: analyst
        password: unused
        database: warehouse
        default_target_schema: raw_shop
        add_record_metadata: false
        activate_version: false
jobs:
  - name: nightly
    tasks:
      - tap-postgres target-postgres
