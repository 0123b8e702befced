select
    line_id,
    order_id,
    line_no,
    sku,
    quantity,
    unit_price,
    discount,
    tax
from {{ source('shop', 'order_lines') }}
where deleted_at is null
