-- A till's clock is in its store's own time.
select
    store_code || '-' || receipt_no as order_key,
    store_code,
    receipt_no,
    line_no,
    sold_at,
    sold_at::date as day,
    barcode,
    quantity,
    unit_price,
    discount,
    tax,
    promo_code,
    tender
from {{ source('feeds', 'till_lines') }}
where status = 'sold'
