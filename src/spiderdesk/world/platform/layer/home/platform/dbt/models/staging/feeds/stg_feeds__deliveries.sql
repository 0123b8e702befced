select
    supplier_code,
    delivery_no,
    received_on as day,
    sku,
    units,
    unit_price,
    currency,
    units * unit_price as amount
from {{ source('feeds', 'deliveries') }}
